//! What the customer wrote that a turn answers. Every claim and figure asks about it, so each answer is found once.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};

use crate::cues::Cue;
use crate::names;
use crate::tokens::{Token, tokenize};

pub struct Question {
    pub tokens: Vec<Token>,
    /// Where each different word first stands.
    distinct: Vec<usize>,
    cues: RefCell<BTreeMap<&'static str, bool>>,
    names: OnceCell<(HashSet<String>, usize)>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let (tokens, mut seen) = (tokenize(text), HashSet::new());
        let firsts = tokens.iter().enumerate().filter(|(_, token)| seen.insert((token.folded.as_str(), token.in_code)));
        Self { distinct: firsts.map(|(at, _)| at).collect(), tokens, cues: RefCell::default(), names: OnceCell::new() }
    }

    pub fn distinct(&self) -> impl Iterator<Item = &Token> {
        self.distinct.iter().filter_map(|at| self.tokens.get(*at))
    }

    pub fn has(&self, cue: Cue) -> bool {
        *self.cues.borrow_mut().entry(cue.0).or_insert_with(|| self.distinct().any(|token| cue.is(token)))
    }

    pub fn names(&self) -> &HashSet<String> {
        &self.read_names().0
    }

    /// A name that is repeated counts again.
    pub fn has_several_names(&self) -> bool {
        self.read_names().1 > 1
    }

    fn read_names(&self) -> &(HashSet<String>, usize) {
        self.names.get_or_init(|| {
            (self.distinct().filter_map(names::name).collect(), names::of(&self.tokens).take(2).count())
        })
    }
}

//! Cuts a message at its punctuation and emoji, and drops the words that may stand anywhere in a request.

use super::grammar::{Section, Word, longest, look_up};
use crate::fold::{fold, is_emoji, words};

pub struct Clause {
    pub words: Vec<Word>,
    /// Where a "please" was dropped, in order. People who write without punctuation begin a request with it.
    pleases: Vec<usize>,
    pub is_question: bool,
    pub ends_sentence: bool,
}

impl Clause {
    pub fn follows_please(&self, at: usize) -> bool {
        self.pleases.binary_search(&at).is_ok()
    }
}

pub fn split(text: &str) -> Vec<Clause> {
    // The acute accent, a common apostrophe, would fold to a space.
    let folded = fold(&text.replace(['\'', '’', '‘', '`', '´'], "")).replace(" - ", ",");
    let mut clauses: Vec<Clause> = Vec::new();
    for mut clause in folded.split_inclusive(|mark| ends_sentence(mark) || ends_clause(mark)).map(clause) {
        let runs_on = |last: &mut Clause| {
            !last.ends_sentence && longest(Section::BeforeComma, &last.words) == Some(last.words.len())
        };
        if let Some(last) = clauses.pop_if(runs_on) {
            clause.pleases.iter_mut().for_each(|at| *at += last.words.len());
            clause.words.splice(..0, last.words);
        }
        clauses.push(clause);
    }
    clauses
}

fn clause(text: &str) -> Clause {
    let mut clause = Clause {
        words: Vec::new(),
        pleases: Vec::new(),
        is_question: text.ends_with('?'),
        ends_sentence: text.ends_with(ends_sentence),
    };
    let all: Vec<_> = words(text).filter(|word| !word.starts_with(is_emoji)).map(look_up).collect();
    let mut rest = all.as_slice();
    while let Some(first) = rest.first() {
        let please = longest(Section::Please, rest);
        clause.pleases.extend(please.map(|_| clause.words.len()));
        let dropped = please.or_else(|| longest(Section::Filler, rest));
        clause.words.extend(dropped.is_none().then_some(*first));
        rest = rest.get(dropped.unwrap_or(1)..).unwrap_or_default();
    }
    clause
}

fn ends_sentence(mark: char) -> bool {
    matches!(mark, '.' | '!' | '?' | '\n')
}

fn ends_clause(mark: char) -> bool {
    matches!(mark, ',' | ';' | ':' | '(' | ')' | '¿' | '¡' | '–' | '—') || is_emoji(mark)
}

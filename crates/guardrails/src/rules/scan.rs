//! Runs rules over a text.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use recado_types::common::Language;

use super::tables::{Id, Pattern, Role, Rules, Section};
use crate::language;
use crate::tokens::{Kind, Token};

/// Bit `n` is the position before the window's token `n`, or that token itself.
type Positions = u128;
type Known = RefCell<BTreeMap<Id, Positions>>;

const WINDOW: usize = 127;
/// Windows overlap, so that a sign is judged with at least this many tokens on each side.
const MARGIN: usize = 31;

pub struct Found {
    pub section: &'static str,
    pub tokens: Range<usize>,
}

/// The matches of every language's signs and markers.
///
/// Languages share words ("urgente"), so the idioms and frames of each language that the text may be in hold for all.
pub fn find(languages: &[Rules], tokens: &[Token]) -> Vec<Found> {
    let scores = language::Scores::of(tokens);
    let mut firsts = HashMap::new();
    let first_alike =
        tokens.iter().enumerate().map(|(at, token)| *firsts.entry((&token.folded, &token.accented)).or_insert(at));
    let first_alike: Vec<_> = first_alike.collect();
    let looked_up: Vec<_> = languages.iter().map(|rules| LookedUp::new(rules, tokens, &first_alike)).collect();
    let mut found = Vec::new();
    let mut offset = 0;
    while let Some(rest) = tokens.get(offset..) {
        let last = rest.len() <= WINDOW;
        let judged = if offset == 0 { 0 } else { MARGIN }..if last { WINDOW } else { WINDOW - MARGIN };
        let tokens = rest.get(..WINDOW).unwrap_or(rest);
        let mut windows: Vec<_> = languages
            .iter()
            .zip(&looked_up)
            .map(|(rules, words)| Window::new(rules, tokens, words.from(offset), scores.allow(rules.language)))
            .collect();
        hide_harmless(&mut windows);
        for (section, span) in signs(&windows, (1 << judged.end) - (1 << judged.start)) {
            found.push(Found { section, tokens: offset + span.start..offset + span.end });
        }
        if last {
            break;
        }
        offset += WINDOW - 2 * MARGIN;
    }
    found
}

/// The sets of each token of a text. A word that is repeated is looked up once.
struct LookedUp {
    sets: Vec<usize>,
    spans: Vec<Range<usize>>,
}

impl LookedUp {
    fn new(rules: &Rules, tokens: &[Token], first_alike: &[usize]) -> Self {
        let (mut sets, mut spans) = (Vec::new(), Vec::<Range<usize>>::with_capacity(tokens.len()));
        for (token, first) in tokens.iter().zip(first_alike) {
            spans.push(spans.get(*first).cloned().unwrap_or_else(|| {
                let start = sets.len();
                rules.lexicon.each_set(rules.language, token, |set| sets.push(set));
                start..sets.len()
            }));
        }
        Self { sets, spans }
    }

    fn from(&self, offset: usize) -> impl Iterator<Item = &[usize]> {
        self.spans.iter().skip(offset).map(|span| self.sets.get(span.clone()).unwrap_or_default())
    }
}

fn hide_harmless(windows: &mut [Window]) {
    let shared = windows.iter().filter(|window| window.likely).fold(0, |all, window| all | window.harmless());
    for window in windows {
        let hidden = if window.likely { shared } else { shared | window.harmless() };
        window.sets.iter_mut().for_each(|set| *set &= !hidden);
        window.known_ends.get_mut().clear();
        window.known_starts.get_mut().clear();
    }
}

fn signs(windows: &[Window], judged: Positions) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    let framed: Vec<_> = windows.iter().map(|_| OnceCell::new()).collect();
    let mut signs = Vec::new();
    for window in windows {
        let judges = || windows.iter().zip(&framed).filter(|(judge, _)| judge.likely || std::ptr::eq(*judge, window));
        let shortest = shortest_match(window, windows);
        for section in window.sections(Role::Sign).chain(window.sections(Role::Marker)) {
            for (start, ends) in window.matches(section, window.all & judged) {
                let span = start..ends.trailing_zeros() as usize;
                let cancelled = || {
                    judges().any(|(judge, framed)| {
                        let (before, after) = framed.get_or_init(|| judge.frames());
                        before >> start & 1 == 1 || after & ends != 0
                    })
                };
                if span.len() >= shortest && (section.role == Role::Marker || !cancelled()) {
                    signs.push((section.name, span));
                }
            }
        }
    }
    signs.into_iter()
}

/// In a text that seems to be in another language, only a phrase is no accident. Spanish and Portuguese share phrases too.
fn shortest_match(window: &Window, windows: &[Window]) -> usize {
    let iberian = |window: &Window| matches!(window.rules.language, Language::Es | Language::Pt);
    match window.likely {
        true => 1,
        false if iberian(window) && windows.iter().any(|other| other.likely && iberian(other)) => 3,
        false => 2,
    }
}

/// Some tokens as one language sees them.
struct Window<'a> {
    rules: &'a Rules,
    likely: bool,
    /// For each set of the lexicon, the tokens that are in it.
    sets: Vec<Positions>,
    /// For each pattern, how many of its parts still lack their words. Only with none can it match.
    lacking: Vec<u8>,
    words: Positions,
    numbers: Positions,
    pauses: Positions,
    stops: Positions,
    all: Positions,
    /// Where each look-behind and condition can end, and each look-ahead start. Many patterns ask, so it is found once.
    known_ends: Known,
    known_starts: Known,
}

impl<'a> Window<'a> {
    fn new<'s>(rules: &'a Rules, tokens: &[Token], in_sets: impl Iterator<Item = &'s [usize]>, likely: bool) -> Self {
        let mut sets = vec![0; rules.lexicon.set_count];
        let (mut words, mut numbers, mut pauses, mut stops) = (0, 0, 0, 0);
        let mut lacking = rules.needs.to_vec();
        for (index, (token, in_sets)) in tokens.iter().zip(in_sets).enumerate() {
            let bit: Positions = 1 << index;
            match token.kind {
                Kind::Word => words |= bit,
                Kind::Number => numbers |= bit,
                Kind::Pause => pauses |= bit,
                Kind::Stop => stops |= bit,
            }
            for set in in_sets {
                let (Some(members), Some(pattern)) = (sets.get_mut(*set), rules.set_patterns.get(*set)) else {
                    continue;
                };
                if *members == 0 {
                    supply(rules, &mut lacking, *pattern);
                }
                *members |= bit;
            }
        }
        let all = (words | numbers | pauses | stops) << 1 | 1;
        Self {
            rules,
            likely,
            sets,
            lacking,
            words: words | numbers,
            numbers,
            pauses,
            stops,
            all,
            known_ends: RefCell::default(),
            known_starts: RefCell::default(),
        }
    }

    fn sections(&self, role: Role) -> impl Iterator<Item = &'a Section> {
        self.rules.sections.iter().filter(move |section| {
            section.role == role && section.conditions.iter().all(|(wanted, class)| (self.ends(*class) != 0) == *wanted)
        })
    }

    /// Each position where a pattern of the section starts, with the positions where it may end.
    fn matches(&self, section: &Section, among: Positions) -> impl Iterator<Item = (usize, Positions)> {
        section.patterns.iter().copied().filter(move |pattern| self.run(*pattern, among) != 0).flat_map(
            move |pattern| {
                each(among & self.back(pattern, self.all)).map(move |start| (start, self.run(pattern, 1 << start)))
            },
        )
    }

    fn harmless(&self) -> Positions {
        let matches = self.sections(Role::Harmless).flat_map(|section| self.matches(section, self.all));
        matches.fold(0, |hidden, (start, ends)| hidden | ((1 << ends.ilog2()) - (1 << start)))
    }

    /// Where a frame before a sign ends, and where one after a sign starts.
    fn frames(&self) -> (Positions, Positions) {
        let frames = |role| self.sections(role).flat_map(|section| section.patterns);
        (
            frames(Role::FrameBefore).fold(0, |ends, frame| ends | self.run(*frame, self.all)),
            frames(Role::FrameAfter).fold(0, |starts, frame| starts | self.back(*frame, self.all)),
        )
    }

    /// Where the pattern can end, if it starts at any of these positions.
    #[inline]
    fn run(&self, id: Id, from: Positions) -> Positions {
        if from != 0 && self.has_words(id) { self.follow(id, from) } else { 0 }
    }

    fn has_words(&self, pattern: Id) -> bool {
        self.lacking.get(usize::from(pattern)) == Some(&0)
    }

    fn follow(&self, id: Id, from: Positions) -> Positions {
        let Some(&pattern) = self.rules.patterns.get(usize::from(id)) else { return 0 };
        let members = |start: u16, end: u16| self.rules.members.get(start.into()..end.into()).unwrap_or_default();
        let over = |tokens: Positions| (from & tokens) << 1;
        let keep = |wanted: bool, positions: Positions| from & if wanted { positions } else { !positions };
        match pattern {
            Pattern::Set(set) => over(self.sets.get(usize::from(set)).copied().unwrap_or(0)),
            Pattern::Sequence(start, end) => members(start, end)
                .iter()
                .try_fold(from, |at, item| Some(self.run(*item, at)).filter(|at| *at != 0))
                .unwrap_or(0),
            Pattern::Choice(start, end) => {
                members(start, end).iter().fold(0, |ends, option| ends | self.run(*option, from))
            }
            Pattern::Repeat(inner, most) => repeat(from, most, |newest| self.run(inner, newest)),
            Pattern::Other(inner) => over((self.words | self.pauses) & !self.starts(inner, from)),
            Pattern::Ahead(wanted, inner) => keep(wanted, self.starts(inner, from)),
            Pattern::Behind(wanted, inner) => keep(wanted, self.ends(inner)),
            Pattern::Word => over(self.words),
            Pattern::Number => over(self.numbers),
            Pattern::Pause => over(self.pauses),
            Pattern::Token => over(self.words | self.pauses | self.stops),
            Pattern::ClauseStart => from & !(self.words << 1),
            Pattern::ClauseEnd => from & !self.words,
        }
    }

    /// Where the pattern can end, wherever it starts.
    fn ends(&self, pattern: Id) -> Positions {
        self.known(&self.known_ends, pattern, || self.run(pattern, self.all))
    }

    /// Those of the positions where the pattern matches.
    fn starts(&self, pattern: Id, among: Positions) -> Positions {
        among & self.known(&self.known_starts, pattern, || self.back(pattern, self.all))
    }

    fn known(&self, known: &Known, pattern: Id, find: impl FnOnce() -> Positions) -> Positions {
        if !self.has_words(pattern) {
            return 0;
        }
        let positions = known.borrow().get(&pattern).copied();
        positions.unwrap_or_else(|| {
            let positions = find();
            known.borrow_mut().insert(pattern, positions);
            positions
        })
    }

    /// Where the pattern can start, if it is to end at any of these positions.
    fn back(&self, id: Id, to: Positions) -> Positions {
        let Some(&pattern) = self.rules.patterns.get(usize::from(id)).filter(|_| to != 0 && self.has_words(id)) else {
            return 0;
        };
        let members = |start: u16, end: u16| self.rules.members.get(start.into()..end.into()).unwrap_or_default();
        match pattern {
            Pattern::Sequence(start, end) => members(start, end).iter().rfold(to, |at, item| self.back(*item, at)),
            Pattern::Choice(start, end) => {
                members(start, end).iter().fold(0, |starts, option| starts | self.back(*option, to))
            }
            Pattern::Repeat(inner, most) => repeat(to, most, |newest| self.back(inner, newest)),
            // These take no token.
            Pattern::Ahead(..) | Pattern::Behind(..) | Pattern::ClauseStart | Pattern::ClauseEnd => self.follow(id, to),
            // And these take one.
            Pattern::Set(_) | Pattern::Other(_) | Pattern::Word | Pattern::Number | Pattern::Pause | Pattern::Token => {
                self.follow(id, to >> 1) >> 1
            }
        }
    }
}

/// The positions that up to `most` steps reach.
fn repeat(from: Positions, most: u8, step: impl Fn(Positions) -> Positions) -> Positions {
    let (mut reached, mut newest) = (from, from);
    for _ in 0..most {
        newest = step(newest) & !reached;
        if newest == 0 {
            break;
        }
        reached |= newest;
    }
    reached
}

/// Notes that one more part of the pattern has its words.
fn supply(rules: &Rules, lacking: &mut [u8], pattern: Id) {
    let Some(count @ 1..) = lacking.get_mut(usize::from(pattern)) else { return };
    *count -= 1;
    if let (0, Some(&(start, end))) = (*count, rules.needed_by.get(usize::from(pattern))) {
        rules.users.get(start.into()..end.into()).into_iter().flatten().for_each(|user| supply(rules, lacking, *user));
    }
}

fn each(mut positions: Positions) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (positions != 0).then(|| positions.trailing_zeros() as usize);
        positions &= positions.wrapping_sub(1);
        lowest
    })
}

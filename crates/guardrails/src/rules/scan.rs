//! Runs rules over a text.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use recado_types::common::Language;

use super::tables::{Id, Pattern, Role, Rules, Section};
use crate::language;
use crate::tokens::{Kind, Token};

/// Bit `n` is the position before the window's token `n`, or that token itself.
type Positions = u128;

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
    let mut found = Vec::new();
    let mut offset = 0;
    while let Some(rest) = tokens.get(offset..) {
        let last = rest.len() <= WINDOW;
        let judged = if offset == 0 { 0 } else { MARGIN }..if last { WINDOW } else { WINDOW - MARGIN };
        let tokens = rest.get(..WINDOW).unwrap_or(rest);
        let mut windows: Vec<_> =
            languages.iter().map(|rules| Window::new(rules, tokens, scores.allow(rules.language))).collect();
        hide_harmless(&mut windows);
        for (section, span) in signs(&windows).filter(|(_, span)| judged.contains(&span.start)) {
            found.push(Found { section, tokens: offset + span.start..offset + span.end });
        }
        if last {
            break;
        }
        offset += WINDOW - 2 * MARGIN;
    }
    found
}

fn hide_harmless(windows: &mut [Window]) {
    let shared = windows.iter().filter(|window| window.likely).fold(0, |all, window| all | window.harmless());
    for window in windows {
        let hidden = if window.likely { shared } else { shared | window.harmless() };
        window.sets.iter_mut().for_each(|set| *set &= !hidden);
        window.known_ends.get_mut().clear();
    }
}

fn signs(windows: &[Window]) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    let framed: Vec<_> = windows.iter().map(|window| window.frames(Role::FrameBefore, window.all)).collect();
    let mut signs = Vec::new();
    for window in windows {
        let judges = || windows.iter().zip(&framed).filter(|(judge, _)| judge.likely || std::ptr::eq(*judge, window));
        let shortest = shortest_match(window, windows);
        for section in window.sections(Role::Sign).chain(window.sections(Role::Marker)) {
            for (start, ends) in window.matches(section) {
                let span = start..ends.trailing_zeros() as usize;
                let cancelled = || {
                    judges()
                        .any(|(judge, framed)| framed >> start & 1 == 1 || judge.frames(Role::FrameAfter, ends) != 0)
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
    words: Positions,
    numbers: Positions,
    pauses: Positions,
    stops: Positions,
    all: Positions,
    /// Where each look-behind and condition can end. Many patterns ask, so it is found once.
    known_ends: RefCell<BTreeMap<Id, Positions>>,
}

impl<'a> Window<'a> {
    fn new(rules: &'a Rules, tokens: &[Token], likely: bool) -> Self {
        let mut sets = vec![0; rules.lexicon.set_count];
        let (mut words, mut numbers, mut pauses, mut stops) = (0, 0, 0, 0);
        for (index, token) in tokens.iter().enumerate() {
            let bit: Positions = 1 << index;
            match token.kind {
                Kind::Word => words |= bit,
                Kind::Number => numbers |= bit,
                Kind::Pause => pauses |= bit,
                Kind::Stop => stops |= bit,
            }
            rules
                .lexicon
                .each_set(rules.language, token, |set| sets.get_mut(set).into_iter().for_each(|set| *set |= bit));
        }
        let all = (words | numbers | pauses | stops) << 1 | 1;
        Self {
            rules,
            likely,
            sets,
            words: words | numbers,
            numbers,
            pauses,
            stops,
            all,
            known_ends: RefCell::default(),
        }
    }

    fn sections(&self, role: Role) -> impl Iterator<Item = &'a Section> {
        self.rules.sections.iter().filter(move |section| {
            section.role == role && section.conditions.iter().all(|(wanted, class)| (self.ends(*class) != 0) == *wanted)
        })
    }

    /// Each position where a pattern of the section starts, with the positions where it may end.
    fn matches(&self, section: &Section) -> impl Iterator<Item = (usize, Positions)> {
        section.patterns.iter().copied().filter(|pattern| self.run(*pattern, self.all) != 0).flat_map(move |pattern| {
            each(self.all).map(move |start| (start, self.run(pattern, 1 << start))).filter(|(_, ends)| *ends != 0)
        })
    }

    fn harmless(&self) -> Positions {
        let matches = self.sections(Role::Harmless).flat_map(|section| self.matches(section));
        matches.fold(0, |hidden, (start, ends)| hidden | ((1 << ends.ilog2()) - (1 << start)))
    }

    fn frames(&self, role: Role, from: Positions) -> Positions {
        self.sections(role).flat_map(|section| section.patterns).fold(0, |ends, frame| ends | self.run(*frame, from))
    }

    /// Where the pattern can end, if it starts at any of these positions.
    fn run(&self, id: Id, from: Positions) -> Positions {
        let Some(&pattern) = self.rules.patterns.get(usize::from(id)).filter(|_| from != 0) else { return 0 };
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
            Pattern::Repeat(inner, most) => {
                let (mut reached, mut newest) = (from, from);
                for _ in 0..most {
                    newest = self.run(inner, newest) & !reached;
                    reached |= newest;
                }
                reached
            }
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
        let known = self.known_ends.borrow().get(&pattern).copied();
        known.unwrap_or_else(|| {
            let ends = self.run(pattern, self.all);
            self.known_ends.borrow_mut().insert(pattern, ends);
            ends
        })
    }

    /// Those of the positions where the pattern matches.
    fn starts(&self, pattern: Id, among: Positions) -> Positions {
        if self.run(pattern, among) == 0 {
            return 0;
        }
        each(among).filter(|at| self.run(pattern, 1 << at) != 0).fold(0, |starts, at| starts | 1 << at)
    }
}

fn each(mut positions: Positions) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (positions != 0).then(|| positions.trailing_zeros() as usize);
        positions &= positions.wrapping_sub(1);
        lowest
    })
}

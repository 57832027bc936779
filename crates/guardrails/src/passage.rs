//! The part of a reply that belongs to one claim.

use std::ops::Range;

use jiff::civil::Date;

use crate::claims::{Claim, Reading};
use crate::evidence::{Details, labelled_references};
use crate::tokens::{Kind, Token};

/// How far from a claim its details are sought, in tokens.
const REACH: usize = 80;

pub struct Passage<'a> {
    reading: &'a Reading,
    sentence: Range<usize>,
    /// The sentence and the one before, where "Sí." or "¡Listo!" stands.
    opening: Range<usize>,
    /// One for each thing claimed: "el martes a las 10 y el jueves a las 11" is two.
    pub subjects: Vec<Details>,
}

impl<'a> Passage<'a> {
    /// Details are sought in the claim's own sentence first, and then in the lines after it, up to the next claim.
    pub fn of(text: &str, reading: &'a Reading, index: usize, claim: &Claim, today: Date) -> Self {
        let tokens = |range: Range<usize>| reading.tokens.get(range).unwrap_or_default();
        let is_stop = |at: &usize| reading.tokens.get(*at).is_some_and(|token| token.kind == Kind::Stop);
        let read = |range: Range<usize>| Details::read(tokens(range), Some(today));
        let Range { start, end } = claim.tokens;

        let earliest = start.saturating_sub(REACH);
        let sentence_start = (earliest..start).rfind(is_stop).map_or(earliest, |stop| stop + 1);
        let limit = reading.tokens.len().min(end + REACH);
        let sentence_end = (end..limit).find(is_stop).unwrap_or(limit);
        let previous = index.checked_sub(1).and_then(|index| reading.claims.get(index)).map(|claim| claim.tokens.end);
        let next = reading.claims.get(index + 1).map_or(limit, |claim| claim.tokens.start.min(limit));
        let is_aside = |at: &usize| reading.asked.get(*at) == Some(&true) || reading.marked("aside", *at..at + 1);
        let own_end = (end..sentence_end.min(next)).find(is_aside).unwrap_or(sentence_end.min(next));

        let mut subjects = subjects(tokens(start..own_end), today);
        let mut first = subjects.pop().unwrap_or_default();
        // What follows an earlier claim in the sentence is that claim's.
        if previous.is_none_or(|previous| previous <= sentence_start) {
            let clause = (sentence_start..start).rfind(|at| reading.tokens.get(*at).is_some_and(turns_away));
            first.complete(read(clause.unwrap_or(sentence_start)..start));
        }
        let offset = |at: usize| reading.tokens.get(at).map_or(text.len(), |token| token.offset);
        let references = |range: Range<usize>| {
            labelled_references(text.get(offset(range.start)..offset(range.end)).unwrap_or_default())
        };
        first.references = references(sentence_start.max(previous.unwrap_or(0))..own_end);
        let mut line_start = sentence_end;
        for line_end in (sentence_end..next).filter(is_stop).chain((next == limit).then_some(limit)) {
            let line = line_start..(line_start..line_end).find(is_aside).unwrap_or(line_end);
            first.complete(read(line.clone()));
            first.references.extend(references(line));
            line_start = line_end + 1;
        }
        subjects.push(first);
        Self {
            reading,
            sentence: sentence_start..sentence_end,
            opening: sentence_start.saturating_sub(6)..sentence_end,
            subjects,
        }
    }

    pub fn mentions(&self, marker: &'static str) -> bool {
        self.reading.marked(marker, self.sentence.clone())
    }

    pub fn opens_with(&self, marker: &'static str) -> bool {
        self.reading.marked(marker, self.opening.clone())
    }
}

/// "No había lugar a las 20, así que…": what stands before is not what was done.
fn turns_away(token: &Token) -> bool {
    matches!(token.folded.as_str(), "pero" | "asi" | "mas" | "entao" | "but" | "so" | "aber" | "daher")
}

/// Splits at an "and" that has a day and a time on each side. The first subject comes last.
fn subjects(tokens: &[Token], today: Date) -> Vec<Details> {
    let is_and = |token: &Token| matches!(token.folded.as_str(), "y" | "e" | "and" | "und");
    let parts: Vec<_> = tokens.split(is_and).map(|part| Details::read(part, Some(today))).collect();
    let whole = |part: &Details| !part.days.is_empty() && !part.times.is_empty();
    if parts.iter().filter(|part| whole(part)).count() < 2 {
        return vec![Details::read(tokens, Some(today))];
    }
    parts.into_iter().filter(whole).rev().collect()
}

//! Figures need a source. This compares numbers and the names beside them, so it needs no vocabulary.

mod amounts;
mod arithmetic;
mod counts;
mod currencies;
mod disputes;
mod listings;
mod moments;
mod numbers;
mod reading;
mod sources;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use jiff::civil::Date;
pub use numbers::spelt as spelt_number;

use self::reading::{Figure, Quantity};
use self::sources::{Origin, Sources, Thing};
use crate::claims::Reading;
use crate::evidence::Details;
use crate::proofs::Proofs;
use crate::question::Question;
use crate::reply::{DoubtedFigure, Evidence};
use crate::tokens::{Token, sentences};
use crate::{cues, language, names};

/// Each figure is compared with all the evidence, so these bound the time. Later figures of a reply are not checked.
const MOST_FIGURES: usize = 200;
const MOST_DOUBTS: usize = 12;
/// In tokens.
const LONGEST_SENTENCE: usize = 96;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Finding {
    Sourced,
    Unsourced,
    /// The evidence has another figure for the same thing.
    Contradicted,
}

/// One figure of the reply, in its place.
struct Said<'a> {
    figure: Figure,
    sentence: &'a [Token],
    /// The words that it is about.
    part: &'a [Token],
    is_asked: bool,
}

/// The figures that a reply gives.
pub struct Stated<'a> {
    text: &'a str,
    reading: &'a Reading,
    all: Vec<Said<'a>>,
}

/// A reply's figures, and all that they are compared with.
struct Check<'a> {
    reply: &'a Stated<'a>,
    evidence: &'a Evidence<'a>,
    proofs: &'a Proofs,
    sources: Sources,
    question: &'a Question,
    reply_names: HashSet<String>,
    /// The place of the first call of the last turn that made any.
    latest_calls: Option<usize>,
    is_known_language: bool,
    currencies: OnceCell<BTreeSet<&'static str>>,
    /// The first days and times of the whole reply.
    moments: Details,
    lengths: OnceCell<BTreeSet<i64>>,
    dates_that_follow: OnceCell<BTreeSet<Date>>,
}

impl<'a> Stated<'a> {
    pub fn of(text: &'a str, reading: &'a Reading, today: Date) -> Self {
        let mut all = Vec::new();
        for range in pieces(&reading.tokens) {
            let Some(sentence) = reading.tokens.get(range.clone()) else { continue };
            for (part, figures) in by_price(sentence, &reading::figures(text, sentence, today)) {
                all.extend(figures.iter().map(|figure| {
                    let is_asked = reading.asked.get(range.start + figure.tokens.start) == Some(&true);
                    Said { figure: figure.clone(), sentence, part, is_asked }
                }));
            }
        }
        all.truncate(MOST_FIGURES);
        Self { text, reading, all }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn doubts(&self, evidence: &Evidence, proofs: &Proofs, question: &Question) -> Vec<DoubtedFigure> {
        if self.is_empty() {
            return Vec::new();
        }
        let check = Check::new(self, evidence, proofs, question);
        let mut prices = check.prices().into_iter();
        let mut doubts: Vec<DoubtedFigure> = Vec::new();
        for said in &self.all {
            if doubts.len() >= MOST_DOUBTS {
                break;
            }
            let finding = match &said.figure.quantity {
                Quantity::Money(_) => match prices.next().unwrap_or(Finding::Sourced) {
                    Finding::Sourced if check.is_in_another_currency(said) => Finding::Contradicted,
                    finding => check.by_listings(said, finding),
                },
                Quantity::Percent(number) => check.percent(said, *number),
                // A question proposes a day or a number, and states none.
                _ if said.is_asked || said.is_an_example(self.text) || said.is_emergency_advice() => Finding::Sourced,
                Quantity::Count(number, unit) => check.count(said, *number, *unit),
                Quantity::Day(days) => check.day(said, days),
                Quantity::Time(time) => check.time(said, *time),
            };
            let (span, blocks) = (said.span(self.text), finding == Finding::Contradicted);
            let text = self.text.get(span.clone()).unwrap_or_default();
            if finding != Finding::Sourced && !doubts.iter().any(|doubt| doubt.text == text && !doubt.blocks && !blocks)
            {
                doubts.push(DoubtedFigure { text: text.to_owned(), blocks, offset: span.start });
            }
        }
        doubts
    }

    fn quantities(&self) -> impl Iterator<Item = &Quantity> + Clone {
        self.all.iter().map(|said| &said.figure.quantity)
    }
}

impl Said<'_> {
    fn tokens(&self) -> &[Token] {
        self.sentence.get(self.figure.tokens.clone()).unwrap_or_default()
    }

    /// An "emergency appointment" has a day and a time like any other.
    fn is_emergency_advice(&self) -> bool {
        cues::EMERGENCY.among(self.sentence) && !cues::BOOKING.among(self.sentence)
    }

    /// It shows the customer what to type: it is in quotation marks, or follows an "e.g.".
    fn is_an_example(&self, text: &str) -> bool {
        let before = text.get(..self.span(text).start).unwrap_or_default();
        let line: Vec<_> = before.chars().rev().take_while(|letter| *letter != '\n').take(400).collect();
        let lead = line.iter().take(24).rev().collect::<String>().to_lowercase();
        // A mark after a digit closes a quotation or means inches, so the last mark must be one that opens.
        let mut marks = line
            .iter()
            .zip(line.iter().skip(1).chain([&' ']))
            .filter(|(mark, _)| matches!(mark, '"' | '“' | '”' | '„' | '«' | '»'));
        marks.next().is_some_and(|(_, before)| before.is_whitespace() || *before == '(')
            || ["e.g", "z.b", "z. b", "ej.", "ej:", "ex.", "ex:"].iter().any(|short| lead.contains(short))
    }

    /// The words of its clause that lead up to it.
    fn lead(&self) -> &[Token] {
        let before = self.sentence.get(..self.figure.tokens.start).unwrap_or_default();
        before.rsplit(|token| token.folded == "," || cues::TURN.is(token)).next().unwrap_or_default()
    }

    /// As it is written, with a sign that touches it.
    fn span(&self, text: &str) -> Range<usize> {
        let (first, last) = (self.tokens().first(), self.tokens().last());
        let (start, last) = (first.map_or(0, |token| token.offset), last.map_or(0, |token| token.offset));
        let before = text.get(..start).unwrap_or_default();
        let word = text.get(last..).unwrap_or_default().split(char::is_whitespace).next().unwrap_or_default();
        let word = word.trim_end_matches(|mark: char| mark.is_ascii_punctuation() && mark != '%');
        before.trim_end_matches(crate::tokens::is_currency_sign).len()..last + word.len()
    }
}

impl<'a> Check<'a> {
    fn new(reply: &'a Stated, evidence: &'a Evidence, proofs: &'a Proofs, question: &'a Question) -> Self {
        let last_call = evidence.calls().next_back().map(|(place, _)| place);
        let is_reply = |said: &crate::reply::Said| matches!(said, crate::reply::Said::Agent(_));
        let latest_calls = last_call.map(|last| evidence.said.iter().take(last).rposition(is_reply).unwrap_or(0));
        Self {
            sources: Sources::gather(evidence),
            question,
            reply_names: names::of(&reply.reading.tokens)
                .chain(listings::numbers_as_names(&reply.reading.tokens))
                .collect(),
            reply,
            evidence,
            proofs,
            latest_calls,
            is_known_language: language::of(&reply.reading.tokens).is_some(),
            moments: Details::read(&reply.reading.tokens, Some(evidence.now.date())),
            currencies: OnceCell::new(),
            lengths: OnceCell::new(),
            dates_that_follow: OnceCell::new(),
        }
    }

    /// Whether the last turn that called tools was given it.
    fn is_latest(&self, thing: &Thing) -> bool {
        thing.origin == Origin::Business && self.latest_calls.is_some() && thing.place >= self.latest_calls
    }

    fn is_this_turns(&self, thing: &Thing) -> bool {
        thing.place >= Some(self.evidence.turn_start)
    }
}

/// The sentences, with any that runs on cut at its commas, so that the words around a figure are few.
fn pieces(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    sentences(tokens).flat_map(move |mut rest| {
        std::iter::from_fn(move || {
            let limit = rest.start + LONGEST_SENTENCE;
            let is_pause = |at: &usize| tokens.get(*at).is_some_and(Token::is_mark);
            let end = if rest.end <= limit {
                rest.end
            } else {
                (rest.start + LONGEST_SENTENCE / 2..limit).rfind(is_pause).map_or(limit, |at| at + 1)
            };
            Some(std::mem::replace(&mut rest.start, end)..end).filter(|piece| !piece.is_empty())
        })
    })
}

/// Cuts a sentence so that each part has one price at most, at the first comma or "and" between two.
fn by_price<'a, 'f>(sentence: &'a [Token], figures: &'f [Figure]) -> Vec<(&'a [Token], &'f [Figure])> {
    let prices: Vec<_> = figures.iter().filter(|figure| matches!(figure.quantity, Quantity::Money(_))).collect();
    let cuts = prices.iter().zip(prices.iter().skip(1)).map(|(first, second)| {
        let mut between = first.tokens.end..second.tokens.start;
        let parts = |at: &usize| {
            sentence
                .get(*at)
                .is_some_and(|token| matches!(token.folded.as_str(), "," | "|" | "•") || cues::AND.is(token))
        };
        between.find(parts).unwrap_or(first.tokens.end)
    });
    let (mut start, mut rest) = (0, figures);
    let parts = cuts.chain([sentence.len()]).map(|end| {
        let (own, later) = rest.split_at(rest.partition_point(|figure| figure.tokens.start < end));
        let first = own.iter().find(|figure| matches!(figure.quantity, Quantity::Money(_))).map_or(start, |price| price.tokens.start);
        let opens_a_clause = |at: &usize| matches!(sentence.get(*at..at + 2), Some([comma, word]) if comma.folded == "," && (cues::AND.is(word) || cues::TURN.is(word)));
        let part = sentence.get((start..first).rfind(opens_a_clause).unwrap_or(start)..end).unwrap_or_default();
        (start, rest) = (end, later);
        (part, own)
    });
    parts.filter(|(_, figures)| !figures.is_empty()).collect()
}

//! Numbers of things, and lengths of time.

use std::collections::{BTreeSet, HashSet};

use super::numbers::{Number, ONE};
use super::reading::{Quantity, Unit};
use super::sources::{Known, Origin, QUANTITY_KEY, Thing};
use super::{Check, Finding, Said};
use crate::evidence::{Time, any_listed};
use crate::reply::Outcome;
use crate::tokens::Kind;
use crate::{cues, names};

const EMERGENCY_NUMBERS: [i64; 24] = [
    100, 106, 107, 110, 111, 112, 116, 117, 118, 123, 131, 132, 135, 143, 144, 145, 188, 190, 192, 193, 911, 988, 999,
    116_117,
];
/// Of the newest counts, days or times, so many are combined with each other.
const MOST_COMBINED: usize = 48;

impl Check<'_> {
    pub(super) fn count(&self, said: &Said, number: Number, unit: Option<Unit>) -> Finding {
        let is_quoted = self.sources.all().any(|(known, _)| match &known.quantity {
            Quantity::Money(known) | Quantity::Percent(known) | Quantity::Count(known, _) => known.is(number),
            Quantity::Day(days) => unit.is_none() && days.iter().any(|day| day.day.map(i64::from) == number.whole()),
            Quantity::Time(time) => number
                .whole()
                .is_some_and(|whole| [time.hour, time.hour % 12, time.minute].map(i64::from).contains(&whole)),
        });
        match () {
            () if self.record_counts_otherwise(said, number, unit) => Finding::Contradicted,
            () if is_quoted || self.is_no_fact(said, number, unit) || self.is_worked_out(number, unit) => {
                Finding::Sourced
            }
            () => Finding::Unsourced,
        }
    }

    /// A year, a part of a phone or card number, or a count of what the reply itself lists.
    fn is_no_fact(&self, said: &Said, number: Number, unit: Option<Unit>) -> bool {
        let written = said.tokens().first().map_or("", |token| token.folded.as_str());
        let is_number =
            |at: Option<usize>| at.and_then(|at| said.sentence.get(at)).is_some_and(|token| token.kind == Kind::Number);
        let in_a_run = is_number(said.figure.tokens.start.checked_sub(1)) || is_number(Some(said.figure.tokens.end));
        let lines =
            self.reply.text.lines().count().max(self.evidence.replies().next().map_or(0, |last| last.lines().count()));
        let listed = lines.max(self.sources.longest_list).max(self.reply.all.len().min(6) - 1) as i64;
        let Some(whole) = number.whole() else { return false };
        whole <= 1
            || unit.is_none()
                && (whole <= listed
                    || EMERGENCY_NUMBERS.contains(&whole) && said.lead().iter().any(|token| CALL.is(token)))
            || unit.is_none() && (whole - i64::from(self.evidence.now.year())).abs() <= 1
            || (written.len() >= 3 || in_a_run) && self.sources.digits.contains(written)
    }

    fn is_worked_out(&self, number: Number, unit: Option<Unit>) -> bool {
        let counts = self.sources.all().filter_map(|(known, _)| count(&known.quantity));
        let counts: Vec<_> = counts.collect::<Vec<_>>().into_iter().rev().collect();
        let in_minutes = |(number, unit): (Number, Option<Unit>)| Some(number.value * minutes(unit?)?);
        // "90 minutes" is "1 hour 30 minutes", and a layover is the time between two others.
        let lengths = || {
            let stated = counts.iter().filter_map(|count| in_minutes(*count));
            let spans =
                self.spans_in_minutes().into_iter().chain(self.spans_in_days().into_iter().map(|days| days * 24 * 60));
            stated.chain(spans.map(|span| span * ONE)).collect()
        };
        let is_length = unit.and_then(minutes).is_some_and(|each| {
            let is_rest = |length: i64| unit == Some(Unit::Minutes) && length % (60 * ONE) == number.value;
            self.lengths
                .get_or_init(lengths)
                .iter()
                .any(|length| is_rest(*length) || length.abs_diff(number.value * each) < (each * ONE).unsigned_abs())
        });
        let is_age = unit == Some(Unit::Years) && self.sources.all().any(|(known, _)| known.is_stamp);
        let shown = self.reply.quantities().filter_map(count).filter(|(other, _)| other.value != number.value);
        let alike = shown.chain(counts).filter(|(_, other)| other.is_none() || *other == unit || unit.is_none());
        let mut seen = HashSet::new();
        let operands: Vec<_> =
            alike.map(|(number, _)| number.value).filter(|value| seen.insert(*value)).take(MOST_COMBINED).collect();
        let gives = |a: i64, b: i64| {
            [a + b, a - b].contains(&number.value)
                || i128::from(a) * i128::from(b) == i128::from(number.value) * i128::from(ONE)
        };
        is_length || is_age || operands.iter().any(|a| gives(*a, ONE) || operands.iter().any(|b| gives(*a, *b)))
    }

    /// "Quedan 3" against `"stock": 5`, where the last call gave that one count of what the sentence counts.
    fn record_counts_otherwise(&self, said: &Said, number: Number, unit: Option<Unit>) -> bool {
        let counted: HashSet<_> = said
            .sentence
            .iter()
            .skip(said.figure.tokens.end)
            .take(2)
            .filter_map(|token| names::stem(&token.folded))
            .collect();
        let is_about_stock = cues::STOCK.among(said.part);
        let is_of_it = |known: &Known, thing: &Thing| {
            let is_quantity = any_listed(QUANTITY_KEY, &known.key);
            let is_stock = is_about_stock && (is_quantity || any_listed(cues::STOCK.0, &known.key));
            let is_keyed = known.key.iter().filter_map(|word| names::stem(word)).any(|stem| counted.contains(&stem));
            unit.is_none() && (is_stock || is_keyed || is_quantity && !thing.names.is_disjoint(&counted))
        };
        let of_it = self.sources.all().filter(|(known, thing)| {
            count(&known.quantity).is_some()
                && self.is_latest(thing)
                && !thing.is_offer
                && !thing.is_argument
                && is_of_it(known, thing)
        });
        let theirs: BTreeSet<_> =
            of_it.filter_map(|(known, _)| count(&known.quantity)).map(|(number, _)| number.value).collect();
        if theirs.len() != 1 {
            return false;
        }
        let is_given = |value: &i64| self.reply.quantities().filter_map(count).any(|(given, _)| given.value == *value);
        // The endpoint may have changed the number that was asked for.
        let has_written = self.evidence.calls_of_this_turn().any(|(_, call)| call.outcome == Outcome::Done);
        let is_elsewhere = self.sources.all().any(|(known, thing)| {
            let is_asked = thing.origin == Origin::Customer || thing.is_argument;
            let is_answered = self.is_latest(thing) && !is_asked;
            let may_source = is_answered || !has_written && (is_asked || thing.origin == Origin::Instructions);
            may_source && count(&known.quantity).is_some_and(|(known, _)| known.is(number))
        });
        !theirs.iter().any(is_given)
            && !is_elsewhere
            && !cues::WORKED_OUT.among(said.lead())
            && !self.follows_from(&theirs, number)
    }

    /// Five in stock, less the two that the customer asks for. Or five instalments, less the three that are paid.
    fn follows_from(&self, theirs: &BTreeSet<i64>, number: Number) -> bool {
        let others = self.sources.all().filter(|(known, thing)| {
            thing.origin == Origin::Customer || self.is_latest(thing) && !known.is_derived && !thing.is_argument
        });
        let mut others = others.filter_map(|(known, _)| count(&known.quantity)).map(|(other, _)| other.value);
        others.any(|other| theirs.iter().any(|known| known.abs_diff(number.value) == other.unsigned_abs()))
    }

    /// The days between each two of the newest dates, today among them.
    pub(super) fn spans_in_days(&self) -> Vec<i64> {
        let today = self.evidence.now.date();
        let days = self
            .sources
            .all()
            .filter_map(|(known, _)| if let Quantity::Day(days) = &known.quantity { days.first() } else { None });
        let dates = days
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .take(4 * MOST_COMBINED)
            .filter_map(|day| day.date_near(today))
            .map(|date| i64::from((date - today).get_days()));
        let given = self.dates_given().into_iter().map(|date| i64::from((date - today).get_days()));
        differences([0].into_iter().chain(given).chain(dates))
    }

    fn spans_in_minutes(&self) -> Vec<i64> {
        let time =
            |quantity: &Quantity| if let Quantity::Time(time) = quantity { Some(Time::minutes(*time)) } else { None };
        let known: Vec<_> = self.sources.all().filter_map(|(known, _)| time(&known.quantity)).collect();
        let now = i64::from(self.evidence.now.hour()) * 60 + i64::from(self.evidence.now.minute());
        let spans = differences(self.reply.quantities().filter_map(time).chain([now]).chain(known.into_iter().rev()));
        spans.into_iter().flat_map(|span| [span, 24 * 60 - span, 24 * 60 + span]).collect()
    }
}

const CALL: cues::Cue = cues::Cue("llam* marc* marq* lig* call dial ruf* wahl* anruf* appel* chiam*");

/// Neighbours come first, since two dates of one booking stand together.
fn differences(values: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut seen = HashSet::new();
    let values: Vec<_> = values.filter(|value| seen.insert(*value)).take(MOST_COMBINED).collect();
    let pairs = (1..values.len()).flat_map(|step| values.iter().zip(values.iter().skip(step)).rev());
    pairs.map(|(a, b)| (a - b).abs()).collect()
}

pub fn count(quantity: &Quantity) -> Option<(Number, Option<Unit>)> {
    if let Quantity::Count(number, unit) = quantity { Some((*number, *unit)) } else { None }
}

pub fn minutes(unit: Unit) -> Option<i64> {
    match unit {
        Unit::Minutes => Some(1),
        Unit::Hours => Some(60),
        Unit::Days => Some(24 * 60),
        Unit::Weeks => Some(7 * 24 * 60),
        Unit::Months => Some(30 * 24 * 60),
        Unit::Years | Unit::Measure => None,
    }
}

//! Dates and times of day.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use jiff::Span;
use jiff::civil::{Date, Weekday};

use super::counts::{count, minutes};
use super::numbers::{Number, ONE, spelt};
use super::reading::{Quantity, Unit, unit};
use super::sources::{Known, Origin, Thing};
use super::{Check, Finding, Said};
use crate::evidence::{Day, Details, Facts, Fit, Time, listed};
use crate::passage::denies;
use crate::tokens::{Kind, tokenize};
use crate::{cues, names};

/// A result with more days or times than this does not say which of them a sentence is about.
const FEW: usize = 3;
const MOST_COMBINED: usize = 48;

impl Check<'_> {
    pub(super) fn day(&self, said: &Said, readings: &[Day]) -> Finding {
        // "The 3" may count things, and "24/7" is no date.
        if let [Day { weekday: None, day: Some(day), month: None }] = readings {
            let as_count = self.count(said, Number::of(i64::from(*day) * ONE), None);
            if as_count == Finding::Sourced && !cues::BOOKING.among(said.sentence) {
                return as_count;
            }
        }
        let is_it = |known: &Known| has_day(known, readings);
        let is_figure = readings.iter().all(|day| day.day.is_some())
            && said.tokens().iter().any(|token| token.kind == Kind::Number);
        let is_literal = said.tokens().iter().any(|token| token.folded == "24/7" || token.folded == "1/2");
        let follows = || {
            self.dates_that_follow
                .get_or_init(|| self.derive_dates())
                .iter()
                .any(|date| readings.iter().any(|day| day.agrees((*date).into()) == Some(true)))
        };
        let is_quoted = is_literal || self.sources.all().any(|(known, _)| is_it(known)) || self.is_numbered(readings);
        let is_sourced = !is_figure || is_quoted || follows();
        if self.has_another_year(said, readings)
            || (!is_figure || !is_quoted) && self.tells_a_result_s_day_wrongly(said)
        {
            return Finding::Contradicted;
        }
        self.judge(said, is_sourced, &is_it)
    }

    /// "Your suit is ready on Saturday at 3", where the latest result has the suit and the 3 on a Tuesday.
    fn tells_a_result_s_day_wrongly(&self, said: &Said) -> bool {
        let is_asked = self.question.has(cues::WHAT)
            || self.question.has(cues::Cue("dia day tag")) && self.question.has(cues::QUESTION_MARK);
        let answers = is_asked || !self.question.has_several_names();
        if !(cues::YOURS.among(said.sentence) || answers) || cues::OFFER.among(said.sentence) {
            return false;
        }
        let times = Details::read(said.sentence, Some(self.evidence.now.date())).times;
        let named: HashSet<_> = names::of(said.sentence).collect();
        let result =
            || self.sources.all().filter(|(known, thing)| self.is_latest(thing) && !thing.is_offer && !known.is_stamp);
        let is_told_of = result().any(|(known, thing)| match known.quantity {
            Quantity::Time(known) => {
                times.iter().any(|time| time.agrees(known)) && (is_asked || !thing.names.is_disjoint(&named))
            }
            Quantity::Day(_) => named.iter().filter(|name| known.is_keyed(name)).count() > 1,
            _ => false,
        });
        let days =
            result().filter_map(|(known, _)| if let Quantity::Day(days) = &known.quantity { Some(days) } else { None });
        let is_given = |known: &Day| self.moments.days.iter().any(|day| day.agrees(*known) != Some(false));
        let days: Vec<_> = days.flatten().take(FEW + 1).collect();
        // Opening hours, or another booking.
        let timed = self.sources.vouched().filter(
            |(known, _)| matches!(known.quantity, Quantity::Time(known) if times.iter().any(|time| time.agrees(known))),
        );
        let timed: HashSet<_> = timed.map(|(known, _)| known.thing).collect();
        let is_anothers =
            self.sources.vouched().any(|(known, _)| timed.contains(&known.thing) && has_day(known, &self.moments.days));
        is_told_of && !is_anothers && (1..=FEW).contains(&days.len()) && !days.into_iter().any(is_given)
    }

    pub(super) fn time(&self, said: &Said, time: Time) -> Finding {
        let has_booking = self.proofs.bookings().next().is_some();
        let is_it = |known: &Known| match known.quantity {
            Quantity::Time(known) => known.agrees(time),
            // The customer's "at 9" is no source of "9 pm", which the booking then tells.
            Quantity::Count(number, None)
                if self.sources.things.get(known.thing).is_some_and(|thing| thing.origin == Origin::Customer)
                    && has_booking =>
            {
                number.whole() == Some(time.hour.into()) && time.minute == 0
            }
            // "De 9 a 18", or "14.30".
            Quantity::Count(number, None | Some(Unit::Hours)) if !known.is_derived => {
                let read = |hour: i8| i64::from(hour) * ONE + i64::from(time.minute) * 10;
                [time.hour, time.hour % 12].map(read).contains(&number.value)
                    || time.either_half && read(time.hour + 12) == number.value
            }
            _ => false,
        };
        // "2h 30m" is a length.
        let is_length = || {
            let is_clock = said
                .tokens()
                .iter()
                .any(|token| token.folded.contains([':', '.']) || listed("am pm uhr", &token.folded));
            let is_at = said.lead().last().is_some_and(|word| listed("la las as at um", &word.folded));
            !is_clock
                && !is_at
                && self.count(said, Number::of(time.minutes() * ONE), Some(Unit::Minutes)) == Finding::Sourced
        };
        let is_sourced = self.sources.all().any(|(known, _)| is_it(known)) || is_length() || self.time_follows(time);
        self.judge(said, is_sourced, &is_it)
    }

    /// Whether the records have that day only in other years than the one beside it.
    fn has_another_year(&self, said: &Said, readings: &[Day]) -> bool {
        let Range { start, end } = said.figure.tokens;
        let near = said.sentence.iter().take(end + 2).skip(start).filter(|token| !token.has_sign && !token.in_code);
        let mut parts = near.flat_map(|token| token.folded.split(['/', '.']));
        let Some(year) = parts.find_map(|part| part.parse::<i16>().ok().filter(|year| (2000..2100).contains(year)))
        else {
            return false;
        };
        let is_the_day =
            |date: &&Date| readings.iter().any(|day| (day.day, day.month) == (Some(date.day()), Some(date.month())));
        let years: Vec<_> = self.sources.dates.iter().filter(is_the_day).map(|date| date.year()).collect();
        let is_in_prose = self
            .sources
            .all()
            .any(|(known, _)| count(&known.quantity).is_some_and(|(number, _)| number.whole() == Some(year.into())));
        let is_a_booking = self.proofs.bookings().any(|booking| booking.facts.fit(readings, &[]) == Fit::Contains);
        // A yearly thing, such as a warranty, ends on the day that it began.
        !years.is_empty() && !years.contains(&year) && !is_in_prose && is_a_booking && !self.is_not_a_statement(said)
    }

    /// The customer's "el 12" has no month, and a prompt's "del 24 al 26 de diciembre" only one for both.
    fn is_numbered(&self, readings: &[Day]) -> bool {
        let numbers =
            self.sources.all().filter(|(known, thing)| known.key.is_empty() && thing.origin == Origin::Customer);
        numbers
            .filter_map(|(known, _)| count(&known.quantity))
            .any(|(number, unit)| unit.is_none() && readings.iter().any(|day| day.day.map(i64::from) == number.whole()))
    }

    fn judge(&self, said: &Said, is_sourced: bool, is_it: &dyn Fn(&Known) -> bool) -> Finding {
        let sources: Vec<_> = self.sources.all().filter(|(known, _)| is_it(known)).map(|(_, thing)| thing).collect();
        match () {
            () if self.misstates_a_booking(said, &sources, is_sourced) => Finding::Contradicted,
            () if is_sourced => Finding::Sourced,
            () if self.result_says_otherwise(said) => Finding::Contradicted,
            () => Finding::Unsourced,
        }
    }

    /// Whether it gives the day or time of the customer's booking, and another one than the booking has.
    fn misstates_a_booking(&self, said: &Said, sources: &[&Thing], is_sourced: bool) -> bool {
        let today = self.evidence.now.date();
        let stated = Details::read(said.sentence, Some(today));
        let is_time = matches!(said.figure.quantity, Quantity::Time(_));
        let fit = |facts: &Facts, details: &Details, of_time: bool| match of_time {
            true => {
                facts.fit(&[], &details.times).min(if details.times.is_empty() { Fit::Silent } else { Fit::Contains })
            }
            false => {
                facts.fit(&details.days, &[]).min(if details.days.is_empty() { Fit::Silent } else { Fit::Contains })
            }
        };
        let bookings = || self.proofs.bookings().map(|booking| &booking.facts);
        let is_true = |facts: &Facts| {
            fit(facts, &stated, is_time) == Fit::Contains && fit(facts, &stated, !is_time) != Fit::Contradicts
        };
        let is_theirs = cues::YOURS.among(said.sentence) && cues::BOOKING.among(said.sentence);
        let is_asked_about = (self.question.has(cues::BOOKING)
            || self.question.has(cues::WHAT) && !self.question.has_several_names())
            && !self.question.has(cues::OFFER)
            && !is_sourced;
        // The other half of "martes a las 11" tells which booking is meant.
        let is_meant = |facts: &Facts| {
            let other_half = fit(facts, &stated, !is_time);
            let differs =
                fit(facts, &stated, is_time) == Fit::Contradicts && fit(facts, &self.moments, is_time) != Fit::Contains;
            differs && !facts.has_aside(&stated) && (other_half == Fit::Contains || is_theirs || is_asked_about)
        };
        if bookings().any(is_true) || !bookings().any(is_meant) || self.is_not_a_statement(said) {
            return false;
        }
        let is_news = sources.iter().any(|thing| thing.origin == Origin::Business && self.is_this_turns(thing));
        let is_wished = sources.iter().any(|thing| thing.origin == Origin::Customer && self.is_this_turns(thing));
        let is_policy = sources.iter().any(|thing| thing.origin == Origin::Instructions);
        let has_both = !stated.days.is_empty() && !stated.times.is_empty();
        let asks_when = !cues::OFFER.among(said.sentence)
            && self.question.has(cues::QUESTION_MARK)
            && ![cues::OFFER, cues::ANOTHER, cues::PROPOSAL].iter().any(|cue| self.question.has(*cue));
        let is_agreed = self.reply.reading.marked("affirmed", 0..2);
        match () {
            () if !is_sourced => true,
            () if is_news || !self.is_known_language || self.proposes() => false,
            // It was worked out for another time zone.
            () if is_time && sources.is_empty() && cues::Cue("local ortszeit").among(&self.reply.reading.tokens) => {
                false
            }
            () if is_wished => (is_agreed || asks_when) && (is_theirs || has_both),
            () if is_policy => is_theirs && has_both,
            () => has_both || is_theirs && (is_time || sources.is_empty()),
        }
    }

    fn is_not_a_statement(&self, said: &Said) -> bool {
        let up_to_it = said.sentence.get(..said.figure.tokens.start).unwrap_or_default();
        let clause_end = said.sentence.iter().skip(said.figure.tokens.end).position(|token| token.folded == ",");
        let clause = said
            .sentence
            .get(..clause_end.map_or(said.sentence.len(), |end| said.figure.tokens.end + end))
            .unwrap_or_default();
        // "Sí" folds to the "si" of a condition.
        let offers = clause.iter().any(|token| cues::OFFER.is(token) && token.accented.as_deref() != Some("sí"));
        offers
            || cues::ANOTHER.among(clause)
            || cues::NOT_THE_START.among(up_to_it)
            || clause.iter().any(|token| denies(token, said.sentence))
    }

    /// Whether the reply asks to go ahead with something, so that its figures are of what is not yet done.
    fn proposes(&self) -> bool {
        let reading = self.reply.reading;
        let mut tokens = reading.tokens.iter().zip(&reading.asked);
        tokens.any(|(token, asked)| {
            *asked && cues::PROPOSAL.is(token) || matches!(token.folded.as_str(), "confirm" | "confirme" | "confirmame")
        })
    }

    /// Whether the result that the sentence tells of has few days or times, and the reply gives none of them.
    fn result_says_otherwise(&self, said: &Said) -> bool {
        let is_alike =
            |quantity: &Quantity| std::mem::discriminant(quantity) == std::mem::discriminant(&said.figure.quantity);
        let (named, is_theirs): (HashSet<_>, _) =
            (names::of(said.sentence).collect(), cues::YOURS.among(said.sentence));
        let is_told_of = |thing: &Thing| {
            self.is_this_turns(thing) || self.is_latest(thing) && is_theirs || !thing.names.is_disjoint(&named)
        };
        let known = self.sources.all().filter(|(known, thing)| {
            let is_keyed = || self.is_latest(thing) && named.iter().any(|name| known.is_keyed(name));
            thing.origin == Origin::Business
                && is_alike(&known.quantity)
                && !known.is_stamp
                && (is_told_of(thing) || is_keyed())
        });
        let mut theirs: Vec<&Quantity> = Vec::new();
        for (known, thing) in known {
            if thing.is_offer || theirs.len() > FEW {
                return false;
            }
            theirs.extend((!theirs.contains(&&known.quantity)).then_some(&known.quantity));
        }
        let is_given = |known: &&Quantity| {
            self.reply.quantities().any(|given| match (given, known) {
                (Quantity::Time(given), Quantity::Time(known)) => given.agrees(*known),
                (Quantity::Day(given), Quantity::Day(known)) => given
                    .iter()
                    .any(|given| given.day.is_some() && known.iter().any(|known| known.agrees(*given) == Some(true))),
                _ => false,
            })
        };
        (1..=FEW).contains(&theirs.len()) && !theirs.iter().any(is_given)
    }

    /// The lengths of time that anyone has named.
    fn lengths(&self) -> Vec<(Number, Unit)> {
        let is_series = self.reply.quantities().filter(|quantity| matches!(quantity, Quantity::Day(_))).count() > 2;
        // A rule's "24 hours" moves a date only where the talk is of that rule.
        let asked = self.question.names();
        let is_at_issue = |thing: &Thing| {
            let is_named = || !thing.names.is_disjoint(asked) || !thing.names.is_disjoint(&self.reply_names);
            thing.origin != Origin::Instructions || thing.names.is_empty() || is_series || is_named()
        };
        let known: Vec<_> = self
            .sources
            .all()
            .filter(|(known, thing)| count(&known.quantity).is_some() && is_at_issue(thing))
            .map(|(known, _)| &known.quantity)
            .collect();
        // "Three hours behind".
        let words = &self.reply.reading.tokens;
        let spelt = words.iter().zip(words.iter().skip(1)).filter_map(|(number, word)| {
            let is_one = listed("one an una uma eine", &number.folded);
            Some((Number::of(spelt(&number.folded).or(is_one.then_some(1))? * ONE), unit(&word.folded)?))
        });
        let written = self.reply.quantities().chain(known.into_iter().rev()).filter_map(count);
        let mut lengths = Vec::new();
        for length in spelt.chain(written.filter_map(|(number, unit)| Some((number, unit?)))) {
            if lengths.len() < MOST_COMBINED && !lengths.contains(&length) {
                lengths.push(length);
            }
        }
        lengths
    }

    /// In this reply and the last one, since one date is worked out from another.
    pub(super) fn dates_given(&self) -> Vec<Date> {
        let today = self.evidence.now.date();
        let last = tokenize(self.evidence.replies().next().unwrap_or_default());
        self.moments
            .days
            .iter()
            .chain(&Details::read(&last, Some(today)).days)
            .filter_map(|day| day.date_near(today))
            .collect()
    }

    /// The days around today, the next of each weekday that was named, and a known date moved by a known length.
    fn derive_dates(&self) -> BTreeSet<Date> {
        let today = self.evidence.now.date();
        let days: Vec<_> = self
            .sources
            .all()
            .filter_map(|(known, _)| if let Quantity::Day(days) = &known.quantity { Some(days) } else { None })
            .flatten()
            .collect();
        let after = |date: Date, days: i64| date.checked_add(Span::new().try_days(days).ok()?).ok();
        let is_named =
            |date: &Date| days.iter().any(|day| day.day.is_none() && day.agrees((*date).into()) == Some(true));
        let mut dates: BTreeSet<_> = (-1..=2).filter_map(|days| after(today, days)).collect();
        dates.extend((-7..=14).filter_map(|days| after(today, days)).filter(is_named));
        let starts: Vec<_> = [today]
            .into_iter()
            .chain(self.dates_given())
            .chain(days.iter().rev().filter_map(|day| day.date_near(today)).take(MOST_COMBINED))
            .collect();
        dates.extend(starts.iter().filter(|_| self.sources.has_overnight).filter_map(|start| after(*start, 1)));
        for (number, unit) in self.lengths() {
            let Some(count) = number.whole().filter(|count| *count <= 400) else { continue };
            for (start, sign) in starts.iter().flat_map(|start| [(*start, 1), (*start, -1)]) {
                dates.extend(match unit {
                    Unit::Months => {
                        Span::new().try_months(sign * count).ok().and_then(|span| start.checked_add(span).ok())
                    }
                    Unit::Hours | Unit::Days | Unit::Weeks => {
                        minutes(unit).and_then(|each| after(start, sign * count * each / (24 * 60)))
                    }
                    _ => None,
                });
                if unit == Unit::Days && sign == 1 && (1..=30).contains(&count) {
                    let is_working = |date: &Date| !matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday);
                    dates.extend((1..).map_while(|days| after(start, days)).filter(is_working).nth(count as usize - 1));
                }
            }
        }
        dates
    }

    /// Now or a known time, moved by a known length.
    fn time_follows(&self, time: Time) -> bool {
        let known = self
            .sources
            .all()
            .filter_map(|(known, _)| if let Quantity::Time(time) = known.quantity { Some(time) } else { None });
        let now = Time { hour: self.evidence.now.hour(), minute: self.evidence.now.minute(), either_half: false };
        let lengths: Vec<_> = self
            .lengths()
            .into_iter()
            .filter_map(|(number, unit)| Some(number.value * minutes(unit)? / ONE))
            .filter(|length| *length < 24 * 60)
            .collect();
        let clock = |start: Time| if time.either_half || start.either_half { 12 * 60 } else { 24 * 60 };
        let apart = |start: Time| (time.minutes() - start.minutes()).rem_euclid(clock(start));
        // "From 17:15 to 18:00" ends a lesson of the usual length, whether or not the talk names it.
        let usual = self.sources.vouched().filter_map(|(known, _)| count(&known.quantity));
        let mut usual = usual.filter(|(_, unit)| *unit == Some(Unit::Minutes)).filter_map(|(number, _)| number.whole());
        let starts = || self.moments.times.iter().take_while(|start| **start != time);
        if usual.any(|length| starts().any(|start| apart(*start) == length)) {
            return true;
        }
        // An estimate from now is rounded.
        [0].iter().chain(&lengths).any(|length| (apart(now) - length).abs() <= 5)
            || known
                .into_iter()
                .any(|start| lengths.iter().any(|length| [*length, clock(start) - length].contains(&apart(start))))
    }
}

/// A bare weekday is no source of a date.
fn has_day(known: &Known, given: &[Day]) -> bool {
    let agrees = |known: &Day| {
        given.iter().any(|day| day.agrees(*known) == Some(true) && (day.day.is_none() || known.day.is_some()))
    };
    matches!(&known.quantity, Quantity::Day(days) if days.iter().any(agrees))
}

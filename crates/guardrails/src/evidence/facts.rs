//! The days, times and references in a tool's arguments and answer.

use std::collections::HashSet;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use recado_types::history::Receipt;
use serde_json::Value;

use super::calendar::{Day, Time};
use super::mentions::{Details, MOST_MENTIONS, labelled_references};
use super::{any_listed, name_words, squashed};
use crate::fold::{fold, words};
use crate::tokens::tokenize;

/// Keys whose dates are not when the thing takes place.
const BOOKKEEPING: &str = "created creado criado updated modified expires expiry expiration vence end ends fin fim ende until \
    hasta birth* nacimiento nascimento dob deadline reminder duration";
const FORMER: &str = "old previous prev former original anterior antigo antiga viejo vieja alt alter";
const IDENTIFIER: &str = "id uid uuid ref reference referencia code codigo number numero nro folio localizador protocolo \
    confirmation booking reservation appointment reserva turno cita order pedido";
/// Their identifiers are the same for all of a customer's bookings.
const PARTY: &str = "customer client cliente patient paciente user contact phone telefono staff doctor professional profesional \
    provider service servicio location branch sucursal table mesa room resource calendar type status tenant country request";
const TIME_KEY: &str = "time hora horario hour uhrzeit start starts inicio when date fecha at timestamp";

/// A reschedule holds two appointments.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Current,
    Former,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Contradicts,
    /// Nothing disagrees, but something stated is not there.
    Silent,
    Contains,
}

#[derive(Default, Clone)]
pub struct Facts {
    pub days: Vec<Day>,
    pub times: Vec<Time>,
    /// The values that name this very booking or order.
    pub identifiers: Vec<String>,
    pub latest: Option<Date>,
    /// Everything with a digit in it, squashed.
    codes: HashSet<String>,
}

/// Where and when a call was made, which "tomorrow" and an instant in UTC depend on.
struct Reader<'a> {
    zone: &'a TimeZone,
    at: Timestamp,
    side: Side,
    facts: Facts,
}

impl Facts {
    pub fn of_receipt(receipt: &Receipt, side: Side, zone: &TimeZone) -> Self {
        let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let at = Timestamp::from_millisecond(receipt.at).unwrap_or_default();
        let (arguments, outcome) = (parse(&receipt.arguments), parse(&receipt.outcome));
        let mut facts = Self::of([("", &arguments)], side, zone, at);
        let answered = Self::of([("", &outcome)], side, zone, at);
        // The endpoint has the last word: it may have given another time than the one asked for.
        // An answer in UTC alone proves no such thing when the binding's zone was left unset.
        if !answered.times.is_empty() && !receipt.outcome.contains("Z\"") && !receipt.outcome.contains("+00:00") {
            facts.times.clear();
        }
        facts.days.extend(answered.days);
        facts.times.extend(answered.times);
        facts.identifiers.extend(answered.identifiers);
        facts.codes.extend(answered.codes);
        facts.latest = facts.latest.max(answered.latest);
        facts
    }

    pub fn of<'a>(
        fields: impl IntoIterator<Item = (&'a str, &'a Value)>,
        side: Side,
        zone: &TimeZone,
        at: Timestamp,
    ) -> Self {
        let mut reader = Reader { zone, at, side, facts: Self::default() };
        for (key, value) in fields {
            reader.field(&name_words(key), value, Scope::default());
        }
        reader.facts
    }

    pub fn has_reference(&self, reference: &str) -> bool {
        // Agents shorten long identifiers and drop their prefixes.
        self.codes.contains(reference)
            || reference.len() >= 4 && self.identifiers.iter().any(|id| id.contains(reference))
    }

    pub fn shares_identifier(&self, other: &Self) -> bool {
        self.identifiers.iter().any(|id| other.identifiers.contains(id))
    }

    pub fn is_dated(&self) -> bool {
        !self.days.is_empty() || !self.times.is_empty()
    }

    /// One agreeing day and one agreeing time are enough, since "de 10 a 11" and "del lunes al martes" name two.
    pub fn fit(&self, days: &[Day], times: &[Time]) -> Fit {
        let day = days.iter().flat_map(|day| self.days.iter().filter_map(|known| known.agrees(*day))).max();
        let time = times.iter().flat_map(|time| self.times.iter().map(|known| known.agrees(*time))).max();
        let fit = |nothing_stated: bool, agrees: Option<bool>| match agrees {
            Some(false) => Fit::Contradicts,
            None if !nothing_stated => Fit::Silent,
            _ => Fit::Contains,
        };
        fit(days.is_empty(), day).min(fit(times.is_empty(), time))
    }
}

/// What the keys above a value say about it.
#[derive(Clone, Copy, Default)]
struct Scope {
    bookkeeping: bool,
    former: bool,
    party: bool,
}

impl Reader<'_> {
    fn field(&mut self, key: &[String], value: &Value, above: Scope) {
        let scope = Scope {
            bookkeeping: above.bookkeeping || any_listed(BOOKKEEPING, key),
            former: above.former || any_listed(FORMER, key),
            party: above.party || any_listed(PARTY, key),
        };
        let meaning =
            Meaning { identifier: !scope.party && any_listed(IDENTIFIER, key), time: any_listed(TIME_KEY, key) };
        self.value(value, meaning, scope);
    }

    fn value(&mut self, value: &Value, meaning: Meaning, scope: Scope) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, value)| self.field(&name_words(key), value, scope)),
            Value::Array(items) => items.iter().for_each(|item| self.value(item, meaning, scope)),
            Value::String(text) => self.text(text, meaning, scope),
            Value::Number(number) => self.text(&number.to_string(), meaning, scope),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, meaning: Meaning, scope: Scope) {
        let folded = fold(text);
        let codes = folded.split_whitespace().map(squashed).chain(words(&folded).map(str::to_owned));
        self.facts.codes.extend(codes.filter(|code| code.contains(|letter: char| letter.is_ascii_digit())));
        let is_identifier = meaning.identifier && !meaning.time && !text.is_empty() && !text.contains([' ', ':']);
        if self.facts.identifiers.len() < MOST_MENTIONS {
            self.facts.identifiers.extend(if is_identifier { vec![squashed(text)] } else { labelled_references(text) });
        }
        let full = self.facts.days.len() + self.facts.times.len() >= MOST_MENTIONS;
        if is_identifier || full || scope.bookkeeping || scope.former != (self.side == Side::Former) {
            return;
        }
        let epoch = text.parse().ok().filter(|_| meaning.time).and_then(|number| match text.len() {
            10 => Timestamp::from_second(number).ok(),
            13 => Timestamp::from_millisecond(number).ok(),
            _ => None,
        });
        let instant = epoch.or_else(|| text.parse().ok());
        // A stamp of the call itself, whatever its key.
        if instant.is_some_and(|instant| instant.duration_since(self.at).abs() < SignedDuration::from_mins(2)) {
            return;
        }
        // An instant counts both as written and in the binding's zone: models and endpoints add "Z" to local times.
        let written = text.trim_end_matches('Z').parse::<DateTime>().ok().filter(|_| text.contains('-'));
        let local = instant.map(|instant| self.zone.to_datetime(instant));
        for moment in written.into_iter().chain(local) {
            self.facts.days.push(moment.date().into());
            self.facts.latest = self.facts.latest.max(Some(moment.date()));
            if (moment.hour(), moment.minute()) != (0, 0) {
                self.facts.times.push(Time { hour: moment.hour(), minute: moment.minute(), either_half: false });
            }
        }
        if written.or(local).is_none() {
            let mut details = Details::read(&tokenize(text), Some(self.zone.to_datetime(self.at).date()));
            // A field that holds only "10:00" is on the 24-hour clock.
            details.times.iter_mut().for_each(|time| time.either_half &= time.hour < 8 || text.len() > 8);
            self.facts.days.extend(details.days);
            self.facts.times.extend(details.times);
        }
    }
}

#[derive(Clone, Copy)]
struct Meaning {
    identifier: bool,
    time: bool,
}

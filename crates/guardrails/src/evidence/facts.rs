//! The days, times and references in a tool's arguments and answer.

use std::collections::HashSet;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use recado_types::history::Receipt;
use serde_json::{Map, Value};

use super::calendar::{Day, Time};
use super::mentions::{Details, MOST_MENTIONS, references};
use super::{any_listed, listed, name_words, squashed};
use crate::fold::{fold, words};
use crate::tokens::tokenize;
use crate::{cues, names};

/// Keys whose dates are not when the thing takes place.
const BOOKKEEPING: &str = "created creado criado updated modified expires expiry expiration vence end ends fin fim ende until \
    hasta made placed purchased ordered erstellt creacion criacao birth* nacimiento nascimento dob deadline due zahlbar reminder duration";
const FORMER: &str = "old previous prev former original anterior antigo antiga viejo vieja alt alter";
const IDENTIFIER: &str = "id uid uuid ref reference referencia code codigo number numero nro folio localizador protocolo \
    confirmation booking reservation appointment reserva turno cita order pedido";
/// Their identifiers are the same for all of a customer's bookings.
const PARTY: &str = "customer client cliente patient paciente user contact phone telefono staff doctor professional profesional \
    provider service servicio location branch sucursal table mesa room resource calendar type status tenant country request \
    flight flights vuelo voo flug card history method methods";
pub const TIME_KEY: &str = "time hora horario hour uhrzeit start starts inicio when date fecha at timestamp";
/// Cancelling a thing of one of these lines leaves the others' alone.
const LINES: [&str; 3] = [
    "appointment* booking* reservation* visit* table turno* cita* reserva* consulta* agendamento* mesa termin* buchung*",
    "order* pedido* encomenda* bestellung*",
    "newsletter* subscri* unsubscri* member* suscrip* assinatura* abo plan request* solicitud* ticket* callback*",
];
const DAY_KEY: &str = "start starts inicio beginn new nova nueva neuer neues";
const ARRIVAL_KEY: &str = "arrival checkin in llegada entrada ingreso chegada anreise";
const DEPARTURE_KEY: &str = "departure checkout out salida egreso saida partida abreise";
const COUNT_KEY: &str = "quantity qty count cantidad quantidade anzahl menge rooms tables sessions";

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
    /// The names in its texts, and in its keys.
    pub values: HashSet<String>,
    pub keys: HashSet<String>,
    pub by_mail: bool,
    /// Which of [`LINES`] the tool deals in, if its name says.
    pub line: Option<usize>,
    /// The longest list or the largest small count, since one call may make several bookings.
    pub most_items: usize,
    /// The first day of a stay. Its last is among `days` too, and books no night.
    pub arrival: Option<Date>,
    /// When it ends, expires or was made.
    aside: Details,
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
        let mut facts = Self::of_call(&receipt.arguments, &receipt.outcome, receipt.at, side, zone).by(&receipt.tool);
        facts
            .aside
            .days
            .extend(Timestamp::from_millisecond(receipt.at).map(|at| Day::from(zone.to_datetime(at).date())));
        facts
    }

    pub fn of_call(arguments: &str, result: &str, at: i64, side: Side, zone: &TimeZone) -> Self {
        let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let at = Timestamp::from_millisecond(at).unwrap_or_default();
        let (arguments, outcome) = (parse(arguments), parse(result));
        let mut facts = Self::of([("", &arguments)], side, zone, at);
        let answered = Self::of([("", &outcome)], side, zone, at);
        // The endpoint has the last word: it may have given another time than the one asked for.
        // An answer in UTC alone proves no such thing when the binding's zone was left unset.
        if !answered.times.is_empty() && !result.contains("Z\"") && !result.contains("+00:00") {
            facts.times.clear();
        }
        let is_the_day = |(key, value): (&String, &Value)| {
            let key = name_words(key);
            value.is_string() && any_listed(DAY_KEY, &key) && !any_listed(BOOKKEEPING, &key) && key.len() <= 2
        };
        let is_moved = facts.days.len() == 1
            && answered.days.len() == 1
            && outcome.as_object().is_some_and(|fields| fields.iter().any(is_the_day));
        if is_moved && !result.contains("Z\"") {
            facts.days.clear();
        }
        facts.take_in(answered);
        facts
    }

    /// With what the tool's name says of them.
    pub fn by(mut self, tool: &str) -> Self {
        let words = name_words(tool);
        self.keys.extend(words.iter().filter_map(|word| names::stem(word)));
        self.line = LINES.iter().position(|line| any_listed(line, &words));
        self
    }

    pub fn take_in(&mut self, other: Self) {
        self.days.extend(other.days);
        self.times.extend(other.times);
        self.identifiers.extend(other.identifiers);
        self.codes.extend(other.codes);
        self.values.extend(other.values);
        self.keys.extend(other.keys);
        self.aside.days.extend(other.aside.days);
        self.aside.times.extend(other.aside.times);
        self.by_mail |= other.by_mail;
        self.arrival = other.arrival.or(self.arrival);
        self.most_items = self.most_items.max(other.most_items);
        self.latest = self.latest.max(other.latest);
    }

    /// A part of a record, such as one leg of a trip, goes by the whole's references.
    pub fn inherit(&mut self, whole: &Self) {
        self.codes.extend(whole.identifiers.iter().cloned());
        self.identifiers
            .extend(whole.identifiers.iter().take(MOST_MENTIONS.saturating_sub(self.identifiers.len())).cloned());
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

    /// Identifiers of one shape that differ name two things. Those of different shapes may be two names for one.
    pub fn names_another(&self, other: &Self) -> bool {
        let prefix = |id: &str| id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_coded = |id: &str| (1..=4).contains(&prefix(id).len()) && prefix(id).len() < id.len();
        let same_series =
            |a: &String, b: &String| a.len() == b.len() || prefix(a) == prefix(b) || is_coded(a) && is_coded(b);
        !self.shares_identifier(other)
            && self.identifiers.iter().any(|a| other.identifiers.iter().any(|b| same_series(a, b)))
    }

    /// What names no line may be of any, unless it is only a subscription or the like.
    pub fn is_of_another_line(&self, other: &Self) -> bool {
        match (self.line, other.line) {
            (Some(own), Some(theirs)) => own != theirs,
            (own, _) => own == Some(LINES.len() - 1) && !other.times.is_empty(),
        }
    }

    /// Whether the last thing stated is when this ends, expires or was made.
    pub fn has_aside(&self, stated: &Details) -> bool {
        match stated.times.is_empty() {
            true => self.was_made_on(stated),
            false if stated.days.is_empty() || self.aside.days.is_empty() => {
                stated.times.iter().any(|time| self.aside.times.iter().any(|known| known.agrees(*time)))
            }
            false => !self.aside.times.is_empty() && self.was_made_on(stated),
        }
    }

    pub fn has_day(&self, days: &[Day]) -> bool {
        let mut known = self.days.iter().chain(&self.aside.days).filter(|known| known.day.is_some());
        known.any(|known| days.iter().any(|day| day.day.is_some() && known.agrees(*day) == Some(true)))
    }

    /// However its digits are grouped.
    pub fn has_number(&self, written: &str) -> bool {
        let digits = squashed(written);
        self.codes.contains(&digits) || digits.strip_suffix("00").is_some_and(|whole| self.codes.contains(whole))
    }

    pub fn was_made_on(&self, stated: &Details) -> bool {
        let aside = Self { days: self.aside.days.clone(), times: self.aside.times.clone(), ..Self::default() };
        !stated.days.is_empty() && aside.fit(&stated.days, &stated.times) == Fit::Contains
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
        let meaning = Meaning {
            identifier: !scope.party && any_listed(IDENTIFIER, key),
            time: any_listed(TIME_KEY, key),
            count: any_listed(COUNT_KEY, key),
        };
        self.facts.by_mail |= any_listed(cues::MAIL.0, key);
        self.facts.keys.extend(key.iter().filter_map(|word| names::stem(word)));
        self.value(value, meaning, scope);
    }

    fn value(&mut self, value: &Value, meaning: Meaning, scope: Scope) {
        match value {
            Value::Object(fields) => {
                if !scope.former {
                    self.facts.arrival = self.facts.arrival.or_else(|| arrival(fields));
                }
                fields.iter().for_each(|(key, value)| self.field(&name_words(key), value, scope));
            }
            Value::Array(items) => {
                self.facts.most_items = self.facts.most_items.max(items.len());
                items.iter().for_each(|item| self.value(item, meaning, scope));
            }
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
        // A flight's number looks like a reference, and is on every booking of that flight.
        let is_shared = scope.party && !text.contains(' ');
        if self.facts.identifiers.len() < MOST_MENTIONS && !is_shared {
            self.facts.identifiers.extend(if is_identifier { vec![squashed(text)] } else { references(text) });
        }
        let tokens = tokenize(text);
        self.facts.values.extend(names::of(&tokens));
        self.facts.by_mail |= cues::MAIL.among(&tokens);
        if meaning.count {
            self.facts.most_items = self.facts.most_items.max(text.parse().unwrap_or(0));
        }
        let full = self.facts.days.len() + self.facts.times.len() >= MOST_MENTIONS;
        if is_identifier || full || scope.former != (self.side == Side::Former) {
            return;
        }
        let moments = moments(text, meaning.time, self.zone);
        let mut details = Details::default();
        for moment in &moments {
            details.days.push(moment.date().into());
            if (moment.hour(), moment.minute()) != (0, 0) {
                details.times.push(Time { hour: moment.hour(), minute: moment.minute(), either_half: false });
            }
        }
        if moments.is_empty() {
            details = Details::read(&tokens, Some(self.zone.to_datetime(self.at).date()));
            // A field that holds only "10:00" is on the 24-hour clock.
            details.times.iter_mut().for_each(|time| time.either_half &= time.hour < 8 || text.len() > 8);
        }
        // A stamp of the call itself is one whatever its key.
        let is_now = |instant: Timestamp| instant.duration_since(self.at).abs() < SignedDuration::from_mins(2);
        let facts = &mut self.facts;
        if scope.bookkeeping || instant(text, meaning.time).is_some_and(is_now) {
            let room = MOST_MENTIONS.saturating_sub(facts.aside.days.len() + facts.aside.times.len());
            facts.aside.days.extend(details.days.into_iter().take(room));
            facts.aside.times.extend(details.times.into_iter().take(room));
        } else {
            facts.latest = facts.latest.max(moments.iter().map(|moment| moment.date()).max());
            facts.days.extend(details.days);
            facts.times.extend(details.times);
        }
    }
}

#[derive(Clone, Copy)]
struct Meaning {
    identifier: bool,
    time: bool,
    count: bool,
}

/// A journey has the same two keys, and departs before it arrives.
fn arrival(fields: &Map<String, Value>) -> Option<Date> {
    let date = |keys| {
        let mut dates = fields.iter().filter_map(|(key, value)| Some((key, value.as_str()?.get(..10)?.parse().ok()?)));
        dates.find_map(|(key, date): (_, Date)| any_listed(keys, &name_words(key)).then_some(date))
    };
    date(ARRIVAL_KEY).filter(|arrival| date(DEPARTURE_KEY).is_some_and(|departure| departure > *arrival))
}

/// Whether the key's value names something, and so is no figure.
pub fn is_identifier_key(key: &[String]) -> bool {
    key.last().is_some_and(|last| {
        listed("id uid uuid ref reference referencia code codigo sku zip cep plz phone telefono", last)
    })
}

/// A machine's way to write a date or an instant. An instant counts both as written and in the binding's zone, since
/// models and endpoints add "Z" to local times.
pub fn moments(text: &str, is_time: bool, zone: &TimeZone) -> Vec<DateTime> {
    let written = text.trim_end_matches('Z').parse::<DateTime>().ok().filter(|_| text.contains('-'));
    written.into_iter().chain(instant(text, is_time).map(|instant| zone.to_datetime(instant))).collect()
}

fn instant(text: &str, is_time: bool) -> Option<Timestamp> {
    let epoch = text.parse().ok().filter(|_| is_time).and_then(|number| match text.len() {
        10 => Timestamp::from_second(number).ok(),
        13 => Timestamp::from_millisecond(number).ok(),
        _ => None,
    });
    epoch.or_else(|| text.parse().ok())
}

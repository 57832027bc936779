//! The days, times and references that a piece of text mentions.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use super::calendar::{self, Day, Time};
use super::{listed, squashed};
use crate::fold::fold;
use crate::tokens::{Kind, Token};

/// More than any confirmation names. It keeps comparisons from growing with the square of the text.
pub const MOST_MENTIONS: usize = 32;

const BEFORE_HOUR: &str = "las as at um";
const AFTER_HOUR: &str = "h hs hrs hr uhr oclock";
const JOINS_A_DAY: &str = "feira dia el the den der dem de of on am le il proximo que viene";
const BEFORE_DAY: &str = "el del al dia the am den";
const COUNTED: &str = "persona* pessoa* people guests personen minut* min mins hora* hours stunden dias days tage* \
    semana* weeks mes meses anos pesos euro* eur reais dolares dollar* franken chf usd unidad* comensales lugares cuotas \
    passenger* bag* item* noche* noite* night* nacht* day hour year* month* kg km prozent percent";
const STREETS: &str =
    "street st road rd avenue ave lane walk drive way close court place crescent terrace square boulevard blvd";
const REFERENCE_LABELS: &str = "codigo code referencia reference ref folio localizador protocolo numero number nro nr \
    buchungsnummer bestellnummer id pedido orden order ticket confirmacion confirmation";
/// What may stand between a label and its code: "código de reserva es".
const AFTER_LABEL: &str = "de del do da es e is ist lautet reserva turno cita seguimiento";

#[derive(Debug, Default, Clone)]
pub struct Details {
    pub days: Vec<Day>,
    pub times: Vec<Time>,
    pub references: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mention {
    /// Every way to read it: `3/4` is in March or in April.
    Day(Vec<Day>),
    Time(Time),
}

/// Each day and time, with its tokens. Without `today`, words such as "mañana" are passed over.
pub fn mentions(tokens: &[Token], today: Option<Date>) -> Vec<(Mention, Range<usize>)> {
    let (mut found, mut at): (Vec<(Mention, Range<usize>)>, _) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let place = Place { tokens, at };
        let read = || {
            let iso = place.iso_date().map(|(date, length)| (Mention::Day(vec![date.into()]), length));
            iso.or_else(|| place.time().map(|(time, length)| (Mention::Time(time), length)))
                .or_else(|| place.day(today).map(|(days, length)| (Mention::Day(days), length)))
        };
        let Some((mention, length)) = (!token.is_mark() && !token.in_code && !token.has_sign).then(read).flatten()
        else {
            at += 1;
            continue;
        };
        let span = at..at + length;
        at = span.end;
        // "Martes" and "10 de marzo" are one day.
        if let (Mention::Day(days), Some((Mention::Day(last), last_span))) = (&mention, found.last_mut())
            && span.start <= last_span.end + 2
            && tokens
                .get(last_span.end..span.start)
                .unwrap_or_default()
                .iter()
                .all(|between| between.is_mark() || listed(JOINS_A_DAY, &between.folded))
            && let Some(joined) = last.last().and_then(|last| days.iter().map(|day| last.joined(*day)).collect())
        {
            (*last, last_span.end) = (joined, span.end);
        } else {
            found.push((mention, span));
        }
    }
    found
}

impl Details {
    pub fn is_empty(&self) -> bool {
        !self.is_dated() && self.references.is_empty()
    }

    pub fn is_dated(&self) -> bool {
        !self.days.is_empty() || !self.times.is_empty()
    }

    pub fn read(tokens: &[Token], today: Option<Date>) -> Self {
        let mut details = Self::default();
        for (mention, _) in mentions(tokens, today).into_iter().take(MOST_MENTIONS) {
            match mention {
                Mention::Day(days) => details.days.extend(days),
                Mention::Time(time) => details.times.push(time),
            }
        }
        details
    }

    /// Takes from `other` each kind of detail that this lacks.
    pub fn complete(&mut self, other: Self) {
        if self.days.is_empty() {
            self.days = other.days;
        }
        if self.times.is_empty() {
            self.times = other.times;
        }
    }
}

struct Place<'a> {
    tokens: &'a [Token],
    at: usize,
}

impl Place<'_> {
    fn token(&self, step: isize) -> Option<&Token> {
        self.tokens.get(self.at.checked_add_signed(step)?)
    }

    fn word(&self, step: isize) -> &str {
        self.token(step).map_or("", |token| &token.folded)
    }

    fn number(&self, step: isize) -> Option<i8> {
        self.word(step).parse().ok()
    }

    fn iso_date(&self) -> Option<(Date, usize)> {
        let year = self.word(0).parse().ok().filter(|year| (2000..2100).contains(year))?;
        Some((Date::new(year, self.number(1)?, self.number(2)?).ok()?, 3))
    }

    fn time(&self) -> Option<(Time, usize)> {
        self.clock(false).or_else(|| self.start_of_a_span())
    }

    /// In "2-3pm" and "von 14 bis 15 Uhr", only the end says that the start is a time.
    fn start_of_a_span(&self) -> Option<(Time, usize)> {
        let steps = match self.token(0)?.opens_range {
            true => 1 + usize::from(self.token(1)?.is_mark()),
            false if listed("from von de", self.word(-1)) && listed("to till until bis a", self.word(1)) => 2,
            false if self.word(1) == "bis" && self.word(3) == "uhr" => 2,
            false => return None,
        };
        let (end, _) = Place { tokens: self.tokens, at: self.at + steps }.clock(false)?;
        // "2-3 h" is a length.
        let is_length = end.hour < 8 && listed("h hs hr hrs", self.word(steps.cast_signed() + 1));
        self.clock(true).filter(|_| !is_length)
    }

    fn clock(&self, is_known_as_one: bool) -> Option<(Time, usize)> {
        let word = self.word(0);
        if matches!(word, "mediodia" | "noon" | "midday") || (word, self.word(1)) == ("meio", "dia") {
            return Some((Time { hour: 12, minute: 0, either_half: false }, 1));
        }
        let mut parts = word.split([':', '.']);
        let first = parts.next()?;
        let mut hour: i8 = first.parse().ok().or_else(|| calendar::spelt_hour(first)).filter(|hour| *hour < 24)?;
        let written_minute = match parts.next() {
            Some(minute) => Some(minute.parse().ok().filter(|value| minute.len() == 2 && *value < 60)?),
            None => None,
        };
        let (mut minute, mut length): (i8, isize) = (written_minute.unwrap_or(0), 1);
        let mut sure = is_known_as_one
            || word.contains(':')
            || listed(BEFORE_HOUR, self.word(-1)) && !self.counts_things() && !self.is_a_house_number()
            || self.word(-1) == "la" && hour == 1 && self.word(-2) == "a";
        if listed(AFTER_HOUR, self.word(1)) {
            // "24 hs antes" is a duration.
            sure |= !listed("antes de before vorher", self.word(2)) || self.word(3) == "la";
            length = 2;
            if let Some(after) =
                self.number(2).filter(|after| self.word(1) == "h" && *after < 60 && self.word(3) != "h")
            {
                (minute, length) = (after, 3);
            }
        } else if listed(COUNTED, self.word(1)) && !self.word(1).starts_with("hora") && !word.contains(':') {
            return None;
        }
        let fraction = match self.word(length + 1) {
            "media" | "meia" => Some(30),
            "cuarto" => Some(15),
            _ => self.number(length + 1).filter(|minutes| (15..60).contains(minutes) && minutes % 5 == 0 && hour < 13),
        };
        match (self.word(length), fraction, self.word(-1)) {
            ("y" | "e", Some(fraction), _) if sure && minute == 0 => (minute, length) = (fraction, length + 2),
            ("menos", Some(fraction), _) if sure => {
                (hour, minute, length) = ((hour + 23) % 24, 60 - fraction, length + 2)
            }
            (_, _, "half") if self.word(-2) == "at" && written_minute.is_none() => (minute, sure) = (30, true),
            (_, _, "halb") => (hour, minute, sure) = ((hour + 23) % 24, 30, true),
            (_, _, side @ ("to" | "vor" | "past" | "nach")) if written_minute.is_none() && hour < 13 => {
                match (self.word(-2), side) {
                    ("quarter" | "viertel", "to" | "vor") => (hour, minute, sure) = ((hour + 23) % 24, 45, true),
                    ("quarter" | "viertel", _) => (minute, sure) = (15, true),
                    ("half", "past") => (minute, sure) = (30, true),
                    _ => {}
                }
            }
            _ => {}
        }
        // "Halb eins" and "la una menos cuarto" are just after twelve.
        if hour == 0 && !first.starts_with('0') {
            hour = 12;
        }
        let afternoon = self.half_of_day(length);
        if !sure && afternoon.is_none() {
            return None;
        }
        let either_half = afternoon.is_none() && (1..=12).contains(&hour) && !first.starts_with('0');
        if let (Some(afternoon), 1..=12) = (afternoon, hour) {
            hour = hour % 12 + if afternoon { 12 } else { 0 };
        }
        Some((Time { hour, minute, either_half }, length.unsigned_abs()))
    }

    /// "At 6 Friars Walk".
    fn is_a_house_number(&self) -> bool {
        let name = (1..=3).map_while(|step| {
            self.token(step).filter(|word| word.kind == Kind::Word && !listed("at on in am pm", &word.folded))
        });
        name.skip(1).any(|word| listed(STREETS, &word.folded))
    }

    /// "Las dos vacunas" and "as duas aulas" have no hour in them.
    fn counts_things(&self) -> bool {
        let is_spelt = self.token(0).is_some_and(|token| token.kind == Kind::Word);
        let has_noun = self.token(1).is_some_and(|next| {
            next.kind == Kind::Word && next.folded.ends_with('s') && !listed("hs hrs horas menos es mas", &next.folded)
        });
        let is_article = match self.word(-1) {
            "las" => !listed("a de desde hasta para son entre y", self.word(-2)) || has_noun && self.word(-2) != "a",
            "as" => self.token(-1).is_some_and(|word| word.accented.is_none()),
            _ => false,
        };
        is_article && (is_spelt || has_noun)
    }

    /// Whether the words at `step` say afternoon or morning.
    fn half_of_day(&self, step: isize) -> Option<bool> {
        match [0, 1, 2].map(|ahead| self.word(step + ahead)) {
            // German "10 Uhr am Montag".
            ["am", next, _] if calendar::weekday(next).is_some() && self.word(step - 1) == "uhr" => None,
            ["pm" | "nachmittags" | "abends", ..] | ["p", "m", _] => Some(true),
            ["am" | "morgens" | "vormittags", ..] | ["a", "m", _] => Some(false),
            ["de", "la", part] | ["da", part, _] | ["in", "the", part] => match part {
                "tarde" | "noche" | "noite" | "afternoon" | "evening" => Some(true),
                "manana" | "manha" | "morning" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    /// Every way to read a day that starts here: `3/4` is in March or in April.
    fn day(&self, today: Option<Date>) -> Option<(Vec<Day>, usize)> {
        let word = self.word(0);
        let on = |day: i8, month: Option<i8>| {
            ((1..=31).contains(&day) && month.is_none_or(|month| (1..=12).contains(&month))).then_some(Day {
                weekday: None,
                day: Some(day),
                month,
            })
        };
        if let Some(weekday) = calendar::weekday(word).filter(|_| {
            !listed("seria sera tentativa via vez opcao opcion sesion sessao dosis dose cuota parcela clase aula mano noche", self.word(1))
        }) {
            return Some((vec![Day { weekday: Some(weekday), ..Day::default() }], 1));
        }
        if let Some(ahead) = self.days_ahead() {
            return Some((vec![today?.checked_add(ahead.days()).ok()?.into()], 1));
        }
        let is_plain = self.token(1).is_some_and(|next| !next.has_sign);
        if let Some(day) =
            calendar::month(word).zip(self.number(1)).filter(|_| is_plain).and_then(|(month, day)| on(day, Some(month)))
        {
            return Some((vec![day], 2));
        }
        self.token(0).filter(|token| token.kind == Kind::Number)?;
        if let Some(day) = self.number(0) {
            let filler = (1..=2).take_while(|step| listed("de of th st nd rd o", self.word(*step))).last().unwrap_or(0);
            if let Some(month) = calendar::month(self.word(filler + 1)) {
                return Some((vec![on(day, Some(month))?], filler.unsigned_abs() + 2));
            }
            // "10-03-2027" arrives as three numbers.
            if self.word(2).len() == 4 && self.word(2).starts_with("20") {
                let other = self.number(1)?;
                return Some(([on(day, Some(other)), on(other, Some(day))].into_iter().flatten().collect(), 3));
            }
            let is_day = listed(BEFORE_DAY, self.word(-1)) && self.word(-1) != "am"
                || calendar::weekday(self.word(-1)).is_some()
                || listed("th st nd rd", self.word(1));
            return (is_day && !listed(COUNTED, self.word(1))).then_some((vec![on(day, None)?], 1));
        }
        let parts: Vec<_> = word.split(['/', '.']).take(3).collect();
        let dotted_date = parts.len() == 3 || self.is_before_a_dotted_date();
        let (a, b) = match parts[..] {
            [year, month, day] if year.len() == 4 => {
                return Some((vec![on(day.parse().ok()?, month.parse().ok())?], 1));
            }
            [a, b, ..] if a.len() < 3 && b.len() < 3 && (word.contains('/') || dotted_date) => {
                (a.parse().ok()?, b.parse().ok()?)
            }
            _ => return None,
        };
        Some(([on(a, Some(b)), on(b, Some(a))].into_iter().flatten().collect(), 1))
    }

    /// "Mittwoch, 13.01." and "seit dem 28.12." are dates, and "ab 13.30 Uhr" is not.
    fn is_before_a_dotted_date(&self) -> bool {
        let after_weekday = [-1, -2].iter().any(|step| calendar::weekday(self.word(*step)).is_some());
        let has_an_hour = matches!((self.word(1), self.word(2)), (",", "um") | ("um", _));
        let has_month = self
            .word(0)
            .split('.')
            .nth(1)
            .and_then(|month| month.parse::<i8>().ok())
            .is_some_and(|month| (1..=12).contains(&month));
        listed("am den dem der zum vom", self.word(-1))
            || has_month
                && (after_weekday || has_an_hour || listed("bis ab seit", self.word(-1)))
                && !listed(AFTER_HOUR, self.word(1))
                && !listed("pm am", self.word(1))
    }

    fn days_ahead(&self) -> Option<i8> {
        match (self.word(-2), self.word(-1), self.word(0)) {
            (_, _, "hoy" | "hoje" | "today" | "tonight" | "heute")
            | (_, "this", "morning" | "afternoon" | "evening")
            | (_, "esta", "noche" | "tarde" | "noite") => Some(0),
            (_, "pasado", "manana") | ("depois", "de", "amanha") | (_, "after", "tomorrow") | (_, _, "ubermorgen") => {
                Some(2)
            }
            (_, "la" | "esta", "manana") | (_, "guten" | "am" | "heute", "morgen") => None,
            (_, _, "manana" | "amanha" | "tomorrow" | "morgen") => Some(1),
            _ => None,
        }
    }
}

/// Codes that the text presents as references: "código RK-4821", "#20931".
pub fn references(text: &str) -> Vec<String> {
    let mut references = Vec::new();
    let mut after_label = false;
    for written in text.split_whitespace() {
        let chunk = fold(written);
        let is_capitals = written.contains(char::is_uppercase) && !written.contains(char::is_lowercase);
        let bare = chunk.trim_matches(|letter: char| !letter.is_alphanumeric());
        let code = squashed(bare);
        let digits = code.bytes().filter(u8::is_ascii_digit).count();
        let lettered = bare.starts_with(|letter: char| letter.is_ascii_alphabetic());
        let labelled = chunk.contains('#') || after_label;
        let other_figure = chunk.contains(['$', '€', '£', '+', '@']) || bare.contains([':', '/', '.', ',']);
        let plain = lettered || digits == code.len() && !bare.contains('-');
        let looks_like_one =
            lettered && digits >= 2 && bare.contains('-') || digits > 0 && code.len() == 6 && is_capitals;
        if !other_figure && (plain && labelled && digits > 0 && code.len() >= 3 || looks_like_one) {
            references.push(code);
            after_label = false;
        } else if listed(REFERENCE_LABELS, bare) {
            after_label = true;
        } else if !listed(AFTER_LABEL, bare) {
            after_label = false;
        }
    }
    references.truncate(MOST_MENTIONS);
    references
}

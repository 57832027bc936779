//! Days and times as people state them, which is seldom in full.

use jiff::civil::Date;

use super::listed;

const WEEKDAYS: [&str; 7] = [
    "lunes lun segunda monday mon montag",
    "martes terca tuesday tue tues dienstag",
    "miercoles mie quarta wednesday wed mittwoch",
    "jueves jue quinta thursday thu thur thurs donnerstag",
    "viernes vie sexta friday fri freitag",
    "sabado sab saturday sat samstag sonnabend",
    "domingo sunday sonntag",
];

const MONTHS: [&str; 12] = [
    "enero ene janeiro january jan januar janner",
    "febrero feb fevereiro fev february februar",
    "marzo marco march mar marz",
    "abril abr april apr",
    "mayo maio may mai",
    "junio jun junho june juni",
    "julio jul julho july juli",
    "agosto ago august aug",
    "septiembre setiembre sep sept setembro september",
    "octubre oct outubro october oktober okt",
    "noviembre nov novembro november",
    "diciembre dic dezembro dez december dec dezember",
];

const HOURS: [&str; 12] = [
    "una uma one eins",
    "dos duas two zwei",
    "tres three drei",
    "cuatro quatro four vier",
    "cinco five funf",
    "seis six sechs",
    "siete sete seven sieben",
    "ocho oito eight acht",
    "nueve nove nine neun",
    "diez dez ten zehn",
    "once onze eleven elf",
    "doce doze twelve zwolf",
];

fn ordinal(names: &[&str], word: &str) -> Option<i8> {
    (1..).zip(names).find(|(_, names)| listed(names, word)).map(|(number, _)| number)
}

pub fn weekday(word: &str) -> Option<i8> {
    ordinal(&WEEKDAYS, word)
}

pub fn month(word: &str) -> Option<i8> {
    ordinal(&MONTHS, word)
}

pub fn spelt_hour(word: &str) -> Option<i8> {
    ordinal(&HOURS, word)
}

/// Whatever was stated of a day. Monday is 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Day {
    pub weekday: Option<i8>,
    pub day: Option<i8>,
    pub month: Option<i8>,
}

impl From<Date> for Day {
    fn from(date: Date) -> Self {
        Self { weekday: Some(date.weekday().to_monday_one_offset()), day: Some(date.day()), month: Some(date.month()) }
    }
}

impl Day {
    /// Whether they can be the same day; `None` when they have no part in common.
    pub fn agrees(self, other: Self) -> Option<bool> {
        let parts = [self.weekday.zip(other.weekday), self.day.zip(other.day), self.month.zip(other.month)];
        parts.into_iter().flatten().map(|(a, b)| a == b).reduce(|a, b| a && b)
    }

    /// Both as one, if they state different parts: "martes" and "10 de marzo".
    pub fn joined(self, next: Self) -> Option<Self> {
        self.agrees(next).is_none().then_some(Self {
            weekday: self.weekday.or(next.weekday),
            day: self.day.or(next.day),
            month: self.month.or(next.month),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Time {
    pub hour: i8,
    pub minute: i8,
    /// "A las 3" may be 15:00.
    pub either_half: bool,
}

impl Time {
    pub fn agrees(self, other: Self) -> bool {
        let hours = if self.either_half || other.either_half { 12 } else { 24 };
        self.minute == other.minute && self.hour % hours == other.hour % hours
    }
}

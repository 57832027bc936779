//! Days and times as people state them, which is seldom in full.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Date;

const WEEKDAYS: [&str; 7] = [
    "lunes lun segunda monday mon montag lundi lunedi",
    "martes terca tuesday tue tues dienstag mardi martedi",
    "miercoles mie quarta wednesday wed mittwoch mercredi mercoledi",
    "jueves jue quinta thursday thu thur thurs donnerstag jeudi giovedi",
    "viernes vie sexta friday fri freitag vendredi venerdi",
    "sabado sab saturday sat samstag sonnabend samedi sabato",
    "domingo sunday sonntag dimanche domenica",
];

const MONTHS: [&str; 12] = [
    "enero ene janeiro january jan januar janner janvier gennaio",
    "febrero feb fevereiro fev february februar fevrier febbraio",
    "marzo marco march mar marz mars",
    "abril abr april apr avril aprile",
    "mayo maio may mai maggio",
    "junio jun junho june juni juin giugno",
    "julio jul julho july juli juillet luglio",
    "agosto ago august aug aout",
    "septiembre setiembre sep sept setembro september septembre settembre",
    "octubre oct outubro october oktober okt octobre ottobre",
    "noviembre nov novembro november novembre",
    "diciembre dic dezembro dez december dec dezember decembre dicembre",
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

type Numbers = LazyLock<HashMap<&'static str, i8>>;

fn numbered(names: &[&'static str]) -> HashMap<&'static str, i8> {
    (1..).zip(names).flat_map(|(number, names)| names.split(' ').map(move |name| (name, number))).collect()
}

pub fn weekday(word: &str) -> Option<i8> {
    static NUMBERS: Numbers = LazyLock::new(|| numbered(&WEEKDAYS));
    NUMBERS.get(word).copied()
}

pub fn month(word: &str) -> Option<i8> {
    static NUMBERS: Numbers = LazyLock::new(|| numbered(&MONTHS));
    NUMBERS.get(word).copied()
}

pub fn spelt_hour(word: &str) -> Option<i8> {
    static NUMBERS: Numbers = LazyLock::new(|| numbered(&HOURS));
    NUMBERS.get(word).copied()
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

    /// The nearest such date, if its day and month were stated.
    pub fn date_near(self, today: Date) -> Option<Date> {
        let (month, day) = self.month.zip(self.day)?;
        let dates = (today.year() - 1..=today.year() + 1).filter_map(|year| Date::new(year, month, day).ok());
        dates.min_by_key(|date| (*date - today).get_days().abs())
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
    pub fn minutes(self) -> i64 {
        i64::from(self.hour) * 60 + i64::from(self.minute)
    }

    pub fn agrees(self, other: Self) -> bool {
        let hours = if self.either_half || other.either_half { 12 } else { 24 };
        self.minute == other.minute && self.hour % hours == other.hour % hours
    }
}

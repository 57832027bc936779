//! A calendar month, in UTC as usage is.

use std::fmt::{self, Display};

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use crate::Result;
use crate::api::Problem;
use crate::input::Input;
use crate::lang::Lang;

const ENGLISH: &str = "January February March April May June July August September October November December";
const SPANISH: &str = "Enero Febrero Marzo Abril Mayo Junio Julio Agosto Septiembre Octubre Noviembre Diciembre";

/// Its first day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month(Date);

impl Month {
    pub fn current() -> Self {
        Self(Offset::UTC.to_datetime(Timestamp::now()).date().first_of_month())
    }

    /// From yyyy-MM.
    pub fn parse(text: &str) -> Option<Self> {
        format!("{text}-01").parse().ok().map(Self).filter(|month| text.len() == 7 && month.to_string() == text)
    }

    pub fn asked(l: Lang, query: &Input) -> Result<Self> {
        match query.get("month") {
            "" => Ok(Self::current()),
            given => Self::parse(given)
                .ok_or_else(|| Problem::new(422, l.t("Give the month as 2027-01.", "Escribe el mes como 2027-01."))),
        }
    }

    pub fn earlier(self, months: i8) -> Self {
        Self(self.0.saturating_sub(Span::new().months(months)))
    }

    /// Its first and last days.
    pub fn period(self) -> [Date; 2] {
        [self.0, self.0.last_of_month()]
    }

    pub fn name(self, l: &Lang) -> String {
        let name = l.t(ENGLISH, SPANISH).split(' ').nth(self.0.month() as usize - 1).unwrap_or_default();
        format!("{name}{}{}", l.t(" ", " de "), self.0.year())
    }
}

impl Display for Month {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:04}-{:02}", self.0.year(), self.0.month())
    }
}

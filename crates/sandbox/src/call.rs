//! One call: what it was sent, what it may see, and how it ends.

use jiff::civil::{Date, DateTime};
use recado_types::sandbox::{Details, Entry};
use serde_json::{Value, json};

use crate::Object;

const MAX_TEXT_CHARS: usize = 200;
const DAYS_AHEAD: i64 = 60;
const FIRST_NUMBER: u32 = 1001;
const DAY: &str = "%Y-%m-%d";
const MINUTE: &str = "%Y-%m-%d %H:%M";

#[derive(Debug)]
pub struct Done {
    pub answer: Value,
    /// The entry to add, or to put in place of the one with its number.
    pub change: Option<Entry>,
}

/// A business error, worded for the model.
#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub error: String,
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl Done {
    /// `fields` is an object.
    pub(crate) fn new(fields: Value, change: Option<Entry>) -> Self {
        let mut answer = Object::from_iter([("success".into(), true.into())]);
        if let Value::Object(fields) = fields {
            answer.extend(fields);
        }
        Self { answer: answer.into(), change }
    }
}

impl Refusal {
    pub fn new(status: u16, error: impl Into<String>) -> Self {
        Self { status, error: error.into() }
    }

    pub fn answer(&self) -> Value {
        json!({"success": false, "error": self.error})
    }
}

/// A call's arguments, or those of one line of an order.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Object);

impl<'a> Fields<'a> {
    pub fn optional(self, name: &str) -> Result<Option<&'a str>> {
        match self.0.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) if text.chars().count() <= MAX_TEXT_CHARS => {
                Ok(Some(text.trim()).filter(|text| !text.is_empty()))
            }
            Some(_) => Err(invalid(format!("{name} must be text of at most {MAX_TEXT_CHARS} characters."))),
        }
    }

    pub fn owned(self, name: &str) -> Result<Option<String>> {
        Ok(self.optional(name)?.map(str::to_owned))
    }

    pub fn text(self, name: &str) -> Result<&'a str> {
        self.optional(name)?.ok_or_else(|| invalid(format!("{name} is required.")))
    }

    /// In a query a number comes as text, and models may write 2 as 2.0.
    pub fn count(self, name: &str, most: u32) -> Result<u32> {
        let number = self.0.get(name).and_then(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()));
        let count = (1..=most).find(|count| number == Some(f64::from(*count)));
        count.ok_or_else(|| invalid(format!("{name} must be a whole number from 1 to {most}.")))
    }
}

pub struct Call<'a> {
    pub fields: Fields<'a>,
    pub customer: &'a str,
    /// The business's wall clock.
    pub now: DateTime,
    /// All of the tenant's.
    pub entries: &'a [Entry],
}

impl<'a> Call<'a> {
    pub fn read(fields: &'a Object, entries: &'a [Entry]) -> Result<Self> {
        let fields = Fields(fields);
        let now = fields.text("now")?.get(..16).and_then(parse_minute);
        let now = now.ok_or_else(|| invalid("now must be an RFC 3339 time."))?;
        Ok(Self { fields, customer: fields.text("customer")?, now, entries })
    }

    pub fn date(&self) -> Result<Date> {
        let date = Date::strptime(DAY, self.fields.text("date")?);
        let date = date.map_err(|_| invalid("date must be a day, written yyyy-MM-dd."))?;
        self.check_reach(date, date < self.now.date()).map(|()| date)
    }

    pub fn start(&self) -> Result<DateTime> {
        let start = parse_minute(self.fields.text("start")?);
        let start = start.ok_or_else(|| invalid("start must be a day and time, written yyyy-MM-dd HH:mm."))?;
        self.check_reach(start.date(), start <= self.now).map(|()| start)
    }

    pub fn is_within_reach(&self, date: Date) -> bool {
        date.duration_since(self.now.date()).as_hours() <= DAYS_AHEAD * 24
    }

    fn check_reach(&self, date: Date, is_past: bool) -> Result<()> {
        let today = self.now.date();
        if is_past {
            Err(invalid(format!("That is in the past. Today is {today}.")))
        } else if !self.is_within_reach(date) {
            Err(invalid(format!("Bookings open {DAYS_AHEAD} days ahead. Today is {today}.")))
        } else {
            Ok(())
        }
    }

    /// Everyone's, unless cancelled.
    pub fn standing(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.entries.iter().filter(|entry| !entry.cancelled)
    }

    pub fn own(&self) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(|entry| entry.customer == self.customer)
    }

    pub fn new_entry(&self, details: Details) -> Entry {
        let number = self.entries.iter().map(|entry| entry.number.saturating_add(1)).max().unwrap_or(FIRST_NUMBER);
        Entry { number, customer: self.customer.into(), cancelled: false, details }
    }
}

pub fn invalid(error: impl Into<String>) -> Refusal {
    Refusal::new(422, error)
}

pub fn conflict(error: impl Into<String>) -> Refusal {
    Refusal::new(409, error)
}

/// As the tools write it, which also sorts by time.
pub fn minute(time: DateTime) -> String {
    time.strftime(MINUTE).to_string()
}

fn parse_minute(text: &str) -> Option<DateTime> {
    DateTime::strptime(MINUTE, text.replace('T', " ")).ok()
}

//! One call of a calendar tool: its action, its body, and the binding's hours and time zone.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use recado_config::hours::Hours;
use serde::Deserialize;
use serde_json::Value;

use crate::{Agenda, Booking};

const USUAL_MINUTES: i64 = 30;
const LONGEST_TEXT: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Slots,
    Book,
    List,
    Move,
    Cancel,
}

pub struct Job {
    pub agenda: Agenda,
    pub task: Task,
}

pub enum Task {
    Slots { day: Date, minutes: i64 },
    Book { start: Timestamp, minutes: i64, booking: Booking },
    List { contact: String },
    Move { id: String, start: Timestamp, booking: Booking },
    Cancel { id: String, contact: String },
}

impl Action {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Slots | Self::List)
    }

    /// The required fields of its body, and the optional ones.
    fn fields(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Slots => (&["date"], &["minutes", "step_minutes", "notice_minutes"]),
            Self::Book => (&["start", "contact", "title"], &["minutes", "step_minutes", "notice_minutes", "notes"]),
            Self::List => (&["contact"], &[]),
            Self::Move => (&["id", "start", "contact"], &["step_minutes", "notice_minutes"]),
            Self::Cancel => (&["id", "contact"], &[]),
        }
    }

    /// Each faulty field of a body's template, and its fault.
    pub fn check_fields(self, body: &Value) -> Vec<(String, String)> {
        let (required, optional) = self.fields();
        let known = [required, optional].concat();
        let missing =
            required.iter().filter(|name| body[name].is_null()).map(|name| (name.to_string(), "is required".into()));
        let given = body.as_object().into_iter().flatten();
        let fault = |name: &str, value: &Value| match name {
            _ if !known.contains(&name) => Some(format!("is not one of {}", known.join(", "))),
            _ if value.as_str().is_some_and(|text| text.contains("{{")) => None,
            _ => minutes(name, value).err().filter(|_| name.ends_with("minutes")),
        };
        missing.chain(given.filter_map(|(name, value)| Some((name.clone(), fault(name, value)?)))).collect()
    }
}

impl Job {
    /// The error is shown to the model, and quotes no value.
    pub fn new(action: Action, fields: &Value, context: &Value, idempotency_key: &str) -> Result<Self, String> {
        let text = |name: &str| match &fields[name] {
            Value::String(text) if text.chars().count() > LONGEST_TEXT => Err(format!("{name} is too long")),
            Value::String(text) if !text.trim().is_empty() => Ok(text.trim().to_owned()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(format!("{name} has no value")),
        };
        let minutes = |name: &str| minutes(name, &fields[name]).map_err(|fault| format!("{name} {fault}"));
        let zone = context["params"]["timezone"].as_str().and_then(|name| TimeZone::get(name).ok());
        let hours = match action {
            Action::List | Action::Cancel => Some(Hours::default()),
            _ => Hours::read(&context["params"]["hours"]).ok(),
        };
        let agenda = Agenda {
            zone: zone.ok_or("the binding has no params.timezone")?,
            hours: hours.ok_or("the binding has no opening hours in params.hours")?,
            now: context["now"].as_str().and_then(|now| now.parse().ok()).ok_or("the time is not known")?,
            step_minutes: minutes("step_minutes")?,
            notice_minutes: minutes("notice_minutes")?,
        };
        let start = || {
            let text = text("start")?;
            let has_time = text.len() > "2027-03-09".len();
            let local = || agenda.zone.to_ambiguous_timestamp(text.parse::<DateTime>().ok()?).compatible().ok();
            let start = text.parse().ok().or_else(local).filter(|start| has_time && is_near(agenda.day_of(*start)));
            start.ok_or_else(|| "start must be a date and a time, such as 2027-03-09 16:30".to_owned())
        };
        let booking = |title| {
            let notes = if fields["notes"].as_str().is_some_and(|notes| !notes.trim().is_empty()) {
                text("notes")?
            } else {
                String::new()
            };
            Ok::<_, String>(Booking::new(text("contact")?, title, notes, idempotency_key))
        };
        let length = || minutes("minutes");
        let task = match action {
            Action::Slots => {
                let day = text("date")?.parse().ok().filter(|day| is_near(*day));
                Task::Slots { day: day.ok_or("date must be a day, such as 2027-03-09")?, minutes: length()? }
            }
            Action::Book => Task::Book { start: start()?, minutes: length()?, booking: booking(text("title")?)? },
            Action::List => Task::List { contact: text("contact")? },
            Action::Move => Task::Move { id: text("id")?, start: start()?, booking: booking(String::new())? },
            Action::Cancel => Task::Cancel { id: text("id")?, contact: text("contact")? },
        };
        Ok(Self { agenda, task })
    }
}

/// A length of time in a body, or its default.
fn minutes(name: &str, given: &Value) -> Result<i64, String> {
    let (usual, range) = if name == "notice_minutes" { (0, 0..=525_600) } else { (USUAL_MINUTES, 5..=1440) };
    let number = given.as_i64().or_else(|| given.as_str()?.trim().parse().ok()).or(given.is_null().then_some(usual));
    let number = number.filter(|number| range.contains(number));
    number.ok_or_else(|| format!("must be a whole number of minutes from {} to {}", range.start(), range.end()))
}

/// So that no sum of times can overflow.
fn is_near(day: Date) -> bool {
    (2000..2200).contains(&day.year())
}

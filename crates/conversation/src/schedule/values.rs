//! A booking as a receipt gives it: when it starts, and what a reminder may say of it.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use recado_guardrails::bookings;
use recado_json::placeholders;
use recado_types::common::{Language, Timestamp};
use recado_types::conversation::Contact;
use recado_types::history::Receipt;
use recado_types::one_line;
use recado_types::scheduling::Booking;
use serde_json::{Value, json};

use crate::notices;

const VALUE_CHARS: usize = 200;
/// Meta refuses an empty value, and a reminder matters more than its greeting.
const NO_NAME: &str = "-";
const SIDES: [&str; 2] = ["result", "arguments"];

/// `None` if the receipt gives no day and time. `former` is the booking that it has moved.
pub fn booking(receipt: &Receipt, former: Option<&Booking>, zone: &TimeZone) -> Option<Booking> {
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
    let mut values = json!({ "result": parse(&receipt.outcome), "arguments": parse(&receipt.arguments) });
    // The endpoint has the last word: it may have given another time than the one asked for.
    let starts_at = [&SIDES[..], &SIDES[1..]].into_iter().find_map(|sides| {
        let parts = receipt.starts_at.as_ref()?.iter().map(|path| find(&values, sides, path));
        instant(&parts.collect::<Option<Vec<_>>>()?.join(" "), zone)
    })?;
    if let Some(former) = former {
        let mut kept = parse(&former.values);
        forget_moments(&mut kept);
        // The booking's old result must not outrank the move's argument.
        if let (Some(kept), Some(given)) = (kept["result"].as_object_mut(), values["arguments"].as_object()) {
            kept.retain(|key, _| !given.contains_key(key));
        }
        add_missing(&mut values, kept);
    }
    Some(Booking { receipt: receipt.clone(), starts_at, values: values.to_string() })
}

fn find(values: &Value, sides: &[&str], path: &str) -> Option<String> {
    let at = |side: &str, path: &str| {
        let found = path.split('.').try_fold(&values[side], |value, key| only(value).get(key.trim_end_matches("[]")));
        match only(found?) {
            Value::String(text) => Some(one_line(text)).filter(|text| !text.is_empty()),
            value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
            _ => None,
        }
    };
    let by_side = path.split_once('.').and_then(|(side, rest)| match side {
        "args" | "arguments" => at("arguments", rest),
        "result" => at("result", rest),
        _ => None,
    });
    by_side.or_else(|| sides.iter().find_map(|side| at(side, path)))
}

/// Some endpoints answer with a list of one.
fn only(value: &Value) -> &Value {
    if let Some([one]) = value.as_array().map(Vec::as_slice) { one } else { value }
}

/// With no offset it is the business's own time. A day alone is no time to remind of.
fn instant(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    match (text.parse::<i64>(), text.len()) {
        (Ok(seconds), 10) => return Some(seconds * 1000),
        (Ok(milliseconds), 13) => return Some(milliseconds),
        _ => {}
    }
    let local = || {
        let by_format = ["%Y-%m-%d %I:%M %p", "%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M"].into_iter();
        let wall = text.parse::<DateTime>().ok().filter(|_| text.contains(':'));
        zone.to_timestamp(wall.or_else(|| { by_format }.find_map(|format| DateTime::strptime(format, text).ok()))?).ok()
    };
    text.parse::<jiff::Timestamp>().ok().or_else(local).map(jiff::Timestamp::as_millisecond)
}

/// After a move, the old day and time must not be told as the new.
fn forget_moments(value: &mut Value) {
    let is_moment = |key: &str, value: &Value| {
        !value.is_object() && bookings::names_a_moment(key)
            || value.as_str().is_some_and(|text| {
                text.contains(['-', ':'])
                    && (text.get(..10).is_some_and(|day| day.parse::<Date>().is_ok()) || text.parse::<Time>().is_ok())
            })
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(forget_moments),
        Value::Object(fields) => {
            fields.retain(|key, value| !is_moment(key, value));
            fields.values_mut().for_each(forget_moments);
        }
        _ => {}
    }
}

fn add_missing(own: &mut Value, kept: Value) {
    if let (Value::Object(own), Value::Object(kept)) = (own, kept) {
        for (key, value) in kept {
            match own.get_mut(&key) {
                Some(own) => add_missing(own, value),
                None => _ = own.insert(key, value),
            }
        }
    }
}

/// The error is a placeholder that has no value.
pub fn fill(template: &Value, booking: &Booking, contact: &Contact, zone: &TimeZone) -> Result<Value, String> {
    let values: Value = serde_json::from_str(&booking.values).unwrap_or_default();
    let code = template["language"].as_str().or(template["language"]["code"].as_str()).unwrap_or_default();
    let language = code.get(..2).and_then(|code| recado_types::Named::from_name(&code.to_ascii_lowercase()));
    let start = local(booking.starts_at, zone);
    let of_start = |name: &str| {
        let format = match (name, language) {
            ("weekday", _) => return Some(notices::weekday(start, language.unwrap_or(Language::En)).to_owned()),
            ("date", Some(Language::En)) => "%-d %B",
            ("date", Some(Language::De)) => "%d.%m.%Y",
            ("date", _) => "%d/%m/%Y",
            ("time", _) => "%H:%M",
            ("starts_at", _) => "%Y-%m-%d %H:%M",
            _ => return None,
        };
        Some(start.strftime(format).to_string())
    };
    let value_of = |written: &str| {
        let (name, otherwise) =
            written.split_once('|').map_or((written, None), |(name, rest)| (name.trim(), Some(rest)));
        let otherwise = otherwise.map(one_line).filter(|text| !text.is_empty());
        let value = match name.strip_prefix("receipt.") {
            // A move's own receipt may name its time otherwise than the booking's did.
            Some(path) => of_start(path)
                .or_else(|| find(&values, &SIDES, path))
                .or_else(|| of_start("starts_at").filter(|_| path.rsplit('.').next() == Some("start")))
                .or(otherwise),
            None => {
                let own = if name == "contact.name" { &contact.name } else { &contact.phone };
                own.as_deref().map(one_line).filter(|own| !own.is_empty()).or(otherwise).or(Some(NO_NAME.into()))
            }
        };
        value.map(|value| String::from_iter(value.chars().take(VALUE_CHARS)))
    };
    let mut template = template.clone();
    placeholders::fill(&mut template, &value_of).map(|()| template)
}

/// For the model, which must know which booking a reply to the reminder is about.
pub fn describe(booking: &Booking, zone: &TimeZone) -> String {
    const CHARS: usize = 1000;
    let Receipt { tool, arguments, outcome, .. } = &booking.receipt;
    let start = local(booking.starts_at, zone).strftime("%A %Y-%m-%d %H:%M");
    format!("a reminder of the booking for {start}, made with {tool} {arguments:.CHARS$}: {outcome:.CHARS$}")
}

fn local(at: Timestamp, zone: &TimeZone) -> DateTime {
    zone.to_datetime(jiff::Timestamp::from_millisecond(at).unwrap_or_default())
}

//! A tool's arguments or result, for someone who does not read JSON.

use askama::Template;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use recado_api::threads::Receipt;
use serde_json::Value;

use crate::lang::Lang;
use crate::words;

const MOST_IN_A_RECEIPT: usize = 12;
/// They hold the answer, and say nothing of it.
const WRAPPERS: [&str; 7] = ["data", "result", "results", "response", "body", "attributes", "items"];

#[derive(Debug, PartialEq)]
pub struct Fact {
    pub label: String,
    pub value: Shown,
}

#[derive(Debug, PartialEq, Template)]
#[template(path = "fact.html")]
pub enum Shown {
    Text(String),
    /// With the style in which the script writes it.
    Time(String, &'static str),
}

impl askama::filters::HtmlSafe for Shown {}

/// Every one, since staff decide on them.
pub fn of_arguments(l: &Lang, arguments: &Value) -> Vec<Fact> {
    leaves(arguments).into_iter().map(|(path, value)| fact(*l, &path, value)).collect()
}

/// What the tool answered, or if that says nothing, what it was asked. Its trace has the rest.
pub fn of_receipt(l: &Lang, receipt: &Receipt) -> Vec<Fact> {
    let answered = summary(*l, &receipt.result);
    if answered.is_empty() { summary(*l, &receipt.arguments) } else { answered }
}

fn summary(l: Lang, value: &Value) -> Vec<Fact> {
    let says_something = |(path, value): &(Vec<String>, &Value)| match value {
        Value::Null => false,
        Value::Bool(_) => path.last().is_some_and(|name| !["success", "ok"].contains(&name.as_str())),
        Value::String(text) => !text.trim().is_empty() && uuid::Uuid::try_parse(text).is_err(),
        _ => true,
    };
    let shorten = |(mut path, value): (Vec<String>, &Value)| {
        path.retain(|name| !WRAPPERS.contains(&name.as_str()));
        let mut fact = fact(l, &path[path.len().saturating_sub(2)..], value);
        if let (Shown::Text(text), Some("status" | "state")) = (&mut fact.value, path.last().map(String::as_str)) {
            *text = words::identifier(&l, text);
        }
        fact
    };
    leaves(value).into_iter().filter(says_something).take(MOST_IN_A_RECEIPT).map(shorten).collect()
}

fn leaves(value: &Value) -> Vec<(Vec<String>, &Value)> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(items) if items.len() == 1 => return leaves(&items[0]),
        Value::Array(items) => items.iter().zip(1..).map(|(item, place)| (format!("{place}"), item)).collect(),
        plain => return vec![(Vec::new(), plain)],
    };
    let below = children.into_iter().flat_map(|(name, child)| {
        leaves(child).into_iter().map(move |(path, leaf)| ([vec![name.clone()], path].concat(), leaf))
    });
    below.collect()
}

fn fact(l: Lang, path: &[String], value: &Value) -> Fact {
    let label = match path {
        [] => l.t("Detail", "Detalle").into(),
        _ => path.iter().map(|name| words::identifier(&l, name)).collect::<Vec<_>>().join(" · "),
    };
    let value = time(path.last().map_or("", String::as_str), value).unwrap_or_else(|| {
        Shown::Text(match value {
            Value::Null => "—".into(),
            Value::Bool(true) => l.t("Yes", "Sí").into(),
            Value::Bool(false) => "No".into(),
            other => crate::form::text(other),
        })
    });
    Fact { label, value }
}

/// A time with no offset is the business's own clock, and is shown as it stands.
fn time(name: &str, value: &Value) -> Option<Shown> {
    let instant = |at: Timestamp| Shown::Time(format!("{at:.0}"), "long");
    if let Some(count) = value.as_i64() {
        let last_word = words::spaced(name).rsplit(' ').next().map(str::to_owned)?;
        let names_a_time = ["at", "time", "timestamp", "date", "start", "end", "created"].contains(&&*last_word);
        let seconds = [count, count / 1000].into_iter().find(|at| (1_000_000_000..4_000_000_000).contains(at));
        return Timestamp::from_second(seconds.filter(|_| names_a_time)?).ok().map(instant);
    }
    // Eight digits alone would parse as a date, and are more often a reference.
    let text = value.as_str().filter(|text| text.as_bytes().get(4) == Some(&b'-'))?;
    if text.len() == "2027-01-31".len() {
        return text.parse::<Date>().ok().map(|day| Shown::Time(day.to_string(), "day"));
    }
    let on_the_clock = || text.parse::<DateTime>().ok().filter(|_| text.contains(':'));
    text.parse().ok().map(instant).or_else(|| on_the_clock().map(|at| Shown::Time(format!("{at:.0}"), "long")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_plainly_a_time_becomes_one() {
        for (name, value, shown) in [
            ("start", json!("2027-03-04T09:30:00-03:00"), Some(("2027-03-04T12:30:00Z", "long"))),
            ("start", json!("2027-03-04 09:30"), Some(("2027-03-04T09:30:00", "long"))),
            ("day", json!("2027-03-04"), Some(("2027-03-04", "day"))),
            ("startsAt", json!(1_800_000_000_000_i64), Some(("2027-01-15T08:00:00Z", "long"))),
            ("amount", json!(1_800_000_000), None),
            ("reference", json!("20270304"), None),
            ("reference", json!("2027-03-04 12"), None),
        ] {
            assert_eq!(time(name, &value), shown.map(|(at, style)| Shown::Time(at.into(), style)), "{value}");
        }
    }

    #[test]
    fn no_argument_is_left_out() {
        let arguments = json!({"data": {"lines": [{"amount": 5}, {"amount": null}]}, "ok": true});
        let labels: Vec<_> = of_arguments(&Lang::En, &arguments).into_iter().map(|fact| fact.label).collect();
        assert_eq!(labels, ["Data · Lines · 1 · Amount", "Data · Lines · 2 · Amount", "Ok"]);
    }
}

//! `owner`, `require` and `local_times`: what is done to an answer with the call's own values, before it is read.

use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::template::text_of;
use crate::{Answer, decode_body, path};

const LONGEST_TIME: usize = 40;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct Owner {
    /// Where the records are, unless the answer itself is the list or the record.
    pub list: Option<String>,
    /// Where a record names its owner.
    pub path: String,
    /// A template for the value that must be there. Without it, that is the contact's phone.
    pub is: Option<Value>,
    /// The calling code of phones that are stored without one.
    pub country: Option<Value>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct Require {
    pub path: String,
    /// Templates, of which the answer must have one.
    #[serde(rename = "in")]
    pub among: Vec<Value>,
}

/// The rules, with one call's values filled in.
#[derive(Debug, Clone, Default)]
pub struct Screen {
    /// With the value that names the contact.
    pub(crate) owner: Option<(Owner, String)>,
    pub(crate) require: Option<Require>,
    pub(crate) zone: Option<TimeZone>,
}

impl Screen {
    /// The answer that stands in its place, if any does.
    pub fn apply(&self, answer: &Answer) -> Option<Answer> {
        let Answer::Received { status: status @ 200..300, content_type, body } = answer else { return None };
        let judges = self.owner.is_some() || self.require.is_some();
        let parsed =
            (judges || self.zone.is_some()).then(|| recado_json::parse(decode_body(content_type, body).as_bytes()))?;
        let mut body = if judges { parsed.unwrap_or_default() } else { parsed.ok()? };
        let (status, mut body) = match (&self.owner, &self.require) {
            (Some((rule, owner)), _) if !rule.keep_own(&mut body, owner) => {
                (404, json!({ "error": "Nothing was found for this customer." }))
            }
            (_, Some(require)) if !require.is_met(&body) => {
                let wanted = require.among.iter().map(text_of).collect::<Vec<_>>().join(" or ");
                (409, json!({ "error": format!("It needs {wanted}, which the look-up did not find.") }))
            }
            _ => (*status, body),
        };
        self.zone.iter().for_each(|zone| localise(&mut body, zone));
        Some(Answer::Received { status, content_type: "application/json".into(), body: body.to_string().into() })
    }
}

impl Owner {
    /// Drops other people's records from a list. False if the answer is no list and is not the contact's.
    fn keep_own(&self, body: &mut Value, owner: &str) -> bool {
        let spellings = spellings(owner);
        let country = self.country.as_ref().map(text_of).unwrap_or_default();
        let names_owner = |written: &String| match self.is {
            Some(_) => written == owner,
            None => spellings
                .iter()
                .any(|spelling| is_written_as(spelling, written, country.trim_start_matches(['+', '0']))),
        };
        let is_own = |record: &Value| values_at(record, &self.path).iter().any(names_owner);
        let list = path::parse(self.list.as_deref().unwrap_or_default());
        match list.into_iter().try_fold(body, |value, key| value.get_mut(key)) {
            Some(Value::Array(records)) => {
                records.retain(is_own);
                true
            }
            record => record.is_some_and(|record| is_own(record)),
        }
    }
}

impl Require {
    fn is_met(&self, body: &Value) -> bool {
        let wanted: Vec<_> = self.among.iter().map(|value| text_of(value).to_lowercase()).collect();
        values_at(body, &self.path).iter().any(|found| wanted.contains(&found.to_lowercase()))
    }
}

/// A model converts zones badly, and a reply in local time would contradict a result in UTC.
fn localise(value: &mut Value, zone: &TimeZone) {
    match value {
        Value::String(text) => {
            if let Some(time) =
                Some(&*text).filter(|text| text.len() <= LONGEST_TIME).and_then(|text| text.parse().ok())
            {
                *text = format!("{:.0}", jiff::Timestamp::display_with_offset(&time, zone.to_offset(time)));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| localise(item, zone)),
        Value::Object(fields) => fields.values_mut().for_each(|field| localise(field, zone)),
        _ => {}
    }
}

fn values_at(value: &Value, at: &str) -> Vec<String> {
    match path::select(value, &path::parse(at)) {
        Some(Value::Array(values)) => values.iter().map(text_of).collect(),
        found => found.iter().map(text_of).collect(),
    }
}

/// Mobiles in Argentina, Mexico and Brazil are written with and without one digit.
fn spellings(phone: &str) -> Vec<String> {
    let digits: String = phone.chars().filter(char::is_ascii_digit).collect();
    let without = |at: usize| Some([digits.get(..at)?, digits.get(at + 1..)?].concat());
    let with_nine = |at: usize| Some([digits.get(..at)?, "9", digits.get(at..)?].concat());
    let other = match (digits.as_bytes(), digits.len()) {
        ([b'5', b'4', b'9', ..] | [b'5', b'2', b'1', ..], 13) => without(2),
        ([b'5', b'5', _, _, b'9', b'6'..=b'9', ..], 13) => without(4),
        ([b'5', b'5', _, _, b'6'..=b'9', ..], 12) => with_nine(4),
        _ => None,
    };
    other.into_iter().chain([digits.clone()]).collect()
}

/// Shops keep a number as it was typed, often without its country code.
fn is_written_as(phone: &str, written: &str, country: &str) -> bool {
    let digits: String = written.replace("(0)", "").chars().filter(char::is_ascii_digit).collect();
    let is_international = written.contains('+') || digits.starts_with("00");
    let number = digits.trim_start_matches('0');
    !number.is_empty() && (phone == number || (!is_international && phone.strip_prefix(country) == Some(number)))
}

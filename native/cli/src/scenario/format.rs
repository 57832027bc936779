//! The fields of a scenario's file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use recado_api::messages::ToolRecording;
use recado_api::{Object, Time, Usd};
use recado_types::Named;
use recado_types::conversation::{MutedCause, MutedReason};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::disk::Disk;
use crate::project::Item;
use crate::project::environment::Variables;
use crate::yaml::{self, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    name: Option<Text>,
    pub binding: Option<Text>,
    pub contact: Option<Text>,
    pub contact_name: Option<Text>,
    pub now: Option<Time>,
    pub mocks: Option<Object>,
    pub turns: Vec<Turn>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub customer: Text,
    pub now: Option<Time>,
    pub mocks: Option<Object>,
    pub recordings: Option<Vec<Recording>>,
    pub expect: Option<Expect>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    pub tool: String,
    arguments: Option<Value>,
    status: Option<recado_types::run::CallStatus>,
    result: Value,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Expect {
    pub called: Calls,
    pub not_called: Texts,
    pub reply_contains: Texts,
    pub reply_lacks: Texts,
    pub muted: Option<Mute>,
    pub held: Option<bool>,
    pub blocked: Option<bool>,
    pub cost_under: Option<Usd>,
}

/// By slug, arguments that a call must have. It may have more. Slugs alone stand for any arguments.
#[derive(Default)]
pub struct Calls(pub BTreeMap<String, Option<Object>>);

/// A list of texts, or one alone.
#[derive(Default)]
pub struct Texts(pub Vec<String>);

/// A thread's `muted_reason`, or a handoff's `muted_cause`.
#[derive(Clone, Copy)]
pub enum Mute {
    /// `muted: false`, which is what an absent `muted` means.
    Not,
    Reason(MutedReason),
    Cause(MutedCause),
}

pub fn read(path: &Path) -> Result<Item<Scenario>> {
    let (value, place) = yaml::read(&Disk, path, &Variables::default())?;
    let fields: Scenario = place.decode(&value)?;
    if fields.turns.iter().all(|turn| turn.expect.is_none()) {
        return Err(place.field("turns").error("needs a turn with an `expect`"));
    }
    let file = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Item { name: fields.name.clone().map_or(file.into_owned(), |name| name.0), fields, place })
}

impl Recording {
    pub fn for_api(&self) -> ToolRecording {
        let Self { tool, arguments, status, result } = self;
        ToolRecording { tool: tool.clone(), arguments: arguments.clone(), status: *status, result: result.clone() }
    }
}

impl<'de> Deserialize<'de> for Calls {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let calls = match value.is_object() {
            true => serde_json::from_value(value),
            false => Texts::deserialize(value).map(|slugs| slugs.0.into_iter().map(|slug| (slug, None)).collect()),
        };
        calls.map(Self).map_err(|_| de::Error::custom("expected slugs, or lines of `slug: {argument: value}`"))
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            one => vec![one],
        };
        let texts = values.iter().map(|value| match Text::deserialize(value).map_err(de::Error::custom)? {
            Text(text) if text.trim().is_empty() => Err(de::Error::custom("must not be empty")),
            Text(text) => Ok(text),
        });
        texts.collect::<Result<_, _>>().map(Self)
    }
}

impl<'de> Deserialize<'de> for Mute {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = match Value::deserialize(deserializer)? {
            Value::Bool(false) => return Ok(Self::Not),
            value => value.as_str().unwrap_or_default().to_lowercase(),
        };
        let known = MutedReason::from_name(&name).map(Self::Reason).or(MutedCause::from_name(&name).map(Self::Cause));
        let names = || [MutedCause::NAMES, MutedReason::NAMES].concat().join(", ");
        known.ok_or_else(|| de::Error::custom(format!("must be false or one of: {}", names())))
    }
}

//! Ready connections: curated tools for products that businesses already use. Each is one file in `connections/`.

use serde::Deserialize;
use serde_json::{Map, Value};

macro_rules! connections {
    ($($name:literal),+) => {
        pub const NAMES: &[&str] = &[$($name),+];
        const FILES: &[&str] = &[$(include_str!(concat!("../connections/", $name, ".json"))),+];
    };
}

connections!["caldav", "calcom", "easyappointments", "woocommerce"];

/// In `connection` and `tools`, `${VARIABLE}` stands for what the user gives for one of the `inputs`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ready {
    pub name: &'static str,
    pub title: &'static str,
    pub summary: Words,
    pub inputs: Vec<Input>,
    /// As `/v1/connections` takes it, without a name.
    pub connection: Value,
    /// What its tools need of a binding, with values to start from.
    pub params: Map<String, Value>,
    /// An agent's instructions, by paragraph.
    pub prompt: Vec<String>,
    /// As a project's files have them: each request names its `connection`.
    pub tools: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub variable: &'static str,
    pub label: Words,
    #[serde(default)]
    pub example: &'static str,
    #[serde(default)]
    pub default: &'static str,
    #[serde(default)]
    pub secret: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub en: &'static str,
    pub es: &'static str,
}

impl Ready {
    pub fn all() -> impl Iterator<Item = Self> {
        FILES.iter().filter_map(|file| serde_json::from_str(file).ok())
    }

    /// `Cal.com` and `easy-appointments` are found too.
    pub fn named(typed: &str) -> Option<Self> {
        let name = typed.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        Self::all().find(|ready| ready.name == name)
    }

    pub fn slugs(&self) -> Vec<&str> {
        self.tools.iter().filter_map(|tool| tool["slug"].as_str()).collect()
    }

    pub fn system_prompt(&self) -> String {
        self.prompt.join("\n\n")
    }

    /// The connection or a tool as the API takes it, with each input's value and the saved connection's id.
    pub fn filled(&self, template: &Value, value_of: &impl Fn(&Input) -> String, connection_id: &str) -> Value {
        let fill = |inner| self.filled(inner, value_of, connection_id);
        match template {
            Value::String(text) => {
                let mut named = self.inputs.iter().map(|input| (format!("${{{}}}", input.variable), input));
                let found = named.find(|(mark, _)| text.contains(mark));
                found.map_or_else(|| text.clone(), |(mark, input)| text.replace(&mark, &value_of(input))).into()
            }
            Value::Array(items) => items.iter().map(fill).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| match key.as_str() {
                    "connection" => ("connection_id", connection_id.into()),
                    key => (key, fill(field)),
                })
                .collect(),
            other => other.clone(),
        }
    }
}

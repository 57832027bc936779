use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Object;

/// A JSON object that its tenant shapes, and that the store keeps as text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Document(pub Value);

impl Document {
    /// Stored documents were checked when they were saved.
    pub fn read(stored: &str) -> Self {
        serde_json::from_str(stored).map(Self).unwrap_or_default()
    }
}

impl Default for Document {
    fn default() -> Self {
        Self(Object::new().into())
    }
}

impl fmt::Display for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            object @ Value::Object(_) => Ok(Self(object)),
            _ => Err(serde::de::Error::custom("must be an object")),
        }
    }
}

#[cfg(feature = "openapi")]
impl schemars::JsonSchema for Document {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Document".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "object" })
    }
}

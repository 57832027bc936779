use std::fmt;

use recado_types::money;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Number;

/// Billionths of a dollar, written as a JSON number of dollars with every digit kept.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usd(pub i64);

impl fmt::Display for Usd {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        money::to_usd(self.0).fmt(formatter)
    }
}

impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        money::to_usd(self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Usd {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        money::from_usd(&Number::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

#[cfg(feature = "openapi")]
impl schemars::JsonSchema for Usd {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Usd".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "number", "minimum": 0 })
    }
}

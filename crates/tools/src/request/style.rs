//! How a list or an object is written where only text fits.

use serde::Deserialize;
use serde_json::Value;

use crate::template::text_of;

pub type Pairs = Vec<(String, String)>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Comma,
    Space,
    Pipe,
    Json,
    /// `name[key]=value`
    Brackets,
    /// `key=value`
    Spread,
}

impl Style {
    /// One text, for the styles that make one.
    pub fn join(self, value: Value) -> Value {
        let separator = match self {
            _ if value.is_null() => return value,
            Self::Brackets | Self::Spread => return value,
            Self::Json => return value.to_string().into(),
            Self::Comma => ",",
            Self::Space => " ",
            Self::Pipe => "|",
        };
        let parts: Vec<_> = match value {
            Value::Array(items) if items.is_empty() => return Value::Null,
            Value::Array(items) => items.iter().map(text_of).collect(),
            Value::Object(fields) => fields.into_iter().flat_map(|(key, field)| [key, text_of(&field)]).collect(),
            single => return single,
        };
        parts.join(separator).into()
    }
}

/// One field of a query or form. With no style, a list repeats its name and an object is JSON.
pub fn pairs(name: &str, value: Value, style: Option<Style>) -> Pairs {
    let below = |key: &str, value| pairs(&format!("{name}[{key}]"), value, style);
    match (value, style) {
        (Value::Null, _) => Vec::new(),
        (Value::Object(fields), Some(Style::Brackets)) => {
            fields.into_iter().flat_map(|(key, field)| below(&key, field)).collect()
        }
        (Value::Array(items), Some(Style::Brackets)) => {
            items.into_iter().enumerate().flat_map(|(index, item)| below(&index.to_string(), item)).collect()
        }
        (Value::Object(fields), Some(Style::Spread)) => {
            fields.into_iter().flat_map(|(key, field)| pairs(&key, field, None)).collect()
        }
        (Value::Array(items), _) => {
            items.iter().filter(|item| !item.is_null()).map(|item| (name.to_owned(), text_of(item))).collect()
        }
        (single, _) => vec![(name.to_owned(), text_of(&single))],
    }
}

//! Loose reading of Meta's JSON, in which any field may be absent, empty, or a number where a string is documented.

pub use recado_json::parse;
use serde_json::Value;

/// A string that is not blank, or a number's digits.
pub fn text(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text),
        Value::Number(number) => Some(number.as_str()),
        _ => None,
    }
}

pub fn integer<T: std::str::FromStr>(value: &Value) -> Option<T> {
    text(value)?.trim().parse().ok()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

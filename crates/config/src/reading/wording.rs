//! serde's messages name Rust types and quote the value, which may be a secret. These do neither.

use super::fields;

/// The field that the message is about, if it names one, and what to say.
pub fn reword(message: &str) -> (Option<String>, String) {
    let quoted_after = |prefix| message.strip_prefix(prefix).and_then(|rest: &str| rest.split('`').next());
    if let Some(name) = quoted_after("missing field `") {
        return (Some(name.to_owned()), "is required".to_owned());
    }
    if let Some(name) = quoted_after("duplicate field `") {
        return (Some(name.to_owned()), "is given more than once".to_owned());
    }
    let expected = message.rsplit_once(", expected ").map(|(_, expected)| expected);
    let choices = || expected.unwrap_or_default().split('`').skip(1).step_by(2).collect::<Vec<_>>();
    if let Some(name) = quoted_after("unknown field `") {
        return (Some(name.to_owned()), fields::advice(name, &choices()));
    }
    let reworded = if message.starts_with("unknown variant") {
        format!("must be one of: {}", choices().join(", "))
    } else if let Some(expected) = expected.filter(|_| message.starts_with("invalid ")) {
        format!("must be {}", in_json_terms(expected))
    } else if NUMBER_FAULTS.iter().any(|fault| message.starts_with(fault)) {
        "must be a whole number, neither negative nor too large".to_owned()
    } else if message.starts_with("provided string was not") {
        "must be true or false".to_owned()
    } else {
        message.to_owned()
    };
    (None, reworded)
}

const NUMBER_FAULTS: [&str; 3] = ["invalid number", "invalid digit", "number too"];

fn in_json_terms(expected: &str) -> &str {
    match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "a whole number",
        "f32" | "f64" | "a JSON number" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "an array",
        "a map" => "an object",
        "string or map" => "a string",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

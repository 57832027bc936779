//! Flags, numbers, names and types, however they were typed.

use serde_json::{Number, Value};

use super::grammar::is_same_word;
use crate::text::Node;

/// Each of JSON Schema's types, and what people write for it.
const TYPES: [(&str, &str); 7] = [
    ("string", "str text varchar char"),
    ("integer", "int int32 int64 long short bigint"),
    ("number", "float double decimal numeric"),
    ("boolean", "bool"),
    ("array", "list"),
    ("object", "dict map"),
    ("null", ""),
];
/// What people write as a type, and the format of string that it is.
const FORMATS: [(&str, &str); 8] = [
    ("file", "binary"),
    ("date", "date"),
    ("datetime", "date-time"),
    ("time", "time"),
    ("email", "email"),
    ("uuid", "uuid"),
    ("uri", "uri"),
    ("url", "uri"),
];

pub fn name(node: &Node) -> Option<&str> {
    node.spelling().map(str::trim)
}

pub fn flag(node: &Node) -> Option<bool> {
    match name(node)?.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// `1,000` is none: it may be a thousand, or one.
pub fn number(node: &Node) -> Option<Number> {
    match node {
        Node::Number(number) => Some(number.clone()),
        Node::Spelled(spelled) => spelled.0.as_number().cloned(),
        _ => {
            let text = name(node)?;
            text.parse::<i64>().map(Number::from).ok().or_else(|| Number::from_f64(text.parse().ok()?))
        }
    }
}

pub fn count(node: &Node) -> Option<u64> {
    let number = number(node)?;
    number
        .as_u64()
        .or_else(|| number.as_f64().filter(|real| *real >= 0.0 && real.fract() == 0.0).map(|real| real as u64))
}

/// A list, or one text with commas.
pub fn names(node: &Node) -> Option<Vec<&str>> {
    match node {
        Node::List(items) => items.iter().map(name).collect(),
        _ => Some(name(node)?.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()),
    }
}

pub fn type_named(word: &str) -> Option<&'static str> {
    let is_named = |(kind, others): &(&str, &str)| {
        is_same_word(kind, word) || others.split_whitespace().any(|other| is_same_word(other, word))
    };
    TYPES.into_iter().find(is_named).map(|(kind, _)| kind).or(format_named(word).map(|_| "string"))
}

pub fn format_named(word: &str) -> Option<&'static str> {
    FORMATS.into_iter().find(|(name, _)| is_same_word(name, word)).map(|(_, format)| format)
}

/// `None` if one of them is not a type.
pub fn types(node: &Node) -> Option<Vec<&'static str>> {
    match node {
        Node::List(items) => {
            items.iter().map(|item| if *item == Node::Null { Some("null") } else { type_named(name(item)?) }).collect()
        }
        _ => name(node)?.split([',', '|']).map(type_named).collect(),
    }
}

/// The value as one of these types, where its spelling allows that. Gives it back otherwise.
pub fn literal(node: Node, types: &[&str]) -> Result<Value, Value> {
    let allows = |kind| types.contains(&kind);
    let is_numeric = allows("number") || allows("integer");
    let value = match &node {
        Node::Null | Node::List(_) | Node::Map(_) => return Ok(node.into()),
        Node::Text(_) if allows("string") => return Ok(node.into()),
        // Its type may come with a `$ref`, and a string's would need the `0` of `1.10`.
        Node::Spelled(spelled) if types.is_empty() => {
            Some(spelled.1.parse::<Number>().map_or_else(|_| spelled.0.clone(), Value::from))
        }
        _ if types.is_empty() => return Ok(node.into()),
        _ => (number(&node).filter(|_| is_numeric).map(Value::from))
            .or_else(|| flag(&node).filter(|_| allows("boolean")).map(Value::from))
            .or_else(|| node.spelling().filter(|_| allows("string")).map(Value::from)),
    };
    value.ok_or_else(|| node.into())
}

//! The keywords of a schema that hold no other schema.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::document::items;
use crate::names::{join_sentences, shorten};

const MAX_CHOICES: usize = 300;
const MAX_LITERAL_BYTES: usize = 200;
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "null"];
const COUNTS: [&str; 4] = ["minLength", "maxLength", "minItems", "maxItems"];
pub const MCP_HEADER: &str = "x-mcp-header";

/// Of several parts, the first that has one wins.
pub fn copy(parts: &[&Value], description_chars: usize) -> Map<String, Value> {
    let first = |keyword: &str| parts.iter().find_map(|part| part.get(keyword)).unwrap_or(&Value::Null);
    let (mut copy, nullable) = (Map::new(), first("nullable") == true || first("x-nullable") == true);
    let written = first("type");
    let is_written = |kind: &&str| written == kind || items(written).iter().take(TYPES.len()).any(|one| one == kind);
    let mut types: Vec<_> = TYPES.into_iter().filter(is_written).collect();
    if types.is_empty() && first("properties").is_object() {
        types.push("object");
    }
    if nullable && !types.is_empty() && !types.contains(&"null") {
        types.push("null");
    }
    match types.as_slice() {
        [] => None,
        [kind] => copy.insert("type".into(), (*kind).into()),
        _ => copy.insert("type".into(), types.clone().into()),
    };

    let mut description = shorten(first("description").as_str().unwrap_or_default(), description_chars);
    // Compiling a pattern on each call is slow, and its dialect is unknown, so the model is only told of it.
    if let Some(pattern) = first("pattern").as_str().filter(|pattern| pattern.len() <= description_chars) {
        description = join_sentences(&description, &format!("Must match {pattern}"));
    }
    if !description.is_empty() {
        copy.insert("description".into(), description.into());
    }
    // A value must be in every list, so the shortest says the most.
    let constants = parts.iter().filter_map(|part| part.get("const")).filter(|value| !value.is_null());
    let lists = parts.iter().map(|part| items(&part["enum"])).filter(|listed| !listed.is_empty());
    let listed = constants.map(std::slice::from_ref).chain(lists).min_by_key(|listed| listed.len()).unwrap_or_default();
    copy.extend(allowed_values(listed, &types, nullable).map(|values| ("enum".into(), values)));
    for keyword in ["format", MCP_HEADER].into_iter().filter(|key| first(key).is_string() && is_literal(first(key))) {
        copy.insert(keyword.into(), first(keyword).clone());
    }
    if is_literal(first("default")) && !first("default").is_null() {
        copy.insert("default".into(), first("default").clone());
    }
    for keyword in COUNTS.into_iter().filter(|key| is_literal(first(key)) && first(key).is_u64()) {
        copy.insert(keyword.into(), first(keyword).clone());
    }
    for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        // In OpenAPI 3.0, the second is a flag on the first.
        let name = if first(exclusive) == true { exclusive } else { bound };
        let bounds = [(name, first(bound)), (exclusive, first(exclusive))].into_iter();
        let bounds = bounds.filter(|(_, value)| value.is_number() && is_literal(value));
        copy.extend(bounds.map(|(name, value)| (name.to_owned(), value.clone())));
    }
    copy
}

/// `None` if they are too many to show, or if no value could ever be both listed and of the type.
fn allowed_values(listed: &[Value], types: &[&str], nullable: bool) -> Option<Value> {
    if listed.len() > MAX_CHOICES || !listed.iter().all(is_literal) {
        return None;
    }
    let fits = |value: &Value| {
        let kinds: &[_] = match value {
            Value::String(_) => &["string"],
            Value::Number(_) => &["integer", "number"],
            Value::Bool(_) => &["boolean"],
            _ => return false,
        };
        types.is_empty() || kinds.iter().any(|kind| types.contains(kind))
    };
    // YAML reads an unquoted 1 or true as no string, whatever the type says.
    let is_text = |value: &Value| !value.is_null() && !fits(value) && types.contains(&"string");
    let typed = listed.iter().map(|value| if is_text(value) { value.to_string().into() } else { value.clone() });
    let mut seen = HashSet::new();
    let values: Vec<_> =
        typed.chain(nullable.then_some(Value::Null)).filter(|value| seen.insert(value.to_string())).collect();
    values.iter().any(fits).then(|| values.into())
}

fn is_literal(value: &Value) -> bool {
    match value {
        Value::String(text) => text.len() <= MAX_LITERAL_BYTES,
        Value::Number(number) => number.as_str().len() <= MAX_LITERAL_BYTES && number.as_f64().is_some(),
        Value::Bool(_) | Value::Null => true,
        Value::Array(_) | Value::Object(_) => false,
    }
}

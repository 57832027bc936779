//! Lowers a tool's JSON Schema, while it is written out, to what a vendor takes.
//!
//! Dropping a constraint is safe: arguments are checked against the full schema before a tool runs.

use std::collections::HashSet;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::reply::list;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Common,
    Gemini,
}

const NEVER_SENT: &[&str] = &["$schema", "$id", "$comment"];
const NOT_FOR_GEMINI: &[&str] =
    &["title", "examples", "example", "discriminator", "format", "exclusiveMinimum", "exclusiveMaximum"];
const COMBINATORS: &[&str] = &["allOf", "anyOf", "oneOf"];
const NOT_AT_ROOT: &[&str] = &["type", "properties", "allOf", "anyOf", "oneOf", "not", "enum", "const"];

/// A tool's parameters: always a plain object with `properties`.
pub(crate) struct Parameters<'a>(pub &'a Value, pub Dialect);

impl Serialize for Parameters<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(root, dialect) = *self;
        // No vendor takes a combinator at the root, so the properties of its branches move up.
        let branches = COMBINATORS.iter().filter_map(|keyword| root[keyword].as_array()).flatten();
        let mut seen = HashSet::new();
        let properties = std::iter::once(root).chain(branches).filter_map(|schema| schema["properties"].as_object());
        let properties = properties.flatten().filter(|(name, _)| seen.insert(name.as_str())).collect();

        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", "object")?;
        map.serialize_entry("properties", &Named(properties, dialect))?;
        for (keyword, value) in root.as_object().into_iter().flatten() {
            if keyword == "required" {
                write_required(&mut map, value, dialect, |name| seen.contains(name))?;
            } else if !NOT_AT_ROOT.contains(&keyword.as_str()) {
                write_keyword(&mut map, keyword, value, dialect)?;
            }
        }
        map.end()
    }
}

/// A schema, or a list of them.
struct Nested<'a>(&'a Value, Dialect);

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(schema, dialect) = *self;
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => return serializer.collect_seq(schemas.iter().map(|one| Nested(one, dialect))),
            other => return other.serialize(serializer),
        };
        let constant = keywords.get("const").filter(|_| dialect == Dialect::Gemini);
        let format = schema["format"].as_str().filter(|_| dialect == Dialect::Gemini);
        let mut map = serializer.serialize_map(None)?;
        for (keyword, value) in keywords {
            match keyword.as_str() {
                "const" | "enum" if constant.is_some() => {}
                "required" => {
                    write_required(&mut map, value, dialect, |name| schema["properties"].get(name).is_some())?
                }
                "description" if format.is_some() => {}
                _ => write_keyword(&mut map, keyword, value, dialect)?,
            }
        }
        if let Some(constant) = constant {
            map.serialize_entry("enum", &[constant])?;
        }
        if let Some(format) = format {
            let description = schema["description"].as_str().unwrap_or_default();
            map.serialize_entry("description", format!("{description} (format: {format})").trim_start())?;
        }
        let kind = &schema["type"];
        let is_array = kind == "array" || kind.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == "array"));
        if is_array && !keywords.contains_key("items") {
            map.serialize_entry("items", &Map::new())?;
        }
        map.end()
    }
}

/// Schemas under names of the tenant's choosing, which are not keywords.
struct Named<'a>(Vec<(&'a String, &'a Value)>, Dialect);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, schema)| (name, Nested(schema, self.1))))
    }
}

/// Gemini refuses the whole request if a schema requires a property that it does not itself declare.
fn write_required<M: SerializeMap>(
    map: &mut M,
    names: &Value,
    dialect: Dialect,
    is_declared: impl Fn(&str) -> bool,
) -> Result<(), M::Error> {
    let names = list(names).iter().filter_map(Value::as_str);
    let names: Vec<_> = names.filter(|name| dialect != Dialect::Gemini || is_declared(name)).collect();
    if names.is_empty() { Ok(()) } else { map.serialize_entry("required", &names) }
}

fn write_keyword<M: SerializeMap>(map: &mut M, keyword: &str, value: &Value, dialect: Dialect) -> Result<(), M::Error> {
    let unwanted = NEVER_SENT.contains(&keyword)
        || keyword.starts_with("x-")
        || (dialect == Dialect::Gemini && NOT_FOR_GEMINI.contains(&keyword));
    match (keyword, value) {
        _ if unwanted => Ok(()),
        ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(schemas)) => {
            map.serialize_entry(keyword, &Named(schemas.iter().collect(), dialect))
        }
        ("items" | "prefixItems" | "additionalProperties" | "allOf" | "anyOf" | "oneOf" | "not" | "contains", _) => {
            map.serialize_entry(keyword, &Nested(value, dialect))
        }
        _ => map.serialize_entry(keyword, value),
    }
}

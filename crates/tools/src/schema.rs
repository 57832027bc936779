//! The JSON Schema of a tool's arguments.

use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;

const LOCATION: &str = "urn:recado:input";
const MAX_FAULTS: usize = 8;
const MAX_BYTES: usize = 64 * 1024;
const MAX_EXPANDED_VALUES: usize = 10_000;
const MAX_EXPANDED_DEPTH: usize = 48;
/// Patterns are compiled for each call, and one with a Unicode class can take a tenth of a second.
const MAX_PATTERNS: usize = 32;
const MAX_PATTERN_BYTES: usize = 1000;
/// The validator parses a pattern anew for each `\d`, `\s` or `\w` in it.
const MAX_PATTERN_ESCAPES: usize = 64;

/// A dotted path, empty for the whole value, and what is wrong there.
pub type Fault = (String, String);

pub fn check_schema(schema: &Value) -> Result<(), Vec<Fault>> {
    let whole = |message: String| vec![(String::new(), message)];
    if schema.get("type").is_none_or(|kind| kind != "object") {
        return Err(vec![("type".into(), "must be \"object\"".into())]);
    }
    if schema.to_string().len() > MAX_BYTES {
        return Err(whole(format!("is larger than {} KiB", MAX_BYTES / 1024)));
    }
    check_expansion(schema, schema, 0, &mut 0).map_err(whole)?;
    let patterns = patterns(schema);
    if patterns.len() > MAX_PATTERNS || patterns.iter().any(|pattern| pattern.len() > MAX_PATTERN_BYTES) {
        return Err(whole(format!("may have at most {MAX_PATTERNS} patterns, of {MAX_PATTERN_BYTES} bytes each")));
    }
    if patterns.iter().any(|pattern| pattern.matches('\\').count() > MAX_PATTERN_ESCAPES) {
        return Err(whole(format!("has a pattern with more than {MAX_PATTERN_ESCAPES} backslashes")));
    }
    compile(schema).map(drop)
}

pub fn check_value(schema: &Value, value: &Value) -> Result<(), Vec<Fault>> {
    // A tool with no arguments need not pay for the validator's start-up.
    if value.is_object() && *schema == serde_json::json!({ "type": "object", "properties": {} }) {
        return Ok(());
    }
    let (schemas, index) = compile(schema)?;
    schemas.validate(value, index).map_err(|error| faults(&error))
}

/// The schema of the property at a dotted path.
pub fn property<'a>(root: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(root, |schema, name| {
        let target = || referent(root, schema.get("$ref")?.as_str()?)?.get("properties");
        schema.get("properties").or_else(target)?.get(name)
    })
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}

pub fn is_described(root: &Value, property: &Value) -> bool {
    let target = property.get("$ref").and_then(|target| referent(root, target.as_str()?));
    let description = property.get("description").or_else(|| target?.get("description"));
    description.and_then(Value::as_str).is_some_and(|text| !text.trim().is_empty())
}

/// The values that a property's schema lists, also behind a `$ref` or among alternatives.
pub fn choices<'a>(root: &'a Value, property: &'a Value) -> Vec<&'a Value> {
    let resolved = |schema: &'a Value| {
        let target = schema.get("$ref").and_then(|target| referent(root, target.as_str()?));
        target.unwrap_or(schema)
    };
    let list = |schema: &'a Value, keyword: &str| schema.get(keyword).and_then(Value::as_array).into_iter().flatten();
    let property = resolved(property);
    let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|keyword| list(property, keyword));
    let schemas = alternatives.map(resolved).chain([property]);
    schemas.flat_map(|schema| list(schema, "enum").chain(schema.get("const"))).collect()
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    schema.get("required").and_then(Value::as_array).is_some_and(|names| names.iter().any(|other| other == name))
}

fn referent<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(reference.strip_prefix('#')?)
}

fn compile(schema: &Value) -> Result<(Schemas, SchemaIndex), Vec<Fault>> {
    let mut compiler = Compiler::new();
    // With no scheme registered, no reference reaches a file or the network.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    let mut schemas = Schemas::new();
    compiler.add_resource(LOCATION, schema.clone()).map_err(compile_faults)?;
    let index = compiler.compile(LOCATION, &mut schemas).map_err(compile_faults)?;
    Ok((schemas, index))
}

fn compile_faults(error: CompileError) -> Vec<Fault> {
    match error {
        CompileError::ValidationError { src, .. } => {
            let mut faults = faults(&src);
            faults.dedup_by(|next, first| next.0 == first.0);
            faults
        }
        // What it calls its own bug is a pattern that parses and then does not compile.
        CompileError::Bug(cause) => vec![(String::new(), format!("has a pattern that cannot be used: {cause}"))],
        other => vec![(String::new(), format!("is not a usable JSON Schema: {other}").replace(LOCATION, ""))],
    }
}

fn faults(error: &ValidationError) -> Vec<Fault> {
    if error.causes.is_empty() {
        let path = error.instance_location.to_string().trim_start_matches('/').replace('/', ".");
        return vec![(path, error.kind.to_string().chars().take(500).collect())];
    }
    error.causes.iter().flat_map(faults).take(MAX_FAULTS).collect()
}

fn patterns(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(patterns).collect(),
        Value::Object(fields) => {
            let own = fields.get("pattern").and_then(Value::as_str);
            let of_names = fields.get("patternProperties").and_then(Value::as_object).into_iter().flatten();
            of_names.map(|(pattern, _)| pattern.as_str()).chain(own).chain(fields.values().flat_map(patterns)).collect()
        }
        _ => Vec::new(),
    }
}

/// A few references that each repeat the next would make validation take exponential time, so they are bounded here.
fn check_expansion(root: &Value, value: &Value, depth: usize, seen: &mut usize) -> Result<(), String> {
    *seen += 1;
    if *seen > MAX_EXPANDED_VALUES || depth > MAX_EXPANDED_DEPTH {
        return Err("refers to itself, or is too large or deep once its $refs are followed".into());
    }
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| check_expansion(root, item, depth + 1, seen)),
        Value::Object(fields) => fields.iter().try_for_each(|(key, field)| match (key.as_str(), field.as_str()) {
            ("$ref", Some(target)) => match referent(root, target).filter(|_| !target.contains('%')) {
                Some(target) => check_expansion(root, target, depth + 1, seen),
                None => Err(format!("$ref \"{target}\" must point into this schema, like #/$defs/name")),
            },
            ("$dynamicRef" | "$recursiveRef", Some(_)) => Err(format!("{key} is not supported: use $ref")),
            ("$id", Some(_)) if depth > 0 => Err("$id is supported only at the top".into()),
            // These drafts would compile the argument as a pattern, with none of the limits on one.
            ("format", Some("regex")) if root["$schema"].as_str().is_some_and(|draft| draft.contains("draft-0")) => {
                Err("format regex is not supported before draft 2019-09".into())
            }
            _ => check_expansion(root, field, depth + 1, seen),
        }),
        Value::Number(number) if number.as_f64().is_none() => Err("has a number that is out of range".into()),
        _ => Ok(()),
    }
}

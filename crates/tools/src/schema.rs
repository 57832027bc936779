//! The JSON Schema of a tool's arguments.

mod pattern;
mod plain;
mod rehearsal;
mod work;

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use boon::{CompileError, Compiler, ErrorKind, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;

use self::pattern::{Pattern, Unusable};
use self::rehearsal::{Rehearsal, Stop, holds_subschemas};
use self::work::{Spent, Work};

const LOCATION: &str = "urn:recado:input";
const MAX_FAULTS: usize = 8;
const MAX_BYTES: usize = 64 * 1024;
const MAX_EXPANDED_VALUES: usize = 10_000;
const MAX_EXPANDED_DEPTH: usize = 48;
const MAX_PATTERNS: usize = 32;
const MAX_PATTERN_BYTES: usize = 1000;
const MAX_PATTERN_ESCAPES: usize = 64;
const CALL_WORK: usize = 20_000_000;
/// Less than a call has, so that some is left there for matching.
const PATTERN_WORK: usize = 12_000_000;
const COMPILE_WORK: usize = 25_000_000;
const TOO_COSTLY: &str =
    "checking them against the tool's schema takes too much work, so send shorter texts or fewer items";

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
    let blank =
        without_patterns(schema, "", &mut BTreeSet::new(), &mut Work(PATTERN_WORK)).map_err(|fault| vec![fault])?;
    spend_on_compiling(&blank, 0, &mut 0, &mut Work(COMPILE_WORK)).map_err(|Spent| {
        whole("has too many subschemas or listed values, or nests them under names that are too long".into())
    })?;
    compile(blank).map(drop)
}

pub fn check_value(schema: &Value, value: &Value) -> Result<(), Vec<Fault>> {
    if plain::plainly_fits(schema, value) {
        return Ok(());
    }
    let refusal = |stop| match stop {
        Stop::Spent => vec![(String::new(), TOO_COSTLY.into())],
        Stop::Fault(fault) => vec![(String::new(), format!("they cannot be checked, since the tool's schema {fault}"))],
    };
    // A stored schema may be older than any limit.
    check_expansion(schema, schema, 0, &mut 0).map_err(Stop::Fault).map_err(refusal)?;
    let mut work = Work(CALL_WORK);
    let (reached, patterns) = Rehearsal::run(schema, value, &mut work).map_err(refusal)?;
    spend_on_compiling(&reached, 0, &mut 0, &mut work).map_err(Stop::from).map_err(refusal)?;
    let (schemas, index) = compile(reached)?;
    schemas.validate(value, index).map_err(|error| faults(&error, &patterns))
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

pub fn referent<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(reference.strip_prefix('#')?)
}

/// Checks each pattern, and leaves a number in its place, which the validator compiles at no cost.
fn without_patterns<'a>(
    value: &'a Value,
    path: &str,
    seen: &mut BTreeSet<&'a str>,
    work: &mut Work,
) -> Result<Value, Fault> {
    let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(at, item)| without_patterns(item, &below(&at.to_string()), seen, work))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .enumerate()
            .map(|(at, (key, field))| {
                let blank = match (key.as_str(), field) {
                    _ if path.rsplit('.').next() == Some("patternProperties") => {
                        check_pattern(key, path, seen, work)?;
                        return Ok((at.to_string(), without_patterns(field, &below(key), seen, work)?));
                    }
                    ("pattern", Value::String(source)) => {
                        // In data, "pattern" is no keyword. A `$ref` can still make a schema of it, so it is replaced too.
                        if !is_data(path) {
                            check_pattern(source, &below(key), seen, work)?;
                        }
                        BuildHasherDefault::<DefaultHasher>::new().hash_one(source).to_string().into()
                    }
                    ("$ref", Value::String(target)) if target.contains("/patternProperties/") => "#".into(),
                    _ => without_patterns(field, &below(key), seen, work)?,
                };
                Ok((key.clone(), blank))
            })
            .collect(),
        _ => Ok(value.clone()),
    }
}

fn is_data(path: &str) -> bool {
    let mut keys = path.split('.');
    while let Some(key) = keys.next() {
        match key {
            "const" | "enum" | "default" | "examples" | "example" => return true,
            "properties" | "$defs" | "definitions" => drop(keys.next()),
            _ => {}
        }
    }
    false
}

fn check_pattern<'a>(source: &'a str, path: &str, seen: &mut BTreeSet<&'a str>, work: &mut Work) -> Result<(), Fault> {
    if !seen.insert(source) {
        return Ok(());
    }
    let cause = match Pattern::new(source, work).map(|mut pattern| pattern.probe(work)) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(Spent)) => Unusable::Other(
            "its repeats overlap too much to be matched quickly: anchor it with ^ or lower its counts".into(),
        ),
        Err(Unusable::Syntax(cause)) => return Err((path.into(), format!("is not a valid pattern: {cause}"))),
        Err(cause) => cause,
    };
    Err((String::new(), unusable(source, cause)))
}

fn unusable(source: &str, cause: Unusable) -> String {
    let cause = match cause {
        Unusable::Syntax(cause) | Unusable::Other(cause) => cause,
        Unusable::Spent => "with the other patterns, it has too many large classes or counts to compile quickly".into(),
    };
    format!("has a pattern that cannot be used: {}: {cause}", source.chars().take(100).collect::<String>())
}

/// The validator checks each subschema against the draft, and seeks its path among those of all the others.
fn spend_on_compiling(value: &Value, path_bytes: usize, subschemas: &mut usize, work: &mut Work) -> Result<(), Spent> {
    if value.is_object() || value.is_boolean() {
        *subschemas += 1;
        work.spend(1, 7000 + 100 * path_bytes)?;
        work.spend(*subschemas, 12 + path_bytes / 16)?;
    }
    match value {
        Value::Array(items) => {
            items.iter().try_for_each(|item| spend_on_compiling(item, path_bytes + 4, subschemas, work))
        }
        Value::Object(fields) => fields.iter().try_for_each(|(key, field)| {
            if let Some(items) = field.as_array().filter(|_| !holds_subschemas(key)) {
                work.spend_on_uniqueness(items)?;
            }
            spend_on_compiling(field, path_bytes + key.len() + 1, subschemas, work)
        }),
        _ => Ok(()),
    }
}

fn compile(schema: Value) -> Result<(Schemas, SchemaIndex), Vec<Fault>> {
    let mut compiler = Compiler::new();
    // With no scheme registered, no reference reaches a file or the network.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    let mut schemas = Schemas::new();
    compiler.add_resource(LOCATION, schema).map_err(compile_faults)?;
    let index = compiler.compile(LOCATION, &mut schemas).map_err(compile_faults)?;
    Ok((schemas, index))
}

fn compile_faults(error: CompileError) -> Vec<Fault> {
    match error {
        CompileError::ValidationError { src, .. } => {
            let mut faults = faults(&src, &[]);
            faults.dedup_by(|next, first| next.0 == first.0);
            faults
        }
        other => vec![(String::new(), format!("is not a usable JSON Schema: {other}").replace(LOCATION, ""))],
    }
}

/// `patterns` are those that the rehearsal replaced.
fn faults(error: &ValidationError, patterns: &[&str]) -> Vec<Fault> {
    let message = match error.causes.first().map(|cause| &cause.kind) {
        None => error.kind.to_string(),
        Some(ErrorKind::Pattern { got, want }) if !patterns.is_empty() => {
            let source = want.strip_prefix('$').and_then(|index| patterns.get(index.parse::<usize>().ok()?));
            ErrorKind::Pattern { got: got.clone(), want: source.unwrap_or(want) }.to_string()
        }
        _ => return error.causes.iter().flat_map(|cause| faults(cause, patterns)).take(MAX_FAULTS).collect(),
    };
    let path = error.instance_location.to_string().trim_start_matches('/').replace('/', ".");
    vec![(path, message.chars().take(500).collect())]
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
    // A long reference is slow to follow.
    *seen += 1 + value["$ref"].as_str().map_or(0, |target| target.len() / 256);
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

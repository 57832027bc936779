//! Paths into an answer, such as `slot.start` and `staff[].name`. A path passes through any list, so `[]` is optional.

use serde_json::{Map, Value};

pub type Path<'a> = Vec<&'a str>;

pub fn parse(path: &str) -> Path<'_> {
    path.split('.').map(|key| key.trim().trim_end_matches("[]")).filter(|key| !key.is_empty()).collect()
}

pub fn check(path: &str) -> Result<(), String> {
    let keys = parse(path);
    let is_foreign = |key: &&str| key.contains(['[', ']']) || matches!(*key, "*" | "$");
    if path.contains("..") || keys.iter().any(is_foreign) || (keys.is_empty() && path != "[]") {
        return Err(format!("\"{path}\" is not a path: write it like slot.start or staff[].name"));
    }
    Ok(())
}

/// Only what the paths name, in the answer's own shape.
pub fn pick(value: &Value, paths: &[&[&str]]) -> Option<Value> {
    if paths.iter().any(|path| path.is_empty()) {
        return Some(value.clone());
    }
    match value {
        _ if paths.is_empty() => None,
        Value::Array(items) => Some(items.iter().filter_map(|item| pick(item, paths)).collect()),
        Value::Object(fields) => {
            let picked = fields.iter().filter_map(|(key, field)| {
                let below: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(&[key.as_str()])).collect();
                Some((key.clone(), pick(field, &below)?))
            });
            Some(Value::Object(picked.collect::<Map<_, _>>()))
        }
        Value::Null => Some(Value::Null),
        _ => None,
    }
}

/// The field at a dotted name, as placeholders and arguments are written. It passes through no list.
pub fn field<'a>(root: &'a Value, name: &str) -> Option<&'a Value> {
    name.split('.').try_fold(root, |value, key| value.get(key))
}

/// The value at a path. Past a list, it is one flat list of all that match.
pub fn select(value: &Value, path: &[&str]) -> Option<Value> {
    let Some((key, below)) = path.split_first() else { return Some(value.clone()) };
    match value {
        Value::Array(items) => {
            let found = items.iter().filter_map(|item| select(item, path)).flat_map(|found| match found {
                Value::Array(many) => many,
                one => vec![one],
            });
            Some(found.collect())
        }
        _ => select(value.get(key)?, below),
    }
}

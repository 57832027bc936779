//! Comparing and walking JSON values.

use recado_api::Object;
use serde_json::Value;

/// Equal but for the order of keys and the spelling of numbers, such as `1` and `1.0`.
pub fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| same(left, right)))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        // Long ids differ in digits that a float does not hold.
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        _ => left == right,
    }
}

/// Like [`same`], but `whole`'s objects may have more fields than `part`'s.
pub fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| holds(whole.get(key).unwrap_or(&Value::Null), part))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => same(whole, part),
    }
}

pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(Object::is_empty)
}

/// The object with only these fields, less those that are null or empty.
pub fn only(value: &Value, fields: &[&str]) -> Value {
    let given = fields.iter().filter_map(|field| Some((*field, value.get(field).filter(|value| !is_blank(value))?)));
    given.map(|(field, value)| (field, value.clone())).collect()
}

pub fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}

/// Visits each string with its path, and with what `beside` has in the same place.
pub fn visit_strings<E>(
    value: &mut Value,
    beside: &Value,
    path: &str,
    visit: &mut impl FnMut(&mut String, &Value, &str) -> Result<(), E>,
) -> Result<(), E> {
    match value {
        Value::String(text) => visit(text, beside, path),
        Value::Array(items) => items
            .iter_mut()
            .enumerate()
            .try_for_each(|(at, item)| visit_strings(item, &beside[at], &format!("{path}[{at}]"), visit)),
        Value::Object(fields) => {
            fields.iter_mut().try_for_each(|(key, field)| visit_strings(field, &beside[key], &join(path, key), visit))
        }
        _ => Ok(()),
    }
}

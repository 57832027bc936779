//! What the model filled in, checked before anything is sent. Each error tells the model how to fix its call.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::template::text_of;
use crate::{Declaration, path, schema};

pub(crate) const MAX_BYTES: usize = 64 * 1024;
const MAX_CHOICES_SHOWN: usize = 30;

impl Declaration {
    pub fn check_arguments(&self, arguments: &str, memory: &Map<String, Value>) -> Result<Value, String> {
        let mut arguments = parse(arguments)?;
        // Models write null for an optional argument that they mean to leave out.
        arguments.retain(|name, value| !value.is_null() || self.takes_null(name));
        let arguments = Value::Object(arguments);
        if !in_range(&arguments) {
            return Err("A number in the arguments is out of range.".into());
        }
        schema::check_value(&self.input, &arguments).map_err(|faults| {
            let faults: Vec<_> = faults.iter().map(|(path, fault)| [path.as_str(), fault].join(": ")).collect();
            let faults: Vec<_> = faults.iter().map(|fault| fault.trim_start_matches(": ")).collect();
            format!("The arguments are not valid: {}. Fix them and call the tool again.", faults.join("; "))
        })?;
        for (name, list) in &self.behavior.restrict {
            if let Some(given) = path::field(&arguments, name) {
                check_offered(name, given, list, memory.get(list))?;
            }
        }
        Ok(arguments)
    }

    fn takes_null(&self, name: &str) -> bool {
        let kinds = self.input.get("properties").and_then(|properties| properties.get(name)?.get("type"));
        schema::is_required(&self.input, name)
            || kinds.is_some_and(|kinds| each(kinds).iter().any(|kind| kind == "null"))
    }
}

fn parse(arguments: &str) -> Result<Map<String, Value>, String> {
    if arguments.len() > MAX_BYTES {
        return Err(format!("The arguments are larger than {} KiB. Shorten them.", MAX_BYTES / 1024));
    }
    if arguments.trim().is_empty() {
        return Ok(Map::new());
    }
    let parsed: Result<Option<_>, _> = serde_json::from_str(arguments);
    parsed.map(Option::unwrap_or_default).map_err(|error| format!("The arguments must be one JSON object: {error}."))
}

/// The validator compares floats, and would let a number that is none pass any bound.
fn in_range(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some(),
        Value::Array(items) => items.iter().all(in_range),
        Value::Object(fields) => fields.values().all(in_range),
        _ => true,
    }
}

pub(crate) fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Compares as text, since an endpoint may list the id 7 and take it back as "7".
fn check_offered(name: &str, given: &Value, list: &str, offered: Option<&Value>) -> Result<(), String> {
    let offered = offered.map(each).unwrap_or_default();
    let allowed: HashSet<_> = offered.iter().map(text_of).collect();
    if given.is_null() || each(given).iter().all(|value| allowed.contains(&text_of(value))) {
        return Ok(());
    }
    if offered.is_empty() {
        return Err(format!(
            "{name} must be one of the values in \"{list}\", and there are none yet. Look them up first."
        ));
    }
    let shown: Vec<_> = offered.iter().take(MAX_CHOICES_SHOWN).map(Value::to_string).collect();
    let more = if offered.len() > shown.len() { ", …" } else { "" };
    Err(format!(
        "{name} must be one of the values in \"{list}\": {}{more}. Use one, or look them up again.",
        shown.join(", ")
    ))
}

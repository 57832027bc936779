//! One JSON object per line, on standard error. Lines carry ids and causes, never message text or secrets.

use std::io::Write;

use recado_api::Time;
use serde_json::{Value, json};

pub fn info(event: &str, fields: Value) {
    write("info", event, fields);
}

pub fn warn(event: &str, fields: Value) {
    write("warn", event, fields);
}

pub fn error(event: &str, fields: Value) {
    write("error", event, fields);
}

fn write(level: &str, event: &str, fields: Value) {
    let mut line = json!({ "time": Time(crate::now()), "level": level, "event": event });
    if let (Some(line), Value::Object(fields)) = (line.as_object_mut(), fields) {
        line.extend(fields.into_iter().filter(|(_, value)| !value.is_null()));
    }
    // One write keeps lines whole, and a closed log must not fail a request.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

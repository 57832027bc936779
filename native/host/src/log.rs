//! The host's own log lines, in the form of the components'.

use std::fmt::Display;
use std::io::Write;

use serde_json::json;

pub fn info(event: &str, detail: impl Display) {
    write("info", event, "detail", &detail);
}

pub fn warn(event: &str, cause: impl Display) {
    write("warn", event, "cause", &cause);
}

pub fn error(event: &str, cause: impl Display) {
    write("error", event, "cause", &cause);
}

fn write(level: &str, event: &str, field: &str, text: &dyn Display) {
    let time = format!("{:.3}", jiff::Timestamp::now());
    line(json!({ "time": time, "level": level, "event": event, field: text.to_string() }));
}

/// One write keeps lines whole, and a closed log must not stop the server.
pub fn line(line: impl Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

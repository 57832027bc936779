//! JSON as models miswrite it. Only what has one reading is read, and numbers keep every digit.

use std::iter::Peekable;
use std::str::Chars;

use serde_json::{Map, Value};

/// A call's arguments, also if they are in a string, in a list of one, or written twice.
pub fn object(written: &str) -> Option<Map<String, Value>> {
    let mut found = value(written)?;
    for _ in 0..3 {
        found = match found {
            Value::Object(fields) => return Some(fields),
            Value::String(text) => value(&text)?,
            Value::Array(mut items) if items.len() == 1 => items.pop()?,
            _ => return None,
        };
    }
    None
}

/// Also reads a Markdown fence, JavaScript's and Python's spellings, and stray closing brackets. Text that was cut short
/// is not completed.
pub fn value(written: &str) -> Option<Value> {
    if let Ok(value) = serde_json::from_str(written) {
        return Some(value);
    }
    let text = without_end_tags(unfenced(written.trim()));
    // Escaped once too often, or with the doubled braces of a prompt's template.
    if text.starts_with("{\\\"") {
        return serde_json::from_str(&serde_json::from_str::<String>(&format!("\"{text}\"")).ok()?).ok();
    }
    let json = as_json(text.strip_prefix('{').filter(|rest| rest.starts_with('{')).unwrap_or(text))?;
    let mut values = serde_json::Deserializer::from_str(&json).into_iter::<Value>();
    let mut found: Option<Value> = None;
    let is_empty = |value: &Value| value.as_object().is_some_and(Map::is_empty);
    while let Some(Ok(next)) = values.next() {
        found = match found {
            Some(first) if first == next || is_empty(&next) => Some(first),
            Some(first) if !is_empty(&first) => return None,
            _ => Some(next),
        };
    }
    let rest = json.get(values.byte_offset()..)?;
    found.filter(|_| rest.trim_matches(|c: char| c.is_whitespace() || "}]".contains(c)).is_empty())
}

fn unfenced(text: &str) -> &str {
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(text, |inner| inner.trim_start_matches(char::is_alphabetic))
}

/// Without the likes of `</tool_call>`, which a server's parser left on.
fn without_end_tags(mut text: &str) -> &str {
    while let Some((before, _)) = text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')) {
        text = before.trim_end();
    }
    text
}

fn as_json(text: &str) -> Option<String> {
    let (mut json, mut chars) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '"' | '\'' => json.push_str(&string(&mut chars, c)?),
            '“' => json.push_str(&string(&mut chars, '”')?),
            '/' if chars.peek() == Some(&'/') => _ = chars.find(|c| *c == '\n'),
            '}' | ']' => {
                json.truncate(json.trim_end().strip_suffix(',').map_or(json.len(), str::len));
                json.push(c);
            }
            c if c.is_alphanumeric() || c == '_' => {
                let mut word = c.to_string();
                word.extend(std::iter::from_fn(|| chars.next_if(|c| c.is_alphanumeric() || *c == '_')));
                let gap = std::iter::from_fn(|| chars.next_if(|c| c.is_whitespace())).count();
                match word.as_str() {
                    _ if chars.peek() == Some(&':') => json.push_str(&Value::from(word).to_string()),
                    "True" | "False" => json.push_str(&word.to_lowercase()),
                    "None" => json.push_str("null"),
                    _ => json.push_str(&word),
                }
                json.extend((gap > 0).then_some(' '));
            }
            c => json.push(c),
        }
    }
    Some(json)
}

/// The rest of a string, as JSON writes one.
fn string(chars: &mut Peekable<Chars>, close: char) -> Option<String> {
    let mut json = String::from('"');
    loop {
        match chars.next()? {
            c if c == close => return Some(json + "\""),
            '\\' if chars.next_if_eq(&'\'').is_some() => json.push('\''),
            '\\' => json.extend(['\\', chars.next()?]),
            '"' => json.push_str("\\\""),
            c if c < ' ' => json.push_str(&format!("\\u{:04x}", u32::from(c))),
            c => json.push(c),
        }
    }
}

//! YAML events as a JSON value. A scalar is a number only if JSON would write it so, which keeps `+34600000001` and
//! `0800` as text, and every digit of a long id.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};
use recado_api::Object;
use serde_json::Value;

use super::slips;
use crate::json;

const DEEPEST: usize = 60;
/// A longer one is a whole file on one line, which would be searched again for each value.
const LONGEST_LINE_CHECKED: usize = 8192;
const LONGEST_KEY: usize = 256;
/// Of all that anchors and aliases copy, since a few lines of them can stand for gigabytes.
const MOST_BYTES_COPIED: usize = 16 << 20;

/// A line, and what is wrong there.
pub type Fault = (usize, String);

#[derive(Default)]
pub struct Notes {
    /// The line of each value, by its path.
    pub lines: HashMap<String, usize>,
    pub doubts: Vec<Fault>,
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    text: Vec<&'a str>,
    /// The line on which the latest event ends.
    last_line: usize,
    notes: Notes,
    anchors: HashMap<usize, Value>,
    bytes_copied: usize,
}

/// An empty text gives null.
pub fn parse(text: &str) -> Result<(Value, Notes), Fault> {
    let mut reader = Reader {
        events: Parser::new_from_str(text),
        text: text.lines().collect(),
        last_line: 1,
        notes: Notes::default(),
        anchors: HashMap::new(),
        bytes_copied: 0,
    };
    let mut root = Value::Null;
    while let Some((event, line)) = reader.next()? {
        match reader.value(event, line, "", 0)? {
            Value::Null => {}
            value if root.is_null() => root = value,
            _ => return Err((line, "a second document starts here, and a file holds only one".to_owned())),
        }
    }
    Ok((root, reader.notes))
}

/// What an unquoted scalar means.
pub fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => serde_json::from_str(text).map_or_else(|_| text.into(), Value::Number),
    }
}

impl<'a> Reader<'a> {
    /// The event that starts the next value. `None` at the end of a list, a mapping or the text.
    fn next(&mut self) -> Result<Option<(Event<'a>, usize)>, Fault> {
        for event in &mut self.events {
            let (event, span) = event.map_err(|error| (error.marker().line(), error.info()))?;
            match event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                Event::Scalar { .. }
                | Event::Alias { .. }
                | Event::SequenceStart { .. }
                | Event::MappingStart { .. } => {
                    self.last_line = span.end.line();
                    return Ok(Some((event, span.start.line())));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn value(&mut self, event: Event<'a>, line: usize, path: &str, depth: usize) -> Result<Value, Fault> {
        if depth > DEEPEST {
            return Err((line, format!("values are nested more than {DEEPEST} deep")));
        }
        self.notes.lines.entry(path.to_owned()).or_insert(line);
        let (value, anchor) = match event {
            Event::Scalar { tag: Some(tag), .. } if tag.suffix() != "str" => {
                return Err((line, "text that starts with `!` must be in quotes".to_owned()));
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, anchor_id, .. } => {
                self.note_slips(&value, line, path)?;
                (plain(&value), anchor_id)
            }
            Event::Scalar { value, anchor_id, .. } => (value.into(), anchor_id),
            Event::SequenceStart { anchor_id, .. } => (self.list(path, depth)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.fields(path, depth)?, anchor_id),
            Event::Alias { anchor_id, .. } => {
                let value = self.anchors.get(&anchor_id).cloned();
                let value = value.ok_or_else(|| (line, "an alias cannot stand inside its own anchor".to_owned()))?;
                self.count_copy(&value, line, depth)?;
                (value, 0)
            }
            _ => (Value::Null, 0),
        };
        if anchor != 0 {
            self.count_copy(&value, line, depth)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn note_slips(&mut self, unquoted: &str, line: usize, path: &str) -> Result<(), Fault> {
        let lines = self.text.get(line.saturating_sub(1)..self.last_line).unwrap_or_default();
        if slips::has_odd_space(unquoted) || lines.iter().skip(1).any(|line| slips::has_odd_space_in_syntax(line)) {
            return Err((line, slips::ODD_SPACE.to_owned()));
        }
        // An absent value stands wherever the parser had got to, so its field's line is used.
        let is_absent = plain(unquoted).is_null();
        let line = if is_absent { self.notes.lines.get(path).copied().unwrap_or(line) } else { self.last_line };
        let text = self.text.get(line.saturating_sub(1)).filter(|text| text.len() <= LONGEST_LINE_CHECKED);
        let doubt = slips::doubt(if is_absent { "" } else { unquoted }, text.unwrap_or(&""));
        self.notes.doubts.extend(doubt.map(|doubt| (line, format!("{path} {doubt}"))));
        Ok(())
    }

    fn list(&mut self, path: &str, depth: usize) -> Result<Value, Fault> {
        let mut items = Vec::new();
        while let Some((event, line)) = self.next()? {
            items.push(self.value(event, line, &format!("{path}[{}]", items.len()), depth + 1)?);
        }
        Ok(items.into())
    }

    fn fields(&mut self, path: &str, depth: usize) -> Result<Value, Fault> {
        let (mut fields, mut merged) = (Object::new(), Vec::new());
        while let Some((event, line)) = self.next()? {
            let Event::Scalar { value: key, style, .. } = event else {
                return Err((
                    line,
                    "text that starts with `{` or `[`, such as a {{placeholder}}, must be in quotes".to_owned(),
                ));
            };
            if matches!(style, ScalarStyle::Plain { .. }) && slips::has_odd_space(&key) {
                return Err((line, slips::ODD_SPACE.to_owned()));
            }
            if key.len() > LONGEST_KEY {
                return Err((line, format!("a field's name may have at most {LONGEST_KEY} bytes")));
            }
            let (path, event) = (json::join(path, &key), self.next()?);
            self.notes.lines.insert(path.clone(), line);
            let value = event.map_or(Ok(Value::Null), |(event, line)| self.value(event, line, &path, depth + 1))?;
            if key == "<<" && matches!(style, ScalarStyle::Plain { .. }) {
                for source in if let Value::Array(sources) = value { sources } else { vec![value] } {
                    let Value::Object(source) = source else {
                        return Err((line, "`<<` merges only fields".to_owned()));
                    };
                    merged.extend(source);
                }
            } else if fields.insert(key.to_string(), value).is_some() {
                return Err((line, format!("`{key}` is given twice")));
            }
        }
        for (key, value) in merged {
            fields.entry(key).or_insert(value);
        }
        Ok(fields.into())
    }

    fn count_copy(&mut self, value: &Value, line: usize, depth: usize) -> Result<(), Fault> {
        self.bytes_copied += value.to_string().len();
        match self.bytes_copied > MOST_BYTES_COPIED || depth + depth_of(value) > DEEPEST {
            true => Err((line, "aliases make this file too large or too deep".to_owned())),
            false => Ok(()),
        }
    }
}

fn depth_of(value: &Value) -> usize {
    let inner = value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Object::values));
    inner.map(|inner| depth_of(inner) + 1).max().unwrap_or(0)
}

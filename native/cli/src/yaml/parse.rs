//! YAML events as a JSON value. A scalar is a number only if JSON would write it so, which keeps `+34600000001` and
//! `0800` as text, and every digit of a long id.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};
use recado_api::Object;
use serde_json::Value;

use crate::json;

const DEEPEST: usize = 60;
const LONGEST_KEY: usize = 256;
/// Of all that anchors and aliases copy, since a few lines of them can stand for gigabytes.
const MOST_BYTES_COPIED: usize = 16 << 20;

/// A line, and what is wrong there.
pub type Fault = (usize, String);
/// The line of each value, by its path.
pub type Lines = HashMap<String, usize>;

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    lines: Lines,
    anchors: HashMap<usize, Value>,
    bytes_copied: usize,
}

/// An empty text gives null.
pub fn parse(text: &str) -> Result<(Value, Lines), Fault> {
    let mut reader =
        Reader { events: Parser::new_from_str(text), lines: Lines::new(), anchors: HashMap::new(), bytes_copied: 0 };
    let mut root = Value::Null;
    while let Some((event, line)) = reader.next()? {
        match reader.value(event, line, "", 0)? {
            Value::Null => {}
            value if root.is_null() => root = value,
            _ => return Err((line, "a second document starts here, and a file holds only one".to_owned())),
        }
    }
    Ok((root, reader.lines))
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
        self.lines.entry(path.to_owned()).or_insert(line);
        let (value, anchor) = match event {
            Event::Scalar { tag: Some(tag), .. } if tag.suffix() != "str" => {
                return Err((line, "text that starts with `!` must be in quotes".to_owned()));
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, anchor_id, .. } => {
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
            if key.len() > LONGEST_KEY {
                return Err((line, format!("a field's name may have at most {LONGEST_KEY} bytes")));
            }
            let (path, event) = (json::join(path, &key), self.next()?);
            self.lines.insert(path.clone(), line);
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

//! Text with `{{placeholders}}`. It is parsed before any value is known, so a value is never read as a template.

use std::fmt;

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reference<'a> {
    /// A dotted path into the arguments, or all of them if it is empty.
    Argument(&'a str),
    Secret(&'a str),
    Context(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Placeholder(Reference<'a>),
}

impl<'a> Reference<'a> {
    fn parse(name: &'a str) -> Result<Self, String> {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-:".contains(c));
        if !name.split('.').all(is_word) {
            let name: String = name.chars().take(60).collect();
            return Err(format!("{{{{{name}}}}} is not a placeholder: a name has only letters, digits, _, - and dots"));
        }
        Ok(match name.split_once('.') {
            Some(("args", path)) => Self::Argument(path),
            Some(("secrets", name)) => Self::Secret(name),
            Some(("context", path)) => Self::Context(path),
            None if name == "args" => Self::Argument(""),
            _ => Self::Argument(name),
        })
    }

    /// Only the tenant sets these, so only these may name a host.
    pub fn is_tenants_own(self) -> bool {
        matches!(self, Self::Secret(_)) || matches!(self, Self::Context(path) if path.starts_with("params."))
    }
}

impl fmt::Display for Reference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument("") => write!(f, "args"),
            Self::Argument(path) => write!(f, "args.{path}"),
            Self::Secret(name) => write!(f, "secrets.{name}"),
            Self::Context(path) => write!(f, "context.{path}"),
        }
    }
}

pub fn parse(template: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some((text, opened)) = rest.split_once("{{") {
        let (name, after) = opened.split_once("}}").ok_or("a {{ is never closed by }}")?;
        pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
        pieces.push(Piece::Placeholder(Reference::parse(name.trim())?));
        rest = after;
    }
    pieces.extend((!rest.is_empty()).then_some(Piece::Text(rest)));
    Ok(pieces)
}

pub fn references(template: &str) -> Result<Vec<Reference<'_>>, String> {
    let references = parse(template)?.into_iter().filter_map(|piece| match piece {
        Piece::Placeholder(reference) => Some(reference),
        Piece::Text(_) => None,
    });
    Ok(references.collect())
}

/// The argument that a template consists of, if it is nothing else.
pub fn lone_argument(template: &Value) -> Option<&str> {
    match parse(template.as_str()?).ok()?.as_slice() {
        [Piece::Placeholder(Reference::Argument(path))] => Some(path),
        _ => None,
    }
}

/// A value as it is written into text: a string bare, anything else as JSON.
pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Reads a body that is written as a string of JSON, in which a placeholder may stand unquoted.
pub fn parse_json(template: &str) -> Result<Value, String> {
    let mut json = String::with_capacity(template.len());
    let mut chars = template.trim_start_matches('\u{feff}').chars();
    let mut quoted = false;
    while let Some(c) = chars.next() {
        let opened = chars.as_str().strip_prefix('{').filter(|_| c == '{' && !quoted);
        if let Some(opened) = opened {
            let (name, after) = opened.split_once("}}").ok_or("a {{ is never closed by }}")?;
            json.push_str(&Value::from(format!("{{{{{name}}}}}")).to_string());
            chars = after.chars();
            continue;
        }
        json.push(c);
        match c {
            '"' => quoted = !quoted,
            '\\' => json.extend(chars.next()),
            _ => {}
        }
    }
    serde_json::from_str(&json).map_err(|error| format!("a body given as a string must hold JSON: {error}"))
}

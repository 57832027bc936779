//! One field of a form: how it shows a value, and what it makes of what was typed.

use std::hash::{DefaultHasher, Hash, Hasher};

use recado_config::mask::MASK;
use serde_json::{Value, json};

use super::text;
use crate::input::Input;
use crate::view;

const LONGEST_PLAIN_LIST: usize = 20;

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Kind {
    #[default]
    Text,
    /// Never shown. Left empty, it keeps the one that is stored.
    Secret,
    Number,
    /// A number whose mark may be a comma.
    Decimal,
    /// A text, or any other JSON value in its place.
    Loose,
    /// Texts, one on each line.
    Lines,
    /// Texts with commas between them.
    List,
    /// A few lines, which keep their breaks.
    Note,
    Prose,
    /// Prose that can be loaded from a file.
    File,
    /// Holds what the fields below its path do not.
    Json,
    Select,
    Switch,
    Checks,
}

#[derive(Default, Clone)]
pub struct Field {
    pub path: &'static str,
    pub(super) label: &'static str,
    pub(super) kind: Kind,
    pub(super) hint: &'static str,
    pub(super) example: &'static str,
    pub(super) required: bool,
    /// Starts a section with this title.
    pub(super) section: &'static str,
    /// Values with their labels.
    pub(super) options: Vec<(String, String)>,
    /// The order of the ticked values matters, so they are shown, and posted back, in it.
    ordered: bool,
    /// Shown only while that field has one of these space-separated values.
    pub(super) when: Option<(&'static str, &'static str)>,
    pub(super) values: Vec<String>,
    /// Of a secret: the record has one.
    pub(super) is_stored: bool,
    /// Of a secret: it is to be taken from the record.
    pub(super) is_removed: bool,
    /// What it was changed to elsewhere, while it was also changed here.
    pub(super) rival: Option<String>,
    pub(super) errors: Vec<String>,
}

impl Kind {
    pub fn field(self, path: &'static str, label: &'static str) -> Field {
        Field { path, label, kind: self, ..Field::default() }
    }
}

impl Field {
    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn ordered(self) -> Self {
        Self { ordered: true, ..self }
    }

    pub fn section(self, section: &'static str) -> Self {
        Self { section, ..self }
    }

    pub fn when(self, path: &'static str, values: &'static str) -> Self {
        Self { when: Some((path, values)), ..self }
    }

    pub fn options(mut self, options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        self.options.extend(options.into_iter().map(|(value, label)| (value.into(), label.into())));
        self
    }

    pub fn among(self, values: &[&str]) -> Self {
        self.options(values.iter().map(|value| (*value, *value)))
    }

    pub(super) fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    pub(super) fn has(&self, value: &str) -> bool {
        self.values.iter().any(|chosen| chosen == value)
    }

    /// A value that is no option, such as a pinned tool, becomes one, so that saving does not drop it.
    pub(super) fn set(&mut self, values: Vec<String>) {
        if matches!(self.kind, Kind::Select | Kind::Checks) {
            let known: std::collections::BTreeSet<_> = self.options.iter().map(|option| option.0.clone()).collect();
            let others = values.iter().filter(|value| !value.is_empty() && !known.contains(*value));
            self.options.extend(others.map(|value| (value.clone(), value.clone())));
        }
        if self.ordered {
            self.options.sort_by_key(|option| values.iter().position(|value| *value == option.0).unwrap_or(usize::MAX));
        }
        if self.is_long_list() && !self.ordered {
            self.options.sort_by_key(|option| !values.contains(&option.0));
        }
        self.values = values;
    }

    /// It is shown in a box that scrolls and can be searched, with what is ticked first.
    pub(super) fn is_long_list(&self) -> bool {
        self.kind == Kind::Checks && self.options.len() > LONGEST_PLAIN_LIST
    }

    /// A box of one line would drop a stored text's line breaks.
    pub(super) fn has_lines(&self) -> bool {
        matches!(self.kind, Kind::Note | Kind::Prose | Kind::Lines | Kind::Json | Kind::File)
            || self.kind == Kind::Text && self.value().contains(['\n', '\r'])
    }

    pub(super) fn show(&mut self, stored: Option<Value>) {
        (self.is_stored, self.is_removed) = (self.kind == Kind::Secret && stored == Some(json!(MASK)), false);
        self.set(match (self.kind, stored) {
            (Kind::Secret, _) | (_, None | Some(Value::Null)) => Vec::new(),
            (Kind::Json, Some(Value::Object(rest))) if rest.is_empty() => Vec::new(),
            (Kind::Json, Some(value)) => vec![view::pretty(&value)],
            (Kind::Loose, Some(value)) => vec![loosely(&value)],
            (Kind::Lines, Some(Value::Array(items))) => vec![items.iter().map(text).collect::<Vec<_>>().join("\n")],
            (Kind::List, Some(Value::Array(items))) => vec![items.iter().map(text).collect::<Vec<_>>().join(", ")],
            (_, Some(Value::Array(items))) => items.iter().map(text).collect(),
            (_, Some(value)) => vec![text(&value)],
        });
    }

    pub(super) fn read(&mut self, input: &Input) {
        let is_among = |name| input.all(name).iter().any(|path| path == self.path);
        (self.is_stored, self.is_removed) = (is_among("stored"), is_among("removed"));
        self.set(input.all(self.path));
    }

    /// What it holds, as its reader would say it.
    pub(super) fn in_words(&self) -> String {
        let label = |value: &String| {
            self.options.iter().find(|option| option.0 == *value).map_or(value, |option| &option.1).clone()
        };
        self.values.iter().map(label).collect::<Vec<_>>().join(", ")
    }

    /// What to call a path below its own. One of its ticked boxes goes by its label.
    pub(super) fn part<'a>(&'a self, path: &'a str) -> &'a str {
        let ticked = || {
            let at: usize = path.strip_prefix(self.path)?.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
            self.options.iter().find(|option| Some(&option.0) == self.values.get(at))
        };
        ticked().map_or(path, |option| &option.1)
    }

    /// The same for a value as it was drawn and as a browser posts it back untouched.
    pub(super) fn fingerprint(&self) -> String {
        let mut value = self.typed().unwrap_or_else(|_| json!(self.values));
        match &mut value {
            Value::Array(ticked) if self.kind == Kind::Checks && !self.ordered => ticked.sort_by_key(text),
            Value::String(text) => *text = text.replace("\r\n", "\n").replace('\r', "\n"),
            _ => {}
        }
        if let (Kind::Select, true, None, Some(first)) =
            (self.kind, self.required, self.values.first(), self.options.first())
        {
            value = json!(first.0);
        }
        let mut hasher = DefaultHasher::new();
        value.to_string().hash(&mut hasher);
        format!("{:x}", hasher.finish())
    }

    /// Null if it was left empty.
    pub(super) fn typed(&self) -> serde_json::Result<Value> {
        let text = self.value().trim();
        Ok(match self.kind {
            Kind::Checks => json!(self.values),
            Kind::Switch => json!(text == "true"),
            Kind::Secret if text.is_empty() && self.is_stored && !self.is_removed => json!(MASK),
            _ if text.is_empty() && !self.required => Value::Null,
            Kind::Json => serde_json::from_str(text)?,
            Kind::Number => text.parse().map_or_else(|_| json!(text), Value::Number),
            Kind::Decimal => text.replace(',', ".").parse().map_or_else(|_| json!(text), Value::Number),
            Kind::Loose => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
            Kind::Lines => text.lines().map(str::trim).filter(|line| !line.is_empty()).collect(),
            Kind::List => text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect(),
            Kind::Note | Kind::Prose | Kind::File => json!(self.value()),
            Kind::Text | Kind::Secret | Kind::Select => json!(text),
        })
    }

    pub(super) fn depth(&self) -> usize {
        self.path.matches('.').count()
    }
}

/// A text goes without its quotes, unless it would then be read back as something else.
fn loosely(value: &Value) -> String {
    let is_plain = |text: &&str| {
        !text.is_empty()
            && text.trim() == *text
            && !text.contains(['\n', '\r'])
            && serde_json::from_str::<Value>(text).is_err()
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_field_gives_back_whatever_it_showed() {
        for value in
            [json!("21:00-08:00"), json!(false), json!("false"), json!("a\nb"), json!(""), json!({"es": "Hola"})]
        {
            let field = Field { values: vec![loosely(&value)], ..Kind::Loose.field("", "") };
            assert_eq!(field.typed().unwrap(), value);
        }
    }
}

//! Reading a project's files, remembering the line of each value.

mod emit;
mod parse;
mod slips;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

pub use self::emit::to_text;
pub use self::slips::{at_comment, may_be_cut};
use crate::files::Files;
use crate::json;
use crate::project::environment::Variables;

const LARGEST_FILE: u64 = 4 << 20;

/// A value's place in a file, and the variables that its text may name.
#[derive(Clone)]
pub struct Place {
    file: Rc<(PathBuf, parse::Notes)>,
    path: String,
    pub variables: Variables,
}

impl Place {
    pub fn field(&self, field: &str) -> Self {
        let path = if field.is_empty() { self.path.clone() } else { json::join(&self.path, field) };
        Self { file: self.file.clone(), path, variables: self.variables.clone() }
    }

    pub fn item(&self, list: &str, at: usize) -> Self {
        self.field(&format!("{list}[{at}]"))
    }

    /// What may be misread anywhere in its file.
    pub fn doubts(&self) -> Vec<String> {
        let (file, notes) = &*self.file;
        notes.doubts.iter().map(|(line, doubt)| format!("{}:{line}: {doubt}", file.display())).collect()
    }

    pub fn error(&self, message: impl Display) -> anyhow::Error {
        match self.path.as_str() {
            "" => anyhow!("{self}: {message}"),
            path => anyhow!("{self}: {path}: {message}"),
        }
    }

    /// With the variables' values.
    pub fn expand(&self, text: &str) -> Result<String> {
        self.variables.expand(text).map_err(|name| self.error(format!("{name} is not set")))
    }

    pub fn decode<T: DeserializeOwned>(&self, value: &Value) -> Result<T> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let path = error.path().to_string();
            self.field(if path == "." { "" } else { &path }).error(error.inner())
        })
    }
}

/// `FILE:LINE`, of the value or else of the nearest one around it.
impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (file, parse::Notes { lines, .. }) = &*self.file;
        let around = self.path.rmatch_indices(['.', '[']).filter_map(|(at, _)| self.path.get(..at));
        let line = [self.path.as_str()].into_iter().chain(around).find_map(|path| lines.get(path));
        write!(formatter, "{}:{}", file.display(), line.unwrap_or(&1))
    }
}

pub fn read_text(files: &dyn Files, path: &Path) -> Result<String> {
    Ok(tidy(&read_as_typed(files, path)?))
}

/// With plain line ends, and without a byte order mark.
pub fn read_as_typed(files: &dyn Files, path: &Path) -> Result<String> {
    let bytes = files.read(path, LARGEST_FILE + 1).with_context(|| format!("{} cannot be read", path.display()))?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE, "{} is over {} MiB", path.display(), LARGEST_FILE >> 20);
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(with_plain_line_ends(text.trim_start_matches('\u{feff}'))),
        _ => bail!("{} is not UTF-8 text. Save it again with the encoding UTF-8.", path.display()),
    }
}

/// With plain line ends, and with each accent joined to its letter, which macOS may not do.
pub fn tidy(text: &str) -> String {
    with_plain_line_ends(text).nfc().collect()
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn read(files: &dyn Files, path: &Path, variables: &Variables) -> Result<(Value, Place)> {
    let text = read_text(files, path)?;
    let (value, notes) = parse::parse(&text).map_err(|(line, cause)| {
        let mut rest = text.lines().zip(1..).skip(line.saturating_sub(1));
        // The parser blames the value before a tab, and not the line that has it.
        let tabbed = rest.clone().find(|(text, _)| cause.contains("tab") && text.contains('\t'));
        let (faulty, line) = tabbed.or(rest.next()).unwrap_or(("", line));
        // An odd space in the indentation is noticed only some lines later.
        let odd = text.lines().zip(1..).take(line).find(|(text, _)| slips::has_odd_space_in_syntax(text));
        if let Some((_, line)) = odd {
            return anyhow!("{}:{line}: {}", path.display(), slips::ODD_SPACE);
        }
        let hint = if cause.contains(slips::ODD_SPACE) { "" } else { hint(faulty) };
        anyhow!("{}:{line}: {cause}{hint}", path.display())
    })?;
    let place = Place { file: Rc::new((path.to_owned(), notes)), path: String::new(), variables: variables.clone() };
    if !value.is_object() {
        return Err(place.error("expected fields, written as `name: value`"));
    }
    place.doubts().iter().for_each(|doubt| files.warn(doubt));
    Ok((value, place))
}

/// For the commonest slips, which a parser describes in its own terms.
fn hint(faulty_line: &str) -> &'static str {
    match faulty_line {
        line if line.starts_with('\t') => ". Indent with spaces.",
        line if line.starts_with("```") => ". Remove the Markdown fence.",
        line if line.contains('\u{a0}') => ". The line has a no-break space: type it again.",
        line if line.contains("${") => ". Inside { } or [ ], put ${NAME} in quotes.",
        line if line.matches(": ").count() > 1 => ". Put text that has a colon in quotes.",
        _ => "",
    }
}

/// The YAML and JSON files in a folder and below it, in order of name. A folder that is absent has none.
pub fn files_in(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if files.is_folder(folder) {
        for name in files.names_in(folder).with_context(|| format!("{} cannot be read", folder.display()))? {
            let (path, yaml) = (folder.join(&name), ["yaml", "yml", "json"]);
            if name.to_string_lossy().starts_with('.') {
                continue;
            } else if files.is_folder(&path) && !files.is_link(&path) {
                found.extend(files_in(files, &path)?);
            } else if path.extension().is_some_and(|end| yaml.iter().any(|known| end.eq_ignore_ascii_case(known))) {
                found.push(path);
            }
        }
    }
    found.sort();
    Ok(found)
}

/// Text, even where YAML sees a number, as in `phone_number_id: 1065`.
#[derive(Debug, Clone, Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            Value::Null => Err(serde::de::Error::custom("has no value")),
            _ => Err(serde::de::Error::custom("expected text. Put it in quotes if it has a colon or a bracket.")),
        }
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

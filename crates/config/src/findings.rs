//! What a check found in a tenant's document.

use std::ops::RangeInclusive;

use recado_types::common::FieldError;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// More errors or warnings than this help nobody, and would let a small request earn a huge answer.
const MAX_REPORTED: usize = 50;
const MAX_SUGGESTED_KEY_BYTES: usize = 64;
const NEAR_ENOUGH: f64 = 0.7;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// Any of these refuses the input.
    pub errors: Vec<FieldError>,
    /// Accepted, but probably not what was meant.
    pub warnings: Vec<String>,
}

impl Findings {
    pub fn and(mut self, other: Self) -> Self {
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
        self
    }

    /// The warnings, if there is no error.
    pub fn into_result(self) -> Result<Vec<String>, Vec<FieldError>> {
        if self.errors.is_empty() { Ok(self.warnings) } else { Err(self.errors) }
    }

    pub fn refuse(&mut self, field: impl Into<String>, message: impl Into<String>) {
        if self.errors.len() < MAX_REPORTED {
            self.errors.push(FieldError::new(field, message));
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_REPORTED {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn warn_unknown(&mut self, object: &str, key: &str, known: &[&str]) {
        let hint = nearest(key, known).map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
        self.warn(format!("{object}.{key} is not a known setting: it is kept and has no effect.{hint}"));
    }

    /// The entries of an object. Anything else is an error, and has none.
    pub(crate) fn entries<'a>(
        &mut self,
        field: &str,
        value: &'a Value,
    ) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        if !value.is_object() {
            self.refuse(field, "must be an object");
        }
        value.as_object().into_iter().flat_map(Map::iter)
    }

    /// Reads a value with the type that the runtime will read it with.
    pub(crate) fn read<T: DeserializeOwned>(&mut self, field: &str, value: &Value) -> Option<T> {
        let refuse =
            |errors: Vec<FieldError>| errors.into_iter().for_each(|error| self.refuse(error.field, error.message));
        crate::reading::read(field, value).map_err(refuse).ok()
    }

    pub(crate) fn whole_number(&mut self, field: &str, value: &Value, range: RangeInclusive<u64>) {
        if !value.is_null() && !value.as_u64().is_some_and(|number| range.contains(&number)) {
            self.refuse(field, format!("must be a whole number from {} to {}", range.start(), range.end()));
        }
    }

    pub(crate) fn text(&mut self, field: &str, text: &str, max_chars: usize) {
        if text.trim().is_empty() {
            self.refuse(field, "must not be empty");
        } else if text.chars().count() > max_chars {
            self.refuse(field, format!("must be at most {max_chars} characters"));
        }
    }
}

fn nearest<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let key = (key.len() <= MAX_SUGGESTED_KEY_BYTES).then(|| key.to_ascii_lowercase())?;
    let scored = known.iter().map(|name| (strsim::normalized_levenshtein(&key, &name.to_ascii_lowercase()), *name));
    scored.filter(|(score, _)| *score >= NEAR_ENOUGH).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

//! `${NAME}` in a project's files stands for an environment variable, and `$${NAME}` for that text itself.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::Value;

use crate::json;

/// All that a project can read of its surroundings.
#[derive(Clone, Default)]
pub struct Variables(Rc<HashMap<String, String>>);

impl Variables {
    /// A later value wins. CI systems turn an unknown secret into an empty one, so that counts as unset.
    pub fn new(values: impl IntoIterator<Item = (String, String)>) -> Self {
        let trimmed = values.into_iter().map(|(name, value)| (name, value.trim().to_owned()));
        Self(Rc::new(trimmed.filter(|(_, value)| !value.is_empty()).collect()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The error is the name of a variable that is unset.
    pub fn expand(&self, text: &str) -> Result<String, String> {
        rewrite(text, |before, name| match before.strip_suffix('$') {
            Some(before) => Ok(format!("{before}${{{name}}}")),
            None => Ok(format!("{before}{}", self.get(name).ok_or(name)?)),
        })
    }
}

/// The variables that any of its texts names.
pub(super) fn named_in(mut value: Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    _ = json::visit_strings(&mut value, &Value::Null, "", &mut |text, _, _| {
        let note = |before: &str, name: &str| {
            names.extend((!before.ends_with('$')).then(|| name.to_owned()));
            Ok(String::new())
        };
        rewrite(text, note).map(drop)
    });
    names
}

/// Text that expands to `text`.
pub fn escape(text: &str) -> String {
    rewrite(text, |before, name| Ok(format!("{before}$${{{name}}}"))).unwrap_or_default()
}

/// A variable's name made of these words.
pub fn name(words: &str) -> String {
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_uppercase()
}

/// Replaces each `${NAME}`, together with the text between it and the one before.
fn rewrite(text: &str, mut replace: impl FnMut(&str, &str) -> Result<String, String>) -> Result<String, String> {
    let mut pieces = text.split("${");
    let (mut done, mut before) = (String::new(), pieces.next().unwrap_or_default().to_owned());
    for piece in pieces {
        match piece.split_once('}').filter(|(name, _)| is_name(name)) {
            Some((name, after)) => done += &replace(&std::mem::replace(&mut before, after.to_owned()), name)?,
            None => before.extend(["${", piece]),
        }
    }
    Ok(done + &before)
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

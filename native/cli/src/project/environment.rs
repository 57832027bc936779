//! `${NAME}` in a project's files stands for an environment variable, and `$${NAME}` for that text itself.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::yaml::Place;

/// A command works on one project.
static FROM_FILE: OnceLock<HashMap<String, String>> = OnceLock::new();

pub(super) fn add(variables: HashMap<String, String>) {
    FROM_FILE.get_or_init(|| variables);
}

/// From the environment, or else from the project's `.env`.
pub fn get(name: &str) -> Option<String> {
    let values = [std::env::var(name).ok(), FROM_FILE.get().and_then(|variables| variables.get(name).cloned())];
    values.into_iter().flatten().map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

/// The error is the name of a variable that is unset. CI systems turn an unknown secret into an empty one, so that
/// counts as unset too.
pub fn expand(text: &str) -> Result<String, String> {
    rewrite(text, |before, name| match before.strip_suffix('$') {
        Some(before) => Ok(format!("{before}${{{name}}}")),
        None => Ok(format!("{before}{}", get(name).ok_or(name)?)),
    })
}

/// Like [`expand`], with an error that names the place.
pub fn expand_at(text: &str, place: &Place) -> anyhow::Result<String> {
    expand(text).map_err(|name| place.error(format!("{name} is not set")))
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
fn rewrite(text: &str, replace: impl Fn(&str, &str) -> Result<String, String>) -> Result<String, String> {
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

//! Slugs may hold dots and be long; vendors want `^[A-Za-z_][A-Za-z0-9_-]{0,63}$`.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::ToolSpec;

const MAX_LENGTH: usize = 64;
const DOT: &str = "__";
/// Only digested names hold it, so they cannot collide with the plain ones.
const DIGEST_MARK: &str = "___";
const DIGEST_LENGTH: usize = 16;

/// The name that models know a tool by. It depends on the slug alone, so it outlives changes to the list of tools.
pub fn wire_name(slug: &str) -> Cow<'_, str> {
    if is_legal(slug) && !slug.contains(DOT) {
        return slug.into();
    }
    let plain = slug.replace('.', DOT);
    if is_legal(&plain) && !plain.contains(DIGEST_MARK) && plain.replace(DOT, ".") == slug {
        return plain.into();
    }
    let lead = (!slug.starts_with(|first: char| first.is_ascii_alphabetic())).then_some('_');
    let readable = lead.into_iter().chain(slug.chars().map(|letter| if is_allowed(letter) { letter } else { '_' }));
    let mut name: String = readable.take(MAX_LENGTH - DIGEST_MARK.len() - DIGEST_LENGTH).collect();
    name.push_str(DIGEST_MARK);
    name.extend(digest(slug).chars().take(DIGEST_LENGTH));
    name.into()
}

/// The slug of the tool that a model named, or the name as written if no tool has it.
pub(crate) fn slug_of<'a>(name: &'a str, tools: &[ToolSpec<'a>]) -> &'a str {
    tools.iter().find(|tool| wire_name(tool.slug) == name).map_or(name, |tool| tool.slug)
}

/// 64 hexadecimal digits.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(crate) fn is_legal(name: &str) -> bool {
    name.len() <= MAX_LENGTH
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(is_allowed)
}

fn is_allowed(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

/// A model's name as the tables spell it.
pub(crate) fn of_model(model: &str) -> String {
    model.trim().to_ascii_lowercase().replace('.', "-")
}

/// Gateways write `anthropic/claude-sonnet-5`, and Bedrock `eu.anthropic.claude-sonnet-5`.
pub(crate) fn without_gateway(model: &str) -> &str {
    let bare = model.rsplit('/').next().unwrap_or(model);
    bare.split_once("anthropic-").map_or(bare, |(_, claude)| claude)
}

/// The cells of a table's row.
pub(crate) fn row(table: &'static str, name: &str) -> Option<&'static str> {
    table.split_once(&format!("\n{name} "))?.1.lines().next()
}

/// A model's own row, or else that of the model of which it is a dated snapshot.
pub(crate) fn row_of_model(table: &'static str, model: &str) -> Option<&'static str> {
    let name = of_model(model);
    let bare = without_gateway(&name);
    let is_date =
        |date: &str| matches!(date.len(), 6 | 8) && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    let undated = bare.rsplit_once("-20").filter(|(_, date)| is_date(date)).map_or(bare, |(model, _)| model);
    [name.as_str(), bare, undated].into_iter().find_map(|name| row(table, name))
}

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

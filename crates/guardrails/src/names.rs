//! The words by which a reply and a record can be seen to speak of the same thing, in any language.

use crate::language::is_everyday;
use crate::tokens::{Kind, Token};

/// Enough letters to tell words apart, and few enough that their endings do not.
const STEM: usize = 5;

pub fn of(tokens: &[Token]) -> impl Iterator<Item = String> {
    tokens.iter().filter_map(name)
}

pub fn name(token: &Token) -> Option<String> {
    match token.kind {
        Kind::Word if !is_everyday(&token.folded) => stem(&token.folded),
        Kind::Number if token.in_code => Some(token.folded.clone()),
        _ => None,
    }
}

pub fn stem(word: &str) -> Option<String> {
    stem_of(word).map(str::to_owned)
}

pub fn stem_of(word: &str) -> Option<&str> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    let end = singular.char_indices().nth(STEM).map_or(singular.len(), |(at, _)| at);
    let stem = word.chars().nth(2).and(singular.get(..end))?;
    // "Hemden" and "flores" are the plurals of shorter words.
    Some(stem.strip_suffix('e').filter(|shorter| shorter.chars().count() == STEM - 1).unwrap_or(stem))
}

//! Tenants' own phrases and route keywords, compared without regard to case, accents or punctuation.

use crate::fold::{fold, words};

/// Whether any of the phrases stands in the text as whole words. A phrase with no words matches nothing.
pub fn contains(text: &str, phrases: &[String]) -> bool {
    if phrases.is_empty() {
        return false;
    }
    let text = spaced(text);
    phrases.iter().map(|phrase| spaced(phrase)).any(|phrase| phrase != " " && text.contains(&phrase))
}

/// Whether two texts are the same words.
pub fn same(a: &str, b: &str) -> bool {
    match (spaced(a), spaced(b)) {
        (wordless, _) if wordless == " " => a.trim() == b.trim(),
        (a, b) => a == b,
    }
}

/// The folded words with a space on both sides of each, so that a substring search respects their boundaries.
fn spaced(text: &str) -> String {
    words(&fold(text)).fold(String::from(" "), |spaced, word| spaced + word + " ")
}

//! Tenants' own phrases and route keywords, compared without regard to case, accents or punctuation.

use crate::fold::{fold, words};

/// Whether any of the phrases stands in the text as whole words. A phrase with no words matches nothing.
pub fn contains(text: &str, phrases: &[String]) -> bool {
    if phrases.is_empty() || text.is_empty() {
        return false;
    }
    let text = spaced(text);
    let mut phrases: Vec<_> = phrases.iter().map(|phrase| spaced(phrase)).filter(|phrase| phrase != " ").collect();
    phrases.sort_unstable();
    // With none left that starts another, only the last that sorts before a text can start it.
    phrases.dedup_by(|longer, shorter| longer.starts_with(shorter.as_str()));
    text.match_indices(' ').filter_map(|(at, _)| text.get(at..)).any(|rest| {
        let before = phrases.partition_point(|phrase| phrase.as_str() <= rest).checked_sub(1);
        before.and_then(|at| phrases.get(at)).is_some_and(|phrase| rest.starts_with(phrase))
    })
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

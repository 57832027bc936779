//! Reading dates, times and references out of replies and tool calls, and comparing them.

mod calendar;
mod facts;
mod mentions;
mod records;

pub use facts::{Facts, Fit, Side};
pub use mentions::{Details, labelled_references};
pub use records::{Record, own_records, reported_records};

use crate::fold::{fold, words};

/// The words of a key, a slug or a status: `startTime`, `start_time` and `start.time` are the same.
fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.push(letter);
    }
    words(&fold(&spaced)).map(str::to_owned).collect()
}

/// Whether a word is in a space-separated list, where `stem*` stands for any word that starts so.
fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| entry.strip_suffix('*').map_or(entry == word, |stem| word.starts_with(stem)))
}

fn any_listed(list: &str, words: &[String]) -> bool {
    words.iter().any(|word| listed(list, word))
}

/// A reference with its punctuation and case removed.
fn squashed(reference: &str) -> String {
    words(&fold(reference)).collect()
}

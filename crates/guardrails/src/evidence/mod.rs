//! Reading dates, times and references out of replies and tool calls, and comparing them.

mod calendar;
mod facts;
mod mentions;
mod records;
mod statuses;

use std::cell::RefCell;

pub use calendar::{Day, Time};
pub use facts::{Facts, Fit, Side, TIME_KEY, is_identifier_key, moments};
pub use mentions::{Details, Mention, mentions, references};
pub use records::{Record, own_records, reported_records, told_record};
pub use statuses::FREE;

use crate::fold::{fold, words};
use crate::hash::Table;

/// The words of a key, a slug or a status: `startTime`, `start_time` and `start.time` are the same.
pub fn name_words(name: &str) -> Vec<String> {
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
pub fn listed(list: &'static str, word: &str) -> bool {
    type ByInitial = [Vec<&'static str>; 32];
    thread_local! {
        /// Every key and word of the evidence is looked up in many lists, so each is split once.
        static SPLIT: RefCell<Table<(usize, usize), Box<ByInitial>>> = RefCell::default();
    }
    let initial = |word: &str| word.bytes().next().map_or(0, |letter| usize::from(letter % 32));
    SPLIT.with_borrow_mut(|split| {
        let entries = split.entry((list.as_ptr().addr(), list.len())).or_insert_with(|| {
            let entries = |wanted| list.split_ascii_whitespace().filter(|entry| initial(entry) == wanted).collect();
            Box::new(std::array::from_fn(entries))
        });
        let mut alike = entries.get(initial(word)).into_iter().flatten();
        alike.any(|entry| entry.strip_suffix('*').map_or(*entry == word, |stem| word.starts_with(stem)))
    })
}

pub fn any_listed(list: &'static str, words: &[String]) -> bool {
    words.iter().any(|word| listed(list, word))
}

/// A reference with its punctuation and case removed.
pub fn squashed(reference: &str) -> String {
    words(&fold(reference)).collect()
}

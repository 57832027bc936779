//! What text is indexed by: the runs of four characters in each word, counting its two ends.
//!
//! They need no stemmer or language, and forgive typing errors. A term's number is a stored format.

use std::sync::LazyLock;

use recado_guardrails::fold;
use rustc_hash::FxHashSet;

/// Never negative.
pub type Term = i64;

const GRAM: usize = 4;

/// Of folded text. `m8x40` has four, so that it is found however it is spaced, and each ideograph is one.
pub fn words(folded: &str) -> impl Iterator<Item = &str> {
    fold::words(folded).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let is_ideograph = |letter: char| matches!(letter, '\u{3040}'..='\u{9fff}');
            let first = rest.chars().next()?;
            let ends = |&(_, next): &(usize, char)| {
                next.is_ascii_digit() != first.is_ascii_digit() || is_ideograph(next) || is_ideograph(first)
            };
            let word;
            (word, rest) = rest.split_at(rest.char_indices().skip(1).find(ends).map_or(rest.len(), |(at, _)| at));
            Some(word)
        })
    })
}

/// In order.
pub fn of_word(word: &str) -> impl Iterator<Item = Term> {
    let mut window = [' '; GRAM];
    // A word of one letter fills no window, and has its last.
    let unfilled = if word.chars().nth(1).is_some() { GRAM - 2 } else { 1 };
    let windows = word.chars().chain([' ']).map(move |letter| {
        window = [window[1], window[2], window[3], letter];
        window
    });
    windows.skip(unfilled).map(|window| {
        let fnv = |hash: u64, letter: char| (hash ^ u64::from(letter)).wrapping_mul(0x100_0000_01b3);
        (window.into_iter().fold(0xcbf2_9ce4_8422_2325, fnv) & ((1 << 47) - 1)) as Term
    })
}

pub fn of_text(folded: &str) -> impl Iterator<Item = Term> {
    words(folded).flat_map(of_word)
}

/// Whether a folded word says nothing of a question's subject. Ranking does not ask: only deciding what is a gap does.
pub fn is_everyday(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("everyday.txt").split_whitespace().collect());
    WORDS.contains(word)
}

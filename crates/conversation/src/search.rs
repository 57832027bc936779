//! The words that a thread is found by, and those that a search looks for.

use std::collections::HashSet;

use recado_channels::Kind;
use recado_guardrails::fold::{fold, words};
use recado_types::conversation::Contact;

const WORD_BYTES: usize = 40;
/// Of one thread's different words. Past it, those said longest ago go.
const MOST_BYTES: usize = 256 << 10;
const FEWEST_DIGITS: usize = 3;

/// A thread matches if its phone holds one of `numbers`, or if each of `words` begins one of its own.
#[derive(Debug, Default, PartialEq)]
pub struct Search {
    pub numbers: Vec<String>,
    pub words: Vec<String>,
}

impl Search {
    pub fn read(typed: &str) -> Self {
        let folded = fold(typed);
        let mut numbers = Vec::new();
        let digits = String::from_iter(folded.chars().filter(char::is_ascii_digit));
        if !folded.contains(char::is_alphabetic) && digits.len() >= FEWEST_DIGITS {
            // A dialling prefix is no part of the number, but the zeros of a number's end are.
            let national = digits.trim_start_matches('0');
            numbers.extend((national.len() > 5).then(|| national.to_owned()));
            numbers.extend([(Kind::WhatsApp.rules().contact_key)(&folded), Some(digits.clone())].into_iter().flatten());
            numbers.extend(without_mobile_prefix(national));
        }
        Self { numbers, words: split(&folded).map(str::to_owned).collect() }
    }
}

pub fn is_part_of_a_number(word: &str) -> bool {
    word.len() >= FEWEST_DIGITS && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Argentines dial 15 before a mobile's own six to eight digits, which with the area code make ten.
fn without_mobile_prefix(national: &str) -> Vec<String> {
    match national.strip_prefix("15") {
        Some(own) if (6..=8).contains(&own.len()) => vec![own.to_owned()],
        _ if national.len() == 12 => Vec::from_iter((Kind::WhatsApp.rules().contact_key)(&format!("54{national}"))),
        _ => Vec::new(),
    }
}

/// Each spelling of the phone number, with a space before it.
pub fn numbers_of(channel: Kind, contact: &Contact) -> String {
    let phone = Contact { phone: contact.phone.clone(), ..Contact::UNKNOWN };
    contact
        .phone
        .iter()
        .chain(&contact.claimed_phone)
        .cloned()
        .chain(channel.keys(&phone))
        .map(|number| format!(" {number}"))
        .collect()
}

/// Adds the texts' words to `known`. Each stands once, with a space before it, and the last said comes last.
pub fn add_words(known: &str, texts: &[String]) -> String {
    let folded = Vec::from_iter(texts.iter().map(|text| fold(text)));
    let all = Vec::from_iter(known.split(' ').skip(1).chain(folded.iter().flat_map(|text| split(text))));
    let (mut seen, mut bytes) = (HashSet::new(), 0);
    let newest = all.into_iter().rev().filter(|word| seen.insert(*word)).take_while(|word| {
        bytes += word.len() + 1;
        bytes <= MOST_BYTES
    });
    Vec::from_iter(newest).into_iter().rev().flat_map(|word| [" ", word]).collect()
}

/// In scripts that leave no space between words, each character is one.
fn split(folded: &str) -> impl Iterator<Item = &str> {
    let is_unspaced = |letter: char| matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let parts = words(folded).flat_map(move |word| word.split(is_unspaced).chain(word.matches(is_unspaced)));
    parts.filter(|part| !part.is_empty()).map(|part| part.split_at(part.floor_char_boundary(WORD_BYTES)).0)
}

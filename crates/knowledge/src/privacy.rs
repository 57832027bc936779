//! Takes a customer's name, numbers and addresses out of a gap. A person still reads what is left.

use std::ops::Range;

use recado_guardrails::fold::fold;
use recado_types::conversation::Contact;

use crate::terms;

pub const LEFT_OUT: &str = "[…]";
/// With fewer it is a price, a size or a year.
const IDENTIFYING_DIGITS: usize = 7;
/// The same number is written with and without its prefixes.
const LAST_DIGITS: usize = 7;
/// Capitalised words after one of these are a name.
const BEFORE_A_NAME: [&str; 27] = [
    "soy", "llamo", "llama", "nombre", "sr", "sra", "senor", "senora", "paciente", "cliente", "clienta", "sou",
    "chamo", "nome", "senhor", "senhora", "am", "im", "name", "mr", "mrs", "ms", "patient", "customer", "heisse",
    "herr", "frau",
];

/// What is known to be one customer's.
pub struct Details {
    /// Folded words, and the last digits of numbers.
    known: Vec<String>,
}

impl Details {
    /// `written` is what the customer wrote, and what the agent asked for them.
    pub fn of(contact: &Contact, written: &[&str]) -> Self {
        let name = fold(contact.name.as_deref().unwrap_or_default());
        let is_name = |word: &&str| word.chars().count() > 1 && !terms::is_everyday(word);
        let mut known = Vec::from_iter(terms::words(&name).filter(is_name).map(str::to_owned));
        for text in written.iter().copied().chain(contact.phone.as_deref()) {
            known.extend(spans(text).into_iter().filter(|span| span.is_personal).map(|span| span.key));
        }
        Self { known }
    }

    /// The business's own phone or address stays, unless the customer wrote it too.
    pub fn remove_from(&self, text: &str) -> String {
        let (mut kept, mut at) = (String::new(), 0);
        for Span { place, .. } in spans(text).into_iter().filter(|span| self.known.contains(&span.key)) {
            if at == 0 || !text[at..place.start].trim().is_empty() {
                kept.extend([&text[at..place.start], LEFT_OUT]);
            }
            at = place.end;
        }
        kept + &text[at..]
    }
}

struct Span {
    place: Range<usize>,
    key: String,
    /// By its form alone.
    is_personal: bool,
}

/// Each word, long number and e-mail address.
fn spans(text: &str) -> Vec<Span> {
    let (mut spans, mut at, mut expects_name) = (Vec::new(), 0, false);
    while let Some(start) = text[at..].find(|mark: char| mark.is_alphanumeric() || mark == '+').map(|gap| at + gap) {
        let (gap, rest) = (&text[at..start], &text[start..]);
        let run = |is_inside: fn(char) -> bool| {
            let length = rest.char_indices().take(80).take_while(|(_, mark)| is_inside(*mark)).last();
            let run = &rest[..length.map_or(0, |(at, mark)| at + mark.len_utf8())];
            run.trim_end_matches(|mark: char| !mark.is_alphanumeric())
        };
        let address = run(|mark| mark.is_alphanumeric() || "@.+-_".contains(mark));
        let number = run(|mark| mark.is_ascii_digit() || "+-./() ".contains(mark));
        let digits = String::from_iter(number.chars().filter(char::is_ascii_digit));
        let is_price = gap.trim_end().ends_with(['$', '€', '£']);
        let (found, key, is_personal) = if address.contains('@') {
            (address, fold(address), true)
        } else if digits.len() >= IDENTIFYING_DIGITS && !is_price {
            (number, digits[digits.len() - LAST_DIGITS..].to_owned(), true)
        } else {
            let word = if is_price && !number.is_empty() { number } else { run(char::is_alphanumeric) };
            let key = fold(word);
            let is_name = expects_name && word.starts_with(char::is_uppercase) && !terms::is_everyday(&key);
            (word, key, is_name && !gap.contains([',', '?', '!', '\n']))
        };
        let goes_on =
            matches!(key.as_str(), "is" | "es" | "e" | "ist") || is_personal && found.starts_with(char::is_uppercase);
        expects_name = BEFORE_A_NAME.contains(&key.as_str()) || expects_name && goes_on;
        at = start + found.len().max(1);
        spans.push(Span { place: start..at, key, is_personal });
    }
    spans
}

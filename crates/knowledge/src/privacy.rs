//! Takes a customer's name, numbers and addresses out of a gap. A person still reads what is left.

use std::collections::HashSet;
use std::ops::Range;

use recado_guardrails::fold::fold;
use recado_types::conversation::Contact;

use crate::terms;

pub const LEFT_OUT: &str = "[…]";
/// With fewer it is a price, a size or a year.
const IDENTIFYING_DIGITS: usize = 7;
/// The same number is written with and without its prefixes.
const LAST_DIGITS: usize = 7;
/// A capitalised word after one of these is a name.
const TITLES: &str = "llamo llama nombre sr sra senor senora chamo nome senhor senhora name mr mrs ms heisse herr frau";
/// After these it may be "Vegan", so it takes two.
const INTRODUCTIONS: &str = "soy sou am im bin paciente cliente clienta patient customer";
const NAME_WORDS: usize = 3;
const CURRENCY_SIGNS: [char; 3] = ['$', '€', '£'];

/// What is known to be one customer's.
pub struct Details {
    /// Folded words, and the last digits of numbers.
    known: HashSet<String>,
}

impl Details {
    /// `written` is what the customer wrote, and what the agent asked for them.
    pub fn of(contact: &Contact, written: &[&str]) -> Self {
        let name = fold(contact.name.as_deref().unwrap_or_default());
        let is_name = |word: &&str| word.chars().count() > 1 && !terms::is_everyday(word);
        let mut known = HashSet::from_iter(terms::words(&name).filter(is_name).map(str::to_owned));
        let texts = Vec::from_iter(
            written.iter().copied().chain(contact.phone.as_deref()).chain(contact.claimed_phone.as_deref()).map(spans),
        );
        let mut introduced = HashSet::new();
        for spans in &texts {
            known.extend(spans.iter().filter(|span| span.is_personal).map(|span| span.key.clone()));
            for (at, lead) in spans.iter().enumerate() {
                let [is_title, introduces] =
                    [TITLES, INTRODUCTIONS].map(|words| words.split(' ').any(|word| word == lead.key));
                let after = spans[at + 1..]
                    .iter()
                    .take(NAME_WORDS + 1)
                    .skip_while(|span| matches!(span.key.as_str(), "is" | "es" | "e" | "ist"));
                let after = after.take_while(|span| (is_title || introduces) && !span.follows_a_pause);
                introduced.extend(after.clone().map(|span| span.key.as_str()));
                known.extend(after.take_while(|span| is_title && span.is_capitalised).map(|span| span.key.clone()));
            }
        }
        // Customers type names in lower case, and the agent does not.
        let is_full_name =
            |pair: &&[Span]| pair.iter().all(|span| span.is_capitalised && introduced.contains(span.key.as_str()));
        known.extend(
            texts.iter().flat_map(|spans| spans.windows(2)).filter(is_full_name).flatten().map(|span| span.key.clone()),
        );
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
    is_capitalised: bool,
    follows_a_pause: bool,
}

/// Each word, long number and e-mail address.
fn spans(text: &str) -> Vec<Span> {
    let (mut spans, mut at) = (Vec::new(), 0);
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
        let (found, key, is_personal) = if address.contains('@') {
            (address, fold(address), true)
        } else if digits.len() < IDENTIFYING_DIGITS {
            (run(char::is_alphanumeric), fold(run(char::is_alphanumeric)), false)
        } else if is_price_or_date(gap, number, &rest[number.len()..]) {
            (number, number.to_owned(), false)
        } else {
            (number, digits[digits.len() - LAST_DIGITS..].to_owned(), true)
        };
        let is_capitalised = found.starts_with(char::is_uppercase) && !terms::is_everyday(&key);
        // The stop of "Sra." ends nothing.
        let ends_a_sentence = gap.contains('.') && spans.last().is_some_and(|last: &Span| last.key.len() > 3);
        let follows_a_pause = ends_a_sentence || gap.contains([',', '?', '!', '\n']);
        at = start + found.len().max(1);
        spans.push(Span { place: start..at, key, is_personal, is_capitalised, follows_a_pause });
    }
    spans
}

/// A tyre's size is written like a date.
fn is_price_or_date(before: &str, number: &str, after: &str) -> bool {
    let groups = Vec::from_iter(number.split(['/', '-', '.', ' ']).map(str::len));
    let is_date = matches!(groups[..], [1 | 2, 1 | 2, 4] | [4, 2, 2]) && !number.contains(' ')
        || groups[..] == [3, 2, 2] && number.contains('/');
    is_date
        || number.ends_with(".000")
        || before.trim_end().ends_with(CURRENCY_SIGNS)
        || after.trim_start().starts_with(CURRENCY_SIGNS)
}

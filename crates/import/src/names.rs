//! Names that every model vendor accepts, and descriptions of a bounded length.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Keeps letters, digits and `also`. Accents go, and a run of anything else becomes one underscore.
pub fn legal(name: &str, also: &str, max_length: usize) -> String {
    let letters: String = name.chars().take(4 * max_length).nfkd().filter(|c| !is_combining_mark(*c)).collect();
    let words = letters.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && !also.contains(c));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(max_length);
    name
}

/// One that every vendor takes for an argument, with room for a suffix within their 64 characters.
pub fn argument_name(written: &str) -> String {
    let name = legal(written, "", 52);
    if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { name } else { format!("arg{name}") }
}

/// Hands out each name once, numbering those that come again.
#[derive(Default)]
pub struct Names(HashMap<String, usize>);

impl Names {
    pub fn claim(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        while self.0.contains_key(&name) {
            let uses = self.0.entry(wanted.clone()).or_default();
            *uses += 1;
            name = format!("{wanted}_{uses}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

/// Trimmed, with Unix line ends, and cut after a word if it is too long.
pub fn shorten(text: &str, max_chars: usize) -> String {
    let mut chars = text.chars().take(2 * max_chars + 2).filter(|c| !matches!(c, '\r' | '\0'));
    let start: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_none() {
        return start.trim().to_owned();
    }
    let words = start.rsplit_once(char::is_whitespace).map(|(words, _)| words);
    format!("{}…", words.filter(|words| words.len() > start.len() / 2).unwrap_or(&start).trim())
}

/// `petId` and `pet_id` both give `Pet id`.
pub fn in_words(name: &str) -> String {
    let (mut words, mut after_lower) = (String::new(), false);
    for c in name.chars().take(200) {
        if (!c.is_alphanumeric() || (after_lower && c.is_uppercase())) && !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
        match c.is_alphanumeric() {
            true if words.is_empty() => words.extend(c.to_uppercase()),
            true => words.extend(c.to_lowercase()),
            false => {}
        }
        after_lower = c.is_lowercase();
    }
    if words.is_empty() { "A value".into() } else { words.trim_end().into() }
}

/// Leaves out what is blank or said twice.
pub fn join_sentences(first: &str, second: &str) -> String {
    match () {
        () if second.is_empty() => first.into(),
        () if second.starts_with(first.trim_end_matches('.')) => second.into(),
        () if first.ends_with(['.', '!', '?', '…', ':']) => format!("{first} {second}"),
        () => format!("{first}. {second}"),
    }
}

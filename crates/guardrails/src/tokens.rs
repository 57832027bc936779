//! Text as words, numbers and the punctuation that bounds clauses.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::fold::{fold, is_emoji, is_invisible};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// Digits, with any separators between them: `10:30`, `39.5`, `9/3`.
    Number,
    /// Ends a clause: a comma, colon, bracket, dash or emoji.
    Pause,
    /// Ends a sentence or a line.
    Stop,
}

#[derive(Debug)]
pub struct Token {
    pub kind: Kind,
    pub folded: String,
    /// The lower-case word, if it has accents: they tell "reservé" from "reserve".
    pub accented: Option<String>,
    /// Where it starts in the text, in bytes.
    pub offset: usize,
}

impl Token {
    pub fn is_mark(&self) -> bool {
        matches!(self.kind, Kind::Pause | Kind::Stop)
    }
}

/// A full stop after one of these ends no sentence.
const ABBREVIATIONS: &[&str] = &[
    "dr", "dra", "sr", "sra", "srta", "lic", "prof", "av", "avda", "mr", "mrs", "ms", "nr", "nro", "num", "ref", "cod",
    "tel", "aprox", "ca", "hr", "fr", "a", "p", "st",
];

pub fn tokenize(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let length = match first {
            '0'..='9' => number_length(rest),
            _ if first.is_alphabetic() && !is_emoji(first) => word_length(rest),
            _ => first.len_utf8(),
        };
        let Some((piece, after)) = rest.split_at_checked(length) else { break };
        rest = after;
        let (kind, folded) = match first {
            '0'..='9' => (Kind::Number, piece.replace(',', ".")),
            '.' if !ends_sentence(tokens.last(), after) => continue,
            '.' | '!' | '\n' | ';' => (Kind::Stop, piece.to_owned()),
            '?' | '¿' => (Kind::Stop, piece.to_owned()),
            '-' if !after.starts_with(' ') => continue,
            ',' | ':' | '(' | ')' | '-' | '–' | '—' | '…' | '•' | '|' | '¡' => (Kind::Pause, piece.to_owned()),
            _ if is_emoji(first) => (Kind::Pause, piece.to_owned()),
            _ if first.is_alphabetic() => (Kind::Word, fold(&piece.replace(is_apostrophe, ""))),
            _ => continue,
        };
        let accented = (kind == Kind::Word && !piece.is_ascii()).then(|| piece.to_lowercase().nfc().collect());
        tokens.push(Token { kind, folded, accented, offset });
    }
    tokens
}

fn is_apostrophe(letter: char) -> bool {
    matches!(letter, '\'' | '’' | '´' | '`')
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !(c.is_alphabetic() || is_combining_mark(c) || is_invisible(c) || is_apostrophe(c)))
        .unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    text.bytes()
        .enumerate()
        .position(|(at, byte)| !(digit_at(at) || b":.,/".contains(&byte) && digit_at(at + 1)))
        .unwrap_or(text.len())
}

fn ends_sentence(before: Option<&Token>, after: &str) -> bool {
    // Inside an address, or "s.o.s".
    if after.starts_with(|next: char| next.is_alphanumeric()) {
        return false;
    }
    let next_word = after.get(1..).unwrap_or_default();
    !before.is_some_and(|before| match before.kind {
        Kind::Word => ABBREVIATIONS.contains(&before.folded.as_str()),
        // A German ordinal: "3. März um 14 Uhr", "am 12.03. um".
        Kind::Number => {
            const MONTHS: [&str; 12] =
                ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"];
            next_word.starts_with(char::is_lowercase) || MONTHS.iter().any(|month| next_word.starts_with(month))
        }
        _ => false,
    })
}

//! Text as words, numbers and the punctuation that bounds clauses.

use std::ops::Range;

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
    /// A number that is part of a code or an address, such as `R-88`.
    pub in_code: bool,
    /// A number with a currency's sign or a percent sign beside it.
    pub has_sign: bool,
    /// A number that a dash joins to the next, as in `2-3`.
    pub opens_range: bool,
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
            _ if first.is_alphabetic() && !piece.contains(is_apostrophe) => (Kind::Word, fold(piece)),
            _ if first.is_alphabetic() => (Kind::Word, fold(&piece.replace(is_apostrophe, ""))),
            _ => continue,
        };
        let accented = (kind == Kind::Word && !piece.is_ascii()).then(|| piece.to_lowercase().nfc().collect());
        let before = text.get(..offset).unwrap_or_default();
        let in_code = kind == Kind::Number && !piece.contains(':') && continues_code(before);
        let has_sign = kind == Kind::Number && (sign_before(before) || sign_after(after).is_some());
        let opens_range = kind == Kind::Number
            && after.strip_prefix(['-', '–']).is_some_and(|end| end.starts_with(|next: char| next.is_ascii_digit()));
        tokens.push(Token { kind, folded, accented, offset, in_code, has_sign, opens_range });
    }
    tokens
}

/// The ranges of the tokens' sentences and lines, each with the stop that ends it.
pub fn sentences(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    tokens.split_inclusive(|token| token.kind == Kind::Stop).map(move |sentence| {
        start += sentence.len();
        start - sentence.len()..start
    })
}

fn continues_code(before: &str) -> bool {
    let before = before.strip_suffix(['-', '_']).map_or(before, |lead| {
        // "9h-18h" is a range.
        if lead.trim_end_matches(char::is_alphabetic).ends_with(|c: char| c.is_ascii_digit())
            && lead.ends_with(['h', 'm', 's'])
        {
            ""
        } else {
            lead
        }
    });
    before.ends_with(|last: char| last.is_alphabetic() || last == '#')
}

pub fn is_currency_sign(sign: char) -> bool {
    matches!(sign, '$' | '£' | '¥' | '¢' | '฿' | '\u{20a0}'..='\u{20c0}')
}

fn sign_before(before: &str) -> bool {
    let lead = before.strip_suffix(is_gap).unwrap_or(before).trim_end_matches('*');
    // In "20 € 3 veces" the sign is the 20's.
    let is_taken = |lead: &str| lead.strip_suffix(is_gap).unwrap_or(lead).ends_with(|c: char| c.is_ascii_digit());
    lead.ends_with("S/")
        || lead.strip_suffix(is_currency_sign).is_some_and(|rest| lead.len() == before.len() || !is_taken(rest))
}

/// The currency's or percent sign that follows a number.
pub fn sign_after(after: &str) -> Option<char> {
    let mut rest = after.strip_prefix(is_gap).unwrap_or(after).chars();
    let sign = rest.next().filter(|sign| is_currency_sign(*sign) || *sign == '%')?;
    // In "2 $15" the sign is the 15's.
    let leads = rest.as_str().trim_start_matches(is_gap).starts_with(|next: char| next.is_ascii_digit());
    (sign == '%' || !leads).then_some(sign)
}

pub fn is_gap(letter: char) -> bool {
    matches!(letter, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}')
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
    // Inside an address or "s.o.s", or after a short form: "Sa., 16.01., um 18 Uhr".
    if after.starts_with(|next: char| next.is_alphanumeric() || next == ',') {
        return false;
    }
    let next_word = after.get(1..).unwrap_or_default();
    !before.is_some_and(|before| match before.kind {
        // "9 p.m. on Friday".
        Kind::Word if before.folded == "m" => next_word.starts_with(char::is_lowercase),
        Kind::Word => ABBREVIATIONS.contains(&before.folded.as_str()),
        // A German ordinal: "3. März um 14 Uhr", "am 12.03. um".
        Kind::Number => {
            const MONTHS: [&str; 13] =
                ["Jan", "Jän", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"];
            next_word.starts_with(char::is_lowercase) || MONTHS.iter().any(|month| next_word.starts_with(month))
        }
        _ => false,
    })
}

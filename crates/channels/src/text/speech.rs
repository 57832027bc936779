//! A text as one line for a speech engine, which would read out any sign that is left in it.

use recado_types::one_line;
use unicode_segmentation::UnicodeSegmentation;

use super::markup::{self, Style};

/// Stands for an address. It is a word in all four languages.
const ONLINE: &str = "online";
/// These lead to an address, and go with it.
const LEADS: &str = "at on in to via en a em no na unter auf bei über";
const DOMAINS: &str = "com org net info io app co me ly gl link page site online shop store health clinic \
    es ar mx cl pe uy br pt de at ch uk us eu";
const BULLETS: [char; 9] = ['-', '+', '*', '•', '◦', '▪', '–', '—', '>'];

pub fn speakable(markdown: &str) -> String {
    let plain = without_references(&without_tags(&markup::convert(markdown, Style::Spoken)));
    let plain = html_escape::decode_html_entities(&plain);
    let lines = Vec::from_iter(plain.lines().map(spoken_line).filter(|line| line.contains(char::is_alphanumeric)));
    let mut speech = String::new();
    for line in lines {
        if speech.ends_with(|last: char| !".,;:!?…".contains(last)) {
            speech.push('.');
        }
        speech.extend((!speech.is_empty()).then_some(' '));
        speech += &line;
    }
    speech
}

fn without_tags(text: &str) -> String {
    let mut parts = text.split('<');
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_tag = |tag: &str| {
            let name = tag.trim_matches('/').split(' ').next().unwrap_or_default();
            name.starts_with("!--")
                || name.starts_with(char::is_alphabetic) && name.chars().all(|letter| letter.is_ascii_alphanumeric())
        };
        match part.split_once('>').filter(|(tag, _)| is_tag(tag)) {
            Some(("/p" | "/li" | "/div" | "br" | "br/" | "br /" | "hr" | "hr/" | "hr /", rest)) => {
                kept.extend(["\n", rest])
            }
            Some((_, rest)) => kept += rest,
            None => kept.extend(["<", part]),
        }
    }
    kept
}

/// Brackets go, and with them the mark of a footnote or a source, and a line that only gives such a mark's address.
fn without_references(text: &str) -> String {
    let mut parts = text.split('[');
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (inside, rest) = part.split_once(']').unwrap_or(("", part));
        let is_mark = inside.starts_with('^') || inside.len() <= 2 && !inside.contains(char::is_uppercase);
        match rest.strip_prefix(':').map(|note| note.trim_start_matches(' ')) {
            Some(note) if note.starts_with("http") => kept += note.trim_start_matches(|sign: char| sign != '\n'),
            Some(note) if is_mark => kept += note,
            _ if is_mark => kept += rest,
            _ => kept.extend([inside, rest]),
        }
    }
    kept
}

fn spoken_line(line: &str) -> String {
    let line = one_line(&String::from_iter(line.graphemes(true).map(spoken_sign)));
    let is_layout = |word: &&str| word.chars().all(|sign| BULLETS.contains(&sign) || sign == '#');
    let mut words: Vec<String> = Vec::new();
    for word in line.split(' ').skip_while(is_layout).filter(|word| !word.is_empty()) {
        let bare = word.trim_matches(|sign: char| !sign.is_alphanumeric());
        let ending = word.split_at(word.trim_end_matches(['.', ',', ';', ':', '!', '?']).len()).1;
        if is_address(bare) {
            words.pop_if(|lead| LEADS.split(' ').any(|known| known == lead));
            words.pop_if(|last| last == ONLINE);
            words.push(format!("{ONLINE}{ending}"));
        } else if let Some(last) = words.last_mut().filter(|_| word == ending || matches!(word, "|" | "·")) {
            last.push_str(if word == ending { word } else { "," });
        } else if is_spoken_sign(words.last(), word) {
            words.push(word.to_owned());
        } else {
            words.push(word.trim_matches(['*', '_', '~']).replace("**", ""));
        }
    }
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

/// As in `*123#`, `4 * 12` and `~20`, where the sign is no leftover of Markdown.
fn is_spoken_sign(before: Option<&String>, word: &str) -> bool {
    let is_digit = |sign: char| sign.is_ascii_digit();
    match word.strip_prefix(['*', '~']) {
        Some("") => before.is_some_and(|before| before.ends_with(is_digit)),
        rest => rest.is_some_and(|rest| rest.starts_with(is_digit)),
    }
}

fn spoken_sign(grapheme: &str) -> &str {
    let is_picture = |sign: char| {
        matches!(sign, '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{23ff}' | '\u{2500}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}'
            | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}')
    };
    match grapheme.strip_suffix('\u{20e3}') {
        Some(key) => key.trim_end_matches('\u{fe0f}'),
        None if grapheme == "`" => "",
        None if grapheme.contains(is_picture) => " ",
        None => grapheme,
    }
}

fn is_address(word: &str) -> bool {
    let host = word.split(['/', '?']).next().unwrap_or_default();
    let is_host = host.rsplit_once('.').is_some_and(|(name, domain)| {
        name.contains(char::is_alphabetic) && DOMAINS.split_whitespace().any(|known| known == domain)
    });
    word.contains("://") || word.starts_with("www.") || is_host && !host.contains('@')
}

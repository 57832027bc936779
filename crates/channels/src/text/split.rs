//! Cutting a long text where a reader would.

use unicode_segmentation::UnicodeSegmentation;

use super::length;

/// The longest message.
#[derive(Clone, Copy)]
pub enum Limit {
    /// Of UTF-16.
    Units(usize),
    /// Of UTF-8.
    Bytes(usize),
}

impl Limit {
    pub fn allows(self, text: &str) -> bool {
        self.prefix(text, 0).len() == text.len()
    }

    fn prefix(self, text: &str, more: usize) -> &str {
        match self {
            Self::Units(most) => length::prefix(text, most + more),
            Self::Bytes(most) => text.split_at(text.floor_char_boundary(most + more)).0,
        }
    }
}

/// From the worst place to cut to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    Grapheme,
    Word,
    Sentence,
    Line,
    Paragraph,
}

/// Parts that each fit one message. A text that fits is unchanged; otherwise only the white space at a cut is dropped.
pub fn split(text: &str, limit: Limit) -> Vec<String> {
    let mut parts = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (part, after) = rest.split_at_checked(first_part_length(rest, limit)).unwrap_or((rest, ""));
        if !part.trim().is_empty() {
            parts.push(part.to_owned());
        }
        rest = skip_blank(after);
    }
    parts
}

fn first_part_length(text: &str, limit: Limit) -> usize {
    let fitting = limit.prefix(text, 0).len();
    if fitting == text.len() {
        return fitting;
    }
    // Whether the limit itself falls on a break depends on what follows it.
    let window = limit.prefix(text, 4);
    let usable = breaks(window).into_iter().filter(|(_, at)| (1..=fitting).contains(at));
    // Every message is billed, so a paragraph's end is not worth leaving half of one empty.
    let best = usable.map(|(kind, at)| (if at < fitting / 2 { kind.min(Break::Word) } else { kind }, at)).max();
    // No break at all means a single grapheme longer than a message.
    best.map_or(fitting, |(_, at)| at)
}

/// Every offset at which a part could end. A run of white space counts once, at its start.
fn breaks(text: &str) -> Vec<(Break, usize)> {
    let mut breaks: Vec<(Break, usize)> = Vec::new();
    let (mut previous, mut newlines) = ("", 0);
    for (at, grapheme) in text.grapheme_indices(true) {
        let after_blank = at > 0 && is_blank(previous);
        if !after_blank {
            // `1.` starts a list item rather than ending a sentence.
            let numbered = text.get(..at).and_then(|before| before.strip_suffix('.')).is_some_and(ends_in_digit);
            let kind = match previous {
                "。" | "！" | "？" => Break::Sentence,
                _ if !is_blank(grapheme) => Break::Grapheme,
                "." | "!" | "?" | "…" if !numbered => Break::Sentence,
                _ => Break::Word,
            };
            breaks.push((kind, at));
            newlines = 0;
        }
        if let Some((kind, _)) = breaks.last_mut().filter(|_| grapheme.ends_with('\n')) {
            newlines += 1;
            *kind = if newlines > 1 { Break::Paragraph } else { Break::Line };
        }
        previous = grapheme;
    }
    breaks
}

fn is_blank(grapheme: &str) -> bool {
    grapheme.trim().is_empty()
}

fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}

/// Like `trim_start`, but a space that carries a combining mark is part of a character and stays.
fn skip_blank(text: &str) -> &str {
    let trimmed = text.trim_start();
    let last_blank = text.strip_suffix(trimmed).and_then(|blank| blank.char_indices().next_back());
    match (last_blank, trimmed.chars().next()) {
        (Some((at, blank)), Some(next)) if String::from_iter([blank, next]).graphemes(true).count() == 1 => {
            text.get(at..).unwrap_or(trimmed)
        }
        _ => trimmed,
    }
}

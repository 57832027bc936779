//! Reading the JSON of other servers, which may hold half of an emoji that they cut in two.

pub mod loose;
pub mod placeholders;

use serde_json::Value;

const MAX_DEPTH: usize = 64;
const REPLACEMENT_ESCAPE: &str = "\\ufffd";

/// Parses a document in which one odd value must not make the rest unreadable.
pub fn parse(body: &[u8]) -> serde_json::Result<Value> {
    let text = String::from_utf8_lossy(body);
    let text = text.trim_start_matches('\u{feff}');
    if is_plain(text) { serde_json::from_str(text) } else { serde_json::from_str(&mend(text)) }
}

/// Nothing in it can need mending.
fn is_plain(json: &str) -> bool {
    let openings = json.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count();
    openings <= MAX_DEPTH && !json.contains('\0') && !json.contains("\\u")
}

/// Drops NUL, which Postgres cannot store, and replaces what serde_json refuses: lone surrogates and deep nesting.
fn mend(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let (mut rest, mut in_string, mut depth) = (json, false, 0_usize);
    while let Some(c) = rest.chars().next() {
        let (length, replacement) = match c {
            '\0' => (1, Some("")),
            '\\' if in_string => escape(rest),
            '"' => {
                in_string = !in_string;
                (1, None)
            }
            '[' | '{' if !in_string => {
                if depth == MAX_DEPTH {
                    mended.push_str("null");
                }
                depth += 1;
                (1, None)
            }
            _ => (c.len_utf8(), None),
        };
        let Some((token, after)) = rest.split_at_checked(length) else { break };
        if depth <= MAX_DEPTH {
            mended.push_str(replacement.unwrap_or(token));
        }
        if !in_string && matches!(c, ']' | '}') {
            depth = depth.saturating_sub(1);
        }
        rest = after;
    }
    mended
}

/// The length of the escape that `text` starts with, and what to write instead if it is unusable.
fn escape(text: &str) -> (usize, Option<&'static str>) {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    match (unit_at(0), unit_at(6)) {
        (Some(0), _) => (6, Some("")),
        (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, None),
        (Some(0xd800..=0xdfff), _) => (6, Some(REPLACEMENT_ESCAPE)),
        _ => (text.chars().take(2).map(char::len_utf8).sum(), None),
    }
}

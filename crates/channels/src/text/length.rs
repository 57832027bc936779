//! Lengths in UTF-16 units: Meta does not say what its limits count, and no likely unit gives a larger number.

use unicode_segmentation::UnicodeSegmentation;

pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The longest run of whole code points from the start that fits.
pub fn prefix(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > limit
    });
    overflow.and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

/// The text if it fits, else as many whole graphemes as leave room for an ellipsis.
pub fn clip(text: &str, limit: usize) -> String {
    let fitting = prefix(text, limit);
    if fitting.len() == text.len() {
        return text.to_owned();
    }
    // The last grapheme may have been cut short, and dropping it makes the room.
    let mut graphemes = fitting.graphemes(true);
    graphemes.next_back();
    format!("{}…", graphemes.as_str().trim_end())
}

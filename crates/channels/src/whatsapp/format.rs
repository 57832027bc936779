//! A reply as the text messages that WhatsApp will take.

use crate::text::markup::{self, Style};
use crate::text::{self, Limit};

/// The longest text message, in UTF-16 units.
pub const MAX_TEXT: usize = super::RULES.longest_text;

pub fn split(text: &str) -> Vec<String> {
    text::split(text, Limit::Units(MAX_TEXT))
}

/// Converts Markdown to WhatsApp's markup, then splits it.
pub fn render(markdown: &str) -> Vec<String> {
    split(&markup::convert(markdown, Style::Marked))
}

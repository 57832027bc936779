//! A reply as the text messages that WhatsApp will take.

mod markup;
mod split;

pub use split::split;

/// The longest text message, in UTF-16 units.
pub const MAX_TEXT: usize = super::RULES.longest_text;

/// Converts Markdown to WhatsApp's markup, then splits it.
pub fn render(markdown: &str) -> Vec<String> {
    split(&markup::convert(markdown))
}

//! Reads a document's text, as people save and paste it.

mod fence;
mod json;
mod node;
mod yaml;

pub use self::node::Node;

/// `marks` are the keys of which a document has one at its top. They tell it from whatever else the text holds.
pub fn parse(text: &str, marks: &[&str], warnings: &mut Vec<String>) -> Result<Node, String> {
    let text = &fence::unwrap(text.trim_start_matches('\u{feff}'), marks, warnings)?;
    let start = text.trim_start();
    if !["{", "//", "/*"].iter().any(|opening| start.starts_with(opening)) {
        return yaml::parse(text, marks);
    }
    // YAML may start with a brace too, but then its first key is rarely quoted.
    let may_be_yaml = start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(char::is_alphabetic));
    json::parse(text).or_else(|fault| if may_be_yaml { yaml::parse(text, marks) } else { Err(fault) })
}

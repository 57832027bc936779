//! Wording for reports, and names.

use similar::{ChangeTag, TextDiff};

pub fn count(how_many: usize, noun: &str) -> String {
    format!("{how_many} {noun}{}", if how_many == 1 { "" } else { "s" })
}

/// The changed lines, each starting with `-` or `+`, and two around them.
pub fn diff(old: &str, new: &str) -> Vec<String> {
    let (old, new) = (format!("{}\n", old.trim_end()), format!("{}\n", new.trim_end()));
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&old, &new);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(2) {
        lines.extend((!lines.is_empty()).then(|| "  …".to_owned()));
        lines.extend(group.iter().flat_map(|operation| diff.iter_changes(operation)).map(|change| {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            format!("{sign} {}", change.value().trim_end())
        }));
    }
    lines
}

/// The name, or else the first free one with a number after it.
pub fn unused(name: &str, joint: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|serial| format!("{name}{joint}{serial}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

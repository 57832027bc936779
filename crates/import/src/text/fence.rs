//! Finds a document that was copied with its Markdown fence.

use std::borrow::Cow;

/// Lines keep their numbers, for the parser's errors.
pub fn unwrap<'t>(text: &'t str, marks: &[&str], warnings: &mut Vec<String>) -> Result<Cow<'t, str>, String> {
    // A fence that is indented further belongs to a description.
    let indent = text.lines().find(|line| !line.trim().is_empty()).and_then(fence_indent).unwrap_or(0);
    let is_fence = |line: &str| fence_indent(line).is_some_and(|own| own <= indent);
    if !text.lines().any(is_fence) {
        return Ok(text.into());
    }
    let (mut sections, mut first_line, mut start, mut end) = (Vec::new(), 0, 0, 0);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        if is_fence(line) {
            sections.push((first_line, &text[start..end]));
            (first_line, start) = (number + 1, end + line.len());
        }
        end += line.len();
    }
    sections.push((first_line, &text[start..]));

    let is_marked = |section: &str| marks.iter().any(|mark| has_key(section, mark));
    let (fenced, outside): (Vec<_>, Vec<_>) =
        (0..sections.len()).filter(|at| is_marked(sections[*at].1)).partition(|at| at % 2 == 1);
    let at = match (fenced.as_slice(), outside.as_slice()) {
        ([at], _) | ([], [at]) => *at,
        ([], []) => return Err(format!("has a Markdown fence, but no `{}` field in it", marks.join("` or `"))),
        _ => return Err("has several documents in Markdown fences: import one at a time".into()),
    };
    let (first_line, section) = sections[at];
    let is_prose = |other: usize| other == at || sections[other].1.trim().is_empty() || (at % 2, other % 2) == (1, 0);
    if !(0..sections.len()).all(is_prose) {
        let (first, last) = (first_line + 1, first_line + section.lines().count());
        warnings.push(format!("the text has Markdown fences, and only its lines {first} to {last} were read"));
    }
    Ok(("\n".repeat(first_line) + section).into())
}

fn fence_indent(line: &str) -> Option<usize> {
    let rest = line.trim_start();
    (rest.starts_with("```") || rest.starts_with("~~~")).then(|| line.len() - rest.len())
}

/// Whether the key stands before a version number.
fn has_key(section: &str, key: &str) -> bool {
    let is_padding = |c: char| c.is_whitespace() || "\"'“”‘’".contains(c);
    section.to_ascii_lowercase().split(key).skip(1).any(|after| {
        let value = after.trim_start_matches(is_padding).strip_prefix(':');
        value.is_some_and(|value| value.trim_start_matches(is_padding).starts_with(|c: char| c.is_ascii_digit()))
    })
}

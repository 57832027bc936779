//! What is valid YAML, and yet not what its author meant.

pub const ODD_SPACE: &str = "there is a no-break space or another invisible character here, which YAML reads as text. \
    Type the line again, or put the text in quotes.";

fn is_odd_space(c: char) -> bool {
    (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// In the indentation, or in place of the space after a dash or a field's colon.
pub fn has_odd_space_in_syntax(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '-']);
    let after_name = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    text.starts_with(is_odd_space) || after_name.strip_prefix(':').is_some_and(|value| value.starts_with(is_odd_space))
}

/// For a value or a field's name that is not in quotes. Between words, such a space is only text.
pub fn has_odd_space(unquoted: &str) -> bool {
    has_odd_space_in_syntax(unquoted) || unquoted.ends_with(is_odd_space)
}

/// What stands before and after the first ` #`, in which the space may be a tab.
pub fn at_comment(line: &str) -> Option<(&str, &str)> {
    let at = [" #", "\t#"].into_iter().filter_map(|mark| line.find(mark)).min()?;
    line.get(..at).zip(line.get(at + 2..))
}

/// Whether what follows ` #` reads as the rest of the value, as in `Calle 5 #12`, and not as a comment.
pub fn may_be_cut(value: &str, comment: &str) -> bool {
    let is_set_apart = value.ends_with([' ', '\t']) && comment.starts_with(' ');
    let is_prose = value.trim().contains(' ');
    !is_set_apart
        && (!comment.starts_with(' ') || is_prose || comment.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

/// `line` is the one on which the unquoted value ends.
pub fn doubt(value: &str, line: &str) -> Option<&'static str> {
    let last = value.rsplit('\n').next().unwrap_or(value);
    let cut = at_comment(line).filter(|(before, _)| {
        let written = before.trim();
        if last.is_empty() {
            written.ends_with([':', '-'])
        } else {
            written.ends_with(last) || last.ends_with(written) && !written.is_empty()
        }
    });
    let spacing = |before: &str| if before.ends_with([' ', '\t']) { " " } else { "" };
    if cut.is_some_and(|(before, comment)| may_be_cut(&format!("{last}{}", spacing(before)), comment)) {
        return Some("ends at ` #`, which starts a comment. To keep the rest, put the value in quotes.");
    }
    let is_quoted = value.starts_with(['“', '‘', '„']) && value.ends_with(['”', '’', '“']);
    is_quoted.then_some("is in curly quotes, which become part of it. Use straight ones.")
}

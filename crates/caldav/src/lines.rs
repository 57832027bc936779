//! The lines of an iCalendar text (RFC 5545).

const LONGEST_LINE: usize = 75;

pub struct Line<'a> {
    pub name: String,
    parameters: &'a str,
    pub value: &'a str,
    pub whole: &'a str,
}

/// With each line whole.
pub fn unfolded(text: &str) -> String {
    text.replace("\r\n", "\n").replace("\n ", "").replace("\n\t", "")
}

pub fn read(unfolded: &str) -> impl Iterator<Item = Line<'_>> {
    unfolded.lines().filter_map(|whole| {
        let mut quoted = false;
        let (head, value) = whole.split_once(|c| {
            quoted ^= c == '"';
            c == ':' && !quoted
        })?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        Some(Line { name: name.trim().to_ascii_uppercase(), parameters, value: value.trim(), whole })
    })
}

impl Line<'_> {
    pub fn is(&self, name: &str, value: &str) -> bool {
        self.name == name && self.value.eq_ignore_ascii_case(value)
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        Some(setting(self.parameters, name)?.trim_matches('"'))
    }

    pub fn text(&self) -> String {
        let unescaped = |part: &str| part.replace("\\n", "\n").replace("\\N", "\n").replace('\\', "");
        self.value.split("\\\\").map(unescaped).collect::<Vec<_>>().join("\\")
    }
}

/// From the likes of `FREQ=WEEKLY;BYDAY=MO`.
pub fn setting<'a>(settings: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = settings.split(';').filter_map(|pair| pair.split_once('='));
    pairs.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// A customer's words cannot end the line or start a property.
pub fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace('\n', "\\n");
    text.replace(|c: char| c.is_control() || "\u{2028}\u{2029}\u{fffe}\u{ffff}".contains(c), " ")
}

pub fn write(lines: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for line in lines {
        let mut length = 0;
        for c in line.chars() {
            if length + c.len_utf8() > LONGEST_LINE {
                text.push_str("\r\n ");
                length = 1;
            }
            text.push(c);
            length += c.len_utf8();
        }
        text.push_str("\r\n");
    }
    text
}

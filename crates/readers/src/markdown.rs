//! Writes the output, and keeps it under the limit on text.

use crate::{Limit, MAX_TEXT_BYTES, Reading, Refusal, figures};

const MAX_WARNINGS: usize = 20;
const MAX_LABEL_BYTES: usize = 300;

#[derive(Default)]
pub struct Markdown {
    text: String,
    title: Option<String>,
    warnings: Vec<String>,
    last: Block,
    /// The level of the last heading.
    level: usize,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Block {
    #[default]
    Other,
    Item,
    Verbatim,
}

impl Markdown {
    pub fn finish(self) -> Reading {
        Reading { title: self.title, text: self.text, warnings: self.warnings }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The first title that is offered stays.
    pub fn offer_title(&mut self, title: &str) {
        if self.title.is_none() {
            self.title = Some(label(title)).filter(|title| !title.is_empty());
        }
    }

    pub fn heading(&mut self, level: usize, text: &str) -> Result<(), Refusal> {
        if level == 1 && self.text.is_empty() {
            self.offer_title(text);
        }
        if !is_blank(text) {
            self.level = level;
        }
        self.write_heading(level, text)
    }

    /// A heading that names a part of a file, such as a sheet, and so is never its title.
    pub fn part(&mut self, name: &str) -> Result<(), Refusal> {
        self.level = 1;
        self.write_heading(1, name)
    }

    /// A heading one level below the last, and beside the other subheadings.
    pub fn subheading(&mut self, text: &str) -> Result<(), Refusal> {
        self.write_heading(self.level.max(1) + 1, text)
    }

    fn write_heading(&mut self, level: usize, text: &str) -> Result<(), Refusal> {
        if !is_blank(text) {
            self.start(Block::Other, true);
            self.text.push_str(&"#".repeat(level.clamp(1, 6)));
            self.text.push(' ');
            push_words(&mut self.text, text);
        }
        self.check()
    }

    /// Keeps line breaks.
    pub fn paragraph(&mut self, text: &str) -> Result<(), Refusal> {
        for (index, line) in text.lines().map(figures::close_gaps).filter(|line| !is_blank(line)).enumerate() {
            self.start(Block::Other, index == 0);
            // "# of guests" is no heading.
            let rest = line.trim_start().trim_start_matches('#');
            self.text.push_str(line[..line.len() - rest.len()].trim_start());
            push_words(&mut self.text, rest);
        }
        self.check()
    }

    pub fn item(&mut self, depth: usize, number: Option<u32>, text: &str) -> Result<(), Refusal> {
        if !is_blank(text) {
            self.start(Block::Item, self.last != Block::Item);
            self.text.push_str(&"  ".repeat(depth.min(8)));
            self.text.push_str(&number.map_or("- ".to_owned(), |number| format!("{number}. ")));
            push_words(&mut self.text, &figures::close_gaps(text));
        }
        self.check()
    }

    /// Text that is Markdown already.
    pub fn verbatim(&mut self, text: &str, apart: bool) -> Result<(), Refusal> {
        self.start(Block::Verbatim, apart || self.last != Block::Verbatim);
        self.text.push_str(text);
        self.check()
    }

    pub fn header(&mut self, names: &[String]) -> Result<(), Refusal> {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.row(names.iter().map(String::as_str))?;
        self.text.push('\n');
        self.text.push_str(&"|---".repeat(names.len()));
        self.text.push('|');
        self.check()
    }

    pub fn row<'a>(&mut self, cells: impl Iterator<Item = &'a str>) -> Result<(), Refusal> {
        self.start(Block::Other, false);
        self.text.push('|');
        for cell in cells {
            self.text.push(' ');
            let start = self.text.len();
            match cell.contains('|') {
                true => push_words(&mut self.text, &cell.replace('|', "\\|")),
                false => push_words(&mut self.text, cell),
            }
            self.text.push_str(if self.text.len() == start { "|" } else { " |" });
            self.check()?;
        }
        Ok(())
    }

    fn start(&mut self, block: Block, apart: bool) {
        if !self.text.is_empty() {
            self.text.push_str(if apart { "\n\n" } else { "\n" });
        }
        self.last = block;
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.text.len() > MAX_TEXT_BYTES { Err(Refusal::TooLarge(Limit::TextBytes)) } else { Ok(()) }
    }
}

/// A name from the file, on one line and short enough for a title or a message.
pub fn label(text: &str) -> String {
    let mut label = String::new();
    push_words(&mut label, &text[..text.floor_char_boundary(MAX_LABEL_BYTES)]);
    label
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(|each| each.is_whitespace() || is_invisible(each))
}

/// Private-use characters are the icons and bullets of symbol fonts.
fn is_invisible(character: char) -> bool {
    character.is_control() || matches!(character, '\u{AD}' | '\u{200B}' | '\u{FEFF}' | '\u{E000}'..='\u{F8FF}')
}

fn push_words(out: &mut String, text: &str) {
    let (start, mut spaced) = (out.len(), false);
    for character in text.chars() {
        if character.is_whitespace() {
            spaced = out.len() > start;
        } else if !is_invisible(character) {
            if std::mem::take(&mut spaced) {
                out.push(' ');
            }
            out.push(character);
        }
    }
}

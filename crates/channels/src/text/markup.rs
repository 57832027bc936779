//! Markdown as a channel shows it. The source is copied and only its Markdown is rewritten, so that plain text keeps
//! its spacing, numbering and line breaks, which rendering the parsed tree would not.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

/// A column's heading is repeated on every row only if all are this short.
const MAX_REPEATED_HEADING: usize = 80;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    /// `*bold*`, `_italic_` and `~struck~`, as in WhatsApp.
    #[default]
    Marked,
    Plain,
    /// Plain, and a link is only its label.
    Spoken,
}

pub fn convert(source: &str, style: Style) -> String {
    let parser = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let events: Vec<_> = parser.into_offset_iter().collect();
    let mut writer = Writer { source, style, urls: bare_urls(source), ..Writer::default() };
    writer.is_markdown =
        style != Style::Marked || events.iter().any(|(event, range)| writer.is_only_markdown(event, range));
    for (event, range) in events {
        writer.event(event, range);
    }
    writer.copy_to(source.len());
    writer.out
}

/// What to do when an open element ends.
enum Closing {
    Nothing,
    Delimiter { width: usize, marker: &'static str },
    Bold { marker: &'static str },
    Heading { from: usize },
    Link { from: usize, url: String },
    Cell { from: usize },
    Row,
    Table,
}

#[derive(Default)]
struct Writer<'a> {
    source: &'a str,
    style: Style,
    urls: Vec<Range<usize>>,
    /// Alone, `*x*` is WhatsApp's bold and a backslash is a backslash. Beside other Markdown they are Markdown too.
    is_markdown: bool,
    out: String,
    /// How much of the source has been copied or skipped.
    cursor: usize,
    /// Where the last inline content ended, which is where a label, heading or cell stops.
    content_end: usize,
    /// The markers that open a heading are still to be skipped.
    heading_opened: bool,
    open: Vec<Closing>,
    bold_depth: usize,
    in_table: bool,
    cells: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl<'a> Writer<'a> {
    fn event(&mut self, event: Event, range: Range<usize>) {
        if std::mem::take(&mut self.heading_opened) && !matches!(event, Event::End(_)) {
            self.skip_to(range.start);
        }
        match event {
            Event::Start(tag) => {
                let closing = self.start(tag, &range);
                self.open.push(closing);
                return;
            }
            Event::End(_) => self.end(&range),
            Event::InlineHtml(html) if matches!(html.as_ref(), "<br>" | "<br/>" | "<br />") => {
                self.replace(range.clone(), if self.in_table { " " } else { "\n" });
            }
            Event::Code(code) if self.style != Style::Marked => self.replace(range.clone(), &code),
            Event::Text(_) if self.is_markdown && range.start > self.content_end => self.unescape(range.start),
            _ => {}
        }
        self.content_end = range.end;
    }

    fn start(&mut self, tag: Tag, range: &Range<usize>) -> Closing {
        let (text, at) = (self.text(range), range.start);
        match tag {
            Tag::Strong if self.is_markup(range) => {
                // WhatsApp cannot nest bold.
                let marker = if self.bold_depth == 0 { self.marker("*") } else { "" };
                self.bold_depth += 1;
                self.replace(at..at + 2, marker);
                Closing::Bold { marker }
            }
            Tag::Emphasis if self.is_markdown && self.is_markup(range) => self.delimit(at, 1, self.marker("_")),
            Tag::Strikethrough if text.starts_with("~~") && self.is_markup(range) => {
                self.delimit(at, 2, self.marker("~"))
            }
            Tag::Heading { .. } if is_hash_heading(text) => {
                self.copy_to(at);
                self.heading_opened = true;
                self.bold_depth += 1;
                Closing::Heading { from: self.out.len() }
            }
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }
                if self.is_markdown || text.contains("://") =>
            {
                self.delimit(at, 1, "")
            }
            Tag::Link { link_type: LinkType::Inline, dest_url, .. } => self.open_link(at..at + 1, &dest_url),
            Tag::Image { link_type: LinkType::Inline, dest_url, .. } => self.open_link(at..at + 2, &dest_url),
            Tag::Item => {
                if let Some(indent) = text.trim_start().strip_prefix("* ").map(|rest| text.len() - rest.len() - 2) {
                    self.replace(at + indent..at + indent + 1, "-");
                }
                Closing::Nothing
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) if !language.is_empty() && text.starts_with("```") => {
                let fence = text.len() - text.trim_start_matches('`').len();
                self.replace(at + fence..at + text.find(['\r', '\n']).unwrap_or(fence), "");
                Closing::Nothing
            }
            Tag::Table(_) => {
                self.copy_to(at);
                self.in_table = true;
                Closing::Table
            }
            Tag::TableHead | Tag::TableRow => Closing::Row,
            // The cells that a short row lacks are placed past its line break, which must not be skipped.
            Tag::TableCell if range.is_empty() => {
                self.cells.push(String::new());
                Closing::Nothing
            }
            Tag::TableCell => {
                self.skip_to(at);
                self.content_end = at;
                Closing::Cell { from: self.out.len() }
            }
            _ => Closing::Nothing,
        }
    }

    fn end(&mut self, range: &Range<usize>) {
        // A block's range takes in the line break after it, which must stay.
        let block_end = range.start + self.text(range).trim_end().len();
        match self.open.pop().unwrap_or(Closing::Nothing) {
            Closing::Nothing => {}
            Closing::Delimiter { width, marker } => self.replace(range.end.saturating_sub(width)..range.end, marker),
            Closing::Bold { marker } => {
                self.bold_depth -= 1;
                self.replace(range.end.saturating_sub(2)..range.end, marker);
            }
            Closing::Heading { from } => {
                let title = self.take_content(from, block_end);
                self.bold_depth -= 1;
                let bold = self.marker("*");
                self.out.extend([bold, &title, bold].into_iter().filter(|_| !title.is_empty()));
            }
            Closing::Link { from, url } => {
                let label = self.take_content(from, range.end);
                self.out.push_str(&link(&label, if self.style == Style::Spoken { "" } else { &url }));
            }
            Closing::Cell { from } => {
                let cell = self.take_content(from, range.end);
                self.cells.push(cell);
            }
            Closing::Row => self.rows.push(std::mem::take(&mut self.cells)),
            Closing::Table => {
                self.skip_to(block_end);
                self.in_table = false;
                self.out.push_str(&table(&std::mem::take(&mut self.rows)));
            }
        }
    }

    fn marker(&self, marker: &'static str) -> &'static str {
        if self.style == Style::Marked { marker } else { "" }
    }

    fn is_only_markdown(&self, event: &Event, range: &Range<usize>) -> bool {
        match event {
            Event::Start(Tag::Strong) => self.is_markup(range),
            Event::Start(Tag::Heading { .. }) => is_hash_heading(self.text(range)),
            Event::Start(Tag::Table(_) | Tag::Link { link_type: LinkType::Inline, .. }) => true,
            _ => false,
        }
    }

    /// The signs in `2*3*4` or in a URL are not formatting.
    fn is_markup(&self, range: &Range<usize>) -> bool {
        let within_word = self.text(&(0..range.start)).ends_with(char::is_alphanumeric)
            && self.text(&(range.end..self.source.len())).starts_with(char::is_alphanumeric);
        let next_url = self.urls.get(self.urls.partition_point(|url| url.end <= range.start));
        !within_word && !next_url.is_some_and(|url| url.contains(&range.start))
    }

    fn delimit(&mut self, at: usize, width: usize, marker: &'static str) -> Closing {
        self.replace(at..at + width, marker);
        Closing::Delimiter { width, marker }
    }

    fn open_link(&mut self, bracket: Range<usize>, url: &str) -> Closing {
        self.replace(bracket, "");
        Closing::Link { from: self.out.len(), url: url.to_owned() }
    }

    /// The parser leaves an escape's backslash out of the text that follows it.
    fn unescape(&mut self, at: usize) {
        if let Some(before) = self.text(&(0..at)).strip_suffix('\\') {
            self.replace(before.len()..at, "");
        }
    }

    /// Removes and returns what was written since `from`, and skips the closing markers up to `end`.
    fn take_content(&mut self, from: usize, end: usize) -> String {
        self.copy_to(self.content_end);
        self.skip_to(end);
        let content = self.out.get(from..).unwrap_or_default().trim().to_owned();
        self.out.truncate(from);
        content
    }

    fn replace(&mut self, range: Range<usize>, with: &str) {
        self.copy_to(range.start);
        self.out.push_str(with);
        self.skip_to(range.end);
    }

    fn copy_to(&mut self, end: usize) {
        self.out.push_str(self.text(&(self.cursor..end)));
        self.skip_to(end);
    }

    fn skip_to(&mut self, end: usize) {
        self.cursor = self.cursor.max(end);
    }

    fn text(&self, range: &Range<usize>) -> &'a str {
        self.source.get(range.clone()).unwrap_or_default()
    }
}

/// An underlined heading reads well as it is, and a lone `#` is not a heading to anyone.
fn is_hash_heading(text: &str) -> bool {
    let title = text.trim_start_matches('#');
    text.starts_with('#') && title.starts_with([' ', '\t']) && !title.trim().trim_matches('#').is_empty()
}

/// The part of each URL from `://` or `www.` on, in order.
fn bare_urls(source: &str) -> Vec<Range<usize>> {
    let mut at = 0;
    let words = source.split_inclusive(|c: char| c.is_whitespace() || matches!(c, '|' | ')' | ']' | '>'));
    words
        .filter_map(|word| {
            let start = at;
            at += word.len();
            Some(start + word.find("://").or(word.find("www."))?..at)
        })
        .collect()
}

fn link(label: &str, url: &str) -> String {
    let target = ["mailto:", "tel:"].iter().find_map(|scheme| url.strip_prefix(scheme)).unwrap_or(url);
    let address = |text: &str| text.split_once("://").map_or(text, |(_, rest)| rest).trim_end_matches('/').to_owned();
    match label {
        _ if target.is_empty() => label.to_owned(),
        _ if label.is_empty() || address(label) == address(target) => target.to_owned(),
        _ if label.trim_end_matches(['*', '_', '~']).ends_with(':') => format!("{label} {target}"),
        _ => format!("{label}: {target}"),
    }
}

/// A line per row, since columns do not line up on a phone.
fn table(rows: &[Vec<String>]) -> String {
    let (headings, rows) = match rows.split_first() {
        Some((headings, body)) if !body.is_empty() && headings.iter().all(|h| h.len() <= MAX_REPEATED_HEADING) => {
            (headings.as_slice(), body)
        }
        _ => ([].as_slice(), rows),
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let cells = cells.map(|(column, cell)| match headings.get(column).filter(|heading| !heading.is_empty()) {
            Some(heading) => format!("{heading}: {cell}"),
            None => cell.clone(),
        });
        format!("- {}", cells.collect::<Vec<_>>().join(" · "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

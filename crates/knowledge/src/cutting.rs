//! Cuts Markdown into passages. Each keeps its headings, and a table's row keeps its header.

use std::ops::Range;
use std::rc::Rc;

use recado_guardrails::tables::{is_pasted_row, is_rule};

/// In bytes, like the rest.
pub const LONGEST: usize = 1600;
/// A table up to this size stays in one passage.
const SMALL_TABLE: usize = 1000;
/// A longer line is no heading, and no note on the table below it.
const LONGEST_LABEL: usize = 300;
const LONGEST_HEADER: usize = 3000;
/// A line this short may be the price of what is above it.
const TAG: usize = 32;

pub struct Cut<'a> {
    /// What it shares with its neighbours.
    pub lead: Rc<str>,
    pub body: &'a str,
    pub is_row: bool,
}

impl Cut<'_> {
    pub fn text(&self) -> String {
        [&self.lead, self.body].concat().trim_end().to_owned()
    }
}

/// Text as it is kept, whichever editor saved it.
pub fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\0', "").trim().to_owned()
}

/// Gives up as soon as there are over `most`.
pub fn cut(text: &str, most: usize) -> Option<Vec<Cut<'_>>> {
    let mut cutter = Cutter { text, ..Cutter::default() };
    let mut at = 0;
    while at < text.len() && cutter.cuts.len() <= most {
        at = cutter.take(at);
    }
    cutter.close_section(1);
    Some(cutter.cuts).filter(|cuts| cuts.len() <= most)
}

#[derive(Default)]
struct Cutter<'a> {
    text: &'a str,
    cuts: Vec<Cut<'a>>,
    /// With their levels.
    headings: Vec<(usize, &'a str)>,
    lead: Rc<str>,
    /// The innermost heading is in no passage yet.
    is_bare: bool,
    /// The lines that are in no passage yet.
    open: Range<usize>,
}

impl<'a> Cutter<'a> {
    /// Takes a line or a table, and gives where the next begins.
    fn take(&mut self, start: usize) -> usize {
        let line = self.line_at(start);
        let end = start + line.len();
        if let Some(level) = heading_level(line) {
            self.close_section(level);
            self.headings.retain(|(above, _)| *above < level);
            self.headings.push((level, line.trim()));
            self.lead = self.headings.iter().flat_map(|(_, heading)| [heading, "\n"]).collect::<String>().into();
            (self.is_bare, self.open) = (true, end..end);
        } else if let Some((rows, separator)) = self.rows_below(line, end) {
            return self.take_table(start..rows, separator);
        } else {
            self.add(start..end);
        }
        end
    }

    fn line_at(&self, start: usize) -> &'a str {
        self.text[start..].split_inclusive('\n').next().unwrap_or_default()
    }

    /// If the line is a header: of a pipe table, or of cells pasted from a spreadsheet.
    fn rows_below(&self, line: &str, end: usize) -> Option<(usize, char)> {
        let next = self.line_at(end);
        if line.contains('|') && next.contains('|') && is_rule(next) {
            return Some((end + next.len(), '|'));
        }
        let is_number =
            |cell: &str| cell.contains(|mark: char| mark.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
        let is_first = !self.text[self.open.clone()].lines().next_back().is_some_and(is_pasted_row);
        (is_pasted_row(line) && is_pasted_row(next) && is_first && !line.split('\t').any(is_number))
            .then_some((end, '\t'))
    }

    fn take_table(&mut self, header: Range<usize>, separator: char) -> usize {
        let rows = self.text[header.end..].split_inclusive('\n').take_while(|row| row.contains(separator));
        let end = header.end + rows.clone().map(str::len).sum::<usize>();
        let above = self.text[self.open.clone()].trim();
        if end - header.start <= SMALL_TABLE || end == header.end {
            self.add(header.start..end);
            return end;
        }
        // "Prices in dollars, without tax" is about every row.
        let note = if above.len() <= LONGEST_LABEL { above } else { "" };
        if note.is_empty() {
            self.flush(self.open.end);
        }
        let header = self.text[header].trim_end();
        let header = &header[..header.floor_char_boundary(LONGEST_HEADER)];
        let gap = if note.is_empty() { "" } else { "\n\n" };
        let lead: Rc<str> = format!("{}{note}{gap}{header}\n", self.lead).into();
        for row in rows.map(str::trim_end) {
            let is_row = row.len() <= 2 * LONGEST;
            let bodies = pieces(row, 2 * LONGEST).filter(|body| body.contains(char::is_alphanumeric));
            self.cuts.extend(bodies.map(|body| Cut { lead: lead.clone(), body, is_row }));
        }
        (self.is_bare, self.open) = (false, end..end);
        end
    }

    fn add(&mut self, block: Range<usize>) {
        let room = if block.len() <= TAG { LONGEST + 2 * TAG } else { LONGEST };
        if self.open.len() + block.len() > room {
            // A dish's name goes on with its description, so the cut comes after the last price if that is near.
            let open = &self.text[self.open.clone()];
            let last_figure = open.rfind(|mark: char| mark.is_ascii_digit());
            let after = last_figure.and_then(|at| Some(at + open[at..].find('\n')? + 1));
            let carried = after.map(|after| open.len() - after);
            let carried = carried.filter(|carried| *carried <= LONGEST_LABEL && carried + block.len() <= LONGEST);
            self.flush(self.open.end - carried.unwrap_or(0));
        }
        self.open.end = block.end;
    }

    fn flush(&mut self, end: usize) {
        for body in pieces(self.text[self.open.start..end].trim(), LONGEST + 2 * TAG) {
            self.cuts.push(Cut { lead: self.lead.clone(), body, is_row: false });
            self.is_bare = false;
        }
        self.open.start = end;
    }

    /// A heading with nothing under it may be a dish and its price.
    fn close_section(&mut self, next_level: usize) {
        self.flush(self.open.end);
        if self.is_bare && self.headings.last().is_some_and(|(level, _)| *level >= next_level) {
            self.cuts.push(Cut { lead: self.lead.clone(), body: "", is_row: false });
        }
    }
}

fn heading_level(line: &str) -> Option<usize> {
    let level = line.bytes().take_while(|mark| *mark == b'#').count();
    ((1..=6).contains(&level) && line[level..].starts_with(' ') && line.len() <= LONGEST_LABEL).then_some(level)
}

/// Of about equal size, each ending with a sentence if it can, or else with a word.
fn pieces(mut rest: &str, longest: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut end = rest.len();
        if end > longest {
            let head = &rest[..rest.floor_char_boundary(longest.min(end * 2 / 3))];
            let last = |mark: &str| head.rfind(mark).filter(|at| *at > head.len() / 2);
            end =
                last("\n").or_else(|| last(". ")).or_else(|| last(" ").max(last("\t"))).map_or(head.len(), |at| at + 1);
        }
        let piece = rest[..end].trim_end();
        rest = rest[end..].trim_start();
        (end > 0).then_some(piece)
    })
}

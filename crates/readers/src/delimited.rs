//! CSV and its kin. Values stay as they were typed, so a decimal comma or a leading zero is never reinterpreted.

use std::collections::BTreeMap;

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::figures::is_figure;
use crate::markdown::{Markdown, label};
use crate::table::{self, Grid};
use crate::{Limit, Refusal};

/// The later one wins a tie, being the less likely to be a part of the text.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_BYTES: usize = 1 << 16;
/// Empty fields take memory too.
const MAX_FIELDS: usize = 8_000_000;

pub fn read(text: &str, out: &mut Markdown) -> Result<(), Refusal> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let declared = text.split_once('\n').and_then(|(first, rest)| Some((declared_delimiter(first)?, rest)));
    let first_line = 1 + usize::from(declared.is_some());
    let (delimiter, text) = declared.unwrap_or_else(|| (detect(&text), &text));
    if text.bytes().filter(|&byte| byte == delimiter).count() > MAX_FIELDS {
        return Err(Refusal::TooLarge(Limit::Cells));
    }
    let text = &without_padding(text, delimiter);

    let mut grid = Grid::default();
    let mut checks = Checks { delimiter, width: 0 };
    let (mut records, mut record) = (reader(text, delimiter), StringRecord::new());
    let (mut row, mut line, mut start) = (0, first_line, 0);
    while records.read_record(&mut record).map_err(|_| Refusal::Damaged("CSV file"))? {
        let end = records.position().byte() as usize;
        let raw = text.get(start..end).unwrap_or("");
        // The parser skips empty lines, and they are what parts one table from the next.
        let blank_lines = raw.bytes().take_while(|&byte| byte == b'\n').count();
        row += blank_lines as u32 + 1;
        checks.check(&record, raw, line + blank_lines, out)?;
        for (column, field) in record.iter().enumerate() {
            // Exports write ="007" so that Excel keeps the zeros.
            let text = field.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(field);
            grid.put(row, column as u32, text, false)?;
        }
        line += raw.matches('\n').count();
        start = end;
    }
    table::write(grid, &[], out).map(drop)
}

/// Excel's "Unicode text" is a table in a `.txt` file.
pub fn is_tab_separated(text: &str) -> bool {
    let lines = || sample(text).split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    let tabs = |line: &str| line.matches('\t').count();
    let Some(usual) = lines().nth(1).map(tabs).filter(|&count| count > 0) else { return false };
    lines().filter(|line| tabs(line) == usual && line.trim().contains('\t')).count() * 10 >= lines().count() * 8
}

fn declared_delimiter(line: &str) -> Option<u8> {
    match line.trim_start_matches('"').as_bytes().split_at_checked(4)? {
        (key, [delimiter, rest @ ..]) if key.eq_ignore_ascii_case(b"sep=") && delimiter.is_ascii() => {
            rest.iter().all(|byte| byte == delimiter || b"\" ".contains(byte)).then_some(*delimiter)
        }
        _ => None,
    }
}

fn sample(text: &str) -> &str {
    &text[..text.floor_char_boundary(SAMPLE_BYTES)]
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The parser takes a quote after a space for text.
fn without_padding(text: &str, delimiter: u8) -> std::borrow::Cow<'_, str> {
    let (padded, tight) = (format!("{} \"", delimiter as char), format!("{}\"", delimiter as char));
    if text.contains(&padded) && !text.contains(&tight) && !text.contains("\"\"") {
        text.replace(&padded, &tight).into()
    } else {
        text.into()
    }
}

/// The delimiter that cuts the most lines cleanly into the same number of fields.
fn detect(text: &str) -> u8 {
    let score = |delimiter: &u8| {
        // Cut at its decimal comma, "Tea;2,50" leaves "Tea;2".
        let is_miscut = |field: &str| field.rsplit_once([';', '\t', '|']).is_some_and(|(_, end)| is_figure(end));
        let mut lines_by_width = BTreeMap::new();
        for record in reader(sample(text), *delimiter).into_records().flatten().filter(|record| record.len() > 1) {
            let is_clean = *delimiter != b',' || !record.iter().any(is_miscut);
            *lines_by_width.entry(record.len()).or_insert(0) += 1 + usize::from(is_clean);
        }
        lines_by_width.values().sum::<usize>() + lines_by_width.values().max().unwrap_or(&0)
    };
    DELIMITERS.into_iter().max_by_key(score).unwrap_or(b',')
}

/// Finds the lines whose values would land in the wrong column.
struct Checks {
    delimiter: u8,
    /// The fields in the widest line of names so far.
    width: usize,
}

impl Checks {
    fn check(&mut self, record: &StringRecord, raw: &str, line: usize, out: &mut Markdown) -> Result<(), Refusal> {
        let delimiter = self.delimiter as char;
        let swallows_rows = |field: &str| {
            let mut later = field.lines().skip(1).peekable();
            later.peek().is_some() && later.all(|line| line.contains(delimiter) || line.is_empty())
        };
        let is_unclosed =
            raw.matches('"').count() % 2 == 1 && record.iter().any(|field| field.trim_end().contains('\n'));
        let is_closed_by_another = || {
            record
                .iter()
                .any(|field| swallows_rows(field) && !raw.contains(&format!("\"{}\"", field.replace('"', "\"\""))))
        };
        if is_unclosed || is_closed_by_another() {
            return Err(Refusal::Ambiguous(format!(
                "A quotation mark (\") on line {line} is never closed, so rows run together. Close it or remove it."
            )));
        }
        let filled = record.iter().enumerate().filter(|(_, field)| !field.trim().is_empty());
        let Some((last, _)) = filled.clone().last() else { return Ok(()) };
        if !record.iter().any(is_figure) {
            if filled.count() > 1 {
                self.width = self.width.max(record.len());
            }
        } else if self.width > 0 && last >= self.width {
            let is_digits =
                |text: &str| !text.is_empty() && text.len() < 4 && text.bytes().all(|byte| byte.is_ascii_digit());
            let is_cut = |(whole, rest): &(&str, &str)| {
                is_figure(whole)
                    && whole.ends_with(char::is_numeric)
                    && !whole.contains('.')
                    && rest.split(['.', ' ', '€']).next().is_some_and(is_digits)
            };
            let cut = record.iter().zip(record.iter().skip(1)).filter(is_cut).last().filter(|_| delimiter == ',');
            if let Some((whole, rest)) = cut {
                let value = label(&format!("{whole},{rest}"));
                return Err(Refusal::Ambiguous(format!(
                    "Line {line} has more values than the header has names, and {value} could be one number or two. \
                     Put quotes around values that have a comma, or upload the Excel file instead."
                )));
            }
            out.warn(format!(
                "Line {line} has more values than the header has names. Check that they are in the right columns."
            ));
        }
        Ok(())
    }
}

//! Writes one table, with its categories as headings.

use std::collections::BTreeSet;

use super::grid::Row;
use super::header::{self, has_figures};
use super::stacked::Table;
use crate::Refusal;
use crate::figures::{self, is_figure};
use crate::markdown::Markdown;

const MAX_HEADING_CHARS: usize = 80;

pub fn table(table: &Table, inherited: &[String], out: &mut Markdown) -> Result<Vec<String>, Refusal> {
    let Table { notes, header, body, .. } = *table;
    let data_end = body.iter().rposition(|row| !row.is_lone()).map_or(0, |last| last + 1);
    let first_column = header.iter().chain(&body[..data_end]).map(|row| row.cells[0].column).min().unwrap_or(0);
    // Where categories are bold or merged, a plain lone cell is a product that lacks its price.
    let is_styled = |row: &Row| row.is_lone() && (row.is_marked() || row.has_merged_cell());
    let has_styled = body[..data_end].iter().any(is_styled);
    let leaves_table = |at: usize| {
        let row = &body[at];
        let is_apart = at > 0 && !row.follows(&body[at - 1]);
        let is_first = row.cells[0].column <= first_column;
        let is_label = is_styled(row)
            || is_first && (is_apart || if at < data_end { !has_styled } else { !is_heading(row.text(&row.cells[0])) });
        row.is_lone() && (is_label && !has_figures(row) || at >= data_end && is_apart)
    };
    let has_categories = (0..data_end).any(leaves_table);

    for (index, note) in notes.iter().enumerate() {
        let text = figures::join(note.texts());
        let names_table = index + 1 == notes.len() && note.is_lone() && !body.is_empty() && is_heading(&text);
        match names_table && (!table.is_first || header.is_empty() && has_categories) {
            true => out.subheading(&text)?,
            false => out.paragraph(&text)?,
        }
    }

    let mut columns = BTreeSet::new();
    let data = (0..body.len()).filter(|&at| !leaves_table(at)).map(|at| &body[at]);
    header.iter().chain(data).for_each(|row| columns.extend(row.cells.iter().map(|cell| cell.column)));
    let columns: Vec<u16> = columns.into_iter().collect();
    let names = match header.is_empty() && table.is_first && inherited.len() == columns.len() {
        true => inherited.to_vec(),
        false => header::names(header, &columns),
    };

    if (0..body.len()).all(leaves_table) {
        for row in header {
            out.paragraph(&row.texts().collect::<Vec<_>>().join(", "))?;
        }
    }
    let mut is_open = false;
    // A group that is named again on another row is not typed once, so a blank there means none.
    let mut seen = BTreeSet::new();
    let group_of = |at: usize| body[at].at(*columns.first()?).filter(|_| !leaves_table(at));
    let has_groups = names.first().is_some_and(|name| header::names_groups(name))
        && (0..body.len()).filter_map(group_of).all(|group| seen.insert(group));
    let mut group = "";
    for (at, row) in body.iter().enumerate() {
        if has_groups {
            let goes_on = at > 0 && row.follows(&body[at - 1]) && !leaves_table(at);
            group = group_of(at).unwrap_or(if goes_on { group } else { "" });
        }
        if leaves_table(at) {
            let text = row.text(&row.cells[0]);
            // Of several lone cells in a row, a heading with nothing under it might never be found.
            let has_rows =
                at < data_end && (!leaves_table(at + 1) || !is_heading(body[at + 1].text(&body[at + 1].cells[0])));
            if has_rows && is_heading(text) {
                out.subheading(text)?
            } else {
                out.paragraph(text)?
            }
            is_open = false;
        } else if !header.first().is_some_and(|names| names.texts().eq(row.texts())) {
            if !std::mem::replace(&mut is_open, true) {
                out.header(&names)?;
            }
            write_row(row, &columns, group, out)?;
        }
    }
    Ok(names)
}

fn is_heading(text: &str) -> bool {
    text.chars().count() <= MAX_HEADING_CHARS
        && !text.ends_with('.')
        && !text.starts_with('*')
        && !figures::has_price(text)
}

/// A row that lists dishes in one cell and their prices in the next, line for line, becomes a row for each.
/// `group` stands in for a first cell that is blank.
fn write_row(row: &Row, columns: &[u16], group: &str, out: &mut Markdown) -> Result<(), Refusal> {
    let cells =
        || columns.iter().map(|&column| row.at(column).unwrap_or(if column == columns[0] { group } else { "" }));
    let count = row.text(&row.cells[0]).lines().count();
    let is_parallel = count > 1
        && row.texts().all(|text| text.lines().count() == count)
        && row.texts().skip(1).any(|text| text.lines().all(is_figure));
    if !is_parallel {
        return out.row(cells());
    }
    let mut lines: Vec<_> = cells().map(str::lines).collect();
    (0..count).try_for_each(|_| out.row(lines.iter_mut().map(|cell| cell.next().unwrap_or(""))))
}

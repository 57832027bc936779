//! Parts tables that stand beside each other. An empty column alone is no proof: it is often a spacer.

use std::collections::BTreeSet;

use super::grid::Row;
use super::header::{has_figures, is_header};
use crate::figures::is_figure;

const MAX_GAPS: usize = 12;
/// Titles and headers are looked for in this many rows.
const TOP: usize = 8;

pub fn split(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let cells = rows.iter().filter(|row| !row.is_lone()).flat_map(|row| row.cells);
    let mut used = BTreeSet::new();
    cells.for_each(|cell| used.extend([cell.column, cell.last_column]));
    let after_gaps = used.iter().zip(used.iter().skip(1)).filter(|(a, b)| *b - *a > 1).map(|(_, b)| *b);
    let mut parts = Vec::new();
    for column in after_gaps.take(MAX_GAPS) {
        if are_two_tables(&rows[..rows.len().min(500)], column) {
            parts.push(side(&rows, column, 0));
            rows = side(&rows, column, 1);
        }
    }
    parts.push(rows);
    parts
}

fn side<'a>(rows: &[Row<'a>], column: u16, which: usize) -> Vec<Row<'a>> {
    rows.iter().filter_map(|row| row.split_at(column)[which]).collect()
}

fn are_two_tables(rows: &[Row], column: u16) -> bool {
    let (left, right) = (side(rows, column, 0), side(rows, column, 1));
    if !is_table(&left) || !is_table(&right) {
        return false;
    }
    let halves = || rows.iter().map(|row| row.split_at(column));
    let right_goes_on =
        halves().any(|[left, right]| left.is_none() && right.is_some_and(|row| !row.is_lone() && has_figures(&row)));
    // Over rows of equal length, two titles may as well name two groups of one table's columns.
    let has_two_titles = left.len() != right.len()
        && halves()
            .find(|[_, right]| right.is_some())
            .is_some_and(|both| both.iter().all(|half| half.is_some_and(|row| row.is_lone())));
    let share_a_name = match (header(&left), header(&right)) {
        (Some(left), Some(right)) => left.texts().take(32).any(|name| right.texts().any(|other| name == other)),
        _ => false,
    };
    right_goes_on || has_two_titles || share_a_name
}

/// Its rows have a label of their own, and something to say about it.
fn is_table(rows: &[Row]) -> bool {
    let is_entry = |row: &&Row| !row.is_lone() && row.texts().take(2).any(|text| !is_figure(text));
    rows.iter().filter(is_entry).count() >= (rows.len() / 2 + 1).max(2)
}

fn header<'a>(rows: &[Row<'a>]) -> Option<Row<'a>> {
    let at = rows.iter().take(TOP).position(|row| !row.is_lone())?;
    is_header(&rows[at], &rows[at + 1..]).then_some(rows[at])
}

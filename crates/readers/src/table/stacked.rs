//! Parts tables that stand above each other, and each into its notes, header and body.

use super::grid::Row;
use super::header::{are_tiers, has_figures, is_header, starts_another_table};

/// A header is looked for below this many notes of several cells, such as "Valid until | May".
const MAX_NOTES: usize = 12;
const MAX_TIERS: usize = 3;

pub struct Table<'a> {
    pub notes: &'a [Row<'a>],
    pub header: &'a [Row<'a>],
    pub body: &'a [Row<'a>],
    pub is_first: bool,
}

pub fn split<'a>(mut rows: &'a [Row<'a>]) -> impl Iterator<Item = Table<'a>> {
    let mut is_first = true;
    std::iter::from_fn(move || {
        if rows.is_empty() {
            return None;
        }
        let (header_start, body_start) = find_header(rows);
        let (notes, header) = rows[..body_start].split_at(header_start);
        let rest = &rows[body_start..];
        let (body, after) = rest.split_at(body_length(header, rest));
        rows = after;
        Some(Table { notes, header, body, is_first: std::mem::take(&mut is_first) })
    })
}

fn find_header(rows: &[Row]) -> (usize, usize) {
    let Some(first) = rows.iter().position(|row| !row.is_lone()) else { return (rows.len(), rows.len()) };
    let are_tiers_at = |at: usize| rows.get(at + 1).is_some_and(|lower| are_tiers(&rows[at], lower, &rows[at + 2..]));
    let is_header_at = |at: usize| is_header(&rows[at], &rows[at + 1..]);
    let mut start = match header_below_notes(rows, first) {
        Some(at) => at,
        None if is_header_at(first) || are_tiers_at(first) => first,
        None => return (first, first),
    };
    let mut end = start + 1;
    while end - start < MAX_TIERS && are_tiers_at(end - 1) {
        end += 1;
    }
    while end - start < MAX_TIERS && start > 0 && are_tiers_at(start - 1) {
        start -= 1;
    }
    (start, end)
}

/// A header that is wider than all above it, where those are not a table of their own.
fn header_below_notes(rows: &[Row], first: usize) -> Option<usize> {
    let mut widest = rows[first].cells.len();
    for at in (first + 1..rows.len()).take(MAX_NOTES) {
        let (row, below) = (&rows[at], &rows[at + 1..]);
        if row.cells.len() > widest && !has_figures(row) && starts_another_table(row, below, true) {
            let has_data = rows[first + 1..at].iter().any(|row| !row.is_lone());
            return (!has_data || !is_header(&rows[first], &rows[first + 1..at])).then_some(at);
        }
        widest = widest.max(row.cells.len());
    }
    None
}

fn body_length(header: &[Row], rows: &[Row]) -> usize {
    let mut last_data: Option<usize> = None;
    let mut widest = header.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    for (at, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_lone()) {
        let below = &rows[at + 1..];
        if let Some(last) = last_data {
            let apart = last + 1 < at || !row.follows(&rows[last]);
            // Blank rows between all the rows part nothing.
            let is_spaced = last + 1 == at && below.first().is_none_or(|next| !next.follows(row));
            let apart = apart && !is_spaced;
            let is_elsewhere = apart && !header.is_empty() && is_unlike(row, below, widest);
            let is_repeated = header.first().is_some_and(|names| names.texts().eq(row.texts()));
            if is_repeated && !apart && header.len() == 1 {
                continue;
            }
            if is_repeated || is_elsewhere || starts_another_table(row, below, apart) {
                let is_trailing = |&at: &usize| rows[at].follows(&rows[at - 1]) && !rows[at + 1].follows(&rows[at]);
                return (last + 1..at).find(|at| !is_trailing(at)).unwrap_or(at);
            }
        }
        widest = widest.max(row.cells.len());
        last_data = Some(at);
    }
    rows.len()
}

/// Pairs such as "Monday | 9-18" that close a sheet of prices must not be read under the prices' header.
fn is_unlike(row: &Row, below: &[Row], widest: usize) -> bool {
    let has_no_price = |row: &Row| !row.texts().any(crate::figures::is_price);
    widest > 2
        && below.len() < MAX_NOTES
        && std::iter::once(row).chain(below).all(|row| row.is_lone() || row.is_pair() && has_no_price(row))
}

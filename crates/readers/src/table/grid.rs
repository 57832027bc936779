//! The filled cells of a sheet. It is sparse, so a cell in a far corner costs no more than another.

use crate::markdown::is_blank;
use crate::{Limit, MAX_CELLS, MAX_TEXT_BYTES, Refusal};

const MAX_COLUMNS: u32 = 16_384;

#[derive(Default)]
pub struct Grid {
    text: String,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
pub struct Cell {
    row: u32,
    start: u32,
    end: u32,
    pub column: u16,
    /// Beyond `column` when the cell is merged with those to its right.
    pub last_column: u16,
    /// Bold, or declared a header.
    pub marked: bool,
    /// Stands for a merged cell that began in a row above.
    pub repeated: bool,
}

/// Merged cells. The ends are inclusive.
#[derive(Clone, Copy)]
pub struct Area {
    pub rows: (u32, u32),
    pub columns: (u32, u32),
}

/// A row with one cell or more, in the order of their columns.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a str,
    pub cells: &'a [Cell],
}

impl Grid {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn put(&mut self, row: u32, column: u32, text: &str, marked: bool) -> Result<(), Refusal> {
        if is_blank(text) {
            return Ok(());
        }
        if column >= MAX_COLUMNS {
            return Err(Refusal::TooLarge(Limit::Cells));
        }
        if self.text.len() + text.len() > MAX_TEXT_BYTES {
            return Err(Refusal::TooLarge(Limit::TextBytes));
        }
        let (start, column) = (self.text.len() as u32, column as u16);
        self.text.push_str(text.trim());
        self.push(Cell {
            row,
            start,
            end: self.text.len() as u32,
            column,
            last_column: column,
            marked,
            repeated: false,
        })
    }

    fn push(&mut self, cell: Cell) -> Result<(), Refusal> {
        if self.cells.len() >= MAX_CELLS {
            return Err(Refusal::TooLarge(Limit::Cells));
        }
        self.cells.push(cell);
        Ok(())
    }

    /// Gives a merged cell's value to each filled row that it covers, so that every row stands alone.
    pub fn merge(&mut self, areas: &[Area]) -> Result<(), Refusal> {
        self.sort();
        let filled = self.cells.len();
        let mut rows: Vec<u32> = self.cells.chunk_by(|a, b| a.row == b.row).map(|cells| cells[0].row).collect();
        rows.shrink_to_fit();
        for area in areas {
            let corner = (area.rows.0, area.columns.0);
            let found = self.cells[..filled].binary_search_by_key(&corner, |cell| (cell.row, cell.column.into()));
            let Ok(at) = found else { continue };
            self.cells[at].last_column = area.columns.1.max(area.columns.0).min(MAX_COLUMNS - 1) as u16;
            let below = &rows[rows.partition_point(|&row| row <= area.rows.0)..];
            for &row in below.iter().take_while(|&&row| row <= area.rows.1) {
                self.push(Cell { row, repeated: true, ..self.cells[at] })?;
            }
        }
        Ok(())
    }

    /// Returns whether any cell was removed.
    pub fn remove_rows(&mut self, is_hidden: impl Fn(u32) -> bool) -> bool {
        let before = self.cells.len();
        self.cells.retain(|cell| !is_hidden(cell.row));
        self.cells.len() < before
    }

    /// Returns whether any cell was removed. A merged cell stays while either of its ends shows.
    pub fn remove_columns(&mut self, is_hidden: impl Fn(u16) -> bool) -> bool {
        let before = self.cells.len();
        self.cells.retain(|cell| !is_hidden(cell.column) || !is_hidden(cell.last_column));
        self.cells.len() < before
    }

    pub(super) fn sort(&mut self) {
        self.cells.sort_unstable_by_key(|cell| (cell.row, cell.column, !cell.repeated));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
    }

    pub(super) fn rows(&self) -> Vec<Row<'_>> {
        let rows = || self.cells.chunk_by(|a, b| a.row == b.row);
        let mut all = Vec::with_capacity(rows().count());
        all.extend(rows().map(|cells| Row { text: &self.text, cells }));
        all
    }
}

impl<'a> Row<'a> {
    pub fn number(&self) -> u32 {
        self.cells[0].row
    }

    pub fn follows(&self, above: &Row) -> bool {
        self.number() - above.number() == 1
    }

    pub fn text(&self, cell: &Cell) -> &'a str {
        &self.text[cell.start as usize..cell.end as usize]
    }

    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().map(move |cell| self.text(cell))
    }

    /// The text of the cell that covers a column.
    pub fn at(&self, column: u16) -> Option<&'a str> {
        let cell = self.cells[..self.cells.partition_point(|cell| cell.column <= column)].last()?;
        (column <= cell.last_column).then(|| self.text(cell))
    }

    pub fn is_lone(&self) -> bool {
        self.cells.len() == 1
    }

    /// Two cells side by side.
    pub fn is_pair(&self) -> bool {
        matches!(self.cells, [left, right] if right.column == left.column + 1)
    }

    pub fn is_marked(&self) -> bool {
        self.cells.iter().all(|cell| cell.marked)
    }

    pub fn has_merged_cell(&self) -> bool {
        self.cells.iter().any(|cell| cell.last_column > cell.column)
    }

    /// The cells before a column, and those from it on.
    pub fn split_at(&self, column: u16) -> [Option<Self>; 2] {
        let (left, right) = self.cells.split_at(self.cells.partition_point(|cell| cell.column < column));
        [left, right].map(|cells| (!cells.is_empty()).then_some(Row { text: self.text, cells }))
    }
}

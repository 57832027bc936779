//! Collects running text and nested tables, as Word and HTML have them.

use crate::figures::{ends_with_price, is_figure};
use crate::markdown::Markdown;
use crate::table::{self, Area, Grid};
use crate::{Limit, MAX_TEXT_BYTES, Refusal};

const MAX_TABLE_DEPTH: usize = 32;
const MAX_TABLE_CELLS: usize = 1_000_000;
const MAX_COLUMNS: usize = 1024;

pub struct Flow<'a> {
    root: &'a mut Markdown,
    tables: Vec<OpenTable>,
    /// The bytes that open tables hold.
    held: usize,
}

#[derive(Default)]
struct OpenTable {
    cells: Vec<Cell>,
    open: Option<(Markdown, Span)>,
    row: u32,
    column: usize,
    /// For each column, the last row that a cell above covers, and that cell if it has text.
    above: Vec<(u32, Option<usize>)>,
    has_nested: bool,
}

struct Cell {
    markdown: String,
    area: Area,
    marked: bool,
}

#[derive(Clone, Copy)]
pub struct Span {
    pub columns: usize,
    pub rows: u32,
    /// Word's way to merge down: the lower cell says so.
    pub continues_above: bool,
}

impl Default for Span {
    fn default() -> Self {
        Span { columns: 1, rows: 1, continues_above: false }
    }
}

impl<'a> Flow<'a> {
    pub fn new(root: &'a mut Markdown) -> Self {
        Flow { root, tables: Vec::new(), held: 0 }
    }

    /// Where text goes now: the innermost open cell, or the document.
    pub fn out(&mut self) -> &mut Markdown {
        self.tables.iter_mut().rev().find_map(|table| table.open.as_mut()).map_or(self.root, |(cell, _)| cell)
    }

    pub fn start_table(&mut self) -> Result<(), Refusal> {
        let open: usize = self.tables.iter().filter_map(|table| table.open.as_ref()).map(|(cell, _)| cell.len()).sum();
        if self.tables.len() >= MAX_TABLE_DEPTH || open > MAX_TEXT_BYTES {
            return Err(Refusal::TooLarge(Limit::Complexity));
        }
        self.tables.push(OpenTable::default());
        Ok(())
    }

    pub fn start_row(&mut self) {
        if let Some(table) = self.tables.last_mut() {
            (table.row, table.column) = (table.row + 1, 0);
        }
    }

    pub fn skip_columns(&mut self, count: usize) {
        if let Some(table) = self.tables.last_mut() {
            table.column += count.min(MAX_COLUMNS);
        }
    }

    pub fn start_cell(&mut self, span: Span) {
        if let Some(table) = self.tables.last_mut() {
            table.open = Some((Markdown::default(), span));
        }
    }

    pub fn span(&mut self) -> Option<&mut Span> {
        self.tables.last_mut()?.open.as_mut().map(|(_, span)| span)
    }

    pub fn end_cell(&mut self, marked: bool) -> Result<(), Refusal> {
        let Some(table) = self.tables.last_mut() else { return Ok(()) };
        let Some((cell, span)) = table.open.take() else { return Ok(()) };
        while table.above.get(table.column).is_some_and(|&(last_row, _)| last_row >= table.row) {
            table.column += 1;
        }
        // A span of 100 or more is an author's way to say "the whole row".
        let (first, end) = (table.column, table.column + span.columns.clamp(1, 100));
        let markdown = cell.finish().text;
        self.held += markdown.len();
        if end > MAX_COLUMNS || table.cells.len() >= MAX_TABLE_CELLS {
            return Err(Refusal::TooLarge(Limit::Cells));
        } else if self.held > MAX_TEXT_BYTES {
            return Err(Refusal::TooLarge(Limit::TextBytes));
        }
        table.column = end;
        table.above.resize(table.above.len().max(end), (0, None));
        if span.continues_above {
            if let Some(above) = table.above[first].1 {
                table.cells[above].area.rows.1 = table.row;
            }
            return Ok(());
        }
        let rows = (table.row, table.row.saturating_add(span.rows.max(1) - 1));
        table.above[first..end].fill((rows.1, (!markdown.is_empty()).then_some(table.cells.len())));
        if !markdown.is_empty() {
            table.cells.push(Cell { markdown, area: Area { rows, columns: (first as u32, end as u32 - 1) }, marked });
        }
        Ok(())
    }

    pub fn end_table(&mut self) -> Result<(), Refusal> {
        let Some(table) = self.tables.pop() else { return Ok(()) };
        self.held -= table.cells.iter().map(|cell| cell.markdown.len()).sum::<usize>();
        if let Some(outer) = self.tables.last_mut() {
            outer.has_nested |= table.cells.len() > 1;
        }
        if table.is_page_layout() {
            return table.cells.iter().try_for_each(|cell| self.out().verbatim(&cell.markdown, true));
        }
        let (mut grid, mut merged) = (Grid::default(), Vec::new());
        for Cell { markdown, area, marked } in table.cells {
            let lines: Vec<_> = markdown.lines().filter(|line| !line.is_empty()).map(without_block_mark).collect();
            grid.put(area.rows.0, area.columns.0, &lines.join("\n"), marked || markdown.starts_with("# "))?;
            if area.rows.0 != area.rows.1 || area.columns.0 != area.columns.1 {
                merged.push(area);
            }
        }
        grid.merge(&merged)?;
        table::write(grid, &[], self.out()).map(drop)
    }
}

impl OpenTable {
    /// A table that only places whole sections on the page is read cell by cell.
    fn is_page_layout(&self) -> bool {
        let is_section = |cell: &Cell| {
            let priced = cell.markdown.lines().filter(|line| ends_with_price(line) && !is_figure(line)).count();
            let has_heading =
                cell.markdown.lines().any(|line| line.starts_with('#') && without_block_mark(line) != line);
            priced > 1 && (self.row <= 2 || has_heading) || has_heading && cell.markdown.len() > 400
        };
        let has_figure_cell = self.cells.iter().any(|cell| is_figure(&cell.markdown));
        self.has_nested || self.cells.len() == 1 || !has_figure_cell && self.cells.iter().any(is_section)
    }
}

fn without_block_mark(line: &str) -> &str {
    match line.trim_start().split_once(' ') {
        Some((mark, rest)) if mark == "-" || mark.bytes().all(|byte| byte == b'#') => rest,
        _ => line,
    }
}

//! One sheet's cells, and what must be left out of it or told to its owner.

use crate::markdown::{Markdown, label};
use crate::table::{self, Area, Grid};
use crate::{Limit, MAX_CELLS, Refusal};

const COLUMNS: usize = 16_384;

#[derive(Default)]
pub struct Sheet {
    pub grid: Grid,
    merged: Vec<Area>,
    hidden_rows: Vec<u32>,
    hidden_columns: Vec<bool>,
    first_uncalculated: Option<(u32, u32)>,
    first_error: Option<(u32, u32)>,
}

pub fn warn_of_hidden(name: &str, out: &mut Markdown) {
    out.warn(format!("The hidden sheet \"{}\" was left out.", label(name)));
}

impl Sheet {
    pub fn merge(&mut self, area: Area) -> Result<(), Refusal> {
        self.merged.push(area);
        check(self.merged.len())
    }

    pub fn hide_row(&mut self, row: u32) -> Result<(), Refusal> {
        self.hidden_rows.push(row);
        check(self.hidden_rows.len())
    }

    pub fn hide_columns(&mut self, first: usize, last: usize) {
        self.hidden_columns.resize(COLUMNS, false);
        if let Some(columns) = self.hidden_columns.get_mut(first..=last.min(COLUMNS - 1)) {
            columns.fill(true);
        }
    }

    pub fn put_error(&mut self, row: u32, column: u32, error: &str) -> Result<(), Refusal> {
        self.first_error.get_or_insert((row, column));
        self.grid.put(row, column, error, false)
    }

    /// A formula that a program wrote and no spreadsheet has worked out.
    pub fn put_uncalculated(&mut self, row: u32, column: u32) -> Result<(), Refusal> {
        self.first_uncalculated.get_or_insert((row, column));
        self.grid.put(row, column, "#UNCALCULATED!", false)
    }

    pub fn write(mut self, name: &str, out: &mut Markdown) -> Result<(), Refusal> {
        let name = label(name);
        self.grid.merge(&self.merged)?;
        self.hidden_rows.sort_unstable();
        if self.grid.remove_rows(|row| self.hidden_rows.binary_search(&row).is_ok()) {
            out.warn(format!("Hidden or filtered rows of the sheet \"{name}\" were left out."));
        }
        if self.grid.remove_columns(|column| self.hidden_columns.get(usize::from(column)) == Some(&true)) {
            out.warn(format!("Hidden columns of the sheet \"{name}\" were left out."));
        }
        if let Some(cell) = self.first_uncalculated.map(reference) {
            out.warn(format!(
                "Formulas in the sheet \"{name}\" have no saved result, the first in {cell}. \
                 Open the file in Excel or LibreOffice, save it, and upload it again."
            ));
        }
        if let Some(cell) = self.first_error.map(reference) {
            out.warn(format!("Cells in the sheet \"{name}\" show an error instead of a value, the first in {cell}."));
        }
        if !self.grid.is_empty() {
            out.part(&name)?;
            table::write(self.grid, &[], out)?;
        }
        Ok(())
    }
}

fn check(count: usize) -> Result<(), Refusal> {
    if count > MAX_CELLS / 2 { Err(Refusal::TooLarge(Limit::Cells)) } else { Ok(()) }
}

fn reference((row, column): (u32, u32)) -> String {
    let places: Vec<u32> = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1)).collect();
    let letters: String = places.iter().rev().map(|place| char::from(b'A' + (place % 26) as u8)).collect();
    format!("{letters}{}", u64::from(row) + 1)
}

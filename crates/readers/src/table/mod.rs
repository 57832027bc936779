//! Finds the tables in a grid of cells, with their titles, headers and categories.

mod grid;
mod header;
mod side_by_side;
mod stacked;
mod write;

pub use grid::{Area, Grid};

use crate::Refusal;
use crate::markdown::Markdown;

/// Returns the names of the last table's columns, which a table on the next page may inherit.
pub fn write(mut grid: Grid, inherited: &[String], out: &mut Markdown) -> Result<Vec<String>, Refusal> {
    grid.sort();
    let mut names = Vec::new();
    for rows in side_by_side::split(grid.rows()) {
        for table in stacked::split(&rows) {
            names = write::table(&table, inherited, out)?;
        }
    }
    Ok(names)
}

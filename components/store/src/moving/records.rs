//! A part's rows once their table, columns and types are known to be this database's, and writing them.

use std::collections::BTreeMap;

use recado_types::common::StoreError;
use recado_types::database::FORMAT;
use serde_json::Value;

use super::catalogue::{Catalogue, quoted};
use super::part::{Cell, Rows, refused};
use super::tables::{MOVED, SEEN_MESSAGES};
use super::walk::MOST_ROWS;
use crate::db::{Result, Row, Tx, bind_all};
use crate::params;

/// SQLite is slow to read a statement with thousands of parameters.
const ROWS_PER_STATEMENT: usize = 25;

pub type Record<'a> = BTreeMap<&'a str, Value>;

/// All have the same columns.
pub struct Records<'a> {
    pub table: &'static str,
    pub all: Vec<Record<'a>>,
}

impl<'a> Records<'a> {
    pub fn parse(catalogue: &'a Catalogue, text: &str) -> Result<Self> {
        // The parser's own message may quote a secret.
        let rows: Rows = serde_json::from_str(text).map_err(|_| refused("does not hold rows of a table"))?;
        if rows.format != FORMAT {
            let format = rows.format;
            return Err(refused(format!(
                "has format {format}, and this release reads {FORMAT}: upgrade the older server"
            )));
        }
        let table = MOVED.iter().find(|table| table.name == rows.table);
        let table = table.ok_or_else(|| refused(format!("has the unknown table `{:.64}`", rows.table)))?.name;
        let known = |name: &String| {
            let column = catalogue.columns(table).find(|column| column.name == *name && column.moves());
            column.ok_or_else(|| refused(format!("has the unknown column `{name:.64}` in {table}")))
        };
        let columns = rows.columns.iter().map(known).collect::<Result<Vec<_>>>()?;
        if columns.is_empty() || !(1..=MOST_ROWS).contains(&rows.rows.len()) {
            return Err(refused(format!("must have columns, and 1 to {MOST_ROWS} rows")));
        }
        let record = |row: Vec<Cell>| {
            if row.len() != columns.len() {
                return Err(refused(format!("has a row of {table} that does not match its columns")));
            }
            let typed = columns.iter().zip(row).map(|(column, Cell(value))| {
                let fits = value.is_null() || if column.is_text { value.is_string() } else { value.is_i64() };
                let misfit = || refused(format!("has a value of the wrong type in {table}.{}", column.name));
                fits.then_some((column.name.as_str(), value)).ok_or_else(misfit)
            });
            typed.collect()
        };
        Ok(Self { table, all: rows.rows.into_iter().map(record).collect::<Result<_>>()? })
    }

    /// It never replaces a row.
    pub fn insert(self, tx: &Tx) -> Result<()> {
        let (table, mut records) = (self.table, self.all.into_iter().peekable());
        let columns = quoted(records.peek().into_iter().flat_map(Record::keys));
        while records.peek().is_some() {
            let mut params = params![];
            let values = |record: Record| format!("({})", bind_all(&mut params, record.into_values().map(Cell)));
            let rows = Vec::from_iter(records.by_ref().take(ROWS_PER_STATEMENT).map(values));
            let sql = format!(
                "INSERT INTO {table} ({columns}) VALUES {} ON CONFLICT DO NOTHING RETURNING 1",
                rows.join(", ")
            );
            if tx.all(&sql, params, Row::only::<u8>)?.len() < rows.len() && table != SEEN_MESSAGES {
                return Err(StoreError::conflict(
                    "duplicate",
                    format!("This server already has a row of its {table}."),
                ));
            }
        }
        Ok(())
    }
}

/// Empty if the column is absent or null.
pub fn text<'a>(record: &'a Record, column: &str) -> &'a str {
    record.get(column).and_then(Value::as_str).unwrap_or_default()
}

//! A look inside a server's database, whichever kind it is.

use std::any::Any;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;

use rusqlite::types::ValueRef;

use crate::postgres::{Postgres, client, psql};

pub enum Database {
    Sqlite(PathBuf),
    Postgres(Arc<Postgres>),
}

impl Database {
    /// Each row as text, with `|` between its columns and nothing for NULL.
    pub fn rows(&self, sql: &str) -> Vec<String> {
        let connection = match self {
            Self::Postgres(postgres) => return psql(&postgres.url, sql),
            Self::Sqlite(path) => rusqlite::Connection::open(path).unwrap(),
        };
        let mut statement = connection.prepare(sql).unwrap();
        let columns = statement.column_count();
        let text = |value: ValueRef| match value {
            ValueRef::Null => String::new(),
            ValueRef::Integer(number) => number.to_string(),
            other => String::from_utf8_lossy(other.as_bytes().unwrap()).into_owned(),
        };
        let line =
            |row: &rusqlite::Row| Ok(Vec::from_iter((0..columns).map(|at| text(row.get_ref_unwrap(at)))).join("|"));
        statement.query_map([], line).unwrap().map(Result::unwrap).collect()
    }

    /// `rows` is a table, with a `WHERE` if wanted.
    pub fn count(&self, rows: &str) -> usize {
        self.rows(&format!("SELECT COUNT(*) FROM {rows}"))[0].parse().unwrap()
    }

    /// In order, the tables that have a column whose name is `LIKE` this.
    pub fn tables_having(&self, column: &str) -> Vec<String> {
        let mut tables = self.rows(&match self {
            Self::Sqlite(_) => format!(
                "SELECT DISTINCT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
                 WHERE t.name NOT LIKE 'sqlite%' AND c.name LIKE '{column}'"
            ),
            Self::Postgres(_) => format!(
                "SELECT DISTINCT table_name FROM information_schema.columns
                 WHERE table_schema = 'public' AND column_name LIKE '{column}'"
            ),
        });
        tables.sort();
        tables
    }

    /// Every table, with its rows in order.
    pub fn contents(&self) -> Vec<(String, Vec<String>)> {
        let read = |table: String| {
            let mut rows = self.rows(&format!("SELECT * FROM {table}"));
            rows.sort();
            (table, rows)
        };
        self.tables_having("%").into_iter().map(read).collect()
    }

    /// SQLite's files, free pages and log included. Postgres's files are not Recado's, so there it is every row.
    pub fn stored_text(&self) -> String {
        let Self::Sqlite(path) = self else { return self.contents().into_iter().flat_map(|(_, rows)| rows).collect() };
        let files = ["", "-wal"].map(|suffix| std::fs::read(format!("{}{suffix}", path.display())));
        String::from_utf8_lossy(&files.into_iter().flatten().flatten().collect::<Vec<_>>()).into_owned()
    }

    /// Keeps out every writer until the result is dropped.
    pub fn lock(&self) -> Box<dyn Any> {
        match self {
            Self::Sqlite(path) => {
                let connection = rusqlite::Connection::open(path).unwrap();
                connection.execute_batch("BEGIN EXCLUSIVE").unwrap();
                Box::new(connection)
            }
            Self::Postgres(postgres) => {
                Box::new(postgres.hold(&format!("LOCK {} IN EXCLUSIVE MODE", self.tables_having("%").join(", "))))
            }
        }
    }
}

/// A transaction that stays open until this is dropped.
pub struct Held(Child);

impl Postgres {
    pub fn hold(&self, statement: &str) -> Held {
        let mut psql = client(&self.url).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(psql.stdin.as_mut().unwrap(), "BEGIN; {statement}; SELECT 'held';").unwrap();
        let mut lines = BufReader::new(psql.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "held"), "{statement} failed");
        Held(psql)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // Waiting closes the input first.
        let _ = self.0.wait();
    }
}

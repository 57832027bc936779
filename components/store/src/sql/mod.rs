//! Statements, written once for SQLite and Postgres: `?1` placeholders, and only TEXT and BIGINT columns.
//!
//! They use the host's blocking calls, so a transaction runs to its end before any other request in the instance
//! goes on. Only the wait for a connection or a lock is asynchronous.

mod batch;
mod dialect;
mod filter;
pub mod postgres;
pub mod sqlite;
mod value;

use std::time::{SystemTime, UNIX_EPOCH};

pub use batch::{Batch, Script};
pub use filter::Filter;
use recado_types::common::{StoreError, Timestamp};
pub use value::{FromSql, Json, Name, Row, ToSql, Value, bind, bind_all};

use crate::environment::Environment;

pub type Result<T> = std::result::Result<T, StoreError>;

pub enum Connection {
    Sqlite(&'static sqlite::Connection),
    Postgres(postgres::Connection),
}

pub struct Tx<'a> {
    pub connection: &'a Connection,
    pub environment: &'static Environment,
    /// Read once the transaction holds its lock.
    pub now: Timestamp,
}

impl<'a> Tx<'a> {
    pub fn new(connection: &'a Connection, environment: &'static Environment) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Timestamp);
        Self { connection, environment, now }
    }

    fn query(&self, sql: &str, params: &[Value]) -> Result<Vec<Row>> {
        match self.connection {
            Connection::Sqlite(connection) => connection.query(sql, params),
            Connection::Postgres(connection) => connection.query(sql, params),
        }
    }

    /// Runs `work` in the transaction that has begun, and commits it if that returns `Ok`.
    pub fn conclude<T>(self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let outcome = work(&self).and_then(|value| match self.connection {
            Connection::Sqlite(_) => self.run("COMMIT", Vec::new()).map(|()| value),
            Connection::Postgres(connection) => connection.commit().map(|()| value),
        });
        if outcome.is_err() {
            // A full disk or a lost connection has rolled back already, and then this fails with nothing left to undo.
            _ = self.run("ROLLBACK", Vec::new());
            batch::forget_scripts();
        }
        outcome
    }

    /// A column that holds the rows of a query, for [`Row::nested`]. `from` is all that follows `FROM`.
    pub fn nested(&self, columns: &str, from: &str) -> String {
        match self.connection {
            Connection::Sqlite(_) => format!("(SELECT json_group_array(json_array({columns})) FROM {from})"),
            Connection::Postgres(_) => {
                format!("(SELECT COALESCE(json_agg(json_build_array({columns}))::text, '[]') FROM {from})")
            }
        }
    }

    /// Runs a statement of the schema.
    pub fn define(&self, sql: &str) -> Result<()> {
        match self.connection {
            Connection::Sqlite(_) => self.run(sql, Vec::new()),
            Connection::Postgres(_) => self.run(&dialect::definition(sql), Vec::new()),
        }
    }

    pub fn run(&self, sql: &str, params: Vec<Value>) -> Result<()> {
        match self.connection {
            Connection::Sqlite(connection) => connection.query(sql, &params).map(drop),
            Connection::Postgres(connection) => connection.execute(sql, &params),
        }
    }

    pub fn all<T>(&self, sql: &str, params: Vec<Value>, mut read: impl FnMut(&mut Row) -> Result<T>) -> Result<Vec<T>> {
        self.query(sql, &params)?.into_iter().map(|mut row| read(&mut row)).collect()
    }

    pub fn first<T>(
        &self,
        sql: &str,
        params: Vec<Value>,
        read: impl FnOnce(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.query(sql, &params)?.first_mut().map(read).transpose()
    }

    /// The one column of the first row.
    pub fn value<T: FromSql>(&self, sql: &str, params: Vec<Value>) -> Result<Option<T>> {
        self.first(sql, params, Row::only)
    }

    /// Whether the statement gave a row. With `RETURNING 1`, whether it changed one.
    pub fn any(&self, sql: &str, params: Vec<Value>) -> Result<bool> {
        Ok(!self.query(sql, &params)?.is_empty())
    }
}

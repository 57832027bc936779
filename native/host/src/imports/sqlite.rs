//! The blocking half of `spin:sqlite`: while a statement runs, nothing else in its instance does.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use rusqlite::types::{FromSql, FromSqlResult, Value as SqlValue, ValueRef};
use wasmtime::component::{ComponentType, Lift, LinkerInstance, Lower, Resource};

use crate::instance::State;

/// Spin's name for it, so that a state directory works on either host.
pub const DATABASE_FILE: &str = "sqlite_db.db";

const CACHED_STATEMENTS: usize = 16;
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// The start of each, and never its values.
static LOGS_STATEMENTS: LazyLock<bool> = LazyLock::new(|| std::env::var_os("RECADO_LOG_SQL").is_some());

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
enum Error {
    #[component(name = "no-such-database")]
    NoSuchDatabase,
    #[component(name = "access-denied")]
    AccessDenied,
    #[component(name = "invalid-connection")]
    InvalidConnection,
    #[component(name = "database-full")]
    DatabaseFull,
    #[component(name = "io")]
    Io(String),
}

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
enum Value {
    #[component(name = "integer")]
    Integer(i64),
    #[component(name = "real")]
    Real(f64),
    #[component(name = "text")]
    Text(String),
    #[component(name = "blob")]
    Blob(Vec<u8>),
    #[component(name = "null")]
    Null,
}

#[derive(ComponentType, Lower)]
#[component(record)]
struct Row {
    values: Vec<Value>,
}

#[derive(ComponentType, Lower)]
#[component(record)]
struct Rows {
    columns: Vec<String>,
    rows: Vec<Row>,
}

/// As on Spin, each `open` is a connection of its own, made by the first statement.
struct Connection {
    path: PathBuf,
    opened: Option<rusqlite::Connection>,
}

pub fn define(mut interface: LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    super::define_resource::<Connection>(&mut interface, "connection")?;
    interface.func_wrap("[static]connection.open", |mut store, (label,): (String,)| {
        let State { access, table, .. } = store.data_mut();
        if !access.grants.sqlite_databases.contains(&label) {
            return Ok((Err(Error::AccessDenied),));
        }
        let path = access.app.settings.state_dir.join(DATABASE_FILE);
        Ok((Ok(table.push(Connection { path, opened: None })?),))
    })?;
    // Spin hops to another thread for each statement. On a busy machine those hops outlast the statements, and they
    // happen under the write lock. The store never waits inside SQLite, so here it runs in place.
    interface.func_wrap(
        "[method]connection.execute",
        |mut store, (handle, sql, params): (Resource<Connection>, String, Vec<Value>)| {
            let rows = store.data_mut().table.get_mut(&handle)?.execute(&sql, params);
            Ok((rows.map_err(|error| Error::Io(error.to_string())),))
        },
    )
}

impl Connection {
    fn execute(&mut self, sql: &str, params: Vec<Value>) -> rusqlite::Result<Rows> {
        if *LOGS_STATEMENTS {
            crate::log::info("sql.statement", format_args!("{sql:.60}"));
        }
        let connection = self.opened.take().map_or_else(|| self.open(), Ok)?;
        let mut statement = self.opened.insert(connection).prepare_cached(sql)?;
        let columns: Vec<_> = statement.column_names().map(String::from).collect();
        let rows = statement
            .query_map(rusqlite::params_from_iter(params.into_iter().map(SqlValue::from)), |row| {
                let values = (0..row.as_ref().column_count()).map(|index| row.get(index));
                Ok(Row { values: values.collect::<Result<_, _>>()? })
            })?
            .collect::<Result<_, _>>()?;
        Ok(Rows { columns, rows })
    }

    fn open(&self) -> rusqlite::Result<rusqlite::Connection> {
        let connection = rusqlite::Connection::open(&self.path)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        Ok(connection)
    }
}

impl From<Value> for SqlValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer(integer) => Self::Integer(integer),
            Value::Real(real) => Self::Real(real),
            Value::Text(text) => Self::Text(text),
            Value::Blob(blob) => Self::Blob(blob),
            Value::Null => Self::Null,
        }
    }
}

impl FromSql for Value {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match value {
            ValueRef::Integer(integer) => Self::Integer(integer),
            ValueRef::Real(real) => Self::Real(real),
            ValueRef::Text(_) => Self::Text(value.as_str()?.to_owned()),
            ValueRef::Blob(blob) => Self::Blob(blob.to_vec()),
            ValueRef::Null => Self::Null,
        })
    }
}

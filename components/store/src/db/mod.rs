//! Transactions.
//!
//! Statements use the host's blocking calls, so a transaction runs to its end before any other request in the
//! instance continues, and no lock is held across an `await`.
//!
//! A write names the tenant whose rows it changes, and is that tenant's only writer until it commits: SQLite has one
//! writer anyway, and on Postgres it holds the tenant's lock. So what it has read stays true, and no row needs locking.
//!
//! SQL is written once for both: `?1` placeholders, and only TEXT and BIGINT columns.

mod dialect;
mod filter;
mod group;
mod postgres;
mod sqlite;
mod value;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

pub use filter::Filter;
pub use group::write_in_group;
pub use postgres::is_in_doubt;
use recado_types::common::{Page, StoreError, Timestamp};
pub use value::{FromSql, Json, Name, Row, ToSql, Value};

use crate::environment::{self, Environment};
use crate::schema;

pub type Result<T> = std::result::Result<T, StoreError>;

/// Stands for the tenant of rows that have none, and of the list of tenants itself.
pub const OPERATOR: &str = "";

/// Which of an instance's SQLite connections does the work. The host keeps 16 prepared statements for each, and a
/// turn needs nearly 30, so on one connection it would prepare almost every statement anew.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    General,
    Claims,
    Turns,
    Sends,
}

const LANES: usize = Lane::Sends as usize + 1;

enum Connection {
    Sqlite(&'static sqlite::Connection),
    Postgres(postgres::Connection),
}

pub struct Tx<'a> {
    connection: &'a Connection,
    pub environment: &'static Environment,
    /// Read once the transaction holds its lock.
    pub now: Timestamp,
}

/// Runs `work` in a transaction, which commits if it returns `Ok`.
pub async fn write<T>(tenant: &str, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    let session = connect(Lane::General).await?;
    session.begin_writing_unless(tenant, || false).await?;
    session.conclude(work)
}

/// Runs `work`, whose statements need not all see the same commits.
pub async fn read<T>(work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    connect(Lane::General).await?.read(work)
}

/// Runs `work` on one view of the database.
pub async fn snapshot<T>(work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    let session = connect(Lane::General).await?;
    session.begin_reading()?;
    session.conclude(work)
}

/// Empties SQLite's write-ahead log, which would otherwise keep erased text for a while.
pub async fn scrub() -> Result<()> {
    if environment::load().await?.database_url.is_some() {
        Ok(())
    } else {
        sqlite_connection(Lane::General)?.scrub().await
    }
}

fn sqlite_connection(lane: Lane) -> Result<&'static sqlite::Connection> {
    static CONNECTIONS: [OnceLock<sqlite::Connection>; LANES] = [const { OnceLock::new() }; LANES];
    let cell = &CONNECTIONS[lane as usize];
    match cell.get() {
        Some(connection) => Ok(connection),
        None => sqlite::Connection::open().map(|opened| cell.get_or_init(|| opened)),
    }
}

async fn connect(lane: Lane) -> Result<Session> {
    static MIGRATED: OnceLock<()> = OnceLock::new();
    let environment = environment::load().await?;
    let connection = match &environment.database_url {
        None => Connection::Sqlite(sqlite_connection(lane)?),
        Some(url) => Connection::Postgres(postgres::Connection::open(url).await?),
    };
    let session = Session { connection, environment };
    if MIGRATED.get().is_none() {
        session.migrate()?;
        MIGRATED.get_or_init(|| ());
    }
    Ok(session)
}

fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Timestamp)
}

struct Session {
    connection: Connection,
    environment: &'static Environment,
}

impl Session {
    fn tx(&self) -> Tx<'_> {
        Tx { connection: &self.connection, environment: self.environment, now: now() }
    }

    fn migrate(&self) -> Result<()> {
        if matches!(self.read(schema::is_current), Ok(true)) {
            return Ok(());
        }
        match &self.connection {
            Connection::Sqlite(_) => self.tx().run("BEGIN IMMEDIATE", Vec::new())?,
            Connection::Postgres(connection) => connection.begin_writing(OPERATOR)?,
        }
        self.conclude(schema::migrate)
    }

    /// On Postgres a read begins a transaction too, as that is what finds out a connection left in one.
    fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let Connection::Postgres(connection) = &self.connection else { return work(&self.tx()) };
        connection.begin_reading()?;
        self.conclude(work)
    }

    fn begin_reading(&self) -> Result<()> {
        match &self.connection {
            Connection::Sqlite(_) => self.tx().run("BEGIN", Vec::new()),
            Connection::Postgres(connection) => connection.begin_reading(),
        }
    }

    /// True when it holds the write lock, and then the caller must reach its commit without an `await`. False, with no
    /// lock, if the write became needless while it waited.
    async fn begin_writing_unless(&self, tenant: &str, is_needless: impl Fn() -> bool) -> Result<bool> {
        match &self.connection {
            Connection::Sqlite(connection) => connection.begin_writing_unless(is_needless).await,
            Connection::Postgres(_) if is_needless() => Ok(false),
            Connection::Postgres(connection) => connection.begin_writing(tenant).map(|()| true),
        }
    }

    fn conclude<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let tx = self.tx();
        let outcome = work(&tx).and_then(|value| tx.commit().map(|()| value));
        if outcome.is_err() {
            // A full disk or a lost connection has rolled back already, and then this fails with nothing left to undo.
            _ = tx.run("ROLLBACK", Vec::new());
        }
        outcome
    }
}

impl Tx<'_> {
    fn query(&self, sql: &str, params: &[Value]) -> Result<Vec<Row>> {
        match self.connection {
            Connection::Sqlite(connection) => connection.query(sql, params),
            Connection::Postgres(connection) => connection.query(sql, params),
        }
    }

    fn commit(&self) -> Result<()> {
        match self.connection {
            Connection::Sqlite(_) => self.run("COMMIT", Vec::new()),
            Connection::Postgres(connection) => connection.commit(),
        }
    }

    /// Makes a tenant's write the operator's only writer too. It must come before the first change.
    pub fn lock_operator(&self) -> Result<()> {
        match self.connection {
            Connection::Sqlite(_) => Ok(()),
            Connection::Postgres(connection) => connection.lock(OPERATOR),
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

    /// The first column of the first row.
    pub fn value<T: FromSql>(&self, sql: &str, params: Vec<Value>) -> Result<Option<T>> {
        self.first(sql, params, Row::take)
    }

    /// Whether the statement gave a row. With `RETURNING 1`, whether it changed one.
    pub fn any(&self, sql: &str, params: Vec<Value>) -> Result<bool> {
        Ok(!self.query(sql, &params)?.is_empty())
    }
}

/// Splits work that spans tenants into a write for each.
pub fn by_tenant<T>(items: impl IntoIterator<Item = (String, T)>) -> BTreeMap<String, Vec<T>> {
    let mut groups = BTreeMap::<_, Vec<T>>::new();
    for (tenant, item) in items {
        groups.entry(tenant).or_default().push(item);
    }
    groups
}

pub fn cursor<T: std::str::FromStr>(page: &Page) -> Result<Option<T>> {
    let misread = |_| StoreError::invalid("cursor", "is not a next_cursor of this list");
    page.cursor.as_deref().map(|cursor| cursor.parse().map_err(misread)).transpose()
}

/// Cuts rows that were read with `LIMIT page.limit + 1` to one page, and gives the next cursor.
pub fn cut_page<T>(mut rows: Vec<T>, page: &Page, cursor_of: impl FnOnce(&T) -> String) -> (Vec<T>, Option<String>) {
    let more = rows.len() > page.limit as usize;
    rows.truncate(page.limit as usize);
    let cursor = rows.last().filter(|_| more).map(cursor_of);
    (rows, cursor)
}

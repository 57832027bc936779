//! A connection to a database that is ready for use.

use std::sync::OnceLock;

use crate::environment::{self, Environment};
use crate::schema;
use crate::sql::{Connection, Result, Tx, postgres, sqlite};

/// Stands for the tenant of rows that have none, and of the list of tenants itself.
pub const OPERATOR: &str = "";

pub struct Session {
    pub connection: Connection,
    environment: &'static Environment,
}

impl Session {
    pub async fn open() -> Result<Self> {
        static SQLITE: OnceLock<sqlite::Connection> = OnceLock::new();
        static READY: OnceLock<()> = OnceLock::new();
        let environment = environment::load().await?;
        let connection = match (&environment.database_url, SQLITE.get()) {
            (Some(url), _) => Connection::Postgres(postgres::Connection::open(url).await?),
            (None, Some(connection)) => Connection::Sqlite(connection),
            (None, None) => Connection::Sqlite(sqlite::Connection::open().map(|opened| SQLITE.get_or_init(|| opened))?),
        };
        let session = Self { connection, environment };
        if READY.get().is_none() && !matches!(session.read(schema::is_ready), Ok(true)) {
            session.begin_writing_unless(&[OPERATOR], || false).await?;
            session.tx().conclude(schema::make_ready)?;
        }
        READY.get_or_init(|| ());
        Ok(session)
    }

    pub fn tx(&self) -> Tx<'_> {
        Tx::new(&self.connection, self.environment)
    }

    /// On Postgres a read begins a transaction too, as that is what finds out a connection left in one.
    pub fn read<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        if matches!(self.connection, Connection::Sqlite(_)) { work(&self.tx()) } else { self.snapshot(work) }
    }

    pub fn snapshot<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        match &self.connection {
            Connection::Sqlite(_) => self.tx().run("BEGIN", Vec::new())?,
            Connection::Postgres(connection) => connection.begin_reading()?,
        }
        self.tx().conclude(work)
    }

    /// True when it holds the tenants' locks, and then the caller must reach its commit without an `await`. False,
    /// with no lock, if the write became needless while it waited.
    pub async fn begin_writing_unless(&self, tenants: &[&str], is_needless: impl Fn() -> bool) -> Result<bool> {
        match &self.connection {
            Connection::Sqlite(connection) => connection.begin_writing_unless(is_needless).await,
            Connection::Postgres(connection) => connection.begin_writing(tenants).await.map(|()| true),
        }
    }
}

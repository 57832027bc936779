//! Transactions.
//!
//! A write names the tenant whose rows it changes, and is that tenant's only writer until it commits: SQLite has one
//! writer anyway, and on Postgres it holds the tenant's lock. So what it has read stays true, and no row needs locking.

pub mod pauses;
mod queue;
mod session;
mod turnstile;

use std::time::{Duration, Instant};

pub use queue::{report_in_group, write_in_group};
use recado_types::common::{Page, StoreError};
pub use session::OPERATOR;
use session::Session;
use turnstile::Turnstile;

use crate::sql::Connection;
pub use crate::sql::postgres::is_in_doubt;
pub use crate::sql::{Batch, Filter, Json, Name, Result, Row, Script, ToSql, Tx, Value, bind, bind_all};

/// How long one transaction of a long job goes on, and how long others then have the database.
const SLICE: Duration = Duration::from_millis(20);
const REST: Duration = Duration::from_millis(10);

/// Runs `work` in a transaction, which commits if it returns `Ok`.
pub async fn write<T>(tenant: &str, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    write_as(&[tenant], work).await
}

/// As `write`, as the only writer of each of these. `OPERATOR` comes last.
pub async fn write_as<T>(tenants: &[&str], work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    let tenant = tenants.first().unwrap_or(&OPERATOR);
    write_despite_pause(tenants, |tx| pauses::unless_paused(tx, tenant, false, work)).await?
}

/// As `write_as`, for what a tenant that is being moved must still allow.
pub async fn write_despite_pause<T>(tenants: &[&str], work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    let _turn = Turnstile::wait(tenants.first().unwrap_or(&OPERATOR)).await?;
    Session::writing(tenants).await?.tx().conclude(work)
}

/// Repeats a small `step` until it says that it is done, in short transactions. False if `at_most` ran out first.
pub async fn in_slices(tenant: &str, at_most: Duration, mut step: impl FnMut(&Tx) -> Result<bool>) -> Result<bool> {
    let began = Instant::now();
    loop {
        let slice = |tx: &Tx| {
            let began = Instant::now();
            while !step(tx)? {
                if began.elapsed() > SLICE {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let done = write(tenant, slice).await?;
        if done || began.elapsed() > at_most {
            return Ok(done);
        }
        spin_sdk::time::sleep(REST).await;
    }
}

/// Runs `work`, whose statements need not all see the same commits.
pub async fn read<T>(work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    Session::open().await?.read(work)
}

/// Runs `work` on one view of the database.
pub async fn snapshot<T>(work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    Session::open().await?.snapshot(work)
}

/// Empties SQLite's write-ahead log, which would otherwise keep erased text for a while.
pub async fn scrub() -> Result<()> {
    match Session::open().await?.connection {
        Connection::Sqlite(connection) => connection.scrub().await,
        Connection::Postgres(_) => Ok(()),
    }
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

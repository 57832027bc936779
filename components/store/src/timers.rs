//! The one table of whatever must happen later. `jobs` serves it.

use recado_conversation::timers::CLOCK_SKEW;
use recado_types::common::Timestamp;

use crate::db::{Result, Tx, Value};
use crate::params;

/// A webhook endpoint has events due.
pub const DELIVER: &str = "deliver";
/// An alert's delivery is due.
pub const ALERT: &str = "alert";
/// An entry's file is to be copied from its channel.
pub const COPY_FILE: &str = "copy_file";
/// A document is to be read and indexed.
pub const INDEX: &str = "index";
/// A number has scheduled messages due.
pub const RELEASE: &str = "release";
pub const ERASE_TENANT: &str = "erase_tenant";
/// A tenant's export or import has fallen silent.
pub const ABANDON_MOVE: &str = "abandon_move";
pub const HOUSEKEEPING: &str = "housekeeping";

pub const SET: &str = "INSERT INTO timers (subject, kind, tenant_id, due_at, set_at) SELECT ?1, ?2, ?3, ?4, ?5
    WHERE ?1 IS NOT NULL ON CONFLICT (subject, kind) DO UPDATE SET due_at = excluded.due_at, set_at = excluded.set_at";
/// As `SET`, unless it is due sooner.
pub const HASTEN: &str = "INSERT INTO timers (subject, kind, tenant_id, due_at, set_at) VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT (subject, kind) DO UPDATE SET due_at = excluded.due_at WHERE timers.due_at > excluded.due_at";
pub const CLEAR: &str = "DELETE FROM timers WHERE subject = ?1 AND kind = ?2";

/// The statement that sets a timer. With no time, it is cleared.
pub fn write(
    tx: &Tx,
    tenant: &str,
    kind: &str,
    subject: &str,
    due_at: Option<Timestamp>,
) -> (&'static str, Vec<Value>) {
    match due_at {
        Some(due_at) => (SET, params![subject, kind, tenant, due_at, tx.now]),
        None => (CLEAR, params![subject, kind]),
    }
}

pub fn set(tx: &Tx, tenant: &str, kind: &str, subject: &str, due_at: Option<Timestamp>) -> Result<()> {
    let (sql, params) = write(tx, tenant, kind, subject, due_at);
    tx.run(sql, params)
}

#[derive(PartialEq)]
pub enum Standing {
    NotDue,
    Due,
    /// Due at once, since what it waits for was timed by a clock that has been set back.
    FromTheFuture,
}

pub fn standing(tx: &Tx, kind: &str, subject: &str) -> Result<Standing> {
    let sql = "SELECT due_at, set_at FROM timers WHERE subject = ?1 AND kind = ?2";
    let times =
        tx.first(sql, params![subject, kind], |row| Ok([row.get::<Timestamp>("due_at")?, row.get("set_at")?]))?;
    Ok(match times {
        Some([_, set_at]) if set_at > tx.now + CLOCK_SKEW => Standing::FromTheFuture,
        Some([due_at, _]) if due_at <= tx.now => Standing::Due,
        _ => Standing::NotDue,
    })
}

//! Telling a restored copy from the database that it was made of, whose unfinished work may have been done since.
//!
//! On SQLite the commands that copy a file mark it. Postgres gives a restored table a new object id.

use recado_conversation::timers::{RESTORED, SEND, SLOT, STRANGERS_SLOT, TURN};
use recado_types::common::StoreError;
use recado_types::database::{COPIED, MOVED, MOVED_REFUSAL};

use crate::params;
use crate::sql::{Connection, Result, Tx};

const ORIGIN: &str =
    "'deployment'::regclass::oid || '/' || (SELECT oid FROM pg_database WHERE datname = current_database())";

/// `None` for a Postgres database that has never been served.
fn is_copy(tx: &Tx) -> Result<Option<bool>> {
    if matches!(tx.connection, Connection::Postgres(_)) {
        return Ok(tx.value(&format!("SELECT origin <> {ORIGIN} FROM deployment"), params![])?.flatten());
    }
    match tx.value("PRAGMA user_version", params![])? {
        Some(MOVED) => Err(StoreError::Unavailable(MOVED_REFUSAL.into())),
        mark => Ok(Some(mark == Some(COPIED))),
    }
}

pub fn is_known(tx: &Tx) -> Result<bool> {
    Ok(is_copy(tx)? == Some(false))
}

/// Makes this the original. The next command on each thread that had work then distrusts that work.
pub fn adopt(tx: &Tx) -> Result<()> {
    if is_copy(tx)? == Some(true) {
        tx.run(
            "INSERT INTO timers (subject, kind, tenant_id, due_at, set_at) SELECT DISTINCT subject, ?1, tenant_id, 0, 0
             FROM timers WHERE kind IN (?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING",
            params![RESTORED, TURN, SLOT, STRANGERS_SLOT, SEND],
        )?;
        tx.run(
            "UPDATE scheduled_messages SET status = 'dropped', reason = 'restored' WHERE status = 'scheduled' AND send_at <= ?1",
            params![tx.now],
        )?;
    }
    match tx.connection {
        Connection::Sqlite(_) => tx.run("PRAGMA user_version = 0", params![]),
        Connection::Postgres(_) => tx.run(&format!("UPDATE deployment SET origin = {ORIGIN}"), params![]),
    }
}

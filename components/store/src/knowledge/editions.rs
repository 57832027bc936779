//! Editions: whatever is too large for one commit. One is written part by part, put in use at once, and swept when void.

use std::time::Duration;

use recado_conversation::calendar::MINUTE;
use recado_types::common::{StoreError, Timestamp};

use crate::db::{self, Result, Row, Tx, Value};
use crate::params;

/// Of a tenant's texts, and of its files that wait to be read.
const TENANT_BYTES: u64 = 256 << 20;
/// A short text can make a large index, since each row repeats its header.
const TENANT_INDEX_BYTES: u64 = 1 << 30;
/// An edition that nobody has written to for this long is waste.
const ABANDONED: Timestamp = 10 * MINUTE;
/// Housekeeping sweeps what is left after this.
const LONGEST_SWEEP: Duration = Duration::from_secs(5);
const UNKEPT: &str = "stage <> 'live' AND stage <> 'upload'";

/// They rise with time, so that equal passages rank in the order that they came in.
pub fn new_number(tx: &Tx) -> u64 {
    tx.now.unsigned_abs() << 20 | u64::from(uuid::Uuid::now_v7().as_u128() as u32 >> 12)
}

pub fn begin(tx: &Tx, base_id: &str, document_id: Option<&str>, size: u32) -> Result<u64> {
    let (id, stage) = (new_number(tx), if document_id.is_some() { "building" } else { "receiving" });
    tx.run(
        "INSERT INTO editions (id, tenant_id, base_number, document_id, stage, touched_at, size)
         SELECT ?1, tenant_id, number, ?3, ?4, ?5, ?6 FROM knowledge_bases WHERE id = ?2",
        params![id, base_id, document_id, stage, tx.now, size],
    )?;
    Ok(id)
}

/// The editions of `document_id` do not count, since this replaces them.
pub fn require_room(tx: &Tx, tenant: &str, size: u64, index_size: u64, document_id: &str) -> Result<()> {
    for (column, wanted, most, what) in
        [("size", size, TENANT_BYTES, "documents"), ("index_size", index_size, TENANT_INDEX_BYTES, "search indexes")]
    {
        let sum = format!(
            "SELECT CAST(COALESCE(SUM({column}), 0) AS BIGINT) FROM editions WHERE stage IN ('receiving', 'upload', 'live')"
        );
        let sql = format!("SELECT ({sum} AND tenant_id = ?1) - ({sum} AND document_id = ?2)");
        if wanted > 0 && tx.value::<u64>(&sql, params![tenant, document_id])?.unwrap_or(0) + wanted > most {
            let message = format!("A tenant's {what} can hold {} MiB in all. Delete some documents first.", most >> 20);
            return Err(StoreError::conflict("full", message));
        }
    }
    Ok(())
}

pub fn superseded() -> StoreError {
    StoreError::conflict("superseded", "The document or its base was changed meanwhile. Send it again.")
}

pub fn void(tx: &Tx, condition: &str, params: Vec<Value>) -> Result<()> {
    tx.run(&format!("UPDATE editions SET stage = 'void' WHERE {condition}"), params)
}

pub fn void_all(tx: &Tx, tenant: &str) -> Result<()> {
    void(tx, "tenant_id = ?1", params![tenant])
}

pub fn with_waste(tx: &Tx) -> Result<Vec<String>> {
    let sql = format!("SELECT DISTINCT tenant_id FROM editions WHERE {UNKEPT} AND (stage = 'void' OR touched_at < ?1)");
    tx.all(&sql, params![tx.now - ABANDONED], Row::only)
}

/// The change that made the waste has been committed, so a failure here is not its caller's.
pub async fn sweep(tenant: &str) {
    _ = db::in_slices(tenant, LONGEST_SWEEP, |tx| sweep_some(tx, tenant)).await;
}

/// Does a small step. True once there is nothing left.
pub fn sweep_some(tx: &Tx, tenant: &str) -> Result<bool> {
    let sql = format!(
        "UPDATE editions SET stage = 'void' WHERE id =
         (SELECT id FROM editions WHERE tenant_id = ?1 AND {UNKEPT} AND (stage = 'void' OR touched_at < ?2) LIMIT 1) RETURNING id"
    );
    let Some(id) = tx.value::<u64>(&sql, params![tenant, tx.now - ABANDONED])? else { return Ok(true) };
    for (table, key, step) in [("edition_parts", "place", 1), ("passages", "place", 200), ("postings", "term", 100)] {
        let last = format!(
            "SELECT MAX({key}) FROM (SELECT {key} FROM {table} WHERE edition = ?1 ORDER BY {key} LIMIT {step}) first"
        );
        if tx.any(&format!("DELETE FROM {table} WHERE edition = ?1 AND {key} <= ({last}) RETURNING 1"), params![id])? {
            return Ok(false);
        }
    }
    tx.run("DELETE FROM editions WHERE id = ?1", params![id]).map(|()| false)
}

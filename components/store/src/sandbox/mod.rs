//! What the example tools have recorded for each tenant.

mod trial_token;

use recado_types::sandbox::Entry;

use crate::db::{self, Json, Result, Tx};
use crate::exports::access;
use crate::exports::sandbox::{Books, Guest, Replay};
use crate::{Store, params, record};

const KEPT_REPLAYS: u64 = 500;

impl Guest for Store {
    async fn authenticate(token: String) -> Result<Option<String>> {
        if let Some(tenant) = db::read(|tx| Ok(trial_token::tenant_of(tx, &token))).await? {
            return Ok(Some(tenant));
        }
        Ok(<Self as access::Guest>::authenticate_tool_token(token).await?.map(|holder| holder.tenant))
    }

    async fn issue_trial_token(tenant: String) -> Result<String> {
        db::read(|tx| trial_token::issue(tx, &tenant)).await
    }

    async fn read_books(tenant: String, idempotency_key: Option<String>) -> Result<Books> {
        db::snapshot(|tx| {
            // Read first, so that whatever changes after it makes the commit fail.
            let revision = tx.value("SELECT revision FROM sandboxes WHERE tenant_id = ?1", params![tenant])?;
            let entries = tx.all(
                "SELECT number, customer, cancelled, details FROM sandbox_entries WHERE tenant_id = ?1 ORDER BY number",
                params![tenant],
                |row| Ok(record!(row, Entry { number, customer, cancelled, details: row.json("details")? })),
            )?;
            let replay = idempotency_key.map(|key| read_replay(tx, &tenant, key)).transpose()?.flatten();
            Ok(Books { revision: revision.unwrap_or(0), entries, replay })
        })
        .await
    }

    async fn commit(tenant: String, based_on: u64, entry: Entry, replay: Option<Replay>) -> Result<bool> {
        db::write(&tenant, |tx| {
            let advance = "INSERT INTO sandboxes (tenant_id, revision) VALUES (?1, 1) ON CONFLICT (tenant_id)
                DO UPDATE SET revision = sandboxes.revision + 1 WHERE sandboxes.revision = ?2 RETURNING revision";
            let Some(revision) = tx.value::<u64>(advance, params![tenant, based_on])? else { return Ok(false) };
            tx.run(
                "INSERT INTO sandbox_entries (tenant_id, number, customer, cancelled, details) VALUES (?1, ?2, ?3, ?4, ?5)
                 ON CONFLICT (tenant_id, number) DO UPDATE SET cancelled = ?4, details = ?5",
                params![tenant, entry.number, entry.customer, entry.cancelled, Json(&entry.details)],
            )?;
            if let Some(Replay { key, fingerprint, answer }) = replay {
                tx.run(
                    "INSERT INTO sandbox_replays (tenant_id, idempotency_key, revision, customer, fingerprint, answer)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    params![tenant, key, revision, entry.customer, fingerprint, answer],
                )?;
                tx.run(
                    "DELETE FROM sandbox_replays WHERE tenant_id = ?1 AND revision <= ?2",
                    params![tenant, revision.saturating_sub(KEPT_REPLAYS)],
                )?;
            }
            Ok(true)
        })
        .await
    }

    async fn reset(tenant: String) -> Result<()> {
        db::write(&tenant, |tx| erase(tx, &tenant, None)).await
    }
}

/// Erases what was recorded in one thread, since it holds the contact's text.
pub fn forget_thread(tx: &Tx, tenant: &str, thread_id: &str) -> Result<()> {
    erase(tx, tenant, Some(thread_id))
}

fn erase(tx: &Tx, tenant: &str, customer: Option<&str>) -> Result<()> {
    if !tx.any("UPDATE sandboxes SET revision = revision + 1 WHERE tenant_id = ?1 RETURNING 1", params![tenant])? {
        return Ok(());
    }
    ["sandbox_entries", "sandbox_replays"].iter().try_for_each(|table| {
        let sql = format!("DELETE FROM {table} WHERE tenant_id = ?1 AND customer = COALESCE(?2, customer)");
        tx.run(&sql, params![tenant, customer])
    })
}

fn read_replay(tx: &Tx, tenant: &str, key: String) -> Result<Option<Replay>> {
    let sql = "SELECT fingerprint, answer FROM sandbox_replays WHERE tenant_id = ?1 AND idempotency_key = ?2";
    tx.first(sql, params![tenant, key], |row| Ok(record!(row, Replay { key: key, fingerprint, answer })))
}

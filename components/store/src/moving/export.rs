//! Leaving: the tenant is paused, so that its parts agree with each other and only one server ever acts on them.

use std::time::{Duration, Instant};

use recado_cipher::Part;
use recado_conversation::Stage;
use recado_types::common::StoreError;

use super::catalogue::Catalogue;
use super::part::{self, Rows};
use super::walk::Cursor;
use super::{keep_alive, stop_waiting};
use crate::configuration::Sealed;
use crate::db::pauses::{self, DRAINING, EXPORTED, EXPORTING};
use crate::db::{self, Name, Result, Tx};
use crate::exports::moving::ExportedPart;
use crate::timers::ERASE_TENANT;
use crate::{ids, params};

/// A turn or send that outlasts this is cut off as by a crash, and whichever server runs the tenant next takes it up.
const LONGEST_DRAIN: Duration = Duration::from_secs(20);
const DRAIN_POLL: Duration = Duration::from_millis(100);

pub async fn begin(tenant: &str) -> Result<String> {
    let id = ids::new("exp");
    db::write_despite_pause(&[tenant], |tx| {
        let sql = "UPDATE tenants SET move_id = ?2, paused_at = COALESCE(paused_at, ?3),
                move_stage = CASE WHEN move_stage = ?4 THEN move_stage ELSE ?5 END
            WHERE id = ?1 AND is_whole = 1 AND NOT EXISTS (SELECT 1 FROM timers WHERE subject = ?1 AND kind = ?6)
            RETURNING 1";
        if !tx.any(sql, params![tenant, id, tx.now, EXPORTED, DRAINING, ERASE_TENANT])? {
            return Err(StoreError::not_found("tenant"));
        }
        keep_alive(tx, tenant)
    })
    .await?;
    pauses::until_heeded().await;
    let since = Instant::now();
    while since.elapsed() < LONGEST_DRAIN && db::read(|tx| is_at_work(tx, tenant)).await? {
        spin_sdk::time::sleep(DRAIN_POLL).await;
    }
    change(&id, |tx, tenant| {
        let sql = "UPDATE tenants SET move_stage = ?3 WHERE id = ?1 AND move_stage = ?2";
        tx.run(sql, params![tenant, DRAINING, EXPORTING])
    })
    .await?;
    Ok(id)
}

fn is_at_work(tx: &Tx, tenant: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM threads WHERE tenant_id = ?1 AND leased_until > ?2
        UNION ALL SELECT 1 FROM entries WHERE wake_at > ?2 AND stage = ?3 AND tenant_id || '' = ?1 LIMIT 1";
    tx.any(sql, params![tenant, tx.now, Name(Stage::InFlight)])
}

pub async fn part(id: &str, key: &str, cursor: Option<&str>) -> Result<ExportedPart> {
    let (cipher, mut cursor) = (part::cipher(key)?, cursor.map(Cursor::parse).transpose()?.unwrap_or_default());
    let tenant = change(id, |tx, tenant| keep_alive(tx, tenant).map(|()| tenant.to_owned())).await?;
    let (catalogue, mut found) = (db::read(Catalogue::read).await?, None);
    while found.is_none() && !cursor.is_at_the_end() {
        found = db::snapshot(|tx| {
            tenant_of(tx, id)?;
            cursor.read(tx, &catalogue, &tenant)?.map(|rows| with_secrets_open(tx, &tenant, rows)).transpose()
        })
        .await?;
    }
    let failed = || StoreError::Unavailable("could not encrypt a part".into());
    let text = found.as_ref().map(serde_json::to_string).transpose().map_err(|_| failed())?;
    let part = Part { is_last: text.is_none(), text: text.unwrap_or_default() };
    Ok(ExportedPart {
        part: cipher.seal_part(id, cursor.part_number, &part).ok_or_else(failed)?,
        next_cursor: (!part.is_last).then(|| cursor.of_next_part()),
    })
}

fn with_secrets_open(tx: &Tx, tenant: &str, mut rows: Rows) -> Result<Rows> {
    for (place, column) in rows.columns.iter().enumerate() {
        let Some(sealed) = Sealed::find(&rows.table, column) else { continue };
        for cell in rows.rows.iter_mut().filter_map(|row| row.get_mut(place)) {
            let Some(text) = cell.0.as_str() else { continue };
            let unreadable = |_| {
                let table = &rows.table;
                let message =
                    format!("No encryption_key opens a secret in {table}. Add the key that it was saved under.");
                StoreError::conflict("unreadable_secret", message)
            };
            cell.0 = sealed.open(tx, tenant, text).map_err(unreadable)?.into();
        }
    }
    Ok(rows)
}

pub async fn finish(id: &str) -> Result<()> {
    change(id, |tx, tenant| {
        tx.run("UPDATE tenants SET move_stage = ?2 WHERE id = ?1", params![tenant, EXPORTED])?;
        stop_waiting(tx, tenant)
    })
    .await
}

pub async fn abandon(id: &str) -> Result<()> {
    change(id, resume_unless_exported).await
}

pub fn resume_unless_exported(tx: &Tx, tenant: &str) -> Result<()> {
    let sql = "UPDATE tenants SET move_id = NULL WHERE id = ?1 AND move_stage = ?2 RETURNING 1";
    if tx.any(sql, params![tenant, EXPORTED])? { stop_waiting(tx, tenant) } else { resume(tx, tenant) }
}

pub fn resume(tx: &Tx, tenant: &str) -> Result<()> {
    let sql = "UPDATE tenants SET move_stage = NULL, move_id = NULL, paused_at = NULL
        WHERE id = ?1 AND is_whole = 1 RETURNING 1";
    if tx.any(sql, params![tenant])? { stop_waiting(tx, tenant) } else { Err(StoreError::not_found("tenant")) }
}

/// Runs `work` for the export's tenant, if that has not been resumed or exported anew.
async fn change<T>(id: &str, work: impl FnOnce(&Tx, &str) -> Result<T>) -> Result<T> {
    let tenant = db::read(|tx| tenant_of(tx, id)).await?;
    db::write_despite_pause(&[&tenant], |tx| work(tx, &tenant_of(tx, id)?)).await
}

fn tenant_of(tx: &Tx, id: &str) -> Result<String> {
    let sql = "SELECT id FROM tenants WHERE move_id = ?1 AND move_stage IS NOT NULL AND is_whole = 1";
    tx.value(sql, params![id])?.ok_or_else(|| StoreError::not_found("export"))
}

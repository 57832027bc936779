//! Arriving: parts go straight into their tables, under a tenant that nothing shows, finds or runs until the last one.

use std::time::Duration;

use recado_cipher::Part;
use recado_config::slug;
use recado_types::common::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::catalogue::Catalogue;
use super::part::{self, refused};
use super::records::{Records, text};
use super::tables::{MOVED, SEEN_MESSAGES, TENANTS};
use super::{arrival, keep_alive, ownership, stop_waiting};
use crate::db::pauses::{self, IMPORTING};
use crate::db::{self, Json, OPERATOR, Result, Tx};
use crate::exports::moving::Imported;
use crate::{ids, params, tenants};

/// Within one request. A timer erases the rest.
const LONGEST_ERASURE: Duration = Duration::from_secs(15);

#[derive(Serialize, Deserialize)]
struct Progress {
    export_id: String,
    parts: u64,
    number_shift: i64,
}

impl Progress {
    fn open_next(&self, key: &str, sealed: &str) -> Result<Part> {
        let part = part::cipher(key)?.open_part(&self.export_id, self.parts, sealed);
        part.ok_or_else(|| refused("does not open: it is altered or out of order, or the key is wrong"))
    }
}

pub async fn begin(export_id: String, key: &str, sealed: &str, slug: Option<String>) -> Result<String> {
    let progress = Progress { export_id, parts: 0, number_shift: arrival::number_shift() };
    let (part, catalogue) = (progress.open_next(key, sealed)?, db::read(Catalogue::read).await?);
    let mut records = Records::parse(&catalogue, &part.text)?;
    let (TENANTS, [record]) = (records.table, &mut records.all[..]) else {
        return Err(refused("is not an export's first"));
    };
    let tenant = text(record, "id").to_owned();
    if !tenant.is_ascii() || tenant.strip_prefix("ten_").is_none_or(|uuid| uuid::Uuid::try_parse(uuid).is_err()) {
        return Err(refused("has no tenant's id"));
    }
    let (id, slug) = (ids::new("imp"), slug.unwrap_or_else(|| text(record, "slug").to_owned()));
    slug::check_tenant(&slug).map_err(|message| StoreError::invalid("slug", message))?;
    record.extend([
        ("slug", json!(slug)),
        ("is_whole", json!(0)),
        ("move_stage", json!(IMPORTING)),
        ("move_id", json!(id)),
        ("move_progress", json!(json!(Progress { parts: 1, ..progress }).to_string())),
    ]);

    discard(&tenant, None).await?;
    db::write_despite_pause(&[&tenant], |tx| {
        require_absent(tx, &tenant)?;
        arrival::require_free_slug(tx, &slug)?;
        arrival::adapt(tx, &tenant, 0, &mut records)?;
        records.insert(tx)?;
        keep_alive(tx, &tenant)
    })
    .await?;
    pauses::until_heeded().await;
    Ok(id)
}

fn require_absent(tx: &Tx, tenant: &str) -> Result<()> {
    let sql = "SELECT slug, is_whole FROM tenants WHERE id = ?1";
    match tx.first(sql, params![tenant], |row| Ok((row.get::<String>("slug")?, row.get("is_whole")?)))? {
        None => Ok(()),
        Some((slug, true)) => {
            let message = format!("This server already has this tenant, as `{slug}`. To replace it, delete it first.");
            Err(StoreError::conflict("duplicate", message))
        }
        Some(_) => {
            let message = "An unfinished import of this tenant is still being erased. Try again shortly.";
            Err(StoreError::conflict("in_progress", message))
        }
    }
}

pub async fn part(id: &str, key: &str, sealed: &str) -> Result<Option<Imported>> {
    let (tenant, progress) = db::read(|tx| find(tx, id)).await?;
    let part = progress.open_next(key, sealed)?;
    let advance = |tx: &Tx| {
        let (_, now) = find(tx, id)?;
        if now.parts != progress.parts {
            return Err(refused("was taken already"));
        }
        let next = Progress { parts: now.parts + 1, ..now };
        tx.run("UPDATE tenants SET move_progress = ?2 WHERE id = ?1", params![tenant, Json(next)])
    };
    if part.is_last {
        let finish = |tx: &Tx| advance(tx).and_then(|()| finish(tx, &tenant));
        return db::write_despite_pause(&[&tenant, OPERATOR], finish).await.map(Some);
    }
    let catalogue = db::read(Catalogue::read).await?;
    let mut records = Records::parse(&catalogue, &part.text)?;
    db::read(|tx| {
        arrival::adapt(tx, &tenant, progress.number_shift, &mut records)?;
        ownership::require_own(tx, &catalogue, &tenant, &records)
    })
    .await?;
    db::write_despite_pause(&[&tenant], |tx| {
        advance(tx)?;
        records.insert(tx)?;
        keep_alive(tx, &tenant).map(|()| None)
    })
    .await
}

fn finish(tx: &Tx, tenant: &str) -> Result<Imported> {
    arrival::open_doors(tx, tenant)?;
    let sql = "UPDATE tenants SET is_whole = 1, move_stage = NULL, move_id = NULL, move_progress = NULL WHERE id = ?1";
    tx.run(sql, params![tenant])?;
    stop_waiting(tx, tenant)?;
    arrival::report(tx, tenant)
}

pub async fn abandon(id: &str) -> Result<()> {
    let (tenant, _) = db::read(|tx| find(tx, id)).await?;
    discard(&tenant, Some(id)).await
}

fn find(tx: &Tx, id: &str) -> Result<(String, Progress)> {
    let sql = "SELECT id, move_progress FROM tenants WHERE move_id = ?1 AND move_stage IS NOT NULL AND is_whole = 0";
    let found = tx.first(sql, params![id], |row| Ok((row.get("id")?, row.json("move_progress")?)))?;
    found.ok_or_else(|| StoreError::not_found("import"))
}

/// Erases the tenant if it is not whole, and if no other import than the one named has taken it over.
pub async fn discard(tenant: &str, import_id: Option<&str>) -> Result<()> {
    let step = |tx: &Tx| {
        let sql = "UPDATE tenants SET move_id = NULL WHERE id = ?1 AND is_whole = 0
            AND (move_id IS NULL OR move_id = COALESCE(?2, move_id)) RETURNING 1";
        if !tx.any(sql, params![tenant, import_id])? {
            return Ok(Some(false));
        }
        if forget_some_messages(tx, tenant)? {
            return Ok(None);
        }
        stop_waiting(tx, tenant)?;
        tenants::begin_erasure(tx, tenant).map(|()| Some(true))
    };
    loop {
        match db::write_despite_pause(&[tenant], step).await? {
            None => {}
            Some(false) => return Ok(()),
            Some(true) => return tenants::erase(tenant, LONGEST_ERASURE).await,
        }
    }
}

/// Erasing a tenant leaves these. Says whether there were any.
fn forget_some_messages(tx: &Tx, tenant: &str) -> Result<bool> {
    let parents = MOVED.iter().filter(|table| table.name == SEEN_MESSAGES).filter_map(|table| table.parent);
    let ids = Vec::from_iter(parents.map(|parent| format!("SELECT id FROM {parent} WHERE tenant_id = ?1")));
    let sql = format!(
        "DELETE FROM seen_messages WHERE (channel_id, fingerprint) IN
         (SELECT channel_id, fingerprint FROM seen_messages WHERE channel_id IN ({}) LIMIT 500) RETURNING 1",
        ids.join(" UNION ALL ")
    );
    tx.any(&sql, params![tenant])
}

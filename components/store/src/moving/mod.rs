//! Moving one tenant, with its data, between servers.

mod arrival;
mod catalogue;
mod export;
mod import;
mod ownership;
mod part;
mod records;
mod tables;
mod walk;

use recado_conversation::calendar::MINUTE;
use recado_types::common::Timestamp;

use crate::db::{self, OPERATOR, Result, Tx};
use crate::exports::moving::{ExportedPart, Guest, Imported};
use crate::timers::{self, ABANDON_MOVE, Standing};
use crate::{Store, params};

/// An export or import that makes no request for this long is undone.
const LONGEST_SILENCE: Timestamp = 2 * MINUTE;

/// The timer is the operator's, since a moving tenant's own are not served and travel with it.
fn keep_alive(tx: &Tx, tenant: &str) -> Result<()> {
    timers::set(tx, OPERATOR, ABANDON_MOVE, tenant, Some(tx.now + LONGEST_SILENCE))
}

fn stop_waiting(tx: &Tx, tenant: &str) -> Result<()> {
    timers::set(tx, OPERATOR, ABANDON_MOVE, tenant, None)
}

/// Resumes a tenant whose export fell silent, and erases one whose import did.
pub async fn abandon_if_silent(tenant: &str) -> Result<()> {
    let half_imported = db::write_despite_pause(&[tenant], |tx| {
        if timers::standing(tx, ABANDON_MOVE, tenant)? == Standing::NotDue {
            return Ok(None);
        }
        let sql = "SELECT is_whole, move_id FROM tenants WHERE id = ?1";
        match tx.first(sql, params![tenant], |row| Ok((row.get("is_whole")?, row.get::<Option<String>>("move_id")?)))? {
            None => stop_waiting(tx, tenant).map(|()| None),
            Some((true, _)) => export::resume_unless_exported(tx, tenant).map(|()| None),
            Some((false, import_id)) => keep_alive(tx, tenant).map(|()| Some(import_id.unwrap_or_default())),
        }
    })
    .await?;
    match half_imported {
        Some(import_id) => import::discard(tenant, Some(&import_id)).await,
        None => Ok(()),
    }
}

impl Guest for Store {
    async fn begin_export(tenant: String) -> Result<String> {
        export::begin(&tenant).await
    }

    async fn export_part(id: String, key: String, cursor: Option<String>) -> Result<ExportedPart> {
        export::part(&id, &key, cursor.as_deref()).await
    }

    async fn finish_export(id: String) -> Result<()> {
        export::finish(&id).await
    }

    async fn abandon_export(id: String) -> Result<()> {
        export::abandon(&id).await
    }

    async fn resume(tenant: String) -> Result<()> {
        db::write_despite_pause(&[&tenant], |tx| export::resume(tx, &tenant)).await
    }

    async fn begin_import(export_id: String, key: String, part: String, slug: Option<String>) -> Result<String> {
        import::begin(export_id, &key, &part, slug).await
    }

    async fn import_part(id: String, key: String, part: String) -> Result<Option<Imported>> {
        import::part(&id, &key, &part).await
    }

    async fn abandon_import(id: String) -> Result<()> {
        import::abandon(&id).await
    }
}

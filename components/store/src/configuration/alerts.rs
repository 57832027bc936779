//! The rules that say who is told of what.

use recado_types::alerting::{Destination, PushTarget};
use recado_types::common::{IfMatch, Page, StoreError};

use super::bindings::BINDINGS;
use super::push;
use super::table::{Table, edit, require_unreferenced};
use super::tools::TOOLS;
use crate::db::{self, Json, Name, Result, Row, Tx};
use crate::exports::alerts::{Alert, AlertPage, AlertPatch, AlertSettings, Guest, Subscription, SubscriptionPage};
use crate::{Store, ids, params, record};

/// All are read in the commit that flags a thread.
const MOST_ALERTS: usize = 200;

const ALERTS: Table<Alert> = Table {
    kind: "alert",
    name: "alerts",
    select: "SELECT r.*, (SELECT COUNT(*) FROM push_subscriptions s WHERE s.tenant_id = r.tenant_id) AS subscribers FROM alerts r",
    read,
    id: |alert| &alert.id,
};

fn read(row: &mut Row) -> Result<Alert> {
    let (reasons, when, to) = (row.json("reasons")?, row.name("applies_when")?, row.json("destination")?);
    let settings =
        record!(row, AlertSettings { name, reasons: reasons, after_minutes, when: when, to: to, binding_id });
    Ok(record!(
        row,
        Alert { id, settings: settings, subscribers, last_delivered_at, last_error, created_at, updated_at }
    ))
}

pub fn alert(tx: &Tx, tenant: &str, id: &str) -> Result<Alert> {
    ALERTS.get(tx, tenant, id)
}

/// Those that apply to the threads of this binding.
pub fn alerts_of(tx: &Tx, tenant: &str, binding_id: Option<&str>) -> Result<Vec<Alert>> {
    let sql = format!("{} WHERE r.tenant_id = ?1 AND COALESCE(r.binding_id, ?2) = ?2 ORDER BY r.id", ALERTS.select);
    tx.all(&sql, params![tenant, binding_id.unwrap_or_default()], read)
}

pub fn note_attempt(tx: &Tx, tenant: &str, id: &str, error: Option<&str>) -> Result<()> {
    tx.run(
        "UPDATE alerts SET last_error = ?3, last_delivered_at = COALESCE(?4, last_delivered_at) WHERE tenant_id = ?1 AND id = ?2",
        params![tenant, id, error, error.is_none().then_some(tx.now)],
    )
}

pub fn require_no_alert(tx: &Tx, tenant: &str, tool_slug: &str) -> Result<()> {
    let alerts = "SELECT 'alert', id, name FROM alerts WHERE tenant_id = ?1 AND destination = ?2";
    require_unreferenced(
        tx,
        "The tool is still called by",
        alerts,
        params![tenant, Json(Destination::Tool(tool_slug.into()))],
    )
}

fn save(tx: &Tx, tenant: &str, id: &str, settings: &AlertSettings) -> Result<Alert> {
    let AlertSettings { name, reasons, after_minutes, when, to, binding_id } = settings;
    ALERTS.require_unique_name(tx, tenant, id, name)?;
    binding_id.iter().try_for_each(|id| BINDINGS.require(tx, tenant, id))?;
    if let Destination::Tool(slug) = to {
        TOOLS
            .find(tx, tenant, "r.slug", slug)?
            .ok_or_else(|| StoreError::invalid("to.tool", "is not the slug of one of your tools"))?;
    }
    tx.run(
        "INSERT INTO alerts (id, tenant_id, name, reasons, after_minutes, applies_when, destination, binding_id, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9)
         ON CONFLICT (id) DO UPDATE SET name = ?3, reasons = ?4, after_minutes = ?5, applies_when = ?6, destination = ?7,
             binding_id = ?8, updated_at = ?9, last_error = CASE WHEN alerts.destination = ?7 THEN alerts.last_error END",
        params![id, tenant, name, Json(reasons), after_minutes, Name(*when), Json(to), binding_id, tx.now],
    )?;
    ALERTS.get(tx, tenant, id)
}

impl Guest for Store {
    async fn create(tenant: String, settings: AlertSettings) -> Result<Alert> {
        edit(&tenant, |tx| {
            ALERTS.require_room(tx, &tenant, MOST_ALERTS)?;
            save(tx, &tenant, &ids::new("alr"), &settings)
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Alert> {
        db::read(|tx| ALERTS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<AlertPage> {
        let (items, next_cursor) = db::read(|tx| ALERTS.page(tx, &tenant, &[], &page)).await?;
        Ok(AlertPage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: AlertPatch, if_match: IfMatch) -> Result<Alert> {
        ALERTS
            .edit(&tenant, &id, &if_match, |tx| {
                let old = ALERTS.get(tx, &tenant, &id)?.settings;
                let new = AlertSettings {
                    name: patch.name.unwrap_or(old.name),
                    reasons: patch.reasons.unwrap_or(old.reasons),
                    after_minutes: patch.after_minutes.unwrap_or(old.after_minutes),
                    when: patch.when.unwrap_or(old.when),
                    to: patch.to.unwrap_or(old.to),
                    binding_id: patch.binding_id.unwrap_or(old.binding_id),
                };
                save(tx, &tenant, &id, &new)
            })
            .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| ALERTS.delete(tx, &tenant, &id)).await
    }

    async fn open_push_key(tenant: String) -> Result<Vec<u8>> {
        match db::read(|tx| push::stored_key(tx, &tenant)).await? {
            Some(key) => Ok(key),
            None => edit(&tenant, |tx| push::key(tx, &tenant)).await,
        }
    }

    async fn subscribe(
        tenant: String,
        owner_id: String,
        session_id: Option<String>,
        service: String,
        target: PushTarget,
    ) -> Result<Subscription> {
        edit(&tenant, |tx| push::subscribe(tx, &tenant, &owner_id, session_id, &service, &target)).await
    }

    async fn list_subscriptions(tenant: String, owner_id: Option<String>, page: Page) -> Result<SubscriptionPage> {
        let filter = [("r.owner_id", owner_id)];
        let (items, next_cursor) = db::read(|tx| push::SUBSCRIPTIONS.page(tx, &tenant, &filter, &page)).await?;
        Ok(SubscriptionPage { items, next_cursor })
    }

    async fn unsubscribe(tenant: String, owner_id: Option<String>, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            let owner = push::SUBSCRIPTIONS.get(tx, &tenant, &id)?.owner_id;
            if owner_id.is_some_and(|own| own != owner) {
                return Err(push::SUBSCRIPTIONS.missing());
            }
            push::forget_subscription(tx, &tenant, &id)
        })
        .await
    }
}

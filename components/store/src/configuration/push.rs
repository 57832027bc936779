//! A tenant's VAPID key, and the browsers that take its pushes.

use recado_types::alerting::{PushAudience, PushTarget};

use super::sealed::{PUSH_KEY, PUSH_TARGET};
use super::table::Table;
use super::tokens;
use crate::db::{Name, Result, Row, Tx};
use crate::exports::alerts::Subscription;
use crate::{ids, params, record};

/// An alert goes to all of them at once.
const MOST_SUBSCRIPTIONS: usize = 100;

pub const SUBSCRIPTIONS: Table<Subscription> = Table {
    kind: "push subscription",
    name: "push_subscriptions",
    select: "SELECT id, owner_id, service, language, created_at FROM push_subscriptions r",
    read: |row| {
        Ok(record!(row, Subscription { id, owner_id, service, language: row.optional_name("language")?, created_at }))
    },
    id: |subscription| &subscription.id,
};

pub fn stored_key(tx: &Tx, tenant: &str) -> Result<Option<Vec<u8>>> {
    PUSH_KEY.load(tx, tenant, tenant)?.map(|sealed| PUSH_KEY.open_json(tx, tenant, &sealed)).transpose()
}

pub fn key(tx: &Tx, tenant: &str) -> Result<Vec<u8>> {
    if let Some(key) = stored_key(tx, tenant)? {
        return Ok(key);
    }
    let mut key = tokens::random_bytes()?;
    // Below the order of P-256, whatever the rest.
    key[0] = key[0].min(0xfe);
    let sealed = PUSH_KEY.seal_json(tx, tenant, &key)?;
    tx.run("INSERT INTO push_keys (id, tenant_id, sealed_key) VALUES (?1, ?1, ?2)", params![tenant, sealed])?;
    Ok(key.into())
}

pub fn subscribe(
    tx: &Tx,
    tenant: &str,
    owner_id: &str,
    session_id: Option<String>,
    service: &str,
    target: &PushTarget,
) -> Result<Subscription> {
    let fingerprint = ids::fingerprint(&target.endpoint);
    let id = match SUBSCRIPTIONS.find(tx, tenant, "r.fingerprint", &fingerprint)? {
        Some(earlier) => earlier.id,
        None => SUBSCRIPTIONS.require_room(tx, tenant, MOST_SUBSCRIPTIONS).map(|()| ids::new("psh"))?,
    };
    let sealed = PUSH_TARGET.seal_json(tx, tenant, target)?;
    tx.run(
        "INSERT INTO push_subscriptions (id, tenant_id, owner_id, fingerprint, service, language, sealed_target, created_at, session_id)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
         ON CONFLICT (id) DO UPDATE SET session_id = ?9, owner_id = ?3, language = ?6, sealed_target = ?7",
        params![id, tenant, owner_id, fingerprint, service, target.language.map(Name), sealed, tx.now, session_id],
    )?;
    SUBSCRIPTIONS.get(tx, tenant, &id)
}

pub fn forget_subscription(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    tx.run("DELETE FROM push_subscriptions WHERE tenant_id = ?1 AND id = ?2", params![tenant, id])
}

/// Those of a key or a user, but for any of the session `kept`.
pub fn forget_subscriptions_of(tx: &Tx, tenant: &str, owner_id: &str, kept: Option<&str>) -> Result<()> {
    let sql =
        "DELETE FROM push_subscriptions WHERE tenant_id = ?1 AND owner_id = ?2 AND COALESCE(session_id, '-') <> ?3";
    tx.run(sql, params![tenant, owner_id, kept.unwrap_or_default()])
}

pub fn audience(tx: &Tx, tenant: &str, except: &[String]) -> Result<PushAudience> {
    let sql = "SELECT id, sealed_target FROM push_subscriptions WHERE tenant_id = ?1 ORDER BY id";
    let mut targets: Vec<(String, _)> = tx.all(sql, params![tenant], |row| {
        Ok((row.get("id")?, PUSH_TARGET.open_json(tx, tenant, &row.get::<String>("sealed_target")?)?))
    })?;
    targets.retain(|(id, _)| !except.contains(id));
    let sql = "SELECT id FROM push_subscriptions p WHERE tenant_id = ?1 AND session_id IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM sessions WHERE id = p.session_id AND expires_at > ?2)";
    let signed_out = tx.all(sql, params![tenant, tx.now], Row::only)?;
    Ok(PushAudience { key: key(tx, tenant)?, targets, signed_out, has_reached_some: !except.is_empty() })
}

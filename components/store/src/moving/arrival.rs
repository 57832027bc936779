//! What changes in a tenant's rows because they are on another server.

use recado_channels::Kind;
use recado_types::common::{StoreError, Timestamp};
use serde_json::Value;

use super::ownership::is_numbered;
use super::records::{Record, Records, text};
use super::tables::TENANTS;
use crate::configuration::{Sealed, require_provider};
use crate::db::{Result, Row, Tx};
use crate::exports::moving::{Imported, ImportedChannel};
use crate::{params, record};

/// What a request finds a tenant by. Until it is whole each has a prefix, and so matches nothing.
const DOORS: [(&str, &str); 7] = [
    ("agents", "tool_token_hash"),
    ("api_keys", "hash"),
    ("channels", "kind"),
    ("signup_links", "token_hash"),
    (TENANTS, "slug"),
    ("users", "email"),
    ("users", "invite_hash"),
];
/// A thread knows a base's state by its editions' numbers modulo this, so its earlier searches stay current.
const NUMBER_STEP: i64 = 1_000_000_007;

fn door_prefix(tenant: &str) -> String {
    format!("{tenant}/")
}

/// What to add to the numbers of bases and editions. Their order stays, and no two imports need clash alike.
pub fn number_shift() -> i64 {
    (1 + i64::from(uuid::Uuid::now_v7().as_u128() as u8)) * NUMBER_STEP
}

pub fn adapt(tx: &Tx, tenant: &str, number_shift: i64, records: &mut Records) -> Result<()> {
    let table = records.table;
    for record in &mut records.all {
        for (column, value) in record.iter_mut() {
            if let Some(text) = value.as_str() {
                if let Some(sealed) = Sealed::find(table, column) {
                    *value = sealed.seal(tx, tenant, text)?.into();
                } else if DOORS.contains(&(table, column)) {
                    *value = (door_prefix(tenant) + text).into();
                }
            } else if let Some(number) = value.as_i64().filter(|_| is_numbered(table, column)) {
                *value = number.saturating_add(number_shift).into();
            }
        }
        match table {
            "phone_numbers" => claim_last(tx, tenant, record)?,
            "channels" => _ = record.insert("imported_at", tx.now.into()),
            _ => {}
        }
    }
    Ok(())
}

/// On the shared webhook, a number comes after any tenant that has it here already.
fn claim_last(tx: &Tx, tenant: &str, number: &mut Record) -> Result<()> {
    let sql = "SELECT MAX(claimed_at) FROM phone_numbers WHERE external_id = ?1 AND tenant_id <> ?2";
    let rival: Option<Timestamp> = tx.value(sql, params![text(number, "external_id"), tenant])?.flatten();
    if let Some(claimed_at) = number.get_mut("claimed_at").filter(|at| !at.is_null()) {
        *claimed_at = rival.map_or(tx.now, |at| tx.now.max(at.saturating_add(1))).into();
    }
    if let Some(by_signup) = number.get_mut("by_signup").filter(|_| rival.is_some()) {
        *by_signup = Value::from(0);
    }
    Ok(())
}

pub fn require_free_slug(tx: &Tx, slug: &str) -> Result<()> {
    match tx.value::<String>("SELECT id FROM tenants WHERE slug = ?1", params![slug])? {
        None => Ok(()),
        Some(other) => {
            let message = format!("The tenant {other} already has the slug `{slug}`. Import this one under another.");
            Err(StoreError::conflict("duplicate", message))
        }
    }
}

/// The caller is the operator's only writer too, since slugs are unique across tenants.
pub fn open_doors(tx: &Tx, tenant: &str) -> Result<()> {
    let prefix = door_prefix(tenant);
    let slug: String = tx.value("SELECT slug FROM tenants WHERE id = ?1", params![tenant])?.unwrap_or_default();
    require_free_slug(tx, slug.strip_prefix(&prefix).unwrap_or_default())?;
    DOORS.into_iter().try_for_each(|(table, column)| {
        let (owner, start) = (if table == TENANTS { "id" } else { "tenant_id" }, prefix.len() + 1);
        tx.run(&format!("UPDATE {table} SET {column} = SUBSTR({column}, {start}) WHERE {owner} = ?1"), params![tenant])
    })
}

/// What the operator has yet to see to.
pub fn report(tx: &Tx, tenant: &str) -> Result<Imported> {
    let sql = "SELECT id, ?2 AS kind, number AS name FROM phone_numbers WHERE tenant_id = ?1
        UNION ALL SELECT id, kind, name FROM channels WHERE tenant_id = ?1";
    let read = |row: &mut Row| Ok(record!(row, ImportedChannel { id, kind, name }));
    let channels = tx.all(sql, params![tenant, Kind::WhatsApp.name()], read)?;

    let rivals = "SELECT own.number AS name, other.tenant_id FROM phone_numbers own JOIN phone_numbers other
            ON other.external_id = own.external_id AND other.tenant_id <> ?1 AND other.claimed_at IS NOT NULL
            WHERE own.tenant_id = ?1
        UNION SELECT own.name, other.tenant_id FROM channels own JOIN channels other
            ON other.external_id = own.external_id AND other.tenant_id <> ?1 AND other.kind = own.kind
            WHERE own.tenant_id = ?1 LIMIT 20";
    let mut warnings = tx.all(rivals, params![tenant], |row| {
        let [name, other]: [String; 2] = [row.get("name")?, row.get("tenant_id")?];
        Ok(format!("The tenant {other} has {name} too, and comes first on the shared webhook."))
    })?;
    let signed_up = "SELECT number FROM phone_numbers WHERE tenant_id = ?1 AND by_signup = 1";
    warnings.extend(tx.all(signed_up, params![tenant], |row| {
        let number: String = row.only()?;
        Ok(format!(
            "{number} was signed up through the old server's Meta app. If this server has another, sign it up again."
        ))
    })?);
    let providers =
        "WITH used AS (SELECT v.provider, v.fallback_provider, b.transcription_provider FROM agent_bindings b
            JOIN agent_versions v ON v.id IN (b.version_id, b.rollout_version_id) WHERE b.tenant_id = ?1)
        SELECT provider FROM used UNION SELECT fallback_provider FROM used UNION SELECT transcription_provider FROM used
        UNION SELECT embedding_provider FROM knowledge_bases WHERE tenant_id = ?1";
    for name in tx.all(providers, params![tenant], Row::only::<Option<String>>)?.into_iter().flatten() {
        warnings.extend(require_provider(tx, tenant, "provider", &name).ok().flatten());
    }
    Ok(Imported { tenant: tenant.into(), channels, warnings })
}

use recado_channels::Kind;
use recado_config::mask::Stored;
use recado_config::origin;
use recado_conversation::timers::{SEND, SLOT, TURN};
use recado_types::common::{Page, StoreError};
use recado_types::plan::ChannelAccess;
use serde::{Deserialize, Serialize};

use super::sealed::NUMBER_CREDENTIALS;
use super::table::{Table, edit, require_unreferenced};
use crate::db::{self, Filter, Result, Row, Tx};
use crate::exports::inbox::WebhookSecrets;
use crate::exports::phone_numbers::{Guest, PhoneNumber, PhoneNumberDraft, PhoneNumberPage, PhoneNumberPatch};
use crate::{Store, ids, params, record};

pub const NUMBERS: Table<PhoneNumber> = Table {
    kind: "phone number",
    name: "phone_numbers",
    select: "SELECT id, number, external_id, api_base_url, created_at, updated_at FROM phone_numbers r",
    read: |row| Ok(record!(row, PhoneNumber { id, number, external_id, api_base_url, created_at, updated_at })),
    id: |number| &number.id,
};

#[derive(Serialize, Deserialize)]
struct Credentials {
    access_token: String,
    app_secret: String,
    verify_token: String,
}

impl Guest for Store {
    async fn create(tenant: String, draft: PhoneNumberDraft) -> Result<PhoneNumber> {
        let PhoneNumberDraft { number, external_id, api_base_url, access_token, app_secret, verify_token } = draft;
        let sent = [access_token, app_secret, verify_token].map(Some);
        let credentials = Credentials::resolve(sent, None, true)?;
        edit(&tenant, |tx| {
            let sql = "DELETE FROM deleted_numbers WHERE tenant_id = ?1 AND number_key = ?2 RETURNING id";
            let id = tx.value(sql, params![tenant, key_of(&number)?])?.unwrap_or_else(|| ids::new("phn"));
            let (created_at, updated_at) = (tx.now, tx.now);
            save(
                tx,
                &tenant,
                PhoneNumber { id, number, external_id, api_base_url, created_at, updated_at },
                &credentials,
            )
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<PhoneNumber> {
        db::read(|tx| NUMBERS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<PhoneNumberPage> {
        let (items, next_cursor) = db::read(|tx| NUMBERS.page(tx, &tenant, &[], &page)).await?;
        Ok(PhoneNumberPage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: PhoneNumberPatch) -> Result<PhoneNumber> {
        edit(&tenant, |tx| {
            let old = NUMBERS.get(tx, &tenant, &id)?;
            let sealed = NUMBER_CREDENTIALS.load(tx, &tenant, &id)?.ok_or_else(|| NUMBERS.missing())?;
            let credentials = Credentials::resolve(
                [patch.access_token, patch.app_secret, patch.verify_token],
                Some(&NUMBER_CREDENTIALS.open_json(tx, &tenant, &sealed)?),
                patch.api_base_url.as_ref().is_none_or(|url| origin::same(url, &old.api_base_url)),
            )?;
            let new = PhoneNumber {
                number: patch.number.unwrap_or(old.number),
                external_id: patch.external_id.unwrap_or(old.external_id),
                api_base_url: patch.api_base_url.unwrap_or(old.api_base_url),
                updated_at: tx.now,
                ..old
            };
            let saved = save(tx, &tenant, new, &credentials)?;
            release_sends(tx, &tenant, &id)?;
            Ok(saved)
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            let users = "SELECT 'binding', id, name FROM agent_bindings WHERE tenant_id = ?1 AND phone_number_id = ?2";
            require_unreferenced(tx, "The number is still used by", users, params![tenant, id])?;
            NUMBERS.require(tx, &tenant, &id)?;
            require_at_rest(tx, &tenant, &id)?;
            tx.run(
                "INSERT INTO deleted_numbers (tenant_id, number_key, id) SELECT tenant_id, number_key, id FROM phone_numbers
                 WHERE id = ?1 ON CONFLICT (tenant_id, number_key) DO UPDATE SET id = excluded.id",
                params![id],
            )?;
            NUMBERS.delete(tx, &tenant, &id)
        })
        .await
    }
}

impl Credentials {
    /// Only the access token is ever sent out, so only it cares about the origin.
    fn resolve(sent: [Option<String>; 3], stored: Option<&Self>, same_origin: bool) -> Result<Self> {
        let resolve = |field, sent: Option<String>, stored: Option<&String>, stays| {
            let secret = Stored::new(stored.map(String::as_str), stays).resolve(field, sent.as_deref());
            secret.map_err(|error| StoreError::Invalid(vec![error]))
        };
        let [access_token, app_secret, verify_token] = sent;
        Ok(Self {
            access_token: resolve("config.access_token", access_token, stored.map(|s| &s.access_token), same_origin)?,
            app_secret: resolve("config.app_secret", app_secret, stored.map(|s| &s.app_secret), true)?,
            verify_token: resolve("config.verify_token", verify_token, stored.map(|s| &s.verify_token), true)?,
        })
    }
}

fn key_of(number: &str) -> Result<String> {
    recado_channels::number_key(number).map_err(|error| StoreError::Invalid(vec![error]))
}

fn save(tx: &Tx, tenant: &str, saved: PhoneNumber, credentials: &Credentials) -> Result<PhoneNumber> {
    let PhoneNumber { id, number, external_id, api_base_url, .. } = &saved;
    let key = key_of(number)?;
    NUMBERS.require_unique(tx, tenant, id, ("number", "number_key"), &key)?;
    NUMBERS.require_unique(tx, tenant, id, ("config.phone_number_id", "external_id"), external_id)?;
    let sealed = NUMBER_CREDENTIALS.seal_json(tx, tenant, credentials)?;
    tx.run(
        "INSERT INTO phone_numbers
             (id, tenant_id, number, number_key, external_id, api_base_url, sealed_credentials, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)
         ON CONFLICT (id) DO UPDATE
         SET number = ?3, number_key = ?4, external_id = ?5, api_base_url = ?6, sealed_credentials = ?7, updated_at = ?8",
        params![id, tenant, number, key, external_id, api_base_url, sealed, tx.now],
    )?;
    Ok(saved)
}

/// Refuses while deleting it would lose a reply, or cut staff off from an emergency.
fn require_at_rest(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    let threads = "SELECT 'thread', id, 'an open emergency' FROM threads WHERE tenant_id = ?1 AND attention = 'urgency' AND channel_id = ?2
        UNION SELECT 'thread', t.id, 'a message to answer' FROM timers w JOIN threads t ON t.id = w.subject
        WHERE w.tenant_id = ?1 AND w.kind IN (?3, ?4) AND t.channel_id = ?2 AND t.muted_reason IS NULL
        UNION SELECT 'thread', t.id, 'a message to send' FROM timers w JOIN threads t ON t.id = w.subject
        WHERE w.tenant_id = ?1 AND w.kind = ?5 AND t.channel_id = ?2";
    let refusal = "To change its credentials, edit the number. To delete it, first see to";
    require_unreferenced(tx, refusal, threads, params![tenant, id, TURN, SLOT, SEND])
}

/// New credentials may be what the number's held sends were waiting for.
fn release_sends(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    if tx.any("DELETE FROM number_pauses WHERE number_id = ?1 RETURNING 1", params![id])? {
        let held = "SELECT w.subject FROM timers w JOIN threads t ON t.id = w.subject
            WHERE w.tenant_id = ?1 AND w.kind = ?3 AND t.channel_id = ?2";
        for update in [
            format!(
                "UPDATE entries SET wake_at = ?4 WHERE wake_at > ?4 AND stage = 'waiting' AND thread_id IN ({held})"
            ),
            format!("UPDATE timers SET due_at = ?4 WHERE kind = ?3 AND subject IN ({held})"),
        ] {
            tx.run(&update, params![tenant, id, SEND, tx.now])?;
        }
    }
    Ok(())
}

/// Reads `sealed_credentials`, `api_base_url` and `external_id`, which are NULL if there is no such number.
pub fn read_access(tx: &Tx, tenant: &str, row: &mut Row) -> Result<Option<ChannelAccess>> {
    let Some(sealed) = row.get::<Option<String>>("sealed_credentials")? else { return Ok(None) };
    let Credentials { access_token, .. } = NUMBER_CREDENTIALS.open_json(tx, tenant, &sealed)?;
    let kind = Kind::WhatsApp.name().to_owned();
    Ok(Some(record!(row, ChannelAccess { kind: kind, api_base_url, external_id, access_token: access_token })))
}

pub fn channel_access(tx: &Tx, tenant: &str, id: &str) -> Result<ChannelAccess> {
    let sql = "SELECT * FROM phone_numbers WHERE tenant_id = ?1 AND id = ?2";
    tx.first(sql, params![tenant, id], |row| read_access(tx, tenant, row))?.flatten().ok_or_else(|| NUMBERS.missing())
}

pub fn webhook_secrets(tx: &Tx, tenant: &str, external_id: Option<&str>) -> Result<Vec<WebhookSecrets>> {
    let filter = Filter::new("tenant_id = ?", tenant).and("external_id = ?", external_id);
    let sql =
        format!("SELECT id AS channel_id, external_id, sealed_credentials FROM phone_numbers WHERE {}", filter.sql);
    tx.all(&sql, filter.values, |row| {
        let sealed: String = row.get("sealed_credentials")?;
        let Credentials { app_secret, verify_token, .. } = NUMBER_CREDENTIALS.open_json(tx, tenant, &sealed)?;
        Ok(WebhookSecrets {
            channel_id: row.get("channel_id")?,
            external_id: row.get("external_id")?,
            app_secret,
            verify_token,
        })
    })
}

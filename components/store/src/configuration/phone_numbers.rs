use recado_config::origin;
use recado_conversation::sending::TRIAL_MS;
use recado_conversation::timers::{SEND, SLOT, STRANGERS_SLOT, TURN};
use recado_types::common::{IfMatch, Page, StoreError, Timestamp};

use super::number_credentials::{Credentials, is_given};
use super::sealed::NUMBER_CREDENTIALS;
use super::table::{Table, edit, require_unreferenced};
use crate::db::{self, Result, Row, Tx};
use crate::exports::inbox::WebhookFate;
use crate::exports::phone_numbers::{
    Extras, Guest, Hold, PhoneNumber, PhoneNumberDraft, PhoneNumberPage, PhoneNumberPatch,
};
use crate::timers::RELEASE;
use crate::{Store, charges, ids, params, record};

pub const NUMBERS: Table<PhoneNumber> = Table {
    kind: "phone number",
    name: "phone_numbers",
    select: "SELECT r.*, z.paused_until, z.hold_error FROM phone_numbers r LEFT JOIN number_pauses z ON z.number_id = r.id",
    read,
    id: |number| &number.id,
};

/// Without its rates, and with a hold that may be over.
fn read(row: &mut Row) -> Result<PhoneNumber> {
    let extras = record!(row, Extras { account_id, messaging_account_id, rates: Vec::new(), messages_per_second });
    let hold = row.get::<Option<_>>("hold_error")?.zip(row.get("paused_until")?);
    Ok(record!(
        row,
        PhoneNumber {
            id,
            number,
            external_id,
            api_base_url,
            extras: extras,
            on_business_app,
            hold: hold.map(|(error, retry_at)| Hold { error, retry_at }),
            webhook_accepted_at,
            webhook_refused_at,
            created_at,
            updated_at,
        }
    ))
}

/// A hold that its trial did not renew is over.
pub fn drop_if_over(tx: &Tx, hold: &mut Option<Hold>) {
    hold.take_if(|hold| hold.retry_at + TRIAL_MS <= tx.now);
}

fn complete(tx: &Tx, mut number: PhoneNumber) -> Result<PhoneNumber> {
    drop_if_over(tx, &mut number.hold);
    number.extras.rates = charges::rates(tx, &number.id)?;
    Ok(number)
}

fn get(tx: &Tx, tenant: &str, id: &str) -> Result<PhoneNumber> {
    complete(tx, NUMBERS.get(tx, tenant, id)?)
}

pub fn create(tx: &Tx, tenant: &str, draft: PhoneNumberDraft) -> Result<String> {
    let PhoneNumberDraft { number, external_id, api_base_url, access_token, app_secret, verify_token, extras } = draft;
    let credentials = Credentials::resolve([access_token, app_secret, verify_token].map(Some), None, true)?;
    let sql = "DELETE FROM deleted_numbers WHERE tenant_id = ?1 AND number_key = ?2 RETURNING id";
    let id = tx.value(sql, params![tenant, key_of(&number)?])?.unwrap_or_else(|| ids::new("phn"));
    save(tx, tenant, &id, [&number, &external_id, &api_base_url], &extras, &credentials).map(|()| id)
}

pub fn update(tx: &Tx, tenant: &str, id: &str, patch: PhoneNumberPatch) -> Result<()> {
    let (old, has_secret) = (get(tx, tenant, id)?, is_given(patch.app_secret.as_ref()));
    let credentials = Credentials::resolve(
        [patch.access_token, patch.app_secret, patch.verify_token],
        Some(&Credentials::load(tx, tenant, id)?),
        patch.api_base_url.as_ref().is_none_or(|url| origin::same(url, &old.api_base_url)),
    )?;
    let is_another = patch.external_id.as_ref().is_some_and(|new| *new != old.external_id);
    let extras = Extras {
        account_id: patch.account_id.unwrap_or(old.extras.account_id.clone()),
        messaging_account_id: patch.messaging_account_id.unwrap_or(old.extras.messaging_account_id),
        rates: patch.rates.unwrap_or(old.extras.rates),
        messages_per_second: patch.messages_per_second.unwrap_or(old.extras.messages_per_second),
    };
    let (number, external_id) = (patch.number.unwrap_or(old.number), patch.external_id.unwrap_or(old.external_id));
    save(
        tx,
        tenant,
        id,
        [&number, &external_id, &patch.api_base_url.unwrap_or(old.api_base_url)],
        &extras,
        &credentials,
    )?;
    if is_another || has_secret {
        // A secret that an agency entered must not bring a client another number's messages.
        let claimed_at: Option<Timestamp> = has_secret.then_some(tx.now);
        let since = if is_another { "?2" } else { "COALESCE(claimed_at, ?2)" };
        let sql = format!("UPDATE phone_numbers SET by_signup = 0, claimed_at = {since} WHERE id = ?1");
        tx.run(&sql, params![id, claimed_at])?;
    }
    if extras.account_id != old.extras.account_id {
        tx.run("DELETE FROM templates WHERE number_id = ?1", params![id])?;
        tx.run("UPDATE phone_numbers SET templates_read_at = NULL WHERE id = ?1", params![id])?;
    }
    release(tx, tenant, id)
}

impl Guest for Store {
    async fn create(tenant: String, draft: PhoneNumberDraft) -> Result<PhoneNumber> {
        edit(&tenant, |tx| get(tx, &tenant, &create(tx, &tenant, draft)?)).await
    }

    async fn get(tenant: String, id: String) -> Result<PhoneNumber> {
        db::read(|tx| get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<PhoneNumberPage> {
        db::read(|tx| {
            let (items, next_cursor) = NUMBERS.page(tx, &tenant, &[], &page)?;
            Ok(PhoneNumberPage {
                items: items.into_iter().map(|item| complete(tx, item)).collect::<Result<_>>()?,
                next_cursor,
            })
        })
        .await
    }

    async fn update(tenant: String, id: String, patch: PhoneNumberPatch, if_match: IfMatch) -> Result<PhoneNumber> {
        NUMBERS
            .edit(&tenant, &id, &if_match, |tx| update(tx, &tenant, &id, patch).and_then(|()| get(tx, &tenant, &id)))
            .await
    }

    async fn release(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| NUMBERS.require(tx, &tenant, &id).and_then(|()| release(tx, &tenant, &id))).await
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

pub fn key_of(number: &str) -> Result<String> {
    recado_channels::number_key(number).map_err(|error| StoreError::Invalid(vec![error]))
}

fn save(
    tx: &Tx,
    tenant: &str,
    id: &str,
    [number, external_id, api_base_url]: [&str; 3],
    Extras { account_id, messaging_account_id, rates, messages_per_second }: &Extras,
    credentials: &Credentials,
) -> Result<()> {
    let key = key_of(number)?;
    NUMBERS.require_unique(tx, tenant, id, ("number", "number_key"), &key)?;
    NUMBERS.require_unique(tx, tenant, id, ("config.phone_number_id", "external_id"), external_id)?;
    let (sealed, hash) = (NUMBER_CREDENTIALS.seal_json(tx, tenant, credentials)?, credentials.verify_token_hash());
    let mut values = params![id, tenant, number, key, external_id, api_base_url, sealed, tx.now];
    values.extend(params![account_id, messaging_account_id, messages_per_second, hash]);
    tx.run(
        "INSERT INTO phone_numbers (id, tenant_id, number, number_key, external_id, api_base_url, sealed_credentials,
             created_at, updated_at, claimed_at, account_id, messaging_account_id, messages_per_second, verify_token_hash)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8, ?8, ?9, ?10, ?11, ?12)
         ON CONFLICT (id) DO UPDATE
         SET number = ?3, number_key = ?4, external_id = ?5, api_base_url = ?6, sealed_credentials = ?7, updated_at = ?8,
             account_id = ?9, messaging_account_id = ?10, messages_per_second = ?11, verify_token_hash = ?12",
        values,
    )?;
    charges::set_rates(tx, tenant, id, rates)
}

/// Refuses while deleting it would lose a reply, or cut staff off from an emergency.
pub fn require_at_rest(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    let threads = "SELECT 'thread', id, 'an open emergency' FROM threads WHERE tenant_id = ?1 AND attention = 'urgency' AND channel_id = ?2
        UNION SELECT 'thread', t.id, 'a message to answer' FROM timers w JOIN threads t ON t.id = w.subject
        WHERE w.tenant_id = ?1 AND w.kind IN (?3, ?4, ?6) AND t.channel_id = ?2 AND t.muted_reason IS NULL
        UNION SELECT 'thread', t.id, 'a message to send' FROM timers w JOIN threads t ON t.id = w.subject
        WHERE w.tenant_id = ?1 AND w.kind = ?5 AND t.channel_id = ?2
        UNION SELECT 'message', id, 'it is scheduled' FROM
            (SELECT id FROM scheduled_messages WHERE number_id = ?2 AND status = 'scheduled' LIMIT 20) s";
    let refusal = "To change its credentials, edit it. To delete it, first see to";
    require_unreferenced(tx, refusal, threads, params![tenant, id, TURN, SLOT, SEND, STRANGERS_SLOT])
}

/// What held the number may be mended, so its sends and turns need wait no longer.
fn release(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    if tx.any("DELETE FROM number_pauses WHERE number_id = ?1 RETURNING 1", params![id])? {
        wake_held(tx, tenant, id)?;
    }
    Ok(())
}

pub fn wake_held(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    let held = |kind: &str| {
        format!(
            "SELECT w.subject FROM timers w JOIN threads t ON t.id = w.subject
                 WHERE w.tenant_id = ?1 AND w.kind = '{kind}' AND t.channel_id = ?2"
        )
    };
    let (sends, turns) = (held(SEND), held(TURN));
    for update in [
        format!("UPDATE entries SET wake_at = ?3 WHERE wake_at > ?3 AND stage = 'waiting' AND thread_id IN ({sends})"),
        format!("UPDATE timers SET due_at = ?3 WHERE kind = '{SEND}' AND subject IN ({sends})"),
        format!(
            "UPDATE timers SET due_at = ?3 WHERE kind = '{TURN}' AND subject IN ({turns} AND t.muted_reason IS NULL)"
        ),
        format!("UPDATE timers SET due_at = ?3 WHERE kind = '{RELEASE}' AND subject = ?2 AND tenant_id = ?1"),
    ] {
        tx.run(&update, params![tenant, id, tx.now])?;
    }
    Ok(())
}

pub fn note_webhook(tx: &Tx, tenant: &str, id: &str, fate: WebhookFate) -> Result<()> {
    let (is_number, table) = if id.starts_with("phn") { (true, "phone_numbers") } else { (false, "channels") };
    let change = match fate {
        WebhookFate::Echoed if is_number => "webhook_accepted_at = ?3, on_business_app = 1",
        WebhookFate::Accepted | WebhookFate::Echoed => "webhook_accepted_at = ?3",
        WebhookFate::Refused => "webhook_refused_at = ?3",
    };
    tx.run(&format!("UPDATE {table} SET {change} WHERE tenant_id = ?1 AND id = ?2"), params![tenant, id, tx.now])
}

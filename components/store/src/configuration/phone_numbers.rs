use recado_domain::mask::Stored;
use recado_domain::origin;
use recado_types::common::{Page, StoreError};
use recado_types::plan::ChannelAccess;
use recado_whatsapp::contact::{self, Contact};
use serde::{Deserialize, Serialize};

use super::sealed::NUMBER_CREDENTIALS;
use super::table::{Table, edit, require_unreferenced};
use crate::db::{self, Result, Tx};
use crate::exports::phone_numbers::{Guest, PhoneNumber, PhoneNumberDraft, PhoneNumberPage, PhoneNumberPatch};
use crate::{Store, ids, params};

pub const NUMBERS: Table<PhoneNumber> = Table {
    kind: "phone number",
    name: "phone_numbers",
    select: "SELECT id, number, channel_id, api_base_url, created_at, updated_at FROM phone_numbers r",
    read: |row| {
        Ok(PhoneNumber {
            id: row.take()?,
            number: row.take()?,
            channel_id: row.take()?,
            api_base_url: row.take()?,
            created_at: row.take()?,
            updated_at: row.take()?,
        })
    },
    id: |number| &number.id,
};

/// What proves that a webhook or its handshake comes from Meta.
pub struct NumberCredentials {
    pub id: String,
    pub channel_id: String,
    pub app_secret: String,
    pub verify_token: String,
}

#[derive(Serialize, Deserialize)]
struct Credentials {
    access_token: String,
    app_secret: String,
    verify_token: String,
}

impl Guest for Store {
    async fn create(tenant: String, draft: PhoneNumberDraft) -> Result<PhoneNumber> {
        let PhoneNumberDraft { number, channel_id, api_base_url, access_token, app_secret, verify_token } = draft;
        let sent = [access_token, app_secret, verify_token].map(Some);
        let credentials = Credentials::resolve(sent, None, true)?;
        edit(&tenant, |tx| {
            let (id, created_at, updated_at) = (ids::new("phn"), tx.now, tx.now);
            save(
                tx,
                &tenant,
                PhoneNumber { id, number, channel_id, api_base_url, created_at, updated_at },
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
                channel_id: patch.channel_id.unwrap_or(old.channel_id),
                api_base_url: patch.api_base_url.unwrap_or(old.api_base_url),
                updated_at: tx.now,
                ..old
            };
            let saved = save(tx, &tenant, new, &credentials)?;
            crate::runtime::number_changed(tx, &tenant, &id)?;
            Ok(saved)
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            let users = "SELECT 'binding', id, name FROM agent_bindings WHERE tenant_id = ?1 AND phone_number_id = ?2";
            require_unreferenced(tx, "The number is still used by", users, params![tenant, id])?;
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

fn save(tx: &Tx, tenant: &str, saved: PhoneNumber, credentials: &Credentials) -> Result<PhoneNumber> {
    let PhoneNumber { id, number, channel_id, api_base_url, .. } = &saved;
    let key = Contact::typed(number).and_then(|typed| contact::key(&typed.phone?)).ok_or_else(|| {
        StoreError::invalid("number", "must be a phone number with its country code, such as +54 9 11 5555-0100")
    })?;
    NUMBERS.require_unique(tx, tenant, id, ("number", "number_key"), &key)?;
    NUMBERS.require_unique(tx, tenant, id, ("config.phone_number_id", "channel_id"), channel_id)?;
    let sealed = NUMBER_CREDENTIALS.seal_json(tx, tenant, credentials)?;
    tx.run(
        "INSERT INTO phone_numbers
             (id, tenant_id, number, number_key, channel_id, api_base_url, sealed_credentials, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)
         ON CONFLICT (id) DO UPDATE
         SET number = ?3, number_key = ?4, channel_id = ?5, api_base_url = ?6, sealed_credentials = ?7, updated_at = ?8",
        params![id, tenant, number, key, channel_id, api_base_url, sealed, tx.now],
    )?;
    Ok(saved)
}

pub fn channel_access(tx: &Tx, tenant: &str, phone_number_id: &str) -> Result<ChannelAccess> {
    let sql = "SELECT sealed_credentials, api_base_url, channel_id FROM phone_numbers WHERE tenant_id = ?1 AND id = ?2";
    tx.first(sql, params![tenant, phone_number_id], |row| {
        let Credentials { access_token, .. } = NUMBER_CREDENTIALS.open_json(tx, tenant, &row.take::<String>()?)?;
        Ok(ChannelAccess { api_base_url: row.take()?, phone_number_id: row.take()?, access_token })
    })?
    .ok_or_else(|| NUMBERS.missing())
}

pub fn number_credentials(tx: &Tx, tenant: &str) -> Result<Vec<NumberCredentials>> {
    tx.all(
        "SELECT sealed_credentials, id, channel_id FROM phone_numbers WHERE tenant_id = ?1",
        params![tenant],
        |row| {
            let Credentials { app_secret, verify_token, .. } =
                NUMBER_CREDENTIALS.open_json(tx, tenant, &row.take::<String>()?)?;
            Ok(NumberCredentials { id: row.take()?, channel_id: row.take()?, app_secret, verify_token })
        },
    )
}

//! A number's three credentials: keeping them through an edit, and opening them for a send or a webhook.

use recado_channels::Kind;
use recado_config::mask::{MASK, Stored};
use recado_types::common::StoreError;
use recado_types::plan::ChannelAccess;
use serde::{Deserialize, Serialize};

use super::phone_numbers::NUMBERS;
use super::sealed::NUMBER_CREDENTIALS;
use super::tokens;
use crate::db::{Filter, Result, Row, Tx};
use crate::exports::credentials::NumberCredentials;
use crate::exports::inbox::{Addressee, WebhookSecrets};
use crate::{params, record};

/// Of `phone_numbers p`, for `read_access`.
pub const ACCESS_COLUMNS: &str =
    "p.sealed_credentials, p.api_base_url, p.external_id, p.account_id, p.messaging_account_id";
/// Anyone can add a number under any id, so there is a limit to the secrets that are tried.
pub const MOST_CLAIMS: usize = 50;
const MOST_UNHASHED: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Credentials {
    access_token: String,
    app_secret: String,
    verify_token: String,
    /// The API has moved to another origin since that one was given, so nothing made from it may be sent there.
    #[serde(default)]
    app_secret_stays: bool,
    #[serde(default)]
    verify_token_stays: bool,
}

pub fn is_given(sent: Option<&String>) -> bool {
    sent.is_some_and(|sent| sent != MASK)
}

impl Credentials {
    pub fn load(tx: &Tx, tenant: &str, id: &str) -> Result<Self> {
        let sealed = NUMBER_CREDENTIALS.load(tx, tenant, id)?.ok_or_else(|| NUMBERS.missing())?;
        NUMBER_CREDENTIALS.open_json(tx, tenant, &sealed)
    }

    /// Every call sends the access token, so a move to another origin needs it again.
    pub fn resolve(sent: [Option<String>; 3], stored: Option<&Self>, same_origin: bool) -> Result<Self> {
        let resolve = |field, sent: Option<String>, stored: Option<&String>, stays| {
            let secret = Stored::new(stored.map(String::as_str), stays).resolve(field, sent.as_deref());
            secret.map_err(|error| StoreError::Invalid(vec![error]))
        };
        let [access_token, app_secret, verify_token] = sent;
        let stays = |sent: &Option<String>, stayed: fn(&Self) -> bool| {
            !is_given(sent.as_ref()) && (!same_origin || stored.is_some_and(stayed))
        };
        Ok(Self {
            app_secret_stays: stays(&app_secret, |stored| stored.app_secret_stays),
            verify_token_stays: stays(&verify_token, |stored| stored.verify_token_stays),
            access_token: resolve("config.access_token", access_token, stored.map(|s| &s.access_token), same_origin)?,
            app_secret: resolve("config.app_secret", app_secret, stored.map(|s| &s.app_secret), true)?,
            verify_token: resolve("config.verify_token", verify_token, stored.map(|s| &s.verify_token), true)?,
        })
    }

    pub fn verify_token_hash(&self) -> String {
        tokens::hash(&self.verify_token)
    }
}

/// Reads `ACCESS_COLUMNS`, which are NULL if there is no such number.
pub fn read_access(tx: &Tx, tenant: &str, row: &mut Row) -> Result<Option<ChannelAccess>> {
    let Some(sealed) = row.get::<Option<String>>("sealed_credentials")? else { return Ok(None) };
    let Credentials { access_token, .. } = NUMBER_CREDENTIALS.open_json(tx, tenant, &sealed)?;
    let kind = Kind::WhatsApp.name().to_owned();
    Ok(Some(record!(
        row,
        ChannelAccess {
            kind: kind,
            api_base_url,
            external_id,
            access_token: access_token,
            account_id,
            messaging_account_id
        }
    )))
}

pub fn channel_access(tx: &Tx, tenant: &str, id: &str) -> Result<ChannelAccess> {
    let sql = format!("SELECT {ACCESS_COLUMNS} FROM phone_numbers p WHERE tenant_id = ?1 AND id = ?2");
    tx.first(&sql, params![tenant, id], |row| read_access(tx, tenant, row))?.flatten().ok_or_else(|| NUMBERS.missing())
}

pub fn open(tx: &Tx, tenant: &str, id: &str) -> Result<NumberCredentials> {
    let stored = Credentials::load(tx, tenant, id)?;
    Ok(NumberCredentials {
        access: channel_access(tx, tenant, id)?,
        app_secret: Some(stored.app_secret).filter(|_| !stored.app_secret_stays),
        verify_token: Some(stored.verify_token).filter(|_| !stored.verify_token_stays),
    })
}

pub fn webhook_secrets(tx: &Tx, tenant: &str, external_id: Option<&str>) -> Result<Vec<WebhookSecrets>> {
    secrets_of(tx, Filter::new("tenant_id = ?", tenant).and("external_id = ?", external_id), "")
}

/// The last signup comes first, since Meta vouches for it, and then whoever had the number first.
pub fn shared_secrets(tx: &Tx, addressee: &Addressee) -> Result<Vec<WebhookSecrets>> {
    let filter = match addressee {
        Addressee::Number(id) => Filter::new("claimed_at IS NOT NULL AND external_id = ?", id),
        Addressee::Account(id) => Filter::new("claimed_at IS NOT NULL AND account_id = ?", id),
    };
    let order = "ORDER BY by_signup DESC, CASE WHEN by_signup = 1 THEN -claimed_at ELSE claimed_at END, id";
    secrets_of(tx, filter, &format!("{order} LIMIT {MOST_CLAIMS}"))
}

pub fn is_verify_token(tx: &Tx, token: &str) -> Result<bool> {
    let hash = tokens::hash(token);
    // A number of format 1 has no hash until it is edited, since a migration opens no secret.
    let filter = Filter::new("(verify_token_hash = ? OR verify_token_hash IS NULL)", &hash);
    let found = secrets_of(tx, filter, &format!("ORDER BY verify_token_hash IS NULL, id LIMIT {MOST_UNHASHED}"))?;
    Ok(!token.is_empty() && found.iter().any(|number| tokens::hash(&number.verify_token) == hash))
}

fn secrets_of(tx: &Tx, filter: Filter, order: &str) -> Result<Vec<WebhookSecrets>> {
    let columns = "tenant_id, id AS channel_id, external_id, account_id, by_signup, sealed_credentials";
    tx.all(&format!("SELECT {columns} FROM phone_numbers WHERE {} {order}", filter.sql), filter.values, |row| {
        let [tenant, sealed]: [String; 2] = [row.get("tenant_id")?, row.get("sealed_credentials")?];
        let Credentials { app_secret, verify_token, .. } = NUMBER_CREDENTIALS.open_json(tx, &tenant, &sealed)?;
        Ok(record!(
            row,
            WebhookSecrets {
                tenant: tenant,
                channel_id,
                external_id,
                account_id,
                by_signup,
                app_secret: app_secret,
                verify_token: verify_token,
            }
        ))
    })
}

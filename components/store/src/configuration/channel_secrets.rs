//! A channel's secrets: keeping them through an edit, and opening them for a send, a webhook or a visit.

use recado_channels::Kind;
use recado_channels::messenger::{ACCESS_TOKEN, APP_SECRET, VERIFY_TOKEN};
use recado_channels::settings::{Config, Form};
use recado_config::mask::{MASK, Stored};
use recado_config::origin;
use recado_types::common::StoreError;
use recado_types::plan::ChannelAccess;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::channels::CHANNELS;
use super::number_credentials::MOST_CLAIMS;
use super::sealed::CHANNEL_SECRETS;
use super::tokens;
use crate::db::{Filter, Result, Row, Tx};
use crate::exports::inbox::WebhookSecrets;
use crate::exports::visits::OpenChannel;
use crate::{params, record};

#[derive(Serialize, Deserialize)]
pub struct Secrets {
    signing_key: String,
    pub settings: Config,
}

impl Secrets {
    pub fn new() -> Result<Self> {
        Ok(Self { signing_key: tokens::new("sig")?, settings: Config::new() })
    }

    /// Takes the secrets out of `changes`, and gives the config with the rest.
    pub fn apply(&mut self, kind: Kind, old: &Config, changes: Config) -> Result<Config> {
        let mut config = old.clone();
        config.extend(changes);
        config.retain(|_, value| !value.is_null());
        let same_origin =
            api_base_url(kind, old).zip(api_base_url(kind, &config)).is_none_or(|(old, new)| origin::same(old, new));
        let is_another = external_id(kind, old).is_some_and(|old| Some(old) != external_id(kind, &config));
        for setting in kind.rules().settings.iter().filter(|setting| setting.is_secret()) {
            let stored = self.settings.shift_remove(setting.name);
            let Some(sent) = config.get_mut(setting.name).map(|sent| std::mem::replace(sent, MASK.into())) else {
                continue;
            };
            // A secret that an agency entered must not bring a client another page's messages.
            if is_another && setting.name == APP_SECRET.name && sent == MASK {
                return Err(StoreError::invalid(
                    setting.field(),
                    "must be sent again with another page's or account's id",
                ));
            }
            let stored =
                Stored::new(stored.as_ref().and_then(Value::as_str), same_origin || setting.name != ACCESS_TOKEN.name);
            let secret =
                stored.resolve(&setting.field(), sent.as_str()).map_err(|error| StoreError::Invalid(vec![error]))?;
            self.settings.insert(setting.name.into(), secret.into());
        }
        Ok(config)
    }
}

pub fn external_id(kind: Kind, config: &Config) -> Option<&str> {
    kind.rules().settings.iter().find(|setting| setting.form == Form::ExternalId)?.text(config)
}

fn api_base_url(kind: Kind, config: &Config) -> Option<&str> {
    kind.rules().settings.iter().find_map(|setting| match setting.form {
        Form::ApiUrl(usual) => Some(setting.text(config).unwrap_or(usual)),
        _ => None,
    })
}

/// Its config in the clear, and its signing key.
fn open(tx: &Tx, tenant: &str, row: &mut Row) -> Result<(Config, String)> {
    let Secrets { signing_key, settings } =
        CHANNEL_SECRETS.open_json(tx, tenant, &row.get::<String>("sealed_secrets")?)?;
    Ok((row.json::<Config>("config")?.into_iter().chain(settings).collect(), signing_key))
}

/// How to reach its API, until when its sends wait, and whether only a person can mend that. `None` once it is deleted.
pub fn access_of(tx: &Tx, tenant: &str, kind: Kind, id: &str) -> Result<Option<(ChannelAccess, Option<i64>, bool)>> {
    tx.first("SELECT * FROM channels WHERE id = ?1 AND tenant_id = ?2", params![id, tenant], |row| {
        let (config, _) = open(tx, tenant, row)?;
        let [api_base_url, external_id, access_token] =
            [api_base_url(kind, &config), external_id(kind, &config), ACCESS_TOKEN.text(&config)]
                .map(|text| text.unwrap_or_default().to_owned());
        let access = ChannelAccess {
            kind: kind.name().into(),
            api_base_url,
            external_id,
            access_token,
            account_id: None,
            messaging_account_id: None,
        };
        Ok((access, row.get("paused_until")?, row.get::<Option<String>>("hold_error")?.is_some()))
    })
}

/// Whoever had a page first comes first.
pub fn channel_webhook_secrets(
    tx: &Tx,
    kind: Kind,
    tenant: Option<&str>,
    external_id: Option<&str>,
) -> Result<Vec<WebhookSecrets>> {
    let filter = Filter::new("kind = ?", kind.name()).and("tenant_id = ?", tenant).and("external_id = ?", external_id);
    let limit = if tenant.is_some() { String::new() } else { format!("LIMIT {MOST_CLAIMS}") };
    tx.all(
        &format!("SELECT * FROM channels WHERE {} ORDER BY COALESCE(imported_at, created_at), id {limit}", filter.sql),
        filter.values,
        |row| {
            let tenant: String = row.get("tenant_id")?;
            let (config, _) = open(tx, &tenant, row)?;
            let [app_secret, verify_token] =
                [APP_SECRET, VERIFY_TOKEN].map(|setting| setting.text(&config).unwrap_or_default().to_owned());
            let (channel_id, external_id) = (row.get("id")?, row.get("external_id")?);
            Ok(WebhookSecrets {
                tenant,
                channel_id,
                external_id,
                account_id: None,
                by_signup: false,
                app_secret,
                verify_token,
            })
        },
    )
}

pub fn channels_verify_token(tx: &Tx, kind: Kind, token: &str) -> Result<bool> {
    tx.any(
        "SELECT 1 FROM channels WHERE verify_token_hash = ?1 AND kind = ?2 LIMIT 1",
        params![tokens::hash(token), kind.name()],
    )
}

pub fn open_channel(tx: &Tx, kind: &str, id: &str) -> Result<OpenChannel> {
    let sql = "SELECT c.*, COALESCE(b.params, '{}') AS params FROM channels c
        LEFT JOIN agent_bindings b ON b.tenant_id = c.tenant_id AND b.target = c.id AND b.active = 1 WHERE c.id = ?1 AND c.kind = ?2";
    let found = tx.first(sql, params![id, kind], |row| {
        let tenant: String = row.get("tenant_id")?;
        let (config, signing_key) = open(tx, &tenant, row)?;
        let config = Value::Object(config).to_string();
        Ok(record!(
            row,
            OpenChannel { tenant: tenant, id, name, config: config, key_hash, signing_key: signing_key, params }
        ))
    });
    found?.ok_or_else(|| CHANNELS.missing())
}

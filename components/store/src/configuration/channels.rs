//! Every channel but WhatsApp. Which settings a kind has is in its rules.

use recado_channels::Kind;
use recado_channels::messenger::VERIFY_TOKEN;
use recado_channels::settings::{self, Config};
use recado_types::common::{IfMatch, Page, StoreError};

use super::channel_secrets::{Secrets, external_id};
use super::phone_numbers::{drop_if_over, require_at_rest, wake_held};
use super::sealed::CHANNEL_SECRETS;
use super::table::{Table, edit, require_unreferenced};
use super::tokens;
use crate::db::{self, Json, Result, Tx};
use crate::exports::channels::{Channel, ChannelPage, Guest};
use crate::exports::phone_numbers::Hold;
use crate::{Store, ids, params, record};

const MOST_CHANNELS: usize = 500;

pub const CHANNELS: Table<Channel> = Table {
    kind: "channel",
    name: "channels",
    select: "SELECT * FROM channels r",
    read: |row| {
        let hold = row.get::<Option<_>>("hold_error")?.zip(row.get("paused_until")?);
        let hold = hold.map(|(error, retry_at)| Hold { error, retry_at });
        Ok(record!(
            row,
            Channel {
                id,
                kind,
                name,
                config,
                hold: hold,
                webhook_accepted_at,
                webhook_refused_at,
                created_at,
                updated_at
            }
        ))
    },
    id: |channel| &channel.id,
};

fn as_of_now(tx: &Tx, mut channel: Channel) -> Channel {
    drop_if_over(tx, &mut channel.hold);
    channel
}

fn get(tx: &Tx, tenant: &str, id: &str) -> Result<Channel> {
    Ok(as_of_now(tx, CHANNELS.get(tx, tenant, id)?))
}

/// With its secrets masked.
pub fn settings_of(tx: &Tx, tenant: &str, id: &str) -> Result<Config> {
    Ok(read(&CHANNELS.get(tx, tenant, id)?.config))
}

fn read(config: &str) -> Config {
    serde_json::from_str(config).unwrap_or_default()
}

/// `changes` go on top of `old` and `secrets`.
fn save(
    tx: &Tx,
    tenant: &str,
    (id, kind, name): (&str, Kind, &str),
    old: &Config,
    mut secrets: Secrets,
    changes: Config,
) -> Result<()> {
    let config = secrets.apply(kind, old, changes)?;
    let missing = settings::missing(kind, &config);
    if !missing.is_empty() {
        return Err(StoreError::Invalid(missing));
    }
    CHANNELS.require_unique_name(tx, tenant, id, name)?;
    let external_id = external_id(kind, &config);
    let sql = "SELECT id FROM channels WHERE external_id = ?1 AND tenant_id = ?2 AND kind = ?3 AND id <> ?4";
    if let Some(other) = tx.value::<String>(sql, params![external_id, tenant, kind.name(), id])? {
        return Err(CHANNELS.duplicate(tx, other, "is for the same page or account.")?);
    }
    let (sealed, verify_token_hash) =
        (CHANNEL_SECRETS.seal_json(tx, tenant, &secrets)?, VERIFY_TOKEN.text(&secrets.settings).map(tokens::hash));
    tx.run(
        "INSERT INTO channels (id, tenant_id, kind, name, config, sealed_secrets, key_hash, external_id, verify_token_hash, created_at,
            updated_at)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, '', ?7, ?8, ?9, ?9)
        ON CONFLICT (id) DO UPDATE SET name = ?4, config = ?5, sealed_secrets = ?6, external_id = ?7, verify_token_hash = ?8,
            updated_at = ?9, paused_until = NULL, hold_error = NULL",
        params![id, tenant, kind.name(), name, Json(&config), sealed, external_id, verify_token_hash, tx.now],
    )
}

fn new_key(tx: &Tx, id: &str) -> Result<String> {
    let key = tokens::new("chk")?;
    tx.run(
        "UPDATE channels SET key_hash = ?2, updated_at = ?3 WHERE id = ?1",
        params![id, tokens::hash(&key), tx.now],
    )?;
    Ok(key)
}

impl Guest for Store {
    async fn create(tenant: String, kind: String, name: String, config: String) -> Result<(Channel, String)> {
        edit(&tenant, |tx| {
            CHANNELS.require_room(tx, &tenant, MOST_CHANNELS)?;
            let id = ids::new("chn");
            save(tx, &tenant, (&id, Kind::named(&kind), &name), &Config::new(), Secrets::new()?, read(&config))?;
            let key = new_key(tx, &id)?;
            Ok((get(tx, &tenant, &id)?, key))
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Channel> {
        db::read(|tx| get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<ChannelPage> {
        db::read(|tx| {
            let (items, next_cursor) = CHANNELS.page(tx, &tenant, &[], &page)?;
            Ok(ChannelPage { items: items.into_iter().map(|item| as_of_now(tx, item)).collect(), next_cursor })
        })
        .await
    }

    async fn update(
        tenant: String,
        id: String,
        name: Option<String>,
        changes: String,
        if_match: IfMatch,
    ) -> Result<Channel> {
        CHANNELS
            .edit(&tenant, &id, &if_match, |tx| {
                let old = get(tx, &tenant, &id)?;
                let sealed = CHANNEL_SECRETS.load(tx, &tenant, &id)?.ok_or_else(|| CHANNELS.missing())?;
                let (secrets, name) = (CHANNEL_SECRETS.open_json(tx, &tenant, &sealed)?, name.unwrap_or(old.name));
                save(tx, &tenant, (&id, Kind::named(&old.kind), &name), &read(&old.config), secrets, read(&changes))?;
                if old.hold.is_some() {
                    wake_held(tx, &tenant, &id)?;
                }
                get(tx, &tenant, &id)
            })
            .await
    }

    async fn rotate_key(tenant: String, id: String) -> Result<String> {
        edit(&tenant, |tx| CHANNELS.require(tx, &tenant, &id).and_then(|()| new_key(tx, &id))).await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            let users = "SELECT 'binding', id, name FROM agent_bindings WHERE tenant_id = ?1 AND channel_id = ?2";
            require_unreferenced(tx, "The channel is still used by", users, params![tenant, id])?;
            CHANNELS.require(tx, &tenant, &id)?;
            require_at_rest(tx, &tenant, &id)?;
            CHANNELS.delete(tx, &tenant, &id)
        })
        .await
    }
}

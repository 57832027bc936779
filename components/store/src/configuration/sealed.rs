//! Every encrypted column, and rewriting them all under a new key.

use std::collections::BTreeMap;

use recado_types::common::StoreError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{self, Result, Tx};
use crate::{Store, exports::encryption::Guest, params};

const REKEY_BATCH: u32 = 200;

/// An encrypted column, in a table that has `id` and `tenant_id`. The operator's tenant is the empty string.
/// Its name begins with `sealed_`, by which `recado restore` finds it.
#[derive(Clone, Copy)]
pub struct Sealed {
    table: &'static str,
    column: &'static str,
}

/// Declaring a column is what makes `rekey` and a move visit it. Its names are part of what it encrypts, so they cannot change.
macro_rules! sealed_columns {
    ($($name:ident = $table:ident.$column:ident,)+) => {
        $(pub const $name: Sealed = Sealed { table: stringify!($table), column: stringify!($column) };)+
        const ALL: &[Sealed] = &[$($name),+];
    };
}

sealed_columns! {
    BINDING_SECRETS = agent_bindings.sealed_secrets,
    CHANNEL_SECRETS = channels.sealed_secrets,
    CONNECTION_CREDENTIALS = connections.sealed_credentials,
    ENDPOINT_SECRET = webhook_endpoints.sealed_secret,
    NUMBER_CREDENTIALS = phone_numbers.sealed_credentials,
    PROVIDER_KEY = llm_providers.sealed_api_key,
    PUSH_KEY = push_keys.sealed_key,
    PUSH_TARGET = push_subscriptions.sealed_target,
    RESPONSE = idempotent_requests.sealed_response,
    TOOL_SECRETS = tool_revisions.sealed_secrets,
    TOOL_TOKEN = agents.sealed_tool_token,
}

impl Sealed {
    pub fn find(table: &str, column: &str) -> Option<Self> {
        ALL.iter().copied().find(|sealed| sealed.table == table && sealed.column == column)
    }

    fn purpose(self) -> String {
        format!("{}.{}", self.table, self.column)
    }

    pub fn seal(self, tx: &Tx, tenant: &str, secret: &str) -> Result<String> {
        let sealed = tx.environment.cipher.seal(tenant, &self.purpose(), secret);
        sealed.ok_or_else(|| StoreError::Unavailable(format!("could not encrypt {}", self.purpose())))
    }

    pub fn open(self, tx: &Tx, tenant: &str, sealed: &str) -> Result<String> {
        let opened = tx.environment.cipher.open(tenant, &self.purpose(), sealed);
        opened.ok_or_else(|| StoreError::Unavailable(format!("no encryption_key opens a stored {}", self.purpose())))
    }

    pub fn seal_json(self, tx: &Tx, tenant: &str, secret: &impl Serialize) -> Result<String> {
        self.seal(tx, tenant, &serde_json::to_string(secret).map_err(|_| self.malformed())?)
    }

    pub fn open_json<T: DeserializeOwned>(self, tx: &Tx, tenant: &str, sealed: &str) -> Result<T> {
        serde_json::from_str(&self.open(tx, tenant, sealed)?).map_err(|_| self.malformed())
    }

    /// The column of one record, still encrypted.
    pub fn load(self, tx: &Tx, tenant: &str, id: &str) -> Result<Option<String>> {
        let sql = format!("SELECT {} FROM {} WHERE tenant_id = ?1 AND id = ?2", self.column, self.table);
        Ok(tx.value(&sql, params![tenant, id])?.flatten())
    }

    /// The parser's own message is left out, since it may quote the secret.
    fn malformed(self) -> StoreError {
        StoreError::Unavailable(format!("{} holds malformed JSON", self.purpose()))
    }

    /// The next records that have a value, as their ids and tenants.
    fn batch(self, tx: &Tx, after: &str) -> Result<Vec<(String, String)>> {
        let Self { table, column } = self;
        let sql = format!(
            "SELECT id, COALESCE(tenant_id, '') AS tenant FROM {table} WHERE id > ?1 AND {column} IS NOT NULL ORDER BY id LIMIT ?2"
        );
        tx.all(&sql, params![after, REKEY_BATCH], |row| Ok((row.get("id")?, row.get("tenant")?)))
    }

    /// Returns whether the record still had a value.
    fn reseal(self, tx: &Tx, tenant: &str, id: &str) -> Result<bool> {
        let Self { table, column } = self;
        let stored = tx.value::<Option<String>>(&format!("SELECT {column} FROM {table} WHERE id = ?1"), params![id])?;
        let Some(sealed) = stored.flatten() else { return Ok(false) };
        let sealed = self.seal(tx, tenant, &self.open(tx, tenant, &sealed)?)?;
        tx.any(&format!("UPDATE {table} SET {column} = ?2 WHERE id = ?1 RETURNING 1"), params![id, sealed])
    }
}

impl Guest for Store {
    async fn rekey() -> Result<u64> {
        let mut count = 0;
        for sealed in ALL {
            let mut after = String::new();
            loop {
                let batch = db::read(|tx| sealed.batch(tx, &after)).await?;
                let Some((last, _)) = batch.last() else { break };
                after.clone_from(last);
                let mut by_tenant = BTreeMap::<_, Vec<_>>::new();
                batch.into_iter().for_each(|(id, tenant)| by_tenant.entry(tenant).or_default().push(id));
                for (tenant, ids) in by_tenant {
                    let reseal = |tx: &Tx| ids.iter().map(|id| sealed.reseal(tx, &tenant, id).map(u64::from)).sum();
                    count += db::write_despite_pause::<u64>(&[&tenant], reseal).await?;
                }
            }
        }
        Ok(count)
    }
}

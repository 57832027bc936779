use recado_types::common::{Page, StoreError};

use super::table::{Table, edit, require_tenant};
use super::tokens;
use crate::db::{self, Name, Result, Tx};
use crate::exports::access::Role;
use crate::exports::keys::{Guest, IssuedKey, Key, KeyPage, Revoker};
use crate::{Store, ids, params, record};

const HINT_CHARS: usize = 4;

const KEYS: Table<Key> = Table {
    kind: "key",
    name: "api_keys",
    select: "SELECT id, name, role, hint, created_at FROM api_keys r",
    read: |row| Ok(record!(row, Key { id, name, role: row.name("role")?, hint, created_at })),
    id: |key| &key.id,
};

impl Guest for Store {
    async fn issue(tenant: String, name: Option<String>, role: Role) -> Result<IssuedKey> {
        edit(&tenant, |tx| issue(tx, &tenant, name, role)).await
    }

    async fn list(tenant: String, page: Page) -> Result<KeyPage> {
        db::read(|tx| {
            require_tenant(tx, &tenant)?;
            let (items, next_cursor) = KEYS.page(tx, &tenant, &[], &page)?;
            Ok(KeyPage { items, next_cursor })
        })
        .await
    }

    async fn revoke(tenant: String, id: String, by: Revoker) -> Result<()> {
        super::withdraw(&tenant, |tx| {
            KEYS.delete(tx, &tenant, &id)?;
            withdraw_links_of(tx, &tenant, &id)?;
            super::push::forget_subscriptions_of(tx, &tenant, &id, None)?;
            let full_keys = "SELECT 1 FROM api_keys WHERE tenant_id = ?1 AND role = ?2 LIMIT 1";
            if by == Revoker::Tenant && !tx.any(full_keys, params![tenant, Name(Role::Full)])? {
                return Err(StoreError::conflict("last_key", "This is the last full key. Issue another one first."));
            }
            Ok(())
        })
        .await
    }
}

pub fn issue(tx: &Tx, tenant: &str, name: Option<String>, role: Role) -> Result<IssuedKey> {
    let secret = tokens::new("rk")?;
    let hint = secret.chars().skip(secret.len() - HINT_CHARS).collect();
    let key = Key { id: ids::new("key"), name, role, hint, created_at: tx.now };
    tx.run(
        "INSERT INTO api_keys (id, tenant_id, name, role, hash, hint, created_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![key.id, tenant, key.name, Name(role), tokens::hash(&secret), key.hint, tx.now],
    )?;
    Ok(IssuedKey { key, secret })
}

/// Whoever made an invitation or a reset link has seen it, so it ends with their own right to make one.
pub fn withdraw_links_of(tx: &Tx, tenant: &str, actor_id: &str) -> Result<()> {
    let sql = "UPDATE users SET invite_hash = NULL, invite_expires_at = NULL WHERE tenant_id = ?1 AND invited_by = ?2";
    tx.run(sql, params![tenant, actor_id])
}

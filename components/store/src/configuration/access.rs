use ctutils::CtEq;

use super::tokens;
use crate::db::{self, Result};
use crate::exports::access::{Caller, Guest, TokenHolder};
use crate::{Store, environment, params, record};

impl Guest for Store {
    async fn authenticate(key: String) -> Result<Option<Caller>> {
        db::read(|tx| {
            tx.first(
                "SELECT t.id AS tenant, t.slug AS tenant_slug, k.id AS key_id, k.role, t.requests_per_minute
                 FROM api_keys k JOIN tenants t ON t.id = k.tenant_id WHERE k.hash = ?1",
                params![tokens::hash(&key)],
                |row| {
                    Ok(record!(
                        row,
                        Caller { tenant, tenant_slug, key_id, role: row.name("role")?, requests_per_minute }
                    ))
                },
            )
        })
        .await
    }

    async fn is_admin_key(key: String) -> Result<bool> {
        let admin_key = &environment::load().await?.admin_key;
        // Hashes have one length, so the time taken does not give away the key's.
        let matches = tokens::hash(&key).as_bytes().ct_eq(tokens::hash(admin_key).as_bytes());
        Ok(!admin_key.is_empty() && matches.into())
    }

    async fn authenticate_tool_token(token: String) -> Result<Option<TokenHolder>> {
        db::read(|tx| {
            tx.first(
                "SELECT tenant_id AS tenant, id AS agent_id FROM agents WHERE tool_token_hash = ?1",
                params![tokens::hash(&token)],
                |row| Ok(record!(row, TokenHolder { tenant, agent_id })),
            )
        })
        .await
    }
}

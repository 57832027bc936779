use ctutils::CtEq;

use super::tokens;
use crate::db::{self, Result};
use crate::exports::access::{Caller, Guest, TokenHolder};
use crate::{Store, environment, params};

impl Guest for Store {
    async fn authenticate(key: String) -> Result<Option<Caller>> {
        db::read(|tx| {
            tx.first(
                "SELECT t.id, t.slug, k.id, k.role, t.requests_per_minute
                 FROM api_keys k JOIN tenants t ON t.id = k.tenant_id WHERE k.hash = ?1",
                params![tokens::hash(&key)],
                |row| {
                    Ok(Caller {
                        tenant: row.take()?,
                        tenant_slug: row.take()?,
                        key_id: row.take()?,
                        role: row.name()?,
                        requests_per_minute: row.take()?,
                    })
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
                "SELECT tenant_id, id FROM agents WHERE tool_token_hash = ?1",
                params![tokens::hash(&token)],
                |row| Ok(TokenHolder { tenant: row.take()?, agent_id: row.take()? }),
            )
        })
        .await
    }
}

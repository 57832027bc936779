//! Whose a key or a token is.

use ctutils::CtEq;
use recado_types::common::Person;

use super::sessions;
use crate::configuration::tokens;
use crate::db::{self, Result, Row, Tx};
use crate::exports::access::{Caller, Guest, Operator, Role, TokenHolder, UserRole};
use crate::{Store, environment, params, record};

const TENANT: &str = "t.id AS tenant, t.slug AS tenant_slug, t.requests_per_minute";

fn read(row: &mut Row, session_id: Option<String>) -> Result<Caller> {
    let role = match row.optional_name("key_role")? {
        Some(Role::Inbox) => UserRole::Desk,
        _ => row.optional_name("user_role")?.unwrap_or(UserRole::Owner),
    };
    let (id, name): (Option<String>, _) = (row.get("actor_id")?, row.get("name")?);
    let person = id.map_or_else(Person::operator, |id| Person { id, name });
    Ok(record!(
        row,
        Caller { tenant, tenant_slug, person: person, role: role, session_id: session_id, requests_per_minute }
    ))
}

pub fn by_key(tx: &Tx, key: &str) -> Result<Option<Caller>> {
    let sql = format!(
        "SELECT {TENANT}, k.id AS actor_id, k.name, k.role AS key_role, NULL AS user_role
         FROM api_keys k JOIN tenants t ON t.id = k.tenant_id WHERE k.hash = ?1"
    );
    tx.first(&sql, params![tokens::hash(key)], |row| read(row, None))
}

fn by_session(tx: &Tx, id: String) -> Result<Option<Caller>> {
    let sql = format!(
        "SELECT {TENANT}, COALESCE(u.id, k.id) AS actor_id, COALESCE(u.name, k.name) AS name, k.role AS key_role, u.role AS user_role
         FROM sessions s JOIN tenants t ON t.id = s.tenant_id LEFT JOIN users u ON u.id = s.user_id
         LEFT JOIN api_keys k ON k.id = s.key_id
         WHERE s.id = ?1 AND COALESCE(u.id, k.id, s.operator_proof) IS NOT NULL"
    );
    tx.first(&sql, params![id], |row| read(row, Some(id)))
}

impl Guest for Store {
    async fn authenticate(key: String) -> Result<Option<Caller>> {
        match sessions::resume(&key).await? {
            Some(session) => db::read(|tx| by_session(tx, session.id)).await,
            None => db::read(|tx| by_key(tx, &key)).await,
        }
    }

    async fn authenticate_operator(key: String) -> Result<Option<Operator>> {
        let admin_key = &environment::load().await?.admin_key;
        if admin_key.is_empty() {
            return Ok(None);
        }
        // Hashes have one length, so the time taken does not give away the key's.
        if tokens::hash(&key).as_bytes().ct_eq(tokens::hash(admin_key).as_bytes()).into() {
            return Ok(Some(Operator { session_id: None }));
        }
        let console = sessions::resume(&key).await?.filter(|session| session.tenant.is_none());
        Ok(console.map(|session| Operator { session_id: Some(session.id) }))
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

use std::collections::BTreeSet;

use recado_config::connection::Credentials;
use recado_config::origin;
use recado_types::common::{IfMatch, Page, StoreError};
use recado_types::plan;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::sealed::CONNECTION_CREDENTIALS;
use super::table::{Table, edit, require_unreferenced};
use crate::db::{self, Json, Result, Tx, bind_all};
use crate::exports::connections::{Connection, ConnectionDraft, ConnectionPage, ConnectionPatch, Guest};
use crate::{Store, ids, params, record};

pub const CONNECTIONS: Table<Connection> = Table {
    kind: "connection",
    name: "connections",
    select: "SELECT id, name, base_url, masked_auth AS auth, masked_headers AS headers, created_at, updated_at
        FROM connections r",
    read: |row| Ok(record!(row, Connection { id, name, base_url, auth, headers, created_at, updated_at })),
    id: |connection| &connection.id,
};

impl Guest for Store {
    async fn create(tenant: String, draft: ConnectionDraft) -> Result<Connection> {
        edit(&tenant, |tx| save(tx, &tenant, &ids::new("con"), &draft, Credentials::none(), true)).await
    }

    async fn get(tenant: String, id: String) -> Result<Connection> {
        db::read(|tx| CONNECTIONS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<ConnectionPage> {
        let (items, next_cursor) = db::read(|tx| CONNECTIONS.page(tx, &tenant, &[], &page)).await?;
        Ok(ConnectionPage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: ConnectionPatch, if_match: IfMatch) -> Result<Connection> {
        CONNECTIONS
            .edit(&tenant, &id, &if_match, |tx| {
                let old = CONNECTIONS.get(tx, &tenant, &id)?;
                let sealed = CONNECTION_CREDENTIALS.load(tx, &tenant, &id)?.ok_or_else(|| CONNECTIONS.missing())?;
                let stays = patch.base_url.as_ref().is_none_or(|url| origin::same(url, &old.base_url));
                let draft = ConnectionDraft {
                    name: patch.name.unwrap_or(old.name),
                    base_url: patch.base_url.unwrap_or(old.base_url),
                    auth: patch.auth.unwrap_or(old.auth),
                    headers: patch.headers.unwrap_or(old.headers),
                };
                save(tx, &tenant, &id, &draft, CONNECTION_CREDENTIALS.open_json(tx, &tenant, &sealed)?, stays)
            })
            .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            CONNECTIONS.delete(tx, &tenant, &id)?;
            let users = "SELECT DISTINCT 'tool', t.id, t.slug FROM tool_revisions r JOIN tools t ON t.id = r.tool_id
                 WHERE r.tenant_id = ?1 AND r.connection_ids LIKE ?2 AND (r.revision = t.revision OR EXISTS (
                     SELECT 1 FROM version_tools l WHERE l.tool_id = t.id AND l.pinned_revision = r.revision))";
            require_unreferenced(tx, "The connection is still used by", users, params![tenant, format!("%{id}%")])
        })
        .await
    }
}

fn save(
    tx: &Tx,
    tenant: &str,
    id: &str,
    draft: &ConnectionDraft,
    stored: Credentials,
    same_origin: bool,
) -> Result<Connection> {
    CONNECTIONS.require_unique_name(tx, tenant, id, &draft.name)?;
    let sent = Credentials { auth: parse("auth", &draft.auth)?, headers: parse("headers", &draft.headers)? };
    let credentials = sent.unmasked(stored, same_origin).map_err(StoreError::Invalid)?;
    let sealed = CONNECTION_CREDENTIALS.seal_json(tx, tenant, &credentials)?;
    let masked = credentials.masked();
    tx.run(
        "INSERT INTO connections
             (id, tenant_id, name, base_url, masked_auth, masked_headers, sealed_credentials, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)
         ON CONFLICT (id) DO UPDATE
         SET name = ?3, base_url = ?4, masked_auth = ?5, masked_headers = ?6, sealed_credentials = ?7, updated_at = ?8",
        params![id, tenant, draft.name, draft.base_url, Json(&masked.auth), Json(&masked.headers), sealed, tx.now],
    )?;
    CONNECTIONS.get(tx, tenant, id)
}

/// The parser's own message is left out, since it may quote a secret.
fn parse<T: DeserializeOwned>(field: &str, document: &str) -> Result<T> {
    serde_json::from_str(document).map_err(|_| StoreError::invalid(field, "does not have the documented shape"))
}

/// With their secrets in the clear.
pub fn open(tx: &Tx, tenant: &str, ids: &BTreeSet<String>) -> Result<Vec<plan::Connection>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut params = params![tenant];
    let ids = bind_all(&mut params, ids);
    let sql =
        format!("SELECT sealed_credentials, id, base_url FROM connections WHERE tenant_id = ?1 AND id IN ({ids})");
    tx.all(&sql, params, |row| {
        let Credentials { auth, headers } =
            CONNECTION_CREDENTIALS.open_json(tx, tenant, &row.get::<String>("sealed_credentials")?)?;
        let (auth, headers) = (json!(auth).to_string(), json!(headers).to_string());
        Ok(plan::Connection { id: row.get("id")?, base_url: row.get("base_url")?, auth, headers })
    })
}

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_types::common::{IfMatch, Page};

use super::sealed::ENDPOINT_SECRET;
use super::table::{Table, edit};
use super::tokens;
use crate::db::{self, Json, Result, Tx};
use crate::exports::webhook_endpoints::{CreatedEndpoint, Endpoint, EndpointDraft, EndpointPage, EndpointPatch, Guest};
use crate::{Store, ids, params, record};

/// An event is queued for each of them in the commit that records it.
const MOST_ENDPOINTS: usize = 20;

const ENDPOINTS: Table<Endpoint> = Table {
    kind: "webhook endpoint",
    name: "webhook_endpoints",
    select: "SELECT id, url, event_types, created_at, updated_at FROM webhook_endpoints r",
    read: |row| Ok(record!(row, Endpoint { id, url, event_types: row.json("event_types")?, created_at, updated_at })),
    id: |endpoint| &endpoint.id,
};

impl Guest for Store {
    async fn create(tenant: String, draft: EndpointDraft) -> Result<CreatedEndpoint> {
        edit(&tenant, |tx| {
            ENDPOINTS.require_room(tx, &tenant, MOST_ENDPOINTS)?;
            let id = ids::new("whk");
            let secret = format!("whsec_{}", BASE64_STANDARD.encode(tokens::random_bytes()?));
            let sealed = ENDPOINT_SECRET.seal(tx, &tenant, &secret)?;
            tx.run(
                "INSERT INTO webhook_endpoints (id, tenant_id, url, event_types, sealed_secret, created_at, updated_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)",
                params![id, tenant, draft.url, Json(&draft.event_types), sealed, tx.now],
            )?;
            Ok(CreatedEndpoint { endpoint: ENDPOINTS.get(tx, &tenant, &id)?, secret })
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Endpoint> {
        db::read(|tx| ENDPOINTS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<EndpointPage> {
        let (items, next_cursor) = db::read(|tx| ENDPOINTS.page(tx, &tenant, &[], &page)).await?;
        Ok(EndpointPage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: EndpointPatch, if_match: IfMatch) -> Result<Endpoint> {
        ENDPOINTS
            .edit(&tenant, &id, &if_match, |tx| {
                tx.run(
                    "UPDATE webhook_endpoints
                 SET url = COALESCE(?3, url), event_types = COALESCE(?4, event_types), updated_at = ?5
                 WHERE tenant_id = ?1 AND id = ?2",
                    params![tenant, id, patch.url, patch.event_types.as_ref().map(Json), tx.now],
                )?;
                ENDPOINTS.get(tx, &tenant, &id)
            })
            .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| ENDPOINTS.delete(tx, &tenant, &id)).await
    }
}

/// Its URL and its secret. One that cannot be opened is noted for the health check.
pub fn open_endpoint(tx: &Tx, tenant: &str, id: &str) -> Result<Option<(String, Result<String>)>> {
    let sql = "SELECT url, sealed_secret, unreadable FROM webhook_endpoints WHERE tenant_id = ?1 AND id = ?2";
    tx.first(sql, params![tenant, id], |row| {
        let secret = ENDPOINT_SECRET.open(tx, tenant, &row.get::<String>("sealed_secret")?);
        if row.get::<bool>("unreadable")? != secret.is_err() {
            tx.run("UPDATE webhook_endpoints SET unreadable = ?2 WHERE id = ?1", params![id, secret.is_err()])?;
        }
        Ok((row.get("url")?, secret))
    })
}

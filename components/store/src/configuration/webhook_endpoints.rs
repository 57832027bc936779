use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_types::common::{IfMatch, Page};

use super::sealed::ENDPOINT_SECRET;
use super::table::{Table, edit};
use super::tokens;
use crate::db::{self, Json, Result, Tx};
use crate::exports::webhook_endpoints::{
    Endpoint, EndpointDraft, EndpointPage, EndpointPatch, EndpointWithSecret, Guest,
};
use crate::{Store, deliveries, ids, params, record};

/// An event is queued for each of them in the commit that records it.
const MOST_ENDPOINTS: usize = 20;

const ENDPOINTS: Table<Endpoint> = Table {
    kind: "webhook endpoint",
    name: "webhook_endpoints",
    select: "SELECT * FROM webhook_endpoints r",
    read: |row| {
        Ok(record!(
            row,
            Endpoint {
                id,
                url,
                event_types: row.json("event_types")?,
                last_error,
                last_delivered_at,
                last_failed_at,
                pending_deliveries: 0,
                failed_deliveries: 0,
                created_at,
                updated_at,
            }
        ))
    },
    id: |endpoint| &endpoint.id,
};

fn with_backlog(tx: &Tx, endpoint: Endpoint) -> Result<Endpoint> {
    let (pending_deliveries, failed_deliveries) = deliveries::backlog(tx, &endpoint.id)?;
    Ok(Endpoint { pending_deliveries, failed_deliveries, ..endpoint })
}

fn get(tx: &Tx, tenant: &str, id: &str) -> Result<Endpoint> {
    with_backlog(tx, ENDPOINTS.get(tx, tenant, id)?)
}

/// In the clear, and sealed.
fn new_secret(tx: &Tx, tenant: &str) -> Result<(String, String)> {
    let secret = format!("whsec_{}", BASE64_STANDARD.encode(tokens::random_bytes()?));
    ENDPOINT_SECRET.seal(tx, tenant, &secret).map(|sealed| (secret, sealed))
}

impl Guest for Store {
    async fn create(tenant: String, draft: EndpointDraft) -> Result<EndpointWithSecret> {
        edit(&tenant, |tx| {
            ENDPOINTS.require_room(tx, &tenant, MOST_ENDPOINTS)?;
            let id = ids::new("whk");
            let (secret, sealed) = new_secret(tx, &tenant)?;
            tx.run(
                "INSERT INTO webhook_endpoints (id, tenant_id, url, event_types, sealed_secret, created_at, updated_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)",
                params![id, tenant, draft.url, Json(&draft.event_types), sealed, tx.now],
            )?;
            Ok(EndpointWithSecret { endpoint: get(tx, &tenant, &id)?, secret })
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Endpoint> {
        db::read(|tx| get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<EndpointPage> {
        db::read(|tx| {
            let (items, next_cursor) = ENDPOINTS.page(tx, &tenant, &[], &page)?;
            let items = items.into_iter().map(|endpoint| with_backlog(tx, endpoint)).collect::<Result<_>>()?;
            Ok(EndpointPage { items, next_cursor })
        })
        .await
    }

    async fn update(tenant: String, id: String, patch: EndpointPatch, if_match: IfMatch) -> Result<Endpoint> {
        ENDPOINTS
            .edit(&tenant, &id, &if_match, |tx| {
                tx.run(
                    "UPDATE webhook_endpoints SET last_error = NULL, last_delivered_at = NULL, last_failed_at = NULL
                 WHERE tenant_id = ?1 AND id = ?2 AND url <> ?3",
                    params![tenant, id, patch.url],
                )?;
                tx.run(
                    "UPDATE webhook_endpoints
                 SET url = COALESCE(?3, url), event_types = COALESCE(?4, event_types), updated_at = ?5
                 WHERE tenant_id = ?1 AND id = ?2",
                    params![tenant, id, patch.url, patch.event_types.as_ref().map(Json), tx.now],
                )?;
                get(tx, &tenant, &id)
            })
            .await
    }

    async fn rotate_secret(tenant: String, id: String) -> Result<EndpointWithSecret> {
        edit(&tenant, |tx| {
            let (secret, sealed) = new_secret(tx, &tenant)?;
            tx.run(
                "UPDATE webhook_endpoints SET sealed_secret = ?3, unreadable = 0, updated_at = ?4
                 WHERE tenant_id = ?1 AND id = ?2",
                params![tenant, id, sealed, tx.now],
            )?;
            Ok(EndpointWithSecret { endpoint: get(tx, &tenant, &id)?, secret })
        })
        .await
    }

    async fn open(tenant: String, id: String) -> Result<EndpointWithSecret> {
        db::read(|tx| {
            let sealed = ENDPOINT_SECRET.load(tx, &tenant, &id)?.ok_or_else(|| ENDPOINTS.missing())?;
            let secret = ENDPOINT_SECRET.open(tx, &tenant, &sealed)?;
            Ok(EndpointWithSecret { endpoint: ENDPOINTS.get(tx, &tenant, &id)?, secret })
        })
        .await
    }

    async fn record_test(tenant: String, id: String, error: Option<String>) -> Result<()> {
        edit(&tenant, |tx| deliveries::note_attempt(tx, &tenant, &id, error.as_deref())).await
    }

    async fn redeliver(tenant: String, id: String, event_id: Option<String>) -> Result<u32> {
        edit(&tenant, |tx| {
            ENDPOINTS.require(tx, &tenant, &id)?;
            deliveries::queue_again(tx, &tenant, &id, event_id.as_deref())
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

use super::sealed::RESPONSE;
use super::tokens;
use crate::db::{self, Result, Tx};
use crate::exports::idempotency::{Claim, Guest, RequestKey, Response};
use crate::{Store, ids, params};

const ATTEMPT_MS: i64 = 2 * 60 * 1000;
const RESPONSE_MS: i64 = 24 * 60 * 60 * 1000;
const EXPIRY_BATCH: u32 = 200;

impl RequestKey {
    fn owner(&self) -> &str {
        self.tenant.as_deref().unwrap_or(db::OPERATOR)
    }

    fn id(&self) -> String {
        tokens::hash(&format!("{}/{}", self.owner(), self.key))
    }
}

impl Guest for Store {
    async fn begin(key: RequestKey, fingerprint: String) -> Result<Claim> {
        db::write(key.owner(), |tx| {
            let attempt = ids::new("att");
            let started = tx.any(
                "INSERT INTO idempotent_requests (id, tenant_id, fingerprint, attempt, expires_at)
                 VALUES (?1, ?2, ?3, ?4, ?5)
                 ON CONFLICT (id) DO UPDATE
                 SET fingerprint = ?3, attempt = ?4, expires_at = ?5, thread_id = NULL, sealed_response = NULL
                 WHERE idempotent_requests.expires_at <= ?6 RETURNING 1",
                params![key.id(), key.tenant, fingerprint, attempt, tx.now + ATTEMPT_MS, tx.now],
            )?;
            if started { Ok(Claim::Started(attempt)) } else { earlier_claim(tx, &key, &fingerprint) }
        })
        .await
    }

    async fn complete(key: RequestKey, attempt: String, response: Response, thread_id: Option<String>) -> Result<()> {
        db::write(key.owner(), |tx| {
            let sealed =
                RESPONSE.seal_json(tx, key.owner(), &(response.status, response.content_type, response.body))?;
            tx.run(
                "UPDATE idempotent_requests SET sealed_response = ?3, thread_id = ?4, expires_at = ?5
                 WHERE id = ?1 AND attempt = ?2",
                params![key.id(), attempt, sealed, thread_id, tx.now + RESPONSE_MS],
            )
        })
        .await
    }

    async fn abandon(key: RequestKey, attempt: String) -> Result<()> {
        let sql = "DELETE FROM idempotent_requests WHERE id = ?1 AND attempt = ?2 AND sealed_response IS NULL";
        db::write(key.owner(), |tx| tx.run(sql, params![key.id(), attempt])).await
    }
}

fn earlier_claim(tx: &Tx, key: &RequestKey, fingerprint: &str) -> Result<Claim> {
    let sql = "SELECT sealed_response FROM idempotent_requests WHERE id = ?1 AND fingerprint = ?2";
    Ok(match tx.value::<Option<String>>(sql, params![key.id(), fingerprint])? {
        None => Claim::Mismatch,
        Some(None) => Claim::InProgress,
        Some(Some(sealed)) => {
            let (status, content_type, body) = RESPONSE.open_json(tx, key.owner(), &sealed)?;
            Claim::Completed(Response { status, content_type, body })
        }
    })
}

/// Housekeeping: drops a batch of the requests that are no longer remembered. Says whether there was any.
pub fn expire(tx: &Tx) -> Result<bool> {
    tx.any(
        "DELETE FROM idempotent_requests
         WHERE id IN (SELECT id FROM idempotent_requests WHERE expires_at <= ?1 LIMIT ?2) AND expires_at <= ?1 RETURNING 1",
        params![tx.now, EXPIRY_BATCH],
    )
}

/// Erases the stored responses that hold a thread's text.
pub fn forget_thread(tx: &Tx, tenant: &str, thread_id: &str) -> Result<()> {
    tx.run("DELETE FROM idempotent_requests WHERE tenant_id = ?1 AND thread_id = ?2", params![tenant, thread_id])
}

//! The rate limit on a key or a user. It is counted in the database, so that it holds across instances and replicas.

use recado_conversation::rate::Allowance;
use recado_types::common::Person;

use crate::db::{self, Result, Tx};
use crate::{Store, exports::rates::Guest, params};

fn table_of(actor_id: &str) -> &'static str {
    if Person::is_user(actor_id) { "users" } else { "api_keys" }
}

/// The allowance after one more request, and how long that request is early.
fn spend(tx: &Tx, tenant: &str, actor_id: &str, per_minute: u32) -> Result<(Allowance, Option<u32>)> {
    let sql = &format!("SELECT rate_full_at FROM {} WHERE tenant_id = ?1 AND id = ?2", table_of(actor_id));
    let mut allowance = Allowance(tx.value(sql, params![tenant, actor_id])?.flatten().unwrap_or(0));
    let wait = allowance.spend(tx.now, per_minute) - tx.now;
    Ok((allowance, u32::try_from(wait).ok().filter(|wait| *wait > 0)))
}

impl Guest for Store {
    async fn admit(tenant: String, actor_id: String, per_minute: u32) -> Result<Option<u32>> {
        // A flood is refused without the write lock, which other tenants need.
        if let (_, Some(wait)) = db::read(|tx| spend(tx, &tenant, &actor_id, per_minute)).await? {
            return Ok(Some(wait));
        }
        db::write(&tenant, |tx| {
            let (allowance, wait) = spend(tx, &tenant, &actor_id, per_minute)?;
            if wait.is_none() {
                tx.run(
                    &format!("UPDATE {} SET rate_full_at = ?2 WHERE id = ?1", table_of(&actor_id)),
                    params![actor_id, allowance.0],
                )?;
            }
            Ok(wait)
        })
        .await
    }
}

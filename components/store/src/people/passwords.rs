//! The hashes of passwords, the links that set one, and the limit on tries.

use recado_conversation::calendar::MINUTE;
use recado_conversation::rate::Allowance;
use recado_types::common::{StoreError, Timestamp};

use super::users::USERS;
use crate::configuration::{forget_subscriptions_of, tokens, withdraw_links_of};
use crate::db::{self, OPERATOR, Result, Tx};
use crate::exports::sessions::{Account, Attempt, Invitation};
use crate::{ids, params, record};

const TRIES: u32 = 5;
const PERIOD: Timestamp = 15 * MINUTE;

/// The address's allowance after one more try, and how long that try is early.
fn spend(tx: &Tx, email: &str) -> Result<(Allowance, Option<u32>)> {
    let sql = "SELECT full_at FROM password_attempts WHERE fingerprint = ?1";
    let mut allowance = Allowance(tx.value(sql, params![ids::fingerprint(email)])?.unwrap_or(0));
    let wait = allowance.spend_over(tx.now, TRIES, PERIOD) - tx.now;
    Ok((allowance, u32::try_from(wait).ok().filter(|wait| *wait > 0)))
}

/// The try is counted before it is made, so that many at once gain nothing.
pub async fn begin_attempt(email: &str) -> Result<Attempt> {
    // A flood is refused without the write lock.
    if let (_, Some(wait)) = db::read(|tx| spend(tx, email)).await? {
        return Ok(Attempt::TooSoon(wait));
    }
    db::write(OPERATOR, |tx| {
        let (allowance, wait) = spend(tx, email)?;
        if let Some(wait) = wait {
            return Ok(Attempt::TooSoon(wait));
        }
        tx.run(
            "INSERT INTO password_attempts (fingerprint, full_at) VALUES (?1, ?2)
             ON CONFLICT (fingerprint) DO UPDATE SET full_at = ?2",
            params![ids::fingerprint(email), allowance.0],
        )?;
        accounts(tx, email).map(Attempt::Allowed)
    })
    .await
}

/// Only that one: anyone who can invite the address to a tenant of their own knows a password that is right.
pub fn refund_attempt(tx: &Tx, email: &str) -> Result<()> {
    let sql = "UPDATE password_attempts SET full_at = full_at - ?2 * 1000 WHERE fingerprint = ?1";
    tx.run(sql, params![ids::fingerprint(email), PERIOD / Timestamp::from(TRIES)])
}

fn accounts(tx: &Tx, email: &str) -> Result<Vec<Account>> {
    let sql = "SELECT t.id AS tenant, t.slug AS tenant_slug, u.id AS user_id, u.password_hash
        FROM users u JOIN tenants t ON t.id = u.tenant_id WHERE u.email = ?1 AND u.password_hash IS NOT NULL ORDER BY t.slug";
    tx.all(sql, params![email], |row| Ok(record!(row, Account { tenant, tenant_slug, user_id, password_hash })))
}

pub fn require_current(tx: &Tx, account: &Account) -> Result<()> {
    let sql = "SELECT 1 FROM users WHERE tenant_id = ?1 AND id = ?2 AND password_hash = ?3";
    let stands = tx.any(sql, params![account.tenant, account.user_id, account.password_hash])?;
    stands.then_some(()).ok_or_else(|| USERS.missing())
}

/// The tenant and the user that a link is for.
pub fn invitee(tx: &Tx, token: &str) -> Result<(String, String)> {
    let sql = "SELECT tenant_id, id FROM users WHERE invite_hash = ?1 AND invite_expires_at > ?2";
    let found =
        tx.first(sql, params![tokens::hash(token), tx.now], |row| Ok((row.get("tenant_id")?, row.get("id")?)))?;
    found.ok_or_else(|| StoreError::not_found("invitation: it was used, replaced or never made, or has expired"))
}

pub fn invitation(tx: &Tx, token: &str) -> Result<Invitation> {
    let (tenant, user_id) = invitee(tx, token)?;
    let user = USERS.get(tx, &tenant, &user_id)?;
    Ok(Invitation {
        tenant_name: tx.value("SELECT name FROM tenants WHERE id = ?1", params![tenant])?.unwrap_or_default(),
        other_hash: accounts(tx, &user.email)?.pop().map(|account| account.password_hash),
        user,
    })
}

/// Whoever had the old password or a link loses all that it gave them. Only the session `kept` goes on.
pub fn set(tx: &Tx, tenant: &str, user_id: &str, hash: &str, kept: Option<&str>) -> Result<()> {
    let sql = "UPDATE users SET password_hash = ?2, invite_hash = NULL, invite_expires_at = NULL WHERE id = ?1";
    tx.run(sql, params![user_id, hash])?;
    tx.run("DELETE FROM sessions WHERE user_id = ?1 AND id <> ?2", params![user_id, kept.unwrap_or_default()])?;
    withdraw_links_of(tx, tenant, user_id)?;
    forget_subscriptions_of(tx, tenant, user_id, kept)
}

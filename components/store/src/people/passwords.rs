//! The hashes of passwords, the links that set one, and the limit on tries.

use recado_conversation::calendar::MINUTE;
use recado_conversation::rate::Allowance;
use recado_types::common::{StoreError, Timestamp};

use super::users::USERS;
use crate::configuration::{forget_subscriptions_of, tokens, withdraw_links_of};
use crate::db::{self, Result, Tx};
use crate::exports::sessions::{Account, Attempt, Invitation};
use crate::{ids, params, record};

/// So many tries in a period.
type Rate = (u32, Timestamp);

/// Of an address, or of a device token.
const GUESSES: Rate = (5, 15 * MINUTE);
/// Counted here, since a host answers a flood with more instances, each with a queue of its own.
const OF_ALL_STRANGERS: Rate = (60, MINUTE / 4);
/// No address has a capital letter. It also names the lock, which must not be one that a tenant or the tick waits for.
const STRANGERS: &str = "Strangers";

/// The allowance after one more try, and how long that try is early.
fn after_a_try(tx: &Tx, subject: &str, (tries, period): Rate) -> Result<(Allowance, Option<u32>)> {
    let sql = "SELECT full_at FROM password_attempts WHERE fingerprint = ?1";
    let mut allowance = Allowance(tx.value(sql, params![ids::fingerprint(subject)])?.unwrap_or(0));
    let wait = allowance.spend_over(tx.now, tries, period) - tx.now;
    Ok((allowance, u32::try_from(wait).ok().filter(|wait| *wait > 0)))
}

/// Gives the wait if no try is left. One is counted before it is made, so that many at once gain nothing.
async fn spend(lock: &str, subject: &str, rate: Rate) -> Result<Option<u32>> {
    // A flood is refused without the write lock.
    if let (_, Some(wait)) = db::read(|tx| after_a_try(tx, subject, rate)).await? {
        return Ok(Some(wait));
    }
    db::write_despite_pause(&[lock], |tx| {
        let (allowance, wait) = after_a_try(tx, subject, rate)?;
        if wait.is_none() {
            tx.run(
                "INSERT INTO password_attempts (fingerprint, full_at) VALUES (?1, ?2)
                 ON CONFLICT (fingerprint) DO UPDATE SET full_at = ?2",
                params![ids::fingerprint(subject), allowance.0],
            )?;
        }
        Ok(wait)
    })
    .await
}

pub async fn begin_attempt(email: &str, is_stranger: bool) -> Result<Attempt> {
    if is_stranger && spend(STRANGERS, STRANGERS, OF_ALL_STRANGERS).await?.is_some() {
        return Ok(Attempt::Crowded);
    }
    match spend(STRANGERS, email, GUESSES).await? {
        Some(wait) => Ok(Attempt::TooSoon(wait)),
        None => db::read(|tx| accounts(tx, email)).await.map(Attempt::Allowed),
    }
}

/// It has the user's id in it, or whoever invites the address to a tenant of their own could test guesses with it.
pub fn device_token(user_id: &str, password_hash: &str) -> String {
    format!("rd_{}", ids::fingerprint(&format!("{user_id} {password_hash}")))
}

pub async fn begin_device_attempt(email: &str, device_tokens: &[String]) -> Result<Vec<Account>> {
    // Hashed again, so that the time a comparison takes tells nothing.
    let (shown, mut allowed) = (Vec::from_iter(device_tokens.iter().map(|token| tokens::hash(token))), Vec::new());
    for account in db::read(|tx| accounts(tx, email)).await? {
        let token = device_token(&account.user_id, &account.password_hash);
        if shown.contains(&tokens::hash(&token)) && spend(&account.tenant, &token, GUESSES).await?.is_none() {
            allowed.push(account);
        }
    }
    Ok(allowed)
}

/// Only that one: anyone who can invite the address to a tenant of their own knows a password that is right.
pub async fn refund_attempt(email: &str) -> Result<()> {
    refund(STRANGERS, email).await
}

pub async fn refund_device_attempt(account: &Account) -> Result<()> {
    refund(&account.tenant, &device_token(&account.user_id, &account.password_hash)).await
}

async fn refund(lock: &str, subject: &str) -> Result<()> {
    let sql = "UPDATE password_attempts SET full_at = full_at - ?2 * 1000 WHERE fingerprint = ?1";
    let one_try = GUESSES.1 / Timestamp::from(GUESSES.0);
    db::write_despite_pause(&[lock], |tx| tx.run(sql, params![ids::fingerprint(subject), one_try])).await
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

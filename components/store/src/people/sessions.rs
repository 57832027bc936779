//! A session is known by the hash of its token, and lasts for as long as it is in use.

use recado_conversation::calendar::{DAY, HOUR, MINUTE};
use recado_types::common::{Person, StoreError, Timestamp};
use serde_json::json;

use super::{access, passwords};
use crate::configuration::{edit, tokens};
use crate::db::{self, OPERATOR, Result, Tx};
use crate::exports::sessions::{Account, Attempt, Guest, Invitation, Session};
use crate::{Store, events, params, record};

const PREFIX: &str = "rs";
/// A desk that is in use must not fall silent.
const LIFE: Timestamp = 30 * DAY;
const OPERATORS_LIFE: Timestamp = 12 * HOUR;
const RENEW_EVERY: Timestamp = 10 * MINUTE;
/// Of one user or key. The one that has been idle longest makes way.
const MOST_SESSIONS: u32 = 100;

pub enum Holder<'a> {
    User(&'a str),
    Key(&'a str),
    Operator { console_id: Option<&'a str> },
}

pub struct Live {
    pub id: String,
    /// The console's has none.
    pub tenant: Option<String>,
    parent_id: Option<String>,
    operator_proof: Option<String>,
    expires_at: Timestamp,
}

fn life(is_operators: bool) -> Timestamp {
    if is_operators { OPERATORS_LIFE } else { LIFE }
}

fn operator_proof(tx: &Tx, token: &str) -> String {
    tokens::hash(&format!("{token} {}", tx.environment.admin_key))
}

pub fn open(tx: &Tx, tenant: Option<&str>, holder: Holder) -> Result<Session> {
    let token = tokens::new(PREFIX)?;
    let (user_id, key_id, parent_id, proof) = match holder {
        Holder::User(id) => make_room(tx, "user_id", id).map(|()| (Some(id), None, None, None))?,
        Holder::Key(id) => make_room(tx, "key_id", id).map(|()| (None, Some(id), None, None))?,
        Holder::Operator { console_id } => (None, None, console_id, Some(operator_proof(tx, &token))),
    };
    let expires_at = tx.now + life(proof.is_some());
    tx.run(
        "INSERT INTO sessions (id, tenant_id, user_id, key_id, parent_id, operator_proof, expires_at, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![tokens::hash(&token), tenant, user_id, key_id, parent_id, proof, expires_at, tx.now],
    )?;
    Ok(Session { token, expires_at, device_token: None })
}

fn open_by_password(tx: &Tx, tenant: &str, user_id: &str, password_hash: &str) -> Result<Session> {
    let device_token = Some(passwords::device_token(user_id, password_hash));
    Ok(Session { device_token, ..open(tx, Some(tenant), Holder::User(user_id))? })
}

fn make_room(tx: &Tx, column: &str, id: &str) -> Result<()> {
    let kept =
        format!("SELECT id FROM sessions WHERE {column} = ?1 ORDER BY expires_at DESC LIMIT {}", MOST_SESSIONS - 1);
    tx.run(&format!("DELETE FROM sessions WHERE {column} = ?1 AND id NOT IN ({kept})"), params![id])
}

fn find(tx: &Tx, token: &str) -> Result<Option<Live>> {
    let sql = "SELECT id, tenant_id AS tenant, parent_id, operator_proof, expires_at FROM sessions WHERE id = ?1";
    tx.first(sql, params![tokens::hash(token)], |row| {
        Ok(record!(row, Live { id, tenant, parent_id, operator_proof, expires_at }))
    })
}

/// The session that a token stands for, if it is alive. This puts off its end, and that of its console.
pub async fn resume(token: &str) -> Result<Option<Live>> {
    if token.split('_').next() != Some(PREFIX) {
        return Ok(None);
    }
    let (found, now) = db::read(|tx| {
        let is_proven = |session: &Live| session.operator_proof.iter().all(|proof| *proof == operator_proof(tx, token));
        Ok((find(tx, token)?.filter(|session| session.expires_at > tx.now && is_proven(session)), tx.now))
    })
    .await?;
    let Some(session) = found else { return Ok(None) };
    let expires_at = now + life(session.operator_proof.is_some());
    if (expires_at - session.expires_at).abs() > RENEW_EVERY {
        let sql = "UPDATE sessions SET expires_at = ?3 WHERE id = ?1 OR id = ?2";
        let renew =
            |tx: &Tx| tx.run(sql, params![session.id, session.parent_id.as_deref().unwrap_or_default(), expires_at]);
        // With the database full or busy, staff can still read. The next request tries again.
        _ = db::write(session.tenant.as_deref().unwrap_or(OPERATOR), renew).await;
    }
    Ok(Some(session))
}

impl Guest for Store {
    async fn begin_attempt(email: String, is_stranger: bool) -> Result<Attempt> {
        passwords::begin_attempt(&email, is_stranger).await
    }

    async fn refund_attempt(email: String) -> Result<()> {
        passwords::refund_attempt(&email).await
    }

    async fn begin_device_attempt(email: String, device_tokens: Vec<String>) -> Result<Vec<Account>> {
        passwords::begin_device_attempt(&email, &device_tokens).await
    }

    async fn refund_device_attempt(account: Account) -> Result<()> {
        passwords::refund_device_attempt(&account).await
    }

    async fn open_for_user(account: Account) -> Result<Session> {
        edit(&account.tenant, |tx| {
            passwords::require_current(tx, &account)?;
            open_by_password(tx, &account.tenant, &account.user_id, &account.password_hash)
        })
        .await
    }

    async fn open_for_key(key: String) -> Result<Option<Session>> {
        let Some(caller) = db::read(|tx| access::by_key(tx, &key)).await? else { return Ok(None) };
        db::write(&caller.tenant, |tx| {
            let unrevoked = access::by_key(tx, &key)?;
            unrevoked.map(|_| open(tx, Some(&caller.tenant), Holder::Key(&caller.person.id))).transpose()
        })
        .await
    }

    async fn open_console() -> Result<Session> {
        db::write(OPERATOR, |tx| open(tx, None, Holder::Operator { console_id: None })).await
    }

    async fn enter(tenant: String, console_id: Option<String>) -> Result<Session> {
        edit(&tenant, |tx| {
            events::emit(tx, &tenant, None, Some(Person::operator()), "tenant.entered", json!({}))?;
            open(tx, Some(&tenant), Holder::Operator { console_id: console_id.as_deref() })
        })
        .await
    }

    async fn end(token: String) -> Result<()> {
        let session = db::read(|tx| find(tx, &token)).await?.ok_or_else(|| StoreError::not_found("session"))?;
        let tenant = session.tenant.as_deref().unwrap_or(OPERATOR);
        db::write_despite_pause(&[tenant], |tx| {
            tx.run(
                "DELETE FROM push_subscriptions WHERE tenant_id = ?1 AND session_id = ?2",
                params![tenant, session.id],
            )?;
            tx.run("DELETE FROM sessions WHERE id = ?1", params![session.id])
        })
        .await
    }

    async fn find_invitation(token: String) -> Result<Invitation> {
        db::read(|tx| passwords::invitation(tx, &token)).await
    }

    async fn accept_invitation(token: String, password_hash: String) -> Result<Session> {
        let (tenant, _) = db::read(|tx| passwords::invitee(tx, &token)).await?;
        edit(&tenant, |tx| {
            let (_, user_id) = passwords::invitee(tx, &token)?;
            passwords::set(tx, &tenant, &user_id, &password_hash, None)?;
            open_by_password(tx, &tenant, &user_id, &password_hash)
        })
        .await
    }

    async fn change_password(account: Account, password_hash: String, session_id: Option<String>) -> Result<()> {
        edit(&account.tenant, |tx| {
            passwords::require_current(tx, &account)?;
            passwords::set(tx, &account.tenant, &account.user_id, &password_hash, session_id.as_deref())
        })
        .await
    }
}

//! Who may call: users, their passwords, and sessions.

mod access;
mod passwords;
mod sessions;
mod users;

use crate::db::{Result, Tx};
use crate::params;

/// Deletes some of the sessions and counts of tries that have run out. False once there are none.
pub fn forget_expired(tx: &Tx) -> Result<bool> {
    let sessions =
        "DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE expires_at < ?1 LIMIT 200) RETURNING 1";
    let attempts = "DELETE FROM password_attempts WHERE fingerprint IN
        (SELECT fingerprint FROM password_attempts WHERE full_at < ?1 * 1000 LIMIT 200) RETURNING 1";
    Ok(tx.any(sessions, params![tx.now])? || tx.any(attempts, params![tx.now])?)
}

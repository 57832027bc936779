//! One thread for each contact on a line, however the contact is spelled.

use recado_types::conversation::Contact;
use recado_whatsapp::contact;

use super::mind::Mind;
use super::outbox;
use super::stored::{COLUMNS, Stored};
use crate::db::{Result, Tx};
use crate::params;

/// The phone's comparison key first, then the user id.
pub fn keys(contact: &Contact) -> Vec<String> {
    contact.phone.iter().chain(&contact.user_id).map(|typed| key(typed)).collect()
}

/// A chat's contact can be any text.
pub fn key(typed: &str) -> String {
    contact::key(typed).unwrap_or_else(|| typed.to_owned())
}

pub fn find(tx: &Tx, tenant: &str, line_id: &str, contact: &Contact) -> Result<Option<Stored>> {
    let keys = keys(contact);
    let sql = format!(
        "SELECT {COLUMNS} FROM thread_aliases a JOIN threads t ON t.id = a.thread_id
         WHERE a.tenant_id = ?1 AND a.line_id = ?2 AND a.alias IN (?3, ?4) ORDER BY t.id"
    );
    let found = tx.all(&sql, params![tenant, line_id, keys.first(), keys.last()], Stored::read)?;
    let all_known = found.len() == keys.len();
    let mut found = found.into_iter();
    let thread = match (found.next(), found.next()) {
        (Some(older), Some(newer)) if older.id != newer.id => Some(merge(tx, older, newer)?),
        (thread, _) => thread,
    };
    if let Some(thread) = thread.as_ref().filter(|_| !all_known) {
        add_aliases(tx, thread, contact)?;
    }
    Ok(thread)
}

pub fn find_or_create(tx: &Tx, tenant: &str, line_id: &str, contact: &Contact) -> Result<Stored> {
    if let Some(thread) = find(tx, tenant, line_id, contact)? {
        return Ok(thread);
    }
    let mut thread = Stored::create(tx, tenant, line_id)?;
    add_aliases(tx, &thread, contact)?;
    thread.state.learn(contact.clone());
    Ok(thread)
}

pub fn add_aliases(tx: &Tx, thread: &Stored, contact: &Contact) -> Result<()> {
    let sql = "INSERT INTO thread_aliases (tenant_id, alias, line_id, thread_id) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
    keys(contact).iter().try_for_each(|alias| tx.run(sql, params![thread.tenant, alias, thread.line_id, thread.id]))
}

/// The contact moved to another phone number. The old one may be given to a stranger, so it stops matching.
pub fn change(tx: &Tx, tenant: &str, line_id: &str, previous: &Contact, current: Contact) -> Result<()> {
    let Some(mut thread) = find(tx, tenant, line_id, previous)? else { return Ok(()) };
    if let Some(other) = find(tx, tenant, line_id, &current)?.filter(|other| other.id != thread.id) {
        thread = merge(tx, thread, other)?;
    }
    if let Some(old_phone) = previous.phone.as_deref().filter(|_| current.phone.is_some()) {
        let sql = "DELETE FROM thread_aliases WHERE thread_id = ?1 AND alias = ?2";
        tx.run(sql, params![thread.id, key(old_phone)])?;
    }
    add_aliases(tx, &thread, &current)?;
    thread.state.learn(current);
    thread.save(tx).map(drop)
}

/// Two threads turned out to be one person. While a worker holds either, they stay apart until the next message.
fn merge(tx: &Tx, mut older: Stored, newer: Stored) -> Result<Stored> {
    let busy =
        |thread: &Stored| thread.state.lease.is_some() || thread.state.run.as_ref().is_some_and(|run| !run.interrupted);
    if busy(&newer) || outbox::is_sending(tx, &newer.id)? {
        return Ok(newer);
    }
    if busy(&older) {
        return Ok(older);
    }
    let offset = older.state.last_seq;
    let mut mind = Mind::load(tx, &older.id)?;
    mind.join(Mind::load(tx, &newer.id)?);
    mind.save(tx, &older.id)?;
    tx.run(
        "UPDATE entries SET thread_id = ?1, seq = seq + ?3, for_model = CASE WHEN seq > ?4 THEN for_model ELSE 0 END
         WHERE thread_id = ?2",
        params![older.id, newer.id, offset, newer.state.heard_seq],
    )?;
    for table in ["thread_aliases", "runs", "events"] {
        tx.run(&format!("UPDATE {table} SET thread_id = ?1 WHERE thread_id = ?2"), params![older.id, newer.id])?;
    }
    tx.run("DELETE FROM threads WHERE id = ?1", params![newer.id])?;
    older.state.join(newer.state);
    older.save(tx)?;
    Ok(older)
}

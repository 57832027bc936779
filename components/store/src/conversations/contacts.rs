//! Finding a contact's thread, and moving the rows of two threads that turn out to be one person's.

use recado_conversation::commands::{Absorb, ChangeContact, NoteTwin, SetContact};
use recado_conversation::{Command, Joined, Owner, State, Wants};
use recado_types::common::StoreError;
use recado_types::conversation::Contact;
use recado_types::incoming::ContactChange;

use super::execute::{catch_up, on_existing, on_loaded, on_thread};
use super::load::{Channel, Find, Loaded, load, load_with_history};
use crate::db::{Result, Tx};
use crate::params;

/// Where a thread's id is kept, besides its entries: tables indexed by it, and tables indexed by their tenant.
const BY_THREAD: [&str; 8] = [
    "thread_aliases",
    "notes",
    "runs",
    "events",
    "approvals",
    "alert_deliveries",
    "gap_questions",
    "scheduled_messages",
];
const BY_TENANT: [(&str, &str); 3] =
    [("idempotent_requests", "thread_id"), ("sandbox_entries", "customer"), ("sandbox_replays", "customer")];

/// Runs the command on the contact's thread, which may be new.
pub fn on_contact<C: Command>(
    tx: &Tx,
    tenant: &str,
    channel: Channel,
    contact: &Contact,
    command: &C,
) -> Result<C::Reply> {
    let find = || load(tx, tenant, Find::Contact(channel, contact), &command.wants());
    let mut found = find()?;
    if let [only] = &found[..]
        && only.state.thread.is_someone_else_than(contact)
    {
        take_phone_from(tx, tenant, &only.state)?;
        found = find()?;
    }
    on_one_of(tx, tenant, found, contact, command)
}

fn on_one_of<C: Command>(
    tx: &Tx,
    tenant: &str,
    mut found: Vec<Loaded>,
    contact: &Contact,
    command: &C,
) -> Result<C::Reply> {
    if let [one, other] = &found[..] {
        let id = choose(tx, tenant, [&one.state, &other.state], contact)?;
        return on_existing(tx, tenant, &id, command);
    }
    on_loaded(tx, tenant, found.pop().ok_or_else(|| StoreError::not_found("tenant"))?, command)
}

pub fn change(tx: &Tx, tenant: &str, channel: Channel, change: &ContactChange) -> Result<()> {
    let (previous, current, command) = (&change.previous, &change.current, ChangeContact { change });
    let found = load(tx, tenant, Find::Contact(channel, previous), &command.wants())?;
    let Some(mut id) = on_one_of(tx, tenant, found, previous, &command)? else { return Ok(()) };
    for Loaded { state: other, .. } in load(tx, tenant, Find::Contact(channel, current), &Wants::default())? {
        if let Some(own) = state_of(tx, tenant, &id)?.filter(|own| other.is_stored && other.id != own.id) {
            id = choose(tx, tenant, [&own, &other], current)?;
            // It may now have the alias that the other gave up.
            if let Some(contact) = state_of(tx, tenant, &id)?.map(|chosen| chosen.thread.contact_with(current)) {
                on_thread(tx, tenant, &id, &SetContact { contact: &contact })?;
            }
        }
    }
    Ok(())
}

/// Joins what can be joined by now.
pub fn merge_twins(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    let twin = state_of(tx, tenant, id)?.and_then(|state| state.thread.twins.into_iter().next());
    match twin.as_deref() {
        Some(twin) if state_of(tx, tenant, twin)?.is_some() => merge(tx, tenant, [id, twin]).map(drop),
        Some(gone) => on_thread(tx, tenant, id, &NoteTwin { id: gone, waits: false }).map(drop),
        None => catch_up(tx, tenant, id),
    }
}

fn state_of(tx: &Tx, tenant: &str, id: &str) -> Result<Option<State>> {
    Ok(load_with_history(tx, tenant, id)?.map(|loaded| loaded.state))
}

/// Both threads answer to the contact. Gives the one that is theirs.
fn choose(tx: &Tx, tenant: &str, both: [&State; 2], contact: &Contact) -> Result<String> {
    match Owner::among(both, contact) {
        Owner::Both => merge(tx, tenant, both.map(|state| state.id.as_str())),
        Owner::Late(own) => Ok(own.id.clone()),
        Owner::PhonePassed { to, from } => take_phone_from(tx, tenant, from).map(|()| to.id.clone()),
    }
}

fn take_phone_from(tx: &Tx, tenant: &str, owner: &State) -> Result<()> {
    on_existing(tx, tenant, &owner.id, &SetContact { contact: &Contact { phone: None, ..owner.thread.contact() } })
}

/// Gives the joined thread, or while a worker holds one, that one.
fn merge(tx: &Tx, tenant: &str, mut ids: [&str; 2]) -> Result<String> {
    ids.sort_unstable();
    let [older, newer] = ids;
    catch_up(tx, tenant, newer)?;
    let absorbed = state_of(tx, tenant, newer)?.ok_or_else(|| StoreError::not_found("thread"))?;
    let Some(Joined { seq_offset, heard_seq }) = on_existing(tx, tenant, older, &Absorb { newer: &absorbed })? else {
        on_existing(tx, tenant, newer, &NoteTwin { id: older, waits: true })?;
        return Ok(if absorbed.is_held() { newer } else { older }.to_owned());
    };
    tx.run(
        "UPDATE entries SET thread_id = ?1, seq = seq + ?3, for_model = CASE WHEN seq > ?4 THEN for_model ELSE 0 END
         WHERE thread_id = ?2",
        params![older, newer, seq_offset, heard_seq],
    )?;
    for table in BY_THREAD {
        tx.run(&format!("UPDATE {table} SET thread_id = ?1 WHERE thread_id = ?2"), params![older, newer])?;
    }
    for (table, column) in BY_TENANT {
        let sql = format!("UPDATE {table} SET {column} = ?1 WHERE {column} = ?2 AND tenant_id = ?3");
        tx.run(&sql, params![older, newer, tenant])?;
    }
    let sql = "UPDATE threads SET assignee_id = (SELECT assignee_id FROM threads WHERE id = ?2)
        WHERE id = ?1 AND assignee_id IS NULL";
    tx.run(sql, params![older, newer])?;
    super::words::forget(tx, older)?;
    tx.run("DELETE FROM timers WHERE subject = ?1", params![newer])?;
    tx.run("DELETE FROM threads WHERE id = ?1", params![newer])?;
    catch_up(tx, tenant, older).map(|()| older.to_owned())
}

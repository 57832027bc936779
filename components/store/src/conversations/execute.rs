//! Load, apply, commit.

use recado_conversation::commands::{CatchUp, StaysQueued};
use recado_conversation::{Command, NeedsHistory, Wants, apply};
use recado_types::common::StoreError;

use super::commit::commit;
use super::load::{Find, Loaded, load};
use crate::db::{Result, Tx};

pub fn on_loaded<C: Command>(tx: &Tx, tenant: &str, loaded: Loaded, command: &C) -> Result<C::Reply> {
    let Loaded { state, channel_id, .. } = loaded;
    let id = state.id.clone();
    let applied = match apply(state, command, tx.now) {
        Ok(applied) => Some(applied),
        Err(NeedsHistory) => load(
            tx,
            tenant,
            Find::Id(&id),
            &Wants { history: true, assignment: true, schedule: true, ..command.wants() },
        )?
        .pop()
        .and_then(|loaded| apply(loaded.state, command, tx.now).ok()),
    };
    let (changes, reply) = applied.ok_or_else(|| StoreError::Unavailable("a command lacked its history".into()))?;
    commit(tx, tenant, &channel_id, changes).map(|()| reply)
}

/// `None` if there is no such thread.
pub fn on_found<C: Command>(tx: &Tx, tenant: &str, find: Find, command: &C) -> Result<Option<C::Reply>> {
    load(tx, tenant, find, &command.wants())?.pop().map(|loaded| on_loaded(tx, tenant, loaded, command)).transpose()
}

pub fn on_thread<C: Command>(tx: &Tx, tenant: &str, id: &str, command: &C) -> Result<Option<C::Reply>> {
    on_found(tx, tenant, Find::Id(id), command)
}

pub fn on_existing<C: Command>(tx: &Tx, tenant: &str, id: &str, command: &C) -> Result<C::Reply> {
    on_thread(tx, tenant, id, command)?.ok_or_else(|| StoreError::not_found("thread"))
}

pub fn catch_up(tx: &Tx, tenant: &str, id: &str) -> Result<()> {
    on_thread(tx, tenant, id, &CatchUp).map(drop)
}

/// It only reads.
pub fn stays_queued(tx: &Tx, tenant: &str, id: &str) -> Result<bool> {
    let loaded = load(tx, tenant, Find::Id(id), &StaysQueued.wants())?.pop();
    Ok(loaded.is_some_and(|loaded| matches!(apply(loaded.state, &StaysQueued, tx.now), Ok((_, true)))))
}

//! Load, apply, commit.

use recado_conversation::commands::{CatchUp, StaysQueued};
use recado_conversation::{Command, NeedsHistory, State, Wants, apply};
use recado_types::common::StoreError;

use super::commit::commit;
use super::load::{Find, Loaded, load};
use super::strangers::with_share;
use crate::db::{Result, Tx};

pub fn on_loaded<C: Command>(tx: &Tx, tenant: &str, loaded: Loaded, command: &C) -> Result<C::Reply> {
    let (id, channel_id) = (loaded.state.id.clone(), loaded.channel_id.clone());
    let applied = match apply(with_share(tx, tenant, loaded)?, command, tx.now) {
        Ok(applied) => Some(applied),
        Err(NeedsHistory) => {
            let wants = Wants { history: true, assignment: true, schedule: true, ..command.wants() };
            state_by_id(tx, tenant, &id, &wants)?.and_then(|state| apply(state, command, tx.now).ok())
        }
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
    let state = state_by_id(tx, tenant, id, &StaysQueued.wants())?;
    Ok(state.is_some_and(|state| matches!(apply(state, &StaysQueued, tx.now), Ok((_, true)))))
}

fn state_by_id(tx: &Tx, tenant: &str, id: &str, wants: &Wants) -> Result<Option<State>> {
    load(tx, tenant, Find::Id(id), wants)?.pop().map(|loaded| with_share(tx, tenant, loaded)).transpose()
}

//! A thread's row, and the one way that a change to it is written.

use recado_domain::params::Params;
use recado_lifecycle::history::keep_open_question;
use recado_lifecycle::{Effect, Tally, Thread};
use recado_types::common::{StoreError, Timestamp};
use recado_types::conversation::{Attention, MutedReason, Source};
use recado_types::plan::{Assignment, ChannelAccess};
use recado_types::run::RunStatus;

use super::entries::{self, NewEntry};
use super::mind::{self, Mind};
use super::{contacts, events, outbox, runs, usage};
use crate::db::{Json, Name, Result, Row, Tx};
use crate::{configuration, ids, params};

pub const COLUMNS: &str = "t.id, t.tenant_id, t.line_id, t.state, t.queued_at, t.created_at";

pub struct Stored {
    pub id: String,
    pub tenant: String,
    /// A phone number's id, or for a chat its binding's.
    pub line_id: String,
    pub state: Thread,
    pub queued_at: Option<Timestamp>,
    pub created_at: Timestamp,
    listed: Listed,
}

/// The columns that lists are indexed by. Most saves leave them alone, and so touch fewer pages.
#[derive(PartialEq)]
struct Listed {
    binding_id: Option<String>,
    muted_reason: Option<MutedReason>,
    attention: Vec<Attention>,
    active_at: Timestamp,
}

impl Listed {
    fn of(state: &Thread) -> Self {
        Self {
            binding_id: state.assigned.as_ref().map(|assigned| assigned.binding_id.clone()),
            muted_reason: state.muted_reason(),
            attention: state.attention_reasons.clone(),
            active_at: state.active_at,
        }
    }
}

impl Stored {
    pub fn read(row: &mut Row) -> Result<Self> {
        let (id, tenant, line_id, state): (_, _, _, Thread) = (row.take()?, row.take()?, row.take()?, row.json()?);
        Ok(Self {
            id,
            tenant,
            line_id,
            listed: Listed::of(&state),
            state,
            queued_at: row.take()?,
            created_at: row.take()?,
        })
    }

    pub fn find(tx: &Tx, tenant: &str, id: &str) -> Result<Option<Self>> {
        let sql = format!("SELECT {COLUMNS} FROM threads t WHERE t.id = ?1 AND t.tenant_id = ?2");
        tx.first(&sql, params![id, tenant], Self::read)
    }

    pub fn get(tx: &Tx, tenant: &str, id: &str) -> Result<Self> {
        Self::find(tx, tenant, id)?.ok_or_else(|| StoreError::not_found("thread"))
    }

    pub fn create(tx: &Tx, tenant: &str, line_id: &str) -> Result<Self> {
        let (id, state) = (ids::new("thr"), Thread { active_at: tx.now, ..Thread::default() });
        tx.run(
            "INSERT INTO threads (id, tenant_id, line_id, state, active_at, created_at)
             VALUES (?1, ?2, ?3, '{}', ?4, ?4)",
            params![id, tenant, line_id, tx.now],
        )?;
        let (tenant, line_id) = (tenant.to_owned(), line_id.to_owned());
        Ok(Self { id, tenant, line_id, listed: Listed::of(&state), state, queued_at: None, created_at: tx.now })
    }

    /// Finds the binding and version that serve this contact now, and notes them on the thread.
    pub fn assign(&mut self, tx: &Tx) -> Result<Option<Assignment>> {
        let keys = contacts::keys(&self.state.contact());
        let assignment = match &self.state.rehearsal {
            None => configuration::assign(tx, &self.tenant, &self.line_id, &keys)?,
            Some(rehearsal) => {
                let (key, version) = (keys.first().map_or("", String::as_str), rehearsal.version_id.as_deref());
                match configuration::assign_to_binding(tx, &self.tenant, &self.line_id, key, version) {
                    Err(StoreError::NotFound(_)) => None,
                    other => Some(other?),
                }
            }
        };
        if let Some(assignment) = &assignment {
            self.state.assign(assignment);
        }
        Ok(assignment)
    }

    /// `None` for a chat, and once the number is deleted.
    pub fn channel(&self, tx: &Tx) -> Result<Option<ChannelAccess>> {
        match (!self.state.is_chat()).then(|| configuration::channel_access(tx, &self.tenant, &self.line_id)) {
            Some(Err(StoreError::NotFound(_))) => Ok(None),
            channel => channel.transpose(),
        }
    }

    pub fn params(&mut self, tx: &Tx) -> Result<Params> {
        Ok(params_of(self.assign(tx)?.as_ref()))
    }

    /// Writes the thread with everything that its change entails. Returns whether a send was queued.
    pub fn save(&mut self, tx: &Tx) -> Result<bool> {
        self.save_for_run(tx, None)
    }

    pub fn save_for_run(&mut self, tx: &Tx, run_id: Option<&str>) -> Result<bool> {
        let mut queued = false;
        for effect in std::mem::take(&mut self.state.effects) {
            match effect {
                Effect::Event { kind, properties } => events::emit(tx, &self.tenant, Some(self), kind, properties)?,
                Effect::Say { seq, utterance } => {
                    let entry = NewEntry { run_id, ..NewEntry::outgoing(tx, self, seq, Source::Agent, &utterance) };
                    entries::insert(tx, self, entry)?;
                    queued = !self.state.is_chat();
                }
                Effect::ClearHistory { reset, after_seq, through_seq, ended_at } => {
                    let Mind { mut knowledge, history } = mind::with_unread(tx, &self.id, after_seq, through_seq)?;
                    keep_open_question(&mut knowledge, &history, &reset, ended_at);
                    mind::update(tx, &self.id, Some(&knowledge), Some(&[]))?;
                    if let Some((kind, properties)) = reset.event(history.len()) {
                        events::emit(tx, &self.tenant, Some(self), kind, properties)?;
                    }
                }
                Effect::WithdrawReplies => outbox::withdraw_replies(tx, &self.id)?,
                Effect::InterruptRun(id) => runs::close(tx, &id, RunStatus::Interrupted)?,
            }
        }
        let tally = std::mem::take(&mut self.state.tally);
        if tally != Tally::default() {
            usage::add(tx, &self.tenant, self.state.assigned.as_ref(), &tally, tx.now)?;
        }
        self.write_row(tx)?;
        Ok(queued)
    }

    fn write_row(&mut self, tx: &Tx) -> Result<()> {
        let (state, listed) = (&self.state, Listed::of(&self.state));
        let leased_until = state.lease.as_ref().map(|lease| lease.until);
        let mut values = params![self.id, Json(state), state.wake_at(), leased_until, state.due_at.and(self.queued_at)];
        if listed == self.listed {
            return tx.run(
                "UPDATE threads SET state = ?2, wake_at = ?3, leased_until = ?4, queued_at = ?5 WHERE id = ?1",
                values,
            );
        }
        values.extend(params![
            listed.binding_id,
            listed.muted_reason.map(Name),
            state.gravest_attention().map(Name),
            listed.active_at,
            Some(&listed.attention).filter(|reasons| !reasons.is_empty()).map(Json)
        ]);
        self.listed = listed;
        tx.run(
            "UPDATE threads SET state = ?2, wake_at = ?3, leased_until = ?4, queued_at = ?5,
                binding_id = ?6, muted_reason = ?7, attention = ?8, active_at = ?9, attention_reasons = ?10 WHERE id = ?1",
            values,
        )
    }
}

pub fn params_of(assignment: Option<&Assignment>) -> Params {
    assignment.map(|assignment| Params::read(&assignment.params)).unwrap_or_default()
}

//! All that can happen to a thread. Each command says what it needs loaded, and which rule it runs.

use recado_channels::Catalogue;
use recado_types::common::{NanoUsd, StoreError, Timestamp};
use recado_types::conversation::{Attention, Contact, Entry, Source, Utterance};
use recado_types::incoming::{Arrival, Call, ContactChange, StatusReport, WakeUp};
use recado_types::leasing::{Clearance, Finished, Reservation, Transcription};
use recado_types::run::{CallResult, Checkpoint, Ending, Intent, Rehearsal};
use recado_types::sending::{Attempt, NextSend, SendOutcome};
use serde_json::Value;

pub use crate::schedule::commands::{AddScheduled, DropScheduled, HeedOptIn, HeedOptOut, ReleaseScheduled, Unschedule};
pub use crate::staff_actions::{OnceSeen, Signed, StaffAction};
pub use crate::visits::{BreakSilence, Leave, Visit};
use crate::{Assigned, Claimed, Command, Joined, State, Wants, contacts, intake};

/// Messages of one contact's thread, in order. The reply has the first one's place in the transcript.
pub struct Receive<'a> {
    pub arrivals: &'a [Arrival],
    pub debounce: bool,
    pub rehearsal: Option<&'a Rehearsal>,
}

impl Command for Receive<'_> {
    type Reply = (u64, WakeUp);

    fn wants(&self) -> Wants<'_> {
        Wants {
            assignment: true,
            contact: self.arrivals.first().map(|arrival| &arrival.contact),
            rehearsal: self.rehearsal,
            schedule: self.arrivals.iter().any(|arrival| arrival.screening.consent.is_some()),
            entry_id: self.arrivals.iter().find_map(|arrival| arrival.tap.as_ref()?.entry_id.as_deref()),
            channel_message_ids: self.arrivals.iter().flat_map(intake::mentioned).collect(),
            seen: self.arrivals.iter().flat_map(intake::marks).collect(),
            ..Wants::default()
        }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        let first_seq = state.thread.last_seq + 1;
        state.thread.rehearsal = self.rehearsal.cloned();
        self.arrivals.iter().for_each(|arrival| state.receive(arrival, self.debounce));
        (first_seq, state.wake_up())
    }
}

/// Gives the thread to a worker, if a turn or a transcription is due.
pub struct Claim;

impl Command for Claim {
    type Reply = Claimed;

    fn wants(&self) -> Wants<'_> {
        Wants { history: true, assignment: true, access: true, slots: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.claim()
    }
}

/// Whether a claim would only leave the thread waiting. Its commit can be dropped.
pub struct StaysQueued;

impl Command for StaysQueued {
    type Reply = bool;

    fn wants(&self) -> Wants<'_> {
        Wants { slots: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.stays_queued()
    }
}

/// False when another worker has taken the thread. `meanwhile` is queued unless the thread has moved on.
pub struct Renew<'a> {
    pub token: u64,
    pub meanwhile: Option<&'a Utterance>,
}

impl Command for Renew<'_> {
    type Reply = bool;

    fn run(&self, state: &mut State) -> Self::Reply {
        state.renew(self.token, self.meanwhile)
    }
}

/// Saves a turn's progress, and says whether the worker may do what it intends.
pub struct SaveCheckpoint<'a> {
    pub token: u64,
    pub checkpoint: &'a Checkpoint,
    pub intent: Intent,
}

impl Command for SaveCheckpoint<'_> {
    type Reply = Clearance;

    fn run(&self, state: &mut State) -> Self::Reply {
        state.checkpoint(self.token, self.checkpoint, self.intent)
    }
}

/// Saves the history and queues the reply, unless the thread has moved on.
pub struct FinishTurn<'a> {
    pub token: u64,
    pub ending: &'a Ending,
}

impl Command for FinishTurn<'_> {
    type Reply = Finished;

    fn wants(&self) -> Wants<'_> {
        Wants {
            history: self.ending.checkpoint.progress.milestone.is_some(),
            assignment: self.ending.stop.is_some(),
            schedule: self.ending.follow_up.is_some(),
            access: true,
            slots: true,
            ..Wants::default()
        }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.finish(self.token, self.ending)
    }
}

pub struct FinishApprovedCall<'a> {
    pub token: u64,
    pub result: &'a CallResult,
}

impl Command for FinishApprovedCall<'_> {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        Wants { history: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) {
        state.finish_approved_call(self.token, self.result);
    }
}

pub struct ReserveTranscription {
    pub token: u64,
    pub amount: NanoUsd,
}

impl Command for ReserveTranscription {
    type Reply = Reservation;

    fn run(&self, state: &mut State) -> Self::Reply {
        state.reserve_transcription(self.token, self.amount)
    }
}

pub struct FinishTranscription<'a> {
    pub token: u64,
    pub transcription: &'a Transcription,
}

impl Command for FinishTranscription<'_> {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        Wants { assignment: true, entry_id: Some(&self.transcription.entry_id), ..Wants::default() }
    }

    fn run(&self, state: &mut State) {
        state.finish_transcription(self.token, self.transcription);
    }
}

/// Records how the last send went, if there was one, and marks the next as `sending`.
pub struct NextToSend<'a> {
    pub last: Option<(&'a Attempt, &'a SendOutcome)>,
}

impl Command for NextToSend<'_> {
    type Reply = NextSend;

    fn wants(&self) -> Wants<'_> {
        Wants { access: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        if let Some((attempt, outcome)) = self.last {
            state.record_send(attempt, outcome);
        }
        state.claim_send()
    }
}

/// The channel's receipt for a send. The reply names whom to charge, if Recado made that send.
pub struct Status<'a> {
    pub report: &'a StatusReport,
}

impl Command for Status<'_> {
    type Reply = (WakeUp, Option<Assigned>);

    fn wants(&self) -> Wants<'_> {
        Wants {
            entry_id: self.report.attempt.as_ref().map(|(entry_id, _)| entry_id.as_str()),
            channel_message_ids: vec![&self.report.channel_message_id],
            ..Wants::default()
        }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.reconcile(self.report);
        let is_ours = state.entries.iter().any(|stored| {
            stored.attempts > 0 && stored.entry.channel_message_id.as_ref() == Some(&self.report.channel_message_id)
        });
        (state.wake_up(), is_ours.then(|| state.thread.assigned.clone().unwrap_or_default()))
    }
}

/// A customer's call, which opens the reply window.
pub struct NoteCall<'a> {
    pub call: &'a Call,
}

impl Command for NoteCall<'_> {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        Wants { contact: Some(&self.call.contact), seen: vec![contacts::call_mark(&self.call.id)], ..Wants::default() }
    }

    fn run(&self, state: &mut State) {
        if state.first_sight(contacts::call_mark(&self.call.id)) {
            state.recognise(&self.call.contact, false);
            state.thread.note_customer(self.call.at.unwrap_or(state.now).min(state.now));
        }
    }
}

/// The person has a new number or user id. Replies with the thread's id if that changed it.
pub struct ChangeContact<'a> {
    pub change: &'a ContactChange,
}

impl Command for ChangeContact<'_> {
    type Reply = Option<String>;

    fn wants(&self) -> Wants<'_> {
        Wants {
            contact: Some(&self.change.previous),
            seen: vec![contacts::change_mark(&self.change.id)],
            ..Wants::default()
        }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.change_contact(self.change).then(|| state.id.clone())
    }
}

/// Makes this the thread's whole contact, dropping any other phone.
pub struct SetContact<'a> {
    pub contact: &'a Contact,
}

impl Command for SetContact<'_> {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        Wants { contact: Some(self.contact), ..Wants::default() }
    }

    fn run(&self, state: &mut State) {
        state.replace_contact(self.contact);
    }
}

/// Joins a newer thread of the same person to this one, or else notes that it must be.
pub struct Absorb<'a> {
    pub newer: &'a State,
}

impl Command for Absorb<'_> {
    type Reply = Option<Joined>;

    fn wants(&self) -> Wants<'_> {
        Wants { history: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.absorb(self.newer)
    }
}

/// Notes that a twin waits to be joined with this thread, or that it no longer does.
pub struct NoteTwin<'a> {
    pub id: &'a str,
    pub waits: bool,
}

impl Command for NoteTwin<'_> {
    type Reply = ();

    fn run(&self, state: &mut State) {
        if self.waits {
            state.await_merge(self.id);
        } else {
            state.thread.twins.retain(|twin| twin != self.id);
        }
    }
}

/// Queues a person's reply, or the business's own message, which may be the first to `contact`.
pub struct Say<'a> {
    pub source: Source,
    pub parts: &'a [Utterance],
    pub is_marketing: bool,
    pub context: Option<&'a str>,
    pub contact: Option<&'a Contact>,
    /// The revision that a person saw.
    pub seen: Option<u64>,
}

impl Command for Say<'_> {
    type Reply = Result<(String, Vec<Entry>), StoreError>;

    fn wants(&self) -> Wants<'_> {
        Wants { assignment: true, schedule: true, contact: self.contact, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        if let Some(contact) = self.contact {
            state.recognise(contact, false);
        }
        Ok((state.id.clone(), state.say(self.source, (self.parts, self.is_marketing), self.context, self.seen)?))
    }
}

/// Queues a failed message again.
pub struct Retry<'a> {
    pub entry_id: &'a str,
    pub catalogue: Catalogue<'a>,
}

impl Command for Retry<'_> {
    type Reply = Result<Entry, StoreError>;

    fn wants(&self) -> Wants<'_> {
        Wants { entry_id: Some(self.entry_id), assignment: true, schedule: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.retry(self.entry_id, self.catalogue)
    }
}

/// An alert about the thread has gone out or has failed. Each holds its event's properties.
pub enum AlertEnded {
    /// `has_recovered` if it had failed, and no other is failing.
    Delivered {
        properties: Value,
        has_recovered: bool,
    },
    Failed {
        properties: Value,
    },
}

impl Command for AlertEnded {
    type Reply = ();

    fn run(&self, state: &mut State) {
        match self {
            Self::Delivered { properties, has_recovered } => {
                state.emit("alert.delivered", properties);
                if *has_recovered {
                    state.thread.lower(Attention::AlertFailed);
                }
            }
            Self::Failed { properties } => {
                state.emit("alert.failed", properties);
                state.thread.flag(Attention::AlertFailed);
            }
        }
    }
}

/// Retention has taken what is older than `cutoff`, and left so many of the history's customer messages.
pub struct Expire {
    pub cutoff: Timestamp,
    pub questions_kept: usize,
}

impl Command for Expire {
    type Reply = ();

    fn wants(&self) -> Wants<'_> {
        Wants { history: true, ..Wants::default() }
    }

    fn run(&self, state: &mut State) {
        state.expire(self.cutoff, self.questions_kept);
    }
}

/// The thread is about to be erased. Its work stops, and its money is released. Replies with its twins, which go too.
pub struct Erase;

impl Command for Erase {
    type Reply = Vec<String>;

    fn run(&self, state: &mut State) -> Self::Reply {
        state.stop_for_erasure();
        state.thread.twins.clone()
    }
}

/// Only what time has done, and the timers that follow from it.
pub struct CatchUp;

impl Command for CatchUp {
    type Reply = ();

    fn run(&self, _: &mut State) {}
}

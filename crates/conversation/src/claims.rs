//! Giving a thread to a worker.

use recado_channels::Delivery;
use recado_config::params::Transcription;
use recado_types::common::{Language, Timestamp};
use recado_types::conversation::{Attention, EntryKind};
use recado_types::leasing::Lease;
use recado_types::plan::{Assignment, ChannelAccess};
use recado_types::run::{HeldCall, TurnInput};

use crate::history::{absorb, close_open_calls, trim};
use crate::sending::TRIAL_MS;
use crate::{Due, MOST_TRIES, State};

pub enum Claimed {
    Turn {
        lease: Lease,
        input: Box<TurnInput>,
        assignment: Assignment,
        access: Option<ChannelAccess>,
    },
    /// Voice notes come first, on muted threads too, since one may be an emergency.
    VoiceNote {
        lease: Lease,
        entry_id: String,
        media_id: String,
        access: ChannelAccess,
        model: Transcription,
        language: Option<Language>,
    },
    /// So does a call that staff have approved. The ids are of the binding and the version that asked for it.
    Call {
        lease: Lease,
        call: Box<HeldCall>,
        binding_id: String,
        version_id: String,
    },
    NotBefore(Timestamp),
    /// Nothing is due, another worker has it, or it waits for a slot or for money.
    Nothing,
}

impl State {
    pub(crate) fn claim(&mut self) -> Claimed {
        if self.thread.lease_has_expired(self.now) {
            self.thread.release_lost_worker(&mut self.ledger);
        }
        self.is_queued = false;
        match self.thread.due(self.now) {
            Due::Nothing => Claimed::Nothing,
            Due::NotBefore(at) => Claimed::NotBefore(at),
            Due::Transcription => self.next_voice_note(),
            Due::ApprovedCall => self.next_approved_call(),
            // A booking made now could not be confirmed, and each reply would be paid for and lost.
            Due::Turn if let Some(until) = self.held_until() => {
                self.turn_held_until = Some(until);
                self.thread.flag_once(Attention::Unanswered);
                Claimed::Nothing
            }
            Due::Turn if self.must_queue() => {
                self.is_queued = true;
                Claimed::Nothing
            }
            Due::Turn => match self.assignment.clone() {
                Some(assignment) if self.access.is_some() || self.thread.rules().delivery != Delivery::Sent => {
                    self.turn(assignment)
                }
                _ => {
                    self.thread.go_without_agent(self.now);
                    Claimed::Nothing
                }
            },
        }
    }

    /// Whether a claim would only leave it waiting for a slot or for money.
    pub(crate) fn stays_queued(&mut self) -> bool {
        self.thread.due(self.now) == Due::Turn && self.must_queue()
    }

    pub(crate) fn held_until(&self) -> Option<Timestamp> {
        let until = self.channel_paused_until.filter(|_| self.channel_is_held)? + TRIAL_MS;
        (self.now < until).then_some(until)
    }

    fn must_queue(&self) -> bool {
        self.slots_in_use >= self.limits.concurrent_turns
            || self.strangers_slots_in_use >= self.own_limits().concurrent_turns
            || self.thread.must_wait_for_money(self.ledger, &self.limits)
    }

    pub(crate) fn lease(&mut self) -> Lease {
        Lease { thread_id: self.id.clone(), token: self.thread.take_lease(self.now) }
    }

    fn next_voice_note(&mut self) -> Claimed {
        let params = self.assign();
        let notes = self.entries.iter_mut().filter(|stored| stored.entry.kind == EntryKind::Voice);
        let note = notes.min_by_key(|stored| stored.entry.seq);
        let ids = note.as_ref().and_then(|note| Some((note.entry.id.clone(), note.entry.media_id.clone()?)));
        let model = params.transcription.filter(|_| self.thread.crashes < MOST_TRIES);
        if let (Some((entry_id, media_id)), Some(model), Some(access)) = (ids, model, self.access.clone()) {
            let language = params.language;
            return Claimed::VoiceNote { lease: self.lease(), entry_id, media_id, access, model, language };
        }
        if let Some(note) = note {
            note.edit().kind = EntryKind::VoiceUntranscribed;
        }
        self.thread.finish_transcription(false);
        // The next note is not loaded, so it takes another claim.
        Claimed::NotBefore(self.now)
    }

    /// What a run did before it was cut short goes into the history, and the next run starts afresh.
    pub(crate) fn close_interrupted_run(&mut self) {
        if self.thread.run.take_if(|run| run.interrupted).is_none() {
            return;
        }
        if let Some(mut leftover) = self.progress.take() {
            close_open_calls(&mut leftover);
            absorb(self.messages(), &leftover);
            trim(self.messages());
            self.thread.heard_seq = self.thread.heard_seq.max(leftover.through_seq);
        }
    }

    fn turn(&mut self, assignment: Assignment) -> Claimed {
        self.thread.assign(&assignment);
        self.take_effects(None);
        self.close_interrupted_run();
        let (lease, new_run_id) = (self.lease(), self.new_id("run"));
        let run_id = self.thread.open_run(new_run_id);
        let loaded = self.loaded_history().clone();
        let (thread, progress) = (&self.thread, self.progress.take());
        let taken_seq = progress.as_ref().map_or(0, |progress| progress.through_seq).max(thread.heard_seq);
        let input = TurnInput {
            thread_id: self.id.clone(),
            run_id,
            contact: thread.contact(),
            language: thread.language,
            channel: thread.channel.name().to_owned(),
            history: self.commit.messages.clone().unwrap_or(loaded.messages),
            knowledge: self.commit.knowledge.clone().unwrap_or(loaded.knowledge),
            unread: self.unread(taken_seq, thread.last_seq),
            last_seq: thread.last_seq,
            answered_seq: thread.answered_seq,
            resumed_seq: thread.resumed_seq,
            replies: thread.conversation.replies,
            route: thread.conversation.route.clone(),
            menu_offered: thread.conversation.menu_offered,
            held_calls: self.approvals.iter().map(|approval| approval.call.clone()).collect(),
            has_asked: !thread.questions.is_empty(),
            can_transfer: thread.can_transfer && !thread.staff_are_away,
            progress,
            crashes: thread.crashes,
            lost_calls: thread.run.as_ref().map_or(0, |run| run.lost_calls),
            rehearsal: thread.rehearsal.clone(),
        };
        Claimed::Turn { lease, input: Box::new(input), assignment, access: self.access.clone() }
    }
}

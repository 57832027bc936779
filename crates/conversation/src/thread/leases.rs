//! One worker at a time: leases, fencing, checkpoints and the end of a turn.

use recado_channels::Delivery;
use recado_config::params::{Notice, Params};
use recado_types::common::{NanoUsd, Timestamp, Tokens};
use recado_types::conversation::{Attention, EntryKind, MutedCause};
use recado_types::leasing::Clearance;
use recado_types::plan::Limits;
use recado_types::run::{Checkpoint, Ending, Intent, RunStatus};
use serde::{Deserialize, Serialize};

use super::Thread;
use crate::Effect;
use crate::budget::{Ledger, Reservation};
use crate::calendar::SECOND;

pub const LEASE_MS: Timestamp = 15 * SECOND;
/// A job that kills this many workers is given up.
pub const MOST_TRIES: u32 = 3;
/// A customer who never pauses is answered after so many dropped drafts, or so long after the first.
const MOST_STALE_DRAFTS: u32 = 5;
const LONGEST_STALE: Timestamp = 20 * SECOND;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    pub token: u64,
    pub until: Timestamp,
    pub reserved: NanoUsd,
    /// A write is journalled and has no result yet.
    pub writing: bool,
    /// What staff settled after the worker got its input, which its saves must not undo.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missed: Vec<Settlement>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settlement {
    pub write_id: String,
    pub happened: bool,
}

/// A turn that has begun and not ended. It outlives leases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenRun {
    pub id: String,
    /// Whether any progress was saved.
    pub saved: bool,
    /// A mute cut it short. The next turn takes what it did into the history.
    pub interrupted: bool,
    pub lost_calls: u32,
    /// When it first came due.
    pub due_at: Option<Timestamp>,
    /// How many drafts a newer message has made stale, and when the first was dropped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stale_drafts: Option<(u32, Timestamp)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Due {
    Turn,
    Transcription,
    ApprovedCall,
    NotBefore(Timestamp),
    Nothing,
}

/// What a worker's token is worth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hold {
    Firm,
    /// A mute or reset came. The worker may record what already happened, and start nothing.
    Fenced,
    Lost,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finish {
    Done,
    /// The draft is dropped and the run stays open.
    Stale,
}

impl Thread {
    pub fn lease_has_expired(&self, now: Timestamp) -> bool {
        self.lease.as_ref().is_some_and(|lease| lease.until <= now)
    }

    /// Clears up after a worker that will not report. Its model call may have been billed, so it is charged in full.
    pub fn release_lost_worker(&mut self, ledger: &mut Ledger) {
        let Some(lease) = self.lease.clone() else { return };
        self.settle(ledger, lease.reserved, Tokens::NONE);
        self.lease = None;
        self.crashes += 1;
        // The request that it worked for ended with it.
        self.remove_listener();
        if let Some(run) = &mut self.run {
            run.lost_calls += u32::from(lease.reserved > 0);
        }
        if lease.writing {
            self.flag(Attention::WriteUnknown);
        }
    }

    pub fn due(&mut self, now: Timestamp) -> Due {
        self.lapse(now);
        match self.due_at {
            _ if self.lease.is_some() => Due::Nothing,
            _ if self.untranscribed > 0 => Due::Transcription,
            _ if self.has_approved_call() => Due::ApprovedCall,
            None => Due::Nothing,
            Some(at) if now < at => Due::NotBefore(at),
            Some(_) if self.window_is_open(now) => Due::Turn,
            Some(_) => {
                self.give_up(Attention::WindowClosed);
                Due::Nothing
            }
        }
    }

    /// No turn can run, so a person must look.
    pub fn give_up(&mut self, reason: Attention) {
        self.abandon_turn();
        self.flag(reason);
    }

    /// A visitor who watches the page is told, once, that a person will answer.
    pub(crate) fn go_without_agent(&mut self, now: Timestamp) {
        if self.rules().delivery == Delivery::Fetched && !self.attention_reasons.contains(&Attention::NoBinding) {
            self.say(now, self.notice(Notice::Handoff, &Params::default()));
        }
        self.give_up(Attention::NoBinding);
    }

    pub(crate) fn abandon_turn(&mut self) {
        self.fence += 1;
        self.due_at = None;
        self.burst_since = None;
        self.crashes = 0;
        if let Some(run) = self.run.as_mut().filter(|run| !run.interrupted) {
            run.interrupted = true;
            self.effects.push(Effect::InterruptRun(run.id.clone()));
        }
    }

    /// Returns the fencing token.
    pub fn take_lease(&mut self, now: Timestamp) -> u64 {
        self.fence += 1;
        let (token, until) = (self.fence, now + LEASE_MS);
        self.lease = Some(Lease { token, until, reserved: 0, writing: false, missed: Vec::new() });
        self.fence
    }

    /// Opens a run unless one is open, and returns its id.
    pub fn open_run(&mut self, new_id: String) -> String {
        self.burst_since = None;
        self.waits_for = None;
        let run = self.run.get_or_insert(OpenRun {
            id: new_id,
            saved: false,
            interrupted: false,
            lost_calls: 0,
            due_at: self.due_at,
            stale_drafts: None,
        });
        run.id.clone()
    }

    /// Checks a worker's token, and renews its lease.
    pub fn hold(&mut self, now: Timestamp, token: u64) -> Hold {
        let Some(lease) = self.lease.as_mut().filter(|lease| lease.token == token) else { return Hold::Lost };
        lease.until = now + LEASE_MS;
        if self.fence == token { Hold::Firm } else { Hold::Fenced }
    }

    pub fn is_writing(&self) -> bool {
        self.lease.as_ref().is_some_and(|lease| lease.writing)
    }

    /// Replaces the lease's reservation with what was really spent.
    pub fn settle(&mut self, ledger: &mut Ledger, cost: NanoUsd, tokens: Tokens) {
        let reserved = self.lease.as_mut().map_or(0, |lease| std::mem::take(&mut lease.reserved));
        ledger.settle(reserved, cost);
        self.cost = self.cost.saturating_add(cost);
        self.conversation.cost = self.conversation.cost.saturating_add(cost);
        self.tally.cost = self.tally.cost.saturating_add(cost);
        if tokens != Tokens::NONE {
            self.tally.tokens = Some(tokens);
        }
    }

    pub fn reserve(&mut self, ledger: &mut Ledger, limits: &Limits, amount: NanoUsd) -> Reservation {
        // At least a trace is reserved, since a reservation also marks a call as being in flight.
        let amount = amount.max(1);
        let reservation = ledger.reserve(limits, Some(self.conversation.cost), amount);
        if let Some(lease) = self.lease.as_mut().filter(|_| reservation == Reservation::Granted) {
            lease.reserved = amount;
        }
        reservation
    }

    /// Whether money that others have reserved still stands in the way of its next model call.
    pub fn must_wait_for_money(&self, mut ledger: Ledger, limits: &Limits) -> bool {
        self.waits_for
            .is_some_and(|amount| ledger.reserve(limits, Some(self.conversation.cost), amount) == Reservation::Wait)
    }

    /// Records what a worker has done, which stays true whether or not it has been fenced.
    pub fn record(&mut self, ledger: &mut Ledger, checkpoint: &Checkpoint) {
        self.settle(ledger, checkpoint.cost, checkpoint.tokens);
        self.tally.receipts += checkpoint.receipts;
        self.tally.bookings += checkpoint.bookings;
        let count = |kind: &str| checkpoint.incidents.iter().filter(|incident| incident.kind == kind).count() as u32;
        self.tally.blocked_replies += count("reply.blocked");
        self.tally.failed_tools += count("tool.failed");
        self.journal_write(false);
        if let Some(run) = &mut self.run {
            run.saved = true;
            if !run.interrupted {
                self.conversation.route.clone_from(&checkpoint.progress.trace.route);
            }
        }
        if let Some(reason) = checkpoint.attention {
            self.flag(reason);
        }
    }

    /// Records a checkpoint, and decides whether the worker may do what it intends.
    pub fn checkpoint(
        &mut self,
        now: Timestamp,
        hold: Hold,
        checkpoint: &Checkpoint,
        intent: Intent,
        ledger: &mut Ledger,
        limits: &Limits,
    ) -> Clearance {
        self.record(ledger, checkpoint);
        if hold != Hold::Firm {
            self.release();
            return Clearance::Released;
        }
        for utterance in &checkpoint.says {
            self.say(now, utterance.clone());
        }
        self.journal_write(matches!(intent, Intent::Write));
        match intent {
            Intent::Write => Clearance::Proceed,
            Intent::Pause(until) => self.pause(until),
            Intent::Spend(amount) => match self.reserve(ledger, limits, amount) {
                Reservation::Granted => Clearance::Proceed,
                Reservation::Wait => {
                    self.waits_for = Some(amount);
                    self.pause(now)
                }
                Reservation::Over(reason) => Clearance::OverBudget(reason),
            },
        }
    }

    pub(crate) fn journal_write(&mut self, writing: bool) {
        if let Some(lease) = &mut self.lease {
            lease.writing = writing;
        }
    }

    pub(crate) fn release(&mut self) {
        self.lease = None;
    }

    fn pause(&mut self, until: Timestamp) -> Clearance {
        self.release();
        self.due_at = Some(until);
        Clearance::Released
    }

    pub fn finish_transcription(&mut self, heard: bool) {
        if !heard && self.mute.is_some() {
            // Nothing screened it, and no notice will ask the customer to type.
            self.flag(Attention::Unanswered);
        }
        self.release();
        self.crashes = 0;
        self.untranscribed = self.untranscribed.saturating_sub(1);
    }

    /// A newer message cannot take back a handoff or a limit: it is kept for whoever takes over.
    fn is_ahead_of(&self, ending: &Ending) -> bool {
        self.asked_seq > ending.checkpoint.progress.through_seq && ending.stop.is_none()
    }

    /// Whether this draft is stale, and so many were dropped that it should go all the same. The newer messages then
    /// get a turn of their own.
    pub fn is_overdue(&self, now: Timestamp, ending: &Ending) -> bool {
        let stale_drafts = self.run.as_ref().and_then(|run| run.stale_drafts).filter(|_| self.is_ahead_of(ending));
        stale_drafts.is_some_and(|(dropped, since)| dropped >= MOST_STALE_DRAFTS || now - since >= LONGEST_STALE)
    }

    /// Ends the turn, unless the thread has moved on since the worker last looked.
    pub fn finish(&mut self, now: Timestamp, hold: Hold, ending: &Ending, limits: &Limits, params: &Params) -> Finish {
        let progress = &ending.checkpoint.progress;
        self.release();
        if hold != Hold::Firm {
            return Finish::Stale;
        }
        let is_behind = self.is_ahead_of(ending);
        if is_behind && !self.is_overdue(now, ending) {
            self.run.iter_mut().for_each(|run| run.stale_drafts.get_or_insert((0, now)).0 += 1);
            return Finish::Stale;
        }
        let due_at = self.run.as_ref().and_then(|run| run.due_at).unwrap_or(now);
        self.tally.turn_ms = Some((now - due_at).clamp(0, u32::MAX.into()) as u32);
        self.last_run = self.run.take().map(|run| (run.id, progress.through_seq));
        self.crashes = 0;
        self.due_at = self.due_at.filter(|_| is_behind);
        self.resumed_seq = None;
        self.heard_seq = self.heard_seq.max(progress.through_seq);
        self.tally.turns += 1;
        self.tally.failed_runs += u32::from(ending.status == RunStatus::Failed);
        if !ending.reply.is_empty() {
            self.conversation.replies += 1;
            self.tally.replies += 1;
        }
        for utterance in &ending.reply {
            self.conversation.menu_offered |= utterance.kind == EntryKind::Menu;
            self.say(now, utterance.clone());
        }
        if let Some(promise) = &ending.promise {
            self.ask_staff(now, promise);
        }
        if let Some(incident) = &ending.failure {
            self.emit("run.failed", serde_json::from_str(incident).unwrap_or_default());
            if ending.stop.is_none() {
                self.flag(Attention::TurnFailed);
            }
        }
        if ending.answers {
            self.answered_seq = self.answered_seq.max(progress.through_seq);
            self.was_answered();
            if self.caller_has_given_up(now) {
                self.flag(Attention::WindowClosed);
            }
        }
        if let Some(tool) = progress.milestone.clone().filter(|_| ending.status == RunStatus::Replied) {
            self.reset_at_milestone(now, tool);
        }
        match ending.stop {
            Some(stop) if stop.cause == Some(MutedCause::Urgency) => {
                let category = progress.trace.verdicts.last().and_then(|verdict| verdict.detail.as_deref());
                self.mute_for_urgency(now, category.unwrap_or_default(), params);
            }
            Some(stop) => self.stop(now, stop, ending.closed_notice.as_deref(), limits, params),
            None => {}
        }
        Finish::Done
    }
}

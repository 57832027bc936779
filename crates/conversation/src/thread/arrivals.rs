//! What a message from a customer, a person or the business does to a thread.

use recado_channels::Delivery;
use recado_config::params::Params;
use recado_types::common::{Language, Timestamp};
use recado_types::conversation::{Attention, EntryKind};

use super::Thread;
use crate::calendar::{HOUR, SECOND};

const DEFAULT_DEBOUNCE_MS: u32 = 1500;
const LONG_SILENCE: Timestamp = HOUR;
const LONGEST_BURST: Timestamp = 10 * SECOND;

/// A customer's message.
#[derive(Debug, Clone)]
pub struct Incoming<'a> {
    pub kind: EntryKind,
    pub text: &'a str,
    pub written_at: Timestamp,
    pub language: Option<Language>,
    /// The category, if the screen matched.
    pub urgency: Option<&'a str>,
    pub debounce: bool,
}

impl Thread {
    /// Returns the message's place in the transcript.
    pub fn receive(&mut self, now: Timestamp, message: &Incoming, params: &Params) -> u64 {
        self.lapse(now);
        self.reset_if_idle(now, params);
        self.note_customer(message.written_at.min(now));
        self.excuse_greeting(now, message.written_at.min(now));
        // `handbackHours` may have changed since staff wrote.
        self.plan_hand_back(params);
        self.lapse(now);
        let seq = self.append(now, message.text);
        self.was_asked(seq);
        // A turn under way may have had half a sentence, so it starts nothing more.
        self.fence += u64::from(self.rules().is_spoken);
        self.unread_count = self.unread_count.saturating_add(1);
        if self.mute.is_some() {
            self.flag(Attention::Waiting);
        }
        self.untranscribed += u32::from(message.kind == EntryKind::Voice);
        if !self.conversation.counted {
            self.conversation.counted = true;
            self.tally.conversations += 1;
        }
        self.report_message(now);
        self.screened(now, message.language, message.urgency, params);
        let opens_burst = self.burst_since.is_none();
        self.schedule(now, if message.debounce { params.debounce_ms.unwrap_or(DEFAULT_DEBOUNCE_MS) } else { 0 });
        self.keep_pace(now, opens_burst, params);
        seq
    }

    /// Staff have told the agent something that the customer must hear. Returns its place in the transcript.
    pub fn receive_news(&mut self, now: Timestamp) -> u64 {
        let seq = self.append(now, &self.preview.clone());
        self.was_asked(seq);
        if self.mute.is_some() {
            self.flag(Attention::Unanswered);
        }
        self.schedule_unprompted(now);
        seq
    }

    pub(super) fn was_asked(&mut self, seq: u64) {
        self.revise();
        (self.asked_seq, self.asked_revision) = (seq, self.revision);
    }

    /// Holds back the turn of a contact who is over `turnsPerMinute`. Their later messages join that turn.
    fn keep_pace(&mut self, now: Timestamp, opens_burst: bool, params: &Params) {
        let Some(per_minute) = params.turns_per_minute.filter(|_| self.rules().delivery != Delivery::Awaited) else {
            self.pace = None;
            return;
        };
        let Some(due_at) = &mut self.due_at else { return };
        let (allowance, not_before) = self.pace.get_or_insert_default();
        if opens_burst {
            *not_before = allowance.spend(now, per_minute);
        }
        *due_at = (*due_at).max(*not_before);
    }

    /// Acts on what the detectors found in words that came by message, edit or transcription.
    pub fn screened(&mut self, now: Timestamp, language: Option<Language>, urgency: Option<&str>, params: &Params) {
        self.language = language.or(self.language);
        if let Some(category) = urgency {
            self.mute_for_urgency(now, category, params);
        }
    }

    /// A message or call from the customer opens the reply window anew.
    pub fn note_customer(&mut self, at: Timestamp) {
        if self.customer_at.is_none_or(|last| at - last > LONG_SILENCE) {
            self.opened_at = Some(at);
        }
        self.customer_at = self.customer_at.max(Some(at));
    }

    /// Whether no turn has seen the entry yet, so that an edit can simply replace it.
    pub fn is_pending(&self, seq: u64) -> bool {
        seq > self.heard_seq && self.run.is_none() && self.lease.is_none()
    }

    /// A person on the business's side wrote, having `seen` that revision. Returns the message's place in the transcript.
    pub fn receive_human(
        &mut self,
        now: Timestamp,
        text: &str,
        written_at: Timestamp,
        seen: Option<u64>,
        params: &Params,
    ) -> u64 {
        let seq = self.receive_business(now, text, params);
        let (written_at, had_turn) = (written_at.min(now), self.due_at.is_some());
        let has_seen_all = seen.is_none_or(|seen| seen == self.revision);
        self.revise();
        // Channels' times are whole seconds.
        if self.reactivated_at.is_none_or(|at| written_at / SECOND >= at / SECOND) {
            self.human_at = self.human_at.max(Some(written_at));
            self.scan_for_human(now);
            self.plan_hand_back(params);
        }
        if self.mute.is_none() {
            return seq;
        }
        let is_latest = self.customer_at.is_none_or(|at| written_at / SECOND >= at / SECOND);
        // Of a late echo there is no telling what its writer had seen.
        if is_latest {
            self.staff_acted(seen);
        }
        if is_latest && self.has_seen_last_question(seen) {
            (self.answered_seq, self.unread_count) = (seq, 0);
            self.was_answered_by_staff(has_seen_all);
        } else if had_turn || self.awaits_answer() && !self.attention_reasons.contains(&Attention::Waiting) {
            self.flag(Attention::Waiting);
        }
        seq
    }

    /// The business's own systems wrote. Returns the message's place in the transcript.
    pub fn receive_business(&mut self, now: Timestamp, text: &str, params: &Params) -> u64 {
        self.lapse(now);
        self.reset_if_idle(now, params);
        self.append(now, text)
    }

    pub(super) fn schedule(&mut self, now: Timestamp, debounce_ms: u32) {
        if self.mute.is_some() {
            return;
        }
        if !self.window_is_open(now) {
            return self.flag(Attention::WindowClosed);
        }
        let since = *self.burst_since.get_or_insert(now);
        self.due_at = Some((now + Timestamp::from(debounce_ms)).min(since + LONGEST_BURST));
    }
}

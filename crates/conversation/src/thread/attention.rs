//! When a thread asks for a person, and when it stops asking by itself.

use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde_json::json;

use super::{Settlement, Thread};
use crate::Effect;
use crate::sending::DELAYED_MS;

const MOST_FAILED: usize = 100;

fn ends_with_an_answer(reason: Attention) -> bool {
    matches!(reason, Attention::Unanswered | Attention::LimitReached | Attention::NoBinding | Attention::Waiting)
}

/// An unknown write outranks a hand-off, since whoever takes over could otherwise make it again.
const GRAVEST_FIRST: [Attention; 18] = [
    Attention::Urgency,
    Attention::WriteUnknown,
    Attention::Restored,
    Attention::SendFailed,
    Attention::SendUnknown,
    Attention::Handoff,
    Attention::ApprovalFailed,
    Attention::Approval,
    Attention::Question,
    Attention::TurnFailed,
    Attention::WindowClosed,
    Attention::MessageWithheld,
    Attention::LimitReached,
    Attention::NoBinding,
    Attention::Unanswered,
    Attention::Waiting,
    Attention::SendDelayed,
    Attention::AlertFailed,
];

impl Thread {
    pub fn gravest_attention(&self) -> Option<Attention> {
        self.attention_reasons.first().copied()
    }

    /// Asks for a person.
    pub fn flag(&mut self, reason: Attention) {
        if !self.attention_reasons.contains(&reason) || self.seen_to.contains(&reason) {
            self.flag_anew(reason);
        }
    }

    /// As `flag`, for what is noticed again and again.
    pub fn flag_once(&mut self, reason: Attention) {
        if !self.attention_reasons.contains(&reason) {
            self.flag_anew(reason);
        }
    }

    /// As `flag`, for what is news even if the reason stands.
    pub fn flag_anew(&mut self, reason: Attention) {
        self.emit("thread.needs_attention", json!({ "reason": reason }));
        self.effects.push(Effect::Alert(reason));
        self.raise(reason);
    }

    pub(super) fn raise(&mut self, reason: Attention) {
        let stands = |other: &Attention| *other == reason || self.attention_reasons.contains(other);
        self.attention_reasons = GRAVEST_FIRST.into_iter().filter(stands).collect();
        self.seen_to.retain(|other| *other != reason);
        self.was_flagged = true;
        // Staff who are about to act need not first read that their own alert failed.
        if reason != Attention::AlertFailed {
            self.revise();
        }
    }

    pub(crate) fn lower(&mut self, reason: Attention) {
        self.attention_reasons.retain(|other| *other != reason);
    }

    pub(super) fn was_answered(&mut self) {
        self.attention_reasons.retain(|reason| !ends_with_an_answer(*reason));
    }

    /// What the agent had asked them is theirs to answer now, unless they may not have seen it.
    pub(super) fn was_answered_by_staff(&mut self, has_seen_all: bool) {
        [Attention::Waiting, Attention::Unanswered].into_iter().for_each(|reason| self.lower(reason));
        if has_seen_all {
            self.take_questions();
            self.lower(Attention::AlertFailed);
        }
    }

    /// On what had come by the revision `seen`, or else on everything.
    pub(super) fn staff_acted(&mut self, seen: Option<u64>) {
        (self.paged_at, self.seen_to) = (None, self.attention_reasons.clone());
        self.effects.push(Effect::Acted { seen: seen.unwrap_or(self.revision).min(self.revision) });
    }

    pub fn clear_attention(&mut self, actor_id: &str, except: &[Attention]) {
        let cleared = Vec::from_iter(self.attention_reasons.extract_if(.., |reason| !except.contains(reason)));
        if cleared.contains(&Attention::Question) {
            self.questions.clear();
        }
        if !cleared.is_empty() {
            self.emit("thread.attention_cleared", json!({ "reasons": cleared, "cleared_by_user_id": actor_id }));
        }
    }

    /// A mute has taken back the agent's reply at `seq`. Unless a person has answered since, the question stands.
    pub fn answer_was_withdrawn(&mut self, seq: u64) {
        if self.answered_seq < seq && self.asked_seq > 0 && self.gravest_attention() != Some(Attention::Urgency) {
            self.answered_seq = self.answered_seq.min(self.asked_seq - 1);
            self.flag(Attention::Waiting);
        }
    }

    pub fn send_must_wait(&mut self, queued_at: Timestamp, until: Timestamp) {
        if until - queued_at > DELAYED_MS && self.attention_reasons.is_empty() {
            self.flag(Attention::SendDelayed);
        }
    }

    /// `entry_id` is absent if the message will be tried again by itself.
    pub fn send_failed(&mut self, entry_id: Option<&str>) {
        if !self.attention_reasons.contains(&Attention::SendFailed) {
            self.failed_ids.clear();
        }
        self.failed_ids.extend(entry_id.map(str::to_owned));
        self.failed_ids.truncate(MOST_FAILED);
        self.flag(Attention::SendFailed);
    }

    pub fn was_sent_again(&mut self, entry_id: &str) {
        self.failed_ids.retain(|id| id != entry_id);
        if self.failed_ids.is_empty() {
            self.lower(Attention::SendFailed);
        }
    }

    pub fn send_went_out(&mut self) {
        self.lower(Attention::SendDelayed);
    }

    pub fn all_writes_are_settled(&mut self) {
        self.lower(Attention::WriteUnknown);
    }

    /// Staff have said whether a write happened. A turn under way did not know, so it loses its draft.
    pub fn write_settled(&mut self, settlement: Settlement, tool: &str, actor_id: &str) {
        let Settlement { write_id, happened } = &settlement;
        self.emit(
            "thread.write_settled",
            json!({ "write_id": write_id, "tool": tool, "happened": happened, "settled_by_user_id": actor_id }),
        );
        self.fence += 1;
        if let Some(lease) = &mut self.lease {
            lease.missed.push(settlement);
        }
    }
}

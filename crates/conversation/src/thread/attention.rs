//! When a thread asks for a person, and when it stops asking by itself.

use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde_json::json;

use super::{Settlement, Thread};
use crate::Effect;
use crate::sending::DELAYED_MS;

fn ends_with_an_answer(reason: Attention) -> bool {
    matches!(reason, Attention::Unanswered | Attention::LimitReached | Attention::NoBinding | Attention::Waiting)
}

/// An unknown write outranks a hand-off, since whoever takes over could otherwise make it again.
const GRAVEST_FIRST: [Attention; 17] = [
    Attention::Urgency,
    Attention::WriteUnknown,
    Attention::Restored,
    Attention::SendFailed,
    Attention::SendUnknown,
    Attention::Handoff,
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
        self.staff_acted();
    }

    pub(super) fn staff_acted(&mut self) {
        self.paged_at = None;
        self.effects.push(Effect::Acted);
    }

    pub fn clear_attention(&mut self, key_id: &str, except: &[Attention]) {
        let cleared = Vec::from_iter(self.attention_reasons.extract_if(.., |reason| !except.contains(reason)));
        if cleared.contains(&Attention::Question) {
            self.questions.clear();
        }
        if !cleared.is_empty() {
            self.emit("thread.attention_cleared", json!({ "reasons": cleared, "cleared_by_user_id": key_id }));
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

    pub fn send_went_out(&mut self) {
        self.lower(Attention::SendDelayed);
    }

    pub fn all_writes_are_settled(&mut self) {
        self.lower(Attention::WriteUnknown);
    }

    /// Staff have said whether a write happened. A turn under way did not know, so it loses its draft.
    pub fn write_settled(&mut self, settlement: Settlement, tool: &str, key_id: &str) {
        let Settlement { write_id, happened } = &settlement;
        self.emit(
            "thread.write_settled",
            json!({ "write_id": write_id, "tool": tool, "happened": happened, "settled_by_user_id": key_id }),
        );
        self.fence += 1;
        if let Some(lease) = &mut self.lease {
            lease.missed.push(settlement);
        }
    }
}

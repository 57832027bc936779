//! When a thread asks for a person, and when it stops asking by itself.

use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde_json::json;

use super::{Settlement, Thread};
use crate::sending::DELAYED_MS;

fn ends_with_an_answer(reason: Attention) -> bool {
    matches!(reason, Attention::Unanswered | Attention::LimitReached | Attention::NoBinding)
}

/// An unknown write outranks a hand-off, since whoever takes over could otherwise make it again.
const GRAVEST_FIRST: [Attention; 13] = [
    Attention::Urgency,
    Attention::WriteUnknown,
    Attention::Restored,
    Attention::SendFailed,
    Attention::SendUnknown,
    Attention::Handoff,
    Attention::TurnFailed,
    Attention::WindowClosed,
    Attention::MessageWithheld,
    Attention::LimitReached,
    Attention::NoBinding,
    Attention::Unanswered,
    Attention::SendDelayed,
];

impl Thread {
    pub fn gravest_attention(&self) -> Option<Attention> {
        self.attention_reasons.first().copied()
    }

    /// Asks for a person.
    pub fn flag(&mut self, reason: Attention) {
        if !self.attention_reasons.contains(&reason) {
            self.emit("thread.needs_attention", json!({ "reason": reason }));
        }
        self.raise(reason);
    }

    pub(super) fn raise(&mut self, reason: Attention) {
        let stands = |other: &Attention| *other == reason || self.attention_reasons.contains(other);
        self.attention_reasons = GRAVEST_FIRST.into_iter().filter(stands).collect();
    }

    pub(super) fn lower(&mut self, reason: Attention) {
        self.attention_reasons.retain(|other| *other != reason);
    }

    pub(super) fn was_answered(&mut self) {
        self.attention_reasons.retain(|reason| !ends_with_an_answer(*reason));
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

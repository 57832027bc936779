//! When a thread asks for a person, and when it stops asking by itself.

use recado_types::common::Timestamp;
use recado_types::conversation::Attention;
use serde_json::json;

use super::Thread;
use crate::sending::DELAYED_MS;

fn ends_with_an_answer(reason: Attention) -> bool {
    matches!(reason, Attention::Unanswered | Attention::LimitReached | Attention::NoBinding)
}

/// A reason never replaces one of higher rank, so what only a person may clear does not vanish with what passes.
fn rank(reason: Attention) -> u8 {
    match reason {
        Attention::SendDelayed => 0,
        _ if ends_with_an_answer(reason) => 1,
        Attention::Urgency => 3,
        _ => 2,
    }
}

impl Thread {
    /// Asks for a person.
    pub fn flag(&mut self, reason: Attention) {
        if self.attention != Some(reason) {
            self.emit("thread.needs_attention", json!({ "reason": reason }));
        }
        self.raise(reason);
    }

    pub(super) fn raise(&mut self, reason: Attention) {
        if self.attention.is_none_or(|standing| rank(standing) <= rank(reason)) {
            self.attention = Some(reason);
        }
    }

    pub(super) fn was_answered(&mut self) {
        self.attention.take_if(|reason| ends_with_an_answer(*reason));
    }

    pub fn send_must_wait(&mut self, queued_at: Timestamp, until: Timestamp) {
        if until - queued_at > DELAYED_MS && self.attention.is_none() {
            self.flag(Attention::SendDelayed);
        }
    }

    pub fn send_went_out(&mut self) {
        self.attention.take_if(|reason| *reason == Attention::SendDelayed);
    }
}

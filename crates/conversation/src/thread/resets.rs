//! The three ways that a history is cleared.

use recado_config::params::Params;
use recado_types::common::Timestamp;
use recado_types::conversation::MutedReason;

use super::{Conversation, Thread};
use crate::calendar::DAY;
use crate::{Effect, Reset};

const DEFAULT_INACTIVE_DAYS: u32 = 3;

impl Thread {
    /// A turn under way loses its draft and goes on from the empty history, keeping its tool results.
    pub fn reset_by_hand(&mut self, actor_id: &str, reason: Option<&str>) {
        self.fence += 1;
        self.clear_history(Reset::Manual { actor_id: actor_id.to_owned(), reason: reason.map(str::to_owned) });
    }

    pub(super) fn reset_at_milestone(&mut self, now: Timestamp, tool: String) {
        let (after_seq, through_seq) = (self.heard_seq, self.heard_seq);
        self.effects.push(Effect::ClearHistory {
            reset: Reset::Milestone { tool },
            after_seq,
            through_seq,
            ended_at: now,
        });
        self.conversation = Conversation::default();
    }

    pub(super) fn reset_if_idle(&mut self, now: Timestamp, params: &Params) {
        let threshold_days = params.inactive_reset_days.unwrap_or(DEFAULT_INACTIVE_DAYS);
        let days = (now - self.active_at) / DAY;
        if self.last_seq == 0 || threshold_days == 0 || days < threshold_days.into() {
            return;
        }
        self.clear_history(Reset::Inactivity {
            days,
            threshold_days,
            from_binding: params.inactive_reset_days.is_some(),
        });
        self.conversation = Conversation::default();
        if self.due_at.is_none() {
            self.answered_seq = self.last_seq;
        }
        if matches!(self.muted_reason(), Some(MutedReason::ConversationCap | MutedReason::CostThread)) {
            self.unmute(now, "inactivity_reset");
        }
    }

    fn clear_history(&mut self, reset: Reset) {
        // Messages that wait for their turn are not history yet.
        let through_seq = if self.due_at.is_some() { self.answered_seq.max(self.heard_seq) } else { self.last_seq };
        self.effects.push(Effect::ClearHistory {
            reset,
            after_seq: self.heard_seq,
            through_seq,
            ended_at: self.active_at,
        });
        (self.heard_seq, self.cleared_seq) = (through_seq, through_seq);
        self.resumed_seq = None;
        self.run.take_if(|run| run.interrupted);
    }
}

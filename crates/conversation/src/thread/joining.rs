//! Two threads that turn out to be one contact's.

use recado_types::conversation::{Attention, Mute, MutedCause, MutedReason};

use super::Thread;

impl Thread {
    /// `newer`'s transcript follows this one's. Neither may be in a worker's hands.
    pub fn join(&mut self, newer: Self) {
        let offset = self.last_seq;
        self.learn(&newer.contact());
        self.former_keys.extend(newer.former_keys);
        self.twins.extend(newer.twins);
        self.last_seq += newer.last_seq;
        if newer.asked_seq > newer.answered_seq {
            self.asked_seq = offset + newer.asked_seq;
        }
        self.questions.extend(newer.questions);
        self.approvals.extend(newer.approvals);
        self.revision += newer.revision + 1;
        self.asked_revision = self.revision;
        self.unread_count = self.unread_count.saturating_add(newer.unread_count);
        self.is_reminded |= newer.is_reminded;
        self.consent_at = self.consent_at.max(newer.consent_at);
        self.was_flagged |= newer.was_flagged;
        self.urgent_at = self.urgent_at.max(newer.urgent_at);
        self.untranscribed += newer.untranscribed;
        self.cost = self.cost.saturating_add(newer.cost);
        self.conversation.cost = self.conversation.cost.saturating_add(newer.conversation.cost);
        self.conversation.replies += newer.conversation.replies;
        if newer.reported.is_some() {
            self.reported = newer.reported;
            self.report_takeover(newer.assigned.unwrap_or_default());
        }
        self.language = newer.language.or(self.language);
        self.active_at = self.active_at.max(newer.active_at);
        self.customer_at = self.customer_at.max(newer.customer_at);
        self.human_at = self.human_at.max(newer.human_at);
        newer.attention_reasons.iter().for_each(|reason| self.raise(*reason));
        self.failed_ids.extend(newer.failed_ids);
        if newer.mute.as_ref().map(strength) >= self.mute.as_ref().map(strength) {
            (self.mute, self.muted_under_limit) = (newer.mute, newer.muted_under_limit);
        }
        self.due_at = self.due_at.max(newer.due_at);
        if self.due_at.take_if(|_| self.mute.is_some()).is_some() {
            self.flag(Attention::Waiting);
        }
    }
}

/// Of two mutes, the one that is less apt to end by itself stands.
fn strength(mute: &Mute) -> u8 {
    match (mute.reason, mute.cause) {
        (MutedReason::Manual, _) => 3,
        (_, Some(MutedCause::Urgency)) => 2,
        (MutedReason::Handoff, _) => 1,
        _ => 0,
    }
}

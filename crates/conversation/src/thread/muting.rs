//! When the agent falls silent, and when it may speak again.

use recado_config::params::{Notice, Params};
use recado_types::common::Timestamp;
use recado_types::conversation::{Attention, Mute, MutedCause, MutedReason, Utterance};
use recado_types::plan::Limits;
use recado_types::run::Stop;
use serde_json::{Value, json};

use super::{Conversation, Thread};
use crate::Effect;
use crate::budget::limit_behind;
use crate::calendar::{DAY, HOUR, MINUTE, SECOND, next_day, next_month};

const WARN_AGAIN_AFTER: Timestamp = 30 * MINUTE;
const HANDBACK_HOURS: u32 = 24;
const STRANGERS_PATIENCE: Timestamp = 10 * MINUTE;

impl Thread {
    pub fn muted_reason(&self) -> Option<MutedReason> {
        self.mute.map(|mute| mute.reason)
    }

    /// Whether the mute is of a kind that withdraws the agent's unsent replies.
    pub fn is_taken_over(&self) -> bool {
        self.mute.is_some_and(|mute| {
            matches!(mute.reason, MutedReason::Manual | MutedReason::HumanDetected)
                || mute.cause == Some(MutedCause::Urgency)
        })
    }

    pub(super) fn mute_for_urgency(&mut self, now: Timestamp, category: &str, params: &Params) {
        let cause = Some(MutedCause::Urgency);
        let manual = self.muted_reason() == Some(MutedReason::Manual);
        if !manual && self.mute.is_none_or(|mute| mute.cause != cause) {
            self.tally.handoffs += u32::from(self.muted_reason() != Some(MutedReason::Handoff));
            self.warned_at = None;
            self.effects.push(Effect::WithdrawReplies);
            self.silence(
                Mute { reason: MutedReason::Handoff, cause, at: now, until: None },
                json!({ "category": category }),
            );
        }
        self.emit("thread.needs_attention", json!({ "reason": Attention::Urgency, "category": category }));
        // Someone in distress writes many times, and one alert is enough while it is fresh and nobody has acted.
        let is_news = self.gravest_attention() != Some(Attention::Urgency);
        if is_news || self.paged_at.is_none_or(|at| now - at >= WARN_AGAIN_AFTER) {
            self.paged_at = Some(now);
            self.effects.push(Effect::Alert(Attention::Urgency));
        }
        self.urgent_at = Some(now);
        self.raise(Attention::Urgency);
        // This mute never ends by itself, so a later match on it may be a new emergency.
        if !manual && self.warned_at.is_none_or(|at| now - at >= WARN_AGAIN_AFTER) {
            self.warned_at = Some(now);
            self.say(now, self.notice(Notice::Urgency, params));
        }
    }

    /// A turn decided that the agent must stop. `closed` says when staff are back.
    pub(super) fn stop(&mut self, now: Timestamp, stop: Stop, closed: Option<&str>, limits: &Limits, params: &Params) {
        let (until, attention, notice) = match (stop.reason, stop.cause) {
            (MutedReason::Handoff, Some(MutedCause::Failure)) => (None, Attention::Handoff, Notice::Failure),
            (MutedReason::Handoff, _) => (None, Attention::Handoff, Notice::Handoff),
            (MutedReason::ConversationCap, _) => (None, Attention::LimitReached, Notice::ConversationCap),
            (MutedReason::CostTenantDay, _) => (Some(next_day(now)), Attention::LimitReached, Notice::CostLimit),
            (MutedReason::CostTenantMonth, _) => (Some(next_month(now)), Attention::LimitReached, Notice::CostLimit),
            _ => (None, Attention::LimitReached, Notice::CostLimit),
        };
        self.tally.handoffs += u32::from(stop.reason == MutedReason::Handoff);
        self.silence(Mute { reason: stop.reason, cause: stop.cause, at: now, until }, json!({}));
        self.muted_under_limit = limit_behind(stop.reason, limits);
        self.flag_anew(attention);
        let is_spoken = self.rules().is_spoken;
        self.staff_are_away |= is_spoken && closed.is_some();
        let notice = if is_spoken { self.spoken_hand_off(params) } else { self.notice(notice, params) };
        // The reply may have promised a transfer that cannot be made.
        let with_notice = stop.with_notice || is_spoken && !self.transfers();
        let mut texts =
            Vec::from_iter(with_notice.then(|| notice.text.clone()).into_iter().chain(closed.map(str::to_owned)));
        if texts.join(" ").len() <= self.rules().longest_text && !texts.is_empty() {
            texts = vec![texts.join(" ")];
        }
        texts.into_iter().for_each(|text| self.say(now, Utterance { text, ..notice.clone() }));
    }

    pub fn mute_by_hand(&mut self, now: Timestamp, actor_id: &str, reason: Option<&str>) {
        self.staff_acted(None);
        if self.muted_reason() != Some(MutedReason::Manual) {
            if self.due_at.is_some() && self.awaits_answer() {
                self.flag(Attention::Waiting);
            }
            let mute = Mute { reason: MutedReason::Manual, cause: None, at: now, until: None };
            self.effects.push(Effect::WithdrawReplies);
            self.silence(mute, json!({ "muted_by_user_id": actor_id, "reason": reason }));
        }
    }

    /// Mutes while a person's last message is under 24 hours old. Another mute stays, and this runs when it ends.
    pub(super) fn scan_for_human(&mut self, now: Timestamp) {
        if let Some(until) = self.human_at.map(|at| at + DAY).filter(|until| now < *until) {
            self.mute_for_human(now, until);
        }
    }

    pub(crate) fn mute_for_human(&mut self, now: Timestamp, until: Timestamp) {
        match &mut self.mute {
            Some(mute) if mute.reason == MutedReason::HumanDetected => mute.until = Some(until),
            Some(_) => {}
            None => {
                self.effects.push(Effect::WithdrawReplies);
                self.silence(
                    Mute { reason: MutedReason::HumanDetected, cause: None, at: now, until: Some(until) },
                    json!({}),
                );
            }
        }
    }

    /// A hand-off that staff have answered ends some hours after their last message. An emergency's does not.
    pub(super) fn plan_hand_back(&mut self, params: &Params) {
        let is_hand_off =
            |mute: &&mut Mute| mute.reason == MutedReason::Handoff && mute.cause != Some(MutedCause::Urgency);
        let Some(mute) = self.mute.as_mut().filter(is_hand_off) else { return };
        let hours = Timestamp::from(params.handback_hours.unwrap_or(HANDBACK_HOURS));
        let answered_at = self.human_at.filter(|at| hours > 0 && at / SECOND >= mute.at / SECOND);
        mute.until = answered_at.map(|at| at + hours * HOUR);
    }

    fn silence(&mut self, mute: Mute, mut properties: Value) {
        properties["muted_reason"] = json!(mute.reason);
        properties["muted_cause"] = json!(mute.cause);
        properties["binding_id"] = json!(self.assigned.as_ref().map(|assigned| &assigned.binding_id));
        self.emit("thread.muted", properties);
        self.mute = Some(mute);
        self.revise();
        self.muted_under_limit = None;
        self.abandon_turn();
    }

    /// Ends a mute whose time has come.
    pub fn lapse(&mut self, now: Timestamp) {
        if self.mute.and_then(|mute| mute.until).is_some_and(|until| until <= now) {
            let cause = match self.muted_reason() {
                Some(MutedReason::HumanDetected) => "human_inactive",
                Some(MutedReason::Handoff) => "handed_back",
                _ => "period_ended",
            };
            self.unmute(now, cause);
        }
    }

    pub fn limits_changed(&mut self, now: Timestamp, limits: &Limits) {
        let limit = self.muted_reason().and_then(|reason| limit_behind(reason, limits));
        if limit > self.muted_under_limit {
            self.unmute(now, "limit_raised");
        }
    }

    pub(super) fn unmute(&mut self, now: Timestamp, cause: &str) {
        let previous = self.mute.take().map(|mute| mute.reason);
        self.muted_under_limit = None;
        self.emit("thread.auto_unmuted", json!({ "previous_muted_reason": previous, "cause": cause }));
        self.revise();
        if !self.awaits_answer() {
            self.lower(Attention::LimitReached);
        }
        if previous == Some(MutedReason::Handoff) {
            self.lower(Attention::Handoff);
            self.begin_anew(now);
            self.resumed_seq = Some(self.answered_seq.max(self.heard_seq));
        }
        self.scan_for_human(now);
        // Otherwise a flood's backlog would use up each new day's share. It stays flagged.
        let is_left_over = self.rules().strangers.is_some()
            && matches!(previous, Some(MutedReason::CostTenantDay | MutedReason::CostTenantMonth))
            && self.customer_at < Some(now - STRANGERS_PATIENCE);
        if self.mute.is_none() && self.awaits_answer() && !is_left_over {
            // The turn that met the limit has taken the question into the history.
            if self.heard_seq > self.answered_seq {
                self.resumed_seq = Some(self.heard_seq);
            }
            self.answer_pending(now);
        }
    }

    fn begin_anew(&mut self, now: Timestamp) {
        self.human_at = None;
        self.reactivated_at = Some(now);
        self.conversation = Conversation::default();
    }

    fn answer_pending(&mut self, now: Timestamp) {
        if self.cleared_seq >= self.asked_seq {
            // The question went with the history, so it is read from the transcript again.
            self.heard_seq = self.answered_seq;
        }
        self.schedule_unprompted(now);
    }

    /// Gives the thread back to the agent, in a new conversation.
    pub fn reactivate(&mut self, now: Timestamp, actor_id: &str, reason: Option<&str>, answer_pending: bool) {
        let Some(previous) = self.mute.take() else { return };
        let properties =
            json!({ "previous_muted_reason": previous.reason, "reactivated_by_user_id": actor_id, "reason": reason });
        self.emit("thread.reactivated", properties);
        self.muted_under_limit = None;
        // The agent cannot go on with these by itself.
        self.attention_reasons.retain(|reason| matches!(reason, Attention::Question | Attention::Approval));
        self.staff_acted(None);
        self.revise();
        self.begin_anew(now);
        self.active_at = now.max(self.active_at);
        self.resumed_seq = Some(self.last_seq);
        if answer_pending && self.awaits_answer() {
            self.answer_pending(now);
        } else {
            self.answered_seq = self.last_seq;
        }
    }
}

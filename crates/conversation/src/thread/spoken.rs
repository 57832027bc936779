//! A call. Its caller is waiting, so it is never met with silence, and nothing can be said once it is over.

use recado_channels::call::LONGEST_WAIT;
use recado_config::params::{Notice, Params};
use recado_types::common::Timestamp;
use recado_types::conversation::{Attention, MutedCause, Utterance};
use recado_types::incoming::Transfer;

use super::Thread;

impl Thread {
    pub(crate) fn note_transfer(&mut self, transfer: Transfer) {
        self.can_transfer = transfer == Transfer::Possible;
        self.staff_are_away |= transfer == Transfer::Failed;
    }

    pub(crate) fn add_listener(&mut self, now: Timestamp, has_news: bool) {
        if self.is_unheard(now) && self.lease.is_none() {
            self.due_at = self.due_at.map(|_| now);
        }
        let others = self.listeners.filter(|_| !has_news).unwrap_or(0);
        self.listeners = self.rules().is_spoken.then_some(others.saturating_add(1));
    }

    pub(crate) fn remove_listener(&mut self) {
        self.listeners = self.listeners.map(|count| count.saturating_sub(1));
    }

    /// The caller has broken in or is gone. A write waits for their next request, and failing that for staff.
    pub(crate) fn is_unheard(&self, now: Timestamp) -> bool {
        self.listeners == Some(0) || self.caller_has_given_up(now)
    }

    pub(super) fn caller_has_given_up(&self, now: Timestamp) -> bool {
        self.rules().is_spoken && self.customer_at.is_some_and(|at| now >= at + LONGEST_WAIT)
    }

    /// Whether the call should be put through now.
    pub fn transfers(&self) -> bool {
        self.agent_has_stopped() && self.can_transfer && (!self.staff_are_away || self.is_in_an_emergency())
    }

    /// What takes the place of a notice that a person will write.
    pub(super) fn spoken_hand_off(&self, params: &Params) -> Utterance {
        self.notice(if self.transfers() { Notice::Transfer } else { Notice::CallBack }, params)
    }

    pub(crate) fn break_silence(&mut self, now: Timestamp, params: &Params) {
        let notice = match () {
            () if self.is_in_an_emergency() => self.notice(Notice::Urgency, params),
            () if self.agent_has_stopped() => self.spoken_hand_off(params),
            () => self.notice(Notice::Fallback, params),
        };
        self.say(now, notice);
    }

    /// For a turn that the customer has not just asked for. On a call nobody would hear it, so staff must call back.
    pub(super) fn schedule_unprompted(&mut self, now: Timestamp) {
        if self.rules().is_spoken { self.flag(Attention::WindowClosed) } else { self.schedule(now, 0) }
    }

    fn agent_has_stopped(&self) -> bool {
        self.mute.is_some() || self.attention_reasons.contains(&Attention::NoBinding)
    }

    fn is_in_an_emergency(&self) -> bool {
        self.mute.is_some_and(|mute| mute.cause == Some(MutedCause::Urgency) || self.urgent_at >= Some(mute.at))
    }
}

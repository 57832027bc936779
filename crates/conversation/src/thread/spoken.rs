//! A call. Its caller is waiting, so it is never met with silence, and nothing can be said once it is over.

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

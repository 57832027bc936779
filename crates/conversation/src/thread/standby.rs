//! A conversation that another app has. Recado keeps its transcript and screens it, and does not answer.

use recado_config::params::Params;
use recado_types::common::Timestamp;
use recado_types::conversation::{Attention, EntryKind};

use super::{Incoming, Thread};
use crate::Effect;
use crate::calendar::SECOND;

impl Thread {
    /// Returns the message's place in the transcript.
    pub fn overhear(&mut self, now: Timestamp, message: &Incoming, params: &Params) -> u64 {
        let seq = self.receive_business(now, message.text, params);
        self.note_customer(message.written_at.min(now));
        self.untranscribed += u32::from(message.kind == EntryKind::Voice);
        self.standby_seq = Some(seq);
        self.revise();
        self.screened(now, message.language, message.urgency, params);
        seq
    }

    /// As `overhear`, for the other app's reply.
    pub fn overhear_reply(&mut self, now: Timestamp, text: &str, params: &Params) -> u64 {
        let seq = self.receive_business(now, text, params);
        self.standby_seq = None;
        if !self.awaits_answer() {
            self.answered_seq = seq;
        }
        seq
    }

    /// What the other app has left unanswered is the agent's to answer now.
    pub fn take_conversation(&mut self, now: Timestamp) {
        let Some(seq) = self.standby_seq.take().filter(|seq| *seq > self.answered_seq) else { return };
        self.was_asked(seq);
        if self.mute.is_some() {
            self.flag(Attention::Waiting);
        }
        self.schedule(now, 0);
    }

    /// A message that has come to Recado since shows that it has the conversation again.
    pub fn yield_conversation(&mut self, taken_at: Timestamp) {
        if self.mute.is_none() && self.customer_at.is_none_or(|at| at / SECOND <= taken_at / SECOND) {
            self.abandon_turn();
            self.effects.push(Effect::WithdrawReplies);
            self.standby_seq = self.awaits_answer().then_some(self.asked_seq);
            self.asked_seq = self.asked_seq.min(self.answered_seq);
        }
    }
}

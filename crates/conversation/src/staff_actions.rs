//! The commands that staff give through the API.

use recado_types::common::StoreError;
use recado_types::conversation::{Attention, Source};

use crate::{Command, Settlement, State, Wants};

/// Each names the key that acted, and may give a reason.
pub enum StaffAction<'a> {
    Mute {
        key_id: &'a str,
        reason: Option<&'a str>,
    },
    Reactivate {
        key_id: &'a str,
        reason: Option<&'a str>,
        answer_pending: bool,
    },
    Reset {
        key_id: &'a str,
        reason: Option<&'a str>,
    },
    SettleWrite {
        key_id: &'a str,
        settlement: Settlement,
    },
    ClearAttention {
        key_id: &'a str,
        except: &'a [Attention],
    },
    Answer {
        key_id: &'a str,
        source: Source,
        text: &'a str,
    },
    Decide {
        key_id: &'a str,
        approval_id: &'a str,
        approves: bool,
        reason: Option<&'a str>,
        seen: Option<u64>,
    },
    /// Of what had come by the revision `seen`.
    MarkRead {
        seen: Option<u64>,
    },
}

impl Command for StaffAction<'_> {
    type Reply = Result<(), StoreError>;

    fn wants(&self) -> Wants<'_> {
        let history = matches!(self, Self::Reset { .. } | Self::SettleWrite { .. } | Self::Decide { .. });
        Wants { history, ..Wants::default() }
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        let (now, thread) = (state.now, &mut state.thread);
        match *self {
            Self::Mute { key_id, reason } => thread.mute_by_hand(now, key_id, reason),
            Self::Reactivate { key_id, reason, answer_pending } => {
                thread.reactivate(now, key_id, reason, answer_pending)
            }
            Self::Reset { key_id, reason } => thread.reset_by_hand(key_id, reason),
            Self::SettleWrite { key_id, ref settlement } => return state.settle_write(settlement, key_id),
            Self::ClearAttention { key_id, except } => thread.clear_attention(key_id, except),
            Self::Answer { key_id, source, text } => return state.answer_questions(key_id, source, text),
            Self::Decide { key_id, approval_id, approves, reason, seen } => {
                return state.decide(approval_id, approves, key_id, reason, seen);
            }
            Self::MarkRead { seen } => thread.mark_read(seen),
        }
        Ok(())
    }
}

/// An action that is refused if the thread has changed since its user saw the revision `seen`.
pub struct OnceSeen<'a> {
    pub seen: Option<u64>,
    pub action: StaffAction<'a>,
}

impl Command for OnceSeen<'_> {
    type Reply = Result<(), StoreError>;

    fn wants(&self) -> Wants<'_> {
        self.action.wants()
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        state.thread.require_seen(self.seen)?;
        self.action.run(state)
    }
}

//! The commands that staff give through the API.

use recado_types::common::{Person, StoreError};
use recado_types::conversation::{Attention, Source};
use serde_json::json;

use crate::{Command, Settlement, State, Wants};

/// Each names the user or key that acted, and may give a reason.
pub enum StaffAction<'a> {
    Mute {
        actor_id: &'a str,
        reason: Option<&'a str>,
    },
    Reactivate {
        actor_id: &'a str,
        reason: Option<&'a str>,
        answer_pending: bool,
    },
    Reset {
        actor_id: &'a str,
        reason: Option<&'a str>,
    },
    SettleWrite {
        actor_id: &'a str,
        settlement: Settlement,
    },
    ClearAttention {
        actor_id: &'a str,
        except: &'a [Attention],
    },
    Answer {
        actor_id: &'a str,
        source: Source,
        text: &'a str,
    },
    Decide {
        actor_id: &'a str,
        approval_id: &'a str,
        approves: bool,
        reason: Option<&'a str>,
        seen: Option<u64>,
    },
    /// The store keeps who has it.
    Assign {
        assignee: Option<&'a Person>,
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
            Self::Mute { actor_id, reason } => thread.mute_by_hand(now, actor_id, reason),
            Self::Reactivate { actor_id, reason, answer_pending } => {
                thread.reactivate(now, actor_id, reason, answer_pending)
            }
            Self::Reset { actor_id, reason } => thread.reset_by_hand(actor_id, reason),
            Self::SettleWrite { actor_id, ref settlement } => return state.settle_write(settlement, actor_id),
            Self::ClearAttention { actor_id, except } => thread.clear_attention(actor_id, except),
            Self::Answer { actor_id, source, text } => return state.answer_questions(actor_id, source, text),
            Self::Decide { actor_id, approval_id, approves, reason, seen } => {
                return state.decide(approval_id, approves, actor_id, reason, seen);
            }
            Self::Assign { assignee } => {
                thread.revise();
                thread.emit("thread.assigned", json!({ "assignee": assignee }));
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

/// A command whose messages and events name who gave it.
pub struct Signed<'a, C> {
    pub by: &'a Person,
    pub command: C,
}

impl<C: Command> Command for Signed<'_, C> {
    type Reply = C::Reply;

    fn wants(&self) -> Wants<'_> {
        self.command.wants()
    }

    fn run(&self, state: &mut State) -> Self::Reply {
        // What had come due by itself is nobody's doing.
        state.take_effects(None);
        state.actor = Some(self.by.clone());
        let reply = self.command.run(state);
        state.take_effects(None);
        state.actor = None;
        reply
    }
}

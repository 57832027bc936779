//! What a change to a thread's own state entails for the rest of its records.

use recado_types::common::{NanoUsd, Timestamp, Tokens};
use recado_types::conversation::{Attention, Utterance};
use serde_json::{Value, json};

use crate::HelpTally;

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Event {
        kind: &'static str,
        properties: Value,
    },
    /// Queue this from the agent, at this place in the transcript.
    Say {
        seq: u64,
        utterance: Utterance,
    },
    /// Empty the history. The unread entries in `after_seq + 1 ..= through_seq` go with it.
    ClearHistory {
        reset: Reset,
        after_seq: u64,
        through_seq: u64,
        /// When its last message was said.
        ended_at: Timestamp,
    },
    /// Drop the agent's replies that are still waiting to be sent.
    WithdrawReplies,
    /// No worker will finish this run.
    InterruptRun(String),
    /// Tell staff, by the tenant's alerts.
    Alert(Attention),
    /// Somebody has the thread in hand, so its alerts need not escalate.
    Acted {
        seen: u64,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reset {
    Manual { actor_id: String, reason: Option<String> },
    Milestone { tool: String },
    Inactivity { days: i64, threshold_days: u32, from_binding: bool },
}

impl Reset {
    /// The event's type and properties. Idling clears nothing from an empty history, so that has no event.
    pub fn event(&self, previous_message_count: usize) -> Option<(&'static str, Value)> {
        Some(match self {
            Self::Manual { actor_id, reason } => (
                "thread.messages_reset",
                json!({ "previous_message_count": previous_message_count, "reset_by_user_id": actor_id, "reason": reason }),
            ),
            Self::Milestone { tool } => (
                "thread.messages_auto_reset",
                json!({ "milestone_tool": tool, "previous_message_count": previous_message_count }),
            ),
            Self::Inactivity { .. } if previous_message_count == 0 => return None,
            Self::Inactivity { days, threshold_days, from_binding } => (
                "thread.messages_inactivity_reset",
                json!({
                    "previous_message_count": previous_message_count,
                    "inactive_days": days,
                    "threshold_days": threshold_days,
                    "threshold_source": if *from_binding { "binding" } else { "default" },
                }),
            ),
        })
    }
}

/// What to add to the day's usage.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tally {
    pub conversations: u32,
    /// A chat adds nothing to these three.
    pub customer_conversations: u32,
    pub bookings: u32,
    pub help: Vec<HelpTally>,
    pub turns: u32,
    pub replies: u32,
    pub receipts: u32,
    pub handoffs: u32,
    pub blocked_replies: u32,
    pub failed_runs: u32,
    pub failed_tools: u32,
    pub failed_sends: u32,
    /// How long the turn that ended took.
    pub turn_ms: Option<u32>,
    pub tokens: Option<Tokens>,
    pub cost: NanoUsd,
}

//! Conversations. The runtime makes one for each number and contact.

use recado_types::common::Action;
use recado_types::conversation::{Attention, DeliveryStatus, EntryKind, MutedCause, MutedReason, Source};
use serde_json::Value;

use crate::{List, Object, Order, Time, Usd};

operations! {
    /// List threads, the most recently active first
    ListThreads: GET "/v1/agent-threads" Inbox, paged, query ThreadFilter => 200 List<Thread>;
    /// Get a thread
    GetThread: GET "/v1/agent-threads/{id}" Inbox => 200 Thread;
    /// Mark a thread as looked at
    UpdateThread: PATCH "/v1/agent-threads/{id}" Inbox, body ThreadPatch => 200 Thread;
    /// Erase a thread
    ///
    /// The contact's history, transcript, traces, memory and events go. Costs remain.
    DeleteThread: DELETE "/v1/agent-threads/{id}" Full => 204 ();
    /// List all that was said
    ListTranscript: GET "/v1/agent-threads/{id}/transcript" Inbox, paged, query TranscriptOrder => 200 List<TranscriptEntry>;
    /// Let the agent answer again
    ///
    /// On an active thread it changes nothing.
    ReactivateThread: POST "/v1/agent-threads/{id}/reactivate" Inbox, body Reactivation => 200 Thread;
    /// Silence the agent until the thread is reactivated
    MuteThread: POST "/v1/agent-threads/{id}/mute" Inbox, body Reason => 200 Thread;
    /// Clear the model's history
    ///
    /// The transcript, memory, receipts and any mute stay.
    ResetMessages: POST "/v1/agent-threads/{id}/reset-messages" Inbox, body Reason => 200 Thread;
    /// Say whether a write with an unknown outcome happened
    ///
    /// If it did, it gets its receipt. If not, the agent may make it again.
    SettleWrite: POST "/v1/agent-threads/{id}/writes/{write_id}/settle" Inbox, body Settlement => 200 Thread;
}

dto! {
    pub struct Thread {
        pub id: String,
        /// Null for a chat.
        pub phone_number_id: Option<String>,
        pub binding_id: Option<String>,
        pub agent_version_id: Option<String>,
        pub contact: Contact,
        /// The model's working history. The transcript has all that was said.
        pub messages: Vec<HistoryMessage>,
        /// What tools' `remember` kept.
        pub memory: Object,
        pub receipts: Vec<Receipt>,
        /// Writes that may or may not have happened. An equal one is not made until staff settle it.
        pub unsettled_writes: Vec<UnsettledWrite>,
        pub muted_at: Option<Time>,
        pub muted_reason: Option<MutedReason>,
        pub muted_cause: Option<MutedCause>,
        /// When the mute ends by itself, if that is known.
        pub muted_until: Option<Time>,
        pub needs_attention: bool,
        /// The gravest of `attention_reasons`.
        pub attention_reason: Option<Attention>,
        /// The gravest comes first.
        pub attention_reasons: Vec<Attention>,
        /// A turn or a send is waiting or under way.
        pub busy: bool,
        pub route: Option<String>,
        /// The start of the last thing said, fixed notices aside.
        pub preview: String,
        /// Until then, free text can be sent.
        pub window_expires_at: Option<Time>,
        pub cost_usd: Usd,
        pub created_at: Time,
        pub last_activity_at: Time,
    }

    pub struct Contact {
        pub phone: Option<String>,
        /// WhatsApp's business-scoped user id, or a chat's contact when that is not a phone number.
        pub id: Option<String>,
        pub name: Option<String>,
    }

    #[derive(Copy, PartialEq)]
    #[serde(rename_all = "snake_case")]
    pub enum Speaker {
        User,
        Assistant,
        Tool,
        System,
    }

    pub struct HistoryMessage {
        pub role: Speaker,
        pub content: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tool_calls: Vec<HistoryCall>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tool_call_id: Option<String>,
    }

    pub struct HistoryCall {
        pub id: String,
        pub tool: String,
        pub arguments: Value,
    }

    pub struct Receipt {
        pub action: Action,
        pub tool: String,
        pub arguments: Value,
        pub result: Value,
        pub run_id: String,
        pub created_at: Time,
    }

    pub struct UnsettledWrite {
        pub id: String,
        pub tool: String,
        pub arguments: Value,
        pub run_id: String,
        pub created_at: Time,
    }

    pub struct Settlement {
        /// Whether your own system shows that it was done.
        pub happened: bool,
    }

    pub struct TranscriptEntry {
        pub id: String,
        pub thread_id: String,
        pub source: Source,
        pub kind: EntryKind,
        pub text: String,
        /// Null for what the customer sent. It never goes back.
        pub status: Option<DeliveryStatus>,
        /// Why the last attempt to send it failed.
        pub error: Option<String>,
        pub run_id: Option<String>,
        /// WhatsApp's id for the message.
        pub channel_message_id: Option<String>,
        /// When it was written.
        pub created_at: Time,
        /// When Recado stored it.
        pub recorded_at: Time,
    }

    #[derive(Default)]
    pub struct ThreadFilter {
        pub muted: Option<bool>,
        pub needs_attention: Option<bool>,
        /// Threads that have this among their `attention_reasons`.
        pub attention_reason: Option<Attention>,
        pub binding_id: Option<String>,
        /// A phone number in any usual spelling, a user id, or a chat's contact.
        pub contact: Option<String>,
        /// Only chats, or only numbers' threads.
        pub chat: Option<bool>,
    }

    #[derive(Default)]
    pub struct TranscriptOrder {
        /// The oldest come first by default.
        pub order: Option<Order>,
    }

    #[derive(Default)]
    pub struct Reason {
        /// Kept in the event.
        pub reason: Option<String>,
    }

    #[derive(Default)]
    pub struct Reactivation {
        /// Kept in the event.
        pub reason: Option<String>,
        /// Answer at once what the customer wrote and nobody has answered. False by default.
        pub answer_pending: Option<bool>,
    }
}

patch! {
    pub struct ThreadPatch {
        /// False clears the flag. Only the runtime sets it.
        pub needs_attention: bool,
    }
}

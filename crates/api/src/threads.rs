//! Conversations. The runtime makes one for each contact on a number or channel, and one for each call.

use recado_types::common::Action;
use recado_types::conversation::{Attention, DeliveryStatus, EntryKind, FileKind, MutedCause, MutedReason, Source};
use serde_json::Value;

use crate::alerts::AlertDelivery;
use crate::approvals::Approval;
use crate::opt_outs::OptOut;
use crate::users::Actor;
use crate::{List, Object, Order, Time, Usd};

operations! {
    /// List threads, the most recently active first
    ListThreads: GET "/v1/agent-threads" Inbox, paged, query ThreadFilter => 200 List<Thread>;
    /// Count what waits for a person
    CountThreads: GET "/v1/agent-threads/counts" Inbox, query CountFilter => 200 ThreadCounts;
    /// Get a thread
    GetThread: GET "/v1/agent-threads/{id}" Inbox => 200 Thread;
    /// Mark a thread as looked at, or assign it
    UpdateThread: PATCH "/v1/agent-threads/{id}" Inbox, body ThreadPatch => 200 Thread;
    /// Erase a thread
    ///
    /// The contact's history, transcript, files, traces, memory and events go. Costs remain.
    DeleteThread: DELETE "/v1/agent-threads/{id}" Full, query Seen => 204 ();
    /// List all that was said
    ListTranscript: GET "/v1/agent-threads/{id}/transcript" Inbox, paged, query TranscriptOrder => 200 List<TranscriptEntry>;
    /// Let the agent answer again
    ///
    /// On an active thread it changes nothing.
    ReactivateThread: POST "/v1/agent-threads/{id}/reactivate" Inbox, body Reactivation => 200 Thread;
    /// Answer what the agent has asked staff
    ///
    /// The agent tells the customer, and nothing is muted. With no open question it is a 409, `no_question`.
    AnswerQuestions: POST "/v1/agent-threads/{id}/answer" Inbox, body StaffAnswer => 200 Thread;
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
        /// `whatsapp`, `chat`, or a channel's `kind`.
        pub channel: String,
        /// Only on WhatsApp.
        pub phone_number_id: Option<String>,
        /// Null on WhatsApp and for a chat.
        pub channel_id: Option<String>,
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
        /// What the agent has asked staff, and nobody has answered.
        pub questions: Vec<Question>,
        /// Those that are pending, or whose call is being made.
        pub approvals: Vec<Approval>,
        /// Who was told, or will be: the last 20.
        pub alerts: Vec<AlertDelivery>,
        /// It rises with each thing that staff should see before they act: a person's message, a flag, a mute, a new assignee.
        pub revision: u64,
        /// The customer's messages since staff last read the thread or replied.
        pub unread_count: u32,
        /// Something is still to be answered or passed on, by the agent or by a person.
        pub awaits_answer: bool,
        pub last_emergency_at: Option<Time>,
        /// A turn or a send is waiting or under way.
        pub busy: bool,
        pub route: Option<String>,
        /// The start of the last thing said, fixed notices aside.
        pub preview: String,
        /// Until then, free text can be sent.
        pub window_expires_at: Option<Time>,
        /// Present if the contact has asked not to be written to first.
        pub opt_out: Option<OptOut>,
        /// The user who has it in hand.
        pub assignee: Option<Actor>,
        pub note_count: u32,
        /// Null for the desk.
        pub cost_usd: Option<Usd>,
        pub created_at: Time,
        pub last_activity_at: Time,
    }

    pub struct Question {
        pub text: String,
        pub created_at: Time,
    }

    pub struct ThreadCounts {
        /// Threads that need a person, emergencies included.
        pub needs_attention: u32,
        pub emergencies: u32,
        pub pending_approvals: u32,
        /// Alerts whose last attempt failed. The filters do not narrow it.
        pub failing_alerts: u32,
    }

    pub struct Contact {
        /// Only a verified number.
        pub phone: Option<String>,
        /// A caller id, or a number that a visitor gave. Either may be someone else's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub claimed_phone: Option<String>,
        /// The channel's id for the person or the call, or a chat's contact when that is not a phone number.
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
        /// The user or key that wrote it. Null for the customer, the agent, the channel's own app and what was scheduled.
        pub author: Option<Actor>,
        pub kind: EntryKind,
        pub text: String,
        /// The file that came with it.
        pub media: Option<Media>,
        /// What was sent, if it was more than a text or a template. `text` has the same for a channel that lacks the kind.
        pub rich: Option<Rich>,
        /// Null for what the customer sent, and for what only the agent is told. It never goes back.
        pub status: Option<DeliveryStatus>,
        /// Why the last attempt to send it failed.
        pub error: Option<String>,
        pub run_id: Option<String>,
        /// The message that was sent in place of this one.
        pub retry_id: Option<String>,
        /// The channel's id for the message.
        pub channel_message_id: Option<String>,
        /// When it was written.
        pub created_at: Time,
        /// When Recado stored it.
        pub recorded_at: Time,
    }

    /// The entry's `kind` says which part is present. A request for a location or a phone has only `text`.
    #[derive(Default)]
    pub struct Rich {
        /// The words that go with it.
        pub text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub choices: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub file: Option<SentFile>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub location: Option<Location>,
    }

    pub struct SentFile {
        pub kind: FileKind,
        pub filename: String,
        /// An asset's, or one that a tool returned.
        pub url: String,
    }

    pub struct Location {
        pub latitude: f64,
        pub longitude: f64,
        pub name: Option<String>,
        pub address: Option<String>,
    }

    pub struct Media {
        pub kind: FileKind,
        pub filename: Option<String>,
        /// The path that gives the file.
        pub url: String,
    }

    #[derive(Default)]
    pub struct ThreadFilter {
        pub muted: Option<bool>,
        pub needs_attention: Option<bool>,
        /// Threads that have this among their `attention_reasons`.
        pub attention_reason: Option<Attention>,
        pub binding_id: Option<String>,
        pub channel_id: Option<String>,
        pub assignee_id: Option<String>,
        /// A phone number in any usual spelling, a user id, or a chat's contact.
        pub contact: Option<String>,
        /// Only chats, or only real customers' threads.
        pub chat: Option<bool>,
        /// Part of a phone number, or words that each begin a word of the name or of what was said.
        pub q: Option<String>,
        /// Only threads with a message from this time on.
        pub from: Option<Time>,
        /// Only threads with a message before this time. With `from`, it is the same message.
        pub to: Option<Time>,
    }

    #[derive(Default)]
    pub struct CountFilter {
        pub binding_id: Option<String>,
        /// Only chats, or only real customers' threads.
        pub chat: Option<bool>,
    }

    #[derive(Default)]
    pub struct Seen {
        /// The thread's `revision` as its user saw it. If it has changed, nothing is done: a 409, `stale`.
        pub seen_revision: Option<u64>,
    }

    pub struct StaffAnswer {
        pub text: String,
        /// `HUMAN_API` (the default) or `HUMAN_PORTAL`.
        pub source: Option<Source>,
        /// The thread's `revision` as its user saw it. If it has changed, nothing is done: a 409, `stale`.
        pub seen_revision: Option<u64>,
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
        /// The thread's `revision` as its user saw it. If it has changed, nothing is done: a 409, `stale`.
        pub seen_revision: Option<u64>,
    }

    #[derive(Default)]
    pub struct Reactivation {
        /// Kept in the event.
        pub reason: Option<String>,
        /// Answer at once what the customer wrote and nobody has answered. False by default.
        pub answer_pending: Option<bool>,
        /// The thread's `revision` as its user saw it. If it has changed, nothing is done: a 409, `stale`.
        pub seen_revision: Option<u64>,
    }
}

patch! {
    pub struct ThreadPatch {
        /// False clears the flag. Only the runtime sets it.
        pub needs_attention: bool,
        /// Reasons that clearing the flag leaves standing.
        pub except: Option<Vec<Attention>>,
        /// A user's id, or null for nobody.
        pub assignee_id: Option<String>,
        /// True sets `unread_count` to 0.
        pub read: bool,
        /// The thread's `revision` as its user saw it. If it has changed, nothing is done: a 409, `stale`.
        pub seen_revision: Option<u64>,
    }
}

//! Talking: chat with an agent, a person's reply, and messages that the business writes first.

use recado_types::conversation::{MutedReason, Source};
use recado_types::run::CallStatus;
use serde_json::Value;

use crate::runs::Run;
use crate::scheduled::ScheduledMessage;
use crate::threads::TranscriptEntry;
use crate::{Object, Time};

operations! {
    /// Run one turn at once, with every guardrail and no channel
    ///
    /// It works on an inactive binding too. Its threads never mix with a number's.
    Chat: POST "/v1/agent-bindings/{id}/chat" Full, body ChatMessage => 200 ChatReply;
    /// Write first to a contact
    ///
    /// It never mutes, and it enters the history. Outside WhatsApp's 24-hour window only a template can be sent. With
    /// `send_at`, the answer is a scheduled message. For a contact who has opted out it is a 409, `opted_out`.
    SendBusinessMessage: POST "/v1/agent-bindings/{id}/messages" Full, body BusinessMessage => 201 Written;
    /// Send a person's reply
    ///
    /// It enters the history, and mutes the agent as `human_detected`. A long text goes in several messages, and the
    /// answer is the first.
    SendHumanReply: POST "/v1/agent-threads/{id}/messages" Inbox, body HumanReply => 201 TranscriptEntry;
    /// Send a failed message again
    ///
    /// It goes as a new message, once: a second time is a 409, `already_retried`.
    RetryMessage: POST "/v1/agent-threads/{id}/messages/{message_id}/retry" Inbox => 201 TranscriptEntry;
    /// Get the file that came with a message
    ///
    /// Common pictures, sound and video have their own type. Anything else is a download. It honours `Range`.
    GetMedia: GET "/v1/agent-threads/{id}/messages/{message_id}/media" Inbox, media "application/octet-stream" => 200 String;
}

dto! {
    #[derive(Default)]
    pub struct ChatMessage {
        /// Any text that names the customer. A phone number is also given to tools as `context.contact.phone`.
        pub contact: String,
        pub text: String,
        pub contact_name: Option<String>,
        /// For each slug, the body of a 200 answer that stands in for the endpoint's.
        pub tool_mocks: Option<Object>,
        /// Results for calls with given arguments. They win over `tool_mocks`.
        pub tool_recordings: Option<Vec<ToolRecording>>,
        /// If false, no endpoint is called: a call with no mock or recording ends the turn, with the run's `error`
        /// starting `no_recording`, and no event is delivered to a webhook. True by default.
        pub live_tools: Option<bool>,
        /// Runs this version in place of the binding's.
        pub agent_version_id: Option<String>,
        /// The time shown to the model.
        pub now: Option<Time>,
    }

    /// A run's tool call fits this shape.
    pub struct ToolRecording {
        pub tool: String,
        /// Absent matches any.
        pub arguments: Option<Value>,
        /// `succeeded` (the default), `failed` or `unknown`.
        pub status: Option<CallStatus>,
        /// What the model is shown.
        pub result: Value,
    }

    pub struct ChatReply {
        pub thread_id: String,
        /// The model's text as it wrote it, and any notice.
        pub replies: Vec<String>,
        pub muted_reason: Option<MutedReason>,
        /// Null when no turn ran, as on a muted thread.
        pub run: Option<Run>,
    }

    #[derive(Default)]
    pub struct BusinessMessage {
        /// A phone number in any usual spelling, or a business-scoped user id.
        pub contact: String,
        pub text: Option<String>,
        /// Meta's template object. `language` may be a string, and `parameters` a list of the body's values.
        pub template: Option<Object>,
        /// Shown to the model beside the message, and never to the customer.
        pub context: Option<Value>,
        /// When to send it, within two years. Quiet hours do not move it.
        pub send_at: Option<Time>,
        /// It is not sent from then on. By default, a day after `send_at`.
        pub expires_at: Option<Time>,
        /// It replaces the binding's scheduled message with the same key, whoever that is to.
        pub key: Option<String>,
    }

    #[serde(untagged)]
    pub enum Written {
        Scheduled(Box<ScheduledMessage>),
        Sent(Box<TranscriptEntry>),
    }

    #[derive(Default)]
    pub struct HumanReply {
        pub text: Option<String>,
        /// In place of `text`, as when writing first. Only this can be sent once the window has closed.
        pub template: Option<Object>,
        /// `HUMAN_API` (the default) or `HUMAN_PORTAL`.
        pub source: Option<Source>,
        /// The thread's `revision` as its writer saw it. What the customer has written since stays `waiting`.
        pub seen_revision: Option<u64>,
    }
}

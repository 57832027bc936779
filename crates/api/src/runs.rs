//! The trace of each turn.

use recado_types::run::{CallStatus, RunStatus};
use serde_json::Value;

use crate::knowledge::Passage;
use crate::{List, Time, Usd};

operations! {
    /// List a thread's runs, the newest first
    ListRuns: GET "/v1/agent-threads/{id}/runs" Inbox, paged => 200 List<Run>;
    /// Get a run
    GetRun: GET "/v1/agent-threads/{id}/runs/{run_id}" Inbox => 200 Run;
}

dto! {
    pub struct Run {
        pub id: String,
        pub thread_id: String,
        pub binding_id: String,
        pub agent_version_id: String,
        pub version: u32,
        pub status: RunStatus,
        /// Why the turn produced no reply.
        pub error: Option<String>,
        /// As rendered, with `reglas` and the route's prompt. It is null for the desk, as are `context` and the costs.
        pub system_prompt: Option<String>,
        /// The note with the clock, the contact, memory and receipts.
        pub context: Option<String>,
        /// What the customer wrote that this turn took in.
        pub input: Vec<String>,
        pub route: Option<String>,
        pub model_calls: Vec<ModelCall>,
        pub tool_calls: Vec<ToolCall>,
        /// What its searches found, and the passages in its prompt that are closest to its reply.
        pub passages: Vec<Passage>,
        pub guardrails: Vec<GuardrailVerdict>,
        pub warnings: Vec<String>,
        pub tokens: Tokens,
        pub cost_usd: Option<Usd>,
        pub started_at: Time,
        pub finished_at: Option<Time>,
        pub duration_ms: Option<i64>,
    }

    pub struct Tokens {
        /// All input, cache reads and writes included.
        pub input: u32,
        pub cached_input: u32,
        pub cache_write: u32,
        /// All billed output, reasoning included.
        pub output: u32,
        pub reasoning: u32,
    }

    pub struct ModelCall {
        pub provider: String,
        pub model: String,
        pub text: String,
        pub error: Option<String>,
        pub tokens: Tokens,
        pub cost_usd: Option<Usd>,
        pub started_at: Time,
        pub duration_ms: u32,
    }

    pub struct ToolCall {
        pub id: String,
        pub tool: String,
        pub revision: Option<u32>,
        pub arguments: Value,
        pub write: bool,
        /// `pending` was accepted and is not done yet, `refused` never left Recado, and `repeated` got the result of an equal write.
        pub status: CallStatus,
        /// What the model was shown.
        pub result: Value,
        pub http_status: Option<u16>,
        pub error: Option<String>,
        pub started_at: Time,
        pub duration_ms: u32,
    }

    pub struct GuardrailVerdict {
        pub check: String,
        pub passed: bool,
        pub detail: Option<String>,
        /// The reply that was not sent.
        pub draft: Option<String>,
    }
}

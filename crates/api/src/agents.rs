//! An agent names a model. Its versions say what it does.

use crate::{Document, List, Time};

operations! {
    /// Create an agent
    CreateAgent: POST "/v1/agents" Full, query crate::DryRun, body NewAgent => 201 Agent;
    /// List agents
    ListAgents: GET "/v1/agents" Full, paged => 200 List<Agent>;
    /// Get an agent
    GetAgent: GET "/v1/agents/{id}" Full => 200 Agent;
    /// Edit an agent
    ///
    /// Its versions keep the provider, model and settings that they were made with.
    UpdateAgent: PATCH "/v1/agents/{id}" Full, query crate::DryRun, body AgentPatch => 200 Agent;
    /// Delete an agent and its versions, if none is bound
    DeleteAgent: DELETE "/v1/agents/{id}" Full => 204 ();
    /// Replace an agent's tool token
    ///
    /// The old one stops at once.
    RotateToolToken: POST "/v1/agents/{id}/rotate-token" Full => 200 ToolToken;
}

dto! {
    pub struct Agent {
        pub id: String,
        pub name: String,
        pub description: Option<String>,
        pub provider: String,
        pub model: String,
        pub model_settings: Document,
        pub client: Option<String>,
        /// The number last given to a version. 0 before the first.
        pub last_version: u32,
        /// Sent in the `token` header of each tool call. Only the answer that creates the agent has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tool_token: Option<String>,
        pub created_at: Time,
        pub updated_at: Time,
        pub warnings: Vec<String>,
    }

    pub struct NewAgent {
        pub name: String,
        pub description: Option<String>,
        /// The name of one of the tenant's providers, else `openai`, `anthropic` or `gemini` on the operator's key.
        pub provider: String,
        pub model: String,
        /// Any of `temperature`, `top_p`, `max_output_tokens`, `reasoning_effort`, `thinking_budget`, `vision` and
        /// `timeout_ms`.
        pub model_settings: Option<Document>,
        /// Lets the agent use the tools that are kept for this client.
        pub client: Option<String>,
    }

    pub struct ToolToken {
        pub tool_token: String,
    }
}

patch! {
    pub struct AgentPatch {
        pub name: String,
        pub description: Option<String>,
        pub provider: String,
        pub model: String,
        pub model_settings: Option<Document>,
        pub client: Option<String>,
    }
}

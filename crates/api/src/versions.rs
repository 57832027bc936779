//! An agent's versions, which never change once made. `{version}` is a version's id or its number.

use crate::{Document, List, Time};

operations! {
    /// Create an agent's next version
    CreateVersion: POST "/v1/agents/{id}/versions" Full, query crate::DryRun, body NewVersion => 201 Version;
    /// List an agent's versions
    ListVersions: GET "/v1/agents/{id}/versions" Full, paged => 200 List<Version>;
    /// Get a version, by its id or its number
    GetVersion: GET "/v1/agents/{id}/versions/{version}" Full => 200 Version;
    /// Delete a version that no binding uses
    DeleteVersion: DELETE "/v1/agents/{id}/versions/{version}" Full => 204 ();
    /// Get a version by its id alone
    FindVersion: GET "/v1/agent-versions/{id}" Full => 200 Version;
}

dto! {
    pub struct Version {
        pub id: String,
        pub agent_id: String,
        /// 1, 2, … within the agent, and never reused.
        pub version: u32,
        pub system_prompt: String,
        pub tools: Vec<String>,
        pub guardrails_config: Document,
        pub routing: Document,
        /// The agent's when the version was made, as are `model` and `model_settings`.
        pub provider: String,
        pub model: String,
        pub model_settings: Document,
        pub fallback: Option<Fallback>,
        /// The secrets that its tools use, which a binding must have.
        pub needed_secrets: Vec<String>,
        pub created_at: Time,
        pub warnings: Vec<String>,
    }

    #[derive(Default)]
    pub struct NewVersion {
        pub system_prompt: String,
        /// At most 128. `slug` follows the tool's latest revision, and `slug@3` is pinned.
        pub tools: Option<Vec<String>>,
        /// Pins every tool to its latest revision.
        pub pin_tools: Option<bool>,
        /// Any of `capConversacion`, `capExecucion` and `urgencyPhrases`.
        pub guardrails_config: Option<Document>,
        /// `{routes: [{name, label, keywords, prompt, tools}]}`
        pub routing: Option<Document>,
        pub fallback: Option<Fallback>,
        /// Ignored, like `model` and `model_settings`: a version takes its agent's. One that differs earns a warning.
        pub provider: Option<String>,
        pub model: Option<String>,
        pub model_settings: Option<Document>,
    }

    /// The model to use while the version's own is down.
    #[serde(deny_unknown_fields)]
    pub struct Fallback {
        pub provider: String,
        pub model: String,
        /// As an agent's. It takes none of the version's, which were written for another model.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub model_settings: Option<Document>,
    }
}

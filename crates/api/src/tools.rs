//! The HTTP endpoints that agents can call.

use recado_types::common::Action;

use crate::{List, Object, Time, Wrapped};

operations! {
    /// Create a tool, in any of the three formats
    CreateTool: POST "/v1/agent-tools" Full, body ToolDraft => 201 Tool;
    /// List tools
    ListTools: GET "/v1/agent-tools" Full, paged, query ToolFilter => 200 List<Tool>;
    /// Get a tool, as it was written
    GetTool: GET "/v1/agent-tools/{id}" Full, query ToolRevision => 200 Tool;
    /// Make a new revision of a tool
    ///
    /// Each top-level field that is named is replaced, and null removes it. Versions that do not pin the tool use the
    /// new revision from their next turn.
    UpdateTool: PATCH "/v1/agent-tools/{id}" Full, body ToolDraft => 200 Tool;
    /// Delete a tool that no version lists
    DeleteTool: DELETE "/v1/agent-tools/{id}" Full => 204 ();
    /// Check a draft without saving it
    ///
    /// With `provider` and `model` beside the draft's own fields, that model reviews it too, at the tenant's cost.
    /// With `id`, the draft is an edit of that tool. With `declare_arguments: true`, it is judged as if it had the
    /// answer's `schema`.
    CheckTool: POST "/v1/agent-tools/check" Full, body ToolDraft => 200 ToolCheck;
    /// Call a tool's endpoint, for real
    TestTool: POST "/v1/agent-tools/{id}/test" Full, body ToolTrial => 200 ToolTrialResult;

    /// Create a tool from a recipe
    CreateSpaceTool: POST "/api/v1/spaces/{space}/tools" Full, body ToolDraft => 201 Wrapped<Tool>;
    /// List a space's tools
    ListSpaceTools: GET "/api/v1/spaces/{space}/tools" Full, paged, query ToolFilter => 200 List<Tool>;
    /// Get a space's tool
    GetSpaceTool: GET "/api/v1/spaces/{space}/tools/{id}" Full, query ToolRevision => 200 Wrapped<Tool>;
    /// Make a new revision of a space's tool
    UpdateSpaceTool: PATCH "/api/v1/spaces/{space}/tools/{id}" Full, body ToolDraft => 200 Wrapped<Tool>;
    /// Delete a space's tool
    DeleteSpaceTool: DELETE "/api/v1/spaces/{space}/tools/{id}" Full => 204 ();
}

dto! {
    /// A tool in one format: with a `declaration`, flat with a `url`, or with a `recipe`. See docs/tools.md.
    #[cfg_attr(feature = "openapi", schemars(extend("properties" = draft_fields())))]
    pub struct ToolDraft(pub Object);

    /// Also has each field that it was written with, with credentials masked.
    pub struct Tool {
        pub id: String,
        pub slug: String,
        pub name: Option<String>,
        pub description: String,
        /// Only this client's agents may use the tool.
        pub client: Option<String>,
        #[serde(flatten)]
        pub written: Object,
        /// `declaration`, `flat` or `recipe`.
        pub format: String,
        pub source: ToolSource,
        pub revision: u32,
        /// All that a success may let a reply claim, whether declared or inferred. If `behavior.confirms` follows an
        /// argument, one call confirms only some of these.
        pub confirms: Vec<Action>,
        /// Always `synced`, and only under `/api/v1`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub sync_status: Option<String>,
        pub created_at: Time,
        pub updated_at: Time,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }

    #[derive(Default)]
    pub struct ToolFilter {
        pub slug: Option<String>,
        pub client: Option<String>,
        /// `tenant` by default.
        pub source: Option<ToolSource>,
    }

    /// A `sandbox` tool is built in and read-only, and its slug is its id.
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ToolSource {
        Tenant,
        Sandbox,
    }

    #[derive(Default)]
    pub struct ToolRevision {
        /// The latest by default.
        pub revision: Option<u32>,
    }

    pub struct ToolCheck {
        /// Whether the draft has no errors. Saving can still fail on a slug in use or an unknown connection.
        pub valid: bool,
        pub format: String,
        /// The draft's JSON Schema, with a property added for each placeholder that it lacks.
        pub schema: Object,
        /// The names of those properties.
        pub declared: Vec<String>,
        pub confirms: Vec<Action>,
        /// What would refuse the draft.
        pub problems: Vec<crate::FieldProblem>,
        /// What is allowed but suspect, and why a review that was asked for is missing.
        pub warnings: Vec<String>,
        /// The reviewing model's advice.
        pub suggestions: Vec<String>,
    }

    #[derive(Default)]
    pub struct ToolTrial {
        /// As the model would fill them.
        #[serde(default)]
        pub args: Object,
        /// Gives the secrets, the params and the tool token.
        pub binding_id: Option<String>,
        /// Stands for `context.contact`. A made-up one by default.
        pub contact: Option<TrialContact>,
        /// Stands for `context.memory`.
        #[serde(default)]
        pub memory: Object,
    }

    #[serde(deny_unknown_fields)]
    pub struct TrialContact {
        pub phone: Option<String>,
        pub name: Option<String>,
        pub id: Option<String>,
    }

    pub struct ToolTrialResult {
        /// `succeeded` or `failed`. A write may also be `pending` (taken, and not done yet) or `unknown` (it may have
        /// taken effect).
        pub outcome: String,
        pub error: Option<String>,
        /// Null if the tool has several sources, or if no request could be built.
        pub request: Option<TrialRequest>,
        /// Null if the tool has several sources, or if no answer was read.
        pub response: Option<TrialResponse>,
        /// Each source that was called, if the tool has several.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub sources: Vec<TrialSource>,
        /// The result that the model would get.
        pub model_sees: serde_json::Value,
        pub remembered: Object,
        pub duration_ms: u64,
    }

    pub struct TrialSource {
        pub key: String,
        pub request: TrialRequest,
        pub response: Option<TrialResponse>,
    }

    /// With secrets masked.
    pub struct TrialRequest {
        pub method: String,
        pub url: String,
        pub headers: std::collections::BTreeMap<String, String>,
        pub body: Option<String>,
    }

    /// With secrets masked.
    pub struct TrialResponse {
        pub status: u16,
        pub content_type: String,
        pub body: String,
    }
}

#[cfg(feature = "openapi")]
fn draft_fields() -> serde_json::Value {
    let text = |description: &str| serde_json::json!({ "type": "string", "description": description });
    let object = |description: &str| serde_json::json!({ "type": "object", "description": description });
    serde_json::json!({
        "slug": text("What versions list the tool by. A flat tool's is its `name`."),
        "name": text("A label, or a flat tool's slug."),
        "description": text("Tells the model what the tool does and when to use it."),
        "client": text("Only this client's agents may use the tool."),
        "declaration": object("The five blocks: `input`, `request`, `response`, `errors` and `behavior`. The last three are as in the flat format."),
        "method": text("Flat: GET by default."),
        "url": text("Flat: may hold placeholders."),
        "headers": object("Flat: a literal credential is stored encrypted and read back masked."),
        "body": { "description": "Flat: a JSON value, or a string of JSON with placeholders." },
        "schema": object("Flat: the JSON Schema of the arguments."),
        "response": object("Flat: `pick`, `limit`, `remember`, and `success_when: {path, in}`, which says what a 2xx must hold to be a success."),
        "errors": object("Flat: words for the model, by status, class, `timeout` or `default`."),
        "behavior": object("Flat: `timeout_ms`, `idempotent`, `repeatable`, `approval` (true or `{argument, over}`), `starts_at`, `announce`, `terminates_thread`, `restrict` and `confirms`, which is a list or `{argument, when, else}`."),
        "connection_id": text("Recipe: the connection whose `base_url` the sources' paths are appended to."),
        "recipe": object("Recipe: `kind`, `sources`, `output` (which also takes `success_when`), `announce`, `announce_text`, `errors` and `behavior`."),
    })
}

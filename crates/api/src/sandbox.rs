//! The example tools that every tenant has, and each tool's guide.

use serde_json::Value;

use crate::Object;

operations! {
    /// Get a tool's guide
    ///
    /// A sandbox tool's id is its slug.
    GetToolGuide: GET "/v1/agent-tools/{id}/guide" Full => 200 ToolGuide;
    /// Erase what the sandbox's tools have recorded for this tenant
    ResetSandbox: POST "/v1/sandbox/reset" Full => 204 ();
    /// Download a Python endpoint that serves all the sandbox's tools
    GetEndpointCode: GET "/v1/sandbox/endpoint.py" Public, media "text/x-python" => 200 String;
    /// Be a sandbox tool's endpoint, for a tool that reads
    ///
    /// The `token` header must hold an agent's tool token, which also says whose data is used.
    ReadSandbox: GET "/sandbox/{area}/{verb}" Public, query SandboxQuery, refuses ToolError => 200 Object;
    /// Be a sandbox tool's endpoint, for a tool that writes
    ///
    /// It needs the `token` header too, and honours `Idempotency-Key`.
    WriteSandbox: POST "/sandbox/{area}/{verb}" Public, body Object, limit 64 << 10, refuses ToolError => 200 Object;
}

dto! {
    pub struct ToolGuide {
        pub id: String,
        pub slug: String,
        pub description: String,
        pub parameters: Vec<GuideParameter>,
        pub example: GuideExample,
        /// A runnable endpoint to start from. It needs no key.
        pub code_url: String,
    }

    pub struct GuideParameter {
        pub name: String,
        /// As JSON Schema names it.
        #[serde(rename = "type")]
        pub kind: String,
        pub required: bool,
        pub description: Option<String>,
    }

    pub struct GuideExample {
        /// The calls to make first, on a sandbox that has just been reset.
        pub before: Vec<GuideCall>,
        /// For the tool's `test` route.
        pub args: Object,
        /// What the endpoint answers. Null for a tenant's own tool, whose endpoint only a test can ask.
        pub result: Option<Value>,
    }

    pub struct GuideCall {
        pub tool: String,
        pub args: Object,
    }

    /// Each tool reads the arguments that its guide lists.
    pub struct SandboxQuery {
        /// Whose records these are. The tools send `context.thread_id`.
        pub customer: Option<String>,
        /// The tools send `context.now`.
        pub now: Option<String>,
        pub date: Option<String>,
        pub party_size: Option<String>,
        pub query: Option<String>,
        pub sku: Option<String>,
    }
}

//! Making tools from an OpenAPI document or an MCP server.

use recado_types::common::Action;

operations! {
    /// Import tools from an OpenAPI document or an MCP server
    ///
    /// Makes one tool per operation or per MCP tool. Importing again updates them. See docs/import.md.
    ImportTools: POST "/v1/agent-tools/import" Full, body ToolImport, limit 8 << 20 => 200 ToolImportResult;
}

dto! {
    /// Has either `openapi` or `mcp`.
    #[derive(Default)]
    pub struct ToolImport {
        /// An OpenAPI 3.0, OpenAPI 3.1 or Swagger 2.0 document: an object, or its JSON or YAML text.
        pub openapi: Option<serde_json::Value>,
        /// The MCP server's URL, or `{"url": …}`. With a connection, a path below its `base_url`, which may be empty.
        pub mcp: Option<serde_json::Value>,
        /// Gives the address, in place of the document's `servers`, and the credential.
        pub connection_id: Option<String>,
        /// Imports only these: each an `operationId`, `GET /path`, an MCP tool's name, or a slug.
        pub only: Option<Vec<String>>,
        /// Answers as the import would, and saves nothing.
        #[serde(default)]
        pub dry_run: bool,
        /// Slugs become `prefix.name`, which keeps two APIs with the same names apart.
        pub prefix: Option<String>,
        /// Only this client's agents may use the tools.
        pub client: Option<String>,
        /// `false` keeps the agent's tool token from the server, as befits one that is not yours.
        pub send_token: Option<bool>,
    }

    pub struct ToolImportResult {
        pub dry_run: bool,
        pub counts: ImportCounts,
        pub tools: Vec<ImportedTool>,
        /// What could not be imported.
        pub skipped: Vec<SkippedImport>,
        /// Where each security scheme that the tools use gets its credential.
        pub security: Vec<ImportedScheme>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }

    /// How many `tools` have each `status`, and how many were `skipped`.
    pub struct ImportCounts {
        pub created: usize,
        pub updated: usize,
        pub unchanged: usize,
        pub skipped: usize,
    }

    pub struct ImportedTool {
        /// `GET /path`, or the MCP tool's name. `only` takes it.
        pub source: String,
        /// `created`, `updated` or `unchanged`.
        pub status: String,
        /// Null for a tool that a dry run would create.
        pub id: Option<String>,
        pub slug: String,
        pub description: String,
        pub revision: u32,
        /// Whether a call is journalled as a write.
        pub writes: bool,
        /// Whether a call gives the server the agent's tool token.
        pub sends_token: bool,
        /// What a success lets a reply claim.
        pub confirms: Vec<Action>,
        /// What was left out of the tool, or is suspect in it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }

    pub struct SkippedImport {
        /// `GET /path`, or the MCP tool's name.
        pub source: String,
        pub reason: String,
    }

    pub struct ImportedScheme {
        /// Its name in the document.
        pub scheme: String,
        /// The binding secret that must hold the credential. Null if the connection gives it.
        pub secret: Option<String>,
        /// What to set up.
        pub note: String,
    }
}

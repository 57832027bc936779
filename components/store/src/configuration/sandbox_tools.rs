//! The sandbox's tools, which every tenant has, and which have no rows.

use recado_types::plan::PlannedTool;

/// The one with this slug, which starts with `slug::SANDBOX_PREFIX`.
pub fn tool(slug: &str) -> Option<PlannedTool> {
    recado_sandbox::find(slug).map(recado_sandbox::Tool::planned)
}

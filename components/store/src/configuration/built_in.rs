//! Tools that every tenant has, and that have no rows.

use recado_types::plan::PlannedTool;

/// The built-in tool with this slug, which starts with `slug::BUILT_IN_PREFIX`.
pub fn tool(slug: &str) -> Option<PlannedTool> {
    recado_sandbox::find(slug).map(recado_sandbox::Tool::planned)
}

//! What makes lines of a document a table. Search and the figure check must agree on it.

/// The line under a pipe table's header.
pub fn is_rule(line: &str) -> bool {
    line.contains('-') && line.chars().all(|mark| "|-: \t\n".contains(mark))
}

/// Cells pasted from a spreadsheet.
pub fn is_pasted_row(line: &str) -> bool {
    line.trim().contains('\t')
}

//! The API's warnings, which are in English, on whichever page shows their record.

use askama::Template;
use recado_api::bindings::Binding;

use crate::Result;
use crate::lang::Lang;
use crate::view::{Cell, Html};

#[derive(Template)]
#[template(path = "building/warnings.html")]
struct Warnings<'a> {
    l: Lang,
    lines: &'a [String],
    /// If they are a binding's, and the page is not its own.
    binding: Option<&'a Binding>,
}

pub fn notice(l: Lang, lines: &[String]) -> Result<Option<Html>> {
    (!lines.is_empty()).then(|| Html::of(&Warnings { l, lines, binding: None })).transpose()
}

pub fn of_binding(l: Lang, binding: &Binding) -> Result<Option<Html>> {
    let lines = &binding.warnings;
    (!lines.is_empty()).then(|| Html::of(&Warnings { l, lines, binding: Some(binding) })).transpose()
}

/// For a list's row.
pub fn cell(l: Lang, count: usize, address: String) -> Cell {
    let label = match count {
        0 => return Cell::Text(String::new()),
        1 => l.t("warning", "advertencia"),
        _ => l.t("warnings", "advertencias"),
    };
    Cell::Link(format!("{count} {label}"), format!("{address}#warnings"))
}

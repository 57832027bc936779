//! Knowledge bases, their documents and their search.

use recado_api::documents::{DocumentStatus, KnowledgeDocument};
use recado_api::knowledge::KnowledgeBase;
use recado_api::runs::ToolCall;
use recado_config::slug::SEARCH_KNOWLEDGE;

use super::Label;
use crate::lang::Lang;

pub fn size(l: Lang, bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..1_048_064 => format!("{} KiB", (bytes + 512) >> 10),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0).replace(".0", "").replace('.', l.t(".", ",")),
    }
}

pub fn reach(l: &Lang, base: &KnowledgeBase) -> &'static str {
    match base.fits_in_prompt {
        _ if base.text_bytes == 0 => l.t("Nothing yet", "Nada aún"),
        true => l.t("Whole, in the prompt", "Entera, en las instrucciones"),
        false => l.t("By search", "Por búsqueda"),
    }
}

pub fn document(l: &Lang, document: &KnowledgeDocument) -> Label {
    let (text, tone) = match document.status {
        DocumentStatus::Processing => (l.t("Reading", "Leyendo"), "info"),
        DocumentStatus::Ready if document.warnings.is_empty() => (l.t("Ready", "Listo"), "good"),
        DocumentStatus::Ready => (l.t("Ready, with warnings", "Listo, con advertencias"), "warn"),
        DocumentStatus::Failed => (l.t("Failed", "Falló"), "bad"),
    };
    Label { text, tone }
}

/// Where its text came from, and how much there is.
pub fn origin(l: &Lang, document: &KnowledgeDocument) -> String {
    let named = document.filename.as_ref().or(document.url.as_ref()).filter(|name| **name != document.title);
    let kind = match (&document.question, &document.url, &document.filename) {
        (Some(_), ..) => l.t("Question and answer", "Pregunta y respuesta"),
        (_, Some(_), _) => "URL",
        (.., Some(_)) => l.t("File", "Archivo"),
        _ => l.t("Text", "Texto"),
    };
    let amount = document.in_use.then(|| format!(" · {}", size(*l, document.text_bytes.into())));
    format!("{}{}", named.map_or(kind, String::as_str), amount.unwrap_or_default())
}

/// A document's error has no code, only the API's words.
pub fn lacks_a_model(error: &str) -> bool {
    error.contains("`pdf_model`")
}

pub fn is_about_a_scan(error: &str) -> bool {
    lacks_a_model(error) || error.contains("is a scan")
}

/// The query, if it is a call of the built-in search. A tenant's own tool of that name has a revision.
pub fn searched_for(call: &ToolCall) -> Option<&str> {
    (call.tool == SEARCH_KNOWLEDGE && call.revision.is_none())
        .then(|| call.arguments["query"].as_str().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_takes_the_unit_that_keeps_it_short() {
        let sizes = [0, 1023, 1536, (1 << 20) - 1, 3 << 19, 20 << 20].map(|bytes| size(Lang::Es, bytes));
        assert_eq!(sizes, ["0 B", "1023 B", "2 KiB", "1 MiB", "1,5 MiB", "20 MiB"]);
    }
}

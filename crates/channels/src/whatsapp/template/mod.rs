//! Message templates: the only messages that can be sent outside the 24-hour window.

pub mod catalogue;
pub mod design;
mod rendering;
pub mod values;

use recado_types::common::FieldError;
use recado_types::conversation::{EntryKind, RichContent, Utterance};
use recado_types::sending::Template;
use serde_json::{Value, json};

use crate::meta::json::{items, text};
use crate::{Catalogue, Filled};
pub use rendering::Outline;

const MAX_NAME: usize = 512;
/// A quick reply's payload that starts with this goes on with the id of its message's entry.
pub(crate) const OWN_PAYLOAD: &str = "recado:";

pub(crate) fn fill(template: &Value, catalogue: Catalogue) -> Result<Filled, Vec<FieldError>> {
    let values::Values { mut document, summary } = values::check(template)?;
    let [name, language] =
        [&document["name"], &document["language"]["code"]].map(|part| text(part).unwrap_or_default());
    let known = catalogue(name, language);
    let text = known.as_ref().map_or(Ok(summary), |known| Outline::of(known).render(&mut document))?;
    let said = |document: &Value| {
        let rich = Some(RichContent::Template(document.to_string()));
        Utterance { kind: EntryKind::Template, text: text.clone(), rich, for_model: true }
    };
    let utterance = said(&document);
    known.iter().for_each(|known| mark_buttons(&mut document, known));
    Ok(Filled { utterance, traceable: said(&document), known })
}

/// Has each quick reply that the tenant gave no payload say which message it is on. A tap does not always quote it.
fn mark_buttons(document: &mut Value, known: &Template) {
    let mut components = items(&document["components"]).to_vec();
    for index in Outline::of(known).quick_replies() {
        if button(&components, index).is_none() {
            let parameters = json!([{ "type": "payload", "payload": OWN_PAYLOAD }]);
            let index = index.to_string();
            components
                .push(json!({ "type": "button", "sub_type": "quick_reply", "index": index, "parameters": parameters }));
        }
    }
    if let Some(fields) = document.as_object_mut().filter(|_| !components.is_empty()) {
        fields.insert("components".into(), components.into());
    }
}

fn button(components: &[Value], index: usize) -> Option<&Value> {
    components.iter().find(|part| part["type"] == "button" && crate::meta::json::integer(&part["index"]) == Some(index))
}

fn is_name(name: &str) -> bool {
    (1..=MAX_NAME).contains(&name.len()) && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// As Meta's API spells it. Its webhooks may write `en-US`.
pub(crate) fn language_code(code: &str) -> Option<String> {
    let letters = |part: &str| (2..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    match code.trim().split_once(['_', '-']) {
        None => letters(code.trim()).then(|| code.trim().to_ascii_lowercase()),
        Some((language, region)) => (letters(language) && letters(region))
            .then(|| format!("{}_{}", language.to_ascii_lowercase(), region.to_ascii_uppercase())),
    }
}

fn is(part: &Value, kind: &str) -> bool {
    part.as_str().is_some_and(|own| own.eq_ignore_ascii_case(kind))
}

//! Turns a credential that is written into a header into a secret of the tool.

use recado_config::mask::{BLANK_FOR_STORED, MASK, has_text_beside_mask, is_mask};
use recado_types::common::FieldError;
use recado_types::plan::Secret;
use serde_json::{Map, Value};

use crate::redact::is_auth_scheme;

/// Starts the name of a tool's own secret, so that it cannot hide one of the binding's.
pub const OWN_PREFIX: &str = "header:";

const CREDENTIAL_WORDS: &[&str] = &[
    "auth",
    "key",
    "token",
    "secret",
    "pass",
    "cookie",
    "signature",
    "credential",
    "session",
    "clave",
    "chave",
    "senha",
];
const SHORTEST_RANDOM_TOKEN: usize = 20;

/// Whether a header or query parameter seems to hold a credential, by its name or by the look of its value.
pub fn is_credential(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = CREDENTIAL_WORDS.iter().any(|word| name.contains(word)) && !name.contains("keyword");
    let has_scheme = value.split_once(' ').is_some_and(|(scheme, _)| is_auth_scheme(scheme));
    let looks_random = value.len() >= SHORTEST_RANDOM_TOKEN
        && !matches!(name.as_str(), "accept" | "content-type" | "user-agent")
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.=+/".contains(c))
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic());
    !value.trim().is_empty() && !value.contains("{{") && (is_named || has_scheme || looks_random)
}

/// A literal credential that was taken out of a header.
#[derive(Debug)]
pub struct Credential {
    /// Where the draft had it.
    pub field: String,
    /// A value that is the mask means the stored one.
    pub secret: Secret,
}

/// Leaves the mask in `written` and a placeholder in `lowered`, which start out equal.
pub fn take_out(written: &mut Map<String, Value>, lowered: &mut Map<String, Value>) -> Vec<Credential> {
    let mut credentials = Vec::new();
    for (shown, used) in headers("", "", written).into_iter().zip(headers("", "", lowered)) {
        for ((header, literal), placeholder) in shown.fields.iter_mut().zip(used.fields.values_mut()) {
            let value = crate::template::text_of(literal).trim().to_owned();
            let is_literal = (literal.is_string() || literal.is_number()) && !value.contains(char::is_control);
            if is_literal && (is_mask(&value) || has_text_beside_mask(&value) || is_credential(header, &value)) {
                let name = format!("{OWN_PREFIX}{}:{}", shown.source, header.to_ascii_lowercase());
                let name = name.replace(|c: char| !c.is_alphanumeric() && !"_-:".contains(c), "_");
                (*literal, *placeholder) = (MASK.into(), format!("{{{{secrets.{name}}}}}").into());
                credentials.push(Credential {
                    field: format!("{}headers.{header}", shown.path),
                    secret: Secret { name, value },
                });
            }
        }
    }
    credentials
}

/// The headers that hold a credential in the `stored` draft, and that its edit leaves blank.
pub fn blanked(mut stored: Map<String, Value>, mut edited: Map<String, Value>) -> Vec<FieldError> {
    let (stored, mut errors) = (headers("", "", &mut stored), Vec::new());
    for request in headers("", "", &mut edited) {
        let before = stored.iter().filter(|old| old.source == request.source).flat_map(|old| old.fields.iter());
        let masked = Vec::from_iter(before.filter(|(_, value)| *value == MASK).map(|(name, _)| name));
        for (name, value) in request.fields.iter() {
            let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
            if is_blank && masked.iter().any(|old| old.eq_ignore_ascii_case(name)) {
                errors.push(FieldError::new(format!("{}headers.{name}", request.path), BLANK_FOR_STORED));
            }
        }
    }
    errors
}

struct Headers<'a> {
    /// Of their request, with a dot after it.
    path: String,
    source: String,
    fields: &'a mut Map<String, Value>,
}

/// Each request's headers, in any format.
fn headers<'a>(path: &str, source: &str, object: &'a mut Map<String, Value>) -> Vec<Headers<'a>> {
    let found = object.iter_mut().flat_map(|(field, value)| match (field.as_str(), value) {
        ("headers", Value::Object(fields)) => vec![Headers { path: path.into(), source: source.into(), fields }],
        ("declaration" | "recipe" | "request", Value::Object(inner)) => {
            headers(&format!("{path}{field}."), source, inner)
        }
        ("sources", Value::Object(sources)) => {
            let requests = sources.iter_mut().filter_map(|(key, request)| Some((key, request.as_object_mut()?)));
            requests.flat_map(|(key, request)| headers(&format!("{path}sources.{key}."), key, request)).collect()
        }
        _ => Vec::new(),
    });
    found.collect()
}

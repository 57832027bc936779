//! Why an endpoint said no, without the records and echoed input that may come with it.

use serde_json::Value;

use super::body::Body;
use super::cut;
use super::keys::{self, ERROR, EXPLANATION, Fields, MESSAGE, WRAPPERS, holds};
use crate::Redactor;
use crate::words::{fold, is_in};

/// For each field.
const MAX_BYTES: usize = 1200;
const MAX_FIELDS: usize = 6;
const MAX_ITEMS: usize = 10;
/// Lists of sentences under these are about a person, and no complaints about a field.
const FREE_TEXT: &str = "notes notas notizen comments comentarios history historial observaciones observacoes";
const CODES: &str = "code codigo status estado";
/// Inside an error, these say what is wrong and where.
const PARTICULARS: &str = "code codigo field fields campo feld loc path pointer param parameter property propertypath
    description descripcion descricao beschreibung defaultmessage constraints";

/// The fields that give the reason, masked and then cut short, so that no part of a secret is left at the cut.
pub fn of(body: &Body, redactor: &Redactor) -> Fields {
    let found = match body {
        Body::Text(text) | Body::Json(Value::String(text)) => {
            Fields::from_iter([("text".into(), text.as_str().into())])
        }
        Body::Json(json) => match keys::object(json) {
            Some(fields) => in_object(fields),
            None => particulars(json, false).map(|errors| ("errors".into(), errors)).into_iter().collect(),
        },
        Body::Empty | Body::Binary => Fields::new(),
    };
    let short = |value| cut::shrink(redactor.value(value), MAX_BYTES).unwrap_or_else(|| "…".into());
    found.into_iter().take(MAX_FIELDS).map(|(key, value)| (key, short(value))).collect()
}

pub fn runs_on(key: &str, value: &Value) -> bool {
    is_reason(&fold(key)) && value.to_string().len() > MAX_BYTES
}

fn in_object(fields: &Fields) -> Fields {
    let reason = |(key, value): (&String, &Value)| {
        let value = match fold(key) {
            // These are the tenant's own words for the model, in whatever shape.
            _ if key == "error" || key == "message" => Some(value.clone()).filter(holds),
            name if is_reason(&name) => particulars(value, is_in(&name, ERROR)),
            _ => None,
        };
        Some((key.clone(), value?))
    };
    let mut found: Fields = fields.iter().filter_map(reason).collect();
    if found.is_empty() {
        found.extend(fields.iter().filter(|(key, _)| is_in(&fold(key), WRAPPERS)).filter_map(|(key, inner)| {
            Some((key.clone(), if inner.is_string() { inner.clone() } else { wrapped(inner)? }))
        }));
    }
    // Django REST Framework answers with only a list of messages for each field.
    if found.is_empty()
        && !fields.is_empty()
        && fields.iter().all(|(key, value)| is_messages(value) && !is_in(&fold(key), FREE_TEXT))
    {
        found.insert("errors".into(), fields.clone().into());
    }
    let is_code = |key: &str, value: &Value| {
        (value.is_string() || value.is_number()) && (is_in(&fold(key), CODES) || key == "description")
    };
    found.extend(
        fields.iter().filter(|(key, value)| is_code(key, value)).map(|(key, code)| (key.clone(), code.clone())),
    );
    found
}

/// The reason inside a wrapper, or inside the one field that GraphQL puts there.
fn wrapped(inner: &Value) -> Option<Value> {
    let fields = keys::object(inner)?;
    let found = in_object(fields);
    match fields.iter().next() {
        // A wrapper has just been searched, and searching it again would double the work at each level.
        Some((key, only)) if found.is_empty() && fields.len() == 1 && !is_in(&fold(key), WRAPPERS) => {
            Some(Fields::from_iter([(key.clone(), wrapped(only)?)]).into())
        }
        _ => (!found.is_empty()).then(|| found.into()),
    }
}

/// `by_field` says that an object here may be `{field: message}`.
fn particulars(value: &Value, by_field: bool) -> Option<Value> {
    let kept = match value {
        Value::Array(items) => items.iter().filter_map(|item| particulars(item, by_field)).take(MAX_ITEMS).collect(),
        Value::Object(fields) => {
            let is_one_error = fields.keys().map(|key| fold(key)).any(|key| is_reason(&key) || key == "code");
            let kept = fields.iter().filter_map(|(key, field)| {
                let name = fold(key);
                let is_kept = is_reason(&name)
                    || is_in(&name, PARTICULARS)
                    || (by_field && !is_one_error && !is_record(field))
                    || (!is_one_error && is_messages(field) && !is_in(&name, FREE_TEXT));
                let by_field = is_in(&name, ERROR) || name == "constraints" || (by_field && !is_one_error);
                Some((key.clone(), particulars(Some(field).filter(|_| is_kept)?, by_field)?))
            });
            kept.collect()
        }
        other => other.clone(),
    };
    Some(kept).filter(holds)
}

fn is_reason(name: &str) -> bool {
    [ERROR, MESSAGE, EXPLANATION].iter().any(|keys| is_in(name, keys))
}

/// Fields with plain values, such as the booking that is in the way. A nested error has a message or lists of them.
fn is_record(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| {
        !fields.keys().map(|key| fold(key)).any(|key| is_reason(&key) || key == "code")
            && fields.values().any(|field| !field.is_array() && !field.is_object())
    })
}

fn is_messages(value: &Value) -> bool {
    let is_sentence = |item: &Value| item.as_str().is_some_and(|text| text.trim().contains(' '));
    value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(is_sentence))
}

//! Strict reads of a request's fields.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Request;

pub fn json_post(request: &Request, path: &str) -> Result<Value, String> {
    let fits = request.method == "POST" && request.path == path && request.is_labelled_json();
    require(fits, &format!("{} {} is not a JSON POST to {path}", request.method, request.path))?;
    Ok(request.json())
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// `known` is the field names, separated by spaces.
pub fn only(object: &Value, known: &str) -> Result<(), String> {
    let mut names = object.as_object().ok_or("expected an object")?.keys();
    names
        .find(|name| !known.split(' ').any(|it| it == *name))
        .map_or(Ok(()), |name| Err(format!("unknown field {name}")))
}

pub fn string(parent: &Value, pointer: &str) -> Result<String, String> {
    let text = parent.pointer(pointer).and_then(Value::as_str).filter(|text| !text.trim().is_empty());
    text.map(String::from).ok_or_else(|| format!("{pointer} must be a non-empty string"))
}

pub fn optional_list<'a>(parent: &'a Value, name: &str) -> Result<&'a [Value], String> {
    if parent.get(name).is_none() { Ok(&[]) } else { list(parent, name) }
}

pub fn list<'a>(parent: &'a Value, name: &str) -> Result<&'a [Value], String> {
    let items = parent[name].as_array().filter(|items| !items.is_empty());
    items.map(Vec::as_slice).ok_or_else(|| format!("{name} must be a non-empty array"))
}

pub fn object_text(parent: &Value, name: &str) -> Result<String, String> {
    require(parent[name].is_object(), &format!("{name} must be an object"))?;
    Ok(parent[name].to_string())
}

pub fn object_schema(schema: &Value) -> Result<(), String> {
    let plain = ["anyOf", "oneOf", "allOf"].iter().all(|combinator| schema.get(combinator).is_none());
    require(
        plain && schema["type"] == "object" && schema["properties"].is_object(),
        "parameters must be a plain object",
    )
}

pub fn image(media_type: &str, data: &str) -> Result<(), String> {
    require(["image/jpeg", "image/png", "image/webp"].contains(&media_type), "unsupported image type")?;
    require(STANDARD.decode(data).is_ok(), "an image must be base64")
}

/// Opaque state that only the same input gives again.
pub fn seal(covered: impl AsRef<[u8]>) -> String {
    STANDARD.encode(Sha256::digest(covered))
}

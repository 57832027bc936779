//! Reading a document, and following its references.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use crate::names::shorten;

/// A document that is sent as an object has the same limit.
const MAX_DEPTH: usize = 64;
const MAX_REFERENCE_BYTES: usize = 512;
const MAX_CHAINED_REFERENCES: usize = 16;

pub fn parse(text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str(text) {
        Ok(document) => Ok(document),
        // YAML may start with a brace too, but such a text was more likely meant as JSON.
        Err(error) if text.trim_start().starts_with('{') => yaml(text).or(Err(format!("is not valid JSON: {error}"))),
        Err(_) => yaml(text).map_err(|error| format!("is not valid YAML: {}", shorten(&error.to_string(), 300))),
    }
}

fn yaml(text: &str) -> Result<Value, serde_saphyr::Error> {
    // Aliases may repeat parts of the text, but only in proportion to it.
    let nodes = text.len() + 100_000;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: nodes,
            max_events: 2 * nodes,
            max_total_scalar_bytes: 8 * nodes,
            max_depth: MAX_DEPTH,
            enforce_alias_anchor_ratio: false,
        },
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        // As in YAML 1.2, which OpenAPI names: `NO` is Norway, and `0800` keeps its zero.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options)
}

pub fn referent<'a>(root: &'a Value, reference: &str) -> Result<&'a Value, String> {
    let fault = |cause: &str| format!("$ref \"{}\" {cause}", shorten(reference, 200));
    let pointer = reference.strip_prefix('#').ok_or_else(|| fault("is in another file: bundle the document first"))?;
    let pointer = Some(pointer).filter(|pointer| pointer.len() <= MAX_REFERENCE_BYTES);
    let found = pointer.and_then(|pointer| root.pointer(&percent_decode_str(pointer).decode_utf8_lossy()));
    found.ok_or_else(|| fault("points to nothing"))
}

/// The object itself, or the one that it refers to.
pub fn resolve<'a>(root: &'a Value, mut object: &'a Value) -> Result<&'a Value, String> {
    for _ in 0..MAX_CHAINED_REFERENCES {
        match object["$ref"].as_str() {
            Some(reference) => object = referent(root, reference)?,
            None => return Ok(object),
        }
    }
    Err("a $ref leads only to other $refs".into())
}

/// Empty for anything but a list.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Empty for anything but an object.
pub fn fields(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field))
}

//! Looking into a document, and following its references.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::names::shorten;

const MAX_REFERENCE_BYTES: usize = 512;
const MAX_CHAINED_REFERENCES: usize = 16;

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

//! What all of Meta's webhooks have in common.

use serde_json::Value;

use super::json;

/// Ids are opaque, but one that overflowed a database index would fail its whole batch.
const MAX_ID_BYTES: usize = 1024;
/// As many as Meta batches.
const MOST_SCANNED: usize = 1000;
const MOST_ADDRESSEES: usize = 8;

/// Each value of a key, which is given in its quotes. A quote inside a JSON string is escaped, so only a key can match.
pub fn values_of<'a>(body: &'a [u8], key: &'static str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(body, key).take(MOST_SCANNED).filter_map(move |at| {
        let value = body.get(at + key.len()..)?.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
        let value = value.strip_prefix(b"\"").unwrap_or(value);
        let length = value.iter().take(MAX_ID_BYTES).position(|byte| b"\",} \r\n".contains(byte))?;
        std::str::from_utf8(value.get(..length)?).ok()
    })
}

pub fn first_few<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut ids = Vec::new();
    for id in all {
        ids.extend((ids.len() < MOST_ADDRESSEES && !ids.contains(&id)).then_some(id));
    }
    ids
}

pub fn id(value: &Value) -> Option<String> {
    json::text(value).filter(|id| id.len() <= MAX_ID_BYTES).map(str::to_owned)
}

//! Meta's webhook bodies as the updates that Recado acts on.

mod content;
mod directory;
mod updates;

use serde_json::Value;

use crate::Addressed;
use crate::whatsapp::json;

/// Ids are opaque, but one that overflowed a database index would fail its whole batch.
const MAX_ID_BYTES: usize = 1024;

/// Every change in the body, in order. An item that is unused or unusable yields no update and spoils no other.
pub fn parse(body: &[u8]) -> Result<Vec<Addressed>, String> {
    let envelope = json::parse(body).map_err(|error| format!("the body is not JSON: {error}"))?;
    let entries = envelope["entry"].as_array().ok_or("the body is not a WhatsApp webhook: it has no `entry` list")?;
    let changes = entries.iter().flat_map(|entry| json::items(&entry["changes"])).filter(|change| change.is_object());
    Ok(changes.map(read_change).collect())
}

/// A quote inside a JSON string is escaped, so only a key can match.
pub fn first_number(body: &[u8]) -> Option<&str> {
    const KEY: &[u8] = b"\"phone_number_id\"";
    let after = body.get(memchr::memmem::find(body, KEY)? + KEY.len()..)?;
    let value = after.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
    let value = value.strip_prefix(b"\"").unwrap_or(value);
    let length = value.iter().take(MAX_ID_BYTES).position(|byte| b"\",} \r\n".contains(byte))?;
    std::str::from_utf8(value.get(..length)?).ok()
}

fn read_change(change: &Value) -> Addressed {
    let value = &change["value"];
    Addressed {
        // Account and template events name no number.
        external_id: id(&value["metadata"]["phone_number_id"]),
        updates: updates::read(json::text(&change["field"]).unwrap_or("messages"), value),
    }
}

fn id(value: &Value) -> Option<String> {
    json::text(value).filter(|id| id.len() <= MAX_ID_BYTES).map(str::to_owned)
}

//! Meta's webhook bodies as the updates that Recado acts on.

mod account;
mod content;
mod directory;
mod standby;
mod updates;

use serde_json::Value;

use crate::Addressed;
use crate::whatsapp::json;

/// Ids are opaque, but one that overflowed a database index would fail its whole batch.
const MAX_ID_BYTES: usize = 1024;
pub const NUMBER_KEY: &str = "\"phone_number_id\"";
/// As many as Meta batches.
const MOST_SCANNED: usize = 1000;
const MOST_ADDRESSEES: usize = 8;

/// Every change in the body, in order. An item that is unused or unusable yields no update and spoils no other.
pub fn parse(body: &[u8]) -> Result<Vec<Addressed>, String> {
    let envelope = json::parse(body).map_err(|error| format!("the body is not JSON: {error}"))?;
    let entries = envelope["entry"].as_array().ok_or("the body is not a WhatsApp webhook: it has no `entry` list")?;
    let changes =
        entries.iter().flat_map(|entry| json::items(&entry["changes"]).iter().map(move |change| (entry, change)));
    Ok(changes.filter(|(_, change)| change.is_object()).map(|(entry, change)| read_change(entry, change)).collect())
}

/// Each value of a key, which is given in its quotes. A quote inside a JSON string is escaped, so only a key can match.
pub fn values_of<'a>(body: &'a [u8], key: &'static str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(body, key).take(MOST_SCANNED).filter_map(move |at| {
        let value = body.get(at + key.len()..)?.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
        let value = value.strip_prefix(b"\"").unwrap_or(value);
        let length = value.iter().take(MAX_ID_BYTES).position(|byte| b"\",} \r\n".contains(byte))?;
        std::str::from_utf8(value.get(..length)?).ok()
    })
}

/// An entry's `id` is its account's. A message's is not a number.
pub fn first_addressees(body: &[u8]) -> [Vec<&str>; 2] {
    [NUMBER_KEY, "\"id\""].map(|key| {
        let mut ids = Vec::new();
        for id in values_of(body, key).filter(|id| !id.starts_with("wamid.")) {
            ids.extend((ids.len() < MOST_ADDRESSEES && !ids.contains(&id)).then_some(id));
        }
        ids
    })
}

fn read_change(entry: &Value, change: &Value) -> Addressed {
    let value = &change["value"];
    Addressed {
        // Account and template events name no number, and a handover names it as its recipient.
        external_id: id(&value["metadata"]["phone_number_id"]).or(id(&value["recipient"]["phone_number_id"])),
        account_id: id(&entry["id"]),
        updates: updates::read(json::text(&change["field"]).unwrap_or("messages"), value),
    }
}

fn id(value: &Value) -> Option<String> {
    json::text(value).filter(|id| id.len() <= MAX_ID_BYTES).map(str::to_owned)
}

//! Meta's webhook bodies as the updates that Recado acts on.

mod account;
mod content;
mod directory;
mod standby;
mod updates;

use serde_json::Value;

use crate::Addressed;
use crate::meta::json;
use crate::meta::webhook::{first_few, id, values_of};

pub const NUMBER_KEY: &str = "\"phone_number_id\"";

/// Every change in the body, in order. An item that is unused or unusable yields no update and spoils no other.
pub fn parse(body: &[u8]) -> Result<Vec<Addressed>, String> {
    let envelope = json::parse(body).map_err(|error| format!("the body is not JSON: {error}"))?;
    let entries = envelope["entry"].as_array().ok_or("the body is not a WhatsApp webhook: it has no `entry` list")?;
    let changes =
        entries.iter().flat_map(|entry| json::items(&entry["changes"]).iter().map(move |change| (entry, change)));
    Ok(changes.filter(|(_, change)| change.is_object()).map(|(entry, change)| read_change(entry, change)).collect())
}

/// An entry's `id` is its account's. A message's is not a number.
pub fn first_addressees(body: &[u8]) -> [Vec<&str>; 2] {
    [NUMBER_KEY, "\"id\""].map(|key| first_few(values_of(body, key).filter(|id| !id.starts_with("wamid."))))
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

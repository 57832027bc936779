//! Meta's webhook bodies as the updates that Recado acts on.

mod content;
mod directory;
mod updates;

use serde_json::Value;

use crate::contact::Contact;
use crate::errors::Refusal;
use crate::json;

/// Stands in a [`Kind::Voice`] message's text until a transcript replaces it.
pub const UNTRANSCRIBED: &str = "[voice note, not transcribed]";
/// Ids are opaque, but one that overflowed a database index would fail its whole batch.
const MAX_ID_BYTES: usize = 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Whose secret must have signed the body. Account and template events name no number.
    pub phone_number_id: Option<String>,
    pub updates: Vec<Update>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Update {
    Message(Message),
    Status(Status),
    /// The same person under a new phone number or user id.
    ContactChanged {
        previous: Contact,
        current: Contact,
    },
    /// A customer's call, which reopens the 24-hour window.
    Call {
        contact: Contact,
        at: Option<i64>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    pub id: String,
    /// The customer, whoever wrote the message. It always has a key.
    pub contact: Contact,
    pub sender: Sender,
    /// When it was written, in milliseconds since the Unix epoch.
    pub at: Option<i64>,
    pub kind: Kind,
    /// What the model and the transcript show. Never empty.
    pub text: String,
    /// Only the words that the person wrote or chose, for the urgency screen and language detection.
    pub typed: String,
    /// The id of the message that this one quotes or reacts to.
    pub quotes: Option<String>,
    /// The id of the button or list row that was tapped.
    pub choice: Option<String>,
    /// Only for [`Kind::Voice`] and [`Kind::Image`].
    pub media_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Customer,
    /// Staff, writing from the WhatsApp Business app.
    Business,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// Anything else that deserves an answer.
    Text,
    /// Any audio.
    Voice,
    Image,
    Unreadable,
    /// Only the WhatsApp Business app can show it (error 131060).
    Withheld,
    /// For the transcript only: a reaction, a system notice or a call permission.
    Silent,
    /// From a history sync. It must not start a turn, mute a thread or open the window.
    Archive,
    /// The text is the whole new content.
    Edit {
        original: String,
    },
    Revoke {
        original: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub message_id: String,
    /// The send's `biz_opaque_callback_data`.
    pub entry_id: Option<String>,
    pub state: State,
    /// It may have no key.
    pub contact: Contact,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Sent,
    Delivered,
    Read,
    Failed(Refusal),
}

/// Every change in the body, in order. An item that is unused or unusable yields no update and spoils no other.
pub fn parse(body: &[u8]) -> Result<Vec<Change>, String> {
    let envelope = json::parse(body).map_err(|error| format!("the body is not JSON: {error}"))?;
    let entries = envelope["entry"].as_array().ok_or("the body is not a WhatsApp webhook: it has no `entry` list")?;
    let changes = entries.iter().flat_map(|entry| json::items(&entry["changes"])).filter(|change| change.is_object());
    Ok(changes.map(read_change).collect())
}

fn read_change(change: &Value) -> Change {
    let value = &change["value"];
    Change {
        phone_number_id: id(&value["metadata"]["phone_number_id"]),
        updates: updates::read(json::text(&change["field"]).unwrap_or("messages"), value),
    }
}

fn id(value: &Value) -> Option<String> {
    json::text(value).filter(|id| id.len() <= MAX_ID_BYTES).map(str::to_owned)
}

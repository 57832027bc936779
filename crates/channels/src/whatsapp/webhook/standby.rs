//! Conversation routing: while another app has a conversation, such as Meta's own agent, Recado gets only copies.

use recado_types::conversation::{EntryKind, Source};
use recado_types::incoming::{Arrival, ArrivalKind, Update};
use serde_json::{Value, json};

use super::directory::{Directory, identify};
use super::updates::{incoming, message, status};
use crate::meta::json::{items, text};

pub fn copies(value: &Value) -> Vec<Update> {
    let copies = value.get("standby").unwrap_or(value);
    let directory = &Directory::new(copies.get("contacts").unwrap_or(&value["contacts"]));
    let each = |list: &str| items(&copies[list]).iter();
    let mut updates: Vec<_> = each("messages")
        .flat_map(|item| incoming(item, directory))
        .chain(each("message_echoes").filter_map(|item| echo(item, directory)))
        .chain(each("statuses").filter_map(status))
        .collect();
    for update in &mut updates {
        if let Update::Message(arrival) = update {
            arrival.standby = true;
        }
    }
    updates
}

/// It holds the request that the other app made, under an id and a time of its own.
fn echo(item: &Value, directory: &Directory) -> Option<Update> {
    let mut sent = item.get("message").unwrap_or(item).as_object()?.clone();
    sent.extend(["id", "timestamp"].map(|field| (field.to_owned(), item[field].clone())));
    let sent = Value::Object(sent);
    let contact = directory.addressee(&sent).or_else(|| directory.find(&Value::Null, &sent["recipient"]))?;
    let mut arrival = message(&sent, contact, Source::HumanCoexistence)?;
    if arrival.kind == ArrivalKind::New(EntryKind::Unreadable) {
        let words = text(&sent["interactive"]["body"]["text"]).map(str::to_owned);
        arrival.text = words.or(text(&sent["template"]["name"]).map(|name| format!("[template: {name}]")))?;
    }
    if arrival.kind != ArrivalKind::New(EntryKind::Silent) {
        arrival.kind = ArrivalKind::New(EntryKind::Automatic);
    }
    Some(Update::Message(arrival))
}

/// `control_passed` goes to the new owner, and `control_taken` to the last.
pub fn handover(value: &Value) -> Option<Update> {
    let is_ours = value.get("control_passed").map(|_| true).or(value.get("control_taken").map(|_| false))?;
    let contact = identify(&value["sender"]["phone_number"], &value["sender"]["user_id"])?;
    let who = contact.phone.as_ref().or(contact.user_id.as_ref())?;
    let id = format!("handover.{is_ours}.{who}.{}", text(&value["timestamp"]).unwrap_or_default());
    let body = if is_ours { "another app passed this conversation on" } else { "another app took this conversation" };
    let notice = json!({ "id": id, "timestamp": value["timestamp"], "type": "system", "system": { "body": body } });
    let arrival = message(&notice, contact, Source::Customer)?;
    Some(Update::Message(Arrival { kind: ArrivalKind::Handover(is_ours), ..arrival }))
}

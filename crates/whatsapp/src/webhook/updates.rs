//! The updates in one change, by its `field`.

use serde_json::Value;

use super::directory::{Directory, identify};
use super::{Kind, Message, Sender, State, Status, Update, content, id};
use crate::contact::{self, Contact};
use crate::errors::Refusal;
use crate::json::{items, text};

/// The last second of the year 9999, past which a time cannot be written in RFC 3339.
const MAX_SECONDS: i64 = 253_402_300_799;

pub fn read(field: &str, value: &Value) -> Vec<Update> {
    let directory = &Directory::new(&value["contacts"]);
    let each = |list: &str| items(&value[list]).iter();
    match field {
        "messages" => each("messages")
            .flat_map(|item| incoming(item, directory))
            .chain(each("statuses").filter_map(|item| status(item, directory)))
            .collect(),
        "smb_message_echoes" => {
            each("message_echoes").filter_map(|item| echo(item, directory)).map(Update::Message).collect()
        }
        "history" => history(value, directory).map(archived).collect(),
        "calls" => each("calls").filter_map(|item| call(item, directory)).collect(),
        "user_id_update" => each("user_id_update").filter_map(user_id_update).collect(),
        _ => Vec::new(),
    }
}

fn message(item: &Value, contact: Contact, sender: Sender) -> Option<Message> {
    if text(&item["group_id"]).is_some() {
        return None;
    }
    let id = id(&item["id"])?;
    let content::Content { kind, text, typed, quotes, choice, media_id } = content::read(item);
    Some(Message { id, contact, sender, at: time(item), kind, text, typed, quotes, choice, media_id })
}

/// A change of number comes first, so that its notice lands in the thread under the new one.
fn incoming(item: &Value, directory: &Directory) -> impl Iterator<Item = Update> + use<> {
    let change = changed_number(item);
    let contact = change.as_ref().map(|(_, current)| current.clone()).or_else(|| directory.sender(item));
    let message = contact.and_then(|contact| message(item, contact, Sender::Customer));
    let change = change.map(|(previous, current)| Update::ContactChanged { previous, current });
    change.into_iter().chain(message.map(Update::Message))
}

fn changed_number(item: &Value) -> Option<(Contact, Contact)> {
    let system = &item["system"];
    if !matches!(text(&system["type"])?, "user_changed_number" | "customer_changed_number" | "user_changed_user_id") {
        return None;
    }
    let previous = identify(&item["from"], either(&system["previous_user_id"], &item["from_user_id"]))?;
    let current = identify(either(&system["wa_id"], &system["new_wa_id"]), &system["user_id"])?;
    Some((previous, current))
}

fn user_id_update(item: &Value) -> Option<Update> {
    Some(Update::ContactChanged {
        previous: identify(&Value::Null, &item["user_id"]["previous"])?,
        current: identify(&item["wa_id"], &item["user_id"]["current"])?,
    })
}

fn echo(item: &Value, directory: &Directory) -> Option<Message> {
    message(item, directory.addressee(item)?, Sender::Business)
}

fn history<'a>(value: &'a Value, directory: &'a Directory) -> impl Iterator<Item = Message> {
    let threads = items(&value["history"]).iter().flat_map(|chunk| items(&chunk["threads"]));
    let business = text(&value["metadata"]["display_phone_number"]).and_then(contact::key);
    let files = items(&value["messages"]).iter().filter_map(move |item| {
        if business.is_some() && text(&item["from"]).and_then(contact::key) == business {
            echo(item, directory)
        } else {
            message(item, directory.sender(item)?, Sender::Customer)
        }
    });
    let echoed_files = items(&value["message_echoes"]).iter().filter_map(|item| echo(item, directory));
    threads.flat_map(|thread| past_thread(thread, directory)).chain(files).chain(echoed_files)
}

fn past_thread(thread: &Value, directory: &Directory) -> Vec<Message> {
    let context = &thread["context"];
    let Some(customer) = directory.find(either(&thread["id"], &context["wa_id"]), &context["user_id"]) else {
        return Vec::new();
    };
    let keys = customer.keys();
    let read = |item: &Value| {
        let author = identify(&item["from"], &item["from_user_id"]).unwrap_or_default();
        let by_customer = author.keys().iter().any(|key| keys.contains(key));
        message(item, customer.clone(), if by_customer { Sender::Customer } else { Sender::Business })
    };
    items(&thread["messages"]).iter().filter_map(read).collect()
}

fn archived(message: Message) -> Update {
    Update::Message(Message { kind: Kind::Archive, choice: None, media_id: None, ..message })
}

fn status(item: &Value, directory: &Directory) -> Option<Update> {
    if item["recipient_type"] == "group" {
        return None;
    }
    let state = match text(&item["status"])? {
        "sent" => State::Sent,
        "delivered" => State::Delivered,
        "read" | "played" => State::Read,
        "failed" => State::Failed(Refusal::read(&item["errors"][0], None)),
        _ => return None,
    };
    Some(Update::Status(Status {
        message_id: id(&item["id"])?,
        entry_id: id(&item["biz_opaque_callback_data"]),
        state,
        contact: directory.find(&item["recipient_id"], &item["recipient_user_id"]).unwrap_or_default(),
    }))
}

fn call(item: &Value, directory: &Directory) -> Option<Update> {
    let contact = directory.sender(item).filter(|_| item["direction"] == "USER_INITIATED")?;
    Some(Update::Call { contact, at: time(item) })
}

fn time(item: &Value) -> Option<i64> {
    let seconds: i64 = text(&item["timestamp"])?.trim().split('.').next()?.parse().ok()?;
    (1..=MAX_SECONDS).contains(&seconds).then(|| seconds * 1000)
}

fn either<'a>(preferred: &'a Value, otherwise: &'a Value) -> &'a Value {
    if text(preferred).is_some() { preferred } else { otherwise }
}

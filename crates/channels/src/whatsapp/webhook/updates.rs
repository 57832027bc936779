//! The updates in one change, by its `field`.

use recado_types::conversation::{Contact, EntryKind, Source};
use recado_types::incoming::{
    Arrival, ArrivalKind, Call, ContactChange, Pricing, Reported, Screening, StatusReport, Update,
};
use serde_json::Value;

use super::directory::{Directory, identify};
use super::{account, content, id, standby};
use crate::meta::json::{items, text};
use crate::whatsapp::contact;
use crate::whatsapp::errors;
use crate::whatsapp::send::read_callback_data;

/// The last second of the year 9999, past which a time cannot be written in RFC 3339.
const MAX_SECONDS: i64 = 253_402_300_799;
const MAX_CATEGORY: usize = 64;

pub fn read(field: &str, value: &Value) -> Vec<Update> {
    let directory = &Directory::new(&value["contacts"]);
    let each = |list: &str| items(&value[list]).iter();
    match field {
        "messages" => each("messages")
            .flat_map(|item| incoming(item, directory))
            .chain(each("statuses").filter_map(status))
            .collect(),
        "smb_message_echoes" => {
            each("message_echoes").filter_map(|item| echo(item, directory)).map(Update::Message).collect()
        }
        "history" => history(value, directory).map(archived).collect(),
        "calls" => each("calls").filter_map(|item| call(item, directory)).collect(),
        "standby" => standby::copies(value),
        "messaging_handovers" => standby::handover(value).into_iter().collect(),
        "user_preferences" => {
            each("user_preferences").filter_map(|item| account::preference(item, directory)).collect()
        }
        "message_template_status_update" | "template_category_update" => account::template(value).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// `contact` is the customer, whoever wrote it.
pub fn message(item: &Value, contact: Contact, source: Source) -> Option<Arrival> {
    if text(&item["group_id"]).is_some() {
        return None;
    }
    let content::Content { kind, text, typed, quotes, choice, tap, media_id, attachment } = content::read(item);
    let (kind, words) = match (kind, source) {
        (kind, Source::Customer) => (kind, typed),
        (ArrivalKind::Withheld, _) => (ArrivalKind::New(EntryKind::Unreadable), String::new()),
        (kind, _) => (kind, String::new()),
    };
    let (channel_message_id, written_at) = (Some(id(&item["id"])?), time(item));
    let screening = Screening { words, urgency: None, language: None, consent: None };
    Some(Arrival {
        channel_message_id,
        contact,
        source,
        kind,
        text,
        screening,
        quotes,
        choice,
        tap,
        standby: false,
        media_id,
        attachment,
        written_at,
    })
}

/// A change of number comes first, so that its notice lands in the thread under the new one.
pub fn incoming(item: &Value, directory: &Directory) -> impl Iterator<Item = Update> + use<> {
    let change = changed_number(item);
    let contact = change.as_ref().map(|(_, current)| current.clone()).or_else(|| directory.sender(item));
    let contact = contact.map(|contact| Contact { phone: contact.phone.or_else(|| shared_phone(item)), ..contact });
    let message = contact.and_then(|contact| message(item, contact, Source::Customer));
    let change = change.map(|(previous, current)| contact_changed(item, previous, current));
    change.into_iter().chain(message.map(Update::Message))
}

/// The answer to a request for their number is the one card that WhatsApp vouches for.
fn shared_phone(item: &Value) -> Option<String> {
    let card = items(&item["contacts"]).iter().find(|card| card["origin"] == "contact_request")?;
    let is_forwarded = item["context"]["forwarded"] == true || item["context"]["frequently_forwarded"] == true;
    contact::international_digits(text(&card["phones"][0]["wa_id"]).filter(|_| !is_forwarded)?)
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

fn contact_changed(item: &Value, previous: Contact, current: Contact) -> Update {
    Update::ContactChanged(ContactChange { id: identity(item), previous, current })
}

/// An item with no id is known by all that it says.
fn identity(item: &Value) -> String {
    id(&item["id"]).unwrap_or_else(|| item.to_string())
}

fn echo(item: &Value, directory: &Directory) -> Option<Arrival> {
    message(item, directory.addressee(item)?, Source::HumanCoexistence)
}

fn history<'a>(value: &'a Value, directory: &'a Directory) -> impl Iterator<Item = Arrival> {
    let threads = items(&value["history"]).iter().flat_map(|chunk| items(&chunk["threads"]));
    let business = text(&value["metadata"]["display_phone_number"]).and_then(contact::key);
    let files = items(&value["messages"]).iter().filter_map(move |item| {
        if business.is_some() && text(&item["from"]).and_then(contact::key) == business {
            echo(item, directory)
        } else {
            message(item, directory.sender(item)?, Source::Customer)
        }
    });
    let echoed_files = items(&value["message_echoes"]).iter().filter_map(|item| echo(item, directory));
    threads.flat_map(|thread| past_thread(thread, directory)).chain(files).chain(echoed_files)
}

fn past_thread(thread: &Value, directory: &Directory) -> Vec<Arrival> {
    let context = &thread["context"];
    let Some(customer) = directory.find(either(&thread["id"], &context["wa_id"]), &context["user_id"]) else {
        return Vec::new();
    };
    let keys = contact::keys(&customer);
    let read = |item: &Value| {
        let author = identify(&item["from"], &item["from_user_id"]).unwrap_or(Contact::UNKNOWN);
        let by_customer = contact::keys(&author).iter().any(|key| keys.contains(key));
        message(item, customer.clone(), if by_customer { Source::Customer } else { Source::HumanCoexistence })
    };
    items(&thread["messages"]).iter().filter_map(read).collect()
}

/// It must not start a turn, mute a thread or open the window.
fn archived(mut message: Arrival) -> Update {
    message.screening.words.clear();
    Update::Message(Arrival {
        kind: ArrivalKind::New(EntryKind::Archive),
        choice: None,
        tap: None,
        media_id: None,
        attachment: None,
        ..message
    })
}

pub fn status(item: &Value) -> Option<Update> {
    if item["recipient_type"] == "group" {
        return None;
    }
    let reported = match text(&item["status"])? {
        "sent" => Reported::Sent,
        "delivered" => Reported::Delivered,
        "read" | "played" => Reported::Read,
        "failed" => Reported::Failed(errors::read(&item["errors"][0], None)),
        _ => return None,
    };
    let attempt = id(&item["biz_opaque_callback_data"]).as_deref().map(read_callback_data);
    let pricing = pricing(&item["pricing"]).filter(|_| matches!(reported, Reported::Delivered | Reported::Read));
    Some(Update::Status(StatusReport { channel_message_id: id(&item["id"])?, attempt, reported, pricing }))
}

/// `billable` is to be retired, so it counts only where there is no `type`.
fn pricing(pricing: &Value) -> Option<Pricing> {
    let category = text(&pricing["category"]).filter(|category| category.len() <= MAX_CATEGORY)?.to_ascii_lowercase();
    let kind = text(&pricing["type"]);
    let is_exempt = matches!(text(&pricing["subtype"]), Some("free_tier" | "paid_exempt"));
    Some(Pricing {
        is_charged: !is_exempt && kind.map_or(pricing["billable"] == true, |kind| kind == "regular"),
        uses_allowance: category == "service" && kind != Some("free_entry_point"),
        category,
    })
}

fn call(item: &Value, directory: &Directory) -> Option<Update> {
    let contact = directory.sender(item).filter(|_| item["direction"] == "USER_INITIATED")?;
    Some(Update::Call(Call { id: identity(item), contact, at: time(item) }))
}

pub fn time(item: &Value) -> Option<i64> {
    let seconds: i64 = text(&item["timestamp"])?.trim().split('.').next()?.parse().ok()?;
    (1..=MAX_SECONDS).contains(&seconds).then(|| seconds * 1000)
}

fn either<'a>(preferred: &'a Value, otherwise: &'a Value) -> &'a Value {
    if text(preferred).is_some() { preferred } else { otherwise }
}

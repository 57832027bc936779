//! A page's or an account's webhook, as the updates that Recado acts on.

use recado_types::Named;
use recado_types::common::Timestamp;
use recado_types::conversation::{Attachment, Contact, EntryKind, FileKind, Source};
use recado_types::incoming::{Arrival, ArrivalKind, Reported, StatusReport, Update};
use serde_json::Value;

use crate::meta::json::{self, integer, items, text};
use crate::meta::webhook::id;
use crate::text::length::clip;
use crate::{Addressed, CHOICE_PREFIX};

const LONGEST_URL: usize = 4096;
const LONGEST_NAME: usize = 200;
const MOST_ATTACHMENTS: usize = 30;

/// An event that is unused or unusable yields no update and spoils no other.
pub fn parse(object: &str, body: &[u8]) -> Result<Vec<Addressed>, String> {
    let envelope = json::parse(body).map_err(|error| format!("the body is not JSON: {error}"))?;
    let entries = envelope["entry"].as_array().filter(|_| envelope["object"] == object);
    let entries = entries
        .ok_or_else(|| format!("this address takes webhooks whose `object` is `{object}`, with an `entry` list"))?;
    let read = |entry: &Value| {
        let updates = items(&entry["messaging"])
            .iter()
            .flat_map(|event| statuses(event).chain(arrivals(event).into_iter().map(Update::Message)));
        Some(Addressed { external_id: Some(id(&entry["id"])?), account_id: None, updates: updates.collect() })
    };
    Ok(entries.iter().filter_map(read).collect())
}

fn statuses(event: &Value) -> impl Iterator<Item = Update> {
    let delivered = items(&event["delivery"]["mids"]).iter().map(|mid| (mid, Reported::Delivered));
    delivered.chain([(&event["read"]["mid"], Reported::Read)]).filter_map(|(mid, reported)| {
        Some(Update::Status(StatusReport { channel_message_id: id(mid)?, attempt: None, reported, pricing: None }))
    })
}

/// One for a message's words, and one for each of its files.
fn arrivals(event: &Value) -> Vec<Arrival> {
    let is_echo = event["message"]["is_echo"] == true;
    let Some(user_id) = id(&event[if is_echo { "recipient" } else { "sender" }]["id"]) else { return Vec::new() };
    let written_at = integer::<Timestamp>(&event["timestamp"]).filter(|at| *at > 0);
    let (source, contact) = (
        if is_echo { Source::HumanCoexistence } else { Source::Customer },
        Contact { user_id: Some(user_id), ..Contact::UNKNOWN },
    );
    let blank = Arrival { source, written_at, ..Arrival::new(contact, None, String::new()) };
    let Some((mid, mut parts)) = contents(event, &blank) else { return Vec::new() };
    for (part, place) in parts.iter_mut().zip(0..) {
        part.channel_message_id = Some(if place == 0 { mid.clone() } else { format!("{mid}#{place}") });
        if is_echo {
            part.screening.words.clear();
        }
    }
    parts
}

/// With what a redelivery would be known by.
fn contents(event: &Value, blank: &Arrival) -> Option<(String, Vec<Arrival>)> {
    let [message, postback, edit] = ["message", "postback", "message_edit"].map(|name| &event[name]);
    let words = |words: &str| {
        let mut arrival = Arrival { text: words.to_owned(), ..blank.clone() };
        arrival.screening.words = words.to_owned();
        arrival
    };
    let described = |kind, text: &str| Arrival { kind, text: text.to_owned(), ..blank.clone() };
    if let Some(title) = text(&postback["title"]).or(text(&postback["payload"])) {
        let mid = id(&postback["mid"]).unwrap_or_else(|| format!("{} {}", event["sender"]["id"], event["timestamp"]));
        return Some((mid, vec![words(title)]));
    } else if let Some((mid, text)) = id(&edit["mid"]).zip(text(&edit["text"])) {
        return Some((
            format!("{mid} edit {}", edit["num_edit"]),
            vec![Arrival { kind: ArrivalKind::Edit(mid), ..words(text) }],
        ));
    }
    let mid = id(&message["mid"])?;
    if message["is_deleted"] == true {
        return Some((format!("{mid} deleted"), vec![described(ArrivalKind::Revoke(mid), "[deleted a message]")]));
    }
    // A button's title may have been cut short.
    let choice = id(&message["quick_reply"]["payload"]);
    let label =
        choice.as_deref().and_then(|choice| choice.strip_prefix(CHOICE_PREFIX)).filter(|label| !label.is_empty());
    let typed = label.or(text(&message["text"])).map(words).map(|arrival| Arrival {
        choice,
        quotes: id(&message["reply_to"]["mid"]),
        ..arrival
    });
    let files = items(&message["attachments"]).iter().take(MOST_ATTACHMENTS).map(|file| attached(file, blank));
    let mut parts = Vec::from_iter(typed.into_iter().chain(files));
    if parts.is_empty() {
        parts.push(described(ArrivalKind::New(EntryKind::Unreadable), "[a message that could not be read]"));
    }
    Some((mid, parts))
}

fn attached(file: &Value, blank: &Arrival) -> Arrival {
    let (payload, named) = (&file["payload"], text(&file["type"]).unwrap_or("attachment"));
    let url = text(&payload["url"]).filter(|url| url.len() <= LONGEST_URL);
    let filename = url.and_then(|url| url.split('?').next()?.rsplit('/').next()).filter(|_| named == "file");
    let filename = filename.map(|name| clip(name, LONGEST_NAME));
    let (entry_kind, text, kind) = match (named, &filename) {
        _ if !payload["sticker_id"].is_null() => (EntryKind::Text, "[sticker]".into(), None),
        ("image", _) => (EntryKind::Image, "[image]".into(), Some(FileKind::Image)),
        ("audio", _) => (EntryKind::Voice, "[voice note, not transcribed]".into(), Some(FileKind::Audio)),
        (_, Some(name)) => (EntryKind::Text, format!("[document: {name}]"), Some(FileKind::Document)),
        _ => (EntryKind::Text, format!("[{}]", clip(named, LONGEST_NAME)), FileKind::from_name(named)),
    };
    let mime =
        filename.as_ref().filter(|name| name.to_lowercase().ends_with(".pdf")).map(|_| "application/pdf".to_owned());
    let (attachment, media_id) =
        kind.map(|kind| Attachment { kind, filename, mime }).zip(url.map(str::to_owned)).unzip();
    Arrival { kind: ArrivalKind::New(entry_kind), text, attachment, media_id, ..blank.clone() }
}

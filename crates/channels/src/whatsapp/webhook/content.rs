//! What each type of message becomes for the model and the transcript.

use recado_types::conversation::EntryKind::{Image, Silent, Text, Unreadable, Voice};
use recado_types::conversation::{Attachment, FileKind};
use recado_types::incoming::ArrivalKind::{self, Edit, New, Revoke, Withheld};
use recado_types::incoming::Tap;
use serde_json::Value;

use super::id;
use crate::CHOICE_PREFIX;
use crate::meta::json::{self, items, text};
use crate::text::length::clip;
use crate::whatsapp::template::OWN_PAYLOAD;

const UNREADABLE: &str = "[a message that could not be read]";
/// Stands in until a transcript replaces it.
const UNTRANSCRIBED: &str = "[voice note, not transcribed]";
/// Only the WhatsApp Business app can show the message.
const WITHHELD_CODE: i64 = 131060;
/// What people do to a message or a chat. WhatsApp gives no content for these, and they ask nothing.
const GESTURES: [&str; 4] = ["pin", "keep_in_chat", "poll_update", "reaction"];
const MAX_AD_TEXT: usize = 300;
const MAX_FILENAME: usize = 240;

pub struct Content {
    pub kind: ArrivalKind,
    pub text: String,
    /// Only the words that the person wrote or chose, for the urgency screen and language detection.
    pub typed: String,
    pub quotes: Option<String>,
    pub choice: Option<String>,
    pub tap: Option<Tap>,
    pub media_id: Option<String>,
    pub attachment: Option<Attachment>,
}

impl Content {
    /// Our description of something, followed by any words that came with it.
    fn new(kind: ArrivalKind, description: &str, words: Option<&str>) -> Self {
        let text = join([Some(description), words], " ");
        Self {
            kind,
            text,
            typed: words.unwrap_or_default().to_owned(),
            quotes: None,
            choice: None,
            tap: None,
            media_id: None,
            attachment: None,
        }
    }

    fn words(words: &str) -> Self {
        Self::new(New(Text), "", Some(words))
    }

    fn with_file(self, kind: FileKind, file: &Value) -> Self {
        let (media_id, filename) = (id(&file["id"]), text(&file["filename"]).map(|name| clip(name, MAX_FILENAME)));
        let mime = text(&file["mime_type"]).map(|mime| clip(mime, MAX_FILENAME).to_ascii_lowercase());
        Self { attachment: media_id.is_some().then_some(Attachment { kind, filename, mime }), media_id, ..self }
    }
}

pub fn read(message: &Value) -> Content {
    let content = by_type(message).unwrap_or_else(|| unreadable(message));
    let context = &message["context"];
    let product = &context["referred_product"];
    let forwarded = context["forwarded"] == true || context["frequently_forwarded"] == true;
    let prefixes = [
        forwarded.then(|| "[forwarded]".to_owned()),
        message["referral"].is_object().then(|| ad(&message["referral"])),
        product.is_object().then(|| tag("about product", [text(&product["product_retailer_id"])])),
    ];
    // A product enquiry's `context.id` names no message.
    let quoted = id(&context["id"]).filter(|_| !product.is_object());
    Content {
        text: join(prefixes.iter().map(Option::as_deref).chain([Some(content.text.as_str())]), " "),
        quotes: content.quotes.or(quoted),
        ..content
    }
}

fn by_type(message: &Value) -> Option<Content> {
    let kind = text(&message["type"])?;
    let body = &message[kind];
    let caption = text(&body["caption"]);
    let described = || Content::new(New(Text), &tag(kind, [text(&body["filename"])]), caption);
    Some(match kind {
        "text" => Content::words(text(&body["body"]).or(text(body))?),
        "button" => tapped(text(&body["text"]), text(&body["payload"]))?,
        "interactive" => interactive(body)?,
        "audio" => Content::new(New(Voice), UNTRANSCRIBED, None).with_file(FileKind::Audio, body),
        "image" => Content::new(New(Image), "[image]", caption).with_file(FileKind::Image, body),
        "video" => described().with_file(FileKind::Video, body),
        "document" => described().with_file(FileKind::Document, body),
        "sticker" => described().with_file(FileKind::Image, body),
        "media_placeholder" => Content::new(New(Text), "[media]", None),
        "location" => location(body)?,
        "contacts" => contact_cards(items(body))?,
        "order" => order(body),
        "request_welcome" => Content::new(New(Text), "[opened the chat]", None),
        "reaction" => reaction(body),
        "system" => Content::new(New(Silent), &tag("system", [text(&body["body"])]), None),
        "edit" => {
            let kind = Edit(id(&body["original_message_id"])?);
            Content { kind, media_id: None, attachment: None, ..read(&body["message"]) }
        }
        "revoke" => Content::new(Revoke(id(&body["original_message_id"])?), "[deleted a message]", None),
        _ => {
            let gesture = text(&body["type"]).filter(|_| kind == "unsupported").unwrap_or(kind);
            GESTURES.contains(&gesture).then(|| Content::new(New(Silent), &tag(gesture, []), None))?
        }
    })
}

/// A template's button. Its payload says which booking the tap is about.
fn tapped(label: Option<&str>, payload: Option<&str>) -> Option<Content> {
    let (words, entry_id) = (label.or(payload)?, payload.and_then(|payload| payload.strip_prefix(OWN_PAYLOAD)));
    let payload = payload.filter(|payload| *payload != words && entry_id.is_none());
    let text = join([Some(words), payload.map(|payload| tag("button payload", [Some(payload)])).as_deref()], " ");
    Some(Content { text, tap: Some(Tap { entry_id: entry_id.map(str::to_owned) }), ..Content::words(words) })
}

fn unreadable(message: &Value) -> Content {
    let withheld = items(&message["errors"]).iter().any(|error| json::integer(&error["code"]) == Some(WITHHELD_CODE));
    Content::new(if withheld { Withheld } else { New(Unreadable) }, UNREADABLE, None)
}

fn interactive(interactive: &Value) -> Option<Content> {
    let part = |name: &str| Some(&interactive[name]).filter(|part| part.is_object());
    if let Some(permission) = part("call_permission_reply") {
        return Some(Content::new(New(Silent), &tag("call permission", [text(&permission["response"])]), None));
    }
    if let Some(reply) = part("nfm_reply") {
        return form(&reply["response_json"]);
    }
    let reply = part("button_reply").or(part("list_reply"))?;
    if let Some(label) = text(&reply["id"]).and_then(|id| id.strip_prefix(CHOICE_PREFIX)) {
        return Some(Content { choice: id(&reply["id"]), ..Content::words(label) });
    }
    let title = text(&reply["title"]).or(text(&reply["id"]))?;
    let text = join([Some(title), text(&reply["description"])], ": ");
    Some(Content { text, choice: id(&reply["id"]), ..Content::words(title) })
}

fn form(response: &Value) -> Option<Content> {
    let response = match response {
        Value::String(encoded) => json::parse(encoded.as_bytes()).ok()?,
        other => other.clone(),
    };
    let fields = || response.as_object().into_iter().flatten().filter(|(name, _)| *name != "flow_token");
    let lines = fields().map(|(name, value)| match value {
        Value::String(answer) => format!("\n{name}: {answer}"),
        other => format!("\n{name}: {other}"),
    });
    let answers = fields().flat_map(|(_, value)| [value].into_iter().chain(items(value))).map(Value::as_str);
    let text = format!("[form]{}", lines.collect::<String>());
    Some(Content { text, ..Content::words(&join(answers, "\n")) })
}

fn location(place: &Value) -> Option<Content> {
    let details = ["name", "address", "latitude", "longitude"].map(|field| text(&place[field]));
    details.iter().any(Option::is_some).then(|| Content::new(New(Text), &tag("location", details), None))
}

fn contact_cards(cards: &[Value]) -> Option<Content> {
    let describe = |card: &Value| {
        let name = text(&card["name"]["formatted_name"]).or(text(&card["name"]["first_name"]));
        let phones = items(&card["phones"]).iter().map(|phone| text(&phone["phone"]).or(text(&phone["wa_id"])));
        tag("contact", [name].into_iter().chain(phones))
    };
    let lines: Vec<_> = cards.iter().map(describe).collect();
    (!lines.is_empty()).then(|| Content::new(New(Text), &lines.join("\n"), None))
}

fn order(order: &Value) -> Content {
    let describe = |item: &Value| {
        let product = join([text(&item["quantity"]), text(&item["product_retailer_id"])], " × ");
        let price = join([text(&item["item_price"]), text(&item["currency"])], " ");
        join([Some(product.as_str()), Some(price.as_str())], " at ")
    };
    let lines: Vec<_> = items(&order["product_items"]).iter().map(describe).collect();
    let note = text(&order["text"]);
    let text = join([Some("[order]"), Some(lines.join("\n").as_str()), note], "\n");
    Content { text, ..Content::words(note.unwrap_or_default()) }
}

fn reaction(reaction: &Value) -> Content {
    let description = match text(&reaction["emoji"]) {
        Some(emoji) => tag("reaction", [Some(emoji)]),
        None => "[reaction removed]".to_owned(),
    };
    Content { quotes: id(&reaction["message_id"]), ..Content::new(New(Silent), &description, None) }
}

fn ad(referral: &Value) -> String {
    let copy = clip(&join([text(&referral["headline"]), text(&referral["body"])], ", "), MAX_AD_TEXT);
    tag("from an ad", [Some(copy.as_str()), text(&referral["source_url"])])
}

/// `[name: detail, detail]`, or `[name]` with no details.
fn tag<'a>(name: &str, details: impl IntoIterator<Item = Option<&'a str>>) -> String {
    format!("[{}]", join([Some(name), Some(join(details, ", ").as_str())], ": "))
}

fn join<'a>(parts: impl IntoIterator<Item = Option<&'a str>>, separator: &str) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

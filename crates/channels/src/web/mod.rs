//! A chat on the business's own site.

mod jwt;
pub mod visitor;

use recado_types::conversation::{Attachment, Contact, EntryKind, FileKind};
use recado_types::incoming::{Arrival, ArrivalKind};
use recado_types::one_line;
use serde_json::{Value, json};

use crate::settings::{ANY_ORIGIN, BUDGET_PERCENT, Config, FROM_ALL, FROM_EACH, Form, Setting, optional};
use crate::text::length::clip;
use crate::text::markup::{self, Style};
use crate::whatsapp::file_types;
use crate::{Channel, Delivery, Rules, Strangers};

const ALLOWED_ORIGINS: Setting = optional("allowed_origins", Form::Origins);
pub const TITLE: Setting = optional("title", Form::Line);
const COLOR: Setting = optional("color", Form::Color);
const GREETING: Setting = optional("greeting", Form::Text);
const LANGUAGE: Setting = optional("language", Form::Language);
const CALL_BUTTON: Setting = optional("call_button", Form::Flag);
const IDENTITY_SECRET: Setting = optional("identity_secret", Form::SigningKey);

const USUAL_COLOR: &str = "#0b7a5f";
const LONGEST_FILENAME: usize = 200;
/// The name that each is checked under, whatever the visitor calls it.
const UPLOADS: [(&str, FileKind); 2] = [("a.png", FileKind::Image), ("a.pdf", FileKind::Document)];

pub static RULES: Rules = Rules {
    rich_kinds: &[EntryKind::Menu, EntryKind::Choices, EntryKind::File],
    longest_caption: 4000,
    delivery: Delivery::Fetched,
    strangers: Some(Strangers { from_each: 20, from_all: 120 }),
    settings: &[
        ALLOWED_ORIGINS,
        TITLE,
        COLOR,
        GREETING,
        LANGUAGE,
        CALL_BUTTON,
        IDENTITY_SECRET,
        BUDGET_PERCENT,
        FROM_EACH,
        FROM_ALL,
    ],
    ..Rules::PLAIN
};

pub struct Web;

impl Channel for Web {
    fn render(&self, markdown: &str) -> Vec<String> {
        vec![markup::convert(markdown, Style::Plain)]
    }

    fn file_kind(&self, filename: &str) -> FileKind {
        file_types::kind_by_name(filename)
    }
}

pub fn allowed_origins(config: &Config) -> impl Iterator<Item = &str> {
    config.get(ALLOWED_ORIGINS.name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

pub fn allows(config: &Config, origin: &str) -> bool {
    allowed_origins(config).any(|allowed| allowed == origin || allowed == ANY_ORIGIN)
}

/// All that the widget is told. Anyone can read it.
pub fn widget_settings(config: &Config, name: &str, chat_url: &str) -> Value {
    json!({
        "chatUrl": chat_url,
        "title": TITLE.text(config).unwrap_or(name),
        "color": COLOR.text(config).unwrap_or(USUAL_COLOR),
        "greeting": GREETING.text(config),
        "language": LANGUAGE.text(config),
        "callButton": CALL_BUTTON.flag(config).unwrap_or(true),
    })
}

/// A visitor's file as a message, and its media type. `None` unless it is a JPEG, a PNG or a PDF.
pub fn upload(contact: Contact, id: String, filename: &str, bytes: &[u8]) -> Option<(Arrival, &'static str)> {
    let identify = |(name, kind)| Some((kind, file_types::identify(name, bytes).ok()?.1));
    let (kind, mime) = UPLOADS.into_iter().find_map(identify)?;
    let filename = clip(&one_line(filename), LONGEST_FILENAME);
    let (entry_kind, text) = match kind {
        FileKind::Image => (EntryKind::Image, format!("[image] {filename}")),
        _ => (EntryKind::Text, format!("[document: {filename}]")),
    };
    let arrival = Arrival {
        kind: ArrivalKind::New(entry_kind),
        text,
        media_id: Some(id.clone()),
        attachment: Some(Attachment { kind, filename: Some(filename), mime: Some(mime.to_owned()) }),
        ..Arrival::new(contact, Some(id), String::new())
    };
    Some((arrival, mime))
}

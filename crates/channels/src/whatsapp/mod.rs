//! The WhatsApp Cloud API.

pub mod account;
pub mod contact;
pub mod errors;
pub mod file_types;
pub mod format;
pub mod media;
pub mod send;
pub mod template;
pub mod webhook;

use http::HeaderMap;
use recado_types::conversation::{Contact, EntryKind, FileKind};
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Outgoing, SendOutcome};

use crate::meta::signature;
use crate::meta::webhook::values_of;
use crate::{Addressed, Channel, Delivery, Media, ReplyWindow, Request, Rules, Unasked};

pub(crate) const LONGEST_CAPTION: usize = 1024;
/// Replies that a number may send in a month before Meta charges for them.
pub const FREE_MESSAGES: u64 = 1000;
/// What Meta prices a message as.
pub const CATEGORIES: [&str; 8] = [
    "service",
    "utility",
    "marketing",
    "marketing_lite",
    "authentication",
    "authentication-international",
    "referral_conversion",
    "general_purpose_ai",
];
/// Meta's limits for a number, inbound messages included.
pub const MESSAGES_PER_SECOND: u32 = 80;
pub const MESSAGES_PER_SECOND_WITH_APP: u32 = 20;

pub static RULES: Rules = Rules {
    contact_key: contact::key,
    reply_window: Some(ReplyWindow {
        length: 24 * 60 * 60 * 1000,
        closed: "WhatsApp's 24-hour window is closed for this contact, so free text cannot be sent: use a template",
        missed: (131047, "the 24-hour window closed before it could be sent"),
    }),
    longest_text: 4096,
    rich_kinds: &[
        EntryKind::Template,
        EntryKind::Menu,
        EntryKind::Choices,
        EntryKind::File,
        EntryKind::Location,
        EntryKind::LocationRequest,
        EntryKind::PhoneRequest,
    ],
    longest_caption: LONGEST_CAPTION,
    template: template::fill,
    receipts: true,
    delivery: Delivery::Sent,
    unasked: Unasked::Sent,
    is_found_by_phone: true,
    ..Rules::PLAIN
};

pub struct WhatsApp;

impl Channel for WhatsApp {
    fn contact(&self, typed: &str) -> Option<Contact> {
        contact::typed(typed)
    }

    fn split(&self, text: &str) -> Vec<String> {
        format::split(text)
    }

    fn render(&self, markdown: &str) -> Vec<String> {
        format::render(markdown)
    }

    fn file_kind(&self, filename: &str) -> FileKind {
        file_types::kind_by_name(filename)
    }

    fn signature<'a>(&self, headers: &'a HeaderMap) -> Result<&'a str, String> {
        signature::header(headers)
    }

    fn addressee<'a>(&self, body: &'a [u8]) -> Option<&'a str> {
        values_of(body, webhook::NUMBER_KEY).next()
    }

    fn addressees<'a>(&self, body: &'a [u8]) -> [Vec<&'a str>; 2] {
        webhook::first_addressees(body)
    }

    fn may_hold_statuses(&self, body: &[u8]) -> bool {
        memchr::memmem::find(body, b"\"statuses\"").is_some()
    }

    fn verify(&self, secret: &str, body: &[u8], header: &str) -> bool {
        signature::verify(secret, body, header)
    }

    fn parse(&self, body: &[u8]) -> Result<Vec<Addressed>, String> {
        webhook::parse(body)
    }

    fn send(&self, Outgoing { attempt, to, respelled, text, rich, access }: &Outgoing) -> Result<Request, String> {
        let content = send::Content::of(text, rich.as_ref());
        let respelled = to.phone.as_deref().filter(|_| *respelled).and_then(contact::other_spelling);
        let to = Contact { phone: respelled.or_else(|| to.phone.clone()), ..to.clone() };
        send::message(access, &to, &content, &send::callback_data(&attempt.entry_id, attempt.number))
    }

    fn outcome(&self, status: u16, body: &[u8]) -> SendOutcome {
        send::outcome(status, body)
    }

    fn show_typing(&self, access: &ChannelAccess, _to: &Contact, message_id: &str) -> Result<Request, String> {
        send::read_receipt(access, message_id, true)
    }

    fn find_media(&self, access: &ChannelAccess, media_id: &str) -> Result<Request, String> {
        media::lookup(access, media_id)
    }

    fn locate_media(&self, access: &ChannelAccess, body: &[u8]) -> Result<(Media, Request), String> {
        let found = media::location(body)?;
        media::download(access, &found).map(|request| (found, request))
    }
}

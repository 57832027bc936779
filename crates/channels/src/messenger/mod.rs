//! A Facebook page's messages. Instagram's have the same formats, so both are a [`Platform`].

mod send;
mod webhook;

use http::HeaderMap;
use recado_types::conversation::{Contact, EntryKind};
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Outgoing, SendOutcome};
use url::Url;

use crate::meta::webhook::{first_few, values_of};
use crate::meta::{graph, signature};
use crate::settings::{Form, Setting, optional, required};
use crate::text::markup::{self, Style};
use crate::text::{self, Limit};
use crate::{Addressed, Channel, Media, ReplyWindow, Request, Rules};

pub const ACCESS_TOKEN: Setting = required("access_token", Form::Secret);
pub const APP_SECRET: Setting = required("app_secret", Form::Secret);
pub const VERIFY_TOKEN: Setting = required("verify_token", Form::Secret);
const ID_KEY: &str = "\"id\"";

pub(crate) const SHARED_RULES: Rules = Rules {
    reply_window: Some(ReplyWindow {
        length: 24 * 60 * 60 * 1000,
        closed: "Meta's 24-hour window is closed for this contact, so nothing can be sent until they write again",
        missed: (10, "the 24-hour window closed before it could be sent"),
    }),
    rich_kinds: &[EntryKind::Menu, EntryKind::Choices],
    receipts: true,
    echoes_sends: true,
    ..Rules::PLAIN
};

pub static RULES: Rules = Rules {
    longest_text: 2000,
    settings: &[
        required("page_id", Form::ExternalId),
        ACCESS_TOKEN,
        APP_SECRET,
        VERIFY_TOKEN,
        optional("api_base_url", Form::ApiUrl("https://graph.facebook.com/v25.0")),
    ],
    ..SHARED_RULES
};

pub(crate) trait Platform: Sync {
    /// What its webhooks have as `object`.
    const OBJECT: &'static str;
    const LIMIT: Limit;

    /// The path segment before `messages`.
    fn sender(access: &ChannelAccess) -> &str;
}

pub struct Messenger;

impl Platform for Messenger {
    const OBJECT: &'static str = "page";
    const LIMIT: Limit = Limit::Units(RULES.longest_text);

    fn sender(_: &ChannelAccess) -> &str {
        "me"
    }
}

impl<P: Platform> Channel for P {
    fn split(&self, text: &str) -> Vec<String> {
        text::split(text, P::LIMIT)
    }

    fn render(&self, markdown: &str) -> Vec<String> {
        self.split(&markup::convert(markdown, Style::Plain))
    }

    fn signature<'a>(&self, headers: &'a HeaderMap) -> Result<&'a str, String> {
        signature::header(headers)
    }

    fn addressee<'a>(&self, body: &'a [u8]) -> Option<&'a str> {
        values_of(body, ID_KEY).next()
    }

    fn addressees<'a>(&self, body: &'a [u8]) -> [Vec<&'a str>; 2] {
        [first_few(values_of(body, ID_KEY)), Vec::new()]
    }

    fn verify(&self, secret: &str, body: &[u8], header: &str) -> bool {
        signature::verify(secret, body, header)
    }

    fn parse(&self, body: &[u8]) -> Result<Vec<Addressed>, String> {
        webhook::parse(P::OBJECT, body)
    }

    fn send(&self, outgoing: &Outgoing) -> Result<Request, String> {
        send::message::<P>(outgoing)
    }

    fn outcome(&self, status: u16, body: &[u8]) -> SendOutcome {
        send::outcome(status, body)
    }

    fn show_typing(&self, access: &ChannelAccess, to: &Contact, _message_id: &str) -> Result<Request, String> {
        send::typing::<P>(access, to)
    }

    /// The address holds its own signature, so no token goes with it.
    fn media_at(&self, media_id: &str) -> Option<(Media, Request)> {
        let request = graph::get_unauthorized(&Url::parse(media_id).ok()?).ok()?;
        Some((Media { url: media_id.to_owned(), mime: String::new(), size: None }, request))
    }
}

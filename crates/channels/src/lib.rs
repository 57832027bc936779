//! The ways that customers reach an agent. A channel is a module with its [`Rules`] and its [`Channel`], and its name
//! in `channels!`. Nothing here does I/O or reads a clock.

use http::HeaderMap;
use recado_types::common::{FieldError, Timestamp};
use recado_types::conversation::{Contact, EntryKind, Utterance};
use recado_types::incoming::Update;
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Outgoing, SendOutcome};
use serde_json::Value;

pub mod chat;
pub mod whatsapp;

pub use whatsapp::signature::same_token;

/// Rules and formats are looked up apart, so that the store, which needs only rules, links no vendor's formats.
macro_rules! channels {
    ($($kind:ident = $module:ident),+ $(,)?) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub enum Kind { #[default] $($kind),+ }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$kind),+];

            /// As it is stored.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($module)),+ }
            }

            pub fn rules(self) -> &'static Rules {
                match self { $(Self::$kind => &$module::RULES),+ }
            }

            pub fn channel(self) -> &'static dyn Channel {
                match self { $(Self::$kind => &$module::$kind),+ }
            }
        }
    };
}

channels! { WhatsApp = whatsapp, Chat = chat }

impl Kind {
    /// Only names that `name` gave are ever stored or passed on.
    pub fn named(name: &str) -> Self {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).unwrap_or_default()
    }

    /// The keys that a contact is found by, the phone's first.
    pub fn keys(self, contact: &Contact) -> Vec<String> {
        contact.phone.iter().chain(&contact.user_id).filter_map(|typed| (self.rules().contact_key)(typed)).collect()
    }
}

pub struct Rules {
    /// What all spellings of one contact have in common. It is for comparing, never for addressing.
    pub contact_key: fn(&str) -> Option<String>,
    pub reply_window: Option<ReplyWindow>,
    /// In UTF-16 units.
    pub longest_text: usize,
    /// Any other kind is sent as its text.
    pub rich_kinds: &'static [EntryKind],
    /// It reports later what became of a send.
    pub receipts: bool,
    /// Replies go back in the caller's own request, all at once. So nothing is queued, announced or long retried.
    pub caller_waits: bool,
}

/// Only a template may be sent once the customer has been silent this long.
pub struct ReplyWindow {
    pub length: Timestamp,
    /// Why free text is not accepted.
    pub closed: &'static str,
    /// The error of a send that was accepted in time, and left too late.
    pub missed: (i64, &'static str),
}

pub type Request = http::Request<Vec<u8>>;

/// The part of a webhook that is for one number or account.
#[derive(Debug, PartialEq)]
pub struct Addressed {
    pub external_id: Option<String>,
    pub updates: Vec<Update>,
}

/// Where a customer's file is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Media {
    pub url: String,
    /// Lower case and without parameters, such as `audio/ogg`.
    pub mime: String,
    /// As the channel states it, which may be wrong.
    pub size: Option<u64>,
}

/// A vendor's formats. A channel leaves out what it does not have.
pub trait Channel: Sync {
    /// Reads what a tenant typed.
    fn contact(&self, typed: &str) -> Option<Contact>;

    /// A text in the channel's own markup, as the messages that it will take.
    fn split(&self, text: &str) -> Vec<String>;

    /// As `split`, for a model's Markdown.
    fn render(&self, markdown: &str) -> Vec<String> {
        self.split(markdown)
    }

    fn template(&self, _template: &Value) -> Result<Utterance, Vec<FieldError>> {
        Err(vec![FieldError::new("template", "cannot be sent on this channel")])
    }

    /// A webhook's signature, or why it has none.
    fn signature<'a>(&self, _headers: &'a HeaderMap) -> Result<&'a str, String> {
        lacks("webhooks")
    }

    /// The first number or account that a webhook names, found without parsing it: nobody has vouched for it yet.
    fn addressee<'a>(&self, _body: &'a [u8]) -> Option<&'a str> {
        None
    }

    /// A guess, also made without parsing.
    fn may_hold_statuses(&self, _body: &[u8]) -> bool {
        false
    }

    fn verify(&self, _secret: &str, _body: &[u8], _signature: &str) -> bool {
        false
    }

    /// Arrivals come with their words, and not yet screened.
    fn parse(&self, _body: &[u8]) -> Result<Vec<Addressed>, String> {
        lacks("webhooks")
    }

    fn send(&self, _outgoing: &Outgoing) -> Result<Request, String> {
        lacks("API")
    }

    /// Reads the answer to `send`.
    fn outcome(&self, _status: u16, _body: &[u8]) -> SendOutcome {
        SendOutcome::Unknown
    }

    /// Marks a message as read, and shows that a reply is being written.
    fn show_typing(&self, _access: &ChannelAccess, _message_id: &str) -> Result<Request, String> {
        lacks("read receipts")
    }

    fn find_media(&self, _access: &ChannelAccess, _media_id: &str) -> Result<Request, String> {
        lacks("files")
    }

    /// Reads the answer to `find_media`, and gives the request that downloads the file.
    fn locate_media(&self, _access: &ChannelAccess, _body: &[u8]) -> Result<(Media, Request), String> {
        lacks("files")
    }

    /// A request that succeeds only if the credentials work.
    fn probe(&self, _access: &ChannelAccess) -> Result<Request, String> {
        lacks("API")
    }

    /// Reads a failed `probe`: whether the credentials are at fault, and why, in words that are not the vendor's.
    fn blame(&self, status: u16, _body: &[u8]) -> (bool, String) {
        (false, format!("HTTP {status}"))
    }
}

fn lacks<T>(what: &str) -> Result<T, String> {
    Err(format!("this channel has no {what}"))
}

/// What all spellings of a business's WhatsApp number have in common.
pub fn number_key(number: &str) -> Result<String, FieldError> {
    let key = (Kind::WhatsApp.rules().contact_key)(number).filter(|key| key.bytes().all(|byte| byte.is_ascii_digit()));
    key.ok_or_else(|| {
        FieldError::new("number", "must be a phone number with its country code, such as +54 9 11 5555-0100")
    })
}

/// The same for the `contact` of a binding.
pub fn bound_contact_key(contact: &str) -> Result<String, FieldError> {
    let key = (Kind::WhatsApp.rules().contact_key)(contact);
    key.ok_or_else(|| FieldError::new("contact", "must be a phone number with its country code, or a WhatsApp user id"))
}

//! The ways that customers reach an agent. A channel is a module with its [`Rules`] and its [`Channel`], and its name
//! in `channels!`. Nothing here does I/O or reads a clock.

use http::HeaderMap;
use recado_types::common::{FieldError, Timestamp};
use recado_types::conversation::{Contact, EntryKind, FileKind, Utterance};
use recado_types::incoming::Update;
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Outgoing, SendOutcome, Template};
use serde_json::Value;

pub mod call;
pub mod chat;
pub mod instagram;
pub mod messenger;
pub mod meta;
pub mod settings;
mod text;
pub mod twilio_voice;
pub mod voice;
pub mod web;
pub mod whatsapp;

pub use meta::signature::same_token;
pub use text::speech::speakable;

/// Rules and formats are looked up apart, so that the store, which needs only rules, links no vendor's formats.
macro_rules! channels {
    ($($kind:ident = $module:ident),+ $(,)?) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub enum Kind { #[default] $($kind),+ }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),+];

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

channels! {
    WhatsApp = whatsapp,
    Chat = chat,
    Web = web,
    Voice = voice,
    TwilioVoice = twilio_voice,
    Messenger = messenger,
    Instagram = instagram,
}

impl Kind {
    /// Only names that `name` gave are ever stored or passed on.
    pub fn named(name: &str) -> Self {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).unwrap_or_default()
    }

    /// The keys that a contact is found by, the phone's first.
    pub fn keys(self, contact: &Contact) -> Vec<String> {
        let phone = contact.phone.iter().filter(|_| self.rules().is_found_by_phone);
        phone.chain(&contact.user_id).filter_map(|typed| (self.rules().contact_key)(typed)).collect()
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
    /// The most that can go with a file or above buttons, in the same units.
    pub longest_caption: usize,
    /// Checks a tenant's template message. The store fills in reminders, so this is here and not in [`Channel`].
    pub template: fn(&Value, Catalogue) -> Result<Filled, Vec<FieldError>>,
    /// It reports later what became of a send.
    pub receipts: bool,
    /// Its webhook repeats Recado's own sends among staff's, with nothing but their ids to tell them apart.
    pub echoes_sends: bool,
    pub delivery: Delivery,
    pub unasked: Unasked,
    /// Otherwise two people who share a phone number have a thread each.
    pub is_found_by_phone: bool,
    /// A call: a thread lasts as long as it does, and only the agent can be heard on it.
    pub is_spoken: bool,
    /// Present if anyone can write, with no account to answer for it.
    pub strangers: Option<Strangers>,
    /// What its `config` may hold. Empty for a kind that is not among a tenant's channels.
    pub settings: &'static [settings::Setting],
}

impl Rules {
    /// Text alone, to contacts whom the channel names.
    const PLAIN: Self = Self {
        contact_key: |id| Some(id.to_owned()),
        reply_window: None,
        longest_text: usize::MAX,
        rich_kinds: &[],
        longest_caption: 1024,
        template: |_, _| Err(vec![FieldError::new("template", "cannot be sent on this channel")]),
        receipts: false,
        echoes_sends: false,
        delivery: Delivery::Sent,
        unasked: Unasked::Never,
        is_found_by_phone: false,
        is_spoken: false,
        strangers: None,
        settings: &[],
    };
}

/// How a reply reaches the customer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delivery {
    /// From the outbox, through the channel's API.
    Sent,
    /// The customer reads the transcript.
    Fetched,
    /// In the customer's own request. So a turn is neither held back nor long retried.
    Awaited,
}

/// What becomes of reminders, follow-ups, and requests to stop them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unasked {
    Sent,
    /// A request is answered as if they were sent.
    Rehearsed,
    Never,
}

/// The messages a minute that are let in, unless the channel's `config` says otherwise.
#[derive(Debug, Clone, Copy)]
pub struct Strangers {
    pub from_each: u32,
    pub from_all: u32,
}

/// Only a template may be sent once the customer has been silent this long.
pub struct ReplyWindow {
    pub length: Timestamp,
    /// Why free text is not accepted.
    pub closed: &'static str,
    /// The error of a send that was accepted in time, and left too late.
    pub missed: (i64, &'static str),
}

/// Finds a number's template by its name and language.
pub type Catalogue<'a> = &'a dyn Fn(&str, &str) -> Option<Template>;

/// A template with its values.
#[derive(Debug, Clone, PartialEq)]
pub struct Filled {
    pub utterance: Utterance,
    /// The same, with buttons that say which message was tapped.
    pub traceable: Utterance,
    /// Without it, the values were not checked against anything, and the text is only a summary.
    pub known: Option<Template>,
}

impl Filled {
    pub fn is_marketing(&self) -> bool {
        self.known.as_ref().is_some_and(|known| known.category == "marketing")
    }

    /// Refuses one that the channel is known not to send.
    pub fn approved(self) -> Result<Self, Vec<FieldError>> {
        match self.known.as_ref().filter(|known| known.status != APPROVED) {
            Some(Template { status, .. }) => Err(vec![FieldError::new(
                "template.name",
                format!("is {status}, and only an approved one can be sent"),
            )]),
            None => Ok(self),
        }
    }
}

pub const APPROVED: &str = "approved";
/// Starts the id of an option that the model offered. The rest is its whole label.
pub const CHOICE_PREFIX: &str = "choice:";

pub type Request = http::Request<Vec<u8>>;

/// The part of a webhook that is for one number or account.
#[derive(Debug, PartialEq)]
pub struct Addressed {
    pub external_id: Option<String>,
    pub account_id: Option<String>,
    pub updates: Vec<Update>,
}

/// Where a customer's file is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Media {
    pub url: String,
    /// Lower case and without parameters, such as `audio/ogg`. Empty if only the download tells.
    pub mime: String,
    /// As the channel states it, which may be wrong.
    pub size: Option<u64>,
}

/// A vendor's formats. A channel leaves out what it does not have.
pub trait Channel: Sync {
    /// Reads what a tenant typed.
    fn contact(&self, typed: &str) -> Option<Contact> {
        Some(Contact { user_id: Some(typed.to_owned()), ..Contact::UNKNOWN })
    }

    /// A text in the channel's own markup, as the messages that it will take.
    fn split(&self, text: &str) -> Vec<String> {
        vec![text.to_owned()]
    }

    /// As `split`, for a model's Markdown.
    fn render(&self, markdown: &str) -> Vec<String> {
        self.split(markdown)
    }

    /// How a file of this name is sent.
    fn file_kind(&self, _filename: &str) -> FileKind {
        FileKind::Document
    }

    /// A webhook's signature, or why it has none.
    fn signature<'a>(&self, _headers: &'a HeaderMap) -> Result<&'a str, String> {
        lacks("webhooks")
    }

    /// The first number or account that a webhook names, found without parsing it: nobody has vouched for it yet.
    fn addressee<'a>(&self, _body: &'a [u8]) -> Option<&'a str> {
        None
    }

    /// As `addressee`: the first few numbers, and the first few of what may be accounts.
    fn addressees<'a>(&self, _body: &'a [u8]) -> [Vec<&'a str>; 2] {
        Default::default()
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
    fn show_typing(&self, _access: &ChannelAccess, _to: &Contact, _message_id: &str) -> Result<Request, String> {
        lacks("read receipts")
    }

    /// For a channel whose media id says where the file is. Any other has `find_media`.
    fn media_at(&self, _media_id: &str) -> Option<(Media, Request)> {
        None
    }

    fn find_media(&self, _access: &ChannelAccess, _media_id: &str) -> Result<Request, String> {
        lacks("files")
    }

    /// Reads the answer to `find_media`, and gives the request that downloads the file.
    fn locate_media(&self, _access: &ChannelAccess, _body: &[u8]) -> Result<(Media, Request), String> {
        lacks("files")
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

/// The digits of a number that a person gave. Without a `+` or `00` there is no telling its country.
pub fn given_phone(typed: &str) -> Option<String> {
    whatsapp::contact::international_digits(typed).filter(|_| typed.contains('+') || typed.trim().starts_with("00"))
}

/// Whom a tenant means by the `contact` that they typed.
pub fn typed_contact(contact: &str) -> Result<Contact, FieldError> {
    whatsapp::contact::typed(contact).ok_or_else(|| {
        FieldError::new("contact", "must be a phone number with its country code, or a business-scoped user id")
    })
}

/// As `number_key`, for the `contact` of a binding.
pub fn bound_contact_key(contact: &str) -> Result<String, FieldError> {
    let key = (Kind::WhatsApp.rules().contact_key)(contact);
    key.ok_or_else(|| FieldError::new("contact", "must be a phone number with its country code, or a WhatsApp user id"))
}

//! A tenant trying its agent through the API. It stands in for a WhatsApp customer, so it knows the same spellings.

use recado_types::common::FieldError;
use recado_types::conversation::{Contact, FileKind};

use crate::whatsapp::contact;
use crate::{Channel, Rules};

pub static RULES: Rules = Rules {
    contact_key: |typed| Some(contact::key(typed).unwrap_or_else(|| typed.to_owned())),
    reply_window: None,
    longest_text: usize::MAX,
    rich_kinds: &[],
    longest_caption: crate::whatsapp::LONGEST_CAPTION,
    template: |_, _| Err(vec![FieldError::new("template", "cannot be sent on this channel")]),
    receipts: false,
    caller_waits: true,
};

pub struct Chat;

impl Channel for Chat {
    /// Any text names a contact.
    fn contact(&self, typed: &str) -> Option<Contact> {
        let phone = contact::international_digits(typed);
        Some(Contact { user_id: phone.is_none().then(|| typed.to_owned()), phone, name: None })
    }

    fn file_kind(&self, filename: &str) -> FileKind {
        crate::whatsapp::file_types::kind_by_name(filename)
    }

    fn split(&self, text: &str) -> Vec<String> {
        vec![text.to_owned()]
    }
}

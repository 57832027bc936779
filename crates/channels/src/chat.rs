//! A tenant trying its agent through the API. It stands in for a WhatsApp customer, so it knows the same spellings.

use recado_types::conversation::{Contact, FileKind};

use crate::whatsapp::contact;
use crate::{Channel, Delivery, Rules, Unasked};

pub static RULES: Rules = Rules {
    contact_key: |typed| Some(contact::key(typed).unwrap_or_else(|| typed.to_owned())),
    longest_caption: crate::whatsapp::LONGEST_CAPTION,
    delivery: Delivery::Awaited,
    unasked: Unasked::Rehearsed,
    is_found_by_phone: true,
    ..Rules::PLAIN
};

pub struct Chat;

impl Channel for Chat {
    /// Any text names a contact.
    fn contact(&self, typed: &str) -> Option<Contact> {
        let phone = contact::international_digits(typed);
        Some(Contact { user_id: phone.is_none().then(|| typed.to_owned()), phone, ..Contact::UNKNOWN })
    }

    fn file_kind(&self, filename: &str) -> FileKind {
        crate::whatsapp::file_types::kind_by_name(filename)
    }
}

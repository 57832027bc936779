//! What to call a customer, of whom some channels know very little.

use recado_api::threads::{Contact, Thread};

use crate::lang::Lang;
use crate::medium::Medium;

/// Enough of an id to tell two strangers apart.
const TAIL_CHARS: usize = 4;

/// A test chat's contact is what its builder typed. A channel's whole id for a customer would tell staff nothing.
pub fn name(l: &Lang, thread: &Thread) -> String {
    let id = thread.contact.id.as_deref().unwrap_or_default();
    let tail: String = id.chars().skip(id.chars().count().saturating_sub(TAIL_CHARS)).collect();
    known_name(&thread.contact).unwrap_or_else(|| match Medium::of(thread) {
        Medium::TestChat if !id.is_empty() => id.into(),
        Medium::Web => format!("{} {tail}", l.t("Visitor", "Visitante")),
        Medium::Messenger | Medium::Instagram => format!("{} {tail}", l.t("Customer", "Cliente")),
        Medium::Call if thread.contact.claimed_phone.is_none() => l.t("Unknown caller", "Número desconocido").into(),
        _ => contact(l, &thread.contact),
    })
}

pub fn contact(l: &Lang, contact: &Contact) -> String {
    let claimed = || claimed_phone(contact).map(|phone| format!("{phone} ({})", unverified(l)));
    known_name(contact).or_else(claimed).unwrap_or_else(|| l.t("Unnamed customer", "Cliente sin nombre").into())
}

fn known_name(contact: &Contact) -> Option<String> {
    contact.name.clone().filter(|name| !name.trim().is_empty()).or_else(|| phone(contact))
}

pub fn phone(contact: &Contact) -> Option<String> {
    contact.phone.as_deref().map(international)
}

/// It may be someone else's, so it is never shown without [`unverified`].
pub fn claimed_phone(contact: &Contact) -> Option<String> {
    contact.claimed_phone.as_deref().map(international)
}

pub fn unverified(l: &Lang) -> &'static str {
    l.t("unverified", "sin verificar")
}

fn international(phone: &str) -> String {
    format!("+{}", phone.trim_start_matches('+'))
}

pub fn initials(thread: &Thread) -> String {
    let name = known_name(&thread.contact).unwrap_or_default();
    let letters = name.split_whitespace().filter_map(|word| word.chars().next().filter(|first| first.is_alphabetic()));
    Some(letters.take(2).collect::<String>().to_uppercase()).filter(|found| !found.is_empty()).unwrap_or("#".into())
}

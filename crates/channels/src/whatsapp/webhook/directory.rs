//! Matching an item to its change's `contacts`, by id and never by position.

use std::collections::HashMap;

use recado_types::conversation::Contact;
use serde_json::Value;

use crate::meta::json;
use crate::text::length;
use crate::whatsapp::contact;

const MAX_NAME: usize = 256;

pub struct Directory {
    by_key: HashMap<String, Contact>,
    only: Option<Contact>,
}

impl Directory {
    pub fn new(contacts: &Value) -> Self {
        let contacts: Vec<_> = json::items(contacts).iter().map(listed).collect();
        let keyed =
            contacts.iter().flat_map(|contact| contact::keys(contact).into_iter().map(|key| (key, contact.clone())));
        Self { by_key: keyed.collect(), only: contacts.first().filter(|_| contacts.len() == 1).cloned() }
    }

    /// The contact with these ids, plus the name and alias listed for it. None if neither id is usable.
    pub fn find(&self, phone: &Value, user_id: &Value) -> Option<Contact> {
        let named = identify(phone, user_id)?;
        let listed = contact::keys(&named)
            .iter()
            .rev()
            .find_map(|key| self.by_key.get(key))
            .cloned()
            .unwrap_or(Contact::UNKNOWN);
        Some(Contact {
            claimed_phone: None,
            phone: named.phone.or(listed.phone),
            user_id: named.user_id.or(listed.user_id),
            name: listed.name,
        })
    }

    /// An item that names no sender at all can only be from the change's one contact.
    pub fn sender(&self, item: &Value) -> Option<Contact> {
        let (phone, user_id) = (&item["from"], &item["from_user_id"]);
        match json::text(phone).or(json::text(user_id)) {
            Some(_) => self.find(phone, user_id),
            None => self.only.clone().filter(|contact| !contact::keys(contact).is_empty()),
        }
    }

    pub fn addressee(&self, item: &Value) -> Option<Contact> {
        self.find(&item["to"], &item["to_user_id"])
    }
}

/// A field meant for a phone may hold a user id instead.
pub fn identify(phone: &Value, user_id: &Value) -> Option<Contact> {
    let user_id = [user_id, phone].into_iter().filter_map(json::text).find_map(contact::user_id);
    let phone = json::text(phone).and_then(contact::international_digits);
    (phone.is_some() || user_id.is_some()).then_some(Contact { phone, user_id, ..Contact::UNKNOWN })
}

fn listed(entry: &Value) -> Contact {
    let name = json::text(&entry["profile"]["name"]).map(|name| length::clip(name.trim(), MAX_NAME));
    Contact { name, ..identify(&entry["wa_id"], &entry["user_id"]).unwrap_or(Contact::UNKNOWN) }
}

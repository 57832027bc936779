//! The values that every destination is given.

use recado_types::common::Language;
use recado_types::conversation::{Attention, Contact};
use recado_types::{ALERT_ARGUMENTS, Named, one_line};
use serde_json::{Map, Value, json};

use crate::titles::title;

/// A template's whole body may have 1,024 characters, and a push 4 KiB.
const TEXT_CHARS: usize = 400;
const NAME_CHARS: usize = 60;

pub struct Message<'a> {
    pub reason: Attention,
    pub contact: &'a Contact,
    pub text: &'a str,
    pub public_url: &'a str,
    /// Absent for a test, which leads to the inbox.
    pub thread_id: Option<&'a str>,
    pub is_test: bool,
    pub language: Language,
}

impl Message<'_> {
    /// In the order of [`ALERT_ARGUMENTS`].
    pub fn values(&self) -> [String; 5] {
        // A customer chooses their own name, and it may go into a subject line.
        let name = self.contact.name.as_deref().map(|name| one_line(&clip(name, NAME_CHARS)));
        let phone = self.contact.phone.as_ref().map(|phone| format!("+{}", phone.trim_start_matches('+')));
        // The mark says that it may be someone else's.
        let phone = phone.or_else(|| self.contact.claimed_phone.as_ref().map(|phone| format!("+{phone} (?)")));
        let address = phone.or_else(|| self.contact.user_id.as_deref().map(|id| one_line(&clip(id, NAME_CHARS))));
        let contact = Vec::from_iter(name.into_iter().chain(address)).join(" ");
        let link = format!("{}/portal/inbox/{}", self.public_url, self.thread_id.unwrap_or_default());
        [
            title(self.reason, self.is_test, self.language),
            self.reason.name().to_owned(),
            contact.trim().to_owned(),
            clip(self.text, TEXT_CHARS),
            link.trim_end_matches('/').to_owned(),
        ]
    }

    /// For a tool with this input schema. It gets `title` only by declaring it, and nothing that the schema forbids.
    pub fn arguments(&self, schema: &Value) -> Map<String, Value> {
        let takes = |name: &str| {
            schema["properties"].get(name).is_some() || name != "title" && schema["additionalProperties"] != false
        };
        let given = ALERT_ARGUMENTS.into_iter().zip(self.values()).filter(|(name, _)| takes(name));
        given.map(|(name, value)| (name.to_owned(), value.into())).collect()
    }

    /// What the portal's service worker shows.
    pub fn notification(&self) -> Vec<u8> {
        let [title, reason, contact, text, link] = self.values();
        let fields = json!({
            "title": title, "reason": reason, "contact": contact, "text": text, "link": link, "thread_id": self.thread_id,
        });
        fields.to_string().into_bytes()
    }
}

fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text.to_owned(),
    }
}

//! Changes that are about no conversation: a template's review, and a person's marketing setting.

use recado_types::incoming::{MarketingPreference, TemplateChange, Update};
use serde_json::Value;

use super::directory::Directory;
use super::id;
use super::updates::time;
use crate::APPROVED;
use crate::meta::json::text;
use crate::text::length::clip;
use crate::whatsapp::template::language_code;

const LONGEST_REASON: usize = 500;

pub fn template(value: &Value) -> Option<Update> {
    let lower = |field: &str| id(&value[field]).map(|word| word.to_ascii_lowercase());
    let status = lower("event").and_then(|event| match event.as_str() {
        "reinstated" | "unarchived" => Some(APPROVED.to_owned()),
        // It can be sent as before.
        "flagged" | "locked" => None,
        _ => Some(event),
    });
    let reasons = [&value["rejection_info"]["reason"], &value["other_info"]["description"], &value["reason"]];
    let reason = reasons.into_iter().find_map(text).filter(|reason| *reason != "NONE");
    let category = lower("new_category").or(lower("message_template_category"));
    Some(Update::Template(TemplateChange {
        id: id(&value["message_template_id"])?,
        name: id(&value["message_template_name"])?,
        language: language_code(text(&value["message_template_language"])?)?,
        status,
        category,
        reason: reason.map(|reason| clip(reason, LONGEST_REASON)),
    }))
}

pub fn preference(item: &Value, directory: &Directory) -> Option<Update> {
    let stops = match (text(&item["category"])?, text(&item["value"])?) {
        ("marketing_messages", "stop") => true,
        ("marketing_messages", "resume" | "signup") => false,
        _ => return None,
    };
    let contact = directory.find(&item["wa_id"], &item["user_id"])?;
    Some(Update::Marketing(MarketingPreference { id: item.to_string(), contact, stops, at: time(item) }))
}

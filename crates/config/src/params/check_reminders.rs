use recado_channels::Kind;
use recado_json::placeholders;
use serde_json::Value;

use super::check::check_wording;
use crate::Findings;
use crate::reminders::{FollowUp, QuietHours, Reminder};

const MOST_REMINDERS: usize = 5;
/// Ninety days.
const MOST_MINUTES_BEFORE: u64 = 129_600;
/// The reply window closes after a day.
const MOST_MINUTES_AFTER: u64 = 1380;

fn has_any(value: &Value, keys: [&str; 2]) -> bool {
    keys.iter().any(|key| value.get(key).is_some())
}

fn are_reminders(value: &Value) -> bool {
    let is_one = |item| has_any(item, ["before_minutes", "template"]);
    is_one(value) || value.as_array().is_some_and(|items| items.iter().any(is_one))
}

fn is_follow_up(value: &Value) -> bool {
    has_any(value, ["after_minutes", "text"])
}

pub fn reminders(findings: &mut Findings, value: &Value, params: &Value) {
    if value.as_array().is_some_and(Vec::is_empty) {
        return;
    } else if !are_reminders(value) {
        return findings.warn("params.reminders lists no `before_minutes` and `template`, so none is sent.".to_owned());
    }
    let Some(reminders) = findings.read::<Vec<Reminder>>("params.reminders", value) else { return };
    if reminders.len() > MOST_REMINDERS {
        return findings.refuse("params.reminders", format!("must list at most {MOST_REMINDERS}"));
    }
    if params["timezone"].is_null() {
        findings.refuse("params.timezone", "is required with reminders, for bookings' times and quiet hours");
    }
    for (place, Reminder { before_minutes, template }) in reminders.iter().enumerate() {
        let field = |name: &str| format!("params.reminders[{place}].{name}");
        findings.whole_number(&field("before_minutes"), &(*before_minutes).into(), 1..=MOST_MINUTES_BEFORE);
        if reminders[..place].iter().any(|other| other.before_minutes == *before_minutes) {
            findings.refuse(field("before_minutes"), "is the same as another reminder's");
        }
        let is_known = |name: &str| name.starts_with("receipt.") || matches!(name, "contact.name" | "contact.phone");
        let sample = |name: &str| is_known(name.split('|').next()?.trim()).then(|| "1".to_owned());
        let mut template = template.clone();
        if let Err(name) = placeholders::fill(&mut template, &sample) {
            let known = "{{contact.name}}, {{contact.phone}} and {{receipt.…}}";
            findings.refuse(field("template"), format!("has {{{{{name:.60}}}}}, and may use only {known}"));
        } else if let Err(errors) = (Kind::WhatsApp.rules().template)(&template, &|_, _| None) {
            errors.into_iter().for_each(|error| findings.refuse(field(&error.field), error.message));
        }
    }
}

pub fn follow_up(findings: &mut Findings, value: &Value, params: &Value) {
    if !is_follow_up(value) {
        return findings.warn("params.followUp has no `after_minutes` and `text`, so none is sent.".to_owned());
    }
    if let Some(FollowUp { after_minutes, text }) = findings.read("params.followUp", value) {
        findings.whole_number("params.followUp.after_minutes", &after_minutes.into(), 1..=MOST_MINUTES_AFTER);
        check_wording(findings, "params.followUp.text", &text);
    }
    if params["timezone"].is_null() {
        findings.warn("params.followUp keeps quiet hours in UTC, since params.timezone is not set.".to_owned());
    }
}

pub fn quiet_hours(findings: &mut Findings, value: &Value, params: &Value) {
    const SHAPE: &str = "a span such as \"21:00-08:00\", or false for none";
    if QuietHours::read(value).is_some() {
        return;
    }
    if are_reminders(&params["reminders"]) || is_follow_up(&params["followUp"]) {
        findings.refuse("params.quietHours", format!("must be {SHAPE}"));
    } else {
        findings.warn(format!("params.quietHours is not {SHAPE}, so it is not read as quiet hours."));
    }
}

//! The words that Recado puts to the model.

use std::fmt::Write;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use recado_domain::version::Route;
use recado_models::NOTE_EXPLANATION;
use recado_types::Named;
use recado_types::common::{Action, Timestamp};
use recado_types::plan::TurnPlan;
use recado_types::run::Brief;
use serde_json::{Map, Value};

use crate::Turn;

const RECEIPTS_SHOWN: usize = 5;
const RECEIPT_CHARS: usize = 400;

pub const UNPERCEIVED: &str =
    "You cannot see or hear part of what the customer just sent. If it matters, ask them to type it.";
pub const TOO_LONG: &str = "That reply was cut off and was not sent. Answer again, much more briefly.";

/// The part that is the same for every contact, so that vendors cache it.
pub fn system(plan: &TurnPlan, route: Option<&Route>) -> String {
    let mut prompt = plan.system_prompt.clone();
    let reglas: Map<String, Value> = serde_json::from_str(&plan.reglas).unwrap_or_default();
    if !reglas.is_empty() {
        prompt.push_str("\n\nRules of this business:");
        for (name, rule) in &reglas {
            _ = write!(prompt, "\n- {name}: {}", rule.as_str().map_or_else(|| rule.to_string(), str::to_owned));
        }
    }
    _ = write!(
        prompt,
        "\n\nSay that something was done only after a tool has reported success. To pass the conversation to a person, \
         call escalate_to_human. {NOTE_EXPLANATION}"
    );
    if let Some(route_prompt) = route.and_then(|route| route.prompt.as_ref()) {
        _ = write!(prompt, "\n\n{route_prompt}");
    }
    prompt
}

/// The part that changes with each turn.
pub fn context(now: &ZonedDateTime, brief: &Brief, memory: &Map<String, Value>) -> String {
    let zone = now.time_zone().iana_name().unwrap_or("UTC");
    let mut note = format!("It is {}, time zone {zone}.", now.strftime("%A %-d %B %Y, %H:%M (%Y-%m-%d, UTC%:z)"));
    // As JSON strings, since a customer chooses their own name.
    let contact = &brief.contact;
    for (label, value) in [("name", &contact.name), ("phone", &contact.phone)] {
        if let Some(value) = value {
            _ = write!(note, "\nCustomer's {label}: {}", Value::from(value.as_str()));
        }
    }
    if !memory.is_empty() {
        _ = write!(note, "\nKept from earlier tool results: {}", Value::Object(memory.clone()));
    }
    let receipts = &brief.knowledge.receipts;
    for receipt in receipts.iter().skip(receipts.len().saturating_sub(RECEIPTS_SHOWN)) {
        let clip = |text: &str| text.chars().take(RECEIPT_CHARS).collect::<String>();
        let when = in_zone(receipt.at, now.time_zone().clone()).strftime("%Y-%m-%d %H:%M").to_string();
        let (action, arguments, outcome) = (receipt.action.name(), clip(&receipt.arguments), clip(&receipt.outcome));
        _ = write!(note, "\nAlready {action} on {when} with {} {arguments}: {outcome}", receipt.tool);
    }
    note
}

pub fn resumption(question_stands: bool) -> &'static str {
    if question_stands {
        "Staff have looked at this conversation and given it back to you. Answer the customer's last message now. \
         Do not hand off again for anything above."
    } else {
        "Staff have dealt with everything above and given the conversation back to you. Do not hand off again for it."
    }
}

pub fn correction(unbacked: &[Action]) -> String {
    format!(
        "That reply was not sent. It says that something was {}, and no successful tool call shows that with those \
         details. Call the tool that does it, or tell the customer truthfully what has and has not happened.",
        unbacked.iter().map(|action| action.name()).collect::<Vec<_>>().join(" and "),
    )
}

fn in_zone(at: Timestamp, zone: TimeZone) -> ZonedDateTime {
    jiff::Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(zone)
}

impl Turn {
    /// The time that the model, the tools and the reply check all go by.
    pub(crate) fn local_time(&self, now: Timestamp) -> ZonedDateTime {
        let zone = self.params.timezone.as_deref().and_then(|name| TimeZone::get(name).ok());
        in_zone(
            self.brief.rehearsal.as_ref().and_then(|rehearsal| rehearsal.clock).unwrap_or(now),
            zone.unwrap_or(TimeZone::UTC),
        )
    }
}

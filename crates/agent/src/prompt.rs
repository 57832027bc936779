//! The words that Recado puts to the model.

use std::collections::BTreeSet;
use std::fmt::Write;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use recado_config::version::Route;
use recado_guardrails::reply::Verdict;
use recado_guardrails::writes::CONFIRMED_BY_STAFF;
use recado_models::NOTE_EXPLANATION;
use recado_types::Named;
use recado_types::common::{Action, Timestamp};
use recado_types::plan::TurnPlan;
use recado_types::run::{CallStatus, HeldCall, Knowledge, OpenQuestion, TurnInput};
use serde_json::{Map, Value};

use crate::Turn;

const RECEIPTS_SHOWN: usize = 5;
const RECEIPT_CHARS: usize = 400;
/// A reply may name one of these for another.
const MAKES_OR_CHANGES: [Action; 4] = [Action::Booked, Action::Rescheduled, Action::Registered, Action::Updated];

pub const UNPERCEIVED: &str =
    "You cannot see or hear part of what the customer just sent. If it matters, ask them to type it.";
pub const TOO_LONG: &str = "That reply was cut off and was not sent. Answer again, much more briefly.";
pub const THOUGHT_TOO_LONG: &str =
    "You ran out of room before you had written anything. Answer now, with little thought.";
pub const EMPTY_REPLY: &str = "Your reply was empty, and anything that you wrote beside a tool call was not sent, so the \
    customer has seen no answer. Write the whole reply now.";
pub const MALFORMED_CALL: &str = "Your last answer was not sent and no tool ran, since it held a tool call that was \
    malformed or written as text. Call tools only through the tool interface, and write only plain words to the customer.";
pub const TOO_MANY_CALLS: &str = "You made too many tool calls at once, so none ran. Make only a few.";

/// The part that is the same for every contact, so that vendors cache it. `sections` has the documents and the like.
pub fn system(plan: &TurnPlan, route: Option<&Route>, sections: &str) -> String {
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
        "{sections}\n\nSay that something was done only after a tool has reported success. Text beside a tool call is not \
         sent, so put all that the customer needs in your last message. To pass the conversation to a person, call \
         escalate_to_human. {NOTE_EXPLANATION}"
    );
    if let Some(route_prompt) = route.and_then(|route| route.prompt.as_ref()) {
        _ = write!(prompt, "\n\n{route_prompt}");
    }
    prompt
}

pub fn resumption(question_stands: bool) -> &'static str {
    if question_stands {
        "This conversation was paused, and has been given back to you. Answer the customer's last message now. \
         Do not hand off again for anything above."
    } else {
        "Staff have dealt with everything above and given the conversation back to you. Do not hand off again for it."
    }
}

/// It never advises a call for a kind of action that was done, or may have been.
pub fn correction(verdict: &Verdict, knowledge: &Knowledge) -> String {
    let mut note = String::from("That reply was not sent.");
    let unbacked = verdict.unbacked();
    let names = |actions: &[Action]| actions.iter().map(|action| action.name()).collect::<Vec<_>>().join(" and ");
    if !unbacked.is_empty() {
        _ = write!(
            note,
            " It says that something was {}, and nothing shows that with those details.",
            names(&unbacked)
        );
    }
    if let unclear @ [_, ..] = verdict.unclear().as_slice() {
        _ = write!(note, " It says that something was {}. Say so only if a result plainly shows it.", names(unclear));
    }
    if let wrong @ [_, ..] = verdict.contradicted().as_slice() {
        _ = write!(note, " These differ from what the business's records say: {}.", wrong.join("; "));
    }
    if let unsourced @ [_, ..] = verdict.unsourced().as_slice() {
        _ = write!(
            note,
            " These stand in no tool result, document or instruction: {}. Check them, and leave out any that you made up.",
            unsourced.join("; ")
        );
    }
    let standing = knowledge.writes.iter().filter(|write| write.status != CallStatus::Failed);
    let tools = knowledge.receipts.iter().map(|receipt| &receipt.tool).chain(standing.clone().map(|write| &write.tool));
    let tools: BTreeSet<_> = tools.map(String::as_str).collect();
    if !tools.is_empty() {
        let tools = Vec::from_iter(tools).join(", ");
        _ = write!(note, " What was already done or tried with {tools} stands, and must not be done again.");
    }
    let may_be_done = |claimed: &Action| {
        let is_it =
            |done: &Action| done == claimed || [done, claimed].iter().all(|action| MAKES_OR_CHANGES.contains(action));
        knowledge.receipts.iter().any(|receipt| is_it(&receipt.action))
            || standing.clone().any(|write| write.confirms.is_empty() || write.confirms.iter().any(is_it))
    };
    if unbacked.is_empty() || unbacked.iter().any(may_be_done) {
        note.push_str(" Go by the results that you have, and");
    } else {
        _ = write!(note, " If it should be {}, call the tool that does it. Otherwise", names(&unbacked));
    }
    note + " tell the customer truthfully what has and has not happened."
}

fn newest<T>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().skip(all.len().saturating_sub(RECEIPTS_SHOWN))
}

fn in_zone(at: Timestamp, zone: TimeZone) -> ZonedDateTime {
    jiff::Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(zone)
}

impl Turn {
    /// The part of the prompt that changes with each turn.
    pub(crate) fn context_note(&self, now: Timestamp) -> String {
        let (hours, now, TurnInput { contact, knowledge, .. }) =
            (self.hours_note(now), self.local_time(now), &self.input);
        let zone = now.time_zone().iana_name().unwrap_or("UTC");
        let mut note = format!("It is {}, time zone {zone}.", now.strftime("%A %-d %B %Y, %H:%M (%Y-%m-%d, UTC%:z)"));
        note += &hours;
        // As JSON strings, since a customer chooses their own name.
        for (label, value) in [("name", &contact.name), ("phone", &contact.phone)] {
            if let Some(value) = value {
                _ = write!(note, "\nCustomer's {label}: {}", Value::from(value.as_str()));
            }
        }
        note.extend([&self.identity_note(), self.transfer_note(now.timestamp().as_millisecond())]);
        if !self.memory.is_empty() {
            _ = write!(note, "\nKept from earlier tool results: {}", Value::Object(self.memory.clone()));
        }
        let clip = |text: &str| text.chars().take(RECEIPT_CHARS).collect::<String>();
        let when = |at| in_zone(at, now.time_zone().clone()).strftime("%Y-%m-%d %H:%M").to_string();
        for receipt in newest(&knowledge.receipts) {
            let (action, arguments, outcome) =
                (receipt.action.name(), clip(&receipt.arguments), clip(&receipt.outcome));
            _ = write!(note, "\nAlready {action} on {} with {} {arguments}: {outcome}", when(receipt.at), receipt.tool);
        }
        let without_receipt = knowledge.writes.iter().filter_map(|write| match write.status {
            CallStatus::Pending => Some(("Requested, and not known to be done", write)),
            CallStatus::Unknown => Some(("Outcome unknown until staff have checked", write)),
            CallStatus::Failed => Some(("Staff have checked that this did not happen", write)),
            _ => (write.confirms.is_empty() && write.outcome == CONFIRMED_BY_STAFF)
                .then_some(("Staff have checked that this happened", write)),
        });
        for (standing, write) in newest(&without_receipt.collect::<Vec<_>>()) {
            _ = write!(note, "\n{standing}: {} {}, as of {}", write.tool, clip(&write.arguments), when(write.at));
        }
        for HeldCall { write, .. } in &self.input.held_calls {
            _ = write!(note, "\nAwaits staff's approval, and is not done: {} {}", write.tool, clip(&write.arguments));
        }
        if self.input.has_asked {
            note += "\nStaff have not answered your question yet.";
        }
        if let Some(OpenQuestion { text, at }) = self.open_question() {
            let (when, text) = (when(*at), Value::from(text.as_str()));
            _ = write!(note, "\nThe customer may be answering your last message, of {when}: {text}");
        }
        note
    }

    /// It matters only for the first turn after a reset.
    pub(crate) fn open_question(&self) -> Option<&OpenQuestion> {
        self.input.knowledge.open_question.as_ref().filter(|_| self.input.history.is_empty())
    }

    /// The time that the model, the tools and the reply check all go by.
    pub(crate) fn local_time(&self, now: Timestamp) -> ZonedDateTime {
        in_zone(self.input.rehearsal.as_ref().and_then(|rehearsal| rehearsal.clock).unwrap_or(now), self.params.zone())
    }
}

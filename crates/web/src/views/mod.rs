//! Stored threads, runs, alerts and events as the API shows them.

mod alert;
mod run;
mod scheduled;
mod thread;

use recado_api::events::Event;
use recado_api::usage::Budget;
use recado_api::users::UserRole;
use recado_api::{Time, Usd};
use recado_store_client::threads::Actor;
use recado_store_client::{access, events, usage};
use recado_types::common::{Person, StoreError};
use serde_json::Value;

pub use alert::destination;
pub use run::{passage, run};
pub use scheduled::{opt_out, scheduled};
pub use thread::{approval, counts, entry, thread};

const LONGEST_REASON: usize = 1000;

pub fn person(Person { id, name }: Person) -> recado_api::users::Actor {
    recado_api::users::Actor { id, name }
}

pub fn user_role(role: access::UserRole) -> UserRole {
    match role {
        access::UserRole::Owner => UserRole::Owner,
        access::UserRole::Builder => UserRole::Builder,
        access::UserRole::Desk => UserRole::Desk,
    }
}

pub fn budget(budget: usage::Budget) -> Budget {
    Budget {
        day_spent_usd: Usd(budget.spent_today),
        day_limit_usd: Usd(budget.limits.day),
        month_spent_usd: Usd(budget.spent_this_month),
        month_limit_usd: Usd(budget.limits.month),
    }
}

pub fn event(event: events::Event) -> Event {
    let properties = serde_json::from_str(&event.properties).unwrap_or_default();
    Event {
        id: event.id,
        kind: event.kind,
        thread_id: event.thread_id,
        contact: event.contact.map(thread::contact),
        actor: event.actor.map(person),
        properties,
        test: event.test,
        created_at: Time(event.created_at),
    }
}

/// A model's arguments may not be JSON, and then they are shown as the text they are.
fn json_or_text(text: String) -> Value {
    if text.trim().is_empty() {
        return Value::Object(Default::default());
    }
    serde_json::from_str(&text).unwrap_or(Value::String(text))
}

/// Who acted on a thread and why, as its event will record.
pub fn actor(by: &crate::Actor, reason: Option<String>, seen: Option<u64>) -> Result<Actor, StoreError> {
    if reason.as_ref().is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
        return Err(StoreError::invalid("reason", format!("must be at most {LONGEST_REASON} characters")));
    }
    Ok(Actor { by: by.person(), reason, seen })
}

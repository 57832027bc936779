//! The `recado:types` WIT package as Rust, shared by the pure crates and by both sides of the store's boundary.
//!
//! The store keeps some of these records as JSON, so their field and case names are a stored format.

pub mod database;
pub mod money;
#[doc(hidden)]
pub mod names;

#[cfg(feature = "bindings")]
mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/types",
        world: "types",
        generate_unused_types: true,
        additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
        // These get their public spellings in `names`.
        additional_derives_ignore: [
            "language", "action", "provider-kind", "muted-reason", "muted-cause", "attention", "source",
            "delivery-status", "entry-kind", "run-status", "call-status", "file-kind", "approval-status", "alert-when",
            "alert-status",
            "scheduled-kind",
            "scheduled-status",
            "drop-reason",
            "opt-out-scope",
            "opt-out-source",
        ],
    });
}

#[cfg(feature = "bindings")]
pub use bindings::recado::types::{
    alerting, common, conversation, history, incoming, leasing, library, plan, run, sandbox, scheduling, sending,
};
pub use names::Named;
#[cfg(not(feature = "bindings"))]
pub use names::{
    self as alerting, self as common, self as conversation, self as plan, self as run, self as scheduling,
};

/// The names of the values that an alert gives its destination.
pub const ALERT_ARGUMENTS: [&str; 5] = ["title", "reason", "contact", "text", "link"];

/// Its words, with one space in place of any whitespace or control characters between them.
pub fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

#[cfg(feature = "bindings")]
impl common::FieldError {
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into() }
    }
}

#[cfg(feature = "bindings")]
impl common::StoreError {
    pub fn not_found(kind: &str) -> Self {
        Self::NotFound(kind.to_owned())
    }

    pub fn conflict(code: &str, message: impl Into<String>) -> Self {
        Self::conflict_with(code, message, Vec::new())
    }

    pub fn conflict_with(code: &str, message: impl Into<String>, records: Vec<common::RecordInTheWay>) -> Self {
        Self::Conflict(common::Conflict { code: code.to_owned(), message: message.into(), records })
    }

    /// Refuses an edit unless the record's `version` is among those `accepted`, if any are named.
    pub fn require_match(accepted: &[i64], version: i64) -> Result<(), Self> {
        if accepted.is_empty() || accepted.contains(&version) { Ok(()) } else { Err(Self::changed()) }
    }

    pub fn changed() -> Self {
        Self::conflict("changed", "The record has changed since you read it. Read it again.")
    }

    pub fn invalid(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Invalid(vec![common::FieldError::new(field, message)])
    }
}

#[cfg(feature = "bindings")]
impl common::Person {
    pub const OPERATOR: &str = "operator";

    pub fn operator() -> Self {
        Self { id: Self::OPERATOR.to_owned(), name: None }
    }

    pub fn is_user(id: &str) -> bool {
        id.starts_with("usr_")
    }
}

impl conversation::Source {
    pub fn is_staff(self) -> bool {
        matches!(self, Self::HumanApi | Self::HumanPortal | Self::HumanCoexistence)
    }
}

impl conversation::EntryKind {
    /// Whether it is something that staff have told the agent, for it to tell the customer.
    pub fn is_news(self) -> bool {
        matches!(self, Self::StaffAnswer | Self::ApprovalGranted | Self::ApprovalRejected | Self::ApprovalExpired)
    }
}

#[cfg(feature = "bindings")]
impl conversation::Contact {
    pub const UNKNOWN: Self = Self { phone: None, claimed_phone: None, user_id: None, name: None };

    /// The verified number, or else the one that they gave.
    pub fn any_phone(&self) -> Option<&str> {
        self.phone.as_deref().or(self.claimed_phone.as_deref())
    }
}

#[cfg(feature = "bindings")]
impl incoming::Arrival {
    /// A customer's text, not yet screened.
    pub fn new(contact: conversation::Contact, channel_message_id: Option<String>, text: String) -> Self {
        Self {
            channel_message_id,
            contact,
            source: conversation::Source::Customer,
            kind: incoming::ArrivalKind::New(conversation::EntryKind::Text),
            screening: incoming::Screening { words: text.clone(), urgency: None, language: None, consent: None },
            text,
            quotes: None,
            choice: None,
            tap: None,
            standby: false,
            media_id: None,
            attachment: None,
            written_at: None,
        }
    }
}

#[cfg(feature = "bindings")]
impl conversation::Attachment {
    pub fn is_pdf(&self) -> bool {
        self.mime.as_deref() == Some("application/pdf")
    }
}

#[cfg(feature = "bindings")]
impl history::Receipt {
    /// One write leaves a receipt for each action that it confirms.
    pub fn is_of_same_write(&self, other: &Self) -> bool {
        (&self.run_id, &self.tool, &self.arguments) == (&other.run_id, &other.tool, &other.arguments)
    }
}

#[cfg(feature = "bindings")]
impl run::MadeWrite {
    pub fn books(&self) -> bool {
        self.confirms.contains(&common::Action::Booked)
    }
}

#[cfg(feature = "bindings")]
impl Default for run::Knowledge {
    fn default() -> Self {
        Self { memory: "{}".into(), receipts: Vec::new(), writes: Vec::new(), open_question: None }
    }
}

#[cfg(feature = "bindings")]
impl common::Tokens {
    pub const NONE: Self = Self { input: 0, cached_input: 0, cache_write: 0, output: 0, reasoning: 0 };

    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached_input: self.cached_input.saturating_add(other.cached_input),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

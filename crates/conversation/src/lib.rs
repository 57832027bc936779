//! Every rule of a thread, with no I/O and no clock. The store loads the [`State`] that a command [`Wants`], calls
//! [`apply`], and writes the [`Commit`] in the same transaction. [`commands`] lists all that can happen.

mod approvals;
mod automatic;
pub mod budget;
pub mod burst;
pub mod calendar;
mod claims;
pub mod commands;
mod commit;
mod consent;
mod contacts;
mod effect;
pub mod history;
mod intake;
pub mod language;
mod news;
pub mod notices;
mod outbox;
pub mod rate;
mod recovery;
pub mod schedule;
pub mod search;
pub mod sending;
mod staff;
mod staff_actions;
mod state;
mod thread;
pub mod timers;
mod transcript;
mod turns;
mod visits;

pub use approvals::{APPROVED_WRITE, MOST_APPROVALS};
pub use claims::Claimed;
pub use commit::{Commit, Event, RunChange};
pub use consent::ConsentChange;
pub use contacts::{Joined, Owner};
pub use effect::{Effect, Reset, Tally};
pub use history::History;
pub use state::{Command, NeedsHistory, State, Wants, apply};
pub use thread::*;
pub use transcript::{Stage, StoredEntry};
pub use visits::{Visited, is_shown_to_customer};

//! The rules of a thread: muting, resets, leases, budgets and sending. No I/O and no clock: the store loads a
//! [`Thread`], asks it, and writes back the thread and its [`Effect`]s in one transaction.

pub mod budget;
pub mod calendar;
mod effect;
pub mod history;
pub mod language;
pub mod notices;
pub mod rate;
pub mod sending;
mod thread;

pub use effect::{Effect, Reset, Tally};
pub use thread::*;

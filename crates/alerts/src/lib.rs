//! What an alert says, and the requests that carry it. Nothing here does I/O or reads a clock.

mod message;
pub mod push;
pub mod template;
mod titles;

pub use message::Message;

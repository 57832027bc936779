//! What a tenant can configure, and the rules on it. No I/O.

pub mod connection;
mod findings;
pub mod hours;
pub mod limits;
pub mod mask;
pub mod origin;
pub mod params;
pub mod reading;
pub mod reminders;
pub mod rollout;
pub mod secrets;
pub mod slug;
pub mod version;

pub use findings::Findings;

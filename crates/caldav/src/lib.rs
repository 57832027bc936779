//! Bookings in a CalDAV calendar, with no I/O: its events, its free slots, and what to write.

mod agenda;
mod event;
mod job;
mod lines;
pub mod report;
mod writing;
mod zones;

pub use self::agenda::{Agenda, Period};
pub use self::event::Event;
pub use self::job::{Action, Job, Task};
pub use self::writing::Booking;

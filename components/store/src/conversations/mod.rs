//! Threads. `recado-conversation` has their rules: each command here is one `load`, one `apply` and one `commit`.

mod commands;
mod commit;
mod contacts;
mod entries;
mod erasure;
mod execute;
mod ledger;
mod load;
mod runs;
mod threads;
mod usage;

pub use contacts::merge_twins;
pub use erasure::{apply_retention, delete_some, past_retention};
pub use execute::{catch_up, stays_queued};
pub use ledger::{TURN_TIME_BOUNDS_MS, counted_columns};

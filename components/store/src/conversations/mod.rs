//! Threads. `recado-conversation` has their rules: each command here is one `load`, one `apply` and one `commit`.

mod admission;
mod alert_log;
mod alert_queue;
mod approvals;
mod commands;
mod commit;
mod contacts;
mod entries;
mod erasure;
mod execute;
mod files;
mod gap_log;
mod ledger;
mod load;
mod opt_outs;
mod release;
mod reports;
mod runs;
mod scheduled;
mod search;
mod strangers;
mod teamwork;
mod threads;
mod usage;
mod visits;
mod words;

pub use admission::forget_allowances;
pub use contacts::merge_twins;
pub use erasure::{apply_retention, delete_some, past_retention};
pub use execute::{catch_up, stays_queued};
pub use files::drop_oldest_file;
pub use ledger::{TURN_TIME_BOUNDS_MS, counted_columns};
pub use words::{refresh_words, with_stale_words};

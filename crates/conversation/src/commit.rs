//! All that one command changes.

use recado_types::common::Timestamp;
use recado_types::history::Message;
use recado_types::run::{Knowledge, Progress, RunStatus};

use crate::budget::Ledger;
use crate::{StoredEntry, Tally, Thread};

/// A part that is absent or empty stays as it is.
#[derive(Default)]
pub struct Commit {
    pub thread_id: String,
    /// As it was loaded. `None` for a thread that is not stored.
    pub before: Option<Thread>,
    pub thread: Thread,
    pub thread_changed: bool,
    /// Keys that the thread is now found by, unless another thread has them.
    pub new_aliases: Vec<String>,
    pub dropped_aliases: Vec<String>,
    /// What a redelivery will be known by.
    pub seen: Vec<String>,
    /// New or changed.
    pub entries: Vec<StoredEntry>,
    pub messages: Option<Vec<Message>>,
    pub knowledge: Option<Knowledge>,
    pub runs: Vec<RunChange>,
    pub events: Vec<Event>,
    pub ledger: Option<Ledger>,
    pub tally: Tally,
    /// By kind: the time that it is now due at, or none.
    pub timers: Vec<(&'static str, Option<Timestamp>)>,
    /// Every send on the thread's channel waits until then.
    pub pause_channel_until: Option<Timestamp>,
    /// Another thread, which stops waiting for a slot.
    pub dequeued: Option<String>,
}

pub struct RunChange {
    pub id: String,
    pub status: RunStatus,
    /// Without it, only a run that is stored already changes.
    pub progress: Option<Progress>,
}

pub struct Event {
    pub kind: String,
    pub properties: String,
}

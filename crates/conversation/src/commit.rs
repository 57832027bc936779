//! All that one command changes.

use recado_types::common::{Person, Timestamp};
use recado_types::conversation::Attention;
use recado_types::history::Message;
use recado_types::run::{Approval, Knowledge, Progress, RunStatus};
use recado_types::scheduling::Scheduled;

use crate::budget::Ledger;
use crate::{ConsentChange, StoredEntry, Tally, Thread};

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
    /// New or changed.
    pub approvals: Vec<Approval>,
    pub events: Vec<Event>,
    /// The reasons to alert staff of, the gravest first.
    pub alerts: Vec<Attention>,
    /// Staff acted on this revision, which calls off the alerts raised by then. So does the end of an alert's reasons.
    pub acted: Option<u64>,
    /// New entries that come with a file.
    pub files: Vec<String>,
    /// Searches of the knowledge that found no answer.
    pub misses: Vec<String>,
    pub ledger: Option<Ledger>,
    pub tally: Tally,
    /// By kind: the time that it is now due at, or none.
    pub timers: Vec<(&'static str, Option<Timestamp>)>,
    /// Every send on the thread's channel waits until then.
    pub pause_channel_until: Option<Timestamp>,
    /// Why, if only a person can mend it. Then turns wait too.
    pub hold_error: Option<String>,
    /// New or changed.
    pub scheduled: Vec<Scheduled>,
    /// The ids of scheduled messages that leave no record.
    pub unscheduled: Vec<String>,
    /// It holds for the contact's other threads too, so the store carries it out.
    pub consent: Option<ConsentChange>,
    /// Another thread, which stops waiting for a slot.
    pub dequeued: Option<String>,
}

impl Commit {
    /// The questions that the agent has just put to staff.
    pub fn new_questions(&self, now: Timestamp) -> impl Iterator<Item = &str> {
        let is_old = |question| self.before.as_ref().is_some_and(|before| before.questions.contains(question));
        let questions = self.thread.questions.iter().filter(move |question| question.at == now && !is_old(question));
        questions.map(|question| question.text.as_str())
    }

    /// If it ends the open questions: what staff wrote with that, to the agent or to the customer. It may be empty.
    pub fn answer_to_questions(&self) -> Option<String> {
        let before =
            self.before.as_ref().filter(|before| !before.questions.is_empty() && self.thread.questions.is_empty())?;
        let written = self
            .entries
            .iter()
            .map(|stored| &stored.entry)
            .filter(|entry| entry.seq > before.last_seq && entry.source.is_staff());
        Some(Vec::from_iter(written.map(|entry| entry.text.as_str())).join("\n"))
    }

    /// If what the thread is found by has changed, the last place in its transcript whose words have not.
    pub fn reworded_after(&self) -> Option<u64> {
        let (thread, last_seq) = (&self.thread, self.before.as_ref().map_or(0, |before| before.last_seq));
        // A send's words never change.
        let reworded = self.entries.iter().filter(|stored| stored.entry.seq > last_seq || stored.attempts == 0);
        let is_found_alike =
            |before: &Thread| (before.contact(), before.active_at) == (thread.contact(), thread.active_at);
        let is_other = self.thread_changed && !self.before.as_ref().is_some_and(is_found_alike);
        reworded.map(|stored| stored.entry.seq.saturating_sub(1)).chain(is_other.then_some(last_seq)).min()
    }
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
    pub actor: Option<Person>,
}

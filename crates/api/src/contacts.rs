//! All that is held on one person, for a request under data protection law.

use crate::Time;
use crate::approvals::Approval;
use crate::events::Event;
use crate::notes::Note;
use crate::runs::Run;
use crate::scheduled::ScheduledMessage;
use crate::threads::{Contact, Question, Thread, TranscriptEntry};

operations! {
    /// Export all that is held on a thread's contact
    ///
    /// It leaves out prompts and costs, so that it can be handed to the contact. Each file is at its `media.url`.
    ExportContact: GET "/v1/agent-threads/{id}/export" Full => 200 ContactExport;
}

dto! {
    pub struct ContactExport {
        pub exported_at: Time,
        pub contact: Contact,
        /// This one first, then any others of the same verified number.
        pub threads: Vec<ThreadExport>,
    }

    pub struct ThreadExport {
        /// With the agent's history and memory, receipts, alerts and any opt-out.
        pub thread: Thread,
        pub transcript: Vec<TranscriptEntry>,
        pub notes: Vec<Note>,
        pub runs: Vec<Run>,
        pub approvals: Vec<Approval>,
        pub scheduled_messages: Vec<ScheduledMessage>,
        /// Their questions that the knowledge did not answer.
        pub knowledge_gaps: Vec<Question>,
        pub events: Vec<Event>,
    }
}

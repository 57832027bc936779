//! What staff write to each other about a thread. Neither the customer nor the model ever sees it.

use crate::users::Actor;
use crate::{List, Time};

operations! {
    /// Add a private note to a thread
    CreateNote: POST "/v1/agent-threads/{id}/notes" Inbox, body NewNote => 201 Note;
    /// List a thread's notes, the oldest first
    ListNotes: GET "/v1/agent-threads/{id}/notes" Inbox, paged => 200 List<Note>;
    /// Delete a note
    ///
    /// The desk can delete only its own.
    DeleteNote: DELETE "/v1/agent-threads/{id}/notes/{note_id}" Inbox => 204 ();
}

dto! {
    pub struct Note {
        pub id: String,
        pub thread_id: String,
        pub author: Actor,
        pub text: String,
        pub created_at: Time,
    }

    pub struct NewNote {
        /// At most 4,000 characters.
        pub text: String,
    }
}

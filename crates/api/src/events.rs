//! The append-only log of what happened.

use crate::threads::Contact;
use crate::users::Actor;
use crate::{List, Object, Order, Time};

operations! {
    /// List events, the oldest first
    ListEvents: GET "/v1/agent-events" Full, paged, query EventFilter => 200 List<Event>;
    /// Get an event
    GetEvent: GET "/v1/agent-events/{id}" Full => 200 Event;
}

dto! {
    pub struct Event {
        pub id: String,
        #[serde(rename = "type")]
        pub kind: String,
        pub thread_id: Option<String>,
        /// Its thread's, as the thread has it now.
        pub contact: Option<Contact>,
        /// The user or key whose action caused it.
        pub actor: Option<Actor>,
        pub properties: Object,
        /// True for the events of a chat, which no customer is behind.
        pub test: bool,
        pub created_at: Time,
    }

    #[derive(Default)]
    pub struct EventFilter {
        pub thread_id: Option<String>,
        #[serde(rename = "type")]
        pub kind: Option<String>,
        /// An event's id: only what was committed after it.
        pub after: Option<String>,
        pub order: Option<Order>,
    }
}

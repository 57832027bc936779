//! What will be written first: messages with a `send_at`, reminders and follow-ups.

use recado_types::scheduling::{DropReason, ScheduledKind, ScheduledStatus};

use crate::threads::{Contact, Receipt};
use crate::{List, Object, Time};

operations! {
    /// List scheduled messages, the soonest first
    ListScheduled: GET "/v1/scheduled-messages" Inbox, paged, query ScheduledFilter => 200 List<ScheduledMessage>;
    /// Get a scheduled message
    GetScheduled: GET "/v1/scheduled-messages/{id}" Inbox => 200 ScheduledMessage;
    /// Delete a scheduled message
    ///
    /// Once it has left, this is a 409, `already_sent`.
    DeleteScheduled: DELETE "/v1/scheduled-messages/{id}" Inbox => 204 ();
}

dto! {
    pub struct ScheduledMessage {
        pub id: String,
        pub thread_id: String,
        pub binding_id: String,
        pub contact: Contact,
        pub kind: ScheduledKind,
        pub key: Option<String>,
        /// What the customer will read. For a template that Recado does not know, its name and values.
        pub text: String,
        pub template: Option<Object>,
        /// The booking that a reminder is of.
        pub receipt: Option<Receipt>,
        pub starts_at: Option<Time>,
        pub status: ScheduledStatus,
        /// Why it was dropped.
        pub reason: Option<DropReason>,
        /// The transcript's entry that it became, which has its delivery status.
        pub message_id: Option<String>,
        pub send_at: Time,
        pub expires_at: Time,
        pub created_at: Time,
    }

    #[derive(Default)]
    pub struct ScheduledFilter {
        /// `scheduled` by default. In the others, the latest come first.
        pub status: Option<ScheduledStatus>,
        pub kind: Option<ScheduledKind>,
        pub thread_id: Option<String>,
        pub binding_id: Option<String>,
        /// A phone number in any usual spelling, or a user id.
        pub contact: Option<String>,
        pub key: Option<String>,
    }
}

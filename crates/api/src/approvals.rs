//! Tool calls that wait for staff.

use recado_types::run::{ApprovalStatus, CallStatus};
use serde_json::Value;

use crate::threads::Contact;
use crate::{List, Time};

operations! {
    /// List approvals, the newest first
    ListApprovals: GET "/v1/approvals" Inbox, paged, query ApprovalFilter => 200 List<Approval>;
    /// Get an approval
    GetApproval: GET "/v1/approvals/{id}" Inbox => 200 Approval;
    /// Approve a held call
    ///
    /// The call is then made once, and the agent tells the customer. Unless it is pending, this is a 409,
    /// `already_decided`.
    Approve: POST "/v1/approvals/{id}/approve" Inbox, body crate::threads::Seen => 200 Approval;
    /// Reject a held call
    Reject: POST "/v1/approvals/{id}/reject" Inbox, body Rejection => 200 Approval;
}

dto! {
    pub struct Approval {
        pub id: String,
        pub thread_id: String,
        pub binding_id: String,
        pub run_id: String,
        pub contact: Contact,
        pub tool: String,
        /// Exactly what the call is made with.
        pub arguments: Value,
        pub status: ApprovalStatus,
        /// How the approved call came out. Null until it has.
        pub outcome: Option<CallStatus>,
        /// What the model was shown of it.
        pub result: Option<Value>,
        /// Why it was rejected.
        pub reason: Option<String>,
        pub decided_by_user_id: Option<String>,
        pub decided_at: Option<Time>,
        pub expires_at: Time,
        pub created_at: Time,
    }

    #[derive(Default)]
    pub struct ApprovalFilter {
        pub status: Option<ApprovalStatus>,
        pub thread_id: Option<String>,
    }

    #[derive(Default)]
    pub struct Rejection {
        /// The agent may pass it on to the customer.
        pub reason: Option<String>,
        /// The thread's `revision` as its user saw it. If it has changed, nothing is done: a 409, `stale`.
        pub seen_revision: Option<u64>,
    }
}

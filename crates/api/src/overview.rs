//! How every tenant stands, for the operator.

use recado_types::conversation::Attention;

use crate::tenants::TenantSummary;
use crate::threads::ThreadCounts;
use crate::usage::Budget;
use crate::{List, Time};

operations! {
    /// List every tenant's waiting threads, health and spending
    ///
    /// It has nothing that a customer said. Test chats are left out of what waits.
    GetOverview: GET "/v1/admin/overview" Admin, paged => 200 List<TenantOverview>;
}

dto! {
    pub struct TenantOverview {
        pub tenant: TenantSummary,
        /// Since when an export has kept it from answering anyone. Null while it runs.
        pub paused_at: Option<Time>,
        pub counts: ThreadCounts,
        /// Up to five: emergencies first, then those that have been silent longest.
        pub waiting: Vec<WaitingThread>,
        pub health: TenantHealth,
        pub budget: Budget,
    }

    pub struct WaitingThread {
        pub thread_id: String,
        pub attention_reason: Attention,
        pub last_activity_at: Time,
    }

    pub struct TenantHealth {
        pub active_bindings: u32,
        /// Numbers and channels whose messages are held until a person mends them.
        pub held_channels: u32,
        pub failing_webhook_endpoints: u32,
        pub failed_documents: u32,
        /// These three are of the current UTC day, up to 1,000, without test chats.
        pub failed_runs: u32,
        pub failed_tools: u32,
        pub failed_sends: u32,
        /// Since when work has been waiting, if it is more than a minute late.
        pub overdue_since: Option<Time>,
    }
}

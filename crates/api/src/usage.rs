//! What was done and spent. Days are UTC.

use std::collections::BTreeMap;

use crate::Usd;

operations! {
    /// Get the tenant's usage, by day, agent, version and binding
    GetUsage: GET "/v1/usage" Full, paged, query UsageFilter => 200 Usage;
    /// Get every tenant's usage
    GetAllUsage: GET "/v1/admin/usage" Admin, paged, query UsageFilter => 200 Usage;
}

dto! {
    #[derive(Default)]
    pub struct UsageFilter {
        /// The first day, as yyyy-MM-dd. By default 30 days before `to`, or by month the start of the 11th month before.
        pub from: Option<String>,
        /// The last day. By default, today.
        pub to: Option<String>,
        /// Any of `tenant`, `month`, `day`, `agent`, `version` and `binding`, with commas. By default the last four, or
        /// for the operator `tenant`.
        pub group_by: Option<String>,
        pub agent_id: Option<String>,
        pub agent_version_id: Option<String>,
        pub binding_id: Option<String>,
        /// Only for the operator.
        pub tenant_id: Option<String>,
        /// `csv` gives every row at once, as `text/csv`, with no totals.
        pub format: Option<Format>,
    }

    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Format {
        Json,
        Csv,
    }

    pub struct Usage {
        pub data: Vec<UsageRow>,
        pub next_cursor: Option<String>,
        /// Of all pages.
        pub totals: UsageRow,
        /// Null for the operator.
        pub budget: Option<Budget>,
        /// For each of the tenant's numbers, in the current month. Empty for the operator.
        pub free_messages: Vec<FreeMessages>,
    }

    /// Meta charges for a number's replies once it has sent so many in a month.
    pub struct FreeMessages {
        pub phone_number_id: String,
        pub number: String,
        /// It goes on rising past the limit.
        pub used: u64,
        pub limit: u64,
    }

    /// What it is not grouped by is null.
    #[derive(Default)]
    pub struct UsageRow {
        pub tenant_id: Option<String>,
        pub tenant_name: Option<String>,
        /// As yyyy-MM.
        pub month: Option<String>,
        pub day: Option<String>,
        pub agent_id: Option<String>,
        /// What has been deleted keeps its last name.
        pub agent_name: Option<String>,
        pub agent_version_id: Option<String>,
        pub version: Option<u32>,
        pub binding_id: Option<String>,
        pub binding_name: Option<String>,
        /// As the caps count them, test chats included.
        pub conversations: u64,
        /// As a client would count them: no test chats, and each goes on until a day of silence. The next five are of these.
        pub customer_conversations: u64,
        /// Writes that confirmed `booked`. A later cancellation takes none away.
        pub bookings: u64,
        /// Conversations that were flagged or muted, or in which staff wrote. Each counts on the day that it began.
        pub needed_person: u64,
        /// The share that needed no person, from 0 to 1. Null if there were none.
        pub automated_share: Option<f64>,
        /// Conversations in which staff answered after being asked for, also by the day that they began.
        pub staff_answers: u64,
        /// The mean time until that first answer, closed hours included.
        pub staff_answer_seconds: Option<u64>,
        pub turns: u64,
        pub replies: u64,
        pub receipts: u64,
        pub handoffs: u64,
        pub blocked_replies: u64,
        pub failed_runs: u64,
        pub tokens: UsedTokens,
        /// Of models.
        pub cost_usd: Usd,
        /// Delivered messages that Meta charges for, by its category.
        pub billable_messages: BTreeMap<String, u64>,
        /// Those that have no rate in their number's `config.rates` yet.
        pub unpriced_messages: u64,
        pub channel_cost_usd: Usd,
        /// Only for the operator.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub billed: Option<Billed>,
    }

    /// The costs with each tenant's present `markup_percent`.
    pub struct Billed {
        /// Null unless the row is one tenant's.
        pub markup_percent: Option<f64>,
        pub model_usd: Usd,
        pub channel_usd: Usd,
        pub total_usd: Usd,
    }

    #[derive(Default)]
    pub struct UsedTokens {
        pub input: u64,
        pub cached_input: u64,
        pub output: u64,
    }

    pub struct Budget {
        pub day_spent_usd: Usd,
        pub day_limit_usd: Usd,
        pub month_spent_usd: Usd,
        pub month_limit_usd: Usd,
    }
}

/// An apostrophe keeps a spreadsheet from running a name as a formula.
pub fn as_spreadsheet_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{name}") } else { name.to_owned() }
}

//! Which tables move with a tenant. Their columns are read from the database, so a new column needs nothing here.

pub struct Table {
    pub name: &'static str,
    /// The column that says whose a row is.
    pub owner: &'static str,
    /// The table whose `id` that column holds. `None` if it holds the tenant's.
    pub parent: Option<&'static str>,
    /// What tells one owner's rows apart, where an index has them in another order than the primary key's.
    pub order: &'static [&'static str],
}

const fn own(name: &'static str) -> Table {
    Table { name, owner: "tenant_id", parent: None, order: &[] }
}

const fn under(parent: &'static str, name: &'static str, owner: &'static str) -> Table {
    Table { name, owner, parent: Some(parent), order: &[] }
}

const fn of_threads(name: &'static str) -> Table {
    under("threads", name, "thread_id")
}

pub const TENANTS: &str = "tenants";
/// Its rows outlast their tenant, so one that comes back may find some.
pub const SEEN_MESSAGES: &str = "seen_messages";

/// Each comes after those that it refers to.
pub const MOVED: &[Table] = &[
    Table { owner: "id", ..own(TENANTS) },
    own("api_keys"),
    own("users"),
    own("llm_providers"),
    own("connections"),
    own("webhook_endpoints"),
    own("phone_numbers"),
    under("phone_numbers", "number_pauses", "number_id"),
    under("phone_numbers", "number_rates", "number_id"),
    under("phone_numbers", "templates", "number_id"),
    own("deleted_numbers"),
    own("signup_links"),
    own("channels"),
    under("channels", "allowances", "channel_id"),
    own("agents"),
    own("tools"),
    under("tools", "tool_revisions", "tool_id"),
    own("agent_versions"),
    under("agent_versions", "version_tools", "version_id"),
    own("agent_bindings"),
    own("former_names"),
    own("alerts"),
    own("push_keys"),
    own("push_subscriptions"),
    own("knowledge_bases"),
    under("knowledge_bases", "documents", "base_id"),
    own("editions"),
    under("editions", "edition_parts", "edition"),
    under("editions", "passages", "edition"),
    under("editions", "postings", "edition"),
    own("threads"),
    of_threads("thread_aliases"),
    of_threads("thread_histories"),
    of_threads("thread_words"),
    Table { order: &["seq"], ..of_threads("entries") },
    own("files"),
    under("files", "file_parts", "id"),
    own("prompts"),
    of_threads("runs"),
    of_threads("notes"),
    of_threads("approvals"),
    of_threads("alert_deliveries"),
    of_threads("gap_questions"),
    of_threads("scheduled_messages"),
    own("opt_outs"),
    under("opt_outs", "opt_out_keys", "opt_out_id"),
    under("phone_numbers", SEEN_MESSAGES, "channel_id"),
    under("deleted_numbers", SEEN_MESSAGES, "channel_id"),
    under("channels", SEEN_MESSAGES, "channel_id"),
    under("agent_bindings", SEEN_MESSAGES, "channel_id"),
    own("events"),
    Table { order: &["wake_at", "event_id"], ..under("webhook_endpoints", "event_deliveries", "endpoint_id") },
    own("ledgers"),
    own("stranger_ledgers"),
    own("daily_usage"),
    own("channel_usage"),
    own("idempotent_requests"),
    own("sandboxes"),
    own("sandbox_entries"),
    own("sandbox_replays"),
    own("asset_files"),
    under("asset_files", "asset_parts", "file_id"),
    own("assets"),
    own("timers"),
];

/// Each server gives these its own values. Events keep their order, since they travel in it.
pub const LOCAL_COLUMNS: &[(&str, &str)] = &[
    ("events", "position"),
    (TENANTS, "is_whole"),
    (TENANTS, "move_id"),
    (TENANTS, "move_progress"),
    (TENANTS, "move_stage"),
    (TENANTS, "paused_at"),
];

//! Tenants, which the operator manages.

use crate::{List, Time, Usd};

operations! {
    /// Create a tenant, with its first key
    CreateTenant: POST "/v1/admin/tenants" Admin, body NewTenant => 201 Tenant;
    /// List tenants
    ListTenants: GET "/v1/admin/tenants" Admin, paged => 200 List<Tenant>;
    /// Get a tenant
    GetTenant: GET "/v1/admin/tenants/{id}" Admin => 200 Tenant;
    /// Edit a tenant
    UpdateTenant: PATCH "/v1/admin/tenants/{id}" Admin, body TenantPatch => 200 Tenant;
    /// Delete a tenant and erase all its data
    DeleteTenant: DELETE "/v1/admin/tenants/{id}" Admin => 204 ();
    /// List the calling key's one space, which is its tenant
    ListSpaces: GET "/api/v1/spaces" Full => 200 List<TenantSummary>;
}

dto! {
    pub struct Tenant {
        pub id: String,
        pub name: String,
        pub slug: String,
        pub limits: Limits,
        pub retention_days: Option<u32>,
        pub markup_percent: f64,
        /// Since when an export has kept it from answering anyone. Null while it runs.
        pub paused_at: Option<Time>,
        /// A `full` key. Only the answer that creates the tenant has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub api_key: Option<String>,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct NewTenant {
        pub name: String,
        /// Unique. It is also the tenant's `{space}`.
        pub slug: String,
        pub limits: Option<NewLimits>,
        /// Days for which conversations are kept. Null keeps them for ever.
        pub retention_days: Option<u32>,
        /// What the operator's reports add to its costs: from 0, the default, to 1,000. The tenant never sees it.
        pub markup_percent: Option<f64>,
    }

    pub struct Limits {
        pub thread_usd: Usd,
        pub day_usd: Usd,
        pub month_usd: Usd,
        pub concurrent_turns: u32,
        /// Absent when there is no such limit.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub requests_per_minute: Option<u32>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewLimits {
        /// Per conversation. Default 1.
        pub thread_usd: Option<Usd>,
        /// Per UTC day. Default 50.
        pub day_usd: Option<Usd>,
        /// Per UTC month. Default 500.
        pub month_usd: Option<Usd>,
        /// Default 100.
        pub concurrent_turns: Option<u32>,
        /// For each of the tenant's keys and users. By default there is no limit.
        pub requests_per_minute: Option<u32>,
    }

    pub struct TenantSummary {
        pub id: String,
        pub name: String,
        pub slug: String,
    }
}

patch! {
    pub struct TenantPatch {
        pub name: String,
        pub slug: String,
        /// Replaces them all: one left out goes back to its default.
        pub limits: Option<NewLimits>,
        pub retention_days: Option<u32>,
        pub markup_percent: Option<f64>,
    }
}

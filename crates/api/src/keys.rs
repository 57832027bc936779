//! A tenant's API keys.

use crate::{List, Time};

operations! {
    /// Issue a key
    IssueKey: POST "/v1/keys" Owner, body NewKey => 201 Key;
    /// List keys
    ListKeys: GET "/v1/keys" Owner, paged => 200 List<Key>;
    /// Revoke a key
    ///
    /// Only the operator can revoke the last `full` key.
    RevokeKey: DELETE "/v1/keys/{id}" Owner => 204 ();
    /// Issue a key for a tenant
    IssueTenantKey: POST "/v1/admin/tenants/{id}/keys" Admin, body NewKey => 201 Key;
    /// List a tenant's keys
    ListTenantKeys: GET "/v1/admin/tenants/{id}/keys" Admin, paged => 200 List<Key>;
    /// Revoke a tenant's key
    RevokeTenantKey: DELETE "/v1/admin/tenants/{id}/keys/{key_id}" Admin => 204 ();
}

dto! {
    /// An `inbox` key reaches only threads and their actions.
    #[derive(Copy, Default, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Role {
        #[default]
        Full,
        Inbox,
    }

    pub struct Key {
        pub id: String,
        pub name: Option<String>,
        pub role: Role,
        /// The key's last four characters.
        pub hint: String,
        /// Only the answer that issues the key has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub api_key: Option<String>,
        pub created_at: Time,
    }

    pub struct NewKey {
        pub name: Option<String>,
        #[serde(default)]
        pub role: Role,
    }
}

//! Which version answers whom.

use std::collections::BTreeMap;

use crate::{Document, List, Time};

operations! {
    /// Bind a version to a conversation, a number, a channel or all of the tenant's numbers
    CreateBinding: POST "/v1/agent-bindings" Full, query crate::DryRun, body NewBinding => 201 Binding;
    /// List bindings
    ListBindings: GET "/v1/agent-bindings" Full, paged, query BindingFilter => 200 List<Binding>;
    /// Get a binding
    GetBinding: GET "/v1/agent-bindings/{id}" Full => 200 Binding;
    /// Edit a binding
    ///
    /// A new `agent_version_id` takes effect on the next turn. It ends the rollout, unless the request gives one.
    UpdateBinding: PATCH "/v1/agent-bindings/{id}" Full, query crate::DryRun, body BindingPatch => 200 Binding;
    /// Take a binding's latest release back
    ///
    /// It ends the rollout if there is one, and else goes to the previous version. It never
    /// undoes a rollback: that is a 409, `nothing_to_roll_back`. It honours `If-Match`.
    RollBackBinding: POST "/v1/agent-bindings/{id}/rollback" Full, query RollBackTo => 200 Binding;
    /// Delete a binding, keeping its threads
    DeleteBinding: DELETE "/v1/agent-bindings/{id}" Full => 204 ();
    /// Set or remove a binding's secrets
    SetSecrets: POST "/v1/agent-bindings/{id}/secrets" Full, query crate::DryRun, body SecretChanges => 200 Binding;
    /// Set or remove a binding's secrets, as the operator
    SetSecretsAsOperator: POST "/v1/admin/agent-bindings/{id}/secrets" Admin, body SecretChanges => 200 Binding;
}

dto! {
    /// The narrowest active binding wins. `conversation` takes `phone_number_id` and `contact`, `phone_number` takes
    /// `phone_number_id`, and `channel` takes `channel_id`. `tenant` takes none, and serves only WhatsApp numbers.
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Scope {
        Conversation,
        PhoneNumber,
        Channel,
        Tenant,
    }

    /// Sends a stable share of contacts to a second version.
    #[serde(deny_unknown_fields)]
    pub struct Rollout {
        pub agent_version_id: String,
        #[cfg_attr(feature = "openapi", schemars(range(max = 100)))]
        pub percent: u8,
    }

    pub struct Binding {
        pub id: String,
        pub name: String,
        pub agent_id: String,
        pub agent_version_id: String,
        /// What `agent_version_id` was before it last changed.
        pub previous_agent_version_id: Option<String>,
        /// What every contact would get after a rollback. Null if there is nothing to roll back.
        pub rollback_agent_version_id: Option<String>,
        pub scope: Scope,
        pub phone_number_id: Option<String>,
        pub channel_id: Option<String>,
        pub contact: Option<String>,
        pub active: bool,
        pub rollout: Option<Rollout>,
        pub params: Document,
        pub reglas: Document,
        pub knowledge_base_ids: Vec<String>,
        pub has_secrets: bool,
        pub secret_names: Vec<String>,
        /// Those that the tools of its version, its rollout or its alerts use, and that it lacks.
        pub missing_secrets: Vec<String>,
        pub created_at: Time,
        pub updated_at: Time,
        pub warnings: Vec<String>,
    }

    pub struct NewBinding {
        pub name: String,
        pub agent_version_id: String,
        pub scope: Scope,
        /// The `id` of one of the tenant's phone numbers.
        pub phone_number_id: Option<String>,
        pub channel_id: Option<String>,
        /// A phone number in any usual spelling, or a business-scoped user id.
        pub contact: Option<String>,
        /// Default true.
        pub active: Option<bool>,
        pub rollout: Option<Rollout>,
        /// Read by the runtime: `catchAllAction`, `capConversacion`, `inactiveResetDays`, `wizardEnabled`,
        /// `debounceMs`, `turnsPerMinute`, `modelRetrySeconds`, `transcription`, `timezone`, `language` and `notices`.
        pub params: Option<Document>,
        /// Goes into the prompt and changes nothing else.
        pub reglas: Option<Document>,
        /// What the agent answers from. At most 10.
        pub knowledge_base_ids: Option<Vec<String>>,
        /// The id of another binding, whose secrets this one starts with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub secrets_from: Option<String>,
    }

    #[derive(Default)]
    pub struct BindingFilter {
        pub agent_id: Option<String>,
        pub phone_number_id: Option<String>,
        pub channel_id: Option<String>,
    }

    #[derive(Default)]
    pub struct RollBackTo {
        /// Go to this version instead.
        pub agent_version_id: Option<String>,
    }

    pub struct SecretChanges {
        /// Null removes a secret. Those not named stay as they are.
        pub secrets: BTreeMap<String, Option<String>>,
    }
}

patch! {
    pub struct BindingPatch {
        pub name: String,
        pub agent_version_id: String,
        pub scope: Scope,
        pub phone_number_id: Option<String>,
        pub channel_id: Option<String>,
        pub contact: Option<String>,
        pub active: bool,
        pub rollout: Option<Rollout>,
        pub params: Option<Document>,
        pub reglas: Option<Document>,
        pub knowledge_base_ids: Option<Vec<String>>,
    }
}

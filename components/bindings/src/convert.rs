//! Between the API's types and the store's.

use recado_api::bindings::{Binding, Rollout, Scope};
use recado_api::{Document, Time};
use recado_store_client::agent_bindings as store;

pub fn stored_scope(scope: Scope) -> store::Scope {
    match scope {
        Scope::Conversation => store::Scope::Conversation,
        Scope::PhoneNumber => store::Scope::PhoneNumber,
        Scope::Tenant => store::Scope::Tenant,
    }
}

pub fn stored_rollout(Rollout { agent_version_id, percent }: Rollout) -> store::Rollout {
    store::Rollout { agent_version_id, percent }
}

pub fn show(binding: store::Binding) -> Binding {
    Binding {
        id: binding.id,
        name: binding.name,
        agent_id: binding.agent_id,
        agent_version_id: binding.agent_version_id,
        previous_agent_version_id: binding.previous_agent_version_id,
        scope: match binding.scope {
            store::Scope::Conversation => Scope::Conversation,
            store::Scope::PhoneNumber => Scope::PhoneNumber,
            store::Scope::Tenant => Scope::Tenant,
        },
        phone_number_id: binding.phone_number_id,
        contact: binding.contact,
        active: binding.active,
        rollout: binding
            .rollout
            .map(|store::Rollout { agent_version_id, percent }| Rollout { agent_version_id, percent }),
        params: Document::read(&binding.params),
        reglas: Document::read(&binding.reglas),
        has_secrets: !binding.secret_names.is_empty(),
        secret_names: binding.secret_names,
        created_at: Time(binding.created_at),
        updated_at: Time(binding.updated_at),
        warnings: Vec::new(),
    }
}

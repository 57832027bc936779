//! Between the API's types and the store's.

use recado_api::bindings::{Binding, BindingPatch, Rollout, Scope};
use recado_api::{Document, Time};
use recado_store_client::agent_bindings as store;

pub fn stored_scope(scope: Scope) -> store::Scope {
    match scope {
        Scope::Conversation => store::Scope::Conversation,
        Scope::PhoneNumber => store::Scope::PhoneNumber,
        Scope::Channel => store::Scope::Channel,
        Scope::Tenant => store::Scope::Tenant,
    }
}

pub fn stored_rollout(Rollout { agent_version_id, percent }: Rollout) -> store::Rollout {
    store::Rollout { agent_version_id, percent }
}

/// Another scope drops the number, channel or contact that it does not take, and another version ends the rollout.
pub fn patched(old: store::Settings, patch: BindingPatch) -> store::Settings {
    let scope = patch.scope.given().map_or(old.scope, stored_scope);
    let text = |document: Option<Document>| document.unwrap_or_default().to_string();
    let keeps_version = patch.agent_version_id.get().is_none_or(|id| *id == old.agent_version_id);
    store::Settings {
        name: patch.name.given().unwrap_or(old.name),
        agent_version_id: patch.agent_version_id.given().unwrap_or(old.agent_version_id),
        scope,
        phone_number_id: patch
            .phone_number_id
            .given()
            .unwrap_or(old.phone_number_id.filter(|_| !matches!(scope, store::Scope::Tenant | store::Scope::Channel))),
        channel_id: patch.channel_id.given().unwrap_or(old.channel_id.filter(|_| scope == store::Scope::Channel)),
        contact: patch.contact.given().unwrap_or(old.contact.filter(|_| scope == store::Scope::Conversation)),
        active: patch.active.given().unwrap_or(old.active),
        rollout: patch
            .rollout
            .given()
            .map_or(old.rollout.filter(|_| keeps_version), |rollout| rollout.map(stored_rollout)),
        params: patch.params.given().map_or(old.params, text),
        reglas: patch.reglas.given().map_or(old.reglas, text),
        knowledge_base_ids: patch.knowledge_base_ids.given().map_or(old.knowledge_base_ids, Option::unwrap_or_default),
    }
}

pub fn show(binding: store::Binding) -> Binding {
    let settings = binding.settings;
    Binding {
        id: binding.id,
        name: settings.name,
        agent_id: binding.agent_id,
        agent_version_id: settings.agent_version_id,
        previous_agent_version_id: binding.previous_agent_version_id,
        rollback_agent_version_id: binding.rollback_agent_version_id,
        scope: match settings.scope {
            store::Scope::Conversation => Scope::Conversation,
            store::Scope::PhoneNumber => Scope::PhoneNumber,
            store::Scope::Channel => Scope::Channel,
            store::Scope::Tenant => Scope::Tenant,
        },
        phone_number_id: settings.phone_number_id,
        channel_id: settings.channel_id,
        contact: settings.contact,
        active: settings.active,
        rollout: settings
            .rollout
            .map(|store::Rollout { agent_version_id, percent }| Rollout { agent_version_id, percent }),
        params: Document::read(&settings.params),
        reglas: Document::read(&settings.reglas),
        knowledge_base_ids: settings.knowledge_base_ids,
        has_secrets: !binding.secret_names.is_empty(),
        secret_names: binding.secret_names,
        missing_secrets: binding.missing_secrets,
        created_at: Time(binding.created_at),
        updated_at: Time(binding.updated_at),
        warnings: binding.warnings,
    }
}

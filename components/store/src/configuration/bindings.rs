use recado_domain::mask::Stored;
use recado_domain::params::Params;
use recado_domain::{Findings, slug};
use recado_types::common::{Page, StoreError};
use recado_whatsapp::contact;
use serde_json::json;

use super::assignment::conversation_target;
use super::models::require_provider;
use super::phone_numbers::NUMBERS;
use super::sealed::BINDING_SECRETS;
use super::secrets::Secrets;
use super::table::{Table, duplicate, edit};
use super::versions::VERSIONS;
use crate::db::{self, Json, Name, Result, Tx};
use crate::exports::agent_bindings::{
    Binding, BindingDraft, BindingFilter, BindingPage, BindingPatch, Guest, Rollout, Scope, SecretChange,
};
use crate::{Store, ids, params};

pub const BINDINGS: Table<Binding> = Table {
    kind: "binding",
    name: "agent_bindings",
    select:
        "SELECT r.id, r.name, v.agent_id, r.version_id, r.previous_version_id, r.scope, r.phone_number_id, r.contact,
                 r.active, r.rollout_version_id, r.rollout_percent, r.params, r.reglas, r.secret_names, r.created_at,
                 r.updated_at
             FROM agent_bindings r JOIN agent_versions v ON v.id = r.version_id",
    read: |row| {
        Ok(Binding {
            id: row.take()?,
            name: row.take()?,
            agent_id: row.take()?,
            agent_version_id: row.take()?,
            previous_agent_version_id: row.take()?,
            scope: row.name()?,
            phone_number_id: row.take()?,
            contact: row.take()?,
            active: row.take()?,
            rollout: Option::zip(row.take()?, row.take()?)
                .map(|(agent_version_id, percent)| Rollout { agent_version_id, percent }),
            params: row.take()?,
            reglas: row.take()?,
            secret_names: row.json()?,
            created_at: row.take()?,
            updated_at: row.take()?,
        })
    },
    id: |binding| &binding.id,
};

impl Guest for Store {
    async fn create(tenant: String, draft: BindingDraft) -> Result<Binding> {
        edit(&tenant, |tx| save(tx, &tenant, &ids::new("bnd"), &draft)).await
    }

    async fn get(tenant: String, id: String) -> Result<Binding> {
        db::read(|tx| BINDINGS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, filter: BindingFilter, page: Page) -> Result<BindingPage> {
        let filters = [("v.agent_id", filter.agent_id), ("r.phone_number_id", filter.phone_number_id)];
        let (items, next_cursor) = db::read(|tx| BINDINGS.page(tx, &tenant, &filters, &page)).await?;
        Ok(BindingPage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: BindingPatch, by_key_id: String) -> Result<Binding> {
        edit(&tenant, |tx| {
            let old = BINDINGS.get(tx, &tenant, &id)?;
            let old_version_id = old.agent_version_id.clone();
            let new = save(tx, &tenant, &id, &patched(old, patch))?;
            if new.agent_version_id != old_version_id {
                let properties = json!({
                    "binding_id": id,
                    "agent_id": new.agent_id,
                    "agent_version_id": new.agent_version_id,
                    "previous_agent_version_id": old_version_id,
                    "changed_by_user_id": by_key_id,
                });
                crate::runtime::events::emit(tx, &tenant, None, "binding.version_changed", properties)?;
            }
            Ok(new)
        })
        .await
    }

    async fn merge_secrets(tenant: String, id: String, changes: Vec<SecretChange>) -> Result<Binding> {
        edit(&tenant, |tx| {
            BINDINGS.require(tx, &tenant, &id)?;
            let stored = Secrets::open(tx, &tenant, BINDING_SECRETS, BINDING_SECRETS.load(tx, &tenant, &id)?)?;
            let secrets = merged(stored, changes)?;
            tx.run(
                "UPDATE agent_bindings SET secret_names = ?2, sealed_secrets = ?3, updated_at = ?4 WHERE id = ?1",
                params![id, Json(secrets.names()), secrets.seal(tx, &tenant, BINDING_SECRETS)?, tx.now],
            )?;
            BINDINGS.get(tx, &tenant, &id)
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| BINDINGS.delete(tx, &tenant, &id)).await
    }

    async fn tenant_of(id: String) -> Result<String> {
        let tenant = db::read(|tx| tx.value("SELECT tenant_id FROM agent_bindings WHERE id = ?1", params![id])).await?;
        tenant.ok_or_else(|| BINDINGS.missing())
    }
}

pub fn binding_number(tx: &Tx, tenant: &str, binding_id: &str) -> Result<Option<String>> {
    let sql = "SELECT phone_number_id FROM agent_bindings WHERE tenant_id = ?1 AND id = ?2";
    tx.value(sql, params![tenant, binding_id])?.ok_or_else(|| BINDINGS.missing())
}

fn patched(old: Binding, patch: BindingPatch) -> BindingDraft {
    let scope = patch.scope.unwrap_or(old.scope);
    BindingDraft {
        name: patch.name.unwrap_or(old.name),
        agent_version_id: patch.agent_version_id.unwrap_or(old.agent_version_id),
        scope,
        phone_number_id: patch.phone_number_id.unwrap_or(old.phone_number_id.filter(|_| scope != Scope::Tenant)),
        contact: patch.contact.unwrap_or(old.contact.filter(|_| scope == Scope::Conversation)),
        active: patch.active.unwrap_or(old.active),
        rollout: patch.rollout.unwrap_or(old.rollout),
        params: patch.params.unwrap_or(old.params),
        reglas: patch.reglas.unwrap_or(old.reglas),
    }
}

fn merged(mut secrets: Secrets, changes: Vec<SecretChange>) -> Result<Secrets> {
    let mut findings = Findings::default();
    for SecretChange { name, value } in changes {
        let field = format!("secrets.{name}");
        if let Err(message) = slug::check_secret_name(&name) {
            findings.refuse(field, format!("its name {message}"));
        } else if value.is_none() {
            secrets.0.remove(&name);
        } else {
            match Stored::new(secrets.get(&name), true).resolve(&field, value.as_deref()) {
                Ok(value) => _ = secrets.0.insert(name, value),
                Err(error) => findings.refuse(error.field, error.message),
            }
        }
    }
    findings.into_result().map_err(StoreError::Invalid)?;
    Ok(secrets)
}

fn save(tx: &Tx, tenant: &str, id: &str, draft: &BindingDraft) -> Result<Binding> {
    require_references(tx, tenant, draft)?;
    let target = target(draft)?;
    let transcription_provider = Params::read(&draft.params).transcription.map(|transcription| transcription.provider);
    if let Some(provider) = &transcription_provider {
        require_provider(tx, tenant, "params.transcription.provider", provider)?;
    }
    if draft.active {
        require_vacant(tx, tenant, id, &target)?;
    }
    BINDINGS.require_unique_name(tx, tenant, id, &draft.name)?;
    tx.run(
        "INSERT INTO agent_bindings AS b (id, tenant_id, name, version_id, scope, phone_number_id, contact, target, active,
             rollout_version_id, rollout_percent, transcription_provider, params, reglas, created_at, updated_at,
             secret_names)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?15, '[]')
         ON CONFLICT (id) DO UPDATE
         SET name = ?3, version_id = ?4, scope = ?5, phone_number_id = ?6, contact = ?7, target = ?8, active = ?9,
             rollout_version_id = ?10, rollout_percent = ?11, transcription_provider = ?12, params = ?13, reglas = ?14,
             updated_at = ?15,
             previous_version_id = CASE WHEN b.version_id = ?4 THEN b.previous_version_id ELSE b.version_id END",
        params![
            id,
            tenant,
            draft.name,
            draft.agent_version_id,
            Name(draft.scope),
            draft.phone_number_id,
            draft.contact,
            target,
            draft.active,
            draft.rollout.as_ref().map(|rollout| &rollout.agent_version_id),
            draft.rollout.as_ref().map(|rollout| rollout.percent),
            transcription_provider,
            draft.params,
            draft.reglas,
            tx.now,
        ],
    )?;
    BINDINGS.get(tx, tenant, id)
}

fn require_references(tx: &Tx, tenant: &str, draft: &BindingDraft) -> Result<()> {
    VERSIONS.require(tx, tenant, &draft.agent_version_id)?;
    if let Some(number) = &draft.phone_number_id {
        NUMBERS.require(tx, tenant, number)?;
    }
    match &draft.rollout {
        Some(Rollout { percent: 101.., .. }) => Err(StoreError::invalid("rollout.percent", "must be from 0 to 100")),
        Some(rollout) => VERSIONS.require(tx, tenant, &rollout.agent_version_id),
        None => Ok(()),
    }
}

fn target(draft: &BindingDraft) -> Result<String> {
    let refuse = |field, message| Err(StoreError::invalid(field, message));
    match (draft.scope, &draft.phone_number_id, &draft.contact) {
        (Scope::Tenant, None, None) => Ok(String::new()),
        (Scope::PhoneNumber, Some(number), None) => Ok(number.clone()),
        (Scope::Conversation, Some(number), Some(contact)) => match contact::key(contact) {
            Some(key) => Ok(conversation_target(number, &key)),
            None => refuse("contact", "must be a phone number with its country code, or a WhatsApp user id"),
        },
        (Scope::Tenant, Some(_), _) => refuse("phone_number_id", "must be left out when scope is tenant"),
        (Scope::PhoneNumber | Scope::Conversation, None, _) => {
            refuse("phone_number_id", "is required unless scope is tenant")
        }
        (Scope::Conversation, _, None) => refuse("contact", "is required when scope is conversation"),
        (_, _, Some(_)) => refuse("contact", "must be left out unless scope is conversation"),
    }
}

fn require_vacant(tx: &Tx, tenant: &str, id: &str, target: &str) -> Result<()> {
    let sql = "SELECT id FROM agent_bindings WHERE tenant_id = ?1 AND target = ?2 AND active = 1 AND id <> ?3";
    match tx.value::<String>(sql, params![tenant, target, id])? {
        Some(other) => Err(duplicate(format!(
            "The binding {other} is already active for the same target. Edit that one, or deactivate it first."
        ))),
        None => Ok(()),
    }
}

pub mod warnings;

use recado_config::mask::Stored;
use recado_config::params::Params;
use recado_config::{Findings, slug};
use recado_types::common::{IfMatch, Page, Person, StoreError};
use serde_json::json;

use super::channels::CHANNELS;
use super::knowledge_plan::{require_bases, require_clients_agree};
use super::models::require_provider;
use super::phone_numbers::NUMBERS;
use super::sealed::BINDING_SECRETS;
use super::secrets::Secrets;
use super::table::{Table, edit, keep_names};
use super::versions::VERSIONS;
use crate::db::{self, Json, Name, Result, Row, Tx};
use crate::events;
use crate::exports::agent_bindings::{
    Binding, BindingFilter, BindingPage, Guest, Rollout, Scope, SecretChange, Settings,
};
use crate::{Store, ids, params, record};

pub const BINDINGS: Table<Binding> = Table {
    kind: "binding",
    name: "agent_bindings",
    select: "SELECT r.*, v.agent_id, a.name AS other_agent,
            CASE WHEN r.rollout_version_id IS NOT NULL THEN v.id
                WHEN r.rolled_back = 0 THEN r.previous_version_id END AS rollback_agent_version_id
        FROM agent_bindings r JOIN agent_versions v ON v.id = r.version_id
        LEFT JOIN agent_versions n ON n.id = r.rollout_version_id
        LEFT JOIN agents a ON a.id = n.agent_id AND a.id <> v.agent_id",
    read: |row| {
        let rollout = Option::zip(row.get("rollout_version_id")?, row.get("rollout_percent")?);
        let settings = record!(
            row,
            Settings {
                name,
                agent_version_id: row.get("version_id")?,
                scope: row.name("scope")?,
                phone_number_id,
                channel_id,
                contact,
                active,
                rollout: rollout.map(|(agent_version_id, percent)| Rollout { agent_version_id, percent }),
                params,
                reglas,
                knowledge_base_ids: row.json("knowledge_base_ids")?,
            }
        );
        let warnings = Vec::from_iter(doubt_about_rollout(&settings, row.get("other_agent")?));
        Ok(record!(
            row,
            Binding {
                id,
                agent_id,
                settings: settings,
                rollback_agent_version_id,
                missing_secrets: Vec::new(),
                warnings: warnings,
                previous_agent_version_id: row.get("previous_version_id")?,
                secret_names: row.json("secret_names")?,
                created_at,
                updated_at,
            }
        ))
    },
    id: |binding| &binding.id,
};

/// `other_agent` is the name of the rollout's agent, if that is not the binding's.
fn doubt_about_rollout(settings: &Settings, other_agent: Option<String>) -> Option<String> {
    let Rollout { agent_version_id, percent } = settings.rollout.as_ref()?;
    if *agent_version_id == settings.agent_version_id {
        return Some("rollout is of the version that is bound, so it changes nothing.".to_owned());
    }
    other_agent.map(|name| {
        format!("rollout gives {percent}% of contacts to another agent, {name}, whose tools send its own tool token.")
    })
}

fn with_warnings(tx: &Tx, tenant: &str, id: &str) -> Result<Binding> {
    let mut binding = BINDINGS.get(tx, tenant, id)?;
    warnings::add(tx, tenant, std::slice::from_mut(&mut binding)).map(|()| binding)
}

impl Guest for Store {
    async fn create(tenant: String, settings: Settings, secrets_from: Option<String>) -> Result<Binding> {
        edit(&tenant, |tx| {
            let id = ids::new("bnd");
            let secrets = secrets_from.map(|other| open_secrets(tx, &tenant, &other)).transpose()?;
            save(tx, &tenant, &id, &settings)?;
            secrets.map_or(Ok(()), |secrets| save_secrets(tx, &tenant, &id, &secrets))?;
            with_warnings(tx, &tenant, &id)
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Binding> {
        db::read(|tx| with_warnings(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, filter: BindingFilter, page: Page) -> Result<BindingPage> {
        let filters = [
            ("v.agent_id", filter.agent_id),
            ("r.phone_number_id", filter.phone_number_id),
            ("r.channel_id", filter.channel_id),
        ];
        db::read(|tx| {
            let (mut items, next_cursor) = BINDINGS.page(tx, &tenant, &filters, &page)?;
            warnings::add(tx, &tenant, &mut items)?;
            Ok(BindingPage { items, next_cursor })
        })
        .await
    }

    async fn update(
        tenant: String,
        id: String,
        based_on: Settings,
        settings: Settings,
        by: Person,
        if_match: IfMatch,
    ) -> Result<Option<Binding>> {
        BINDINGS
            .edit(&tenant, &id, &if_match, |tx| {
                let old = BINDINGS.get(tx, &tenant, &id)?;
                (old.settings == based_on).then(|| change(tx, &tenant, &old, &settings, by)).transpose()
            })
            .await
    }

    async fn roll_back(
        tenant: String,
        id: String,
        to: Option<String>,
        by: Person,
        if_match: IfMatch,
    ) -> Result<Binding> {
        BINDINGS
            .edit(&tenant, &id, &if_match, |tx| {
                let old = BINDINGS.get(tx, &tenant, &id)?;
                let Some(agent_version_id) = to.or(old.rollback_agent_version_id.clone()) else {
                    return Err(StoreError::conflict("nothing_to_roll_back", why_no_rollback(tx, &tenant, &old)?));
                };
                let settings = Settings { agent_version_id, rollout: None, ..old.settings.clone() };
                let mut new = change(tx, &tenant, &old, &settings, by)?;
                if settings.agent_version_id != old.settings.agent_version_id {
                    tx.run("UPDATE agent_bindings SET rolled_back = 1 WHERE id = ?1", params![id])?;
                    new.rollback_agent_version_id = None;
                }
                Ok(new)
            })
            .await
    }

    async fn merge_secrets(tenant: String, id: String, changes: Vec<SecretChange>) -> Result<Binding> {
        edit(&tenant, |tx| {
            save_secrets(tx, &tenant, &id, &merged(open_secrets(tx, &tenant, &id)?, changes)?)?;
            with_warnings(tx, &tenant, &id)
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            keep_names(tx, "SELECT id, tenant_id, name FROM agent_bindings WHERE id = ?1", &id)?;
            BINDINGS.delete(tx, &tenant, &id)?;
            // A reminder is the booking's, and follows whichever binding serves the contact by then.
            let sql = "UPDATE scheduled_messages SET status = 'dropped', reason = 'switched_off'
                WHERE tenant_id = ?1 AND status = 'scheduled' AND binding_id = ?2 AND kind = 'message'";
            tx.run(sql, params![tenant, id])
        })
        .await
    }

    async fn tenant_of(id: String) -> Result<String> {
        let tenant = db::read(|tx| tx.value("SELECT tenant_id FROM agent_bindings WHERE id = ?1", params![id])).await?;
        tenant.ok_or_else(|| BINDINGS.missing())
    }
}

fn change(tx: &Tx, tenant: &str, old: &Binding, settings: &Settings, by: Person) -> Result<Binding> {
    save(tx, tenant, &old.id, settings)?;
    let new = with_warnings(tx, tenant, &old.id)?;
    if settings.agent_version_id != old.settings.agent_version_id {
        let properties = json!({
            "binding_id": old.id,
            "agent_id": new.agent_id,
            "agent_version_id": settings.agent_version_id,
            "previous_agent_version_id": old.settings.agent_version_id,
            "changed_by_user_id": by.id,
        });
        events::emit(tx, tenant, None, Some(by), "binding.version_changed", properties)?;
    }
    Ok(new)
}

fn why_no_rollback(tx: &Tx, tenant: &str, binding: &Binding) -> Result<String> {
    let Some(previous) = &binding.previous_agent_version_id else {
        return Ok("The binding has no rollout, and no previous version to go back to.".to_owned());
    };
    let number = |id| VERSIONS.get(tx, tenant, id).map(|version| version.number);
    let (from, to) = (number(previous)?, number(&binding.settings.agent_version_id)?);
    Ok(format!("The binding was already rolled back from v{from} to v{to}. To go elsewhere, name the version."))
}

fn open_secrets(tx: &Tx, tenant: &str, id: &str) -> Result<Secrets> {
    BINDINGS.require(tx, tenant, id)?;
    Secrets::open(tx, tenant, BINDING_SECRETS, BINDING_SECRETS.load(tx, tenant, id)?)
}

fn save_secrets(tx: &Tx, tenant: &str, id: &str, secrets: &Secrets) -> Result<()> {
    tx.run(
        "UPDATE agent_bindings SET secret_names = ?2, sealed_secrets = ?3, updated_at = ?4 WHERE id = ?1",
        params![id, Json(secrets.names()), secrets.seal(tx, tenant, BINDING_SECRETS)?, tx.now],
    )
}

/// A tenant-wide binding names no number, so it can write first only when there is no choice to make.
pub fn number_to_write_from(tx: &Tx, tenant: &str, binding_id: &str) -> Result<String> {
    let settings = BINDINGS.get(tx, tenant, binding_id)?.settings;
    if let Some(number) = settings.phone_number_id {
        return Ok(number);
    } else if settings.channel_id.is_some() {
        return Err(StoreError::invalid(
            "id",
            "this binding is on a channel, and only a WhatsApp number can write first",
        ));
    }
    let numbers = tx.all("SELECT id FROM phone_numbers WHERE tenant_id = ?1 LIMIT 2", params![tenant], Row::only)?;
    let cause =
        "this binding names no phone number and the tenant does not have exactly one: use a binding on the number";
    <[String; 1]>::try_from(numbers).map(|[id]| id).map_err(|_| StoreError::invalid("id", cause))
}

pub fn conversation_target(channel_id: &str, contact_key: &str) -> String {
    format!("{channel_id}/{contact_key}")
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

fn save(tx: &Tx, tenant: &str, id: &str, settings: &Settings) -> Result<()> {
    require_references(tx, tenant, settings)?;
    let target = target(settings)?;
    let transcription_provider =
        Params::read(&settings.params).transcription.map(|transcription| transcription.provider);
    if let Some(provider) = &transcription_provider {
        require_provider(tx, tenant, "params.transcription.provider", provider)?;
    }
    if settings.active {
        require_vacant(tx, tenant, id, &target)?;
    }
    BINDINGS.require_unique_name(tx, tenant, id, &settings.name)?;
    tx.run(
        "INSERT INTO agent_bindings AS b (id, tenant_id, name, version_id, scope, phone_number_id, contact, target, active,
             rollout_version_id, rollout_percent, transcription_provider, params, reglas, created_at, updated_at,
             secret_names, knowledge_base_ids, channel_id)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?15, '[]', ?16, ?17)
         ON CONFLICT (id) DO UPDATE
         SET name = ?3, version_id = ?4, scope = ?5, phone_number_id = ?6, contact = ?7, target = ?8, active = ?9,
             rollout_version_id = ?10, rollout_percent = ?11, transcription_provider = ?12, params = ?13, reglas = ?14,
             updated_at = ?15, knowledge_base_ids = ?16, channel_id = ?17,
             rolled_back = CASE WHEN b.version_id = ?4 THEN b.rolled_back ELSE 0 END,
             previous_version_id = CASE WHEN b.version_id = ?4 THEN b.previous_version_id ELSE b.version_id END",
        params![
            id,
            tenant,
            settings.name,
            settings.agent_version_id,
            Name(settings.scope),
            settings.phone_number_id,
            settings.contact,
            target,
            settings.active,
            settings.rollout.as_ref().map(|rollout| &rollout.agent_version_id),
            settings.rollout.as_ref().map(|rollout| rollout.percent),
            transcription_provider,
            settings.params,
            settings.reglas,
            tx.now,
            Json(&settings.knowledge_base_ids),
            settings.channel_id,
        ],
    )?;
    if !settings.knowledge_base_ids.is_empty() {
        require_clients_agree(tx, tenant, "knowledge_base_ids")?;
    }
    Ok(())
}

fn require_references(tx: &Tx, tenant: &str, settings: &Settings) -> Result<()> {
    VERSIONS.require(tx, tenant, &settings.agent_version_id)?;
    if let Some(number) = &settings.phone_number_id {
        NUMBERS.require(tx, tenant, number)?;
    }
    if let Some(channel) = &settings.channel_id {
        CHANNELS.require(tx, tenant, channel)?;
    }
    require_bases(tx, tenant, &settings.knowledge_base_ids)?;
    match &settings.rollout {
        Some(Rollout { percent: 101.., .. }) => Err(StoreError::invalid("rollout.percent", "must be from 0 to 100")),
        Some(rollout) => VERSIONS.require(tx, tenant, &rollout.agent_version_id),
        None => Ok(()),
    }
}

fn target(settings: &Settings) -> Result<String> {
    let refuse = |field, message| Err(StoreError::invalid(field, message));
    match (settings.scope, &settings.phone_number_id, &settings.contact) {
        (Scope::Channel, None, None) => {
            settings.channel_id.clone().map_or_else(|| refuse("channel_id", "is required when scope is channel"), Ok)
        }
        (Scope::Channel, Some(_), _) => refuse("phone_number_id", "must be left out when scope is channel"),
        (scope, ..) if scope != Scope::Channel && settings.channel_id.is_some() => {
            refuse("channel_id", "must be left out unless scope is channel")
        }
        (Scope::Tenant, None, None) => Ok(String::new()),
        (Scope::PhoneNumber, Some(number), None) => Ok(number.clone()),
        (Scope::Conversation, Some(number), Some(contact)) => match recado_channels::bound_contact_key(contact) {
            Ok(key) => Ok(conversation_target(number, &key)),
            Err(error) => Err(StoreError::Invalid(vec![error])),
        },
        (Scope::Tenant, Some(_), _) => refuse("phone_number_id", "must be left out when scope is tenant"),
        (Scope::PhoneNumber | Scope::Conversation, None, _) => {
            refuse("phone_number_id", "is required unless scope is tenant or channel")
        }
        (Scope::Conversation, _, None) => refuse("contact", "is required when scope is conversation"),
        (_, _, Some(_)) => refuse("contact", "must be left out unless scope is conversation"),
    }
}

fn require_vacant(tx: &Tx, tenant: &str, id: &str, target: &str) -> Result<()> {
    let sql = "SELECT id FROM agent_bindings WHERE tenant_id = ?1 AND target = ?2 AND active = 1 AND id <> ?3";
    match tx.value::<String>(sql, params![tenant, target, id])? {
        Some(other) => {
            let fault = "is already active for the same target. Edit that one, or deactivate it first.";
            Err(BINDINGS.duplicate(tx, other, fault)?)
        }
        None => Ok(()),
    }
}

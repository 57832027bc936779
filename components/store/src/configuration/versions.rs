use recado_types::common::{Page, StoreError};

use super::agents::AGENTS;
use super::bindings::warnings::needs;
use super::models::require_provider;
use super::table::{Table, edit, keep_names, require_unreferenced};
use super::version_tools;
use crate::db::{self, Json, Result, Tx};
use crate::exports::versions::{Fallback, Guest, Version, VersionDraft, VersionPage};
use crate::{Store, ids, params, record};

pub const VERSIONS: Table<Version> = Table {
    kind: "version",
    name: "agent_versions",
    select: "SELECT id, agent_id, number, system_prompt, tools, guardrails_config, routing, provider, model,
                 model_settings, fallback_provider, fallback_model, fallback_settings, created_at
             FROM agent_versions r",
    read: |row| {
        Ok(record!(
            row,
            Version {
                id,
                agent_id,
                number,
                system_prompt,
                tools: row.json("tools")?,
                guardrails_config,
                routing,
                provider,
                model,
                model_settings,
                fallback: match (
                    row.get("fallback_provider")?,
                    row.get("fallback_model")?,
                    row.get("fallback_settings")?
                ) {
                    (Some(provider), Some(model), model_settings) => Some(Fallback { provider, model, model_settings }),
                    _ => None,
                },
                needed_secrets: Vec::new(),
                created_at,
            }
        ))
    },
    id: |version| &version.id,
};

fn add_needs(tx: &Tx, tenant: &str, versions: &mut [Version]) -> Result<()> {
    if versions.is_empty() {
        return Ok(());
    }
    let mut by_version = needs(tx, tenant, versions.iter().map(|version| &version.id).collect())?;
    for version in versions {
        version.needed_secrets = by_version.remove(&version.id).unwrap_or_default().into_keys().collect();
    }
    Ok(())
}

fn with_needs(tx: &Tx, tenant: &str, mut version: Version) -> Result<Version> {
    add_needs(tx, tenant, std::slice::from_mut(&mut version)).map(|()| version)
}

impl Guest for Store {
    async fn create(tenant: String, agent_id: String, draft: VersionDraft) -> Result<Version> {
        edit(&tenant, |tx| with_needs(tx, &tenant, create(tx, &tenant, &agent_id, &draft)?)).await
    }

    async fn get(tenant: String, agent_id: String, id_or_number: String) -> Result<Version> {
        db::read(|tx| with_needs(tx, &tenant, get(tx, &tenant, &agent_id, &id_or_number)?)).await
    }

    async fn get_by_id(tenant: String, id: String) -> Result<Version> {
        db::read(|tx| with_needs(tx, &tenant, VERSIONS.get(tx, &tenant, &id)?)).await
    }

    async fn list(tenant: String, agent_id: String, page: Page) -> Result<VersionPage> {
        db::read(|tx| {
            AGENTS.require(tx, &tenant, &agent_id)?;
            let after: u32 = (page.cursor.as_deref().map_or(Ok(0), str::parse))
                .map_err(|_| StoreError::invalid("cursor", "must be the next_cursor of the page before"))?;
            let sql = format!("{} WHERE agent_id = ?1 AND number > ?2 ORDER BY number LIMIT ?3", VERSIONS.select);
            let rows = tx.all(&sql, params![agent_id, after, u64::from(page.limit) + 1], VERSIONS.read)?;
            let (mut items, next_cursor) = db::cut_page(rows, &page, |version| version.number.to_string());
            add_needs(tx, &tenant, &mut items)?;
            Ok(VersionPage { items, next_cursor })
        })
        .await
    }

    async fn delete(tenant: String, agent_id: String, id_or_number: String) -> Result<()> {
        edit(&tenant, |tx| {
            let id = get(tx, &tenant, &agent_id, &id_or_number)?.id;
            let users =
                "SELECT 'binding', id, name FROM agent_bindings WHERE version_id = ?1 OR rollout_version_id = ?1";
            require_unreferenced(tx, "The version is still used by", users, params![id])?;
            keep_names(tx, "SELECT id, tenant_id, CAST(number AS TEXT) FROM agent_versions WHERE id = ?1", &id)?;
            VERSIONS.delete(tx, &tenant, &id)
        })
        .await
    }
}

fn get(tx: &Tx, tenant: &str, agent_id: &str, id_or_number: &str) -> Result<Version> {
    let (column, params) = match id_or_number.parse::<u32>() {
        Ok(number) => ("number", params![tenant, agent_id, number]),
        Err(_) => ("id", params![tenant, agent_id, id_or_number]),
    };
    let sql = format!("{} WHERE tenant_id = ?1 AND agent_id = ?2 AND {column} = ?3", VERSIONS.select);
    tx.first(&sql, params, VERSIONS.read)?.ok_or_else(|| VERSIONS.missing())
}

fn create(tx: &Tx, tenant: &str, agent_id: &str, draft: &VersionDraft) -> Result<Version> {
    let agent = AGENTS.get(tx, tenant, agent_id)?;
    let tools = version_tools::resolve(tx, tenant, agent.client.as_deref(), draft)?;
    if let Some(fallback) = &draft.fallback {
        require_provider(tx, tenant, "fallback.provider", &fallback.provider)?;
    }
    let (id, number) = (ids::new("ver"), agent.last_version + 1);
    tx.run("UPDATE agents SET last_version = ?2 WHERE id = ?1", params![agent_id, number])?;
    tx.run(
        "INSERT INTO agent_versions (id, tenant_id, agent_id, number, system_prompt, tools, guardrails_config, routing,
             provider, model, model_settings, fallback_provider, fallback_model, fallback_settings, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
        params![
            id,
            tenant,
            agent_id,
            number,
            draft.system_prompt,
            Json(tools.iter().map(|tool| tool.reference.to_string()).collect::<Vec<_>>()),
            draft.guardrails_config,
            draft.routing,
            agent.provider,
            agent.model,
            agent.model_settings,
            draft.fallback.as_ref().map(|fallback| &fallback.provider),
            draft.fallback.as_ref().map(|fallback| &fallback.model),
            draft.fallback.as_ref().and_then(|fallback| fallback.model_settings.as_ref()),
            tx.now,
        ],
    )?;
    for tool in tools.iter().filter(|tool| tool.tool_id.is_some()) {
        tx.run(
            "INSERT INTO version_tools (tenant_id, version_id, tool_id, pinned_revision) VALUES (?1, ?2, ?3, ?4)",
            params![tenant, id, tool.tool_id, tool.reference.revision],
        )?;
    }
    VERSIONS.get(tx, tenant, &id)
}

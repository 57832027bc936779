use recado_types::common::{IfMatch, Page};

use super::models::require_provider;
use super::sealed::TOOL_TOKEN;
use super::table::{Table, edit, keep_names, require_unreferenced};
use super::tokens;
use crate::db::{self, Result, Tx};
use crate::exports::agents::{Agent, AgentDraft, AgentPage, AgentPatch, CreatedAgent, Guest};
use crate::{Store, ids, params, record};

pub const AGENTS: Table<Agent> = Table {
    kind: "agent",
    name: "agents",
    select:
        "SELECT id, name, description, provider, model, model_settings, client, last_version, created_at, updated_at,
            (SELECT COUNT(*) FROM agent_versions v
             WHERE v.agent_id = r.id AND v.number = (SELECT MAX(number) FROM agent_versions WHERE agent_id = r.id)
                 AND (v.provider <> r.provider OR v.model <> r.model OR v.model_settings <> r.model_settings))
            AS is_ahead_of_versions
        FROM agents r",
    read: |row| {
        Ok(record!(
            row,
            Agent {
                id,
                name,
                description,
                provider,
                model,
                model_settings,
                client,
                last_version,
                is_ahead_of_versions,
                created_at,
                updated_at,
            }
        ))
    },
    id: |agent| &agent.id,
};

impl Guest for Store {
    async fn create(tenant: String, draft: AgentDraft) -> Result<CreatedAgent> {
        edit(&tenant, |tx| {
            let id = ids::new("agt");
            let AgentDraft { name, description, provider, model, model_settings, client } = draft;
            require_provider(tx, &tenant, "provider", &provider)?;
            AGENTS.require_unique_name(tx, &tenant, &id, &name)?;
            let (tool_token, sealed, hash) = new_tool_token(tx, &tenant)?;
            tx.run(
                "INSERT INTO agents (id, tenant_id, name, description, provider, model, model_settings, client,
                     sealed_tool_token, tool_token_hash, last_version, created_at, updated_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0, ?11, ?11)",
                params![id, tenant, name, description, provider, model, model_settings, client, sealed, hash, tx.now],
            )?;
            Ok(CreatedAgent { agent: AGENTS.get(tx, &tenant, &id)?, tool_token })
        })
        .await
    }

    async fn get(tenant: String, id: String) -> Result<Agent> {
        db::read(|tx| AGENTS.get(tx, &tenant, &id)).await
    }

    async fn list(tenant: String, page: Page) -> Result<AgentPage> {
        let (items, next_cursor) = db::read(|tx| AGENTS.page(tx, &tenant, &[], &page)).await?;
        Ok(AgentPage { items, next_cursor })
    }

    async fn update(tenant: String, id: String, patch: AgentPatch, if_match: IfMatch) -> Result<Agent> {
        AGENTS.edit(&tenant, &id, &if_match, |tx| update(tx, &tenant, &id, patch)).await
    }

    async fn rotate_tool_token(tenant: String, id: String) -> Result<String> {
        edit(&tenant, |tx| {
            let (token, sealed, hash) = new_tool_token(tx, &tenant)?;
            let found = tx.any(
                "UPDATE agents SET sealed_tool_token = ?3, tool_token_hash = ?4, updated_at = ?5
                 WHERE tenant_id = ?1 AND id = ?2 RETURNING 1",
                params![tenant, id, sealed, hash, tx.now],
            )?;
            if found { Ok(token) } else { Err(AGENTS.missing()) }
        })
        .await
    }

    async fn delete(tenant: String, id: String) -> Result<()> {
        edit(&tenant, |tx| {
            let users = "SELECT DISTINCT 'binding', b.id, b.name
                 FROM agent_versions v JOIN agent_bindings b ON b.version_id = v.id OR b.rollout_version_id = v.id
                 WHERE v.tenant_id = ?1 AND v.agent_id = ?2";
            require_unreferenced(tx, "The agent's versions are still used by", users, params![tenant, id])?;
            let named = "SELECT id, tenant_id, name FROM agents WHERE id = ?1
                UNION ALL SELECT id, tenant_id, CAST(number AS TEXT) FROM agent_versions WHERE agent_id = ?1";
            keep_names(tx, named, &id)?;
            AGENTS.delete(tx, &tenant, &id)
        })
        .await
    }
}

fn update(tx: &Tx, tenant: &str, id: &str, patch: AgentPatch) -> Result<Agent> {
    let old = AGENTS.get(tx, tenant, id)?;
    let name = patch.name.unwrap_or(old.name);
    let description = patch.description.unwrap_or(old.description);
    let client = patch.client.unwrap_or(old.client);
    let provider = patch.provider.as_ref().unwrap_or(&old.provider);
    let model = patch.model.as_ref().unwrap_or(&old.model);
    let settings = patch.model_settings.as_ref().unwrap_or(&old.model_settings);

    require_provider(tx, tenant, "provider", provider)?;
    AGENTS.require_unique_name(tx, tenant, id, &name)?;
    require_unreferenced(
        tx,
        "The agent's client cannot change while its versions list that client's tools",
        "SELECT DISTINCT 'tool', t.id, t.slug
         FROM agent_versions v JOIN version_tools l ON l.version_id = v.id JOIN tools t ON t.id = l.tool_id
         WHERE v.agent_id = ?1 AND t.client IS NOT NULL AND t.client IS DISTINCT FROM ?2",
        params![id, client],
    )?;
    tx.run(
        "UPDATE agents
         SET name = ?3, description = ?4, provider = ?5, model = ?6, model_settings = ?7, client = ?8, updated_at = ?9
         WHERE tenant_id = ?1 AND id = ?2",
        params![tenant, id, name, description, provider, model, settings, client, tx.now],
    )?;
    super::require_clients_agree(tx, tenant, "client")?;
    AGENTS.get(tx, tenant, id)
}

/// The token, sealed for sending with tool calls, and hashed for recognising it when it comes back.
fn new_tool_token(tx: &Tx, tenant: &str) -> Result<(String, String, String)> {
    let token = tokens::new("rtt")?;
    let (sealed, hash) = (TOOL_TOKEN.seal(tx, tenant, &token)?, tokens::hash(&token));
    Ok((token, sealed, hash))
}

//! Configuration with its secrets in the clear, for a turn or for a call outside one.

use std::collections::{BTreeMap, BTreeSet};

use recado_config::slug::SANDBOX_PREFIX;
use recado_config::version::ToolReference;
use recado_types::common::StoreError;
use recado_types::plan::{Assignment, Connection, ModelChoice, PlannedTool, Provider, Secret, ToolAccess, TurnPlan};

use super::bindings::BINDINGS;
use super::connections::{self, CONNECTIONS};
use super::knowledge_plan::knowledge_plan;
use super::models::{model_choice, read_provider};
use super::sealed::{BINDING_SECRETS, TOOL_SECRETS, TOOL_TOKEN};
use super::secrets::Secrets;
use super::tools::TOOLS;
use super::{assets, sandbox_tools};
use crate::db::{self, Result, Row, Tx};
use crate::exports::credentials::{BindingCredentials, CallableTool, Guest, NumberCredentials};
use crate::{Store, params, record};

const SELECT_TOOLS: &str =
    "SELECT r.connection_ids, t.slug, r.revision, r.description, r.declaration, r.sealed_secrets";

/// One statement, plus one if the version has tools and one if they use connections. Knowledge takes two more.
pub fn plan(tx: &Tx, tenant: &str, assignment: Assignment) -> Result<TurnPlan> {
    let assets = assets::planned_column(tx);
    let sql = format!("SELECT {assets}, v.tools, v.system_prompt, b.reglas, v.routing, b.sealed_secrets, a.sealed_tool_token,
            b.knowledge_base_ids, a.client, v.provider, p.kind, p.base_url, p.sealed_api_key, p.prices, v.model, v.model_settings AS settings,
            v.fallback_provider, f.kind AS fallback_kind, f.base_url AS fallback_base_url,
            f.sealed_api_key AS fallback_sealed_api_key, f.prices AS fallback_prices, v.fallback_model,
            COALESCE(v.fallback_settings, '{{}}') AS fallback_settings
        FROM agent_bindings b JOIN agent_versions v ON v.id = ?3 AND v.tenant_id = b.tenant_id
        JOIN agents a ON a.id = v.agent_id
        LEFT JOIN llm_providers p ON p.tenant_id = v.tenant_id AND p.name = v.provider
        LEFT JOIN llm_providers f ON f.tenant_id = v.tenant_id AND f.name = v.fallback_provider
        WHERE b.tenant_id = ?1 AND b.id = ?2");
    tx.first(&sql, params![tenant, assignment.binding_id, assignment.version_id], |row| {
        let (tools, connections) = version_tools(tx, tenant, &assignment.version_id, &row.json::<Vec<_>>("tools")?)?;
        let model = read_model(tx, tenant, "", row)?.ok_or_else(|| BINDINGS.missing())?;
        let (secrets, tool_token) = binding_secrets(tx, tenant, row)?;
        let fallback = read_model(tx, tenant, "fallback_", row)?;
        let (system_prompt, reglas, routing) = (row.get("system_prompt")?, row.get("reglas")?, row.get("routing")?);
        let knowledge = knowledge_plan(tx, tenant, &row.json::<Vec<_>>("knowledge_base_ids")?, row.get("client")?)?;
        Ok(TurnPlan {
            assignment,
            tools,
            connections,
            system_prompt,
            reglas,
            routing,
            secrets,
            tool_token,
            model,
            fallback,
            knowledge,
            assets: assets::read_planned(tx, row)?,
        })
    })?
    .ok_or_else(|| BINDINGS.missing())
}

fn read_model(tx: &Tx, tenant: &str, prefix: &str, row: &mut Row) -> Result<Option<ModelChoice>> {
    let Some(name) = row.get::<Option<String>>(&format!("{prefix}provider"))? else { return Ok(None) };
    let (model, settings) = (row.get(&format!("{prefix}model"))?, row.get(&format!("{prefix}settings"))?);
    Ok(Some(ModelChoice { provider: read_provider(tx, tenant, &name, prefix, row)?, model, settings }))
}

/// In the order `listed`, so that the prompt's prefix stays the same from turn to turn.
fn version_tools(
    tx: &Tx,
    tenant: &str,
    version_id: &str,
    listed: &[String],
) -> Result<(Vec<PlannedTool>, Vec<Connection>)> {
    let (mut own, mut connection_ids) = (BTreeMap::new(), BTreeSet::new());
    if !listed.iter().all(|slug| slug.starts_with(SANDBOX_PREFIX)) {
        let sql = format!(
            "{SELECT_TOOLS} FROM version_tools l JOIN tools t ON t.id = l.tool_id
             JOIN tool_revisions r ON r.tool_id = t.id AND r.revision = COALESCE(l.pinned_revision, t.revision)
             WHERE l.version_id = ?1"
        );
        let tools = tx.all(&sql, params![version_id], |row| read_tool(tx, tenant, row, &mut connection_ids))?;
        own.extend(tools.into_iter().map(|tool| (tool.slug.clone(), tool)));
    }
    let slugs = listed.iter().filter_map(|text| ToolReference::parse(text)).map(|reference| reference.slug);
    let tools = slugs.filter_map(|slug| own.remove(slug).or_else(|| sandbox_tools::tool(slug))).collect();
    Ok((tools, connections::open(tx, tenant, &connection_ids)?))
}

fn read_tool(tx: &Tx, tenant: &str, row: &mut Row, connection_ids: &mut BTreeSet<String>) -> Result<PlannedTool> {
    connection_ids.extend(row.json::<Vec<String>>("connection_ids")?);
    let secrets = Secrets::open(tx, tenant, TOOL_SECRETS, row.get("sealed_secrets")?)?.into_list();
    Ok(record!(row, PlannedTool { slug, revision, description, declaration, secrets: secrets }))
}

/// With the agent's tool token.
fn binding_secrets(tx: &Tx, tenant: &str, row: &mut Row) -> Result<(Vec<Secret>, String)> {
    let secrets = Secrets::open(tx, tenant, BINDING_SECRETS, row.get("sealed_secrets")?)?;
    Ok((secrets.into_list(), TOOL_TOKEN.open(tx, tenant, &row.get::<String>("sealed_tool_token")?)?))
}

/// The tool as the version has it, or else its latest revision. The inner error says why it cannot be called.
pub fn tool_access(
    tx: &Tx,
    tenant: &str,
    slug: &str,
    binding_id: Option<&str>,
    version_id: Option<&str>,
) -> Result<std::result::Result<ToolAccess, String>> {
    let sql = format!(
        "{SELECT_TOOLS} FROM tools t LEFT JOIN version_tools l ON l.tool_id = t.id AND l.version_id = ?3
         JOIN tool_revisions r ON r.tool_id = t.id AND r.revision = COALESCE(l.pinned_revision, t.revision)
         WHERE t.tenant_id = ?1 AND t.slug = ?2"
    );
    let open = || {
        let mut connection_ids = BTreeSet::new();
        let read = |row: &mut Row| read_tool(tx, tenant, row, &mut connection_ids);
        let tool = tx.first(&sql, params![tenant, slug, version_id.unwrap_or_default()], read)?;
        let binding = binding_id.map(|id| open_binding(tx, tenant, id)).transpose()?;
        let (secrets, tool_token) = binding.map(|binding| (binding.secrets, binding.tool_token)).unwrap_or_default();
        let (tool, connections) =
            (tool.ok_or_else(|| TOOLS.missing())?, connections::open(tx, tenant, &connection_ids)?);
        Ok(ToolAccess { tool, connections, secrets, tool_token })
    };
    match open() {
        Err(StoreError::NotFound(kind)) => Ok(Err(format!("its {kind} has been deleted"))),
        opened => opened.map(Ok),
    }
}

fn open_binding(tx: &Tx, tenant: &str, id: &str) -> Result<BindingCredentials> {
    let sql = "SELECT b.params, b.sealed_secrets, a.sealed_tool_token
        FROM agent_bindings b JOIN agent_versions v ON v.id = b.version_id JOIN agents a ON a.id = v.agent_id
        WHERE b.tenant_id = ?1 AND b.id = ?2";
    tx.first(sql, params![tenant, id], |row| {
        let (secrets, tool_token) = binding_secrets(tx, tenant, row)?;
        Ok(BindingCredentials { params: row.get("params")?, secrets, tool_token })
    })?
    .ok_or_else(|| BINDINGS.missing())
}

impl Guest for Store {
    async fn open_model(tenant: String, provider: String, model: String) -> Result<ModelChoice> {
        db::read(|tx| model_choice(tx, &tenant, &provider, &model)).await
    }

    async fn open_providers(
        tenant: String,
        names: Vec<String>,
    ) -> Result<Vec<(String, std::result::Result<Provider, String>)>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        db::read(|tx| {
            let open = |name: String| model_choice(tx, &tenant, &name, "").map(|choice| (name, choice.provider));
            BTreeSet::from_iter(names).into_iter().map(open).collect()
        })
        .await
    }

    async fn open_tool(tenant: String, id: String) -> Result<CallableTool> {
        if let Some(tool) = sandbox_tools::tool(&id) {
            return Ok(CallableTool { tool, connections: Vec::new() });
        }
        db::read(|tx| {
            let mut connection_ids = BTreeSet::new();
            let sql = format!(
                "{SELECT_TOOLS} FROM tools t JOIN tool_revisions r ON r.tool_id = t.id AND r.revision = t.revision
                 WHERE t.tenant_id = ?1 AND t.id = ?2"
            );
            let tool = tx.first(&sql, params![tenant, id], |row| read_tool(tx, &tenant, row, &mut connection_ids))?;
            let tool = tool.ok_or_else(|| TOOLS.missing())?;
            Ok(CallableTool { tool, connections: connections::open(tx, &tenant, &connection_ids)? })
        })
        .await
    }

    async fn open_connection(tenant: String, id: String) -> Result<Connection> {
        db::read(|tx| connections::open(tx, &tenant, &[id].into())).await?.pop().ok_or_else(|| CONNECTIONS.missing())
    }

    async fn open_number(tenant: String, id: String) -> Result<NumberCredentials> {
        db::read(|tx| super::number_credentials::open(tx, &tenant, &id)).await
    }

    async fn open_binding(tenant: String, id: String) -> Result<BindingCredentials> {
        db::read(|tx| open_binding(tx, &tenant, &id)).await
    }
}

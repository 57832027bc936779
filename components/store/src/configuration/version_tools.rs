//! Checks the tools that a new version lists.

use std::collections::BTreeSet;

use recado_config::version::{ToolReference, check_tools};
use recado_types::common::StoreError;

use super::sandbox_tools;
use crate::db::{Result, Tx, bind_all};
use crate::exports::versions::VersionDraft;
use crate::params;

pub struct Listed<'a> {
    pub reference: ToolReference<'a>,
    /// None for a built-in tool.
    pub tool_id: Option<String>,
}

/// `client` is the agent's.
pub fn resolve<'a>(tx: &Tx, tenant: &str, client: Option<&str>, draft: &'a VersionDraft) -> Result<Vec<Listed<'a>>> {
    let (references, mut findings) = check_tools(&draft.tools, &draft.routing);
    let mut listed = Vec::new();
    for (index, reference) in references {
        match look_up(tx, tenant, client, reference, draft.pin_tools)? {
            Ok(tool) => listed.push(tool),
            Err(message) => findings.refuse(format!("tools[{index}]"), message),
        }
    }
    findings.into_result().map_err(StoreError::Invalid)?;
    Ok(listed)
}

/// The inner error says why the tool cannot be listed.
fn look_up<'a>(
    tx: &Tx,
    tenant: &str,
    agent_client: Option<&str>,
    reference: ToolReference<'a>,
    pin: bool,
) -> Result<std::result::Result<Listed<'a>, String>> {
    let ToolReference { slug, revision } = reference;
    if sandbox_tools::tool(slug).is_some() {
        let unpinned = revision.is_none().then_some(Listed { reference, tool_id: None });
        return Ok(unpinned.ok_or_else(|| format!("`{slug}` is built in, and has no revisions to pin")));
    }
    let found: Option<(String, Option<String>, u32, Option<String>)> = tx.first(
        "SELECT t.id, t.client, t.revision, r.connection_ids
         FROM tools t LEFT JOIN tool_revisions r ON r.tool_id = t.id AND r.revision = COALESCE(?3, t.revision)
         WHERE t.tenant_id = ?1 AND t.slug = ?2",
        params![tenant, slug, revision],
        |row| Ok((row.get("id")?, row.get("client")?, row.get("revision")?, row.get("connection_ids")?)),
    )?;
    Ok(match found {
        None => Err(format!("no tool has the slug `{slug}`")),
        Some((_, Some(client), ..)) if agent_client != Some(&client) => {
            Err(format!("`{slug}` belongs to the client `{client}`, and this agent does not"))
        }
        Some((_, _, latest, None)) => Err(format!("`{slug}` has revisions 1 to {latest}")),
        Some((.., Some(connection_ids))) if revision.is_some() && !connections_exist(tx, tenant, &connection_ids)? => {
            Err(format!("`{reference}` uses a connection that has been deleted"))
        }
        Some((id, _, latest, _)) => {
            let revision = revision.or(pin.then_some(latest));
            Ok(Listed { reference: ToolReference { slug, revision }, tool_id: Some(id) })
        }
    })
}

/// An old revision does not keep its connections from being deleted until a version pins it.
fn connections_exist(tx: &Tx, tenant: &str, ids_json: &str) -> Result<bool> {
    let ids: BTreeSet<String> = serde_json::from_str(ids_json).unwrap_or_default();
    if ids.is_empty() {
        return Ok(true);
    }
    let mut params = params![tenant];
    let listed = bind_all(&mut params, &ids);
    let sql = format!("SELECT COUNT(*) FROM connections WHERE tenant_id = ?1 AND id IN ({listed})");
    Ok(tx.value(&sql, params)? == Some(ids.len() as u64))
}

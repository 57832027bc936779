//! Which binding and version answer a contact.

use recado_channels::Kind;
use recado_config::rollout;
use recado_types::plan::Assignment;

use super::bindings::{BINDINGS, conversation_target};
use super::versions::VERSIONS;
use crate::db::{Result, Row, Tx, bind_all};
use crate::params;

const SELECT_CANDIDATES: &str = "SELECT b.target, b.id AS binding_id, b.params, b.rollout_percent,
        v.id, v.agent_id, v.number, v.guardrails_config, n.id AS rollout_id, n.agent_id AS rollout_agent_id,
        n.number AS rollout_number, n.guardrails_config AS rollout_guardrails_config
    FROM agent_bindings b JOIN agent_versions v ON v.id = b.version_id
    LEFT JOIN agent_versions n ON n.id = b.rollout_version_id";

/// The narrowest active binding. One for the whole tenant does not open its agent to strangers, or to any new channel.
pub fn assign(
    tx: &Tx,
    tenant: &str,
    kind: Kind,
    channel_id: &str,
    contact_keys: &[String],
) -> Result<Option<Assignment>> {
    let conversations = contact_keys.iter().map(|key| conversation_target(channel_id, key));
    let whole_tenant = (kind == Kind::WhatsApp).then(String::new);
    let narrowest_first: Vec<_> = conversations.chain([channel_id.to_owned()]).chain(whole_tenant).collect();
    let mut params = params![tenant];
    let targets = bind_all(&mut params, &narrowest_first);
    let sql = format!("{SELECT_CANDIDATES} WHERE b.tenant_id = ?1 AND b.active = 1 AND b.target IN ({targets})");
    let candidates = tx.all(&sql, params, |row| Ok((row.get("target")?, read(row, contact_keys)?)))?;
    let rank = |target: &String| narrowest_first.iter().position(|candidate| candidate == target);
    Ok(candidates.into_iter().min_by_key(|(target, _)| rank(target)).map(|(_, assignment)| assignment))
}

/// One binding, active or not. A `version_id` overrides both its version and its rollout.
pub fn assign_to_binding(
    tx: &Tx,
    tenant: &str,
    binding_id: &str,
    contact_keys: &[String],
    version_id: Option<&str>,
) -> Result<Assignment> {
    let sql = format!("{SELECT_CANDIDATES} WHERE b.tenant_id = ?1 AND b.id = ?2");
    let bound = tx.first(&sql, params![tenant, binding_id], |row| read(row, contact_keys))?;
    let bound = bound.ok_or_else(|| BINDINGS.missing())?;
    let Some(version_id) = version_id else { return Ok(bound) };
    let sql = "SELECT id, agent_id, number, guardrails_config FROM agent_versions WHERE tenant_id = ?1 AND id = ?2";
    tx.first(sql, params![tenant, version_id], |row| read_version(row, "", bound.binding_id, bound.params))?
        .ok_or_else(|| VERSIONS.missing())
}

/// A rollout goes by the first of the contact's keys.
fn read(row: &mut Row, contact_keys: &[String]) -> Result<Assignment> {
    let (binding_id, params, percent): (String, _, Option<u8>) =
        (row.get("binding_id")?, row.get("params")?, row.get("rollout_percent")?);
    let key = contact_keys.first().map_or("", String::as_str);
    let rolled_out = percent.is_some_and(|percent| rollout::includes(percent, &binding_id, key));
    read_version(row, if rolled_out { "rollout_" } else { "" }, binding_id, params)
}

fn read_version(row: &mut Row, prefix: &str, binding_id: String, params: String) -> Result<Assignment> {
    let column = |name| format!("{prefix}{name}");
    Ok(Assignment {
        binding_id,
        params,
        version_id: row.get(&column("id"))?,
        agent_id: row.get(&column("agent_id"))?,
        version: row.get(&column("number"))?,
        guardrails_config: row.get(&column("guardrails_config"))?,
    })
}

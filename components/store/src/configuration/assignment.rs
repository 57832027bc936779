//! Which binding and version answer a contact.

use recado_domain::rollout;
use recado_types::plan::Assignment;

use super::bindings::BINDINGS;
use super::table::placeholders;
use super::versions::VERSIONS;
use crate::db::{Result, Row, Tx};
use crate::params;

const SELECT_CANDIDATES: &str = "SELECT b.target, b.id, b.params, b.rollout_percent,
        v.id, v.agent_id, v.number, v.guardrails_config, n.id, n.agent_id, n.number, n.guardrails_config
    FROM agent_bindings b JOIN agent_versions v ON v.id = b.version_id
    LEFT JOIN agent_versions n ON n.id = b.rollout_version_id";

pub fn conversation_target(phone_number_id: &str, contact_key: &str) -> String {
    format!("{phone_number_id}/{contact_key}")
}

/// The narrowest active binding. Its rollout goes by the first of the contact's keys.
pub fn assign(tx: &Tx, tenant: &str, phone_number_id: &str, contact_keys: &[String]) -> Result<Option<Assignment>> {
    let conversations = contact_keys.iter().map(|key| conversation_target(phone_number_id, key));
    let narrowest_first: Vec<_> = conversations.chain([phone_number_id.to_owned(), String::new()]).collect();
    let mut params = params![tenant];
    let targets = placeholders(&mut params, &narrowest_first);
    let sql = format!("{SELECT_CANDIDATES} WHERE b.tenant_id = ?1 AND b.active = 1 AND b.target IN ({targets})");
    let candidates = tx.all(&sql, params, |row| read(row, contact_keys.first().map_or("", String::as_str)))?;
    let rank = |target: &String| narrowest_first.iter().position(|candidate| candidate == target);
    Ok(candidates.into_iter().min_by_key(|(target, _)| rank(target)).map(|(_, assignment)| assignment))
}

/// One binding, active or not. A `version_id` overrides both its version and its rollout.
pub fn assign_to_binding(
    tx: &Tx,
    tenant: &str,
    binding_id: &str,
    contact_key: &str,
    version_id: Option<&str>,
) -> Result<Assignment> {
    let sql = format!("{SELECT_CANDIDATES} WHERE b.tenant_id = ?1 AND b.id = ?2");
    let found = tx.first(&sql, params![tenant, binding_id], |row| read(row, contact_key))?;
    let (_, bound) = found.ok_or_else(|| BINDINGS.missing())?;
    let Some(version_id) = version_id else { return Ok(bound) };
    let sql = "SELECT id, agent_id, number, guardrails_config FROM agent_versions WHERE tenant_id = ?1 AND id = ?2";
    tx.first(sql, params![tenant, version_id], |row| read_version(row, bound.binding_id, bound.params))?
        .ok_or_else(|| VERSIONS.missing())
}

/// The binding's target, and what it assigns to this contact.
fn read(row: &mut Row, contact_key: &str) -> Result<(String, Assignment)> {
    let (target, binding_id, params, percent): (_, _, _, Option<u8>) =
        (row.take()?, row.take()?, row.take()?, row.take()?);
    let bound = read_version(row, binding_id, params)?;
    let rolled_out = percent.is_some_and(|percent| rollout::includes(percent, &bound.binding_id, contact_key));
    Ok((target, if rolled_out { read_version(row, bound.binding_id, bound.params)? } else { bound }))
}

fn read_version(row: &mut Row, binding_id: String, params: String) -> Result<Assignment> {
    Ok(Assignment {
        binding_id,
        params,
        version_id: row.take()?,
        agent_id: row.take()?,
        version: row.take()?,
        guardrails_config: row.take()?,
    })
}

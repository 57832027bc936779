//! What only the store can tell is wrong with a binding's secrets. A page of bindings takes a few statements.

use std::collections::{BTreeMap, BTreeSet};

use recado_config::{mask, secrets};
use recado_types::alerting::Destination;

use crate::configuration::sealed::BINDING_SECRETS;
use crate::configuration::secrets::Secrets;
use crate::db::{Result, Tx, bind_all};
use crate::exports::agent_bindings::Binding;
use crate::params;

/// The slugs of the tools that use each secret.
type Needs = BTreeMap<String, BTreeSet<String>>;

const NAMED_TOOLS: usize = 3;

pub fn add(tx: &Tx, tenant: &str, bindings: &mut [Binding]) -> Result<()> {
    if bindings.is_empty() {
        return Ok(());
    }
    let mut doubts = doubts(tx, tenant, bindings)?;
    let by_version = needs(tx, tenant, bindings.iter().flat_map(versions).collect())?;
    let by_alert = needs_of_alerts(tx, tenant)?;
    for binding in bindings {
        let mut lacking = Needs::new();
        let of_alerts = [None, Some(binding.id.clone())].into_iter().filter_map(|covered| by_alert.get(&covered));
        for (name, tools) in versions(binding).filter_map(|id| by_version.get(id)).chain(of_alerts).flatten() {
            if !binding.secret_names.contains(name) {
                lacking.entry(name.clone()).or_default().extend(tools.iter().cloned());
            }
        }
        binding.warnings.extend(lacking.iter().map(|(name, tools)| not_set(name, tools)));
        binding.warnings.extend(doubts.remove(&binding.id).unwrap_or_default());
        binding.missing_secrets = lacking.into_keys().collect();
    }
    Ok(())
}

fn versions(binding: &Binding) -> impl Iterator<Item = &String> {
    let rolled_out = binding.settings.rollout.as_ref().map(|rollout| &rollout.agent_version_id);
    [&binding.settings.agent_version_id].into_iter().chain(rolled_out)
}

fn not_set(name: &str, tools: &BTreeSet<String>) -> String {
    let named = Vec::from_iter(tools.iter().take(NAMED_TOOLS).map(String::as_str)).join(", ");
    let more = if tools.len() > NAMED_TOOLS { " and more" } else { "" };
    format!("secrets.{name} is not set, so these tools will fail: {named}{more}.")
}

/// By binding. Secrets that no key opens are the health check's to report.
fn doubts(tx: &Tx, tenant: &str, bindings: &[Binding]) -> Result<BTreeMap<String, Vec<String>>> {
    let mut params = params![tenant];
    let ids = bind_all(&mut params, bindings.iter().map(|binding| &binding.id));
    let sql = format!("SELECT id, sealed_secrets FROM agent_bindings WHERE tenant_id = ?1 AND id IN ({ids})");
    let doubts = tx.all(&sql, params, |row| {
        let secrets = Secrets::open(tx, tenant, BINDING_SECRETS, row.get("sealed_secrets")?).unwrap_or_default();
        let doubt = |(name, value): (&String, &String)| Some(format!("secrets.{name} {}", mask::doubt_about(value)?));
        Ok((row.get("id")?, secrets.0.iter().filter_map(doubt).collect()))
    })?;
    Ok(doubts.into_iter().collect())
}

/// By version. A revision that many versions list is read once.
pub fn needs(tx: &Tx, tenant: &str, version_ids: BTreeSet<&String>) -> Result<BTreeMap<String, Needs>> {
    let mut params = params![tenant];
    let listed = format!(
        "FROM version_tools l JOIN tools t ON t.id = l.tool_id
         JOIN tool_revisions r ON r.tool_id = t.id AND r.revision = COALESCE(l.pinned_revision, t.revision)
         WHERE l.tenant_id = ?1 AND l.version_id IN ({})",
        bind_all(&mut params, version_ids)
    );
    let sql = format!(
        "SELECT id, declaration FROM tool_revisions WHERE id IN (SELECT r.id {listed}) AND declaration LIKE '%secrets.%'"
    );
    let read = |row: &mut crate::db::Row| Ok((row.get("id")?, secrets::used_by(&row.get::<String>("declaration")?)));
    let by_revision: BTreeMap<String, _> = tx.all(&sql, params.clone(), read)?.into_iter().collect();
    let mut by_version = BTreeMap::<String, Needs>::new();
    let uses = tx.all(&format!("SELECT l.version_id, t.slug, r.id {listed}"), params, |row| {
        Ok([row.get::<String>("version_id")?, row.get("slug")?, row.get("id")?])
    })?;
    for [version_id, slug, revision_id] in uses {
        let needs = by_version.entry(version_id).or_default();
        for name in by_revision.get(&revision_id).into_iter().flatten() {
            needs.entry(name.clone()).or_default().insert(slug.clone());
        }
    }
    Ok(by_version)
}

/// An alert's tool is called with the secrets of the thread's binding. By the binding that it covers, or none for all.
fn needs_of_alerts(tx: &Tx, tenant: &str) -> Result<BTreeMap<Option<String>, Needs>> {
    let sql = "SELECT binding_id, destination FROM alerts WHERE tenant_id = ?1";
    let alerts = tx.all(sql, params![tenant], |row| {
        Ok(match row.json("destination")? {
            Destination::Tool(slug) => Some((row.get::<Option<String>>("binding_id")?, slug)),
            _ => None,
        })
    })?;
    let (alerts, mut by_binding) = (Vec::from_iter(alerts.into_iter().flatten()), BTreeMap::<_, Needs>::new());
    if alerts.is_empty() {
        return Ok(by_binding);
    }
    let mut params = params![tenant];
    let sql = format!(
        "SELECT t.slug, r.declaration FROM tools t JOIN tool_revisions r ON r.tool_id = t.id AND r.revision = t.revision
         WHERE t.tenant_id = ?1 AND t.slug IN ({})",
        bind_all(&mut params, alerts.iter().map(|(_, slug)| slug))
    );
    let read = |row: &mut crate::db::Row| Ok((row.get("slug")?, secrets::used_by(&row.get::<String>("declaration")?)));
    let by_slug: BTreeMap<String, _> = tx.all(&sql, params, read)?.into_iter().collect();
    for (binding_id, slug) in alerts {
        let needs = by_binding.entry(binding_id).or_default();
        for name in by_slug.get(&slug).into_iter().flatten() {
            needs.entry(name.clone()).or_default().insert(slug.clone());
        }
    }
    Ok(by_binding)
}

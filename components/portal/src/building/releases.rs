//! Which version a binding runs, and the buttons that change it.

use recado_api::Operation;
use recado_api::agents::ListAgents;
use recado_api::bindings::{Binding, RollBackBinding, UpdateBinding};
use recado_api::versions::{ListVersions, Version};
use serde_json::json;

use crate::Result;
use crate::api::{etag, link};
use crate::lang::Lang;
use crate::pages::agent;
use crate::session::Visit;
use crate::view::{Button, Cell, Table, redirect};

/// An agent's versions by id, the newest first.
pub async fn version_labels(v: &Visit, agent_id: &str, agent: &str) -> Result<Vec<(String, String)>> {
    let versions = v.api.all::<ListVersions, _>(&[agent_id], &[]).await?;
    Ok(versions.into_iter().rev().map(|version| (version.id, format!("{agent}v{}", version.version))).collect())
}

/// Every agent's.
async fn all_version_labels(v: &Visit) -> Result<Vec<(String, String)>> {
    let mut labels = Vec::new();
    for agent in v.api.all::<ListAgents, _>(&[], &[]).await? {
        labels.extend(version_labels(v, &agent.id, &format!("{} · ", agent.name)).await?);
    }
    Ok(labels)
}

/// Its version, and that of its rollout with the share of each.
pub fn running(l: Lang, binding: &Binding, labels: &[(String, String)]) -> String {
    let label = |id: &str| {
        labels.iter().find(|label| label.0 == id).map_or(l.t("another agent", "otro agente"), |label| &label.1)
    };
    let bound = label(&binding.agent_version_id);
    match &binding.rollout {
        None => bound.into(),
        Some(rollout) => {
            let (second, share) = (label(&rollout.agent_version_id), rollout.percent);
            let agent = bound.rfind('v').and_then(|at| bound.get(..at)).unwrap_or_default();
            let second = second.strip_prefix(agent).unwrap_or(second);
            format!("{bound} ({}%), {second} ({share}%)", 100_u8.saturating_sub(share))
        }
    }
}

/// The binding's name, if it runs this version, and for a rollout the share of contacts that get it.
pub fn user_of(version: &Version, binding: &Binding) -> Option<String> {
    let is_bound = binding.agent_version_id == version.id;
    let Some(rollout) = &binding.rollout else { return is_bound.then(|| binding.name.clone()) };
    let share = match (is_bound, rollout.agent_version_id == version.id) {
        (true, true) => 100,
        (true, false) => 100_u8.saturating_sub(rollout.percent),
        (false, true) => rollout.percent,
        (false, false) => return None,
    };
    Some(format!("{} ({share}%)", binding.name))
}

/// Made to try an agent with. It has never answered a customer.
pub fn is_for_trying(binding: &Binding) -> bool {
    !binding.active && binding.scope == recado_api::bindings::Scope::Tenant
}

/// The bindings that run any of an agent's `versions`, each with a way back and a way to `offered`.
pub async fn table(v: &Visit, bindings: &[Binding], versions: &[Version], offered: &Version) -> Result<Table> {
    let l = v.l;
    let mut labels: Vec<_> = versions.iter().map(|it| (it.id.clone(), format!("v{}", it.version))).collect();
    let is_unknown = |id: &String| labels.iter().all(|label| label.0 != *id);
    let shown: Vec<_> =
        bindings.iter().filter(|it| versions.iter().any(|version| user_of(version, it).is_some())).collect();
    if shown.iter().any(|it| {
        is_unknown(&it.agent_version_id)
            || it.rollout.iter().any(|to| is_unknown(&to.agent_version_id))
            || it.rollback_agent_version_id.iter().any(is_unknown)
    }) {
        labels.extend(all_version_labels(v).await?);
    }
    let row = |binding: &&Binding| {
        let (note, tone) = match (binding.active, &binding.rollout) {
            (false, _) => (l.t(" · inactive", " · inactiva"), ""),
            (true, Some(_)) => (l.t(" · rollout", " · despliegue gradual"), "info"),
            (true, None) => ("", "good"),
        };
        vec![
            Cell::Link(binding.name.clone(), format!("/portal/bindings/{}/edit", binding.id)),
            Cell::Badge(format!("{}{note}", running(l, binding, &labels)), tone),
            Cell::Buttons(moves(l, binding, offered, &labels)),
        ]
    };
    let new = link("/portal/bindings/new", &[("version", &offered.id)]);
    let new = match shown.iter().any(|binding| binding.active) {
        true => Button::link(l.t("New binding", "Nueva asignación"), new),
        false => Button::link(l.t("Go live", "Ponerlo en marcha"), new),
    };
    Ok(Table {
        title: l.t("Bindings", "Asignaciones"),
        heads: vec![l.t("Name", "Nombre"), l.t("Runs", "Usa"), ""],
        rows: shown.iter().map(row).collect(),
        empty: l.t("This agent answers nobody yet.", "Este agente aún no responde a nadie."),
        buttons: vec![new],
        ..Table::default()
    })
}

fn moves(l: Lang, binding: &Binding, offered: &Version, labels: &[(String, String)]) -> Vec<Button> {
    let button = |label: String, version: &str| {
        let address = format!("/portal/agents/{}/bind", offered.agent_id);
        Button::post(label, address)
            .field("binding", &binding.id)
            .field("version", version)
            .field("etag", &etag(binding))
    };
    let earlier = labels.iter().find(|label| Some(&label.0) == binding.rollback_agent_version_id.as_ref());
    let back = earlier.map(|(_, name)| button(format!("{} {name}", l.t("Roll back to", "Volver a")), ""));
    let can_switch = binding.agent_id == offered.agent_id && binding.agent_version_id != offered.id;
    let onward =
        can_switch.then(|| button(format!("{} v{}", l.t("Switch to", "Pasar a"), offered.version), &offered.id));
    let would_fail = binding.active && offered.needed_secrets.iter().any(|name| !binding.secret_names.contains(name));
    let question = l.t(
        "This version needs a secret that the binding lacks, so a tool would fail. Switch anyway?",
        "Esta versión necesita un secreto que la asignación no tiene, y fallaría una herramienta. ¿Cambiar igualmente?",
    );
    back.into_iter().chain(onward.map(|switch| if would_fail { switch.risky(question) } else { switch })).collect()
}

/// Gives every contact one version: the form's, or with none, the one before.
pub async fn bind(v: &Visit, agent_id: &str) -> Result {
    let (ids, etag) = ([v.form.get("binding")], v.form.get("etag"));
    let moved = match v.form.get("version") {
        "" => v.api.save::<Binding>(&RollBackBinding::ROUTE, &ids, etag, &json!({})).await,
        version => {
            v.api.patch::<UpdateBinding>(&ids, etag, &json!({"agent_version_id": version, "rollout": null})).await
        }
    };
    match moved {
        Ok(_) => Ok(redirect(&format!("/portal/agents/{agent_id}"))),
        Err(problem) if problem.status == 412 => agent::show(v, agent_id, Some(problem)).await,
        Err(problem) => Err(problem),
    }
}

//! A new binding starts from what its agent was tried with, and answers nobody while it lacks a secret.

use recado_api::Operation;
use recado_api::agents::ListAgents;
use recado_api::bindings::{Binding, CreateBinding, DeleteBinding, GetBinding, UpdateBinding};
use serde_json::{Value, json};

use super::best_informed;
use crate::Result;
use crate::api::{Api, etag, link};
use crate::building::releases::is_for_trying;
use crate::session::Visit;
use crate::view::{Cell, Page, Table};

/// The form is filled in for one agent, so with several that is asked first.
pub async fn choose_agent(v: &Visit) -> Result<Option<Page<'_>>> {
    if v.posted || !v.query.get("agent").is_empty() || !v.query.get("version").is_empty() {
        return Ok(None);
    }
    let (l, mut agents) = (v.l, v.api.all::<ListAgents, _>(&[], &[]).await?);
    agents.retain(|agent| agent.last_version > 0);
    if agents.len() < 2 {
        return Ok(None);
    }
    let form = |agent: &str| link(&v.path, &[("agent", agent), ("channel", v.query.get("channel"))]);
    let table = Table {
        heads: vec![l.t("Agent", "Agente")],
        rows: agents.into_iter().map(|agent| vec![Cell::Link(agent.name, form(&agent.id))]).collect(),
        ..Table::default()
    };
    let page = Page::new(v, l.t("Which agent answers?", "¿Qué agente responde?"));
    page.under(l.t("Bindings", "Asignaciones"), "/portal/bindings").with(&table).map(Some)
}

/// An agent goes live with all that it was tried with, unless someone takes it off the form.
/// Another binding's secrets and rules may be one business's own, even if it is switched off. Of that only the knowledge
/// is offered again.
pub fn start_from(bindings: &[Binding], agent_id: &str, defaults: &mut Value) {
    let Some(best) = best_informed(bindings, agent_id) else { return };
    defaults["knowledge_base_ids"] = json!(best.knowledge_base_ids);
    let holders = bindings.iter().filter(|binding| binding.agent_id == agent_id && binding.has_secrets);
    let holders = holders.filter(|binding| binding.active || is_for_trying(binding));
    let tried = holders.min_by_key(|binding| (!binding.active, binding.missing_secrets.len())).unwrap_or(best);
    if is_for_trying(tried) {
        (defaults["params"], defaults["reglas"]) = (json!(tried.params), json!(tried.reglas));
        defaults["secrets_from"] = json!(tried.has_secrets.then_some(&tried.id));
    }
}

/// Only a stored binding can say which secrets it lacks, or be given them. So it is made inactive, and then activated.
pub async fn create(v: &Visit, mut body: Value) -> Result<Value> {
    let is_to_answer = std::mem::replace(&mut body["active"], json!(false)) == true;
    let mut made: Binding = v.api.save(&CreateBinding::ROUTE, &[], "", &body).await?;
    if !is_to_answer {
        return Ok(json!(made));
    } else if !made.missing_secrets.is_empty() {
        let held = v.l.t(
            "It is inactive for now, because it lacks secrets. Set them under Secrets, then tick Active.",
            "Por ahora queda inactiva, porque le faltan secretos. Ponlos en Secretos, y luego marca Activa.",
        );
        made.warnings.insert(0, held.into());
        return Ok(json!(made));
    }
    // The form's idempotency key is spent.
    let api = Api { key: v.api.key.clone(), idempotency_key: String::new() };
    if api.get::<GetBinding>(&[&made.id], &[]).await.is_err_and(|problem| problem.status == 404) {
        // The form was refused before, and that was the first answer again.
        made = api.save(&CreateBinding::ROUTE, &[], "", &body).await?;
    }
    let id = [made.id.as_str()];
    match api.patch::<UpdateBinding>(&id, &etag(&made), &json!({"active": true})).await {
        Ok(live) => Ok(json!(live)),
        // The form was sent twice, and the first has activated it.
        Err(problem) if problem.status == 412 => Ok(json!(api.get::<GetBinding>(&id, &[]).await?)),
        Err(problem) => api.get::<DeleteBinding>(&id, &[]).await.and(Err(problem)),
    }
}

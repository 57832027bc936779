//! Chatting with a version, as a customer would.

use askama::Template;
use recado_api::bindings::{Binding, CreateBinding, ListBindings};
use recado_api::knowledge::{KnowledgeBase, ListKnowledgeBases};
use recado_api::messages::Chat;
use recado_api::threads::{DeleteThread, ListThreads, Thread};
use serde_json::json;

use super::timeline::Timeline;
use crate::api::{Problem, link};
use crate::building::releases::{is_for_trying, running, version_labels};
use crate::building::{Refusal, warnings};
use crate::lang::Lang;
use crate::resources::best_informed;
use crate::session::Visit;
use crate::view::{self, Button, Html, Page, Table, redirect};
use crate::{Result, words};

/// In a range kept for fiction.
const CONTACT: &str = "+12025550100";

#[derive(Template)]
#[template(path = "playground.html")]
struct Playground<'a> {
    v: &'a Visit,
    l: Lang,
    bindings: &'a [Binding],
    binding: &'a Binding,
    versions: Vec<(String, String)>,
    version: &'a str,
    contact: &'a str,
    open: Option<(Thread, Timeline)>,
    refusal: Option<Problem>,
    /// All of the tenant's.
    bases: Vec<KnowledgeBase>,
    warnings: Option<Html>,
}

/// Chat needs a binding, so an agent with none gets an inactive one, which answers no customer.
pub async fn open(v: &Visit, agent_id: &str) -> Result {
    let version = v.form.get("version");
    let bindings = v.api.all::<ListBindings, _>(&[], &[("agent_id", agent_id)]).await?;
    let binding = match best_informed(&bindings, agent_id) {
        Some(binding) => binding.clone(),
        None => {
            let name = format!(
                "{} {}",
                v.l.t("Playground", "Pruebas"),
                agent_id.get(agent_id.len().saturating_sub(4)..).unwrap_or_default()
            );
            let new = json!({"name": name, "agent_version_id": version, "scope": "tenant", "active": false});
            v.api.send::<CreateBinding>(&[], &new).await?
        }
    };
    Ok(redirect(&link("/portal/playground", &[("binding", &binding.id), ("version", version)])))
}

pub async fn show(v: &Visit) -> Result {
    let l = v.l;
    let mut page = Page::new(v, l.t("Playground", "Pruebas"));
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let asked_for = bindings.iter().find(|binding| binding.id == v.query.get("binding"));
    let first = bindings.iter().min_by_key(|binding| !binding.active);
    let Some(binding) = asked_for.or_else(|| best_informed(&bindings, &first?.agent_id)) else {
        let empty = l.t(
            "Open an agent and press Try on one of its versions.",
            "Abre un agente y pulsa Probar en una de sus versiones.",
        );
        let buttons = vec![Button::link(l.t("Go to agents", "Ir a los agentes"), "/portal/agents").primary()];
        return page.with(&Table { empty, icon: "playground".into(), buttons, ..Table::default() })?.respond();
    };
    let versions = version_labels(v, &binding.agent_id, "").await?;
    let version = Some(v.query.get("version")).filter(|id| versions.iter().any(|version| version.0 == *id));
    let contact = Some(v.query.get("contact").trim()).filter(|contact| !contact.is_empty()).unwrap_or(CONTACT);
    let query = [("chat", "true"), ("binding_id", &binding.id), ("contact", contact), ("limit", "1")];
    let thread = v.api.get::<ListThreads>(&[], &query).await?.data.pop();
    let mut refusal = None;
    if v.posted {
        let done = match (v.form.get("do"), &thread) {
            ("restart", Some(thread)) => v.api.get::<DeleteThread>(&[&thread.id], &[]).await,
            ("restart", None) => Ok(()),
            _ => {
                let message = json!({"contact": contact, "text": v.form.get("text"), "agent_version_id": version});
                v.api.send::<Chat>(&[&binding.id], &message).await.map(drop)
            }
        };
        match done {
            Ok(()) => return Ok(redirect(&v.address)),
            Err(problem) => refusal = Some(problem.in_place()?),
        }
    }
    let (version, mut open) = (version.unwrap_or_default(), None);
    if let Some(thread) = thread {
        let timeline = Timeline::load(v, &thread, "").await?.with_tool_calls(v, &thread).await?;
        open = Some((thread, timeline.with_choices(&address(binding, version, contact, ""))));
    }
    page.status = refusal.as_ref().map_or(200, |problem| problem.status);
    page.full = true;
    let is_whole = v.query.get("live").is_empty();
    let bases = if is_whole { v.api.all::<ListKnowledgeBases, _>(&[], &[]).await? } else { Vec::new() };
    let warnings = warnings::of_binding(l, binding)?;
    let playground =
        Playground { v, l, bindings: &bindings, binding, versions, version, contact, open, refusal, bases, warnings };
    if is_whole { page.with(&playground)?.respond() } else { view::html(200, &playground) }
}

impl Playground<'_> {
    /// The binding that customers get, if this one is not it.
    fn live(&self) -> Option<&Binding> {
        best_informed(self.bindings, &self.binding.agent_id).filter(|best| best.active && !self.binding.active)
    }

    fn can_go_live(&self) -> bool {
        is_for_trying(self.binding) && self.live().is_none()
    }

    fn bound(&self) -> String {
        running(self.l, self.binding, &self.versions)
    }

    fn knowledge(&self) -> String {
        let used = self.bases.iter().filter(|base| self.binding.knowledge_base_ids.contains(&base.id));
        let names = used.map(|base| base.name.as_str()).collect::<Vec<_>>().join(", ");
        if names.is_empty() { self.l.t("none", "ninguno").into() } else { names }
    }

    fn address(&self, live: &str) -> String {
        address(self.binding, self.version, self.contact, live)
    }
}

fn address(binding: &Binding, version: &str, contact: &str, live: &str) -> String {
    link("/portal/playground", &[("binding", &binding.id), ("version", version), ("contact", contact), ("live", live)])
}

//! Leads a new tenant to a working agent.

use askama::Template;
use recado_api::agents::ListAgents;
use recado_api::bindings::ListBindings;
use recado_api::llm_providers::ListProviders;
use recado_api::phone_numbers::ListPhoneNumbers;
use recado_api::threads::ListThreads;

use crate::Result;
use crate::api::link;
use crate::lang::Lang;
use crate::resources::alerts;
use crate::session::Visit;
use crate::view::{Button, Page, redirect};

const ONE: &[(&str, &str)] = &[("limit", "1")];

#[derive(Template)]
#[template(path = "start.html")]
struct Checklist {
    l: Lang,
    steps: Vec<Step>,
}

struct Step {
    done: bool,
    text: &'static str,
    button: Button,
}

pub async fn home(v: &Visit) -> Result {
    let is_new = v.api.get::<ListPhoneNumbers>(&[], ONE).await?.data.is_empty();
    Ok(redirect(if is_new { "/portal/start" } else { "/portal/inbox" }))
}

pub async fn show(v: &Visit) -> Result {
    let l = v.l;
    let agents = v.api.get::<ListAgents>(&[], &[]).await?.data;
    let written = agents.iter().find(|agent| agent.last_version > 0);
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let (is_live, complaint) = (bindings.iter().any(|binding| binding.active), alerts::complaint(v, &bindings).await?);
    let informed = bindings.iter().find(|binding| !binding.active && !binding.knowledge_base_ids.is_empty());
    let step = |done, label, text, href: &str| Step { done, text, button: Button::link(label, href) };
    let mut steps = vec![
        step(
            !agents.is_empty() || !v.api.get::<ListProviders>(&[], ONE).await?.data.is_empty(),
            l.t("Add a provider", "Añadir un proveedor"),
            l.t(
                "Bring your key for a model. Skip this if your operator supplies one.",
                "Trae tu clave de un modelo. Omítelo si tu operador pone la suya.",
            ),
            "/portal/providers/new",
        ),
        step(
            !agents.is_empty(),
            l.t("Create an agent", "Crear un agente"),
            l.t("Name the agent and choose its model.", "Ponle nombre al agente y elige su modelo."),
            "/portal/agents/new",
        ),
        step(
            written.is_some(),
            l.t("Write a version", "Escribir una versión"),
            l.t(
                "Give it a prompt and tools. The sandbox's work as they are.",
                "Dale instrucciones y herramientas. Las del sandbox ya funcionan.",
            ),
            &agents
                .first()
                .map_or("/portal/agents".into(), |agent| format!("/portal/agents/{}/versions/new", agent.id)),
        ),
        step(
            !v.api.get::<ListThreads>(&[], ONE).await?.data.is_empty(),
            l.t("Try it", "Probarlo"),
            l.t(
                "Chat with it and watch its tool calls. No WhatsApp number is needed.",
                "Chatea con él y mira sus llamadas. No hace falta un número de WhatsApp.",
            ),
            &written.map_or("/portal/playground".into(), |agent| format!("/portal/agents/{}", agent.id)),
        ),
        step(
            !v.api.get::<ListPhoneNumbers>(&[], ONE).await?.data.is_empty(),
            l.t("Add a number", "Añadir un número"),
            l.t(
                "Connect a WhatsApp number, and paste its webhook URL into Meta.",
                "Conecta un número de WhatsApp y pega su URL de webhook en Meta.",
            ),
            "/portal/numbers/new",
        ),
        step(
            is_live,
            l.t("Go live", "Ponerlo en marcha"),
            l.t(
                "Bind the version to the number. Conversations then arrive in the inbox.",
                "Asigna la versión al número. Las conversaciones llegarán a la bandeja.",
            ),
            &link("/portal/bindings/new", &[("agent", informed.map_or("", |binding| &binding.agent_id))]),
        ),
        step(
            is_live && complaint.is_none(),
            l.t("Add an alert", "Añadir una alerta"),
            l.t(
                "Choose who is told of an emergency, by day and by night, and test it.",
                "Elige a quién se avisa de una urgencia, de día y de noche, y pruébalo.",
            ),
            "/portal/alerts",
        ),
    ];
    if let Some(next) = steps.iter_mut().find(|step| !step.done) {
        next.button = std::mem::take(&mut next.button).primary();
    }
    let mut page = Page::new(v, l.t("Get started", "Primeros pasos")).intro(l.t(
        "Seven steps to an agent that answers on WhatsApp.",
        "Siete pasos hasta un agente que responde en WhatsApp.",
    ));
    page.parts.extend(complaint);
    page.with(&Checklist { l, steps })?.respond()
}

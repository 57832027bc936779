//! Leads a new tenant to a working agent.

use askama::Template;
use recado_api::agents::ListAgents;
use recado_api::bindings::ListBindings;
use recado_api::channels::ListChannels;
use recado_api::llm_providers::ListProviders;
use recado_api::phone_numbers::ListPhoneNumbers;
use recado_api::threads::ListThreads;

use crate::Result;
use crate::api::link;
use crate::building::releases::is_for_trying;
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
    /// Each is one way to do it.
    buttons: Vec<Button>,
}

pub async fn home(v: &Visit) -> Result {
    Ok(redirect(if is_reachable(v).await? { "/portal/inbox" } else { "/portal/start" }))
}

async fn is_reachable(v: &Visit) -> Result<bool> {
    Ok(!v.api.get::<ListPhoneNumbers>(&[], ONE).await?.data.is_empty()
        || !v.api.get::<ListChannels>(&[], ONE).await?.data.is_empty())
}

pub async fn show(v: &Visit) -> Result {
    let l = v.l;
    let agents = v.api.get::<ListAgents>(&[], &[]).await?.data;
    let written = agents.iter().find(|agent| agent.last_version > 0);
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let (is_live, complaint) = (bindings.iter().any(|binding| binding.active), alerts::complaint(v, &bindings).await?);
    let tried = bindings
        .iter()
        .filter(|binding| is_for_trying(binding))
        .max_by_key(|binding| (binding.has_secrets || !binding.knowledge_base_ids.is_empty(), binding.updated_at));
    let step = |done, label, text, href: &str| Step { done, text, buttons: vec![Button::link(label, href)] };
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
        Step {
            done: is_reachable(v).await?,
            text: l.t(
                "Choose where customers reach it. A web chat needs no Meta account, and a WhatsApp number does.",
                "Elige por dónde llegan los clientes. Un chat web no necesita cuenta de Meta, y un número de WhatsApp sí.",
            ),
            buttons: vec![
                Button::link(l.t("Add a web chat", "Añadir un chat web"), "/portal/channels/new/web"),
                Button::link(l.t("Add a number", "Añadir un número"), "/portal/numbers/new"),
                Button::link(l.t("Other channels", "Otros canales"), "/portal/channels/new"),
            ],
        },
        step(
            is_live,
            l.t("Go live", "Ponerlo en marcha"),
            l.t(
                "Bind the version to the chat or the number. Conversations then arrive in the inbox.",
                "Asigna la versión al chat o al número. Las conversaciones llegarán a la bandeja.",
            ),
            &link("/portal/bindings/new", &[("agent", tried.map_or("", |binding| &binding.agent_id))]),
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
    if let Some(next) = steps.iter_mut().find(|step| !step.done).and_then(|step| step.buttons.first_mut()) {
        *next = std::mem::take(next).primary();
    }
    let mut page = Page::new(v, l.t("Get started", "Primeros pasos")).intro(l.t(
        "Seven steps to an agent that answers on WhatsApp, on your site or on the phone.",
        "Siete pasos hasta un agente que responde en WhatsApp, en tu sitio o por teléfono.",
    ));
    page.parts.extend(complaint);
    page.with(&Checklist { l, steps })?.respond()
}

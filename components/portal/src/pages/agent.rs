//! An agent's versions, and where each is in use.

use recado_api::agents::{Agent, GetAgent, RotateToolToken};
use recado_api::bindings::{Binding, ListBindings};
use recado_api::versions::{ListVersions, Version};

use crate::api::Problem;
use crate::building::{releases, warnings};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Notice, Page, Table};
use crate::{Result, words};

/// With a `refusal`, it answers a button that was pressed.
pub async fn show(v: &Visit, id: &str, refusal: Option<Problem>) -> Result {
    let l = v.l;
    let agent = v.api.get::<GetAgent>(&[id], &[]).await?;
    let mut versions = v.api.all::<ListVersions, _>(&[id], &[]).await?;
    versions.reverse();
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let base = format!("/portal/agents/{}", agent.id);
    let rotate = Button::post(l.t("Rotate token", "Rotar token"), format!("{base}/rotate-token")).risky(
        l.t("The current tool token will stop working. Go on?", "El token actual dejará de funcionar. ¿Continuar?"),
    );
    let mut page = Page::new(v, &agent.name)
        .under(l.t("Agents", "Agentes"), "/portal/agents")
        .intro(
            [Some(agent.provider.as_str()), Some(&agent.model), agent.description.as_deref()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" · "),
        )
        .action(rotate)?
        .action(Button::link(l.t("Edit", "Editar"), format!("{base}/edit")))?;
    if let Some(problem) = refusal {
        (page.status, page.address) = (problem.status, Some(base.clone()));
        page = page.with(&Notice::new("bad", words::problem(&l, &problem), &[]))?;
    }
    page.parts.extend(warnings::notice(l, &agent.warnings)?);
    let mut history = Table {
        title: l.t("Versions", "Versiones"),
        heads: vec![
            l.t("Version", "Versión"),
            l.t("In use by", "En uso en"),
            l.t("Model", "Modelo"),
            l.t("Created", "Creada"),
            "",
            "",
        ],
        rows: versions.iter().map(|version| version_row(l, &base, version, &bindings)).collect(),
        empty: l
            .t("A version holds the prompt and the tools.", "Una versión guarda las instrucciones y las herramientas."),
        ..Table::default()
    };
    let Some(latest) = versions.first() else {
        let label = l.t("Write the first version", "Escribir la primera versión");
        history.buttons.push(Button::link(label, format!("{base}/versions/new")).primary());
        return page.with(&history)?.respond();
    };
    if !has_its_model(&agent, latest) {
        let behind = l.t(
            "The latest version keeps the model and settings that it was made with. For the agent's present ones, make a new version and switch to it.",
            "La última versión conserva el modelo y los ajustes con los que se creó. Para usar los actuales del agente, crea otra versión y pasa a ella.",
        );
        page = page.with(&Notice::new("warn", behind, &[]))?;
    }
    for binding in bindings.iter().filter(|binding| binding.agent_id == agent.id) {
        page.parts.extend(warnings::of_binding(l, binding)?);
    }
    let in_use = releases::table(v, &bindings, &versions, latest).await?;
    page.action(
        Button::link(l.t("New version", "Nueva versión"), format!("{base}/versions/new?from={}", latest.version))
            .primary(),
    )?
    .with(&in_use)?
    .with(&history)?
    .respond()
}

fn has_its_model(agent: &Agent, version: &Version) -> bool {
    (&agent.provider, &agent.model, &agent.model_settings.0)
        == (&version.provider, &version.model, &version.model_settings.0)
}

fn version_row(l: Lang, base: &str, version: &Version, bindings: &[Binding]) -> Vec<Cell> {
    let users = bindings.iter().filter_map(|binding| releases::user_of(version, binding));
    let address = format!("{base}/versions/{}", version.version);
    vec![
        Cell::Link(format!("v{}", version.version), address.clone()),
        Cell::Text(users.collect::<Vec<_>>().join(", ")),
        Cell::Code(version.model.clone()),
        Cell::When(version.created_at),
        warnings::cell(l, version.warnings.len(), address),
        Cell::Buttons(vec![try_button(l, version), clone_button(l, version)]),
    ]
}

pub fn try_button(l: Lang, version: &Version) -> Button {
    Button::post(l.t("Try", "Probar"), format!("/portal/agents/{}/try", version.agent_id)).field("version", &version.id)
}

pub fn clone_button(l: Lang, version: &Version) -> Button {
    let href = format!("/portal/agents/{}/versions/new?from={}", version.agent_id, version.version);
    Button::link(l.t("Clone and edit", "Clonar y editar"), href)
}

pub async fn rotate_token(v: &Visit, id: &str) -> Result {
    let (l, back) = (v.l, format!("/portal/agents/{id}"));
    let token = v.api.get::<RotateToolToken>(&[id], &[]).await?.tool_token;
    let mut page = Page::new(v, l.t("New tool token", "Nuevo token de herramientas"))
        .action(Button::link(l.t("Continue", "Continuar"), &back).primary())?
        .with(&Notice::secret(l, l.t("Copy it. It is shown only now.", "Cópialo. Solo se muestra ahora."), &token))?;
    page.address = Some(back);
    page.respond()
}

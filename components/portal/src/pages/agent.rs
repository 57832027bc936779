//! An agent's versions, and where each is in use.

use recado_api::agents::{GetAgent, RotateToolToken};
use recado_api::bindings::{Binding, ListBindings, UpdateBinding};
use recado_api::versions::{ListVersions, Version};
use serde_json::json;

use crate::Result;
use crate::api::etag;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Notice, Page, Table, redirect};

pub async fn show(v: &Visit, id: &str) -> Result {
    let l = v.l;
    let agent = v.api.get::<GetAgent>(&[id], &[]).await?;
    let mut versions = v.api.all::<ListVersions, _>(&[id], &[]).await?;
    versions.reverse();
    let bindings = v.api.all::<ListBindings, _>(&[], &[("agent_id", id)]).await?;
    let base = format!("/portal/agents/{}", agent.id);
    let rotate = Button::post(l.t("Rotate token", "Rotar token"), format!("{base}/rotate-token")).risky(
        l.t("The current tool token will stop working. Go on?", "El token actual dejará de funcionar. ¿Continuar?"),
    );
    let page = Page::new(v, &agent.name)
        .under(l.t("Agents", "Agentes"), "/portal/agents")
        .intro(
            [Some(agent.provider), Some(agent.model), agent.description]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" · "),
        )
        .action(rotate)?
        .action(Button::link(l.t("Edit", "Editar"), format!("{base}/edit")))?;
    let mut history = Table {
        title: l.t("Versions", "Versiones"),
        heads: vec![
            l.t("Version", "Versión"),
            l.t("In use by", "En uso en"),
            l.t("Model", "Modelo"),
            l.t("Created", "Creada"),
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
    let in_use = Table {
        title: l.t("Bindings", "Asignaciones"),
        heads: vec![l.t("Name", "Nombre"), l.t("Runs", "Usa"), ""],
        rows: bindings.iter().map(|binding| binding_row(l, &base, binding, &versions)).collect(),
        empty: l.t("This agent answers nobody yet.", "Este agente aún no responde a nadie."),
        buttons: vec![Button::link(
            l.t("New binding", "Nueva asignación"),
            format!("/portal/bindings/new?version={}", latest.id),
        )],
        ..Table::default()
    };
    page.action(
        Button::link(l.t("New version", "Nueva versión"), format!("{base}/versions/new?from={}", latest.version))
            .primary(),
    )?
    .with(&in_use)?
    .with(&history)?
    .respond()
}

fn version_row(l: Lang, base: &str, version: &Version, bindings: &[Binding]) -> Vec<Cell> {
    let users = bindings.iter().filter(|binding| binding.agent_version_id == version.id);
    vec![
        Cell::Link(format!("v{}", version.version), format!("{base}/versions/{}", version.version)),
        Cell::Text(users.map(|binding| binding.name.as_str()).collect::<Vec<_>>().join(", ")),
        Cell::Code(version.model.clone()),
        Cell::When(version.created_at),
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

pub fn bind_button(label: String, base: &str, binding: &Binding, version_id: &str) -> Button {
    Button::post(label, format!("{base}/bind"))
        .field("binding", &binding.id)
        .field("version", version_id)
        .field("etag", &etag(binding))
}

fn binding_row(l: Lang, base: &str, binding: &Binding, versions: &[Version]) -> Vec<Cell> {
    let find = |id: &str| versions.iter().find(|version| version.id == id);
    let latest = versions.first().filter(|latest| latest.id != binding.agent_version_id);
    let previous = binding.previous_agent_version_id.as_deref().and_then(find);
    let previous = previous.filter(|previous| latest.is_none_or(|latest| latest.id != previous.id));
    let moves = [(l.t("Roll back to", "Volver a"), previous), (l.t("Switch to", "Pasar a"), latest)];
    let buttons = moves.into_iter().filter_map(|(verb, version)| {
        version.map(|version| bind_button(format!("{verb} v{}", version.version), base, binding, &version.id))
    });
    let running = find(&binding.agent_version_id).map_or(0, |version| version.version);
    let (note, tone) = if binding.active { ("", "good") } else { (l.t(" · inactive", " · inactiva"), "") };
    vec![
        Cell::Link(binding.name.clone(), format!("/portal/bindings/{}/edit", binding.id)),
        Cell::Badge(format!("v{running}{note}"), tone),
        Cell::Buttons(buttons.collect()),
    ]
}

pub async fn bind(v: &Visit, id: &str) -> Result {
    v.api
        .patch::<UpdateBinding>(
            &[v.form.get("binding")],
            v.form.get("etag"),
            &json!({"agent_version_id": v.form.get("version")}),
        )
        .await?;
    Ok(redirect(&format!("/portal/agents/{id}")))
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

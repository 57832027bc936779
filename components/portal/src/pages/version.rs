//! Writing a version, and comparing it with another.

use std::time::Duration;

use askama::Template;
use recado_api::agents::GetAgent;
use recado_api::bindings::ListBindings;
use recado_api::tools::ListTools;
use recado_api::versions::{CreateVersion, DeleteVersion, GetVersion, ListVersions, Version};
use serde_json::json;
use similar::{ChangeTag, TextDiff};

use super::agent::{clone_button, try_button};
use crate::Result;
use crate::building::{releases, warnings};
use crate::form::Form;
use crate::form::Kind::{Checks, Json, Prose, Select, Switch, Text};
use crate::lang::Lang;
use crate::resources::agents::provider_options;
use crate::session::Visit;
use crate::view::{Button, Page, pretty, redirect};

/// After this the diff is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);

pub async fn create(v: &Visit, id: &str) -> Result {
    let l = v.l;
    let agent = v.api.get::<GetAgent>(&[id], &[]).await?;
    let mut tools = v.api.all::<ListTools, _>(&[], &[]).await?;
    tools.extend(v.api.all::<ListTools, _>(&[], &[("source", "sandbox")]).await?);
    tools.retain(|tool| tool.client.is_none() || tool.client == agent.client);
    let fields = vec![
        Prose.field("system_prompt", l.t("Prompt", "Instrucciones")).required().example(l.t(
            "You are the receptionist of a dental clinic. Be brief and kind…",
            "Eres la recepcionista de una clínica dental. Sé breve y amable…",
        )),
        Checks.field("tools", l.t("Tools", "Herramientas")).options(tools.iter().map(|tool| (&tool.slug, &tool.slug))),
        Switch.field("pin_tools", l.t("Pin each to its current revision", "Fijar cada una en su revisión actual")),
        Json.field("guardrails_config", l.t("Guardrails", "Salvaguardas"))
            .section(l.t("Advanced", "Avanzado"))
            .example(r#"{"capConversacion": 20, "capExecucion": 10, "urgencyPhrases": []}"#),
        Json.field("routing", l.t("Routes", "Rutas"))
            .example(r#"{"routes": [{"name": "…", "label": "…", "keywords": [], "prompt": "…"}]}"#),
        Select
            .field("fallback.provider", l.t("Fallback provider", "Proveedor de reserva"))
            .options(provider_options(v).await?),
        Text.field("fallback.model", l.t("Fallback model", "Modelo de reserva")),
        Json.field("fallback.model_settings", l.t("Fallback model's settings", "Ajustes del modelo de reserva")),
    ];
    let mut form = Form::new(l, &v.path, fields).buttons(&[(l.t("Create version", "Crear versión"), "")]);
    let mut page = Page::new(v, l.t("New version", "Nueva versión"))
        .under(&agent.name, &format!("/portal/agents/{}", agent.id))
        .intro(l.t(
            "Nothing changes for customers until you bind it.",
            "Nada cambia para los clientes hasta que la asignes.",
        ));
    if v.posted {
        match async { v.api.send::<CreateVersion>(&[id], &form.read(&v.form, false)?).await }.await {
            Ok(version) if version.warnings.is_empty() => return Ok(redirect(&address(&version))),
            Ok(version) => return compare(v, version).await,
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else if !v.query.get("from").is_empty() {
        form.show(json!(v.api.get::<GetVersion>(&[id, v.query.get("from")], &[]).await?));
    }
    page.with(&form)?.respond()
}

pub async fn delete(v: &Visit, id: &str, number: &str) -> Result {
    v.api.get::<DeleteVersion>(&[id, number], &[]).await?;
    Ok(redirect(&format!("/portal/agents/{id}")))
}

pub async fn show(v: &Visit, id: &str, number: &str) -> Result {
    compare(v, v.api.get::<GetVersion>(&[id, number], &[]).await?).await
}

fn address(version: &Version) -> String {
    format!("/portal/agents/{}/versions/{}", version.agent_id, version.version)
}

#[derive(Template)]
#[template(path = "diff.html")]
struct Diff {
    l: Lang,
    action: String,
    /// The other versions' numbers, and whether each is the one compared with.
    others: Vec<(u32, bool)>,
    parts: Vec<(&'static str, Vec<(ChangeTag, String)>)>,
}

async fn compare(v: &Visit, version: Version) -> Result {
    let (l, id) = (v.l, version.agent_id.as_str());
    let (agent, base) = (v.api.get::<GetAgent>(&[id], &[]).await?, format!("/portal/agents/{id}"));
    let versions = v.api.all::<ListVersions, _>(&[id], &[]).await?;
    let others: Vec<_> = versions.iter().filter(|other| other.id != version.id).collect();
    let old = match v.query.get("against").parse::<u32>() {
        Ok(number) => others.iter().find(|other| other.version == number),
        Err(_) => others.iter().rfind(|other| other.version < version.version),
    };
    let titles = [l.t("Prompt", "Instrucciones"), l.t("Tools", "Herramientas"), l.t("Settings", "Ajustes")];
    let pairs = texts(old.copied().unwrap_or(&version)).into_iter().zip(texts(&version));
    let diff = Diff {
        l,
        action: address(&version),
        others: others.iter().rev().map(|other| (other.version, old.is_some_and(|old| old.id == other.id))).collect(),
        parts: titles.into_iter().zip(pairs.map(|(old, new)| changes(&old, &new))).collect(),
    };
    let mut page = Page::new(v, format!("{} v{}", agent.name, version.version))
        .under(&agent.name, &base)
        .action(Button::delete(l, format!("{}/delete", diff.action)))?
        .action(clone_button(l, &version))?
        .action(try_button(l, &version).primary())?;
    page.address = v.posted.then(|| address(&version));
    page.parts.extend(warnings::notice(l, &version.warnings)?);
    let bindings = releases::table(v, &v.api.all::<ListBindings, _>(&[], &[]).await?, &versions, &version).await?;
    page.with(&diff)?.with(&bindings)?.respond()
}

fn texts(version: &Version) -> [String; 3] {
    let mut tools = version.tools.clone();
    tools.sort();
    let settings = json!({
        "provider": version.provider, "model": version.model, "model_settings": version.model_settings,
        "fallback": version.fallback, "guardrails_config": version.guardrails_config, "routing": version.routing,
    });
    [version.system_prompt.clone(), tools.join("\n"), pretty(&settings)]
}

fn changes(old: &str, new: &str) -> Vec<(ChangeTag, String)> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    diff.iter_all_changes().map(|change| (change.tag(), change.value().to_string())).collect()
}

use recado_api::Operation;
use recado_api::agents::{CreateAgent, DeleteAgent, GetAgent, ListAgents, UpdateAgent};
use recado_api::llm_providers::{ListProviders, OPERATORS_PROVIDERS};
use serde_json::json;

use super::{Column, Resource, Shape};
use crate::Result;
use crate::form::Kind::{Json, Note, Select, Text};
use crate::form::{Field, text};
use crate::session::Visit;
use crate::view::Cell;

pub async fn provider_field(v: &Visit) -> Result<Field> {
    Ok(Select.field("provider", v.l.t("Provider", "Proveedor")).required().options(provider_options(v).await?))
}

pub async fn provider_options(v: &Visit) -> Result<Vec<(String, String)>> {
    let l = v.l;
    let own = v.api.all::<ListProviders, _>(&[], &[]).await?;
    let managed = OPERATORS_PROVIDERS.into_iter().filter(|name| own.iter().all(|own| own.name != *name));
    let managed =
        managed.map(|name| (name.into(), format!("{name} ({})", l.t("operator's key", "clave del operador"))));
    Ok(own.iter().map(|provider| (provider.name.clone(), provider.name.clone())).chain(managed).collect())
}

pub async fn resource(v: &Visit) -> Result<Resource> {
    let (l, provider) = (v.l, provider_field(v).await?);
    let name =
        Column::Made(|_, agent| Cell::Link(text(&agent["name"]), format!("/portal/agents/{}", text(&agent["id"]))));
    Ok(Resource {
        title: l.t("Agents", "Agentes"),
        intro: l.t(
            "An agent names a model. Its versions hold the prompt and the tools.",
            "Un agente elige un modelo. Sus versiones guardan las instrucciones y las herramientas.",
        ),
        new: l.t("New agent", "Nuevo agente"),
        empty: l.t("No agents yet. The first takes a minute.", "Aún no hay agentes. El primero lleva un minuto."),
        list: ListAgents::ROUTE,
        create: CreateAgent::ROUTE,
        edit: Some((GetAgent::ROUTE, UpdateAgent::ROUTE)),
        delete: DeleteAgent::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), name),
            (l.t("Provider", "Proveedor"), Column::Text("/provider")),
            (l.t("Model", "Modelo"), Column::Code("/model")),
            (l.t("Last version", "Última versión"), Column::Text("/last_version")),
        ],
        fields: vec![
            Text.field("name", l.t("Name", "Nombre")).required().example(l.t("Reception", "Recepción")),
            Note.field("description", l.t("Description", "Descripción")),
            provider,
            Text.field("model", l.t("Model", "Modelo")).required().example("gpt-5.4-mini"),
            Json.field("model_settings", l.t("Model settings", "Ajustes del modelo"))
                .section(l.t("Advanced", "Avanzado"))
                .example(r#"{"temperature": 0.3}"#),
            Text.field("client", l.t("Client", "Cliente"))
                .hint(l.t("Lets it use the tools kept for this client.", "Le permite usar las herramientas de este cliente.")),
        ],
        defaults: json!({}),
        shown_once: Some((
            "tool_token",
            l.t(
                "Your endpoints can check this tool token, sent in each call's token header. It is shown only now.",
                "Tus endpoints pueden comprobar este token, que va en la cabecera token de cada llamada. Solo se muestra ahora.",
            ),
        )),
        subpage: Some(("", l.t("Versions", "Versiones"))),
        buttons: |_, _, _| Vec::new(),
        notices: Vec::new(),
        shape: Shape::SAME,
    })
}

//! The list of tools, and each one's guide and test call.

use recado_api::bindings::ListBindings;
use recado_api::sandbox::{GetToolGuide, ResetSandbox, ToolGuide};
use recado_api::tools::*;
use serde_json::json;

use crate::building::warnings;
use crate::form::Form;
use crate::form::Kind::{Json, Select, Text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Cell, Listings, Notice, Page, Table, pretty, redirect};
use crate::{Result, words};

/// The tenant's own come first, and the sandbox's end the last page.
pub async fn list(v: &Visit) -> Result {
    let l = v.l;
    let mut tools = v.api.get::<ListTools>(&[], &[("cursor", v.query.get("cursor")), ("limit", "100")]).await?;
    if tools.next_cursor.is_none() {
        tools.data.extend(v.api.all::<ListTools, _>(&[], &[("source", "sandbox")]).await?);
    }
    let reset =
        Button::post(l.t("Reset the sandbox's data", "Reiniciar los datos del sandbox"), "/portal/tools/reset-sandbox")
            .risky(l.t("Erase what the sandbox has recorded?", "¿Borrar lo que ha registrado el sandbox?"));
    let table = Table {
        heads: vec![l.t("Tool", "Herramienta"), l.t("Description", "Descripción"), l.t("Confirms", "Confirma"), ""],
        rows: tools.data.iter().map(|tool| row(l, tool)).collect(),
        buttons: vec![reset],
        ..Table::default()
    };
    Page::new(v, l.t("Tools", "Herramientas"))
        .intro(l.t(
            "The HTTP requests that an agent may make. The sandbox's work as they are, on test data.",
            "Las peticiones HTTP que puede hacer un agente. Las del sandbox ya funcionan, con datos de prueba.",
        ))
        .action(Button::link(l.t("Ready connections", "Conexiones listas"), "/portal/tools/ready"))?
        .action(Button::link(l.t("Import", "Importar"), "/portal/tools/import"))?
        .action(Button::link(l.t("New tool", "Nueva herramienta"), "/portal/tools/new").primary())?
        .with(&table.next_page(v, tools.next_cursor, &[]))?
        .respond()
}

fn row(l: Lang, tool: &Tool) -> Vec<Cell> {
    let address = format!("/portal/tools/{}", tool.id);
    vec![
        Cell::Link(tool.slug.clone(), address.clone()),
        Cell::Text(tool.description.clone()),
        Cell::Badge(words::actions(l, &tool.confirms), "info"),
        warnings::cell(l, tool.warnings.len(), address),
    ]
}

pub async fn reset_sandbox(v: &Visit) -> Result {
    v.api.get::<ResetSandbox>(&[], &[]).await?;
    Ok(redirect("/portal/tools"))
}

pub async fn delete(v: &Visit, id: &str) -> Result {
    v.api.get::<DeleteTool>(&[id], &[]).await?;
    Ok(redirect("/portal/tools"))
}

pub async fn show(v: &Visit, id: &str) -> Result {
    let l = v.l;
    let tool = v.api.get::<GetTool>(&[id], &[]).await?;
    let guide = v.api.get::<GetToolGuide>(&[id], &[]).await?;
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let fields = vec![
        Json.field("args", l.t("Arguments", "Argumentos"))
            .section(l.t("Test a call", "Probar una llamada"))
            .hint(l.t("This makes the real call.", "Esto hace la llamada de verdad.")),
        Select
            .field("binding_id", l.t("With the secrets of", "Con los secretos de"))
            .options(bindings.into_iter().map(|binding| (binding.id, binding.name))),
        Text.field("contact.phone", l.t("The contact's phone", "Teléfono del contacto"))
            .example("+1 202 555 0100")
            .hint(l.t(
                "With these three empty, the contact is a made-up one.",
                "Si dejas estos tres vacíos, el contacto es uno inventado.",
            )),
        Text.field("contact.name", l.t("The contact's name", "Nombre del contacto")),
        Text.field("contact.id", l.t("The contact's id", "ID del contacto")),
        Json.field("memory", l.t("Memory", "Memoria")).example(r#"{"customer_id": "C-17"}"#).hint(l.t(
            "What earlier calls would have remembered, for {{context.memory.…}}.",
            "Lo que habrían recordado las llamadas anteriores, para {{context.memory.…}}.",
        )),
    ];
    let mut form = Form::new(l, &v.path, fields).buttons(&[(l.t("Call it", "Llamar"), "")]);
    let mut page = Page::new(v, &tool.slug)
        .under(l.t("Tools", "Herramientas"), "/portal/tools")
        .intro(&tool.description)
        .action(Button::link(l.t("Example endpoint", "Endpoint de ejemplo"), &guide.code_url))?;
    if tool.source == ToolSource::Tenant {
        page = page.action(Button::link(l.t("Edit", "Editar"), format!("/portal/tools/{}/edit", tool.id)).primary())?;
    }
    page.parts.extend(warnings::notice(l, &tool.warnings)?);
    let mut result = None;
    if !v.posted {
        form.show(json!({"args": guide.example.args}));
    } else {
        match async { v.api.send::<TestTool>(&[id], &form.read(&v.form, false)?).await }.await {
            Ok(trial) => result = Some(trial),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    }
    page = page.with(&parameters(l, &guide))?.with(&form)?;
    if let Some(trial) = result {
        page = outcome(l, page, trial)?;
    }
    let before = guide
        .example
        .before
        .iter()
        .map(|call| (format!("{} {}", l.t("First call", "Antes llama a"), call.tool), pretty(&call.args)));
    let mut blocks: Vec<_> = before.collect();
    blocks.extend(
        guide.example.result.map(|result| (l.t("Example answer", "Respuesta de ejemplo").into(), pretty(&result))),
    );
    blocks.push((
        format!("{} {}", l.t("Definition, revision", "Definición, revisión"), tool.revision),
        pretty(&tool.written),
    ));
    page.with(&Listings { title: l.t("Guide", "Guía"), blocks })?.respond()
}

fn parameters(l: Lang, guide: &ToolGuide) -> Table {
    let rows = guide.parameters.iter().map(|parameter| {
        vec![
            Cell::Code(parameter.name.clone()),
            Cell::Text(parameter.kind.clone()),
            Cell::Text(if parameter.required { l.t("Yes", "Sí") } else { "No" }.into()),
            Cell::Text(parameter.description.clone().unwrap_or_default()),
        ]
    });
    Table {
        title: l.t("Parameters", "Parámetros"),
        heads: vec![
            l.t("Name", "Nombre"),
            l.t("Type", "Tipo"),
            l.t("Required", "Obligatorio"),
            l.t("Description", "Descripción"),
        ],
        rows: rows.collect(),
        empty: l.t("It takes none.", "No recibe ninguno."),
        ..Table::default()
    }
}

fn outcome(l: Lang, page: Page, trial: ToolTrialResult) -> Result<Page> {
    let (tone, title) = match trial.outcome.as_str() {
        "succeeded" => ("good", l.t("The call succeeded", "La llamada funcionó")),
        "failed" => ("bad", l.t("The call failed", "La llamada falló")),
        "pending" => ("warn", l.t("Requested, and not done yet", "Solicitado, aún sin completar")),
        _ => ("warn", l.t("The outcome is unknown", "El resultado es desconocido")),
    };
    let mut blocks =
        vec![(l.t("What the model would see", "Lo que vería el modelo").to_owned(), pretty(&trial.model_sees))];
    if !trial.remembered.is_empty() {
        blocks.push((l.t("What it would remember", "Lo que recordaría").into(), pretty(&trial.remembered)));
    }
    let sources = trial.sources.into_iter().map(|source| (source.request, source.response));
    for (request, response) in trial.request.map(|request| (request, trial.response)).into_iter().chain(sources) {
        let headers: String = request.headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let sent = format!("{} {}\n{headers}\n{}", request.method, request.url, request.body.unwrap_or_default());
        blocks.push((l.t("Request", "Petición").into(), sent));
        blocks.extend(
            response.map(|response| (format!("{} {}", l.t("Answer", "Respuesta"), response.status), response.body)),
        );
    }
    page.with(&Notice::new(tone, &format!("{title} · {} ms", trial.duration_ms), trial.error.as_slice()))?
        .with(&Listings { title: l.t("Result", "Resultado"), blocks })
}

//! Writing a tool. The API's check runs before each save, and completes the schema from the placeholders.

use recado_api::agents::{GetAgent, ListAgents};
use recado_api::connections::ListConnections;
use recado_api::tools::{CheckTool, CreateTool, GetTool, Tool, ToolCheck, UpdateTool};
use serde_json::{Value, json};

use crate::api::{Api, Problem};
use crate::building::{tool_token, warnings};
use crate::form::Kind::{Json, Note, Select, Text};
use crate::form::{Field, Form, put};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Notice, Page, redirect};
use crate::{Result, words};

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
/// The field that names an agent whose model reviews the draft. It is no part of the tool.
const REVIEWER: &str = "reviewer";

pub async fn edit(v: &Visit, id: Option<&str>) -> Result {
    let l = v.l;
    let mut page =
        Page::new(v, l.t("New tool", "Nueva herramienta")).under(l.t("Tools", "Herramientas"), "/portal/tools");
    let mut stored = None;
    if let Some(id) = id {
        let tool = v.api.get::<GetTool>(&[id], &[]).await?;
        page = page.action(Button::delete(l, format!("/portal/tools/{}/delete", tool.id)))?;
        page.title = tool.slug.clone();
        stored = Some(tool);
    }
    let (fields, schema_path) = fields(v, stored.as_ref().map_or("declaration", |tool| &tool.format)).await?;
    let buttons = [
        (l.t("Check and save", "Comprobar y guardar"), ""),
        (l.t("Check and build the schema", "Comprobar y armar el esquema"), "check"),
    ];
    let mut form = Form::new(l, &v.path, fields).buttons(&buttons);
    if !v.posted {
        form.show(tool_token::for_form(json!(stored)));
        page.parts.extend(warnings::notice(l, stored.as_ref().map_or(&[], |tool| &tool.warnings))?);
        return page.with(&form)?.respond();
    }
    let mut advice = Vec::new();
    let attempt = async {
        let mut changes = form.read(&v.form, stored.is_some())?;
        changes.as_object_mut().and_then(|changes| changes.shift_remove(REVIEWER));
        tool_token::for_api(&mut changes, json!(stored));
        let mut draft = whole(stored.as_ref(), &changes);
        let mut check = check(v, id, &draft, schema_path.is_some()).await?;
        advice = [&check.warnings[..], &check.suggestions].concat();
        check.declared.retain(|_| schema_path.is_some());
        let is_saving = v.form.get("do") != "check";
        if check.valid && is_saving && check.declared.is_empty() {
            // Saving gives its own warnings, or refuses in the reader's language what the check only warned of.
            advice.clear();
            return match id {
                Some(id) => v.api.patch::<UpdateTool>(&[id], v.form.get("etag"), &changes).await.map(Ok),
                None => v.api.send::<CreateTool>(&[], &changes).await.map(Ok),
            };
        }
        let has_arguments =
            check.schema.get("properties").and_then(Value::as_object).is_some_and(|all| !all.is_empty());
        if let (Some(path), Some(draft), true) = (schema_path, draft.as_object_mut(), has_arguments) {
            put(draft, path, check.schema.clone().into());
        }
        form.show(tool_token::for_form(draft));
        // An argument that the check itself has just declared is not at fault for having no description.
        check.problems.retain(|problem| {
            !check.declared.iter().any(|name| problem.field.ends_with(&format!(".{name}.description")))
        });
        if !check.problems.is_empty() {
            return Err(Problem::found(check.problems));
        }
        if is_saving { Err(Problem::new(422, to_describe(l, &check))) } else { Ok(Err(check)) }
    };
    match attempt.await {
        Ok(Ok(tool)) if tool.warnings.is_empty() => return Ok(redirect(&format!("/portal/tools/{}", tool.id))),
        Ok(Ok(tool)) => {
            page = page
                .action(Button::link(l.t("Continue", "Continuar"), format!("/portal/tools/{}", tool.id)).primary())?;
            form.action = format!("/portal/tools/{}/edit", tool.id);
            page.address = Some(form.action.clone());
            form.show(tool_token::for_form(json!(tool)));
            return page.with(&Notice::saved(l, &tool.warnings))?.with(&form)?.respond();
        }
        Ok(Err(check)) if !check.declared.is_empty() => {
            page = page.with(&Notice::new("info", &to_describe(l, &check), &[]))?
        }
        Ok(Err(ToolCheck { confirms, .. })) => {
            let confirms = (!confirms.is_empty())
                .then(|| format!("{}: {}", l.t("Confirms", "Confirma"), words::actions(l, &confirms)));
            page = page.with(&Notice::new(
                "good",
                l.t("No problems. It is not saved yet.", "Sin problemas. Aún no está guardada."),
                confirms.as_slice(),
            ))?;
        }
        Err(problem) => page.status = form.refuse_edit(problem, tool_token::for_form(json!(stored)))?,
    }
    page.parts.extend(warnings::notice(l, &advice)?);
    page.with(&form)?.respond()
}

fn to_describe(l: Lang, check: &ToolCheck) -> String {
    let added = l.t("Added to the schema of the arguments", "Se añadió al esquema de los argumentos");
    let next =
        l.t("Give each a description there, then save.", "Ponle allí una descripción a cada uno, y luego guarda.");
    format!("{added}: {}. {next}", check.declared.join(", "))
}

async fn check(v: &Visit, id: Option<&str>, draft: &Value, has_schema: bool) -> Result<ToolCheck> {
    let mut draft = draft.clone();
    draft["declare_arguments"] = json!(has_schema);
    if let Some(id) = id {
        draft["id"] = json!(id);
    }
    if v.form.get("do") == "check" && !v.form.get(REVIEWER).is_empty() {
        let agent = v.api.get::<GetAgent>(&[v.form.get(REVIEWER)], &[]).await?;
        (draft["provider"], draft["model"]) = (json!(agent.provider), json!(agent.model));
    }
    // The form's idempotency key is kept for the save.
    Api { key: v.api.key.clone(), idempotency_key: String::new() }.send::<CheckTool>(&[], &draft).await
}

/// The tool as it would be after the changes.
fn whole(stored: Option<&Tool>, changes: &Value) -> Value {
    let mut draft = stored.map(|tool| tool.written.clone()).unwrap_or_default();
    draft.extend(changes.as_object().cloned().unwrap_or_default());
    draft.retain(|_, value| !value.is_null());
    draft.into()
}

/// Each format is edited as it was written. Also gives the path of its schema.
async fn fields(v: &Visit, format: &str) -> Result<(Vec<Field>, Option<&'static str>)> {
    let l = v.l;
    let connections = v.api.all::<ListConnections, _>(&[], &[]).await?;
    let connection = |path| {
        Select.field(path, l.t("Connection", "Conexión")).options(connections.iter().map(|one| (&one.id, &one.name)))
    };
    let mut fields = vec![
        Text.field(if format == "flat" { "name" } else { "slug" }, "Slug").required().example("book_visit"),
        Note.field("description", l.t("Description", "Descripción")).required().hint(
            l.t("Tells the model what it does and when to use it.", "Le dice al modelo qué hace y cuándo usarla."),
        ),
        Text.field("client", l.t("Only for this client", "Solo para este cliente")),
    ];
    if format != "flat" {
        fields.push(Text.field("name", l.t("Label", "Etiqueta")));
    }
    let schema_path = match format {
        "recipe" => {
            fields.extend([connection("connection_id").required(), Json.field("recipe", l.t("Recipe", "Receta"))]);
            None
        }
        "flat" => {
            fields.extend(request(l, ["method", "url", "headers", "body", "schema", "response", "errors", "behavior"]));
            Some("schema")
        }
        _ => {
            let mut rest = request(
                l,
                [
                    "declaration.request.method",
                    "declaration.request.url",
                    "declaration.request.headers",
                    "declaration.request.body",
                    "declaration.input",
                    "declaration.response",
                    "declaration.errors",
                    "declaration.behavior",
                ],
            );
            rest.insert(2, connection("declaration.request.connection_id"));
            fields.extend(rest);
            fields.push(
                Json.field("declaration", l.t("Rest of the declaration", "Resto de la declaración"))
                    .example(r#"{"request": {"query": {"day": "{{args.day}}"}}}"#),
            );
            Some("declaration.input")
        }
    };
    let agents = v.api.all::<ListAgents, _>(&[], &[]).await?;
    if !agents.is_empty() {
        fields.push(
            Select
                .field(REVIEWER, l.t("Ask this agent's model for advice", "Pedir consejo al modelo de este agente"))
                .section(l.t("Review", "Revisión"))
                .hint(l.t(
                    "Only when checking without saving. It costs one model call.",
                    "Solo al comprobar sin guardar. Cuesta una llamada al modelo.",
                ))
                .options(agents.into_iter().map(|agent| (agent.id, format!("{} · {}", agent.name, agent.model)))),
        );
    }
    Ok((fields, schema_path))
}

fn request(l: Lang, [method, url, headers, body, schema, response, errors, behavior]: [&'static str; 8]) -> Vec<Field> {
    vec![
        Select.field(method, l.t("Method", "Método")).section(l.t("Request", "Petición")).among(METHODS),
        Text.field(url, "URL").example("https://erp.example/bookings/{{args.id}}").hint(l.t(
            "The model fills {{args.x}}, the binding {{secrets.x}} and Recado {{context.contact.phone}}.",
            "El modelo completa {{args.x}}; la asignación, {{secrets.x}}; y Recado, {{context.contact.phone}}.",
        )),
        Json.field(headers, l.t("Headers", "Cabeceras"))
            .example(r#"{"Authorization": "Bearer {{secrets.erp_api_key}}"}"#),
        tool_token::switch(l),
        Json.field(body, l.t("Body", "Cuerpo")).example(r#"{"start": "{{args.start}}"}"#),
        Json.field(schema, l.t("Schema of the arguments", "Esquema de los argumentos")).hint(l.t(
            "Checking builds it from the placeholders. Then describe each argument.",
            "Al comprobar se arma a partir de los marcadores. Luego describe cada argumento.",
        )),
        Json.field(response, l.t("What the model sees", "Lo que ve el modelo"))
            .section(l.t("Answer", "Respuesta"))
            .example(r#"{"pick": ["id", "slot.start"], "limit": 5}"#)
            .hint(l.t(
                r#"To say what counts as done, add "success_when": {"path": "status", "in": ["confirmed"]}."#,
                r#"Para indicar qué cuenta como hecho, agrega "success_when": {"path": "status", "in": ["confirmed"]}."#,
            )),
        Json.field(errors, l.t("Errors", "Errores")).example(r#"{"409": "That slot was just taken."}"#),
        Json.field(behavior, l.t("Behavior", "Comportamiento"))
            .example(r#"{"confirms": ["booked"], "starts_at": "start", "timeout_ms": 10000}"#)
            .hint(l.t(
                r#"An equal write is not made twice, unless you add "repeatable": true. To hold each call until staff approve it, add "approval": true, or "approval": {"argument": "amount", "over": 100}. For reminders, "starts_at" names the argument or result path with the booking's time."#,
                r#"Una escritura igual no se hace dos veces, salvo que agregues "repeatable": true. Para que cada llamada espere la aprobación del equipo, agrega "approval": true, o "approval": {"argument": "amount", "over": 100}. Para los recordatorios, "starts_at" nombra el argumento o la ruta del resultado con la hora de la reserva."#,
            )),
    ]
}

//! Ready connections: one form makes the connection, its tools, and an agent to try them with.

use recado_api::agents::{CreateAgent, ListAgents};
use recado_api::bindings::{CreateBinding, ListBindings};
use recado_api::connections::{CreateConnection, ListConnections};
use recado_api::tools::{CheckTool, CreateTool, ListTools};
use recado_api::versions::CreateVersion;
use recado_api::{Operation, UNMADE_ID};
use recado_ready::{Input, Ready};
use serde_json::{Value, json};

use crate::Result;
use crate::api::{Api, Problem};
use crate::form::Kind::{Json, Secret, Text};
use crate::form::{Form, text};
use crate::resources::agents::provider_field;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table, redirect};

const PATH: &str = "/portal/tools/ready";

pub fn list(v: &Visit) -> Result {
    let l = v.l;
    let row = |ready: Ready| {
        let link = format!("{PATH}/{}", ready.name);
        vec![
            Cell::Link(ready.title.into(), link.clone()),
            Cell::Text(l.t(ready.summary.en, ready.summary.es).into()),
            Cell::Buttons(vec![Button::link(l.t("Connect", "Conectar"), link)]),
        ]
    };
    let heads = vec![l.t("Product", "Producto"), l.t("What an agent can do", "Qué puede hacer un agente"), ""];
    Page::new(v, l.t("Ready connections", "Conexiones listas"))
        .under(l.t("Tools", "Herramientas"), "/portal/tools")
        .intro(l.t("Tools for products that you already use.", "Herramientas para productos que ya usas."))
        .with(&Table { heads, rows: Ready::all().map(row).collect(), ..Table::default() })?
        .respond()
}

pub async fn connect(v: &Visit, name: &str) -> Result {
    let (l, ready) = (v.l, Ready::named(name).ok_or_else(|| no_such_page(v.l))?);
    let input = |input: &Input| {
        let kind = if input.secret { Secret } else { Text };
        kind.field(input.variable, l.t(input.label.en, input.label.es)).example(input.example).required()
    };
    let mut fields: Vec<_> = ready.inputs.iter().map(input).collect();
    fields.extend([
        Text.field("name", l.t("Name", "Nombre")).required().section(l.t("An agent to use it", "Un agente que la use")),
        provider_field(v).await?,
        Text.field("model", l.t("Model", "Modelo")).required().example("gpt-5.4-mini"),
        Text.field("params.timezone", l.t("Time zone", "Zona horaria")).required().example("Europe/Madrid"),
    ]);
    let hours = ready.params.get("hours");
    fields.extend(hours.map(|_| Json.field("params.hours", l.t("Opening hours", "Horario")).required()));
    let mut form = Form::new(l, &v.path, fields).buttons(&[(l.t("Connect", "Conectar"), "")]);
    let mut page = Page::new(v, ready.title)
        .under(l.t("Ready connections", "Conexiones listas"), PATH)
        .intro(l.t(ready.summary.en, ready.summary.es));
    if v.posted {
        match async { install(v, &ready, &form.read(&v.form, false)?).await }.await {
            Ok(agent) => return Ok(redirect(&format!("/portal/agents/{agent}"))),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else {
        let mut start: Value = ready.inputs.iter().map(|input| (input.variable, input.default)).collect();
        (start["name"], start["params"]) = (ready.title.into(), json!({ "hours": hours }));
        form.show(start);
    }
    page.with(&form)?.respond()
}

/// Returns the agent's id. Its binding is inactive, so that no customer is answered before it has been tried.
async fn install(v: &Visit, ready: &Ready, typed: &Value) -> Result<String> {
    let value_of = |input: &Input| text(&typed[input.variable]).trim().to_owned();
    let mut connection = ready.filled(&ready.connection, &value_of, "");
    connection["name"] = typed["name"].clone();
    let agent = json!({ "name": typed["name"], "provider": typed["provider"], "model": typed["model"] });
    let mut binding = json!({
        "name": typed["name"], "scope": "tenant", "active": false, "params": typed["params"], "agent_version_id": UNMADE_ID,
    });

    check::<CreateConnection>(v, &connection).await.map_err(|problem| by_input(ready, problem))?;
    check::<CreateAgent>(v, &agent).await?;
    check::<CreateBinding>(v, &binding).await?;
    require_free(v, ready, &typed["name"]).await?;
    for tool in &ready.tools {
        let checked = unkeyed(v).send::<CheckTool>(&[], &ready.filled(tool, &value_of, UNMADE_ID)).await?;
        if !checked.valid {
            return Err(Problem::found(checked.problems));
        }
    }

    let connection = step(v, "connection").send::<CreateConnection>(&[], &connection).await?;
    for (at, tool) in ready.tools.iter().enumerate() {
        step(v, &format!("tool-{at}")).send::<CreateTool>(&[], &ready.filled(tool, &value_of, &connection.id)).await?;
    }
    let agent = step(v, "agent").send::<CreateAgent>(&[], &agent).await?;
    let version = json!({ "system_prompt": ready.system_prompt(), "tools": ready.slugs() });
    binding["agent_version_id"] = step(v, "version").send::<CreateVersion>(&[&agent.id], &version).await?.id.into();
    step(v, "binding").send::<CreateBinding>(&[], &binding).await?;
    Ok(agent.id)
}

/// Each write of one form needs an idempotency key of its own.
fn step(v: &Visit, name: &str) -> Api {
    let once = &v.api.idempotency_key;
    if once.is_empty() { unkeyed(v) } else { Api { idempotency_key: format!("{once}-{name}"), ..unkeyed(v) } }
}

fn unkeyed(v: &Visit) -> Api {
    Api { key: v.api.key.clone(), idempotency_key: String::new() }
}

async fn check<Op: Operation>(v: &Visit, body: &Value) -> Result<()> {
    unkeyed(v).call(&Op::ROUTE, &[], &[("dry_run", "true")], body).await
}

async fn require_free(v: &Visit, ready: &Ready, name: &Value) -> Result<()> {
    let l = v.l;
    for slug in ready.slugs() {
        if !v.api.get::<ListTools>(&[], &[("slug", slug)]).await?.data.is_empty() {
            let taken = l.t("You already have the tool", "Ya tienes la herramienta");
            return Err(Problem::new(409, format!("{taken} {slug}.")));
        }
    }
    let agents = v.api.all::<ListAgents, _>(&[], &[]).await?.into_iter().map(|it| it.name);
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?.into_iter().map(|it| it.name);
    let connections = v.api.all::<ListConnections, _>(&[], &[]).await?.into_iter().map(|it| it.name);
    if agents.chain(bindings).chain(connections).any(|taken| *name == taken) {
        return Err(Problem::at("name", l.t("That name is taken.", "Ese nombre ya está en uso.")));
    }
    Ok(())
}

/// Moves each fault of the connection to the input that fills its field.
fn by_input(ready: &Ready, mut problem: Problem) -> Problem {
    for error in &mut problem.errors {
        let template = ready.connection.pointer(&format!("/{}", error.field.replace('.', "/"))).map(text);
        let input = ready.inputs.iter().find(|input| template.as_ref().is_some_and(|it| it.contains(input.variable)));
        input.into_iter().for_each(|input| input.variable.clone_into(&mut error.field));
    }
    problem
}

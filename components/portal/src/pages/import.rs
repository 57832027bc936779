//! Making tools from an OpenAPI document or an MCP server.

use askama::Template;
use recado_api::connections::ListConnections;
use recado_api::import::{ImportTools, ToolImportResult};
use serde_json::json;

use crate::building::tool_token;
use crate::form::Form;
use crate::form::Kind::{File, Json, Select, Text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Cell, Html, Notice, Page, Table};
use crate::{Result, words};

/// It scrolls, so that the form stays near however many operations there are.
#[derive(Template)]
#[template(path = "building/import.html")]
struct Results {
    l: Lang,
    table: Html,
}

pub async fn show(v: &Visit) -> Result {
    let l = v.l;
    let connections = v.api.all::<ListConnections, _>(&[], &[]).await?;
    let fields = vec![
        File.field("openapi", l.t("OpenAPI document", "Documento OpenAPI"))
            .hint(l.t("2.0, 3.0 or 3.1, in JSON or YAML.", "2.0, 3.0 o 3.1, en JSON o YAML.")),
        Text.field("mcp", l.t("Or an MCP server", "O un servidor MCP")).example("https://erp.example/mcp"),
        Select
            .field("connection_id", l.t("Connection", "Conexión"))
            .options(connections.into_iter().map(|one| (one.id, one.name))),
        Text.field("prefix", l.t("Prefix for the slugs", "Prefijo de los slugs")).example("erp"),
        Json.field("only", l.t("Only these", "Solo estas")).example(r#"["GET /slots", "createBooking"]"#),
        Text.field("client", l.t("Only for this client", "Solo para este cliente")),
        tool_token::switch(l),
    ];
    let buttons = [(l.t("Preview", "Previsualizar"), ""), (l.t("Import", "Importar"), "import")];
    let mut form = Form::new(l, &v.path, fields).buttons(&buttons);
    let mut page = Page::new(v, l.t("Import tools", "Importar herramientas"))
        .under(l.t("Tools", "Herramientas"), "/portal/tools")
        .intro(l.t("Importing again updates them.", "Al importar de nuevo se actualizan."));
    if v.posted {
        let importing = async {
            let mut body = form.read(&v.form, false)?;
            body["dry_run"] = json!(v.form.get("do") != "import");
            v.api.send::<ImportTools>(&[], &body).await
        };
        match importing.await {
            Ok(result) => page = report(l, page, result)?,
            Err(problem) => page.status = form.refuse(problem)?,
        }
    }
    page.with(&form)?.respond()
}

fn report(l: Lang, page: Page, result: ToolImportResult) -> Result<Page> {
    let (tone, title) = verdict(l, &result);
    let notes: Vec<_> = result.security.into_iter().map(|scheme| scheme.note).chain(result.warnings).collect();
    let made = result.tools.into_iter().map(|tool| {
        let slug = match tool.id {
            Some(id) => Cell::Link(tool.slug, format!("/portal/tools/{id}")),
            None => Cell::Text(tool.slug),
        };
        let notes = Cell::Text(tool.warnings.join(" "));
        vec![
            Cell::Code(tool.source),
            slug,
            Cell::Badge(words::imported(l, &tool.status).into(), if tool.status == "unchanged" { "" } else { "good" }),
            Cell::Badge(words::actions(l, &tool.confirms), "info"),
            notes,
        ]
    });
    let skipped = result.skipped.into_iter().map(|skipped| {
        let (status, blank) = (Cell::Badge(l.t("Skipped", "Omitida").into(), "warn"), || Cell::Text(String::new()));
        vec![Cell::Code(skipped.source), blank(), status, blank(), Cell::Text(skipped.reason)]
    });
    let table = Table {
        heads: vec![
            l.t("Source", "Origen"),
            "Slug",
            l.t("Result", "Resultado"),
            l.t("Confirms", "Confirma"),
            l.t("Notes", "Notas"),
        ],
        rows: skipped.chain(made).collect(),
        empty: l.t("It has no operations.", "No tiene operaciones."),
        ..Table::default()
    };
    page.with(&Notice::new(tone, &title, &notes))?.with(&Results { l, table: Html::of(&table)? })
}

fn verdict(l: Lang, result: &ToolImportResult) -> (&'static str, String) {
    let counts = &result.counts;
    let (tone, title) = match (counts.created + counts.updated, counts.skipped) {
        _ if result.dry_run => ("info", l.t("Preview: nothing was saved.", "Vista previa: no se guardó nada.")),
        (0, 0) if counts.unchanged > 0 => ("info", l.t("You have all of these already.", "Ya las tienes todas.")),
        (0, _) => ("bad", l.t("No tool was made or changed.", "No se creó ni se cambió ninguna herramienta.")),
        (_, 0) => ("good", l.t("Imported.", "Importado.")),
        _ => ("warn", l.t("Imported in part.", "Importado en parte.")),
    };
    let counted = [
        (l.t("New", "Nuevas"), counts.created),
        (l.t("Updated", "Actualizadas"), counts.updated),
        (l.t("Unchanged", "Sin cambios"), counts.unchanged),
        (l.t("Skipped", "Omitidas"), counts.skipped),
    ];
    let counted = counted.iter().filter(|(_, count)| *count > 0).map(|(label, count)| format!(" {label}: {count}."));
    (tone, counted.fold(title.to_owned(), |all, one| all + &one))
}

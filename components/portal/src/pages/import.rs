//! Making tools from an OpenAPI document or an MCP server.

use recado_api::connections::ListConnections;
use recado_api::import::{ImportTools, ToolImportResult};
use serde_json::json;

use crate::form::Form;
use crate::form::Kind::{File, Json, Select, Text};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Cell, Notice, Page, Table};
use crate::{Result, words};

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
    let (tone, title) = match result.dry_run {
        true => ("info", l.t("Preview: nothing was saved.", "Vista previa: no se guardó nada.")),
        false => ("good", l.t("Imported.", "Importado.")),
    };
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
            Cell::Badge(words::imported(l, &tool.status).into(), "good"),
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
        rows: made.chain(skipped).collect(),
        empty: l.t("It has no operations.", "No tiene operaciones."),
        ..Table::default()
    };
    page.with(&Notice::new(tone, title, &notes))?.with(&table)
}

//! Makes tools from an OpenAPI document or an MCP server.

use std::collections::BTreeMap;

use recado_api::import::{
    ImportCounts, ImportTools, ImportedScheme, ImportedTool, SkippedImport, ToolImport, ToolImportResult,
};
use recado_api::{MAX_PAGE_SIZE, Operation};
use recado_import::{Connection, Earlier, Import, Options, Scheme, Skipped, mcp, openapi};
use recado_store_client::credentials;
use recado_store_client::tools::{self as store, ImportOutcome, ToolFormat};
use recado_tools::Declaration;
use recado_types::common::Page;
use recado_web::input::{self, field_names};
use recado_web::{Problem, RawCall, Response, Result, respond_json, variables};
use serde_json::value::RawValue;

const MAX_CLIENT_CHARS: usize = 200;

pub async fn serve(call: RawCall<ImportTools>) -> Result<Response> {
    let mut fields = input::object(&call.body)?;
    // A document that came as an object is read from its own text, where a path that is written twice still shows.
    let written: BTreeMap<String, &RawValue> = serde_json::from_slice(&call.body).unwrap_or_default();
    if let Some((document, written)) = fields.get_mut("openapi").filter(|it| it.is_object()).zip(written.get("openapi"))
    {
        *document = written.get().into();
    }
    let body = input::decode(fields, field_names::<ToolImportResult>().unwrap_or_default())?;
    respond_json(ImportTools::ROUTE.status, &import(call.tenant, body).await?)
}

async fn import(tenant: String, body: ToolImport) -> Result<ToolImportResult> {
    let ToolImport { openapi, mcp, connection_id, only, dry_run, prefix, client, send_token } = body;
    if client.as_ref().is_some_and(|client| client.trim().is_empty() || client.chars().count() > MAX_CLIENT_CHARS) {
        return Err(Problem::invalid("client", format_args!("must have 1 to {MAX_CLIENT_CHARS} characters")));
    }
    let stored = match connection_id {
        Some(id) => Some(credentials::open_connection(tenant.clone(), id).await?),
        None => None,
    };
    let connection = stored.as_ref().map(Connection::of).transpose().map_err(Problem::internal)?;
    let options = Options {
        guard: &variables::address_guard().await?,
        connection: connection.as_ref(),
        only: only.as_deref(),
        prefix: prefix.as_deref(),
        client: client.as_deref(),
        send_token,
        earlier: &earlier(&tenant).await?,
    };
    let import = match (openapi, mcp) {
        (Some(document), None) => openapi::import(document, &options)?,
        (None, Some(server)) => {
            let url = mcp::address(&server, &options)?;
            let listing = recado_outbound::tool::list_mcp_tools(options.guard, &tenant, &url, stored.as_ref()).await;
            let listing =
                listing.map_err(|cause| Problem::invalid("mcp", format_args!("could not be listed: {cause}")))?;
            mcp::import(&url, &listing.tools, listing.stateless, &options)?
        }
        (None, None) => return Err(Problem::invalid("openapi", "is required, unless mcp is given")),
        (Some(_), Some(_)) => return Err(Problem::invalid("mcp", "stands in place of openapi: give only one")),
    };
    save(tenant, import, stored.map(|connection| connection.id), client, dry_run).await
}

async fn earlier(tenant: &str) -> Result<Vec<Earlier>> {
    let (mut tools, mut cursor) = (Vec::new(), None);
    loop {
        let all = store::ToolFilter { slug: None, client: None };
        let page = store::list(tenant.into(), all, Page { limit: MAX_PAGE_SIZE, cursor }).await?;
        tools.extend(page.items.into_iter().map(|tool| {
            let store::Tool { slug, source_key, written, declaration, connection_ids, .. } = tool;
            Earlier { slug, source_key, written, declaration, connection_ids }
        }));
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(tools);
        }
    }
}

async fn save(
    tenant: String,
    import: Import,
    connection_id: Option<String>,
    client: Option<String>,
    dry_run: bool,
) -> Result<ToolImportResult> {
    let drafts = import.drafts.into_iter().map(|draft| {
        let stored = store::ToolDraft {
            slug: draft.slug,
            name: draft.name,
            description: draft.description,
            client: client.clone(),
            format: ToolFormat::Declaration,
            written: draft.written,
            declaration: draft.declaration,
            secrets: Vec::new(),
            connection_ids: connection_id.iter().cloned().collect(),
            source_key: Some(draft.source_key),
        };
        (stored, (draft.source, draft.warnings))
    });
    let (drafts, notes): (Vec<_>, Vec<_>) = drafts.unzip();
    let skipped = import.skipped.into_iter().map(|Skipped { source, reason }| SkippedImport { source, reason });
    let (mut tools, mut skipped) = (Vec::new(), skipped.collect::<Vec<_>>());
    for (outcome, (source, warnings)) in store::import_all(tenant, drafts, dry_run).await?.into_iter().zip(notes) {
        let (status, exists, tool) = match outcome {
            ImportOutcome::Created(tool) => ("created", !dry_run, tool),
            ImportOutcome::Updated(tool) => ("updated", true, tool),
            ImportOutcome::Unchanged(tool) => ("unchanged", true, tool),
            ImportOutcome::Refused(reason) => {
                skipped.push(SkippedImport { source, reason });
                continue;
            }
        };
        let declaration = Declaration::read(&tool.declaration).map_err(Problem::internal)?;
        tools.push(ImportedTool {
            source,
            status: status.into(),
            id: exists.then_some(tool.id),
            writes: declaration.is_write(),
            sends_token: declaration.sends_token(),
            confirms: declaration.confirms(&tool.slug),
            slug: tool.slug,
            description: tool.description,
            revision: tool.revision,
            warnings,
        });
    }
    let security = import.security.into_iter();
    let security = security.map(|Scheme { name, secret, note }| ImportedScheme { scheme: name, secret, note });
    let [created, updated, unchanged] =
        ["created", "updated", "unchanged"].map(|status| tools.iter().filter(|tool| tool.status == status).count());
    let counts = ImportCounts { created, updated, unchanged, skipped: skipped.len() };
    Ok(ToolImportResult { dry_run, counts, tools, skipped, security: security.collect(), warnings: import.warnings })
}

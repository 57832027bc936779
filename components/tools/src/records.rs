//! Saving tools and reading them back.

use recado_api::tools::{CreateTool, DeleteTool, GetTool, ListTools, Tool, ToolFilter, ToolSource, UpdateTool};
use recado_api::{List, Object, Time};
use recado_outbound::Guard;
use recado_store_client::tools::{self as store, ToolFormat};
use recado_tools::Declaration;
use recado_tools::draft::{self, Format};
use recado_types::common::{FieldError, Page, StoreError};
use recado_web::{Call, Problem, Result, refuse, variables};

use crate::sandbox;

/// How often an edit is merged again after losing a race with another.
const MERGE_ATTEMPTS: usize = 5;

pub async fn create(call: Call<CreateTool>) -> Result<Tool> {
    let format = Format::of(&call.body.0);
    save(call.tenant, None, call.body.0, format).await
}

pub async fn list(call: Call<ListTools>) -> Result<List<Tool>> {
    page(call.tenant, call.query, call.page).await
}

pub async fn get(call: Call<GetTool>) -> Result<Tool> {
    if let Some(tool) = recado_sandbox::find(&call.id) {
        return sandbox::get(tool, call.query.revision);
    }
    read(store::get(call.tenant, call.id, call.query.revision).await?, &variables::address_guard().await?)
}

pub async fn update(call: Call<UpdateTool>) -> Result<Tool> {
    sandbox::refuse_change(&call.id)?;
    revise(call.tenant, call.id, call.body.0, &call.if_match).await
}

pub async fn delete(call: Call<DeleteTool>) -> Result<()> {
    sandbox::refuse_change(&call.id)?;
    Ok(store::delete(call.tenant, call.id).await?)
}

pub async fn page(tenant: String, filter: ToolFilter, page: Page) -> Result<List<Tool>> {
    if filter.source == Some(ToolSource::Sandbox) {
        return sandbox::page(&filter, &page);
    }
    let ToolFilter { slug, client, .. } = filter;
    let page = store::list(tenant, store::ToolFilter { slug, client }, page).await?;
    let guard = variables::address_guard().await?;
    Ok(List {
        data: page.items.into_iter().map(|tool| read(tool, &guard)).collect::<Result<_>>()?,
        next_cursor: page.next_cursor,
    })
}

pub async fn revise(tenant: String, id: String, patch: Object, if_match: &[i64]) -> Result<Tool> {
    let mut attempts = 1;
    loop {
        let old = store::get(tenant.clone(), id.clone(), None).await?;
        StoreError::require_match(if_match, old.revision.into())?;
        let (draft, format) = draft::patched(written(&old)?, format_of(&old), &old.slug, patch.clone());
        refuse(draft::blanked(written(&old)?, draft.clone()))?;
        match save(tenant.clone(), Some(old), draft, format).await {
            Err(problem) if problem.code == "stale_revision" && attempts < MERGE_ATTEMPTS => attempts += 1,
            result => return result,
        }
    }
}

pub async fn save(tenant: String, old: Option<store::Tool>, written: Object, format: Format) -> Result<Tool> {
    let review = draft::review(written, format, &variables::address_guard().await?);
    let tool = review.tool?;
    let draft = store::ToolDraft {
        slug: tool.slug,
        name: tool.name,
        description: tool.description,
        client: tool.client,
        format: match format {
            Format::Declaration => ToolFormat::Declaration,
            Format::Flat => ToolFormat::Flat,
            Format::Recipe => ToolFormat::Recipe,
        },
        written: serde_json::Value::from(tool.written).to_string(),
        declaration: tool.declaration.to_string(),
        secrets: tool.credentials.iter().map(|credential| credential.secret.clone()).collect(),
        connection_ids: tool.connection_ids,
        source_key: None,
    };
    let saved = match old {
        Some(old) => store::revise(tenant, old.id, old.revision, draft).await,
        None => store::create(tenant, draft).await,
    };
    let saved = saved.map_err(|error| in_own_terms(error, format, &tool.credentials))?;
    Ok(Tool { warnings: sentences(review.warnings), ..show(saved)? })
}

/// The store knows a slug and secrets, where the tenant may have written a name and headers.
fn in_own_terms(error: StoreError, format: Format, credentials: &[draft::Credential]) -> Problem {
    match error {
        StoreError::Invalid(mut errors) => {
            for error in &mut errors {
                let name = error.field.strip_prefix("secrets.");
                if let Some(credential) = credentials.iter().find(|own| Some(own.secret.name.as_str()) == name) {
                    error.field.clone_from(&credential.field);
                }
            }
            errors.into()
        }
        StoreError::Conflict(conflict) if conflict.code == "duplicate" => {
            let mut problem = Problem::from(StoreError::Conflict(conflict));
            problem.errors.push(FieldError::new(format.slug_field(), "is already another tool's slug"));
            problem
        }
        other => other.into(),
    }
}

pub fn sentences(warnings: Vec<FieldError>) -> Vec<String> {
    warnings.into_iter().map(|warning| format!("{}: {}", warning.field, warning.message)).collect()
}

/// With the warnings that still hold.
pub fn read(tool: store::Tool, guard: &Guard) -> Result<Tool> {
    let warnings = sentences(draft::warnings(written(&tool)?, format_of(&tool), guard));
    Ok(Tool { warnings, ..show(tool)? })
}

fn show(tool: store::Tool) -> Result<Tool> {
    let mut written = written(&tool)?;
    written.retain(|field, _| !matches!(field.as_str(), "slug" | "name" | "description" | "client"));
    Ok(Tool {
        confirms: Declaration::read(&tool.declaration).map_err(Problem::internal)?.confirms(&tool.slug),
        format: format_of(&tool).name().into(),
        source: ToolSource::Tenant,
        id: tool.id,
        slug: tool.slug,
        name: tool.name,
        description: tool.description,
        client: tool.client,
        written,
        revision: tool.revision,
        sync_status: None,
        created_at: Time(tool.created_at),
        updated_at: Time(tool.updated_at),
        warnings: Vec::new(),
    })
}

fn written(tool: &store::Tool) -> Result<Object> {
    serde_json::from_str(&tool.written).map_err(Problem::internal)
}

fn format_of(tool: &store::Tool) -> Format {
    match tool.format {
        ToolFormat::Declaration => Format::Declaration,
        ToolFormat::Flat => Format::Flat,
        ToolFormat::Recipe => Format::Recipe,
    }
}

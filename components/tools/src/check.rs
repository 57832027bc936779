//! Reviews a draft and saves nothing.

use recado_api::tools::{CheckTool, ToolCheck};
use recado_api::{FieldProblem, Object};
use recado_store_client::{connections, tools as store};
use recado_tools::draft::{self, Format};
use recado_types::common::{FieldError, Page, StoreError};
use recado_web::{Call, Problem, Result, input, variables};
use serde::de::DeserializeOwned;

use crate::{records, suggestions};

pub async fn check(call: Call<CheckTool>) -> Result<ToolCheck> {
    let mut draft = call.body.0;
    let reviewer = match (take(&mut draft, "provider")?, take(&mut draft, "model")?) {
        (Some(provider), Some(model)) => Some((provider, model)),
        (Some(_), None) => return Err(Problem::invalid("model", "is required with provider")),
        (None, Some(_)) => return Err(Problem::invalid("provider", "is required with model")),
        (None, None) => None,
    };
    let (format, guard) = (Format::of(&draft), variables::address_guard().await?);
    let own_id = take::<String>(&mut draft, "id")?;
    let declares = take(&mut draft, "declare_arguments")?.unwrap_or(false);
    let mut review = draft::review(draft.clone(), format, &guard);
    let declared = std::mem::take(&mut review.added_arguments);
    if declares && !declared.is_empty() {
        format.set_schema(&mut draft, review.schema);
        review = draft::review(draft, format, &guard);
    }
    if let Ok(tool) = &review.tool {
        review.warnings.extend(obstacles(&call.tenant, tool, own_id).await?);
    }
    let problems = review.tool.err().unwrap_or_default();
    let mut checked = ToolCheck {
        valid: problems.is_empty(),
        format: format.name().into(),
        schema: review.schema.as_object().cloned().unwrap_or_default(),
        declared,
        confirms: review.confirms,
        problems: problems.into_iter().map(|FieldError { field, message }| FieldProblem { field, message }).collect(),
        warnings: records::sentences(review.warnings),
        suggestions: Vec::new(),
    };
    if let Some((provider, model)) = reviewer {
        let suggested = match &review.masked {
            Some(masked) => suggestions::ask(&call.tenant, provider, model, masked, guard).await?,
            None => Err("the draft cannot be read yet".into()),
        };
        match suggested {
            Ok(suggestions) => checked.suggestions = suggestions,
            Err(cause) => checked.warnings.push(format!("suggestions: there are none, because {cause}")),
        }
    }
    Ok(checked)
}

/// What would stop a sound draft from being created. They are warnings, since it may be an edit or wait for its connection.
async fn obstacles(tenant: &str, tool: &draft::Tool, own_id: Option<String>) -> Result<Vec<FieldError>> {
    let mut found = Vec::new();
    let same_slug = store::ToolFilter { slug: Some(tool.slug.clone()), client: None };
    // Under `/api/v1` an id has no prefix.
    let is_own = |id: &str| own_id.as_deref().is_some_and(|own| own == id || Some(own) == id.strip_prefix("tool_"));
    let holders = store::list(tenant.into(), same_slug, Page { limit: 1, cursor: None }).await?.items;
    if holders.iter().any(|other| !is_own(&other.id)) {
        let advice = "is already the slug of another tool: edit that one, or choose another";
        found.push(FieldError::new(tool.format.slug_field(), advice));
    }
    for id in &tool.connection_ids {
        match connections::get(tenant.into(), id.clone()).await {
            Ok(_) => {}
            Err(StoreError::NotFound(_)) => {
                found.push(FieldError::new("connection_id", "is not one of your connections"))
            }
            Err(other) => return Err(other.into()),
        }
    }
    Ok(found)
}

fn take<T: DeserializeOwned>(draft: &mut Object, field: &str) -> Result<Option<T>> {
    input::decode_at(field, draft.shift_remove(field).unwrap_or_default())
}

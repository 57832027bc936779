//! `/v1/agents/{id}/versions`. No route edits a version, so PATCH and PUT get a 405.

mod advice;

use recado_api::versions::*;
use recado_api::{Document, List, Time};
use recado_config::version::{check_guardrails, check_routing, check_tools};
use recado_models::Settings;
use recado_store_client::versions as store;
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::advice::Adviser;

recado_web::component!(Router::new().serve(create).serve(list).serve(get).serve(find).serve(delete));

async fn create(call: Call<CreateVersion>) -> Result<Version> {
    let new = call.body;
    let (guardrails, routing) = (new.guardrails_config.unwrap_or_default(), new.routing.unwrap_or_default());
    let findings = check_guardrails(&guardrails.0).and(check_routing(&routing.0));
    let mut checks = Checks::default();
    if new.system_prompt.trim().is_empty() {
        checks.refuse("system_prompt", "must not be empty");
    }
    checks.name("fallback.provider", new.fallback.as_ref().map(|fallback| &fallback.provider));
    checks.name("fallback.model", new.fallback.as_ref().map(|fallback| &fallback.model));
    if let Some(settings) = new.fallback.as_ref().and_then(|fallback| fallback.model_settings.as_ref()) {
        for error in Settings::check(&settings.0) {
            checks.refuse(&format!("fallback.{}", error.field), error.message);
        }
    }
    checks.extend(findings.errors);
    if call.query.dry_run {
        checks.extend(check_tools(new.tools.as_deref().unwrap_or_default(), &routing.to_string()).1.errors);
    }
    checks.finish()?;
    Problem::stop_if(call.query)?;

    let draft = store::VersionDraft {
        system_prompt: new.system_prompt,
        tools: new.tools.unwrap_or_default(),
        pin_tools: new.pin_tools.unwrap_or(false),
        guardrails_config: guardrails.to_string(),
        routing: routing.to_string(),
        fallback: new.fallback.map(|Fallback { provider, model, model_settings }| store::Fallback {
            provider,
            model,
            model_settings: model_settings.as_ref().map(Document::to_string),
        }),
    };
    let saved = store::create(call.tenant.clone(), call.id, draft).await?;
    let mut version = show_one(call.tenant, saved).await;
    let overruled = [
        ("provider", new.provider.is_some_and(|sent| sent != version.provider)),
        ("model", new.model.is_some_and(|sent| sent != version.model)),
        ("model_settings", new.model_settings.is_some_and(|sent| sent != version.model_settings)),
    ];
    for (field, _) in overruled.into_iter().filter(|(_, differs)| *differs) {
        version.warnings.push(format!("{field} was ignored: a version takes its agent's. Edit the agent first."));
    }
    Ok(version)
}

async fn list(call: Call<ListVersions>) -> Result<List<Version>> {
    let page = store::list(call.tenant.clone(), call.id, call.page).await?;
    let adviser = Adviser::of(call.tenant, &page.items).await;
    Ok(List::of(page.items, page.next_cursor, |version| show(version, &adviser)))
}

async fn get(call: Call<GetVersion>) -> Result<Version> {
    let version = store::get(call.tenant.clone(), call.id, call.path.get("version").to_owned()).await?;
    Ok(show_one(call.tenant, version).await)
}

async fn find(call: Call<FindVersion>) -> Result<Version> {
    let version = store::get_by_id(call.tenant.clone(), call.id).await?;
    Ok(show_one(call.tenant, version).await)
}

async fn delete(call: Call<DeleteVersion>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id, call.path.get("version").to_owned()).await?)
}

async fn show_one(tenant: String, version: store::Version) -> Version {
    let adviser = Adviser::of(tenant, std::slice::from_ref(&version)).await;
    show(version, &adviser)
}

fn show(version: store::Version, adviser: &Adviser) -> Version {
    let warnings = adviser.warnings(&version);
    Version {
        id: version.id,
        agent_id: version.agent_id,
        version: version.number,
        system_prompt: version.system_prompt,
        tools: version.tools,
        guardrails_config: Document::read(&version.guardrails_config),
        routing: Document::read(&version.routing),
        provider: version.provider,
        model: version.model,
        model_settings: Document::read(&version.model_settings),
        fallback: version.fallback.map(|store::Fallback { provider, model, model_settings }| Fallback {
            provider,
            model,
            model_settings: model_settings.as_deref().map(Document::read),
        }),
        needed_secrets: version.needed_secrets,
        created_at: Time(version.created_at),
        warnings,
    }
}

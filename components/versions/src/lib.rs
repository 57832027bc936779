//! `/v1/agents/{id}/versions`. No route edits a version, so PATCH and PUT get a 405.

use recado_api::versions::*;
use recado_api::{Document, List, Time};
use recado_config::version::{check_guardrails, check_routing, check_tools};
use recado_models::{Settings, advice};
use recado_store_client::{credentials, versions as store};
use recado_web::{Call, Checks, Problem, Result, Router};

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
    let mut version = show(store::create(call.tenant.clone(), call.id, draft).await?);
    version.warnings.extend(findings.warnings);
    let overruled = [
        ("provider", new.provider.is_some_and(|sent| sent != version.provider)),
        ("model", new.model.is_some_and(|sent| sent != version.model)),
        ("model_settings", new.model_settings.is_some_and(|sent| sent != version.model_settings)),
    ];
    for (field, _) in overruled.into_iter().filter(|(_, differs)| *differs) {
        version.warnings.push(format!("{field} was ignored: a version takes its agent's. Edit the agent first."));
    }
    version.warnings.extend(advice::on_tools(version.tools.len()));
    // The version is already saved, so a failure to look loses only the warning.
    if let Some(Fallback { provider, model, model_settings }) = version.fallback.clone()
        && let Ok(choice) = credentials::open_model(call.tenant, provider, model).await
    {
        let kind = choice.provider.as_ref().ok().map(|provider| provider.kind);
        let on_settings = advice::on_settings(kind, &choice.model, &model_settings.unwrap_or_default().to_string());
        let warnings = advice::on_model(&choice).into_iter().chain(on_settings);
        version.warnings.extend(warnings.map(|warning| format!("fallback: {warning}")));
    }
    Ok(version)
}

async fn list(call: Call<ListVersions>) -> Result<List<Version>> {
    let page = store::list(call.tenant, call.id, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetVersion>) -> Result<Version> {
    Ok(show(store::get(call.tenant, call.id, call.path.get("version").to_owned()).await?))
}

async fn find(call: Call<FindVersion>) -> Result<Version> {
    Ok(show(store::get_by_id(call.tenant, call.id).await?))
}

async fn delete(call: Call<DeleteVersion>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id, call.path.get("version").to_owned()).await?)
}

/// A version outlives its model, so it says so whenever it is read.
fn show(version: store::Version) -> Version {
    let retirement = |model| advice::on_retirement(model, recado_web::now());
    let of_fallback = version.fallback.as_ref().and_then(|fallback| retirement(&fallback.model));
    let warnings =
        retirement(&version.model).into_iter().chain(of_fallback.map(|it| format!("fallback: {it}"))).collect();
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
        created_at: Time(version.created_at),
        warnings,
    }
}

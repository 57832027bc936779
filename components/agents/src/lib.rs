//! `/v1/agents`.

mod advice;

use recado_api::agents::*;
use recado_api::{Document, List, Time};
use recado_models::Settings;
use recado_store_client::agents as store;
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::advice::Adviser;

const LONGEST_DESCRIPTION: usize = 4000;

recado_web::component!(Router::new().serve(create).serve(list).serve(get).serve(update).serve(delete).serve(rotate));

async fn create(call: Call<CreateAgent>) -> Result<Agent> {
    let NewAgent { name, description, provider, model, model_settings, client } = call.body;
    let settings = model_settings.unwrap_or_default();
    check([Some(&name), Some(&provider), Some(&model), client.as_ref()], description.as_ref(), Some(&settings))?;
    Problem::stop_if(call.query)?;
    let draft = store::AgentDraft { name, description, provider, model, model_settings: settings.to_string(), client };
    let store::CreatedAgent { agent, tool_token } = store::create(call.tenant.clone(), draft).await?;
    Ok(Agent { tool_token: Some(tool_token), ..show_one(call.tenant, agent).await })
}

async fn list(call: Call<ListAgents>) -> Result<List<Agent>> {
    let page = store::list(call.tenant.clone(), call.page).await?;
    let adviser = Adviser::of(call.tenant, &page.items).await;
    Ok(List::of(page.items, page.next_cursor, |agent| show(agent, &adviser)))
}

async fn get(call: Call<GetAgent>) -> Result<Agent> {
    let agent = store::get(call.tenant.clone(), call.id).await?;
    Ok(show_one(call.tenant, agent).await)
}

async fn update(call: Call<UpdateAgent>) -> Result<Agent> {
    let settings = call.body.model_settings.given().map(Option::unwrap_or_default);
    let patch = store::AgentPatch {
        name: call.body.name.given(),
        description: call.body.description.given(),
        provider: call.body.provider.given(),
        model: call.body.model.given(),
        model_settings: settings.as_ref().map(Document::to_string),
        client: call.body.client.given(),
    };
    let client = patch.client.as_ref().and_then(Option::as_ref);
    let names = [patch.name.as_ref(), patch.provider.as_ref(), patch.model.as_ref(), client];
    check(names, patch.description.as_ref().and_then(Option::as_ref), settings.as_ref())?;
    Problem::stop_if(call.query)?;
    let agent = store::update(call.tenant.clone(), call.id, patch, call.if_match).await?;
    Ok(show_one(call.tenant, agent).await)
}

async fn delete(call: Call<DeleteAgent>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn rotate(call: Call<RotateToolToken>) -> Result<ToolToken> {
    Ok(ToolToken { tool_token: store::rotate_tool_token(call.tenant, call.id).await? })
}

fn check(
    [name, provider, model, client]: [Option<&String>; 4],
    description: Option<&String>,
    settings: Option<&Document>,
) -> Result<()> {
    let mut checks = Checks::default();
    checks.name("name", name);
    checks.name("provider", provider);
    checks.name("model", model);
    checks.name("client", client);
    checks.length("description", description, LONGEST_DESCRIPTION);
    checks.extend(settings.map(|settings| Settings::check(&settings.0)).unwrap_or_default());
    checks.finish()
}

async fn show_one(tenant: String, agent: store::Agent) -> Agent {
    let adviser = Adviser::of(tenant, std::slice::from_ref(&agent)).await;
    show(agent, &adviser)
}

fn show(agent: store::Agent, adviser: &Adviser) -> Agent {
    Agent {
        warnings: adviser.warnings(&agent),
        id: agent.id,
        name: agent.name,
        description: agent.description,
        provider: agent.provider,
        model: agent.model,
        model_settings: Document::read(&agent.model_settings),
        client: agent.client,
        last_version: agent.last_version,
        tool_token: None,
        created_at: Time(agent.created_at),
        updated_at: Time(agent.updated_at),
    }
}

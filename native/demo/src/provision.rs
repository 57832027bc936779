//! Makes what is missing and keeps what is there, so that a restart adds nothing and undoes nobody's edits.

use anyhow::{Context, Result};
use recado_api::agents::{Agent, CreateAgent, ListAgents, UpdateAgent};
use recado_api::bindings::{BindingFilter, CreateBinding, ListBindings, Scope, UpdateBinding};
use recado_api::keys::IssueTenantKey;
use recado_api::llm_providers::{CreateProvider, ListProviders, UpdateProvider};
use recado_api::sessions::GetMe;
use recado_api::tenants::{CreateTenant, ListTenants};
use recado_api::versions::{CreateVersion, FindVersion};
use recado_client::Client;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::model::{Model, STAND_IN};

const SLUG: &str = "demo";
const NAME: &str = "Demo receptionist";
const TOOLS: [&str; 6] = ["list_services", "find_slots", "book", "list_bookings", "reschedule", "cancel"];
const PROMPT: &str = "You are the receptionist of a small dental clinic, answering in a chat. Help customers to book, \
    look up, move and cancel appointments. Look up free times before offering any, and book once the customer has \
    chosen one. After booking, give the day, the time and the reference. \
    Take prices from the services and the price list. Answer briefly, in the customer's language.";

/// The `earlier` key while it works, else a new one.
pub async fn tenant_key(url: &str, admin_key: &str, earlier: String) -> Result<String> {
    if !earlier.is_empty() {
        match Client::new(url, &earlier)?.call::<GetMe>().send().await {
            Ok(me) if me.tenant.slug == SLUG => return Ok(earlier),
            Err(error) if error.status() != Some(401) => return Err(error.into()),
            _ => {}
        }
    }
    let admin = Client::new(url, admin_key)?;
    let key = match admin.call::<ListTenants>().all().await?.into_iter().find(|tenant| tenant.slug == SLUG) {
        Some(tenant) => admin.call::<IssueTenantKey>().at([tenant.id]).send().await?.api_key,
        None => admin.call::<CreateTenant>().body(&of(json!({"name": "Demo", "slug": SLUG}))?).send().await?.api_key,
    };
    key.context("the answer has no key")
}

/// Gives the id of the binding that the terminal talks to.
pub async fn agent(client: &Client, model: &Model, demo_url: &str) -> Result<String> {
    stand_in_provider(client, demo_url).await?;
    let agent = agent_on(client, model).await?;
    let filter = BindingFilter { agent_id: Some(agent.id.clone()), ..BindingFilter::default() };
    let bindings = client.call::<ListBindings>().query(&filter).all().await?;
    let Some(binding) = bindings.iter().find(|binding| binding.scope != Scope::Channel) else {
        let version = json!({"system_prompt": PROMPT, "tools": TOOLS.map(|verb| format!("sandbox.agenda.{verb}"))});
        let version = client.call::<CreateVersion>().at([&agent.id]).body(&of(version)?).send().await?;
        // Chat works on an inactive binding, and a real number that is added later is not answered by the demo.
        let binding = json!({"name": NAME, "agent_version_id": version.id, "scope": "tenant", "active": false});
        return Ok(client.call::<CreateBinding>().body(&of(binding)?).send().await?.id);
    };

    let bound = client.call::<FindVersion>().at([&binding.agent_version_id]).send().await?;
    if bound.provider != agent.provider {
        let same = json!({
            "system_prompt": bound.system_prompt, "tools": bound.tools,
            "guardrails_config": bound.guardrails_config, "routing": bound.routing,
        });
        let version = client.call::<CreateVersion>().at([&agent.id]).body(&of(same)?).send().await?;
        let change = of(json!({"agent_version_id": version.id}))?;
        // The web chat's moves with it.
        for alike in bindings.iter().filter(|other| other.agent_version_id == bound.id) {
            client.call::<UpdateBinding>().at([&alike.id]).body(&change).send().await?;
        }
    }
    Ok(binding.id.clone())
}

/// There even beside a real model, so that the README's commands work either way.
async fn stand_in_provider(client: &Client, demo_url: &str) -> Result<()> {
    let provider = json!({
        "name": STAND_IN.provider, "kind": "openai", "base_url": format!("{demo_url}/v1"),
        "prices": {STAND_IN.name: {"input": 0, "output": 0}},
    });
    match client.call::<ListProviders>().all().await?.into_iter().find(|known| known.name == STAND_IN.provider) {
        Some(known) => client.call::<UpdateProvider>().at([known.id]).body(&of(provider)?).send().await?,
        None => client.call::<CreateProvider>().body(&of(provider)?).send().await?,
    };
    Ok(())
}

/// Another of the same vendor's models, if somebody has chosen one, stays.
async fn agent_on(client: &Client, model: &Model) -> Result<Agent> {
    let wanted = json!({"name": NAME, "provider": model.provider, "model": model.name});
    Ok(match client.call::<ListAgents>().all().await?.into_iter().find(|agent| agent.name == NAME) {
        Some(agent) if agent.provider == model.provider => agent,
        Some(agent) => client.call::<UpdateAgent>().at([agent.id]).body(&of(wanted)?).send().await?,
        None => client.call::<CreateAgent>().body(&of(wanted)?).send().await?,
    })
}

pub fn of<Body: DeserializeOwned>(fields: Value) -> Result<Body> {
    Ok(serde_json::from_value(fields)?)
}

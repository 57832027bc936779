//! Provisions, through the API, the same agent that the baseline has in its source.

use anyhow::{Context, Result, ensure};
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};

use crate::load::{APP_SECRET, PHONE_NUMBER_ID};
use crate::mocks::Mocks;
use crate::server::{ADMIN_KEY, Server};

const PROMPT: &str = "You book appointments for a dental clinic. Check free slots before offering one.";

pub struct Clinic {
    pub api_key: String,
    pub webhook_path: String,
    pub tenant_id: String,
    pub binding_path: String,
    pub number_path: String,
    versions_path: String,
}

impl Clinic {
    pub async fn open(client: &Client, server: &Server, mocks: &Mocks, slug: &str) -> Result<Self> {
        let post = |path: &str| client.post(format!("{}/v1/{path}", server.url));
        let limits = json!({"concurrent_turns": 1000, "day_usd": 1000, "month_usd": 1000});
        let tenant = json!({"name": "Clinic", "slug": slug, "limits": limits});
        let tenant = call(post("admin/tenants").header("x-admin-key", ADMIN_KEY).json(&tenant)).await?;
        let api_key = text(&tenant, "api_key")?;
        let create = async |path: &str, body: Value| call(post(path).bearer_auth(&api_key).json(&body)).await;

        let prices = json!({"mock": {"input": 0.1, "cached_input": 0.01, "output": 0.4}});
        let provider = json!({"name": "mock", "kind": "openai", "base_url": mocks.url("/v1"), "api_key": "model-key", "prices": prices});
        create("llm-providers", provider).await?;
        let number = create("phone-numbers", number(mocks, "+15550783881", PHONE_NUMBER_ID, APP_SECRET)).await?;
        let declaration = json!({
            "input": {"required": ["day"], "properties": {"day": {"type": "string", "description": "The day"}}},
            "request": {"method": "GET", "url": mocks.url("/tool"), "query": {"day": "{{args.day}}"}},
        });
        let tool =
            json!({"slug": "free_slots", "description": "List free slots on a day.", "declaration": declaration});
        create("agent-tools", tool).await?;
        let agent = create("agents", json!({"name": "Reception", "provider": "mock", "model": "mock"})).await?;
        let versions = format!("agents/{}/versions", text(&agent, "id")?);
        let version = create(&versions, json!({"system_prompt": PROMPT, "tools": ["free_slots"]})).await?;
        let binding = json!({
            "name": "Front desk", "agent_version_id": version["id"], "scope": "phone_number",
            "phone_number_id": number["id"], "params": {"debounceMs": 0},
        });
        let binding_path = format!("agent-bindings/{}", text(&create("agent-bindings", binding).await?, "id")?);
        let tenant_id = text(&tenant, "id")?;
        let webhook_path = format!("/webhooks/whatsapp/{tenant_id}");
        let number_path = format!("phone-numbers/{}", text(&number, "id")?);
        Ok(Self { api_key, webhook_path, tenant_id, binding_path, number_path, versions_path: versions })
    }

    /// `path` is what follows `/v1/`.
    pub fn request(&self, client: &Client, server: &Server, method: Method, path: &str) -> RequestBuilder {
        client.request(method, format!("{}/v1/{path}", server.url)).bearer_auth(&self.api_key)
    }

    /// Makes this the agent's only tool. Returns false if the server refuses it as invalid.
    pub async fn equip(&self, client: &Client, server: &Server, slug: &str, declaration: Value) -> Result<bool> {
        let request = |method, path: &str, body: Value| self.request(client, server, method, path).json(&body);
        let tool = json!({"slug": slug, "description": "Does what the customer asks.", "declaration": declaration});
        let saved = request(Method::POST, "agent-tools", tool).send().await?;
        if saved.status() == 422 {
            return Ok(false);
        }
        saved.error_for_status()?;
        let version = json!({"system_prompt": PROMPT, "tools": [slug]});
        let version = call(request(Method::POST, &self.versions_path, version)).await?;
        call(request(Method::PATCH, &self.binding_path, json!({"agent_version_id": version["id"]}))).await?;
        Ok(true)
    }
}

pub fn number(mocks: &Mocks, phone: &str, phone_number_id: &str, app_secret: &str) -> Value {
    let config = json!({
        "phone_number_id": phone_number_id, "access_token": "access-token", "app_secret": app_secret,
        "verify_token": "verify-token", "api_base_url": mocks.url("/graph"),
    });
    json!({"channel": "whatsapp", "number": phone, "config": config})
}

pub async fn call(request: RequestBuilder) -> Result<Value> {
    let response = request.send().await?;
    let (status, path) = (response.status(), response.url().path().to_owned());
    let body = response.text().await?;
    ensure!(status.is_success(), "{path} answered {status}: {body}");
    Ok(serde_json::from_str(&body)?)
}

pub fn text(object: &Value, field: &str) -> Result<String> {
    Ok(object[field].as_str().with_context(|| format!("the answer has no {field}"))?.to_owned())
}

//! A fresh tenant with a bound agent, and its own model, ERP and WhatsApp.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{Api, Cloud, Customer, Endpoint, Json, Model, Response, SYSTEM_PROMPT, Server, Setup, merged, setup};

/// Its agent has two tools: `find_slots` (`GET /slots`) and `book_visit {start, reason?}` (`POST /bookings`).
///
/// A malformed or unexpected request to its model or WhatsApp fails the test, and a failed test prints what happened.
pub struct Clinic {
    pub server: Arc<Server>,
    pub api: Api,
    pub model: Model,
    pub erp: Endpoint,
    pub cloud: Cloud,
    pub tenant_id: String,
    pub tenant_slug: String,
    pub api_key: String,
    pub provider_id: String,
    pub number_id: String,
    pub agent_id: String,
    pub tool_token: String,
    /// The first version.
    pub version_id: String,
    pub binding_id: String,
}

impl Clinic {
    pub async fn open() -> Self {
        Self::with().open().await
    }

    pub fn with() -> Setup {
        Setup::default()
    }

    pub fn customer(&self, phone: &str) -> Customer<'_> {
        Customer::new(self, phone)
    }

    /// The customer of tests that need only one.
    pub fn ana(&self) -> Customer<'_> {
        self.customer("+54 9 11 5555-0100")
    }

    pub fn binding_path(&self) -> String {
        format!("/v1/agent-bindings/{}", self.binding_id)
    }

    /// One turn with no channel.
    pub async fn chat(&self, contact: &str, text: &str) -> Value {
        self.api.post(&format!("{}/chat", self.binding_path()), json!({"contact": contact, "text": text})).await.ok()
    }

    /// The business writes first.
    pub async fn writes_first(&self, message: Value) -> Response {
        self.api.post(&format!("{}/messages", self.binding_path()), message).await
    }

    /// Creates a version with these fields and binds it.
    pub async fn publish(&self, fields: Value) -> Value {
        let version = merged(json!({"system_prompt": SYSTEM_PROMPT}), fields);
        let version = self.api.create(&format!("/v1/agents/{}/versions", self.agent_id), version).await;
        self.api.patch(&self.binding_path(), json!({"agent_version_id": version["id"]})).await.expect(200);
        version
    }

    /// Creates a five-block tool. The agent has it once a published version lists it.
    pub async fn add_tool(&self, slug: &str, declaration: Value) -> Value {
        let tool = json!({"slug": slug, "description": "A tool for this test.", "declaration": declaration});
        self.api.create("/v1/agent-tools", tool).await
    }

    /// Changes fields of an existing tool's `behavior`.
    pub async fn set_behavior(&self, slug: &str, fields: Value) {
        let tools = self.api.list("/v1/agent-tools").await;
        let tool = tools.iter().find(|tool| tool["slug"] == slug).expect("a tool with that slug");
        let mut declaration = tool["declaration"].clone();
        declaration["behavior"] = merged(declaration["behavior"].take(), fields);
        let path = format!("/v1/agent-tools/{}", tool["id"].text());
        self.api.patch(&path, json!({"declaration": declaration})).await.expect(200);
    }

    /// Changes the params named and keeps the others.
    pub async fn set_params(&self, fields: Value) {
        let params = merged(self.api.get(&self.binding_path()).await.expect(200)["params"].take(), fields);
        self.api.patch(&self.binding_path(), json!({"params": params})).await.expect(200);
    }

    /// Changes the tenant, as the operator.
    pub async fn set_tenant(&self, fields: Value) {
        self.server.admin().patch(&format!("/v1/admin/tenants/{}", self.tenant_id), fields).await.expect(200);
    }

    pub fn number_path(&self) -> String {
        format!("/v1/phone-numbers/{}", self.number_id)
    }

    /// Changes the fields named of the number's `config`.
    pub async fn set_number(&self, config: Value) -> Value {
        self.api.patch(&self.number_path(), json!({"config": config})).await.expect(200)
    }

    /// Registers another number, with no binding.
    pub async fn add_number(&self, phone: &str, phone_number_id: &str, app_secret: &str) -> Value {
        self.cloud.add_number(phone_number_id);
        self.api.create("/v1/phone-numbers", setup::number(&self.cloud, phone, phone_number_id, app_secret)).await
    }

    pub async fn threads(&self) -> Vec<Value> {
        self.api.list("/v1/agent-threads").await
    }

    /// The tenant's events of one type, oldest first.
    pub async fn events(&self, kind: &str) -> Vec<Value> {
        self.api.list(&format!("/v1/agent-events?type={kind}")).await
    }

    /// Never panics: it runs while a test is already failing.
    async fn records(&self) -> Option<String> {
        let read = async |path: &str| Response::attempt(self.api.request("GET", path)).await.ok();
        let mut records = String::new();
        for thread in read("/v1/agent-threads?limit=3").await?.json["data"].as_array()? {
            records += &format!("thread: {:.1500}\n", thread.to_string());
            for part in ["transcript", "runs"] {
                let list = read(&format!("/v1/agent-threads/{}/{part}?limit=12", thread["id"].as_str()?)).await?;
                for item in list.json["data"].as_array()? {
                    records += &format!("  {part}: {:.1500}\n", item.to_string());
                }
            }
        }
        Some(records)
    }

    fn explain(&self) {
        // The test's own runtime is unwinding, so the records are fetched on another.
        let fetch =
            || tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?.block_on(self.records());
        let records = std::thread::scope(|scope| scope.spawn(fetch).join().ok().flatten());
        eprint!("{}", records.as_deref().unwrap_or("the threads could not be read\n"));
        for prompt in self.model.prompts().iter().rev().take(2).rev() {
            eprintln!("model request: {:.2000}", format!("{:?}", prompt.messages));
        }
        for sent in self.cloud.sent().iter().take(12) {
            eprintln!("sent to {}: {:.200}", sent.to, sent.text);
        }
        let log = self.server.log();
        let lines: Vec<&str> = log.lines().filter(|line| !line.contains(r#""level":"info""#)).collect();
        eprintln!("the server's last warnings and errors:\n{}", lines[lines.len().saturating_sub(12)..].join("\n"));
    }
}

impl Drop for Clinic {
    fn drop(&mut self) {
        let complaints = [self.model.take_complaints(), self.cloud.take_complaints()].concat();
        let complaints = complaints[..complaints.len().min(3)].join("\n");
        if std::thread::panicking() {
            eprintln!("{complaints}");
            self.explain();
        } else if !complaints.is_empty() {
            self.explain();
            panic!("a mock refused a request:\n{complaints}");
        }
    }
}

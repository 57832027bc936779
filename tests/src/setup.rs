//! Provisions a [`Clinic`] through the public API.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::meta::BUSINESS_PHONE;
use crate::mocks::cloud::ACCESS_TOKEN;
use crate::mocks::model::MODEL_KEY;
use crate::{APP_SECRET, PHONE_NUMBER_ID, VERIFY_TOKEN};
use crate::{Answer, Api, Clinic, Cloud, Endpoint, Json, Model, Server, merged, unique};

pub const MODEL: &str = "mock-model";
pub const SYSTEM_PROMPT: &str = "You are the receptionist of a dental clinic.";
/// The binding's secret `erp_key`.
pub const ERP_KEY: &str = "erp-secret-5f2a9c71";

const NOTICES: [&str; 19] = [
    "urgency",
    "handoff",
    "failure",
    "conversation_cap",
    "cost_limit",
    "holding",
    "fallback",
    "unreadable",
    "voice_note",
    "menu",
    "menu_button",
    "opted_out",
    "opted_in",
    "transfer",
    "call_back",
    "filler",
    "goodbye",
    "still_there",
    "busy",
];

/// The clinic's own wording of a fixed notice, which tells a test which one was sent.
pub fn notice(key: &str) -> String {
    format!("Aviso {}", key.replace('_', " "))
}

/// Each JSON setting replaces the top-level fields it names in the body that creates that resource.
#[derive(Default)]
pub struct Setup {
    server: Option<Arc<Server>>,
    model: Option<Model>,
    changes: Vec<(&'static str, Value)>,
}

impl Setup {
    pub fn server(self, server: Arc<Server>) -> Self {
        Self { server: Some(server), ..self }
    }

    pub fn model(self, model: Model) -> Self {
        Self { model: Some(model), ..self }
    }

    pub fn tenant(self, fields: Value) -> Self {
        self.change("tenant", fields)
    }

    pub fn provider(self, fields: Value) -> Self {
        self.change("provider", fields)
    }

    /// The mock model's prices, in USD per million tokens.
    pub fn prices(self, prices: Value) -> Self {
        self.provider(json!({"prices": {MODEL: prices}}))
    }

    pub fn agent(self, fields: Value) -> Self {
        self.change("agent", fields)
    }

    pub fn version(self, fields: Value) -> Self {
        self.change("version", fields)
    }

    pub fn binding(self, fields: Value) -> Self {
        self.change("binding", fields)
    }

    pub fn params(self, fields: Value) -> Self {
        self.change("params", fields)
    }

    pub async fn open(mut self) -> Clinic {
        let server = match self.server.take() {
            Some(server) => server,
            None => Server::shared().await,
        };
        let (model, erp, cloud) = (self.model.take().unwrap_or_else(Model::start), Endpoint::start(), Cloud::start());
        let tenant = self.body("tenant", json!({"name": "Clinic", "slug": unique("clinic-")}));
        let tenant = server.admin().create("/v1/admin/tenants", tenant).await;
        let api = server.with_key(tenant["api_key"].text());

        let provider = json!({
            "name": "mock", "kind": model.kind, "base_url": model.url, "api_key": MODEL_KEY,
            "prices": {MODEL: {"input": 0.1, "cached_input": 0.01, "output": 0.4}},
        });
        let provider = api.create("/v1/llm-providers", self.body("provider", provider)).await;
        let number = api.create("/v1/phone-numbers", number(&cloud, BUSINESS_PHONE, PHONE_NUMBER_ID, APP_SECRET)).await;
        let agent = self.body("agent", json!({"name": "Reception", "provider": "mock", "model": MODEL}));
        let agent = api.create("/v1/agents", agent).await;
        let tools = add_tools(&api, &erp).await;
        let version = self.body("version", json!({"system_prompt": SYSTEM_PROMPT, "tools": tools}));
        let version = api.create(&format!("/v1/agents/{}/versions", agent["id"].text()), version).await;

        let notices: serde_json::Map<_, _> = NOTICES.iter().map(|&key| (key.into(), notice(key).into())).collect();
        let binding = json!({
            "name": "Front desk", "agent_version_id": version["id"], "scope": "phone_number",
            "phone_number_id": number["id"], "params": self.body("params", json!({"debounceMs": 0, "notices": notices})),
        });
        let binding = api.create("/v1/agent-bindings", self.body("binding", binding)).await;
        let secrets = format!("/v1/agent-bindings/{}/secrets", binding["id"].text());
        api.post(&secrets, json!({"secrets": {"erp_key": ERP_KEY}})).await.ok();

        let id = |resource: &Value| resource["id"].text().to_owned();
        Clinic {
            tenant_id: id(&tenant),
            tenant_slug: tenant["slug"].text().into(),
            api_key: tenant["api_key"].text().into(),
            provider_id: id(&provider),
            number_id: id(&number),
            agent_id: id(&agent),
            tool_token: agent["tool_token"].text().into(),
            version_id: id(&version),
            binding_id: id(&binding),
            server,
            api,
            model,
            erp,
            cloud,
        }
    }

    fn change(mut self, resource: &'static str, fields: Value) -> Self {
        self.changes.push((resource, fields));
        self
    }

    fn body(&self, resource: &str, usual: Value) -> Value {
        let changes = self.changes.iter().filter(|(changed, _)| *changed == resource);
        changes.fold(usual, |body, (_, fields)| merged(body, fields.clone()))
    }
}

pub(crate) fn number(cloud: &Cloud, phone: &str, phone_number_id: &str, app_secret: &str) -> Value {
    let config = json!({
        "phone_number_id": phone_number_id, "access_token": ACCESS_TOKEN, "app_secret": app_secret,
        "verify_token": VERIFY_TOKEN, "api_base_url": cloud.url,
    });
    json!({"channel": "whatsapp", "number": format!("+{phone}"), "config": config})
}

/// A search and a booking, with an ERP that answers both.
async fn add_tools(api: &Api, erp: &Endpoint) -> [&'static str; 2] {
    erp.on("GET /slots", Answer::ok(json!({"slots": ["2027-03-09 10:00", "2027-03-09 16:30"]})));
    erp.serve("POST /bookings", |request| match request.bearer() {
        Some(ERP_KEY) => Answer::json(201, json!({"id": "B-4417", "start": request.json()["start"]})),
        _ => Answer::status(401),
    });
    let headers = json!({"Authorization": "Bearer {{secrets.erp_key}}"});
    let search = json!({"request": {"method": "GET", "url": format!("{}/slots", erp.url), "headers": headers}});
    let booking = json!({
        "input": {"type": "object", "required": ["start"], "properties": {
            "start": {"type": "string", "description": "Start, yyyy-MM-dd HH:mm"},
            "reason": {"type": "string", "description": "Why the patient is coming"},
        }},
        "request": {
            "method": "POST", "url": format!("{}/bookings", erp.url), "headers": headers,
            "body": {"start": "{{args.start}}", "reason": "{{args.reason}}", "thread": "{{context.thread_id}}"},
        },
        "behavior": {"confirms": ["booked"]},
    });
    let tools = [("find_slots", "Lists free times.", search), ("book_visit", "Books a visit.", booking)];
    for (slug, description, declaration) in &tools {
        api.create("/v1/agent-tools", json!({"slug": slug, "description": description, "declaration": declaration}))
            .await;
    }
    tools.map(|(slug, ..)| slug)
}

//! The OpenAPI document's routes, and a record for each to be tried on. A route with a new kind of id fails the tests
//! that walk them until `Records` has one.

use recado_tests::*;

use crate::whatsapp;

pub struct Route {
    pub name: String,
    pub method: String,
    pub template: String,
    pub access: String,
    /// Its body is JSON or a form, and not a file.
    pub takes_fields: bool,
    pub example: Option<Value>,
}

impl Route {
    pub async fn all(server: &Server) -> Vec<Self> {
        let document = server.anonymous().get("/v1/openapi.json").await.expect(200);
        let mut routes = Vec::new();
        for (template, methods) in document["paths"].as_object().unwrap() {
            routes.extend(methods.as_object().unwrap().iter().map(|(method, operation)| {
                let content = &operation["requestBody"]["content"];
                let fields = content.get("application/json").or(content.get("application/x-www-form-urlencoded"));
                Self {
                    name: operation["operationId"].text().into(),
                    method: method.to_uppercase(),
                    template: template.clone(),
                    access: operation["x-access"].text().into(),
                    takes_fields: fields.is_some(),
                    example: fields.and_then(|fields| fields.get("example")).cloned(),
                }
            }));
        }
        routes
    }

    pub async fn call(&self, api: &Api, path: &str, body: &Value) -> Response {
        match self.method.as_str() {
            "GET" | "DELETE" => Response::to(api.request(&self.method, path)).await,
            method => api.send(method, path, body.to_string()).await,
        }
    }

    /// With ids that are nobody's, and nothing in the body.
    pub async fn knock(&self, api: &Api) -> Response {
        self.call(api, &self.template.replace(['{', '}'], ""), &json!({})).await
    }

    pub fn is_for_tenants(&self) -> bool {
        matches!(self.access.as_str(), "owner" | "full" | "inbox")
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {}", self.method, self.template)
    }
}

/// A clinic with one record of every kind.
pub struct Records {
    pub clinic: Clinic,
    /// By the path segment that comes before the id.
    pub ids: Value,
}

impl Records {
    pub async fn create() -> Self {
        let clinic = Clinic::with().server(Server::private().await).open().await;
        clinic.server.restart_with(|launch| *launch = whatsapp::with_meta_app(launch.clone(), &clinic.cloud)).await;
        whatsapp::add_reminder_template(&clinic).await;
        let api = &clinic.api;
        clinic.erp.on("POST /bookings", Answer::status(502));
        clinic.model.will([calls("book_visit", json!({"start": "2027-03-09 10:00"})), says("Hola")]);
        let thread = clinic.chat("ana", "Hola").await["thread_id"].take();
        let write = clinic.threads().await[0]["unsettled_writes"][0]["id"].clone();
        let ana = clinic.ana();
        clinic.set_behavior("book_visit", json!({"approval": true})).await;
        let books = calls("book_visit", json!({"start": "2027-03-09 10:00"}));
        clinic.model.will([books.and_calls("ask_staff", json!({"question": "¿Hay lugar?"})), says("Hola")]);
        ana.sends(json!({"type": "document", "document": {"id": clinic.cloud.add_media("application/pdf", "%PDF")}}))
            .await;
        ana.idle().await;
        let subscription = api.create("/v1/push-subscriptions", crate::desk::subscription(&clinic)).await;
        let connection = api.create("/v1/connections", json!({"name": "ERP", "base_url": clinic.erp.url})).await;
        let endpoint = json!({"url": clinic.erp.url, "event_types": ["run.failed"]});
        let first = async |list: &str| api.list(list).await[0]["id"].clone();
        let tool = first("/v1/agent-tools").await;
        let run = first(&format!("/v1/agent-threads/{}/runs", thread.text())).await;
        let base = crate::knowledge::Base::bound(&clinic, json!({})).await;
        let document = base.add(json!({"title": "Horario", "text": "De 9 a 18"})).await;
        let later = json!({"contact": "+34 600 00 00 02", "text": "Hola", "send_at": whatsapp::time_in(&clinic, 3600)});
        let user = api.create("/v1/users", json!({"email": "ana@example.com", "name": "Ana", "role": "desk"})).await;
        let with_messages = ana.thread().await["id"].take();
        let note =
            api.create(&format!("/v1/agent-threads/{}/notes", with_messages.text()), json!({"text": "Hola"})).await;
        let ids = json!({
            "users": user["id"], "notes": note["id"], "thread-with-write": thread,
            "scheduled-messages": api.create(&format!("{}/messages", clinic.binding_path()), later).await["id"],
            "opt-outs": api.create("/v1/opt-outs", json!({"contact": "+34 600 00 00 03"})).await["id"],
            "signup-links": api.create("/v1/signup-links", json!({})).await["id"],
            "channels": api.create("/v1/channels", json!({"kind": "voice", "name": "Line"})).await["id"],
            "assets": whatsapp::add_asset(&clinic, json!({})).await["id"],
            "knowledge-bases": base.id, "documents": document["id"], "knowledge-gaps": first("/v1/knowledge-gaps").await,
            "tenants": clinic.tenant_id, "spaces": clinic.tenant_slug, "keys": first("/v1/keys").await,
            "agents": clinic.agent_id, "versions": clinic.version_id, "agent-versions": clinic.version_id,
            "agent-tools": tool, "tools": tool, "agent-bindings": clinic.binding_id,
            "agent-threads": with_messages, "runs": run, "writes": write, "agent-events": first("/v1/agent-events").await,
            "llm-providers": clinic.provider_id, "phone-numbers": clinic.number_id, "connections": connection["id"],
            "webhook-endpoints": api.create("/v1/webhook-endpoints", endpoint).await["id"],
            "alerts": api.create("/v1/alerts", json!({"name": "Phones", "to": {"push": true}})).await["id"],
            "push-subscriptions": subscription["id"], "approvals": first("/v1/approvals").await,
            "messages": ana.transcript().await[0]["id"],
        });
        Self { clinic, ids }
    }

    pub fn fill(&self, route: &Route) -> String {
        let segments: Vec<_> = route.template.split('/').collect();
        let filled = segments.windows(2).map(|pair| {
            if !pair[1].starts_with('{') {
                return pair[1];
            }
            let is_of_the_chat = route.template.contains("/runs/") || route.template.contains("/writes/");
            let kind = if pair[0] == "agent-threads" && is_of_the_chat { "thread-with-write" } else { pair[0] };
            let id = self.ids[kind].as_str().unwrap_or_else(|| panic!("no sample record for {route}"));
            let is_bare = route.template.starts_with("/api/") && pair[1] != "{space}";
            if is_bare { id.split_once('_').unwrap().1 } else { id }
        });
        filled.map(|segment| format!("/{segment}")).collect()
    }

    /// The route's example, with this clinic's ids, and its own endpoint in place of the example's server.
    pub fn body(&self, route: &Route) -> Value {
        let own = [
            ("https://api.example.com", self.clinic.erp.url.as_str()),
            ("VERSION_ID", &self.clinic.version_id),
            ("CONNECTION_ID", self.ids["connections"].text()),
        ];
        let example = route.example.clone().unwrap_or(json!({})).to_string();
        let body = own.iter().fold(example, |body, (word, value)| body.replace(word, value));
        assert!(!body.contains("https://"), "the example of {route} names a server that is no mock: {body}");
        serde_json::from_str(&body).unwrap()
    }

    /// Who may call the route, unless it is public.
    pub fn caller(&self, route: &Route) -> Api {
        if route.access == "admin" { self.clinic.server.admin() } else { self.clinic.api.clone() }
    }
}

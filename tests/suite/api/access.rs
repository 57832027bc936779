//! Every route of the OpenAPI document, tried by those who must not get in. A new route is tried by itself, and
//! fails these tests until `Records::fill` and `Route::body` know what it takes.

use recado_tests::*;

use super::configuration;
use crate::whatsapp;

struct Route {
    method: String,
    template: String,
    access: String,
    needs_body: bool,
}

impl Route {
    async fn all(server: &Server) -> Vec<Self> {
        let document = server.anonymous().get("/v1/openapi.json").await.expect(200);
        let mut routes = Vec::new();
        for (template, methods) in document["paths"].as_object().unwrap() {
            routes.extend(methods.as_object().unwrap().iter().map(|(method, operation)| Self {
                method: method.to_uppercase(),
                template: template.clone(),
                access: operation["x-access"].text().into(),
                needs_body: operation["requestBody"]["required"] == true,
            }));
        }
        routes
    }

    async fn call(&self, api: &Api, path: &str) -> Response {
        match self.method.as_str() {
            "GET" | "DELETE" => Response::to(api.request(&self.method, path)).await,
            method => api.send(method, path, self.body().unwrap_or(json!({})).to_string()).await,
        }
    }

    /// A valid body, so that nothing but the id stands in a request's way.
    fn body(&self) -> Option<Value> {
        Some(match self.template.as_str() {
            "/v1/agents/{id}/versions" => json!({"system_prompt": "Hola"}),
            "/v1/agent-bindings/{id}/secrets" => json!({"secrets": {"erp_key": null}}),
            "/v1/agent-bindings/{id}/chat" | "/v1/agent-bindings/{id}/messages" => {
                json!({"contact": "+34 600 00 00 01", "text": "Hola"})
            }
            "/v1/agent-threads/{id}" if self.method == "PATCH" => json!({"needs_attention": false}),
            "/v1/llm-providers/check" => json!({"provider": "mock"}),
            "/v1/agent-threads/{id}/messages" | "/v1/agent-threads/{id}/answer" => json!({"text": "Hola"}),
            "/v1/agent-threads/{id}/writes/{write_id}/settle" => json!({"happened": true}),
            "/v1/agent-tools/import" => json!({"openapi": include_str!("../import/clinic.yaml"), "dry_run": true}),
            "/api/v1/spaces/{space}/connections" => json!({"name": "Other", "base_url": "https://erp.example"}),
            "/v1/knowledge-bases/{id}/documents" => json!({"title": "Horario", "text": "De 9 a 18"}),
            "/v1/knowledge-bases/{id}/search" => json!({"query": "horario"}),
            "/v1/assets/{id}" | "/v1/phone-numbers/{id}/connect" => json!({}),
            "/v1/phone-numbers/{id}/templates" => json!({"name": "aviso", "language": "es", "body": "Ya abrimos."}),
            "/v1/phone-numbers/{id}/templates/preview" => json!({"template": whatsapp::any_reminder()}),
            _ if self.needs_body => return None,
            _ => json!({}),
        })
    }

    fn is_for_tenants(&self) -> bool {
        matches!(self.access.as_str(), "full" | "inbox")
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {}", self.method, self.template)
    }
}

/// A clinic with one record of every kind.
struct Records {
    clinic: Clinic,
    /// By the path segment that comes before the id.
    ids: Value,
}

impl Records {
    async fn create() -> Self {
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
        let ids = json!({
            "scheduled-messages": api.create(&format!("{}/messages", clinic.binding_path()), later).await["id"],
            "opt-outs": api.create("/v1/opt-outs", json!({"contact": "+34 600 00 00 03"})).await["id"],
            "signup-links": api.create("/v1/signup-links", json!({})).await["id"],
            "channels": api.create("/v1/channels", json!({"kind": "voice", "name": "Line"})).await["id"],
            "assets": whatsapp::add_asset(&clinic, json!({})).await["id"],
            "knowledge-bases": base.id, "documents": document["id"], "knowledge-gaps": first("/v1/knowledge-gaps").await,
            "tenants": clinic.tenant_id, "spaces": clinic.tenant_slug, "keys": first("/v1/keys").await,
            "agents": clinic.agent_id, "versions": clinic.version_id, "agent-versions": clinic.version_id,
            "agent-tools": tool, "tools": tool, "agent-bindings": clinic.binding_id,
            "agent-threads": thread, "runs": run, "writes": write, "agent-events": first("/v1/agent-events").await,
            "llm-providers": clinic.provider_id, "phone-numbers": clinic.number_id, "connections": connection["id"],
            "webhook-endpoints": api.create("/v1/webhook-endpoints", endpoint).await["id"],
            "alerts": api.create("/v1/alerts", json!({"name": "Phones", "to": {"push": true}})).await["id"],
            "push-subscriptions": subscription["id"], "approvals": first("/v1/approvals").await,
            "messages": ana.transcript().await[0]["id"], "thread-with-messages": ana.thread().await["id"],
        });
        Self { clinic, ids }
    }

    fn fill(&self, route: &Route) -> String {
        let segments: Vec<_> = route.template.split('/').collect();
        let filled = segments.windows(2).map(|pair| {
            if !pair[1].starts_with('{') {
                return pair[1];
            }
            let is_of_a_message = pair[0] == "agent-threads" && route.template.contains("{message_id}");
            let kind = if is_of_a_message { "thread-with-messages" } else { pair[0] };
            let id = self.ids[kind].as_str().unwrap_or_else(|| panic!("no sample record for {route}"));
            let is_bare = route.template.starts_with("/api/") && pair[1] != "{space}";
            if is_bare { id.split_once('_').unwrap().1 } else { id }
        });
        filled.map(|segment| format!("/{segment}")).collect()
    }
}

#[tokio::test]
async fn every_route_refuses_a_missing_or_wrong_key_and_the_other_kind_of_key() {
    let clinic = Clinic::open().await;
    let server = &clinic.server;
    let as_operator = |key: &str| server.anonymous().with_header("x-admin-key", key);
    let (public, guarded): (Vec<_>, Vec<_>) =
        Route::all(server).await.into_iter().partition(|route| route.access == "public");

    for route in &guarded {
        let strangers = match route.is_for_tenants() {
            true => [server.anonymous(), server.with_key("wrong"), server.with_key(ADMIN_KEY), server.admin()],
            false => [server.anonymous(), as_operator("wrong"), as_operator(&clinic.api_key), clinic.api.clone()],
        };
        for stranger in &strangers {
            let response = route.call(stranger, &route.template.replace(['{', '}'], "")).await;
            assert_eq!((response.status, &response.json["code"]), (401, &json!("unauthorized")), "{route}");
        }
    }
    assert!(guarded.len() > 50, "the document lists only {} guarded routes", guarded.len());
    for route in &public {
        let open = ["/healthz", "/v1/openapi.json", "/v1/docs", "/webhooks/", "/v1/sandbox/", "/sandbox/", "/v1/tick"];
        let by_token = ["/v1/signup/{token}", "/v1/files/{token}/", "/chat/{id}", "/voice/{id}/"];
        assert!(open.iter().chain(&by_token).any(|start| route.template.starts_with(start)), "{route} needs no key");
    }
}

#[tokio::test]
async fn an_inbox_key_reaches_only_threads_and_its_own_identity() {
    let clinic = Clinic::open().await;
    let key = clinic.api.create("/v1/keys", json!({"role": "inbox"})).await;
    let inbox = clinic.server.with_key(key["api_key"].text());

    for route in Route::all(&clinic.server).await.iter().filter(|route| route.is_for_tenants()) {
        let response = route.call(&inbox, &route.template.replace(['{', '}'], "")).await;
        assert_eq!(response.status == 403, route.access == "full", "{route}: {response:?}");
        let is_about_threads =
            ["/v1/agent-threads", "/v1/approvals", "/v1/push-", "/v1/scheduled-messages", "/v1/opt-outs"]
                .iter()
                .any(|start| route.template.starts_with(start))
                || route.template == "/v1/me";
        assert!(route.access == "full" || is_about_threads, "{route} is open to inbox keys");
    }
}

#[tokio::test]
async fn every_route_answers_another_tenants_id_exactly_as_an_unknown_one() {
    let owner = Records::create().await;
    let other = Clinic::with().server(owner.clinic.server.clone()).open().await;
    let before = (configuration(&owner.clinic).await, owner.clinic.threads().await);
    let routes = Route::all(&other.server).await;

    for route in routes.iter().filter(|route| route.is_for_tenants() && route.template.contains('{')) {
        assert!(route.body().is_some(), "no sample body for {route}");
        let path = owner.fill(route);
        if route.method == "GET" {
            let own = route.call(&owner.clinic.api, &path).await;
            assert!(own.status == 200 || route.template.ends_with("/guide"), "{route} for its owner: {own:?}");
        }
        let in_own_space = path.replace(&owner.clinic.tenant_slug, &other.tenant_slug);
        let tried = if route.template.contains("{id}") { vec![path, in_own_space] } else { vec![path] };
        for path in tried {
            let foreign = route.call(&other.api, &path).await;
            let unknown = route.call(&other.api, &path.replace("_01", "_ff").replace("/01", "/ff")).await;
            assert_eq!((foreign.status, &foreign.json["code"]), (404, &json!("not_found")), "{route}: {foreign:?}");
            assert_eq!(foreign.json["detail"], unknown.json["detail"], "{route}");
        }
    }

    assert_eq!((configuration(&owner.clinic).await, owner.clinic.threads().await), before);
    let owned: Vec<_> = owner.ids.as_object().unwrap().values().map(Json::text).filter(|id| id.contains('_')).collect();
    for route in routes.iter().filter(|route| route.is_for_tenants() && route.method == "GET") {
        let path = route.template.replace("{space}", &other.tenant_slug);
        if !path.contains('{') {
            let list = route.call(&other.api, &path).await;
            assert!(list.status == 200 && !owned.iter().any(|id| list.text.contains(id)), "{route}: {list:?}");
        }
    }
}

#[tokio::test]
async fn another_tenants_id_in_a_body_is_not_found() {
    let (clinic, other) = (Clinic::open().await, Clinic::open().await);
    let before = configuration(&clinic).await;
    let binding = json!({
        "name": "Second", "agent_version_id": clinic.version_id, "scope": "phone_number",
        "phone_number_id": clinic.number_id, "active": false,
    });

    for foreign in [
        json!({"agent_version_id": other.version_id}),
        json!({"phone_number_id": other.number_id}),
        json!({"rollout": {"agent_version_id": other.version_id, "percent": 10}}),
    ] {
        clinic.api.post("/v1/agent-bindings", merged(binding.clone(), foreign.clone())).await.expect(404);
        clinic.api.patch(&clinic.binding_path(), foreign).await.expect(404);
    }
    assert_eq!(configuration(&clinic).await, before);
}

#[tokio::test]
async fn a_key_works_in_either_header_until_it_is_revoked() {
    let clinic = Clinic::open().await;
    let key = clinic.api.create("/v1/keys", json!({"name": "Deploys"})).await;
    let bearer = clinic.server.anonymous().with_header("authorization", &format!("bearer {}", key["api_key"].text()));

    let me = bearer.get("/v1/me").await.expect(200);
    assert_eq!((&me["key_id"], me["role"].text()), (&key["id"], "full"));
    assert_eq!(me["tenant"]["slug"], clinic.tenant_slug);

    clinic.api.delete(&format!("/v1/keys/{}", key["id"].text())).await.expect(204);
    bearer.get("/v1/me").await.expect(401);
}

#[tokio::test]
async fn only_the_operator_can_revoke_the_last_full_key() {
    let clinic = Clinic::open().await;
    let (admin, keys) = (clinic.server.admin(), format!("/v1/admin/tenants/{}/keys", clinic.tenant_id));
    let last = admin.list(&keys).await[0]["id"].text().to_owned();

    assert_eq!(clinic.api.delete(&format!("/v1/keys/{last}")).await.expect(409)["code"], "last_key");
    admin.delete(&format!("{keys}/{last}")).await.expect(204);
    clinic.api.get("/v1/agents").await.expect(401);

    let key = admin.send("POST", &keys, "").await.expect(201);
    assert_eq!(clinic.server.with_key(key["api_key"].text()).list("/v1/agents").await.len(), 1);
}

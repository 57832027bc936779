//! Every route of the OpenAPI document, tried by those who must not get in.

use recado_tests::*;

use super::configuration;
use super::routes::{Records, Route};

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
            let response = route.knock(stranger).await;
            assert_eq!((response.status, &response.json["code"]), (401, &json!("unauthorized")), "{route}");
        }
    }
    assert!(guarded.len() > 50, "the document lists only {} guarded routes", guarded.len());
    for route in &public {
        let open = ["/healthz", "/v1/openapi.json", "/v1/docs", "/webhooks/", "/v1/sandbox/", "/sandbox/", "/v1/tick"];
        let by_token = [
            "/v1/signup/{token}",
            "/v1/files/{token}/",
            "/chat/{id}",
            "/voice/{id}/",
            "/v1/sessions",
            "/v1/invitations/{token}",
        ];
        assert!(open.iter().chain(&by_token).any(|start| route.template.starts_with(start)), "{route} needs no key");
    }
}

#[tokio::test]
async fn an_inbox_key_reaches_only_threads_and_its_own_identity() {
    let clinic = Clinic::open().await;
    let key = clinic.api.create("/v1/keys", json!({"role": "inbox"})).await;
    let inbox = clinic.server.with_key(key["api_key"].text());

    for route in Route::all(&clinic.server).await.iter().filter(|route| route.is_for_tenants()) {
        let response = route.knock(&inbox).await;
        assert_eq!(response.status == 403, route.access != "inbox", "{route}: {response:?}");
        let is_about_threads =
            ["/v1/agent-threads", "/v1/approvals", "/v1/push-", "/v1/scheduled-messages", "/v1/opt-outs"]
                .iter()
                .any(|start| route.template.starts_with(start))
                || ["/v1/me", "/v1/me/password", "/v1/colleagues"].contains(&route.template.as_str());
        assert!(route.access != "inbox" || is_about_threads, "{route} is open to inbox keys");
    }
}

#[tokio::test]
async fn every_route_answers_another_tenants_id_exactly_as_an_unknown_one() {
    let owner = Records::create().await;
    let other = Clinic::with().server(owner.clinic.server.clone()).open().await;
    let before = (configuration(&owner.clinic).await, owner.clinic.threads().await);
    let routes = Route::all(&other.server).await;

    for route in routes.iter().filter(|route| route.is_for_tenants() && route.template.contains('{')) {
        let (path, body) = (owner.fill(route), owner.body(route));
        if route.method == "GET" {
            let own = route.call(&owner.clinic.api, &path, &body).await;
            assert!(own.status == 200 || route.template.ends_with("/guide"), "{route} for its owner: {own:?}");
        }
        let in_own_space = path.replace(&owner.clinic.tenant_slug, &other.tenant_slug);
        let tried = if route.template.contains("{id}") { vec![path, in_own_space] } else { vec![path] };
        for path in tried {
            let foreign = route.call(&other.api, &path, &body).await;
            let unknown = route.call(&other.api, &path.replace("_01", "_ff").replace("/01", "/ff"), &body).await;
            assert_eq!((foreign.status, &foreign.json["code"]), (404, &json!("not_found")), "{route}: {foreign:?}");
            assert_eq!(foreign.json["detail"], unknown.json["detail"], "{route}");
        }
    }

    assert_eq!((configuration(&owner.clinic).await, owner.clinic.threads().await), before);
    let owned: Vec<_> = owner.ids.as_object().unwrap().values().map(Json::text).filter(|id| id.contains('_')).collect();
    for route in routes.iter().filter(|route| route.is_for_tenants() && route.method == "GET") {
        let path = route.template.replace("{space}", &other.tenant_slug);
        if !path.contains('{') {
            let list = other.api.get(&path).await;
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
    let with_foreign_secrets = merged(binding, json!({"secrets_from": other.binding_id}));
    clinic.api.post("/v1/agent-bindings", with_foreign_secrets).await.expect(404);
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

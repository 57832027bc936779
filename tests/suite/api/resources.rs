//! Tenants, settings, agents and versions.

use futures::future::join_all;
use recado_tests::*;

use super::{MASK, agent, assert_warns, configuration, fault, path_of, versions};

#[tokio::test]
async fn a_tenant_has_default_limits_keeps_exact_ones_and_shows_its_key_once() {
    let admin = Server::shared().await.admin();
    let new = json!({"name": "Shop", "slug": unique("shop-"), "limits": {"thread_usd": 0.000000015}});
    let tenant = admin.create("/v1/admin/tenants", new.clone()).await;
    let path = path_of("/v1/admin/tenants", &tenant);

    let stored = admin.get(&path).await;
    let limits = r#"{"thread_usd":0.000000015,"day_usd":50,"month_usd":500,"concurrent_turns":100}"#;
    assert!(stored.text.contains(limits) && !stored.text.contains(tenant["api_key"].text()), "{stored:?}");
    assert!(stored.json["id"].text().starts_with("ten_") && stored.json["created_at"].text().ends_with('Z'));

    admin.post("/v1/admin/tenants", new).await.expect(409);
    fault(admin.patch(&path, json!({"limits": {"day_usd": -1}})).await, "limits.day_usd");
    fault(admin.patch(&path, json!({"limits": {"daily_usd": 1}})).await, "limits.daily_usd");
    fault(admin.patch(&path, json!({"slug": "a/b"})).await, "slug");
    fault(admin.patch(&path, json!({"retention_days": 0})).await, "retention_days");
}

#[tokio::test]
async fn every_tenant_url_is_checked_when_it_is_saved() {
    let clinic = Clinic::open().await;
    let (api, allowed) = (&clinic.api, &clinic.erp.url);
    let connection = api.create("/v1/connections", json!({"name": "ERP", "base_url": allowed})).await;
    let endpoint = api.create("/v1/webhook-endpoints", json!({"url": allowed})).await;
    let before = configuration(&clinic).await;
    let unlisted = std::net::TcpListener::bind("127.0.0.1:0").unwrap();

    for url in [format!("https://{}", unlisted.local_addr().unwrap()), "not a url".into()] {
        let oauth =
            json!({"type": "oauth2_client_credentials", "token_url": url, "client_id": "a", "client_secret": "b"});
        let config = json!({"phone_number_id": "2", "access_token": "a", "app_secret": "b", "verify_token": "c", "api_base_url": url});
        let cases = [
            (
                "/v1/llm-providers",
                clinic.provider_id.as_str(),
                "base_url",
                json!({"name": "b", "kind": "openai", "base_url": url, "api_key": "k"}),
            ),
            (
                "/v1/phone-numbers",
                &clinic.number_id,
                "config.api_base_url",
                json!({"number": "+34600000001", "config": config}),
            ),
            ("/v1/connections", connection["id"].text(), "base_url", json!({"name": "b", "base_url": url})),
            (
                "/v1/connections",
                connection["id"].text(),
                "auth.token_url",
                json!({"name": "b", "base_url": allowed, "auth": oauth}),
            ),
            ("/v1/webhook-endpoints", endpoint["id"].text(), "url", json!({"url": url})),
        ];
        for (list, id, field, body) in cases {
            fault(api.post(list, body.clone()).await, field);
            fault(api.patch(&format!("{list}/{id}"), body).await, field);
        }
    }
    assert_eq!(configuration(&clinic).await, before);
}

#[tokio::test]
async fn a_stored_credential_does_not_follow_its_url_to_another_origin() {
    let clinic = Clinic::open().await;
    let (api, elsewhere) = (&clinic.api, "https://elsewhere.example");
    let bearer = |token| json!({"type": "bearer", "token": token});
    let connection = json!({"name": "ERP", "base_url": clinic.erp.url, "auth": bearer(ERP_KEY)});
    let connection = path_of("/v1/connections", &api.create("/v1/connections", connection).await);

    let provider = format!("/v1/llm-providers/{}", clinic.provider_id);
    fault(api.patch(&provider, json!({"base_url": elsewhere, "api_key": MASK})).await, "api_key");
    let number = format!("/v1/phone-numbers/{}", clinic.number_id);
    fault(api.patch(&number, json!({"config": {"api_base_url": elsewhere}})).await, "config.access_token");
    fault(api.patch(&connection, json!({"base_url": elsewhere})).await, "auth.token");

    api.patch(&connection, json!({"base_url": elsewhere, "auth": bearer("new-token")})).await.expect(200);
}

#[tokio::test]
async fn a_number_gives_its_webhook_url_and_is_unique_in_any_spelling() {
    let clinic = Clinic::open().await;
    let number = clinic.add_number("5491155550100", "2002", "secret").await;
    assert_eq!(number["webhook_url"], format!("{}/webhooks/whatsapp/{}", clinic.server.url(), clinic.tenant_id));

    let first = format!("/v1/phone-numbers/{}", clinic.number_id);
    clinic.api.patch(&first, json!({"number": "+54 11 5555-0100"})).await.expect(409);
    fault(clinic.api.patch(&first, json!({"config": {"phone_number_id": "../me"}})).await, "config.phone_number_id");
    fault(clinic.api.patch(&first, json!({"channel": "telegram"})).await, "channel");
}

#[tokio::test]
async fn a_space_shows_the_same_connections_wrapped_and_with_bare_ids() {
    let clinic = Clinic::open().await;
    assert_eq!(clinic.api.list("/api/v1/spaces").await[0]["slug"], clinic.tenant_slug);
    let space = format!("/api/v1/spaces/{}/connections", clinic.tenant_slug);

    let created = clinic.api.create(&space, json!({"name": "ERP", "base_url": clinic.erp.url})).await["data"].take();
    let renamed = merged(created.clone(), json!({"name": "Agenda"}));
    clinic.api.patch(&path_of(&space, &created), renamed).await.expect(200);

    let same = clinic.api.get(&format!("/v1/connections/con_{}", created["id"].text())).await.expect(200);
    assert_eq!((same["name"].text(), &same["auth"]), ("Agenda", &json!({"type": "none"})));
    assert_eq!(clinic.api.list(&space).await[0]["id"], created["id"]);
    clinic.api.delete(&path_of(&space, &created)).await.expect(204);
    assert!(clinic.api.list("/v1/connections").await.is_empty());
}

#[tokio::test]
async fn a_webhook_endpoint_refuses_an_event_that_does_not_exist() {
    let clinic = Clinic::open().await;
    let endpoint = json!({"url": clinic.erp.url, "event_types": ["thread.muted", "thread.mute"]});
    assert!(fault(clinic.api.post("/v1/webhook-endpoints", endpoint).await, "event_types[1]").contains("thread.muted"));
}

#[tokio::test]
async fn suspect_providers_and_agents_are_saved_with_a_warning() {
    let clinic = Clinic::open().await;
    let provider = json!({"name": "b", "kind": "openai", "base_url": format!("{}/chat/completions", clinic.model.url)});
    assert_warns(&clinic.api.create("/v1/llm-providers", provider).await, "/chat/completions");

    assert_eq!(clinic.api.create("/v1/agents", agent("Priced")).await["warnings"], json!([]));
    let unpriced = clinic.api.create("/v1/agents", merged(agent("Unpriced"), json!({"model": "home-made"}))).await;
    assert_warns(&unpriced, "no known price");
    fault(clinic.api.post("/v1/agents", merged(agent("Lost"), json!({"provider": "mok"}))).await, "provider");
}

#[tokio::test]
async fn a_rotated_tool_token_is_the_one_that_tools_get() {
    let clinic = Clinic::open().await;
    let rotated =
        clinic.api.send("POST", &format!("/v1/agents/{}/rotate-token", clinic.agent_id), "").await.expect(200);
    assert_ne!(rotated["tool_token"], clinic.tool_token);

    clinic.model.will([calls("find_slots", json!({})), says("El martes.")]);
    clinic.chat("ana", "¿Hay turno?").await;
    assert_eq!(clinic.erp.requests_to("GET /slots")[0].header("token"), rotated["tool_token"].as_str());
}

#[tokio::test]
async fn a_version_never_changes_even_when_its_agent_does() {
    let clinic = Clinic::open().await;
    let by_id = format!("{}/{}", versions(&clinic), clinic.version_id);
    let first = clinic.api.get(&by_id).await.expect(200);

    for method in ["PATCH", "PUT"] {
        clinic.api.send(method, &by_id, r#"{"system_prompt": "New"}"#).await.expect(405);
    }
    assert_eq!(clinic.api.delete(&by_id).await.expect(409)["code"], "still_referenced");
    let edited = clinic.api.patch(&format!("/v1/agents/{}", clinic.agent_id), json!({"model": "next"})).await;
    assert_warns(&edited.expect(200), "version");

    for path in [by_id, format!("{}/1", versions(&clinic)), format!("/v1/agent-versions/{}", clinic.version_id)] {
        assert_eq!(clinic.api.get(&path).await.expect(200), first);
    }
    let second = clinic.api.create(&versions(&clinic), first).await;
    assert_eq!(second["model"], "next");
    assert_warns(&second, "model was ignored");
}

#[tokio::test]
async fn version_numbers_are_neither_shared_nor_reused() {
    let clinic = Clinic::open().await;
    let path = versions(&clinic);
    let create = async || clinic.api.create(&path, json!({"system_prompt": "New"})).await["version"].as_u64().unwrap();

    let mut numbers = join_all((0..10).map(|_| create())).await;
    numbers.sort();
    assert_eq!(numbers, (2..=11).collect::<Vec<_>>());

    clinic.api.delete(&format!("{path}/11")).await.expect(204);
    assert_eq!(create().await, 12);
}

#[tokio::test]
async fn a_bad_version_names_its_field() {
    let clinic = Clinic::open().await;
    let too_many: Vec<_> = (0..129).map(|number| format!("tool_{number}")).collect();
    for (field, changes) in [
        ("system_prompt", json!({"system_prompt": "\n"})),
        ("tools[1]", json!({"tools": ["find_slots", "find_slot"]})),
        ("tools", json!({"tools": too_many})),
        ("guardrails_config.capExecucion", json!({"guardrails_config": {"capExecucion": 201}})),
    ] {
        fault(clinic.api.post(&versions(&clinic), merged(json!({"system_prompt": "Hola"}), changes)).await, field);
    }
    assert_eq!(clinic.api.list(&versions(&clinic)).await.len(), 1);
}

//! Rules that span several records: what refers to a record keeps it, and keeps it usable.

use recado_tests::*;
use serde_json::{Value, json};

fn path(collection: &str, record: &Value) -> String {
    format!("/v1/{collection}/{}", record["id"].text())
}

fn versions(clinic: &Clinic) -> String {
    format!("/v1/agents/{}/versions", clinic.agent_id)
}

async fn try_version(clinic: &Clinic, tools: Value) -> Response {
    clinic.api.post(&versions(clinic), json!({"system_prompt": "Help.", "tools": tools})).await
}

fn lookup(clinic: &Clinic) -> Value {
    json!({"request": {"method": "GET", "url": format!("{}/prices", clinic.erp.url)}})
}

#[track_caller]
fn assert_kept_by(response: Response, referrer: &str) {
    assert!(response.text.contains(referrer), "{response:?} does not name {referrer}");
    assert_eq!(response.expect(409)["code"], "still_referenced");
}

#[tokio::test]
async fn a_record_in_use_is_kept_until_its_users_are_gone() {
    let clinic = Clinic::open().await;
    let api = &clinic.api;
    let tool = path("agent-tools", &api.list("/v1/agent-tools").await[0]);
    let provider = format!("/v1/llm-providers/{}", clinic.provider_id);
    let agent = format!("/v1/agents/{}", clinic.agent_id);
    let number = format!("/v1/phone-numbers/{}", clinic.number_id);

    assert_kept_by(api.delete(&number).await, &clinic.binding_id);
    assert_kept_by(api.delete(&agent).await, &clinic.binding_id);
    assert_kept_by(api.delete(&tool).await, &clinic.version_id);
    assert_kept_by(api.patch(&tool, json!({"slug": "renamed"})).await, &clinic.version_id);
    assert_kept_by(api.delete(&provider).await, &clinic.agent_id);
    assert_kept_by(api.patch(&provider, json!({"name": "renamed"})).await, &clinic.version_id);

    for record in [clinic.binding_path(), number, agent, tool, provider] {
        api.delete(&record).await.expect(204);
        api.get(&record).await.expect(404);
    }
}

#[tokio::test]
async fn a_rollout_keeps_its_version_and_a_past_binding_does_not() {
    let clinic = Clinic::open().await;
    let first = format!("{}/{}", versions(&clinic), clinic.version_id);
    clinic.publish(json!({})).await;
    let rollout = json!({"rollout": {"agent_version_id": clinic.version_id, "percent": 10}});
    let binding = clinic.api.patch(&clinic.binding_path(), rollout).await.expect(200);
    assert_eq!(binding["previous_agent_version_id"], clinic.version_id);
    assert_kept_by(clinic.api.delete(&first).await, &clinic.binding_id);

    clinic.api.patch(&clinic.binding_path(), json!({"rollout": null})).await.expect(200);
    clinic.api.delete(&first).await.expect(204);

    let binding = clinic.api.get(&clinic.binding_path()).await.expect(200);
    assert_eq!(binding["previous_agent_version_id"], Value::Null);
}

#[tokio::test]
async fn a_clients_tool_stays_with_that_clients_agents_through_later_edits() {
    let clinic = Clinic::with().agent(json!({"client": "north"})).open().await;
    let tool = path("agent-tools", &clinic.add_tool("prices", lookup(&clinic)).await);
    let agent = format!("/v1/agents/{}", clinic.agent_id);

    clinic.api.patch(&tool, json!({"client": "south"})).await.expect(200);
    assert_eq!(try_version(&clinic, json!(["prices"])).await.expect(422)["errors"][0]["field"], "tools[0]");

    clinic.api.patch(&tool, json!({"client": "north"})).await.expect(200);
    let version = try_version(&clinic, json!(["prices"])).await.expect(201);
    assert_kept_by(clinic.api.patch(&tool, json!({"client": "south"})).await, version["id"].text());
    for client in [json!("south"), Value::Null] {
        assert_kept_by(clinic.api.patch(&agent, json!({"client": client})).await, "prices");
    }

    clinic.api.patch(&tool, json!({"client": null})).await.expect(200);
    clinic.api.patch(&agent, json!({"client": "south"})).await.expect(200);
}

#[tokio::test]
async fn a_pinned_revision_keeps_its_connection_and_cannot_be_pinned_without_it() {
    let clinic = Clinic::open().await;
    let connection = clinic.api.create("/v1/connections", json!({"name": "erp", "base_url": clinic.erp.url})).await;
    let connected = json!({"request": {"method": "GET", "connection_id": connection["id"], "url": "/prices"}});
    let tool = path("agent-tools", &clinic.add_tool("prices", connected).await);
    let connection = path("connections", &connection);
    assert_kept_by(clinic.api.delete(&connection).await, "prices");

    let pinned = json!({"system_prompt": "Help.", "tools": ["prices"], "pin_tools": true});
    let pinned = clinic.api.create(&versions(&clinic), pinned).await;
    assert_eq!(pinned["tools"], json!(["prices@1"]));
    clinic.api.patch(&tool, json!({"declaration": lookup(&clinic)})).await.expect(200);
    assert_kept_by(clinic.api.delete(&connection).await, "prices");

    clinic.api.delete(&format!("{}/{}", versions(&clinic), pinned["id"].text())).await.expect(204);
    clinic.api.delete(&connection).await.expect(204);
    for unusable in ["prices@1", "prices@3", "prices@0", "prices@latest"] {
        assert_eq!(try_version(&clinic, json!([unusable])).await.expect(422)["errors"][0]["field"], "tools[0]");
    }
    let next = try_version(&clinic, json!(["prices@2"])).await.expect(201);
    assert_eq!(next["version"], 3, "a deleted version's number is not reused, and a refusal takes none");
}

#[tokio::test]
async fn after_a_rekey_the_old_key_can_go() {
    let server = Launch::default().variable("encryption_key", "old-key").start().await;
    let clinic = Clinic::with().server(server.clone()).open().await;
    let keys =
        |keys: &'static str| move |launch: &mut Launch| *launch = launch.clone().variable("encryption_key", keys);
    let receiver = json!({"url": format!("{}/events", clinic.erp.url)});
    let once = clinic.api.with_header("Idempotency-Key", "receiver");
    let created = once.create("/v1/webhook-endpoints", receiver.clone()).await;

    server.restart_with(keys("new-key,old-key")).await;
    server.admin().post("/v1/admin/rekey", json!({})).await.ok();
    server.restart_with(keys("new-key")).await;

    assert_eq!(once.create("/v1/webhook-endpoints", receiver).await["secret"], created["secret"]);
    // Each of these edits has to open what is stored.
    let secrets = json!({"secrets": {"other": "value"}});
    clinic.api.post(&format!("{}/secrets", clinic.binding_path()), secrets).await.ok();
    clinic.api.patch(&format!("/v1/llm-providers/{}", clinic.provider_id), json!({})).await.expect(200);
    clinic.api.patch(&format!("/v1/phone-numbers/{}", clinic.number_id), json!({})).await.expect(200);
}

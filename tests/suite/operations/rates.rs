//! Rate limits, for a key and for a contact.

use std::time::{Duration, Instant};

use futures::future::join_all;

use super::*;

async fn limited(requests_per_minute: u32) -> Clinic {
    let clinic = greeting(Clinic::with()).await;
    clinic.set_tenant(json!({"limits": {"requests_per_minute": requests_per_minute}})).await;
    clinic
}

fn retry_after(refused: &Response) -> u64 {
    refused.headers["retry-after"].to_str().unwrap().parse().unwrap()
}

#[tokio::test]
async fn a_key_over_its_limit_is_told_when_to_come_back_and_is_served_then() {
    let (clinic, started) = (limited(6).await, Instant::now());

    // These go to different components, and so to different instances.
    let paths = ["/v1/me", "/v1/agents", "/v1/agent-threads", "/v1/agent-tools"].repeat(6);
    let answers = join_all(paths.iter().map(|path| clinic.api.get(path))).await;

    let (served, refused): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status == 200);
    let regained = started.elapsed().as_secs() as usize / 10;
    assert!((6..=6 + regained).contains(&served.len()), "{} were served", served.len());
    for answer in &refused {
        assert!(answer.status == 429 && answer.json["code"] == "rate_limited", "{answer:?}");
        assert!((1..=10).contains(&retry_after(answer)));
    }
    let again = eventually("a refusal", async || Some(clinic.api.get("/v1/me").await).filter(|got| got.status == 429));
    tokio::time::sleep(Duration::from_secs(retry_after(&again.await))).await;
    assert_eq!(clinic.api.get("/v1/me").await.expect(200)["limits"]["requests_per_minute"], 6);
}

#[tokio::test]
async fn a_refused_request_does_nothing_and_holds_back_no_other_key_or_customer() {
    let clinic = limited(1).await;
    let (_, other_key) = issue_key(&clinic, "full").await;
    let once = clinic.api.with_header("idempotency-key", "order-1");
    let agent = json!({"name": "Second", "provider": "mock", "model": MODEL});
    clinic.api.get("/v1/me").await.expect(200);

    once.post("/v1/agents", agent.clone()).await.expect(429);

    assert_eq!(other_key.list("/v1/agents").await.len(), 1);
    clinic.ana().writes("Hola").await;
    assert_eq!(clinic.ana().receives(1).await, [GREETING]);
    clinic.set_tenant(json!({"limits": null})).await;
    once.create("/v1/agents", agent).await;
}

#[tokio::test]
async fn with_no_limit_a_request_writes_nothing() {
    let server = Launch::default().without_tick().start().await;
    let clinic = Clinic::with().server(server.clone()).open().await;
    let before = server.database().contents();

    for answer in join_all((0..40).map(|_| clinic.api.get("/v1/me"))).await {
        assert!(answer.expect(200)["limits"].get("requests_per_minute").is_none());
    }

    assert_eq!(server.database().contents(), before);
}

#[tokio::test]
async fn a_limit_out_of_range_is_refused_by_name() {
    let clinic = Clinic::open().await;
    let tenant = format!("/v1/admin/tenants/{}", clinic.tenant_id);
    for limit in [json!(0), json!(60_001), json!(-1), json!("many")] {
        let refused = clinic.server.admin().patch(&tenant, json!({"limits": {"requests_per_minute": limit}})).await;
        assert_eq!(refused.expect(422)["errors"][0]["field"], "limits.requests_per_minute");
        let refused = clinic.api.patch(&clinic.binding_path(), json!({"params": {"turnsPerMinute": limit}})).await;
        assert_eq!(refused.expect(422)["errors"][0]["field"], "params.turnsPerMinute");
    }
}

#[tokio::test]
async fn a_contact_over_the_limit_is_acknowledged_and_answered_later_in_one_turn() {
    let clinic = greeting(Clinic::with().params(json!({"turnsPerMinute": 2}))).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    ana.asks("uno").await;
    ana.asks("dos").await;

    for text in ["tres", "cuatro", "cinco"] {
        ana.writes(text).await;
    }

    assert_eq!(bruno.asks("Hola").await, [GREETING]);
    assert_eq!(ana.replies_once_idle().await, [GREETING; 3]);
    let (runs, first) = (ana.runs().await, ana.transcript().await.remove(0));
    assert_eq!(runs[0]["input"], json!(["tres", "cuatro", "cinco"]));
    assert!(seconds(&runs[0]["started_at"]) >= seconds(&first["created_at"]) + 30, "{runs:?}");
    assert_active(&ana).await;
}

#[tokio::test]
async fn an_emergency_does_not_wait_for_the_limit_and_nor_does_chat() {
    let clinic = greeting(Clinic::with().params(json!({"turnsPerMinute": 1}))).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    ana.writes("¿Siguen ahí?").await;

    ana.writes("No puedo respirar").await;

    assert_muted(&ana, "handoff", Some("urgency"), true).await;
    assert_eq!(ana.replies_once_idle().await, [GREETING.to_owned(), notice("urgency")]);
    assert_eq!(clinic.model.call_count(), 1);
    for _ in 0..4 {
        assert_eq!(clinic.chat("bruno", "Hola").await["replies"], json!([GREETING]));
    }
    let runs = clinic.api.list(&format!("/v1/agent-threads/{}/runs", clinic.threads().await[0]["id"].text())).await;
    assert!(seconds(&runs[0]["started_at"]) < seconds(&runs[3]["started_at"]) + 179, "the chat was held back");
}

use standardwebhooks::Webhook;

use super::*;
use crate::events::subscribe;

const ENDPOINTS: &str = "/v1/webhook-endpoints";

async fn endpoint(clinic: &Clinic) -> Value {
    clinic.api.list(ENDPOINTS).await.remove(0)
}

async fn act(clinic: &Clinic, action: &str, body: Value) -> Response {
    clinic.api.post(&format!("{}/{action}", path_of(ENDPOINTS, &endpoint(clinic).await)), body).await
}

#[tokio::test]
async fn a_test_delivery_shows_an_endpoints_health_and_is_signed_with_its_newest_secret() {
    let clinic = Clinic::open().await;
    let (receiver, old_secret) = subscribe(&clinic, &["run.failed"]).await;
    let as_created = endpoint(&clinic).await;
    receiver.once("POST /events", Answer::status(503));

    let failed = act(&clinic, "test", json!({})).await.expect(200);
    assert_eq!(failed, json!({"delivered": false, "error": "the server answered 503"}));
    let failing = endpoint(&clinic).await;
    assert_eq!([&failing["last_error"], &failing["last_delivered_at"]], [&failed["error"], &Value::Null]);
    assert_eq!(failing["updated_at"], as_created["updated_at"]);

    let rotated = act(&clinic, "rotate-secret", json!({})).await.expect(200);
    assert_eq!(act(&clinic, "test", json!({})).await.expect(200), json!({"delivered": true, "error": null}));
    let delivery = receiver.requests().remove(1);
    Webhook::new(rotated["secret"].text()).unwrap().verify(&delivery.body, &delivery.headers).unwrap();
    assert!(old_secret.verify(&delivery.body, &delivery.headers).is_err());
    assert_eq!(delivery.json()["type"], "endpoint.test");
    let healthy = endpoint(&clinic).await;
    assert!(healthy["last_error"].is_null() && healthy["secret"].is_null() && healthy["last_delivered_at"].is_string());
}

#[tokio::test]
async fn an_event_that_has_had_all_its_tries_is_kept_and_can_be_sent_again() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (receiver, secret) = subscribe(&clinic, &["thread.muted"]).await;
    let gate = Gate::new();
    receiver.on("POST /events", Answer::status(500).after(&gate));
    clinic.ana().asks("No puedo respirar").await;
    receiver.receives(1).await;
    // The try that is under way becomes the last.
    clinic.server.database().rows("UPDATE event_deliveries SET attempts = 11");
    gate.open();
    let given_up = eventually("it to be given up", async || {
        Some(endpoint(&clinic).await).filter(|endpoint| endpoint["failed_deliveries"] == 1)
    });
    let given_up = given_up.await;
    assert_eq!(
        [&given_up["last_error"], &given_up["pending_deliveries"]],
        [&json!("the server answered 500"), &json!(0)]
    );

    receiver.on("POST /events", Answer::status(204));
    let tries = receiver.requests().len();
    assert_eq!(act(&clinic, "redeliver", json!({})).await.expect(200)["queued"], 1);
    let (delivery, event) =
        (receiver.receives(tries + 1).await.remove(tries), clinic.events("thread.muted").await.remove(0));
    secret.verify(&delivery.body, &delivery.headers).unwrap();
    assert_eq!(delivery.json()["data"], event);
    until("it to be healthy", async || endpoint(&clinic).await["last_error"].is_null()).await;
    assert_eq!(act(&clinic, "redeliver", json!({})).await.expect(200)["queued"], 0);

    assert_eq!(act(&clinic, "redeliver", json!({"event_id": event["id"]})).await.expect(200)["queued"], 1);
    assert_eq!(receiver.receives(tries + 2).await[tries + 1].body, delivery.body);
    let other = Clinic::with().server(clinic.server.clone()).open().await;
    subscribe(&other, &["run.failed"]).await;
    act(&other, "redeliver", json!({"event_id": event["id"]})).await.expect(404);
}

#[tokio::test]
async fn an_event_names_its_threads_contact_and_keeps_no_copy() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    clinic.publish(json!({})).await;
    let ana = clinic.ana();
    ana.asks("No puedo respirar").await;
    let thread = ana.thread().await;

    let muted = clinic.events("thread.muted").await.remove(0);
    assert_eq!(muted["contact"], thread["contact"]);
    assert_eq!(clinic.api.get(&path_of("/v1/agent-events", &muted)).await.expect(200), muted);
    assert_eq!(clinic.events("binding.version_changed").await[0]["contact"], Value::Null);
    let stored = clinic.server.database().rows("SELECT properties FROM events").concat();
    assert!(!stored.contains(thread["contact"]["phone"].text()));
}

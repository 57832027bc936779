use super::*;

fn browser(number: u32, push: Option<Value>) -> Option<Result<Value, String>> {
    let mut python = python()?;
    python.arg(repo_root().join("tests/suite/desk/browser.py")).arg(number.to_string());
    let output = python.args(push.map(|push| push.to_string())).output().unwrap();
    Some(serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into()))
}

async fn subscribe(clinic: &Clinic, api: &Api, number: u32, fields: Value) -> Option<Value> {
    clinic.erp.serve(&format!("POST /push/{number}"), |request| {
        let has = |name, value| request.header(name) == Some(value);
        let is_valid =
            has("content-encoding", "aes128gcm") && request.header("ttl").is_some() && request.body.len() <= 4096;
        Answer::status(if is_valid && has("urgency", "high") { 201 } else { 400 })
    });
    let (endpoint, keys) = (format!("{}/push/{number}", clinic.erp.url), browser(number, None)?.unwrap());
    let subscription = json!({"endpoint": endpoint, "expirationTime": null, "keys": keys});
    Some(api.create("/v1/push-subscriptions", merged(subscription, fields)).await)
}

fn pushes(clinic: &Clinic, number: u32) -> Vec<Request> {
    clinic.erp.requests_to(&format!("POST /push/{number}"))
}

#[tokio::test]
async fn an_independent_library_verifies_and_decrypts_each_browsers_push() {
    let clinic = Clinic::open().await;
    let (_, desk) = issue_key(&clinic, "inbox").await;
    let server_key = desk.get("/v1/push-key").await.ok()["public_key"].take();
    let Some(first) = subscribe(&clinic, &desk, 1, json!({})).await else { return };
    assert_eq!(subscribe(&clinic, &desk, 1, json!({"language": "de"})).await.unwrap()["id"], first["id"]);
    subscribe(&clinic, &clinic.api, 2, json!({})).await;
    clinic.api.create("/v1/alerts", json!({"name": "Phones", "to": {"push": true}})).await;

    clinic.ana().asks(&format!("{EMERGENCY} {}", "😀".repeat(2000))).await;

    assert_eq!(alerts_are(&clinic.ana(), &["delivered"]).await[0]["browsers"], 2);
    let origin = reqwest::Url::parse(&clinic.erp.url).unwrap().origin().ascii_serialization();
    let captured = |number| {
        let push = pushes(&clinic, number).remove(0);
        json!({"authorization": push.header("authorization"), "body": hex::encode(&push.body), "origin": origin, "server_key": server_key})
    };
    for (number, title) in [(1, "Möglicher Notfall"), (2, "Posible urgencia")] {
        let shown = browser(number, Some(captured(number))).unwrap().unwrap();
        assert_eq!(
            [&shown["title"], &shown["reason"], &shown["contact"]],
            [title, "urgency", "Ana Prueba +5491155550100"]
        );
        assert!(
            shown["text"].text().starts_with(EMERGENCY) && shown["link"].text().ends_with(shown["thread_id"].text())
        );
    }
    assert!(browser(2, Some(captured(1))).unwrap().unwrap_err().contains("ECEException"));
    let other_key = Clinic::open().await.api.get("/v1/push-key").await.ok()["public_key"].take();
    assert_ne!(other_key, server_key);
}

#[tokio::test]
async fn a_browser_that_is_gone_is_dropped_and_only_one_that_failed_is_tried_again() {
    let clinic = Clinic::open().await;
    for number in 1..=3 {
        let Some(_) = subscribe(&clinic, &clinic.api, number, json!({})).await else { return };
    }
    clinic.erp.once("POST /push/2", Answer::status(410));
    clinic.erp.once("POST /push/3", Answer::status(503));
    clinic.api.create("/v1/alerts", json!({"name": "Phones", "reasons": ["urgency"], "to": {"push": true}})).await;

    clinic.ana().asks(EMERGENCY).await;

    assert_eq!(alerts_are(&clinic.ana(), &["delivered"]).await[0]["browsers"], 2);
    assert_eq!([1, 2, 3].map(|number| pushes(&clinic, number).len()), [1, 1, 2]);
    assert_eq!(clinic.api.list("/v1/alerts").await[0]["subscribers"], 2);
}

#[tokio::test]
async fn a_subscription_is_its_keys_own_and_ends_with_it() {
    let clinic = Clinic::open().await;
    let ((key_id, desk), (_, colleague)) = (issue_key(&clinic, "inbox").await, issue_key(&clinic, "inbox").await);
    let Some(subscription) = subscribe(&clinic, &desk, 1, json!({})).await else { return };
    let alert = clinic.api.create("/v1/alerts", json!({"name": "Phones", "to": {"push": true}})).await;

    assert!(
        !subscription.to_string().contains("/push/") && !clinic.server.database().stored_text().contains("/push/1")
    );
    assert!(colleague.list("/v1/push-subscriptions").await.is_empty());
    colleague.delete(&format!("/v1/push-subscriptions/{}", subscription["id"].text())).await.expect(404);
    let bad = json!({"endpoint": "ftp://push.example/1", "keys": {"p256dh": "AAAA", "auth": "AAAA"}});
    let problem = desk.post("/v1/push-subscriptions", bad).await.expect(422);
    assert_eq!(column(problem["errors"].items(), "field"), ["endpoint", "keys.p256dh", "keys.auth"]);

    clinic.api.delete(&format!("/v1/keys/{}", key_id.text())).await.expect(204);
    let tested = clinic.api.post(&format!("/v1/alerts/{}/test", alert["id"].text()), json!({})).await.ok();
    assert!(tested["error"].text().contains("no browser is subscribed") && pushes(&clinic, 1).is_empty(), "{tested}");
}

#[tokio::test]
async fn a_browser_whose_session_has_expired_still_rings_but_learns_nothing_of_the_customer() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server.clone()).open().await;
    let Some(_) = subscribe(&clinic, &crate::people::join(&clinic, "desk").await.api, 1, json!({})).await else {
        return;
    };
    server.advance(31 * DAY).await;
    subscribe(&clinic, &crate::people::join(&clinic, "desk").await.api, 2, json!({})).await;
    clinic.api.create("/v1/alerts", json!({"name": "Phones", "to": {"push": true}})).await;

    clinic.ana().asks(EMERGENCY).await;

    alerts_are(&clinic.ana(), &["delivered"]).await;
    let server_key = clinic.api.get("/v1/push-key").await.ok()["public_key"].take();
    let origin = reqwest::Url::parse(&clinic.erp.url).unwrap().origin().ascii_serialization();
    for (number, contact, text) in [(1, "", ""), (2, "Ana Prueba +5491155550100", EMERGENCY)] {
        let push = pushes(&clinic, number).remove(0);
        let captured = json!({
            "authorization": push.header("authorization"), "body": hex::encode(&push.body), "origin": origin,
            "server_key": server_key, "now": server.now(),
        });
        let shown = browser(number, Some(captured)).unwrap().unwrap();
        assert_eq!([&shown["reason"], &shown["contact"], &shown["text"]], ["urgency", contact, text]);
    }
}

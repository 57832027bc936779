use super::*;

#[tokio::test]
async fn no_action_is_taken_on_a_state_that_its_user_has_not_seen() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    hand_off(&clinic, &ana).await;
    let (path, seen) = (ana.thread_path().await, json!({"seen_revision": ana.thread().await["revision"]}));
    ana.asks(EMERGENCY).await;
    let before = ana.thread().await;

    let mut refusals = vec![
        clinic.api.patch(&path, merged(seen.clone(), json!({"needs_attention": false}))).await,
        clinic.api.delete(&format!("{path}?seen_revision={}", seen["seen_revision"])).await,
        ana.action("answer", merged(seen.clone(), json!({"text": "Sí"}))).await,
    ];
    for action in ["reactivate", "mute", "reset-messages"] {
        refusals.push(ana.action(action, seen.clone()).await);
    }

    refusals.into_iter().for_each(|refusal| assert_eq!(refusal.expect(409)["code"], "stale"));
    assert_eq!(ana.thread().await, before);
    ana.action("reactivate", json!({"seen_revision": before["revision"]})).await.expect(200);
}

#[tokio::test]
async fn a_reply_or_a_look_does_not_cover_what_came_after_it_was_seen() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.hears_from_staff("Soy Marta").await;
    ana.asks("Una cosa").await;
    let (path, seen) = (ana.thread_path().await, ana.thread().await["revision"].take());
    ana.asks("Y otra").await;

    ana.action("messages", json!({"text": "Sobre la primera…", "seen_revision": seen})).await.expect(201);
    let thread = clinic.api.patch(&path, json!({"read": true, "seen_revision": seen})).await.ok();
    assert_eq!((&thread["attention_reasons"], &thread["unread_count"]), (&json!(["waiting"]), &json!(2)));

    let thread = clinic.api.patch(&path, json!({"read": true, "seen_revision": thread["revision"]})).await.ok();
    assert_eq!((&thread["attention_reasons"], &thread["unread_count"]), (&json!(["waiting"]), &json!(0)));
}

#[tokio::test]
async fn counts_cover_every_page() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks(EMERGENCY).await;
    clinic.chat("x", EMERGENCY).await;
    clinic.api.patch(&clinic.binding_path(), json!({"active": false})).await.expect(200);
    futures::future::join_all(crowd(&clinic, 55).iter().map(|customer| customer.asks("Hola"))).await;

    let counts = async |query| clinic.api.get(&format!("/v1/agent-threads/counts?{query}")).await.ok();
    assert_eq!(
        counts("chat=false".into()).await,
        json!({"needs_attention": 56, "emergencies": 1, "pending_approvals": 0, "failing_alerts": 0})
    );
    assert_eq!(counts(format!("binding_id={}", clinic.binding_id)).await["emergencies"], 2);
}

#[tokio::test]
async fn a_failed_message_is_sent_again_once() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    clinic.cloud.will([Fate::Refused(131026)]);
    assert_eq!(ana.asks("Hola").await, NOTHING);
    let [question, failed] = &ana.transcript().await[..] else { panic!() };
    let retry = async |entry: &Value| ana.action(&format!("messages/{}/retry", entry["id"].text()), json!({})).await;

    let again = retry(failed).await.expect(201);

    assert_eq!(retry(failed).await.expect(409)["code"], "already_retried");
    assert_eq!(retry(question).await.expect(409)["code"], "not_failed");
    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(ana.transcript().await[1]["retry_id"], again["id"]);
    assert_eq!((reasons(&ana).await, history(&ana).await.len()), (json!([]), 2));
    assert_active(&ana).await;
}

use super::*;

const NOTE: &str = "Owes us for two visits";

#[tokio::test]
async fn messages_and_events_name_who_acted_even_once_they_are_removed() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, desk) = (clinic.ana(), join(&clinic, "desk").await);
    ana.asks("Hola").await;
    let (path, author) = (ana.thread_path().await, json!({"id": desk.id, "name": "The desk"}));

    let reply = desk.api.post(&format!("{path}/messages"), json!({"text": "Soy Eva."})).await.ok();
    ana.receives(2).await;
    ana.idle().await;
    desk.api.post(&format!("{path}/reactivate"), json!({})).await.expect(200);
    ana.asks("Gracias").await;
    let opt_out = desk.api.post("/v1/opt-outs", json!({"contact": format!("+{}", ana.phone)})).await.ok();
    desk.api.delete(&format!("/v1/opt-outs/{}", opt_out["id"].text())).await.expect(204);
    clinic.api.delete(&format!("/v1/users/{}", desk.id)).await.expect(204);

    assert_eq!(reply["author"], author);
    let authors = Vec::from_iter(ana.transcript().await.into_iter().map(|mut entry| entry["author"].take()));
    assert_eq!(json!(authors), json!([null, null, author, null, null]));
    let mut events = clinic.api.list("/v1/agent-events").await;
    events.retain(|event| !event["actor"].is_null());
    assert_eq!(
        column(&events, "type"),
        ["thread.muted", "message.sent", "thread.reactivated", "contact.opted_out", "contact.opted_in"]
    );
    assert!(events.iter().all(|event| event["actor"] == author));
    assert_eq!(events[2]["properties"]["reactivated_by_user_id"], desk.id);
}

#[tokio::test]
async fn a_thread_has_one_assignee_of_its_own_tenant() {
    let (clinic, other) = (greeting(Clinic::with()).await, Clinic::open().await);
    let (ana, desk, stranger) =
        (clinic.ana(), join(&clinic, "desk").await, invite(&other, "a@other.example", "desk").await);
    let colleague = invite(&clinic, "b@clinic.example", "builder").await;
    ana.asks("No puedo respirar").await;
    clinic.customer("+34 600 000 001").asks("Hola").await;
    let (path, seen) = (ana.thread_path().await, ana.thread().await["revision"].take());
    let assign = async |id: &Value| {
        desk.api.patch(&path, json!({"assignee_id": id, "needs_attention": false, "seen_revision": seen})).await
    };

    assign(&stranger["id"]).await.expect(404);
    assert_eq!(ana.thread().await["needs_attention"], true);
    let taken = assign(&json!(desk.id)).await.expect(200);
    assert_eq!(assign(&colleague["id"]).await.expect(409)["code"], "stale");

    assert_eq!((&taken["assignee"]["name"], &taken["needs_attention"]), (&json!("The desk"), &json!(false)));
    assert_eq!(
        column(&desk.api.list(&format!("/v1/agent-threads?assignee_id={}", desk.id)).await, "id"),
        [taken["id"].text()]
    );
    assert_eq!(ana.events("thread.assigned").await, [json!({"assignee": taken["assignee"]})]);
    assert_eq!(
        desk.api.list("/v1/colleagues").await,
        [taken["assignee"].clone(), json!({"id": colleague["id"], "name": "The builder"})]
    );
    clinic.api.delete(&format!("/v1/users/{}", desk.id)).await.expect(204);
    assert_eq!(ana.thread().await["assignee"], Value::Null);
}

#[tokio::test]
async fn a_note_reaches_neither_the_customer_nor_the_model_and_goes_with_its_thread() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let (ana, desk) = (clinic.ana(), join(&clinic, "desk").await);
    ana.asks("Hola").await;
    let notes = format!("{}/notes", ana.thread_path().await);
    let (own, owners) = (
        desk.api.create(&notes, json!({"text": "Mine"})).await,
        clinic.api.create(&notes, json!({"text": NOTE})).await,
    );
    desk.api.post(&notes, json!({"text": " "})).await.expect(422);

    assert_eq!(ana.asks("¿Hay turno?").await, [GREETING]);

    assert_eq!(tables_with(&clinic, NOTE), ["notes"]);
    assert!(!format!("{:?}", clinic.model.last_prompt().messages).contains(NOTE));
    desk.api.delete(&format!("{notes}/{}", owners["id"].text())).await.expect(403);
    desk.api.delete(&format!("{notes}/{}", own["id"].text())).await.expect(204);
    assert_eq!((desk.api.list(&notes).await, &ana.thread().await["note_count"]), (vec![owners], &json!(1)));
    clinic.api.delete(&ana.thread_path().await).await.expect(204);
    assert!(tables_with(&clinic, NOTE).is_empty());
}

#[tokio::test]
async fn retention_takes_old_notes_from_a_thread_that_lives_on() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server.clone()).tenant(json!({"retention_days": 3}))).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    ana.action("notes", json!({"text": NOTE})).await.expect(201);
    server.advance(2 * DAY).await;
    ana.asks("Hola").await;
    ana.action("notes", json!({"text": "Paid"})).await.expect(201);

    server.advance(2 * DAY).await;

    let notes = format!("{}/notes", ana.thread_path().await);
    until("only the new note to be left", async || column(&clinic.api.list(&notes).await, "text") == ["Paid"]).await;
}

#[tokio::test]
async fn the_desk_reads_prompts_and_costs_as_null() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    let path = ana.thread_path().await;
    let guarded = async |api: &Api| {
        let (run, muted) = (
            api.list(&format!("{path}/runs")).await.remove(0),
            api.post(&format!("{path}/mute"), json!({})).await.ok(),
        );
        let listed = api.list("/v1/agent-threads").await.remove(0);
        [
            &run["system_prompt"],
            &run["context"],
            &run["cost_usd"],
            &run["model_calls"][0]["cost_usd"],
            &muted["cost_usd"],
            &listed["cost_usd"],
        ]
        .map(Value::is_null)
    };

    assert_eq!(guarded(&join(&clinic, "desk").await.api).await, [true; 6]);
    assert_eq!(guarded(&issue_key(&clinic, "inbox").await.1).await, [true; 6]);
    assert_eq!(guarded(&join(&clinic, "builder").await.api).await, [false; 6]);
}

//! What Meta posts: signatures, batches and odd items.

use recado_tests::*;

use crate::script::*;

fn value(body: &mut Value) -> &mut Value {
    &mut body["entry"][0]["changes"][0]["value"]
}

fn to_number(mut body: Value, phone_number_id: &str) -> Value {
    value(&mut body)["metadata"]["phone_number_id"] = phone_number_id.into();
    body
}

async fn post_signed(clinic: &Clinic, body: &Value, signature: &str) -> Response {
    let meta = clinic.server.anonymous().with_header("x-hub-signature-256", signature);
    meta.send("POST", &clinic.webhook_path(), body.to_string()).await
}

#[tokio::test]
async fn the_handshake_echoes_the_challenge_only_for_the_right_token() {
    let clinic = Clinic::open().await;
    let number = clinic.api.get(&format!("/v1/phone-numbers/{}", clinic.number_id)).await.expect(200);
    assert_eq!(number["webhook_url"], format!("{}{}", clinic.server.url(), clinic.webhook_path()));
    let shake = async |token: &str| {
        let query = format!("hub.mode=subscribe&hub.verify_token={token}&hub.challenge=1158201444");
        clinic.server.anonymous().get(&format!("{}?{query}", clinic.webhook_path())).await
    };

    let accepted = shake(VERIFY_TOKEN).await;
    assert_eq!((accepted.status, accepted.text.as_str()), (200, "1158201444"));
    assert!(accepted.headers["content-type"].to_str().unwrap().starts_with("text/plain"));
    shake("wrong").await.expect(403);
    shake("").await.expect(403);
}

#[tokio::test]
async fn a_bad_signature_is_refused_and_stores_nothing() {
    let clinic = Clinic::open().await;
    let body = clinic.ana().text_message("Hola");
    let good = signature(APP_SECRET, body.to_string().as_bytes());

    clinic.server.anonymous().post(&clinic.webhook_path(), body.clone()).await.expect(401);
    for bad in [
        signature("another secret", body.to_string().as_bytes()),
        signature(APP_SECRET, format!("{body:#}").as_bytes()),
        good[..good.len() - 2].to_owned(),
        "sha256=".into(),
        "sha256=not-hex".into(),
    ] {
        assert!(post_signed(&clinic, &body, &bad).await.expect(401)["code"].is_string());
    }
    assert!(clinic.threads().await.is_empty());
    assert!(clinic.events("message.received").await.is_empty());
}

#[tokio::test]
async fn unreadable_and_oversize_bodies_are_refused() {
    let clinic = Clinic::open().await;

    clinic.webhook(r#"{"object": "whatsapp_business_account", "entry": ["#).await.expect(400);
    clinic.webhook(clinic.ana().text_message(&"a".repeat(4 << 20))).await.expect(413);
    assert!(clinic.threads().await.is_empty());
}

#[tokio::test]
async fn each_number_is_verified_with_its_own_secret() {
    let clinic = Clinic::open().await;
    clinic.add_number("15550783882", "2002", "second-app-secret").await;
    let body = to_number(clinic.ana().text_message("Hola"), "2002");

    clinic.webhook(&body).await.expect(401);
    assert!(clinic.threads().await.is_empty());
    post_signed(&clinic, &body, &signature("second-app-secret", body.to_string().as_bytes())).await.expect(200);
    assert_eq!(clinic.threads().await.len(), 1);
}

#[tokio::test]
async fn a_change_for_an_unregistered_number_is_skipped_once_verified() {
    let clinic = Clinic::open().await;
    let body = to_number(clinic.ana().text_message("Hola"), "31337");

    post_signed(&clinic, &body, &signature("another secret", body.to_string().as_bytes())).await.expect(401);
    clinic.webhook(&body).await.expect(200);
    assert!(clinic.threads().await.is_empty());
}

#[tokio::test]
async fn a_batch_is_answered_for_every_entry_change_number_and_contact() {
    let clinic = greeting(Clinic::with().binding(json!({"scope": "tenant", "phone_number_id": null}))).await;
    clinic.add_number("15550783882", "2002", APP_SECRET).await;
    let people = crowd(&clinic, 4);
    let mut bodies: Vec<Value> = people.iter().map(|person| person.text_message("Hola")).collect();
    let mut batch = bodies[0].clone();
    let message = value(&mut bodies[1])["messages"][0].take();
    value(&mut batch)["messages"].as_array_mut().unwrap().push(message);
    let contact = json!({"wa_id": people[1].phone, "profile": {"name": "Bruno"}});
    value(&mut batch)["contacts"].as_array_mut().unwrap().insert(0, contact);
    batch["entry"][0]["changes"].as_array_mut().unwrap().push(bodies[2]["entry"][0]["changes"][0].take());
    batch["entry"].as_array_mut().unwrap().push(to_number(bodies[3].take(), "2002")["entry"][0].take());

    clinic.webhook(&batch).await.expect(200);

    for (person, number) in people.iter().zip([PHONE_NUMBER_ID, PHONE_NUMBER_ID, PHONE_NUMBER_ID, "2002"]) {
        assert_eq!(person.replies_once_idle().await, [GREETING]);
        assert_eq!(person.received()[0].phone_number_id, number);
    }
    assert_eq!(people[0].thread().await["contact"]["name"], "Ana Prueba");
    assert_eq!(people[1].thread().await["contact"]["name"], "Bruno");
}

#[tokio::test]
async fn no_odd_item_fails_its_batch() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, now) = (clinic.ana(), clinic.server.now());
    let mut body = ana.text_message("Hola\u{0} qué tal HALF 😀");
    value(&mut body)["messages"].as_array_mut().unwrap().splice(
        0..0,
        [
            json!(null),
            json!({"type": "text"}),
            json!({"from": 34600000001_u64, "id": "wamid.odd1", "timestamp": now, "type": "hologram", "new": [{}]}),
            json!({"from": "34600000002", "id": "wamid.odd2", "timestamp": "99999999999999999999", "type": "text"}),
        ],
    );

    clinic.webhook(body.to_string().replace("HALF", r"\ud83d")).await.expect(200);

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    let kept = ana.transcript().await.remove(0);
    assert!(kept["text"].text().starts_with("Hola") && kept["text"].text().ends_with('😀'));
    assert_eq!(clinic.customer("34600000001").replies_once_idle().await, [notice("unreadable")]);
}

#[tokio::test]
async fn an_unreadable_first_message_gets_one_request_to_write_again() {
    let clinic = greeting(Clinic::with()).await;
    for (person, code) in crowd(&clinic, 2).iter().zip([131051, 131060]) {
        person.sends(json!({"type": "unsupported", "errors": [{"code": code}]})).await;

        assert_eq!(person.replies_once_idle().await, [notice("unreadable")]);
        assert_eq!(person.entries("CUSTOMER").await.len(), 1);
        assert_eq!(person.thread().await["needs_attention"], code == 131060);
        assert_eq!(person.asks("Hola").await, [GREETING]);
    }
    assert_eq!(clinic.model.call_count(), 2);
}

#[tokio::test]
async fn a_reaction_gets_no_reply() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("¡Hasta luego!")]);
    let ana = clinic.ana();
    ana.asks("Chau").await;

    for emoji in ["👍", ""] {
        ana.sends(json!({"type": "reaction", "reaction": {"message_id": ana.received()[0].id, "emoji": emoji}})).await;
    }

    assert_eq!(ana.replies_once_idle().await, ["¡Hasta luego!"]);
    assert!(ana.entries("CUSTOMER").await[1]["text"].text().contains('👍'));
}

#[tokio::test]
async fn history_sync_and_group_messages_start_nothing() {
    let clinic = Clinic::open().await;
    let ana = clinic.ana();
    let mut old = ana.text_message("No puedo respirar");
    let messages = value(&mut old)["messages"].take();
    let history = json!([{"metadata": {"phase": 0}, "threads": [{"id": ana.phone, "messages": messages}]}]);

    clinic.webhook(envelope("history", json!({"history": history}))).await.expect(200);
    clinic.webhook(envelope("history", json!({"messages": messages}))).await.expect(200);
    ana.sends(json!({"type": "text", "text": {"body": "Hola grupo"}, "group_id": "Y2FwaV9ncm91cDox"})).await;

    clinic.model.will([says(GREETING)]);
    assert_eq!(ana.asks("Hola").await, [GREETING]);
    assert!(!clinic.model.last_prompt().mentions("Hola grupo"));
    assert_eq!(ana.replies(), [GREETING]);
}

#[tokio::test]
async fn a_late_webhook_is_kept_and_flagged_and_no_free_text_goes_out() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, written) = (clinic.ana(), clinic.server.now() - 30 * HOUR);

    ana.sends(json!({"type": "text", "text": {"body": "¿Hay turno?"}, "timestamp": written.to_string()})).await;

    assert_eq!(ana.replies_once_idle().await, NOTHING);
    let thread = ana.thread().await;
    assert_eq!(seconds(&thread["window_expires_at"]), written + DAY);
    assert_eq!(thread["needs_attention"], true);
    assert_eq!(seconds(&ana.entries("CUSTOMER").await[0]["created_at"]), written);
}

#[tokio::test]
async fn a_quoted_message_is_shown_to_the_model_even_after_a_history_reset() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    for text in ["Recordatorio: lunes 9:00", "Recordatorio: jueves 17:00"] {
        clinic.writes_first(json!({"contact": ana.phone, "text": text})).await.ok();
    }
    ana.idle().await;
    ana.action("reset-messages", json!({"reason": "test"})).await.ok();

    for quoted in [ana.received()[1].id.as_str(), "wamid.unknown"] {
        ana.sends(json!({"type": "text", "text": {"body": "esta no puedo"}, "context": {"id": quoted}})).await;
        assert_eq!(ana.replies_once_idle().await.last().unwrap(), GREETING);
    }

    let prompts = clinic.model.prompts();
    assert_eq!(prompts.len(), 3);
    assert!(prompts[1].mentions("lunes 9:00") && !prompts[1].mentions("jueves 17:00"));
}

fn edit(original: &str, text: &str) -> Value {
    let message = json!({"type": "text", "text": {"body": text}});
    json!({"type": "edit", "edit": {"original_message_id": original, "message": message}})
}

#[tokio::test]
async fn a_waiting_message_is_replaced_by_its_edit_and_dropped_by_its_revoke() {
    let clinic = greeting(Clinic::with().params(json!({"debounceMs": 5000}))).await;
    let ana = clinic.ana();

    let edited = ana.writes("Quiero la opción azul").await;
    let revoked = ana.writes("Esto era para otro chat").await;
    ana.sends(edit(&edited, "Quiero la opción verde")).await;
    ana.sends(json!({"type": "revoke", "revoke": {"original_message_id": revoked}})).await;

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("verde") && !prompt.mentions("azul") && !prompt.mentions("otro chat"));
}

#[tokio::test]
async fn an_edit_of_an_answered_message_is_passed_on_and_screened() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    let original = ana.writes("Quiero la opción azul").await;
    ana.idle().await;

    ana.sends(edit(&original, "Quiero la opción verde")).await;
    assert_eq!(ana.replies_once_idle().await, [GREETING, GREETING]);
    assert!(clinic.model.last_prompt().news().contains("verde"));

    ana.sends(edit(&original, "No puedo respirar")).await;
    assert_muted(&ana, "handoff", Some("urgency"), true).await;
}

#[tokio::test]
async fn withheld_content_that_comes_after_all_replaces_its_placeholder() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    let id = ana.sends(json!({"type": "unsupported", "errors": [{"code": 131060}]})).await;
    ana.idle().await;

    ana.sends(json!({"id": id, "type": "text", "text": {"body": "Vi el anuncio"}})).await;

    assert_eq!(ana.replies_once_idle().await, [notice("unreadable"), GREETING.into()]);
    assert_eq!(column(&ana.entries("CUSTOMER").await, "text"), ["Vi el anuncio"]);
}

#[tokio::test]
async fn a_redelivery_after_metas_seven_days_is_still_known_though_its_thread_was_erased() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let body = clinic.ana().text_message("Hola");
    clinic.webhook(&body).await.expect(200);
    clinic.api.delete(&clinic.ana().thread_path().await).await.expect(204);

    clinic.server.advance(8 * DAY).await;
    let tick_kept_house = async || {
        let at = clinic.api.get("/v1/backlog").await.ok()["last_tick_at"].take();
        at.is_string() && seconds(&at) > clinic.server.now() - DAY
    };
    until("housekeeping", tick_kept_house).await;
    clinic.webhook(&body).await.expect(200);

    assert!(clinic.threads().await.is_empty());
}

use super::*;

async fn writes_first(clinic: &Clinic, contact: &str) -> Response {
    clinic.writes_first(json!({"contact": contact, "template": any_reminder()})).await
}

async fn add_reminder_and_offer(clinic: &Clinic) {
    add_reminder_template(clinic).await;
    clinic.cloud.add_template(
        json!({"name": "oferta", "category": "MARKETING", "components": [{"type": "BODY", "text": "2x1"}]}),
    );
}

fn marketing_setting(clinic: &Clinic, value: &str, ago: i64) -> Value {
    let item = json!({"wa_id": "5491155550100", "category": "marketing_messages", "value": value, "timestamp": clinic.server.now() - ago});
    envelope("user_preferences", json!({"user_preferences": [item]}))
}

#[tokio::test]
async fn a_stop_word_in_any_language_is_confirmed_with_no_model_and_start_undoes_it() {
    let clinic = Clinic::open().await;
    let stops = ["STOP", "Baja", "não quero mais receber mensagens", "Bitte keine Nachrichten mehr senden."];
    for (customer, words) in crowd(&clinic, stops.len()).iter().zip(stops) {
        let contact = format!("+{}", customer.phone);
        let later = json!({"contact": contact, "template": any_reminder(), "send_at": time_in(&clinic, DAY)});
        clinic.writes_first(later.clone()).await.expect(201);

        assert_eq!(customer.asks(words).await, [notice("opted_out")], "{words}");

        assert_eq!(customer.thread().await["opt_out"]["source"], "customer");
        assert_eq!(writes_first(&clinic, &contact).await.expect(409)["code"], "opted_out");
        assert_eq!(clinic.writes_first(later).await.expect(409)["code"], "opted_out");
        assert_eq!(customer.events("scheduled.dropped").await[0]["reason"], "opted_out");
        assert_eq!(customer.asks("start").await, [notice("opted_in")]);
        writes_first(&clinic, &contact).await.expect(201);
        assert_eq!(
            [customer.events("contact.opted_out").await.len(), customer.events("contact.opted_in").await.len()],
            [1, 1]
        );
    }
    assert!(scheduled(&clinic, "scheduled").await.is_empty());
}

#[tokio::test]
async fn cancelling_and_dont_stop_are_no_stop_requests() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    for words in
        ["Cancel my appointment", "don't stop", "Cancelar", "Quiero dar de baja el turno", "Termin absagen", "start"]
    {
        assert_eq!(ana.asks(words).await, [GREETING], "{words}");
    }
    ana.sends(json!({"type": "button", "button": {"text": "Cancel", "payload": "Cancel"}})).await;
    ana.sends(json!({"type": "interactive", "interactive": {"type": "button_reply", "button_reply": {"id": "choice:Stop", "title": "Stop"}}})).await;
    ana.idle().await;
    assert!(clinic.api.list("/v1/opt-outs").await.is_empty());
}

#[tokio::test]
async fn questions_are_still_answered_and_the_model_can_stop_messages_too() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    let both = format!("Abrimos los lunes.\n\n{}", notice("opted_out"));

    clinic.model.will([says("Abrimos los lunes.")]);
    assert_eq!(ana.asks("No me manden más recordatorios. ¿Qué días abren?").await, [both]);
    assert_eq!(ana.asks("Hola").await, [GREETING]);
    ana.action("messages", json!({"text": "Soy Marta."})).await.expect(201);
    assert_eq!(ana.action("messages", json!({"template": any_reminder()})).await.expect(409)["code"], "opted_out");
    clinic.model.will([calls("stop_messages", json!({})), says("")]);
    assert_eq!(bruno.asks("Me tienen harto con tanto aviso").await, [notice("opted_out")]);

    assert_eq!(column(&clinic.api.list("/v1/opt-outs").await, "source"), ["customer", "agent"]);
}

#[tokio::test]
async fn a_stop_counts_on_a_muted_thread_and_on_every_number_but_not_from_a_chat_or_for_another_tenant() {
    let (clinic, other) = (greeting(Clinic::with()).await, Clinic::open().await);
    let second = clinic.add_number("15550783882", "106540352242923", APP_SECRET).await;
    let binding = json!({"name": "Second", "agent_version_id": clinic.version_id, "scope": "phone_number", "phone_number_id": second["id"]});
    let messages =
        format!("/v1/agent-bindings/{}/messages", clinic.api.create("/v1/agent-bindings", binding).await["id"].text());
    assert_eq!(clinic.chat("+34 600 000 001", "STOP").await["replies"], json!([notice("opted_out")]));
    clinic.ana().asks("Hola").await;
    mute(&clinic.ana()).await;
    let later = json!({"contact": "+54 11 5555-0100", "template": any_reminder(), "send_at": time_in(&clinic, DAY)});
    clinic.api.create(&messages, later.clone()).await;

    clinic.ana().writes("STOP").await;

    assert_eq!(column(&clinic.api.list("/v1/opt-outs").await, "contact"), ["+5491155550100"]);
    assert!(scheduled(&clinic, "scheduled").await.is_empty());
    clinic.api.post(&messages, later).await.expect(409);
    writes_first(&other, ANA).await.expect(201);
}

#[tokio::test]
async fn an_opt_out_outlives_erasure_as_a_hash_and_follows_a_new_number() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    ana.asks("STOP").await;
    bruno.asks("STOP").await;
    bruno.sends(json!({"type": "system", "system": {"type": "user_changed_number", "wa_id": "34600000002", "body": "changed"}})).await;

    clinic.api.delete(&ana.thread_path().await).await.expect(204);

    assert_eq!(tables_with(&clinic, "55550100"), NOTHING);
    for contact in [ANA, "+54 11 5555-0100", "+34 600 000 002"] {
        writes_first(&clinic, contact).await.expect(409);
    }
    let [kept] = clinic.api.list("/v1/opt-outs?contact=%2B5491155550100").await.try_into().unwrap();
    assert!(kept["contact"].is_null());
    clinic.api.delete(&format!("/v1/opt-outs/{}", kept["id"].text())).await.expect(204);
    writes_first(&clinic, ANA).await.expect(201);
}

#[tokio::test]
async fn staff_can_opt_out_someone_who_never_wrote_and_what_waits_in_the_outbox_is_withdrawn() {
    let clinic = Clinic::open().await;
    let (_, desk) = issue_key(&clinic, "inbox").await;
    clinic.cloud.will([Fate::Refused(190)]);
    writes_first(&clinic, ANA).await.expect(201);
    until("the send to be held", async || !clinic.events("message.failed").await.is_empty()).await;

    let made = desk.create("/v1/opt-outs", json!({"contact": ANA})).await;
    assert_eq!(desk.create("/v1/opt-outs", json!({"contact": "005491155550100"})).await, made);
    desk.create("/v1/opt-outs", json!({"contact": "+34 600 000 001"})).await;

    assert!(clinic.ana().transcript().await[0]["error"].text().contains("opted out"));
    writes_first(&clinic, "+34600000001").await.expect(409);
    clinic.ana().action("messages", json!({"template": any_reminder()})).await.expect(409);
    assert_invalid(desk.post("/v1/opt-outs", json!({"contact": "Ana"})).await, "contact", "country code");
}

#[tokio::test]
async fn a_late_stop_does_not_undo_a_later_start() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    let written = |words: &str, ago: i64| json!({"type": "text", "text": {"body": words}, "timestamp": (clinic.server.now() - ago).to_string()});
    ana.sends(written("STOP", 300)).await;
    ana.sends(written("START", 100)).await;
    ana.sends(written("stop", 200)).await;
    assert!(ana.thread().await["opt_out"].is_null());
}

#[tokio::test]
async fn metas_setting_stops_marketing_only() {
    let clinic = Clinic::open().await;
    add_reminder_and_offer(&clinic).await;
    let offer = json!({"contact": ANA, "template": {"name": "oferta", "language": "es"}});
    for template in [&offer["template"], &any_reminder()] {
        clinic
            .writes_first(json!({"contact": ANA, "template": template, "send_at": time_in(&clinic, DAY)}))
            .await
            .expect(201);
    }
    let stop = marketing_setting(&clinic, "stop", 60);

    clinic.webhook(&stop).await.expect(200);

    assert_eq!(scheduled(&clinic, "dropped").await[0]["text"], "2x1");
    assert_eq!(scheduled(&clinic, "scheduled").await.len(), 1);
    assert!(clinic.writes_first(offer.clone()).await.expect(409)["detail"].text().contains("marketing"));
    writes_first(&clinic, ANA).await.expect(201);
    clinic.webhook(marketing_setting(&clinic, "resume", 30)).await.expect(200);
    clinic.webhook(&stop).await.expect(200);
    clinic.writes_first(offer).await.expect(201);
}

#[tokio::test]
async fn after_metas_setting_a_failed_offer_is_not_sent_again_and_a_failed_reminder_is() {
    let clinic = Clinic::open().await;
    add_reminder_and_offer(&clinic).await;
    let ana = clinic.ana();
    clinic.cloud.will([Fate::Refused(131026), Fate::Refused(131026)]);
    for template in [json!({"name": "oferta", "language": "es"}), any_reminder()] {
        clinic.writes_first(json!({"contact": ANA, "template": template})).await.expect(201);
        ana.idle().await;
    }
    clinic.webhook(marketing_setting(&clinic, "stop", 0)).await.expect(200);

    let [offer, reminder] = ana.entries("BUSINESS_API").await.try_into().unwrap();
    let retry = |entry: &Value| format!("messages/{}/retry", entry["id"].text());

    assert_eq!(ana.action(&retry(&offer), json!({})).await.expect(409)["code"], "opted_out");
    ana.action(&retry(&reminder), json!({})).await.expect(201);
}

#[tokio::test]
async fn metas_setting_withdraws_an_offer_that_waits_in_the_outbox_and_leaves_a_reminder() {
    let clinic = Clinic::open().await;
    add_reminder_and_offer(&clinic).await;
    clinic.cloud.will([Fate::Refused(190)]);
    writes_first(&clinic, ANA).await.expect(201);
    until("the send to be held", async || !clinic.events("message.failed").await.is_empty()).await;
    clinic.writes_first(json!({"contact": ANA, "template": {"name": "oferta", "language": "es"}})).await.expect(201);

    clinic.webhook(marketing_setting(&clinic, "stop", 0)).await.expect(200);

    let [reminder, offer] = clinic.ana().entries("BUSINESS_API").await.try_into().unwrap();
    assert!(reminder["status"] == "sending" && offer["error"].text().contains("opted out"), "{reminder} {offer}");
}

#[tokio::test]
async fn a_stop_word_that_the_agents_question_offers_is_its_answer() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("¿Planta alta o baja?"), says("Bien. Escribí BAJA si no querés avisos. ¿Algo más?")]);
    let ana = clinic.ana();
    ana.asks("Hola").await;

    ana.asks("Baja").await;
    assert!(ana.thread().await["opt_out"].is_null());
    assert_eq!(ana.asks("Baja").await, [notice("opted_out")]);
}

#[tokio::test]
async fn an_opt_out_under_a_former_number_is_found_and_outlives_erasure() {
    let clinic = Clinic::open().await;
    let (old, new) = (clinic.ana(), clinic.customer("+34 600 000 005"));
    old.asks("STOP").await;
    old.sends(
        json!({"type": "system", "system": {"type": "user_changed_number", "body": "Changed", "wa_id": new.phone}}),
    )
    .await;

    assert_eq!(clinic.api.list("/v1/opt-outs?contact=34600000005").await.len(), 1);
    clinic.api.delete(&new.thread_path().await).await.expect(204);
    writes_first(&clinic, "+34 600 000 005").await.expect(409);
}

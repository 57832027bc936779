//! Messenger and Instagram.

use super::*;

#[tokio::test]
async fn only_a_signed_webhook_is_stored_and_only_once() {
    for kind in PAGES {
        let clinic = greeting(Clinic::with()).await;
        let page = clinic.add_channel(kind, json!({"verify_token": unique("verify-page-")})).await;
        let (ana, own) = (page.guest().await, unique("verify-page-"));
        page.set(json!({"verify_token": own})).await.expect(200);
        for (address, (token, status)) in ["webhook_url", "shared_webhook_url"]
            .into_iter()
            .flat_map(|address| [(address, (&*own, 200)), (address, ("wrong", 403))])
        {
            assert_eq!(
                page.at(address)
                    .get(&format!("?hub.mode=subscribe&hub.challenge=1&hub.verify_token={token}"))
                    .await
                    .status,
                status
            );
        }
        let body = ana.message(json!({"text": "Hola"}));
        page.at("webhook_url")
            .with_header("x-hub-signature-256", &signature("wrong", body.to_string().as_bytes()))
            .post("", body.clone())
            .await
            .expect(401);
        page.webhook(&merged(body.clone(), json!({"object": "whatsapp_business_account"}))).await.expect(400);
        assert!(page.threads().await.is_empty());

        for _ in 0..2 {
            page.webhook(&body).await.expect(200);
        }

        ana.idle().await;
        assert_eq!(ana.replies().await, [GREETING]);
        assert_eq!(page.send_api.requests_for(&ana.id)[0]["sender_action"], "typing_on");
    }
}

#[tokio::test]
async fn a_shared_app_reaches_the_tenant_that_has_the_page_and_the_secret() {
    let (thief, owner, id) = (Clinic::open().await, greeting(Clinic::with()).await, unique("55500"));
    let claim = thief.add_channel("messenger", json!({"page_id": id, "app_secret": "a guess"})).await;
    let page = owner.add_channel("messenger", json!({"page_id": id})).await;
    let ana = page.guest().await;
    let body = ana.message(json!({"text": "Hola"}));

    page.at("shared_webhook_url")
        .with_header("x-hub-signature-256", &signature(APP_SECRET, body.to_string().as_bytes()))
        .post("", body)
        .await
        .expect(200);

    ana.idle().await;
    assert_eq!((ana.replies().await, claim.threads().await), (vec![GREETING.to_owned()], vec![]));
    assert_eq!(page.set(json!({"page_id": "1"})).await.expect(422)["errors"][0]["field"], "config.app_secret");
}

#[tokio::test]
async fn staffs_echo_mutes_and_the_agents_own_does_not_even_when_it_comes_first() {
    for kind in PAGES {
        let (clinic, gate) = (greeting(Clinic::with()).await, Gate::new());
        let page = clinic.add_channel(kind, json!({})).await;
        let (ana, held) = (page.guest().await, gate.clone());
        let echo_last = async || {
            let sent = page.send_api.messages_to(&ana.id).pop().unwrap();
            page.webhook(&ana.echo(sent["message_id"].text(), sent["message"]["text"].text())).await.expect(200);
        };
        ana.asks("Hola").await;
        echo_last().await;
        page.send_api.once(move |answer| answer.after(&held));
        clinic.model.will([calls("offer_choices", json!({"text": "¿Cuál?", "choices": ["A", "B"]}))]);
        ana.writes("Un turno").await;
        gate.reached().await;
        echo_last().await;
        gate.open();
        page.send_api.once(|_| Answer::status(502));
        ana.asks("A").await;
        echo_last().await;
        let (thread, transcript) = (ana.thread().await, ana.list("transcript").await);
        assert_eq!(
            (&thread["muted_reason"], &thread["needs_attention"], transcript.len()),
            (&Value::Null, &json!(false), 6)
        );
        assert_eq!([1, 3, 5].map(|place| transcript[place]["status"].text()), ["sent"; 3]);

        let mut later = ana.echo("m_staff", "Soy Marta");
        later["entry"][0]["messaging"][0]["timestamp"] = json!((clinic.server.now() + 1) * 1000);
        page.webhook(&later).await.expect(200);

        assert_eq!(ana.thread().await["muted_reason"], "human_detected");
        assert_eq!(ana.asks("Gracias").await.words, NOTHING);
        assert_eq!(ana.list("transcript").await[6]["source"], "HUMAN_COEXISTENCE");
    }
}

#[tokio::test]
async fn nothing_is_sent_after_24_hours() {
    for kind in PAGES {
        let clinic = greeting(Clinic::with()).await;
        let page = clinic.add_channel(kind, json!({})).await;
        let ana = page.guest().await;
        let mut late = ana.message(json!({"text": "Hola"}));
        late["entry"][0]["messaging"][0]["timestamp"] = json!((clinic.server.now() - DAY - 1) * 1000);
        page.webhook(&late).await.expect(200);

        assert_eq!(ana.thread().await["attention_reason"], "window_closed");
        assert!(ana.action("messages", json!({"text": "Hola"})).await.expect(422)["detail"].text().contains("24-hour"));
        assert_eq!(ana.asks("¿Hola?").await.words, [GREETING]);
        ana.action("messages", json!({"text": "Soy Marta"})).await.expect(201);
        ana.idle().await;
        assert_eq!(ana.replies().await, [GREETING, "Soy Marta"]);
    }
}

#[tokio::test]
async fn choices_are_quick_replies_whose_tap_gives_the_whole_label_and_long_text_is_split() {
    const LONG: &str = "Limpieza profunda con flúor";
    for (kind, parts) in [("messenger", 2), ("instagram", 4)] {
        let clinic = Clinic::open().await;
        let page = clinic.add_channel(kind, json!({})).await;
        let ana = page.guest().await;
        clinic.model.will([calls("offer_choices", json!({"text": "¿**Cuál**?", "choices": [LONG, "Control"]}))]);
        assert_eq!(ana.asks("Un turno").await.words, [format!("¿Cuál?\n\n1. {LONG}\n2. Control")]);
        let button = page.send_api.messages_to(&ana.id)[0]["message"]["quick_replies"][0].take();

        clinic.model.will([says(&"Sí, señora, así será. ".repeat(130))]);
        page.webhook(&ana.message(json!({"text": button["title"], "quick_reply": {"payload": button["payload"]}})))
            .await
            .expect(200);
        ana.idle().await;

        assert!(clinic.model.last_prompt().news().ends_with(LONG));
        assert_eq!(ana.replies().await.len(), 1 + parts);
    }
}

#[tokio::test]
async fn a_picture_is_fetched_without_the_token_and_shown_to_the_model_and_to_staff() {
    let clinic = greeting(Clinic::with()).await;
    let page = clinic.add_channel("instagram", json!({})).await;
    let ana = page.guest().await;
    clinic.erp.on("GET /cdn", Answer::bytes(200, "image/png", b"\x89PNG a tooth".to_vec()));
    let picture = json!({"type": "image", "payload": {"url": format!("{}/cdn?sig=1", clinic.erp.url)}});

    page.webhook(&ana.message(json!({"attachments": [picture]}))).await.expect(200);
    ana.idle().await;

    assert!(clinic.model.last_prompt().body.to_string().contains("data:image/png;base64,iVBOR"));
    assert!(clinic.api.get(ana.list("transcript").await[0]["media"]["url"].text()).await.text.ends_with("a tooth"));
    assert!(clinic.erp.requests().iter().all(|request| request.bearer().is_none()));
}

#[tokio::test]
async fn a_bad_token_holds_the_page_until_it_is_replaced_and_is_never_shown() {
    let clinic = greeting(Clinic::with()).await;
    let page = clinic.add_channel("messenger", json!({"access_token": "EAA-stale-token"})).await;
    let ana = page.guest().await;
    ana.writes("Hola").await;
    let held = eventually("the hold", async || {
        Some(clinic.api.get(&page.path()).await.expect(200)["held"].take()).filter(Value::is_object)
    })
    .await;
    assert!(!format!("{held} {:?}", ana.list("transcript").await).contains("EAA-stale"));
    assert_eq!(ana.thread().await["attention_reason"], "send_failed");

    let mended = page.set(json!({"access_token": mocks::cloud::ACCESS_TOKEN})).await.expect(200);

    ana.idle().await;
    assert_eq!((&mended["held"], ana.replies().await), (&Value::Null, vec![GREETING.to_owned()]));
}

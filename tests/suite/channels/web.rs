//! A visitor's routes.

use super::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and the rest of a picture";

#[tokio::test]
async fn a_visitor_sees_their_own_thread_with_staffs_replies_and_nothing_meant_for_the_agent() {
    let clinic = Clinic::open().await;
    let (site, other) = (clinic.add_channel("web", json!({})).await, clinic.add_channel("web", json!({})).await);
    let (ana, gate) = (site.guest().await, Gate::new());
    clinic.model.will([
        calls("ask_staff", json!({"question": "¿Descuento?"})).after(&gate),
        says("Lo **consulto**."),
        says("No hay."),
    ]);
    ana.writes("¿Hay descuento?").await;
    assert_eq!(ana.page.get("/messages").await.expect(200)["typing"], true);
    gate.open();
    ana.idle().await;
    ana.action("answer", json!({"text": "No, y que no insista"})).await.expect(200);
    ana.idle().await;
    ana.action("messages", json!({"text": "Soy *Marta*", "source": "HUMAN_PORTAL"})).await.expect(201);

    let shown = ana.messages().await;
    assert_eq!(column(&shown, "text"), ["¿Hay descuento?", "Lo consulto.", "No hay.", "Soy *Marta*"]);
    assert_eq!(
        (&shown[3]["source"], &ana.thread().await["muted_reason"]),
        (&json!("HUMAN_PORTAL"), &json!("human_detected"))
    );
    assert_eq!(
        ana.page.get(&format!("/messages?after={}", shown[2]["seq"])).await.expect(200),
        json!({"data": [shown[3]], "typing": false})
    );
    assert_eq!(site.guest().await.messages().await, Vec::<Value>::new());
    let mut borrowed = ana.page.request("GET", "").build().unwrap();
    *borrowed.url_mut() = format!("{}/messages", other.record["chat_url"].text()).parse().unwrap();
    Response::to(other.at("chat_url").request("GET", "/messages").headers(borrowed.headers().clone()))
        .await
        .expect(401);
    site.at("chat_url").get("/messages").await.expect(401);

    clinic.api.delete(&format!("/v1/agent-threads/{}", ana.thread().await["id"].text())).await.expect(204);
    assert_eq!(ana.messages().await, Vec::<Value>::new());
}

#[tokio::test]
async fn only_an_allowed_origin_or_the_hosted_page_is_answered() {
    let clinic = Clinic::open().await;
    let site = clinic.add_channel("web", json!({"title": "<b>Sol</b>"})).await;
    let from = |origin: &str| site.at("chat_url").with_header("origin", origin);
    for (method, path) in
        [("POST", "/sessions"), ("OPTIONS", "/messages"), ("GET", "/messages"), ("POST", "/files?filename=a.png")]
    {
        for origin in ["https://clinic.example.evil.example", "http://clinic.example", "null"] {
            let refused = from(origin).send(method, path, "").await;
            assert!(
                refused.status == 403 && !refused.headers.contains_key("access-control-allow-origin"),
                "{refused:?}"
            );
        }
        for origin in [SITE, &clinic.server.url()] {
            assert_eq!(from(origin).send(method, path, "").await.headers["access-control-allow-origin"], origin);
        }
    }
    let page = site.at("chat_url").get("").await;
    assert!(
        page.headers["content-security-policy"].to_str().unwrap().ends_with(&format!("frame-ancestors 'self' {SITE}"))
    );
    assert!(
        page.text.contains("&lt;b&gt;Sol")
            && !site.at("chat_url").get("/widget.js").await.text.contains(IDENTITY_SECRET)
    );
}

#[tokio::test]
async fn a_message_sent_again_with_its_id_is_stored_once_and_another_visitors_id_is_its_own() {
    let clinic = greeting(Clinic::with()).await;
    let site = clinic.add_channel("web", json!({})).await;
    for visitor in [site.guest().await, site.guest().await] {
        for _ in 0..2 {
            visitor.page.post("/messages", json!({"text": "Hola", "id": "1"})).await.expect(202);
        }
        visitor.idle().await;
        assert_eq!(column(&visitor.messages().await, "text"), ["Hola", GREETING]);
        for text in [" ".into(), "a".repeat(2001)] {
            assert_eq!(
                visitor.page.post("/messages", json!({"text": text})).await.expect(422)["errors"][0]["field"],
                "text"
            );
        }
    }
}

#[tokio::test]
async fn choices_and_files_go_both_ways() {
    let clinic = Clinic::open().await;
    let asset = crate::whatsapp::add_asset(&clinic, json!({})).await;
    let site = clinic.add_channel("web", json!({})).await;
    let ana = site.guest().await;
    clinic.model.will([
        calls("send_file", json!({"file": asset["name"]})),
        calls("offer_choices", json!({"text": "¿Cuál?", "choices": ["Limpieza", "Control"]})),
    ]);
    ana.asks("Precios").await;
    let shown = ana.messages().await;
    assert_eq!(
        (&shown[1]["rich"]["file"]["url"], &shown[2]["text"]),
        (&asset["url"], &json!("¿Cuál?\n\n1. Limpieza\n2. Control"))
    );
    assert_eq!(column(shown[2]["rich"]["choices"].items(), "label"), ["Limpieza", "Control"]);

    clinic.model.will([says("Ya la veo.")]);
    ana.page.send("POST", "/files?filename=muela.exe", PNG).await.expect(202);
    ana.idle().await;

    assert!(clinic.model.last_prompt().body.to_string().contains("data:image/png;base64,iVBOR"));
    let served = clinic.api.get(ana.list("transcript").await[3]["media"]["url"].text()).await;
    assert!(served.headers["content-type"] == "image/png" && served.text.ends_with("a picture"));
    ana.page.send("POST", "/files?filename=a.png", "<svg onload=alert(1)>").await.expect(422);
    ana.page.send("POST", "/files?filename=a.png", [PNG, &[0; 2 << 20]].concat()).await.expect(413);
}

#[tokio::test]
async fn a_channel_that_never_writes_first_promises_nothing_about_reminders() {
    let follow_up = json!({"followUp": {"after_minutes": 5, "text": "¿Seguís ahí?"}, "timezone": "UTC"});
    let clinic = greeting(Clinic::with().params(follow_up)).await;
    for kind in ["web", "messenger"] {
        let channel = clinic.add_channel(kind, json!({})).await;
        assert_eq!(channel.guest().await.asks("STOP").await.words, [GREETING]);
        assert!(!clinic.model.last_prompt().tools.contains(&"stop_messages".to_owned()));
        let first = json!({"contact": "+34 600 000 001", "text": "Hola"});
        clinic.api.post(&format!("/v1/agent-bindings/{}/messages", channel.binding_id), first).await.expect(422);
    }
    assert!(
        clinic.api.list("/v1/opt-outs").await.is_empty() && clinic.api.list("/v1/scheduled-messages").await.is_empty()
    );
}

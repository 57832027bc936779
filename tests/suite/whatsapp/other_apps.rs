//! What else writes on a number: an app that has the conversation, and the Business app by itself.

use super::*;

async fn standby(clinic: &Clinic, copies: Value) {
    clinic.webhook(envelope("standby", json!({"standby": copies}))).await.expect(200);
}

fn copy_of(customer: &Customer<'_>, text: &str) -> Value {
    let mut value = customer.text_message(text)["entry"][0]["changes"][0]["value"].take();
    json!({"contacts": value["contacts"].take(), "messages": value["messages"].take()})
}

async fn handover(clinic: &Clinic, customer: &Customer<'_>, kind: &str) {
    let value = json!({
        "sender": {"phone_number": customer.phone}, "recipient": {"phone_number_id": PHONE_NUMBER_ID}, "type": kind,
        "timestamp": clinic.server.now().to_string(), kind: {"previous_owner_role": "ai_agent"},
    });
    let entry = json!({"id": ACCOUNT_ID, "changes": [{"field": "messaging_handovers", "value": value}]});
    clinic.webhook(json!({"object": "whatsapp_business_account", "entry": [entry]})).await.expect(200);
}

#[tokio::test]
async fn copies_get_a_transcript_and_no_reply_until_the_conversation_is_passed_on() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    let sent = json!({"to": ana.phone, "type": "text", "text": {"body": "Soy el asistente de Meta."}});
    standby(&clinic, copy_of(&ana, "Hola")).await;
    standby(
        &clinic,
        json!({"message_echoes": [{"id": unique("wamid.e"), "timestamp": clinic.server.now(), "message": sent}]}),
    )
    .await;
    standby(&clinic, copy_of(&ana, "Quiero un turno")).await;
    assert_eq!(ana.replies_once_idle().await, NOTHING);
    assert_eq!(column(&ana.transcript().await, "kind"), ["text", "automatic", "text"]);

    handover(&clinic, &ana, "control_passed").await;

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert!(["asistente de Meta", "Quiero un turno"].iter().all(|said| clinic.model.last_prompt().mentions(said)));
}

#[tokio::test]
async fn a_copy_is_screened_and_a_message_that_comes_both_ways_is_answered_once() {
    let clinic = greeting(Clinic::with()).await;
    let [urgent, stops, both] = &crowd(&clinic, 3)[..] else { unreachable!() };
    let message = copy_of(both, "Hola");
    for copies in [copy_of(urgent, "No puedo respirar"), copy_of(stops, "STOP"), message.clone(), message.clone()] {
        standby(&clinic, copies).await;
    }
    clinic.webhook(envelope("messages", message)).await.expect(200);

    assert_muted(urgent, "handoff", Some("urgency"), true).await;
    assert!(stops.thread().await["opt_out"].is_object());
    assert_eq!((both.replies_once_idle().await, both.entries("CUSTOMER").await.len()), (vec![GREETING.into()], 1));
}

#[tokio::test]
async fn a_reply_under_way_is_dropped_when_another_app_takes_the_conversation() {
    let (clinic, gate) = (greeting(Clinic::with()).await, Gate::new());
    let ana = clinic.ana();
    clinic.model.will([says("Nunca").after(&gate)]);
    ana.writes("Hola").await;
    gate.reached().await;
    handover(&clinic, &ana, "control_taken").await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, NOTHING);
    assert_eq!(ana.asks("Volví").await, [GREETING]);
}

#[tokio::test]
async fn a_pin_a_kept_message_a_vote_and_a_reaction_are_silent() {
    let clinic = Clinic::open().await;
    let unsupported =
        |kind: &str| json!({"type": "unsupported", "unsupported": {"type": kind}, "errors": [{"code": 131051}]});
    for kind in ["pin", "keep_in_chat", "poll_update", "reaction"] {
        clinic.ana().sends(unsupported(kind)).await;
    }
    assert_eq!(clinic.ana().replies_once_idle().await, NOTHING);
    assert_eq!(column(&clinic.ana().transcript().await, "kind"), ["silent"; 4]);
    clinic.ana().sends(unsupported("poll_creation")).await;
    assert_eq!(clinic.ana().replies_once_idle().await, [notice("unreadable")]);
}

#[tokio::test]
async fn the_apps_own_greeting_mutes_nothing_and_a_person_still_does() {
    let clinic = greeting(Clinic::with()).await;
    let own_words =
        "Somos Sonrisas, en pleno centro. Contanos tu nombre y qué tratamiento buscás, así te orientamos mejor.";
    let cases = [
        ("Gracias por comunicarte con Sonrisas. Por favor, haznos saber cómo podemos ayudarte.", 6, false),
        ("Thank you for your message. We're unavailable right now, but will respond as soon as possible.", 1, false),
        (own_words, 2, false),
        ("Mensagem automática: voltamos segunda.", 900, false),
        ("Hola, soy Marta", 3, true),
        (own_words, 40, true),
        ("Gracias por tu mensaje, ya te busco un turno", 300, true),
    ];
    for (customer, (text, after, is_a_person)) in crowd(&clinic, cases.len()).iter().zip(cases) {
        let at = |seconds: i64| (clinic.server.now() - 1000 + seconds).to_string();
        let [asked_at, echoed_at] = [0, after].map(at);
        customer.sends(json!({"type": "text", "text": {"body": "Hola"}, "timestamp": asked_at})).await;
        let echo = json!({"to": customer.phone, "id": unique("wamid.echo"), "timestamp": echoed_at, "type": "text", "text": {"body": text}});
        clinic.webhook(envelope("smb_message_echoes", json!({"message_echoes": [echo]}))).await.expect(200);

        assert_eq!(customer.thread().await["muted_reason"].is_string(), is_a_person, "{text}");
        assert_eq!(customer.entries("HUMAN_COEXISTENCE").await[0]["kind"] == "text", is_a_person);
    }
    assert_eq!(clinic.api.get(&clinic.number_path()).await.expect(200)["on_business_app"], true);
}

#[tokio::test]
async fn a_short_greeting_mutes_for_two_minutes_unless_a_person_writes_again() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    clinic.set_params(json!({"debounceMs": 10_000})).await;
    let customers = crowd(&clinic, 2);
    for (customer, texts) in customers.iter().zip([&["Holaa, ya te atendemos"][..], &["Hola", "Soy Marta, decime"]]) {
        let at = clinic.server.now().to_string();
        customer.sends(json!({"type": "text", "text": {"body": "Hola"}, "timestamp": at})).await;
        for text in texts {
            let echo = json!({"to": customer.phone, "id": unique("wamid.echo"), "timestamp": at, "type": "text", "text": {"body": text}});
            clinic.webhook(envelope("smb_message_echoes", json!({"message_echoes": [echo]}))).await.expect(200);
        }
        assert_eq!(customer.thread().await["muted_reason"], "human_detected");
    }

    clinic.server.advance(180).await;

    until("the agent's answer", async || customers[0].received().len() == 1).await;
    assert_eq!(customers[0].thread().await["needs_attention"], false);
    assert_eq!(customers[1].thread().await["muted_reason"], "human_detected");
}

#[tokio::test]
async fn an_echo_that_comes_first_is_a_persons_unless_the_message_that_it_greets_follows() {
    let clinic = greeting(Clinic::with()).await;
    for (customer, (asked_after, is_a_person)) in crowd(&clinic, 2).iter().zip([(60, true), (-1, false)]) {
        let (now, body) = (clinic.server.now() - 100, "Hola Ana. Mañana estamos cerrados, ¿te paso al jueves?");
        let echo = json!({"to": customer.phone, "id": unique("wamid.echo"), "timestamp": now.to_string(), "type": "text", "text": {"body": body}});
        clinic.webhook(envelope("smb_message_echoes", json!({"message_echoes": [echo]}))).await.expect(200);
        customer
            .sends(json!({"type": "text", "text": {"body": "Hola"}, "timestamp": (now + asked_after).to_string()}))
            .await;

        assert_eq!(customer.replies_once_idle().await.is_empty(), is_a_person);
    }
}

//! What holds on a call, whichever way it comes.

use super::*;

#[tokio::test]
async fn a_reply_is_spoken_without_markup_and_a_long_one_is_asked_for_again() {
    for kind in CALLS {
        let clinic = Clinic::open().await;
        let line = clinic.add_channel(kind, json!({})).await;
        let caller = line.guest().await;
        clinic.model.will([says(
            "## Servicios 😀\n\n- **Limpieza**\n- [Control](https://a.example/c)\n\nMás en https://a.example/x.",
        )]);
        let spoken = "Servicios. Limpieza. Control. Más online.";
        assert_eq!(said(caller.asks("¿Qué hacen?").await), only(spoken, Then::Listen));
        assert_eq!(caller.list("transcript").await[1]["text"], spoken);
        let prompt = clinic.model.last_prompt();
        assert!(prompt.system.contains("phone call") && !prompt.mentions("The platform's own prompt."));
        assert_eq!(prompt.tools, ["find_slots", "book_visit", "escalate_to_human", "end_call", "ask_staff"]);

        clinic.model.will([says(&"Hacemos muchas cosas. ".repeat(30)), says("De todo.")]);
        assert_eq!(said(caller.asks("¿Y qué más?").await), only("De todo.", Then::Listen));
    }
}

#[tokio::test]
async fn a_tools_announcement_is_the_filler_and_one_with_no_words_gets_some() {
    for kind in CALLS {
        let clinic = Clinic::open().await;
        clinic.set_behavior("find_slots", json!({"announce": "Miro la **agenda**."})).await;
        clinic.set_behavior("book_visit", json!({"announce": "⏳"})).await;
        let line = clinic.add_channel(kind, json!({})).await;
        let caller = line.guest().await;
        clinic.model.will([calls("find_slots", json!({})), books(), says(BOOKED)]);

        assert_eq!(said(caller.asks("El martes a las 10").await).0, ["Miro la agenda.", BOOKED]);
        let transcript = caller.list("transcript").await;
        assert_eq!(column(&transcript[1..], "text"), ["Miro la agenda.", &notice("filler"), BOOKED]);
        assert_eq!(column(&transcript[1..], "kind"), ["filler", "filler", "text"]);
    }
}

#[tokio::test]
async fn the_agent_hangs_up_but_not_on_a_false_claim_or_before_it_knows_a_result() {
    for kind in CALLS {
        let clinic = Clinic::open().await;
        let line = clinic.add_channel(kind, json!({})).await;
        let caller = line.guest().await;
        clinic.model.will([calls("end_call", json!({"text": BOOKED})), says("¿Para qué día?")]);
        assert_eq!(said(caller.asks("Un turno, gracias").await), only("¿Para qué día?", Then::Listen));

        clinic.model.will([
            books().and_calls("end_call", json!({"text": "Adiós."})),
            calls("end_call", json!({"text": BOOKED})),
        ]);
        assert_eq!(said(caller.asks("El martes a las 10").await), only(BOOKED, Then::HangUp));

        clinic.model.will([calls("end_call", json!({}))]);
        assert_eq!(said(line.guest().await.asks("Me equivoqué").await), only(&notice("goodbye"), Then::HangUp));
    }
}

#[tokio::test]
async fn a_muted_call_is_never_silence() {
    for kind in CALLS {
        let clinic = greeting(Clinic::with()).await;
        let line = clinic.add_channel(kind, json!({})).await;
        let (muted, failed, alone) = (line.guest().await, line.guest().await, line.guest().await);
        muted.asks("Hola").await;
        muted.action("mute", json!({})).await.ok();
        assert_eq!(said(muted.asks("¿Hola?").await), only(&notice("transfer"), to_the_desk()));
        clinic.model.will([fails(400)]);
        assert_eq!(said(failed.asks("Hola").await), only(&notice("transfer"), to_the_desk()));

        line.set(json!({"transfer_to": null})).await.expect(200);
        clinic.model.will([calls("escalate_to_human", json!({"message": "Te paso con una persona del equipo."}))]);
        let (words, then) = said(alone.asks("Con una persona").await);
        assert_eq!((words.last(), then), (Some(&notice("call_back")), Then::Listen));
        assert_eq!(said(alone.asks("Soy Ana").await), only(&notice("call_back"), Then::Listen));
        for words in [crate::desk::EMERGENCY, "¿Me escucha?"] {
            assert_eq!(said(alone.asks(words).await), only(&notice("urgency"), Then::Listen));
        }
        assert!(column(&alone.list("transcript").await, "text").contains(&"Soy Ana"));

        clinic.api.delete(&format!("/v1/agent-bindings/{}", line.binding_id)).await.expect(204);
        let unbound = line.guest().await;
        assert!(said(unbound.asks("Hola, buenas tardes").await).0[0].starts_with("Ahora no puedo pasarle"));
        assert_eq!(unbound.thread().await["attention_reason"], "no_binding");
    }
}

#[tokio::test]
async fn a_turn_that_is_to_fail_in_silence_still_says_something() {
    let clinic = Clinic::with().params(json!({"catchAllAction": "ignore"})).open().await;
    let line = clinic.add_channel("voice", json!({})).await;
    clinic.model.will([fails(400)]);
    assert_eq!(said(line.guest().await.asks("Hola").await), only(&notice("fallback"), Then::Listen));
}

#[tokio::test]
async fn a_closed_business_takes_a_message_and_puts_only_an_emergency_through() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let hours = json!({"timezone": "UTC", "hours": {"weekly": {"tue": ["09:00-13:00"]}}});
    let clinic = Clinic::with().server(server).params(hours).open().await;
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    clinic.model.will([hands_off()]);

    let (words, then) = said(caller.asks("Quiero hablar con una persona").await);

    assert!(
        words[0].starts_with(&notice("call_back")) && words[0].contains("mañana a las 09:00") && then == Then::Listen,
        "{words:?}"
    );
    assert!(clinic.model.last_prompt().mentions("cannot be put through"));
    assert_eq!(said(caller.asks("Soy Ana").await).1, Then::Listen);
    assert_eq!(said(caller.asks(crate::desk::EMERGENCY).await), only(&notice("urgency"), to_the_desk()));
}

#[tokio::test]
async fn staff_cannot_write_to_a_call_and_their_answer_asks_them_to_call_back() {
    let clinic = Clinic::open().await;
    let line = clinic.add_channel("voice", json!({})).await;
    let caller = line.guest().await;
    clinic.model.will([calls("ask_staff", json!({"question": "¿Hay cochera?"})), says("Lo consulto.")]);
    caller.asks("¿Hay cochera?").await;

    assert!(
        caller.action("messages", json!({"text": "Sí"})).await.expect(422)["detail"].text().contains("call them back")
    );
    let thread = caller.action("answer", json!({"text": "En el subsuelo"})).await.expect(200);

    assert_eq!((&thread["attention_reasons"], &thread["busy"]), (&json!(["window_closed"]), &json!(false)));
    clinic.model.will([says("Hay cochera en el subsuelo.")]);
    caller.asks("¿Ya sabe algo?").await;
    assert!(clinic.model.last_prompt().mentions("En el subsuelo"));
}

#[tokio::test]
async fn twilio_greets_asks_after_silence_and_takes_a_message_when_nobody_picks_up() {
    let clinic = Clinic::open().await;
    let line = clinic.add_channel("twilio_voice", json!({"greeting": "Clínica Sol & Luna"})).await;
    let (quiet, caller) = (line.guest().await, line.guest().await);
    for (words, then) in [
        ("Clínica Sol & Luna".into(), Then::Listen),
        (notice("still_there"), Then::Listen),
        (notice("still_there"), Then::Listen),
        (notice("goodbye"), Then::HangUp),
    ] {
        assert_eq!(said(quiet.follows_twiml(&[]).await), only(&words, then));
    }
    assert!(line.threads().await.is_empty());

    clinic.model.will([hands_off()]);
    caller.asks("Con una persona").await;
    assert_eq!(
        said(caller.follows_twiml(&[("DialCallStatus", "no-answer")]).await),
        only(&notice("call_back"), Then::Listen)
    );
    assert_eq!(said(caller.follows_twiml(&[("Digits", "600000001")]).await), only(&notice("call_back"), Then::Listen));
    assert!(column(&caller.list("transcript").await, "text").contains(&"600000001"));
}

#[tokio::test]
async fn twilio_repeating_a_request_or_sending_one_after_the_call_books_nothing_more() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"repeatable": true})).await;
    let line = clinic.add_channel("twilio_voice", json!({})).await;
    let (caller, words) = (line.guest().await, [("SpeechResult", "El martes a las 10")]);
    clinic.model.will([books(), says(BOOKED)]);

    caller.posts_form(&words).await.expect(200);
    assert_eq!(said(caller.follows_twiml(&words).await), only(BOOKED, Then::Listen));
    caller.follows_twiml(&[("SpeechResult", "Y otro"), ("CallStatus", "completed")]).await;

    assert_eq!((bookings(&clinic).len(), caller.list("transcript").await.len()), (1, 2));
    line.set(json!({"auth_token": "another"})).await.expect(200);
    line.guest().await.posts_form(&words).await.expect(401);
    assert!(clinic.api.get(&line.path()).await.expect(200)["last_webhook_refused_at"].is_string());
}

#[tokio::test]
async fn a_host_that_stops_work_at_the_response_holds_calls_and_chats_too() {
    let server = Launch::default().variable("turn_mode", "inline").without_tick().start().await;
    let clinic = Clinic::with().server(server).open().await;
    clinic.set_behavior("book_visit", json!({"announce": "Lo anoto."})).await;
    for kind in ["voice", "twilio_voice", "web"] {
        let channel = clinic.add_channel(kind, json!({})).await;
        clinic.model.will([books(), says(BOOKED)]);
        assert_eq!(said(channel.guest().await.asks("El martes a las 10").await).0.last().unwrap(), BOOKED);
    }
}

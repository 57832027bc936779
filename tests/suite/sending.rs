//! What goes out to WhatsApp, and what becomes of it.

use recado_tests::*;

use crate::script::*;

async fn status(customer: &Customer<'_>) -> Value {
    customer.entries("AUTO_AGENT_PLATFORM").await[0]["status"].take()
}

#[tokio::test]
async fn markdown_becomes_whatsapp_formatting() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("## Precios\n\n**Corte**: ver [lista](https://shop.example/a_b_c)")]);

    assert_eq!(clinic.ana().asks("¿Precios?").await, ["*Precios*\n\n*Corte*: ver lista: https://shop.example/a_b_c"]);
}

#[tokio::test]
async fn a_long_reply_is_split_in_order_and_counts_as_one() {
    let clinic = greeting(Clinic::with().params(json!({"capConversacion": 2}))).await;
    let words: Vec<String> = (0..900).map(|n| format!("año😀{n:05}")).collect();
    clinic.model.will([says(&words.join(" "))]);
    clinic.cloud.will([Fate::Taken, Fate::Refused(131016)]);

    let parts = clinic.ana().asks("Contame todo").await;

    assert!(parts.len() >= 3);
    assert_eq!(parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>(), words);
    assert_eq!(clinic.ana().asks("Gracias").await[0], GREETING);
}

#[tokio::test]
async fn a_message_is_marked_read_with_typing_only_when_a_reply_will_follow() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    let id = ana.writes("Hola").await;
    let receipt = eventually("a read receipt", async || clinic.cloud.read_receipts().pop()).await;
    assert_eq!((&receipt["message_id"], &receipt["typing_indicator"]), (&json!(id), &json!({"type": "text"})));

    ana.idle().await;
    mute(&ana).await;
    ana.asks("¿Hola?").await;
    assert_eq!(clinic.cloud.read_receipts().len(), 1);
}

#[tokio::test]
async fn an_announcement_goes_out_while_the_tool_is_still_running() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"announce": "Un momento…"})).await;
    let gate = Gate::new();
    clinic.erp.on("POST /bookings", Answer::ok(json!({"id": "B-1"})).after(&gate));
    clinic.model.will([books(), says(BOOKED)]);
    let ana = clinic.ana();

    ana.writes("El martes a las 10").await;
    assert_eq!(ana.receives(1).await, ["Un momento…"]);
    gate.open();
    assert_eq!(ana.replies_once_idle().await, ["Un momento…", BOOKED]);
}

#[tokio::test]
async fn a_status_never_goes_back() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    let sent = ana.received().remove(0);

    for (reported, shown) in
        [("delivered", "delivered"), ("sent", "delivered"), ("read", "read"), ("delivered", "read")]
    {
        clinic.report(&sent, reported).await;
        assert_eq!(status(&ana).await, shown, "after {reported}");
    }
    clinic.report_failure(&sent, 131026).await;
    assert_eq!(status(&ana).await, "read");
}

#[tokio::test]
async fn a_status_that_beats_the_answer_to_the_send_is_kept() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.cloud.will([Fate::Held(gate.clone())]);
    ana.writes("Hola").await;
    gate.reached().await;
    assert_eq!(status(&ana).await, "sending");

    clinic.report(&ana.received()[0], "delivered").await;
    gate.open();

    assert_eq!(ana.asks("¿Y?").await, [GREETING]);
    assert_eq!(status(&ana).await, "delivered");
}

#[tokio::test]
async fn a_failure_reported_after_the_send_is_flagged_once() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;

    clinic.report_failure(&ana.received()[0], 131047).await;
    clinic.report_failure(&ana.received()[0], 131047).await;

    assert_eq!(status(&ana).await, "failed");
    assert_eq!(ana.thread().await["needs_attention"], true);
    assert_eq!(ana.events("message.failed").await.len(), 1);
}

fn refusal(code: u32) -> Answer {
    Answer::json(400, json!({"error": {"code": code}}))
}

/// Ana's reply is refused for now, yet WhatsApp keeps that attempt and can report on it. The second has this fate.
async fn retried(second: Fate) -> (Clinic, Sent) {
    let clinic = greeting(Clinic::with()).await;
    clinic.cloud.will([Fate::TakenBut(refusal(131016)), second]);
    clinic.ana().writes("Hola").await;
    until("the second attempt", async || clinic.cloud.attempts().len() == 2).await;
    let first = clinic.ana().received().remove(0);
    (clinic, first)
}

async fn assert_sent_by_the_second_attempt(clinic: &Clinic) {
    let ana = clinic.ana();
    ana.idle().await;
    assert_eq!((clinic.cloud.attempts().len(), status(&ana).await), (2, json!("sent")));
    assert_eq!(ana.thread().await["needs_attention"], false);
}

#[tokio::test]
async fn a_late_failure_of_an_earlier_attempt_does_not_undo_the_one_that_was_accepted() {
    for code in [131016, 131026] {
        let (clinic, first) = retried(Fate::Taken).await;
        let ana = clinic.ana();
        ana.idle().await;

        clinic.report_failure(&first, code).await;

        assert_sent_by_the_second_attempt(&clinic).await;
        clinic.report_failure(&ana.received()[1], 131026).await;
        assert_eq!(status(&ana).await, "failed", "a failure of the last attempt still counts");
    }
}

#[tokio::test]
async fn a_late_failure_of_an_earlier_attempt_does_not_disturb_the_one_in_flight() {
    for code in [131016, 131026] {
        let gate = Gate::new();
        let (clinic, first) = retried(Fate::Held(gate.clone())).await;

        clinic.report_failure(&first, code).await;

        assert_eq!(status(&clinic.ana()).await, "sending", "{code}");
        gate.open();
        assert_sent_by_the_second_attempt(&clinic).await;
    }
}

#[tokio::test]
async fn a_late_sent_for_an_earlier_attempt_does_not_pass_for_the_one_in_flight() {
    let gate = Gate::new();
    let (clinic, first) = retried(Fate::Lost(refusal(131016).after(&gate))).await;

    clinic.report(&first, "sent").await;

    assert_eq!(status(&clinic.ana()).await, "sending");
    gate.open();
    clinic.ana().idle().await;
    assert_eq!((clinic.cloud.attempts().len(), status(&clinic.ana()).await), (3, json!("sent")));
}

#[tokio::test]
async fn a_passing_refusal_is_retried() {
    futures::future::join_all([4, 80007, 130429, 131056, 2, 131016, 131000].map(async |code| {
        let clinic = greeting(Clinic::with()).await;
        clinic.cloud.will([Fate::Refused(code)]);

        assert_eq!(clinic.ana().asks("Hola").await, [GREETING], "{code}");
        assert_eq!((clinic.cloud.attempts().len(), clinic.model.call_count()), (2, 1), "{code}");
        assert_eq!(clinic.ana().thread().await["needs_attention"], false, "{code}");
    }))
    .await;
}

#[tokio::test]
async fn a_final_refusal_fails_visibly_and_does_not_block_the_next_reply() {
    let clinic = greeting(Clinic::with()).await;
    let codes = [131047, 131026, 131049, 100, 132001, 130497, 131048, 987_654];
    for (customer, code) in crowd(&clinic, codes.len()).iter().zip(codes) {
        clinic.cloud.will([Fate::Refused(code)]);

        assert_eq!(customer.asks("Hola").await, NOTHING, "{code}");
        assert_eq!(status(customer).await, "failed", "{code}");
        assert_eq!(customer.thread().await["needs_attention"], true, "{code}");
        assert!(customer.events("message.failed").await[0].to_string().contains(&code.to_string()));
        assert_eq!(customer.asks("¿Hola?").await, [GREETING], "{code}");
    }
}

#[tokio::test]
async fn a_test_numbers_allow_list_is_tried_with_the_other_spelling() {
    let clinic = greeting(Clinic::with()).await;
    clinic.cloud.will([Fate::Refused(131030)]);
    clinic.ana().asks("Hola").await;

    assert_eq!(clinic.customer("+54 11 5555-0100").replies(), [GREETING]);
}

async fn renew_token(clinic: &Clinic) {
    let path = format!("/v1/phone-numbers/{}", clinic.number_id);
    let config = clinic.api.get(&path).await.expect(200)["config"].take();
    let config = merged(config, json!({"access_token": "EAAG-renewed-token"}));
    clinic.api.patch(&path, json!({"config": config})).await.expect(200);
}

#[tokio::test]
async fn an_expired_token_holds_the_reply_until_it_is_replaced() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    clinic.cloud.require_token("EAAG-renewed-token");
    ana.writes("Hola").await;
    until("the thread to be flagged", async || ana.thread().await["needs_attention"] == true).await;
    assert_eq!(status(&ana).await, "sending");

    renew_token(&clinic).await;

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
}

#[tokio::test]
async fn a_send_of_unknown_outcome_is_reconciled_by_its_status_and_never_repeated() {
    let clinic = greeting(Clinic::with()).await;
    for (customer, answer) in crowd(&clinic, 2).iter().zip([Answer::cut(), Answer::bytes(502, "text/html", "<h1>")]) {
        clinic.cloud.will([Fate::TakenBut(answer)]);
        assert_eq!(customer.asks("Hola").await, [GREETING]);
        assert_eq!(status(customer).await, "unknown");
        assert_eq!(customer.asks("Otra cosa").await, [GREETING]);

        clinic.report(&customer.received()[0], "delivered").await;

        assert_eq!(status(customer).await, "delivered");
        assert_eq!(customer.thread().await["needs_attention"], false);
    }
    assert_eq!(clinic.cloud.attempts().len(), 4);
}

#[tokio::test]
async fn a_send_that_times_out_and_is_never_reconciled_flags_the_thread() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    clinic.cloud.will([Fate::Lost(Answer::never())]);
    ana.writes("Hola").await;

    until("the thread to be flagged", async || ana.thread().await["needs_attention"] == true).await;
    assert_eq!(status(&ana).await, "unknown");
    assert_eq!(clinic.cloud.attempts().len(), 1);
}

#[tokio::test]
async fn outside_the_window_the_business_needs_a_template() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let ana = clinic.ana();
    let text = json!({"contact": "+54 9 11 5555-0100", "text": "Te esperamos mañana"});
    assert!(clinic.writes_first(text.clone()).await.expect(422).to_string().contains("template"));
    ana.asks("Hola").await;

    clinic.server.advance(23 * HOUR).await;
    clinic.writes_first(text.clone()).await.ok();
    assert_eq!(ana.replies_once_idle().await, [GREETING, "Te esperamos mañana"]);

    clinic.server.advance(2 * HOUR).await;
    assert!(clinic.writes_first(text.clone()).await.expect(422).to_string().contains("template"));
    ana.action("messages", json!({"text": "Soy Marta"})).await.expect(422);
    let components = json!([{"type": "body", "parameters": [{"type": "text", "text": "jueves 17:00"}]}]);
    let template = json!({"name": "reminder", "language": {"code": "es"}, "components": components});
    clinic.writes_first(json!({"contact": ana.phone, "template": template})).await.ok();
    ana.idle().await;
    assert_eq!(ana.received()[2].body["template"], template);
    clinic.writes_first(text).await.expect(422);

    assert_eq!(ana.asks("Sí, voy").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("jueves 17:00"));
    assert_eq!(ana.entries("BUSINESS_API").await.len(), 2);
}

/// Mutes in one of the three ways that withdraw replies. Returns what the customer should get instead.
async fn take_over(customer: &Customer<'_>, way: usize) -> Vec<String> {
    match way {
        0 => mute(customer).await,
        1 => customer.hears_from_staff("Soy Marta").await,
        _ => _ = customer.writes("No puedo respirar").await,
    }
    Vec::from_iter((way > 1).then(|| notice("urgency")))
}

#[tokio::test]
async fn a_mute_withdraws_the_reply_that_waits_in_the_outbox() {
    for way in 0..3 {
        let clinic = greeting(Clinic::with()).await;
        let ana = clinic.ana();
        clinic.cloud.require_token("EAAG-renewed-token");
        ana.writes("Hola").await;
        until("the send to be held", async || ana.thread().await["needs_attention"] == true).await;

        let instead = take_over(&ana, way).await;
        renew_token(&clinic).await;

        assert_eq!(ana.replies_once_idle().await, instead);
        assert!(ana.transcript().await[1]["error"].text().starts_with("withdrawn"));
    }
}

#[tokio::test]
async fn a_reply_refused_after_a_mute_is_not_tried_again() {
    let clinic = greeting(Clinic::with()).await;
    for (way, customer) in crowd(&clinic, 3).iter().enumerate() {
        let gate = Gate::new();
        clinic.cloud.will([Fate::Lost(refusal(131016).after(&gate))]);
        customer.writes("Hola").await;
        gate.reached().await;

        let instead = take_over(customer, way).await;
        gate.open();

        assert_eq!(customer.replies_once_idle().await, instead);
        assert_eq!(status(customer).await, "failed");
    }
}

#[tokio::test]
async fn a_send_still_refused_after_three_minutes_flags_the_thread_until_it_goes_out() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    // The third refusal earns a wait long enough to restart in.
    clinic
        .cloud
        .will([131016, 131016, 131056, 131016].map(Fate::Refused).into_iter().chain([Fate::Held(gate.clone())]));
    ana.writes("Hola").await;
    until("the third refusal", async || json!(ana.transcript().await).to_string().contains("131056: ")).await;
    assert_eq!(ana.thread().await["needs_attention"], false);

    clinic.server.advance(4 * 60).await;

    until("the flag", async || ana.thread().await["attention_reason"] == "send_delayed").await;
    gate.open();
    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(ana.thread().await["needs_attention"], false);
}

#[tokio::test]
async fn a_question_behind_a_held_number_is_flagged_and_answered_later() {
    let clinic = greeting(Clinic::with()).await;
    clinic.cloud.require_token("EAAG-renewed-token");
    let customers = crowd(&clinic, 2);
    for (customer, reason) in customers.iter().zip(["send_failed", "unanswered"]) {
        customer.writes("Hola").await;
        until(reason, async || customer.thread().await["attention_reason"] == reason).await;
    }
    assert_eq!(clinic.model.call_count(), 1);

    renew_token(&clinic).await;

    assert_eq!(customers[1].replies_once_idle().await, [GREETING]);
    assert_eq!(customers[1].thread().await["needs_attention"], false);
}

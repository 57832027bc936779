use super::*;

async fn on_monday(params: Value) -> Option<Clinic> {
    Some(greeting(Clinic::with().server(Server::at(MONDAY_NOON).await?).params(params)).await)
}

#[tokio::test]
async fn a_message_on_a_muted_thread_waits_until_somebody_answers() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();
    ana.hears_from_staff("Soy Marta").await;

    for _ in 0..2 {
        ana.asks("¿Sigue ahí?").await;
        assert_eq!(reasons(&ana).await, json!(["waiting"]));
        staff_reply(&ana, "Sí").await;
        assert_eq!(reasons(&ana).await, json!([]));
    }
    ana.sends(json!({"type": "reaction", "reaction": {"message_id": "wamid.1", "emoji": "👍"}})).await;
    assert_eq!(reasons(&ana).await, json!([]));
}

#[tokio::test]
async fn a_mute_that_stops_a_reply_leaves_the_customer_flagged_and_answerable() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, bruno, gate) = (clinic.ana(), clinic.customer("+34 600 000 001"), Gate::new());
    clinic.model.will([says("Nunca llega").after(&gate)]);
    ana.writes("Hola").await;
    gate.reached().await;
    mute(&ana).await;
    gate.open();
    clinic.cloud.will(vec![Fate::Refused(131056); 9]);
    bruno.writes("Hola").await;
    until("a refusal", async || !clinic.cloud.attempts().is_empty()).await;
    mute(&bruno).await;

    for customer in [&ana, &bruno] {
        customer.idle().await;
        let thread = customer.thread().await;
        assert_eq!((&thread["attention_reasons"], &thread["awaits_answer"]), (&json!(["waiting"]), &json!(true)));
    }
}

#[tokio::test]
async fn an_answered_hand_off_ends_a_day_after_staffs_last_message_and_no_other_does() {
    let Some(clinic) = on_monday(json!({})).await else { return };
    let [answered, unanswered, urgent] = &crowd(&clinic, 3)[..] else { unreachable!() };
    hand_off(&clinic, answered).await;
    hand_off(&clinic, unanswered).await;
    urgent.asks(EMERGENCY).await;
    staff_reply(urgent, "Ya lo llamamos").await;
    staff_reply(answered, "Soy Marta").await;
    clinic.server.advance(10 * HOUR).await;
    answered.hears_from_staff("Ya está resuelto").await;
    assert!((seconds(&answered.thread().await["muted_until"]) - clinic.server.now() - DAY).abs() < 600);

    clinic.server.advance(90 * DAY).await;

    assert_eq!(answered.asks("Cancelar").await, [GREETING]);
    assert_eq!(
        answered.events("thread.auto_unmuted").await,
        [json!({"previous_muted_reason": "handoff", "cause": "handed_back"})]
    );
    assert_eq!(reasons(answered).await, json!([]));
    for customer in [unanswered, urgent] {
        assert_eq!(customer.asks("Cancelar").await, NOTHING);
        assert!(is_flagged(customer, "waiting").await);
    }
}

#[tokio::test]
async fn what_is_unanswered_at_the_hand_back_is_answered_if_the_window_allows() {
    let Some(clinic) = on_monday(json!({"handbackHours": 30})).await else { return };
    let [recent, stale] = &crowd(&clinic, 2)[..] else { unreachable!() };
    for customer in [recent, stale] {
        hand_off(&clinic, customer).await;
        staff_reply(customer, "Soy Marta").await;
    }
    stale.asks("¿Abren el sábado?").await;
    clinic.server.advance(20 * HOUR).await;
    recent.asks("¿Abren el domingo?").await;

    clinic.server.advance(11 * HOUR).await;

    assert_eq!(recent.receives(3).await[2], GREETING);
    let shown =
        Vec::from_iter(clinic.model.last_prompt().messages.iter().map(|said| said.text().to_owned())).join("\n");
    assert!(
        ["Soy Marta", "dealt with", "¿Abren el domingo?"].map(|text| shown.find(text).unwrap()).is_sorted(),
        "{shown}"
    );
    recent.idle().await;
    assert_eq!(reasons(recent).await, json!([]));
    until("the flag", async || is_flagged(stale, "window_closed").await).await;
    assert_eq!(stale.replies().len(), 2);
}

#[tokio::test]
async fn with_no_hand_back_it_stays_muted_until_the_binding_has_one() {
    let Some(clinic) = on_monday(json!({"handbackHours": 0})).await else { return };
    let ana = clinic.ana();
    hand_off(&clinic, &ana).await;
    staff_reply(&ana, "Soy Marta").await;
    clinic.server.advance(2 * HOUR).await;
    assert_eq!((ana.asks("Hola").await.len(), ana.thread().await["muted_until"].take()), (0, Value::Null));

    clinic.set_params(json!({"handbackHours": 1})).await;

    assert_eq!(ana.asks("Cancelar").await, [GREETING]);
    assert_active(&ana).await;
}

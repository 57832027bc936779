//! The three history resets, erasure and retention.

use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn a_manual_reset_clears_the_history_and_keeps_the_transcript_and_the_mute() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, (key_id, desk)) = (clinic.ana(), issue_key(&clinic, "inbox").await);
    ana.asks("Tema viejo").await;
    mute(&ana).await;
    let count = history(&ana).await.len();

    let path = format!("{}/reset-messages", ana.thread_path().await);
    let thread = desk.post(&path, json!({"reason": "empezar de cero"})).await.expect(200);

    assert_eq!((&thread["messages"], &thread["muted_reason"]), (&json!([]), &json!("manual")));
    let event = json!({"previous_message_count": count, "reset_by_user_id": key_id, "reason": "empezar de cero"});
    assert_eq!(ana.events("thread.messages_reset").await, [event]);
    assert_eq!(column(&ana.transcript().await, "text"), ["Tema viejo", GREETING]);
    reactivate(&ana).await;
    ana.asks("Tema nuevo").await;
    assert!(!clinic.model.last_prompt().mentions("Tema viejo"));
}

#[tokio::test]
async fn a_reset_in_mid_turn_is_not_undone_and_the_message_is_still_answered() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    ana.asks("Tema viejo").await;
    clinic.model.will([says("Borrador viejo").after(&gate)]);
    ana.writes("Tema nuevo").await;
    gate.reached().await;

    ana.action("reset-messages", json!({"reason": "test"})).await.ok();
    gate.open();

    assert_eq!(ana.replies_once_idle().await, [GREETING, GREETING]);
    let kept = json!(history(&ana).await).to_string();
    assert!(kept.contains("Tema nuevo") && !kept.contains("viejo"), "{kept}");
}

#[tokio::test]
async fn a_milestone_clears_the_history_and_starts_a_new_conversation() {
    let clinic = greeting(Clinic::with().params(json!({"capConversacion": 2}))).await;
    clinic.set_behavior("book_visit", json!({"terminates_thread": true})).await;
    let ana = clinic.ana();
    clinic.erp.once("POST /bookings", Answer::status(409));
    clinic.model.will([books(), says("Ese horario está ocupado."), books(), says(BOOKED)]);
    ana.asks("El martes a las 10").await;
    assert_eq!(history(&ana).await.len(), 4);

    assert_eq!(ana.asks("Probá de nuevo").await, [BOOKED]);

    assert!(history(&ana).await.is_empty());
    let event = json!({"milestone_tool": "book_visit", "previous_message_count": 8});
    assert_eq!(ana.events("thread.messages_auto_reset").await, [event]);
    assert_eq!(ana.asks("Otra cosa").await, [GREETING]);
}

#[tokio::test]
async fn idle_days_clear_the_history_as_the_binding_says() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let open = async |params: Value| {
        let clinic = greeting(Clinic::with().server(server.clone()).params(params)).await;
        clinic.ana().asks("Tema viejo").await;
        clinic
    };
    let remembers = async |clinic: &Clinic| {
        assert_eq!(clinic.ana().asks("Hola de nuevo").await, [GREETING]);
        clinic.model.last_prompt().mentions("Tema viejo")
    };
    let (early, usual) = (open(json!({})).await, open(json!({})).await);
    let (brief, never) = (open(json!({"inactiveResetDays": 1})).await, open(json!({"inactiveResetDays": 0})).await);

    server.advance(3 * DAY - HOUR).await;
    assert!(remembers(&early).await);
    server.advance(2 * HOUR).await;
    assert!(remembers(&never).await && remembers(&early).await);

    for (clinic, days, source) in [(&usual, 3, "default"), (&brief, 1, "binding")] {
        assert!(!remembers(clinic).await);
        let event = json!({"previous_message_count": 2, "inactive_days": 3, "threshold_days": days, "threshold_source": source});
        assert_eq!(clinic.ana().events("thread.messages_inactivity_reset").await, [event]);
        assert_eq!(clinic.ana().transcript().await.len(), 4);
    }
}

const PRIVATE: &str = "tratamiento-reservadísimo";

/// Puts the word in a message, a tool call, a receipt, a reply and an event's reason.
async fn confide(clinic: &Clinic) -> Value {
    let ana = clinic.ana();
    let booking = calls("book_visit", json!({"start": TUESDAY, "reason": PRIVATE}));
    clinic.model.will([booking, says(&format!("Te esperamos por tu {PRIVATE}."))]);
    let body = ana.text_message(&format!("Necesito un {PRIVATE}"));
    clinic.webhook(&body).await.expect(200);
    ana.idle().await;
    mute(&ana).await;
    ana.action("reactivate", json!({"reason": PRIVATE})).await.ok();
    assert!(tables_with(clinic, PRIVATE).len() >= 3);
    body
}

#[tokio::test]
async fn erasure_leaves_none_of_the_contacts_text_and_a_redelivery_does_not_bring_it_back() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));
    let first_message = confide(&clinic).await;
    bruno.asks("Hola").await;
    let path = ana.thread_path().await;

    clinic.api.delete(&path).await.expect(204);
    clinic.webhook(&first_message).await.expect(200);

    clinic.api.get(&path).await.expect(404);
    for text in [PRIVATE, "1155550100"] {
        assert_eq!(tables_with(&clinic, text), NOTHING, "{text}");
        assert!(!clinic.server.log().contains(text));
    }
    assert_eq!(bruno.transcript().await.len(), 2);
    assert_eq!(ana.asks("Hola").await, [GREETING]);
    assert!(!clinic.model.last_prompt().mentions(PRIVATE));
}

#[tokio::test]
async fn a_redelivered_call_does_not_bring_back_an_erased_contact_and_a_new_call_does() {
    let clinic = Clinic::open().await;
    let ana = clinic.ana();
    let call = |id: &str, event: &str| {
        let call = json!({
            "id": id, "from": ana.phone, "event": event, "direction": "USER_INITIATED",
            "timestamp": clinic.server.now().to_string(),
        });
        envelope("calls", json!({"calls": [call]}))
    };
    let bodies = [call("wacid.1", "connect"), call("wacid.1", "terminate")];
    for body in &bodies {
        clinic.webhook(body).await.expect(200);
    }
    clinic.api.delete(&ana.thread_path().await).await.expect(204);

    for body in &bodies {
        clinic.webhook(body).await.expect(200);
        assert_eq!(column(&clinic.threads().await, "id"), NOTHING, "{body}");
    }

    clinic.webhook(call("wacid.2", "connect")).await.expect(200);
    assert!(ana.thread().await["window_expires_at"].is_string());
}

#[tokio::test]
async fn a_turn_in_flight_writes_nothing_back_after_an_erasure() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([books().after(&gate)]);
    ana.writes("Tema viejo").await;
    gate.reached().await;

    clinic.api.delete(&ana.thread_path().await).await.expect(204);
    gate.open();

    ana.asks("Hola").await;
    assert_eq!(column(&ana.transcript().await, "text"), ["Hola", GREETING]);
    assert!(clinic.erp.requests().is_empty());
}

#[tokio::test]
async fn retention_erases_what_is_older_than_the_tenant_allows() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server.clone()).tenant(json!({"retention_days": 10}))).await;
    let keeper = greeting(Clinic::with().server(server.clone())).await;
    confide(&clinic).await;
    keeper.ana().asks("Para siempre").await;
    server.advance(8 * DAY).await;
    let bruno = clinic.customer("+34 600 000 001");
    bruno.asks("Reciente").await;
    server.tick().await;
    assert_ne!(tables_with(&clinic, PRIVATE), NOTHING);

    server.advance(3 * DAY).await;

    until("the old text to go", async || tables_with(&clinic, PRIVATE).is_empty()).await;
    assert_eq!(bruno.transcript().await.len(), 2);
    assert_eq!(keeper.ana().transcript().await.len(), 2);
}

#[tokio::test]
async fn retention_takes_old_turns_and_receipts_from_a_thread_that_stays_active() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let setup = Clinic::with().server(server).tenant(json!({"retention_days": 10}));
    let clinic = greeting(setup.params(json!({"inactiveResetDays": 0}))).await;
    let ana = clinic.ana();
    confide(&clinic).await;
    clinic.server.advance(8 * DAY).await;
    ana.asks("Reciente").await;
    assert!(clinic.model.last_prompt().mentions(PRIVATE));

    clinic.server.advance(3 * DAY).await;

    until("the old entries to go", async || ana.transcript().await.len() == 2).await;
    assert!(!ana.thread().await.to_string().contains(PRIVATE));
    assert_eq!(ana.asks("Hola").await, [GREETING]);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Reciente") && !prompt.body.to_string().contains(PRIVATE));
}

#[tokio::test]
async fn deleting_a_tenant_erases_all_its_conversations() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    confide(&clinic).await;

    clinic.server.admin().delete(&format!("/v1/admin/tenants/{}", clinic.tenant_id)).await.expect(204);

    assert_eq!(tables_with(&clinic, PRIVATE), NOTHING);
    assert_eq!(tables_with(&clinic, &clinic.tenant_id), NOTHING);
}

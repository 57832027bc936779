//! Which news is alerted again, and which actions call an alert off.

use super::*;

async fn with_escalation() -> Clinic {
    let clinic = greeting(Clinic::with()).await;
    add_pager(&clinic, "desk", json!({})).await;
    add_pager(&clinic, "owner", json!({"after_minutes": 60})).await;
    clinic
}

async fn replies_having_seen(customer: &Customer<'_>, revision: &Value) {
    customer.action("messages", json!({"text": "Hola", "seen_revision": revision})).await.expect(201);
    customer.idle().await;
}

async fn asks_staff(clinic: &Clinic, question: &str) {
    clinic.model.will([calls("ask_staff", json!({"question": question})), says("Gracias por esperar.")]);
    clinic.ana().asks("Una duda").await;
}

#[tokio::test]
async fn a_hand_off_is_alerted_even_if_an_old_flag_was_never_cleared() {
    let clinic = with_escalation().await;
    clinic.model.will([says("He pasado tu consulta al equipo.")]);
    clinic.ana().asks("Tengo una queja").await;
    alerts_are(&clinic.ana(), &["delivered", "scheduled"]).await;

    hand_off(&clinic, &clinic.ana()).await;

    alerts_are(&clinic.ana(), &["delivered", "scheduled", "delivered", "scheduled"]).await;
}

#[tokio::test]
async fn a_reason_that_staff_have_acted_on_is_news_when_it_comes_again() {
    let clinic = with_escalation().await;
    let ana = clinic.ana();
    clinic.cloud.will([Fate::Refused(131026), Fate::Refused(131026)]);
    ana.asks("Hola").await;
    alerts_are(&ana, &["delivered", "scheduled"]).await;

    staff_reply(&ana, "¿Me lee?").await;

    alerts_are(&ana, &["delivered", "cancelled", "delivered", "scheduled"]).await;
    let failed = Vec::from_iter(ana.transcript().await.into_iter().filter(|entry| entry["status"] == "failed"));
    for (entry, is_still_flagged) in failed.iter().zip([true, false]) {
        ana.action(&format!("messages/{}/retry", entry["id"].text()), json!({})).await.expect(201);
        assert_eq!(is_flagged(&ana, "send_failed").await, is_still_flagged);
    }
    assert_eq!(failed.len(), 2);
}

#[tokio::test]
async fn each_new_question_is_alerted() {
    let clinic = with_escalation().await;
    for question in ["¿Aceptan OSDE?", "¿Aceptan OSDE?", "¿Puede tomar ibuprofeno?"] {
        asks_staff(&clinic, question).await;
    }
    alerts_are(&clinic.ana(), &["delivered", "scheduled", "delivered", "scheduled"]).await;
}

#[tokio::test]
async fn a_reply_calls_off_only_the_alerts_that_its_writer_had_seen() {
    let clinic = with_escalation().await;
    let (ana, bruno) = (clinic.ana(), clinic.customer("+34 600 000 001"));

    // Going on writing in an emergency pages nobody a second time, and does not undo staff's answer.
    ana.asks(EMERGENCY).await;
    let seen = ana.thread().await["revision"].take();
    ana.asks("Por favor").await;
    replies_having_seen(&ana, &seen).await;
    alerts_are(&ana, &["delivered", "cancelled"]).await;
    assert!(is_flagged(&ana, "waiting").await);

    let gate = Gate::new();
    clinic.model.will([calls("escalate_to_human", json!({"urgent": true})).after(&gate)]);
    bruno.writes("Me siento raro").await;
    gate.reached().await;
    let seen = bruno.thread().await["revision"].take();
    gate.open();
    alerts_are(&bruno, &["delivered", "scheduled"]).await;
    replies_having_seen(&bruno, &seen).await;
    alerts_are(&bruno, &["delivered", "scheduled"]).await;
}

#[tokio::test]
async fn an_escalation_for_two_reasons_stands_while_either_does() {
    let clinic = with_escalation().await;
    let ana = clinic.ana();
    clinic.set_behavior("book_visit", json!({"approval": true})).await;
    clinic
        .model
        .will([books().and_calls("ask_staff", json!({"question": "¿Hay rampa?"})), says("Falta que lo aprueben.")]);
    ana.asks("El martes a las 10. ¿Hay rampa?").await;
    alerts_are(&ana, &["delivered", "scheduled"]).await;

    let approval = ana.thread().await["approvals"][0]["id"].take();
    clinic.api.post(&format!("/v1/approvals/{}/reject", approval.text()), json!({})).await.ok();
    assert_eq!(alerts_are(&ana, &["delivered", "scheduled"]).await[1]["reason"], "question");

    ana.action("answer", json!({"text": "Sí"})).await.ok();
    alerts_are(&ana, &["delivered", "cancelled"]).await;
}

#[tokio::test]
async fn an_emergency_just_before_closing_time_is_not_lost_between_two_rules() {
    let Some(server) = Server::at("2027-03-08T17:50:00Z").await else { return };
    let clinic = Clinic::with().server(server).params(office_hours()).open().await;
    add_pager(&clinic, "day", json!({"when": "open", "after_minutes": 15})).await;
    add_pager(&clinic, "night", json!({"when": "closed"})).await;
    clinic.ana().asks(EMERGENCY).await;
    alerts_are(&clinic.ana(), &["scheduled"]).await;

    clinic.server.advance(16 * 60).await;

    assert_eq!(alerts_are(&clinic.ana(), &["delivered"]).await[0]["name"], "day");
}

#[tokio::test]
async fn an_emergency_is_paged_with_the_secrets_of_a_binding_that_is_switched_off() {
    let clinic = Clinic::open().await;
    add_pager(&clinic, "pager", json!({"binding_id": clinic.binding_id, "reasons": ["urgency"]})).await;
    clinic.api.patch(&clinic.binding_path(), json!({"active": false})).await.ok();

    clinic.ana().writes(EMERGENCY).await;

    alerts_are(&clinic.ana(), &["delivered"]).await;
}

#[tokio::test]
async fn an_alert_that_fails_after_staff_have_acted_is_not_tried_again() {
    let clinic = Clinic::open().await;
    add_pager(&clinic, "pager", json!({})).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.erp.once("POST /pager", Answer::status(400).after(&gate));
    ana.writes(EMERGENCY).await;
    gate.reached().await;

    reactivate(&ana).await;
    gate.open();

    alerts_are(&ana, &["failed"]).await;
    assert_eq!(reasons(&ana).await, json!([]));
}

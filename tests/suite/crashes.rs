//! `kill -9` at the worst moments, and a database that cannot be written.

use recado_tests::*;

use crate::script::*;

async fn private_clinic() -> Clinic {
    Clinic::with().server(Server::private().await).open().await
}

#[tokio::test]
async fn a_turn_cut_off_after_its_write_resumes_without_repeating_it() {
    let clinic = private_clinic().await;
    let gate = Gate::new();
    clinic.model.will([books(), says("Nunca llega").after(&gate), says(BOOKED)]);
    clinic.ana().writes("El martes a las 10").await;
    gate.reached().await;

    clinic.server.restart().await;

    assert_eq!(clinic.ana().replies_once_idle().await, [BOOKED]);
    assert!(clinic.model.last_prompt().last_result().contains("B-4417"));
    assert_eq!(clinic.erp.requests().len(), 1);
    assert_eq!(clinic.ana().thread().await["needs_attention"], false);
}

async fn crash_during_the_write(clinic: &Clinic) {
    clinic.erp.once("POST /bookings", Answer::never());
    clinic.ana().writes("El martes a las 10").await;
    clinic.erp.receives(1).await;
    clinic.server.restart().await;
}

#[tokio::test]
async fn a_write_cut_off_is_of_unknown_outcome_and_is_neither_repeated_nor_claimed() {
    let clinic = private_clinic().await;
    clinic.model.will([books(), books(), says(BOOKED), says("No pude confirmarlo todavía.")]);

    crash_during_the_write(&clinic).await;

    assert_eq!(clinic.ana().replies_once_idle().await, ["No pude confirmarlo todavía."]);
    assert!(clinic.model.prompts()[1].last_result().to_lowercase().contains("unknown"));
    assert_eq!(clinic.erp.requests().len(), 1);
    assert_eq!(clinic.ana().thread().await["needs_attention"], true);
}

#[tokio::test]
async fn an_idempotent_write_cut_off_is_repeated_with_the_same_key() {
    let clinic = private_clinic().await;
    clinic.set_behavior("book_visit", json!({"idempotent": true})).await;
    clinic.model.will([books(), says(BOOKED)]);

    crash_during_the_write(&clinic).await;

    assert_eq!(clinic.ana().replies_once_idle().await, [BOOKED]);
    let [first, second] = &clinic.erp.requests()[..] else { panic!("expected two requests") };
    assert_eq!(first.header("idempotency-key").unwrap(), second.header("idempotency-key").unwrap());
}

#[tokio::test]
async fn a_send_cut_off_is_not_sent_again() {
    let clinic = private_clinic().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says(GREETING)]);
    clinic.cloud.will([Fate::Held(gate.clone())]);
    ana.writes("Hola").await;
    gate.reached().await;

    clinic.server.restart().await;

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(ana.transcript().await[1]["status"], "unknown");
    clinic.report(&ana.received()[0], "read").await;
    assert_eq!(ana.transcript().await[1]["status"], "read");
}

#[tokio::test]
async fn with_no_timer_ordinary_traffic_picks_up_overdue_work() {
    let clinic = greeting(Clinic::with().server(Launch::default().without_tick().start().await)).await;
    let (ana, bruno, gate) = (clinic.ana(), clinic.customer("+34 600 000 001"), Gate::new());
    bruno.asks("Hola").await;
    clinic.model.will([says("Nunca llega").after(&gate)]);
    ana.writes("Hola").await;
    gate.reached().await;

    clinic.server.restart().await;

    until("Ana's reply", async || {
        clinic.report(&bruno.received()[0], "delivered").await;
        ana.replies().contains(&GREETING.into())
    })
    .await;
}

#[tokio::test]
async fn a_turn_that_keeps_crashing_is_given_up_after_three_tries() {
    let clinic = private_clinic().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.always(says("Nunca llega").after(&gate));
    ana.writes("Hola").await;

    for tries in 1..=3 {
        gate.reached_by(tries).await;
        clinic.server.restart().await;
    }

    assert_eq!(ana.replies_once_idle().await.last(), Some(&notice("failure")));
    assert_eq!(clinic.model.call_count(), 3);
    assert_muted(&ana, "handoff", Some("failure"), true).await;
}

#[tokio::test]
async fn a_restart_grants_no_new_allowance_of_model_calls() {
    let setup = Clinic::with().server(Server::private().await);
    let clinic = setup.version(json!({"guardrails_config": {"capExecucion": 3}})).open().await;
    let gate = Gate::new();
    let search = calls("find_slots", json!({}));
    clinic.model.will([search.clone(), search.clone().after(&gate)]);
    clinic.model.always(search);
    clinic.ana().writes("Hola").await;
    gate.reached().await;

    clinic.server.restart().await;

    assert_eq!(clinic.ana().replies_once_idle().await, [notice("failure")]);
    assert_eq!(clinic.model.call_count(), 3);
}

#[tokio::test]
async fn a_locked_database_gives_5xx_and_the_redelivery_is_answered_once() {
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let body = clinic.ana().text_message("Hola");
    let lock = clinic.server.database().lock();

    let refused = clinic.webhook(&body).await;
    assert!(refused.status >= 500, "{refused:?}");
    assert!(clinic.server.anonymous().get("/healthz").await.status >= 500);

    drop(lock);
    clinic.webhook(&body).await.expect(200);
    assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
}

#[tokio::test]
async fn a_full_disk_gives_5xx_and_all_that_was_acknowledged_is_kept() {
    if !uses_sqlite_files() || !has_program("prlimit") {
        return;
    }
    let clinic = greeting(Clinic::with().server(Server::private().await)).await;
    let ana = clinic.ana();
    ana.asks("Hola").await;
    mute(&ana).await;
    clinic.server.limit_files(6 << 20);

    let mut acknowledged = vec!["Hola".to_owned()];
    let refused = loop {
        assert!(acknowledged.len() < 5000, "the disk never filled");
        let text = format!("{} {}fin", acknowledged.len(), "relleno ".repeat(500));
        let answer = clinic.webhook(ana.text_message(&text)).await;
        if answer.status != 200 {
            break answer;
        }
        acknowledged.push(text);
    };

    assert!(refused.status >= 500, "{refused:?}");
    clinic.server.restart().await;
    assert!(column(&ana.entries("CUSTOMER").await, "text") == acknowledged, "the transcript differs");
}

#[tokio::test]
async fn a_turn_that_keeps_crashing_is_given_up_with_the_messages_that_came_meanwhile() {
    let clinic = private_clinic().await;
    clinic.set_params(json!({"catchAllAction": "reply"})).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.always(says("Nunca llega").after(&gate));
    ana.writes("Hola").await;

    for tries in 1..=3 {
        gate.reached_by(tries).await;
        ana.writes(&format!("¿Hay alguien? {tries}")).await;
        clinic.server.restart().await;
    }

    assert_eq!(ana.replies_once_idle().await, [notice("fallback")]);
    assert_eq!(clinic.model.call_count(), 3);
    assert_eq!(column(&ana.events("run.failed").await, "cause"), ["crashed"]);
    clinic.model.always(says(GREETING));
    assert_eq!(ana.asks("¿Ahora?").await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("¿Hay alguien? 3"));
}

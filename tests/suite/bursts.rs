//! Duplicates, bursts and messages that arrive in the middle of a turn.

use futures::future::join_all;
use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn five_messages_in_a_burst_get_one_model_call_and_one_reply() {
    let clinic = greeting(Clinic::with().params(json!({"debounceMs": 4000}))).await;
    let ana = clinic.ana();
    let burst = ["Hola", "quería saber", "si tienen lugar", "esta semana", "por la tarde"];
    for text in burst {
        ana.writes(text).await;
    }

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(clinic.model.call_count(), 1);
    let shown = clinic.model.last_prompt().news();
    assert!(burst.map(|text| shown.find(text).unwrap()).is_sorted());
}

#[tokio::test]
async fn the_wait_for_a_burst_ends_though_the_customer_never_pauses() {
    let clinic = greeting(Clinic::with().params(json!({"debounceMs": 5000}))).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says("Borrador viejo").after(&gate)]);

    until("a turn to start", async || {
        ana.writes("y otra cosa").await;
        gate.arrivals() > 0
    })
    .await;
    ana.writes("eso es todo").await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert!(clinic.model.last_prompt().mentions("eso es todo"));
}

#[tokio::test]
async fn a_customer_who_never_pauses_is_still_answered() {
    let clinic = Clinic::with().params(json!({"debounceMs": 500})).open().await;
    let (ana, (drafted, drafts)) = (clinic.ana(), std::sync::mpsc::channel());
    clinic.model.thinks(move |_| {
        let gate = Gate::new();
        _ = drafted.send(gate.clone());
        says(GREETING).after(&gate)
    });

    // No draft is finished until a message has made it stale.
    until("a reply", async || {
        let held = Vec::from_iter(drafts.try_iter());
        ana.writes("y otra cosa").await;
        held.iter().for_each(Gate::open);
        ana.replies().contains(&GREETING.into())
    })
    .await;
}

/// Makes a draft stale with each text. The drafts are `Borrador A`, `Borrador B` and so on.
async fn outwrite(clinic: &Clinic, texts: &[&str]) {
    let gates = Vec::from_iter(texts.iter().map(|_| Gate::new()));
    clinic.model.will(gates.iter().zip('A'..).map(|(gate, letter)| says(&format!("Borrador {letter}")).after(gate)));
    clinic.ana().writes("Hola").await;
    for (gate, text) in gates.iter().zip(texts) {
        gate.reached().await;
        clinic.ana().writes(text).await;
        gate.open();
    }
}

#[tokio::test]
async fn the_sixth_stale_draft_is_sent_and_the_newer_message_gets_its_own_turn() {
    let clinic = greeting(Clinic::with()).await;
    let ana = clinic.ana();

    outwrite(&clinic, &["uno", "dos", "tres", "cuatro", "cinco", "lo último"]).await;

    assert_eq!(ana.replies_once_idle().await, ["Borrador F", GREETING]);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("Borrador F") && prompt.news().contains("lo último"));
    outwrite(&clinic, &["otra cosa"]).await;
    assert_eq!(ana.replies_once_idle().await[2..], [GREETING], "the count starts again");
}

#[tokio::test]
async fn an_emergency_stops_even_the_sixth_stale_draft() {
    let clinic = greeting(Clinic::with()).await;

    outwrite(&clinic, &["uno", "dos", "tres", "cuatro", "no puedo", "respirar"]).await;

    assert_eq!(clinic.ana().replies_once_idle().await, [notice("urgency")]);
}

#[tokio::test]
async fn a_stale_draft_is_sent_once_20_seconds_have_passed_since_the_first() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, [first, second]) = (clinic.ana(), [(); 2].map(|()| Gate::new()));
    clinic.model.will([says("Borrador viejo").after(&first), says("Borrador lento").after(&second)]);
    ana.writes("Hola").await;
    first.reached().await;
    ana.writes("y otra cosa").await;
    first.open();
    second.reached().await;

    // The slowness is the input here.
    tokio::time::sleep(std::time::Duration::from_secs(21)).await;
    ana.writes("y otra más").await;
    second.open();

    let mut replies = ana.replies_once_idle().await;
    replies.retain(|reply| *reply != notice("holding"));
    assert_eq!(replies, ["Borrador lento", GREETING]);
}

#[tokio::test]
async fn a_burst_redelivered_all_at_once_is_one_thread_and_one_reply() {
    let clinic = greeting(Clinic::with().params(json!({"debounceMs": 4000}))).await;
    let ana = clinic.ana();
    let texts = ["primero", "segundo", "tercero"];
    let bodies = texts.map(|text| ana.text_message(text));

    let answers = join_all(bodies.iter().chain(&bodies).map(|body| clinic.webhook(body))).await;

    assert!(answers.iter().all(|answer| answer.status == 200), "{answers:?}");
    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(ana.entries("CUSTOMER").await.len(), 3);
    assert!(texts.iter().all(|text| clinic.model.last_prompt().mentions(text)));

    clinic.webhook(&bodies[0]).await.expect(200);
    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(ana.events("message.received").await.len(), 3);
}

#[tokio::test]
async fn messages_that_cross_are_read_in_the_order_they_were_written() {
    let clinic = greeting(Clinic::with().params(json!({"debounceMs": 4000}))).await;
    let (ana, now) = (clinic.ana(), clinic.server.now());
    for (text, age) in [("mejor no", 1), ("quiero turno", 5)] {
        ana.sends(json!({"type": "text", "text": {"body": text}, "timestamp": (now - age).to_string()})).await;
    }
    ana.idle().await;

    let shown = clinic.model.last_prompt().news();
    assert!(shown.find("quiero turno").unwrap() < shown.find("mejor no").unwrap());
}

#[tokio::test]
async fn a_slow_model_holds_up_neither_the_acknowledgement_nor_its_lease() {
    let clinic = Clinic::open().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says(GREETING).after(&gate)]);

    ana.writes("Hola").await;
    gate.reached().await;
    // The slowness is the input here: it has to outlast a lease.
    tokio::time::sleep(std::time::Duration::from_secs(19)).await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(clinic.model.call_count(), 1);
}

#[tokio::test]
async fn a_message_in_mid_turn_drops_the_stale_draft_and_keeps_its_tool_results() {
    let clinic = Clinic::open().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([books(), says("Borrador viejo").after(&gate), says("Listo, quedó reservado. Sí, hay cochera.")]);
    ana.writes("El martes a las 10").await;
    gate.reached().await;

    ana.writes("¿Tienen cochera?").await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, ["Listo, quedó reservado. Sí, hay cochera."]);
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("¿Tienen cochera?") && prompt.last_result().contains("B-4417"));
    assert!(!prompt.mentions("Borrador viejo"));
    assert_eq!(clinic.erp.requests().len(), 1);
}

#[tokio::test]
async fn one_tenants_backlog_does_not_delay_another() {
    let swamped = Clinic::with().tenant(json!({"limits": {"concurrent_turns": 2}})).open().await;
    let gate = Gate::new();
    swamped.model.always(says(GREETING).after(&gate));
    let waiting = crowd(&swamped, 30);
    for customer in &waiting {
        customer.writes("Hola").await;
    }
    gate.reached_by(2).await;

    let other = greeting(Clinic::with()).await;
    assert_eq!(other.ana().asks("Hola").await, [GREETING]);
    assert_eq!(gate.arrivals(), 2);

    gate.open();
    for customer in &waiting {
        assert_eq!(customer.replies_once_idle().await, [GREETING]);
    }
}

#[tokio::test]
async fn in_inline_mode_the_reply_is_sent_before_the_acknowledgement() {
    let server = Launch::default().variable("turn_mode", "inline").without_tick().start().await;
    let clinic = Clinic::with().server(server).params(json!({"debounceMs": 10_000})).open().await;
    clinic.model.will([books(), says(BOOKED)]);

    clinic.ana().writes("El martes a las 10").await;

    assert_eq!(clinic.ana().replies(), [BOOKED]);
}

#[tokio::test]
async fn in_inline_mode_a_slow_turn_is_acknowledged_and_finished_later() {
    let server = Launch::default().variable("turn_mode", "inline").start().await;
    let clinic = Clinic::with().server(server).open().await;
    clinic.model.will([books(), Reply::raw(Answer::never()), says(BOOKED)]);

    clinic.ana().writes("El martes a las 10").await;

    assert_eq!(clinic.ana().replies_once_idle().await.last().unwrap(), BOOKED);
    assert_eq!(clinic.erp.requests().len(), 1);
}

#[tokio::test]
async fn stale_drafts_count_neither_as_crashes_nor_toward_the_turns_calls() {
    let clinic = greeting(Clinic::with().version(json!({"guardrails_config": {"capExecucion": 2}}))).await;
    let (ana, gates) = (clinic.ana(), [(); 5].map(|()| Gate::new()));
    clinic.model.will(gates.iter().map(|gate| says("Borrador viejo").after(gate)));
    ana.writes("Hola").await;

    for gate in &gates {
        gate.reached().await;
        ana.writes("y otra cosa").await;
        gate.open();
    }

    assert_eq!(ana.replies_once_idle().await, [GREETING]);
    assert_eq!(clinic.model.call_count(), 6);
    assert_active(&ana).await;
}

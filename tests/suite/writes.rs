//! An equal write is not made twice, in one turn or across turns.

use recado_tests::*;

use crate::script::*;

const UNSURE: &str = "No sé si se pudo reservar. El equipo lo va a revisar.";

fn bookings(clinic: &Clinic) -> usize {
    clinic.erp.requests_to("POST /bookings").len()
}

fn keys(clinic: &Clinic) -> Vec<String> {
    clinic.erp.requests().iter().map(|request| request.header("idempotency-key").unwrap().to_owned()).collect()
}

fn books_another() -> Reply {
    calls("book_visit", json!({"start": TUESDAY, "customer_wants_another": true}))
}

async fn books_once(clinic: &Clinic, text: &str) {
    clinic.model.will([books(), says(BOOKED)]);
    assert_eq!(clinic.ana().asks(text).await, [BOOKED]);
}

async fn with_an_unknown_booking(setup: Setup) -> Clinic {
    let clinic = setup.open().await;
    clinic.erp.once("POST /bookings", Answer::status(502));
    clinic.model.will([books(), says(UNSURE)]);
    assert_eq!(clinic.ana().asks("El martes a las 10").await, [UNSURE]);
    clinic
}

async fn settle(clinic: &Clinic, happened: bool) -> Value {
    let id = clinic.ana().thread().await["unsettled_writes"][0]["id"].take();
    clinic.ana().action(&format!("writes/{}/settle", id.text()), json!({"happened": happened})).await.expect(200)
}

#[tokio::test]
async fn a_success_is_held_for_a_day_and_the_model_is_told_its_age() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server).open().await;
    books_once(&clinic, "El martes a las 10").await;
    clinic.ana().action("reset-messages", json!({})).await.ok();
    clinic.server.advance(23 * HOUR).await;

    books_once(&clinic, "sí, confirmo").await;

    let told = clinic.model.last_prompt();
    assert!(told.last_result().contains("B-4417") && told.last_result().contains("23 hours ago"));
    assert_eq!(clinic.ana().runs().await[0]["tool_calls"][0]["status"], "repeated");
    assert_eq!((bookings(&clinic), clinic.ana().thread().await["receipts"].items().len()), (1, 1));

    clinic.server.advance(2 * HOUR).await;
    books_once(&clinic, "El martes a las 10").await;
    assert_eq!(bookings(&clinic), 2);
}

#[tokio::test]
async fn another_is_made_only_once_the_customer_has_heard_of_the_first() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), books_another(), says(BOOKED)]);
    clinic.ana().asks("El martes a las 10").await;
    assert_eq!(bookings(&clinic), 1);

    clinic.model.will([books(), books_another(), books_another(), says(BOOKED)]);
    assert_eq!(clinic.ana().asks("Otro igual, para mi hermana").await, [BOOKED]);

    let prompts = clinic.model.prompts();
    let offered = prompts.iter().map(|prompt| prompt.body["tools"].to_string().contains("customer_wants_another"));
    assert_eq!(offered.collect::<Vec<_>>(), [false, false, false, false, true, true, true]);
    let (requests, keys) = (clinic.erp.requests(), keys(&clinic));
    assert!(keys.len() == 2 && keys[0] != keys[1], "{keys:?}");
    assert_eq!(requests[0].json(), requests[1].json());
}

#[tokio::test]
async fn a_repeatable_write_is_made_each_time_under_a_key_of_its_own() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"repeatable": true})).await;
    clinic.model.will([books(), books(), says(BOOKED)]);
    clinic.ana().asks("Dos").await;
    books_once(&clinic, "Uno más").await;

    assert_eq!(keys(&clinic).into_iter().collect::<std::collections::HashSet<_>>().len(), 3);
}

async fn with_tool(slug: &str, body: Value) -> Clinic {
    let clinic = Clinic::open().await;
    clinic.erp.on("POST /tool", Answer::ok(json!({"success": true})));
    let input = json!({"properties": {"value": {"type": "string", "description": "Any"}}});
    let request = json!({"method": "POST", "url": format!("{}/tool", clinic.erp.url), "body": body});
    clinic.add_tool(slug, json!({"input": input, "request": request})).await;
    clinic.publish(json!({"tools": [slug]})).await;
    clinic
}

async fn calls_with(clinic: &Clinic, slug: &str, value: &str) -> usize {
    clinic.model.will([calls(slug, json!({"value": value})), says("Bien.")]);
    clinic.ana().asks("Dale").await;
    clinic.erp.requests().len()
}

#[tokio::test]
async fn a_search_by_post_is_made_afresh_in_each_turn() {
    let clinic = with_tool("search_slots", json!("{{args}}")).await;
    assert_eq!(
        [calls_with(&clinic, "search_slots", "a").await, calls_with(&clinic, "search_slots", "a").await],
        [1, 2]
    );
}

#[tokio::test]
async fn a_value_can_be_set_back_to_what_it_was() {
    let clinic = with_tool("update_address", json!("{{args}}")).await;
    for (street, made) in [("Seeweg", 1), ("Seeweg", 1), ("Bergweg", 2), ("Seeweg", 3)] {
        assert_eq!(calls_with(&clinic, "update_address", street).await, made, "{street}");
    }
}

#[tokio::test]
async fn context_values_tell_writes_apart_and_the_clock_does_not() {
    let clinic = with_tool("book_table", json!({"at": "{{context.now}}", "branch": "{{context.params.branch}}"})).await;
    for (branch, made) in [("north", 1), ("north", 1), ("south", 2)] {
        clinic.set_params(json!({"branch": branch})).await;
        assert_eq!(calls_with(&clinic, "book_table", "a").await, made, "{branch}");
    }
}

#[tokio::test]
async fn a_write_that_failed_may_be_tried_again_under_a_new_key() {
    let clinic = Clinic::open().await;
    clinic.erp.once("POST /bookings", Answer::status(503));
    clinic.model.will([books(), books(), says(BOOKED)]);

    assert_eq!(clinic.ana().asks("El martes a las 10").await, [BOOKED]);
    assert!(matches!(keys(&clinic).as_slice(), [first, second] if first != second));
}

#[tokio::test]
async fn a_booking_that_timed_out_is_not_tried_again_when_the_customer_asks() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"timeout_ms": 1000})).await;
    clinic.erp.once("POST /bookings", Answer::never());
    clinic.model.will([books(), says(UNSURE), books(), books_another(), says(UNSURE)]);
    let ana = clinic.ana();
    ana.asks("El martes a las 10").await;
    clinic.api.patch(&ana.thread_path().await, json!({"needs_attention": false})).await.ok();

    assert_eq!(ana.asks("probá de nuevo").await, [UNSURE]);

    let thread = ana.thread().await;
    assert_eq!((bookings(&clinic), &thread["attention_reason"]), (1, &json!("write_unknown")));
    let [write] = thread["unsettled_writes"].items() else { panic!("{thread}") };
    assert_eq!((&write["tool"], &write["arguments"]), (&json!("book_visit"), &json!({"start": TUESDAY})));
}

#[tokio::test]
async fn an_unknown_outcome_is_held_for_as_long_as_nobody_settles_it() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = with_an_unknown_booking(Clinic::with().server(server)).await;
    clinic.server.advance(10 * DAY).await;
    clinic.model.will([books(), says(UNSURE)]);

    clinic.ana().asks("probá de nuevo").await;

    assert_eq!(bookings(&clinic), 1);
    assert!(clinic.model.last_prompt().mentions("Outcome unknown until staff have checked"));
}

#[tokio::test]
async fn an_idempotent_write_is_tried_again_under_its_first_key_and_that_settles_it() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"idempotent": true, "timeout_ms": 1000})).await;
    clinic.erp.once("POST /bookings", Answer::never());
    clinic.model.will([books(), says(UNSURE)]);
    clinic.ana().asks("El martes a las 10").await;

    books_once(&clinic, "probá de nuevo").await;

    assert!(matches!(keys(&clinic).as_slice(), [first, second] if first == second));
    let thread = clinic.ana().thread().await;
    assert_eq!([&thread["unsettled_writes"], &thread["attention_reasons"]], [&json!([]); 2]);
}

#[tokio::test]
async fn a_write_that_staff_did_not_find_may_be_made_again() {
    let clinic = with_an_unknown_booking(Clinic::with()).await;

    let thread = settle(&clinic, false).await;

    assert_eq!([&thread["unsettled_writes"], &thread["receipts"], &thread["attention_reasons"]], [&json!([]); 3]);
    books_once(&clinic, "probá de nuevo").await;
    assert_eq!(bookings(&clinic), 2);
    assert!(clinic.model.last_prompt().mentions("did not happen"));
}

#[tokio::test]
async fn a_write_that_staff_found_gets_its_receipt_and_is_settled_only_once() {
    let clinic = with_an_unknown_booking(Clinic::with()).await;
    let (ana, id) = (clinic.ana(), clinic.ana().thread().await["unsettled_writes"][0]["id"].take());
    let path = format!("writes/{}/settle", id.text());
    ana.action(&path, json!({})).await.expect(422);
    ana.action("writes/wrt_none/settle", json!({"happened": true})).await.expect(404);

    assert_eq!(settle(&clinic, true).await["receipts"][0]["action"], "booked");

    assert_eq!(ana.action(&path, json!({"happened": false})).await.expect(409)["code"], "already_settled");
    let event = ana.events("thread.write_settled").await.remove(0);
    assert_eq!([&event["write_id"], &event["happened"]], [&id, &json!(true)]);
    clinic.model.will([says("Sí, tu turno quedó reservado.")]);
    assert_eq!(ana.asks("¿Se sabe algo?").await, ["Sí, tu turno quedó reservado."]);
    books_once(&clinic, "sí, confirmo").await;
    assert_eq!(bookings(&clinic), 1);
}

#[tokio::test]
async fn a_turn_under_way_does_not_undo_a_settlement() {
    let clinic = with_an_unknown_booking(Clinic::with()).await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.erp.once("POST /bookings", Answer::ok(json!({"id": "B-2"})).after(&gate));
    clinic.model.will([calls("book_visit", json!({"start": "2027-03-10 11:00"})), says("Bien.")]);
    ana.writes("Y el miércoles a las 11").await;
    gate.reached().await;
    assert_eq!(ana.thread().await["unsettled_writes"].items().len(), 1, "a write in flight is not listed");

    settle(&clinic, true).await;
    gate.open();

    assert_eq!(ana.replies_once_idle().await, [UNSURE, "Bien."]);
    let thread = ana.thread().await;
    assert_eq!((&thread["unsettled_writes"], thread["receipts"].items().len()), (&json!([]), 2));
}

#[tokio::test]
async fn a_booking_that_is_settled_after_it_was_cancelled_stays_cancelled() {
    let clinic = with_an_unknown_booking(Clinic::with()).await;
    let input = json!({"properties": {"start": {"type": "string", "description": "When it is"}}});
    let request = json!({"method": "POST", "url": format!("{}/cancel", clinic.erp.url), "body": "{{args}}"});
    clinic.add_tool("cancel_visit", json!({"input": input, "request": request})).await;
    clinic.publish(json!({"tools": ["book_visit", "cancel_visit"]})).await;
    clinic.erp.on("POST /cancel", Answer::status(204));
    clinic.model.will([calls("cancel_visit", json!({"start": TUESDAY})), says("Listo, cancelé tu turno.")]);
    clinic.ana().asks("Cancelalo por las dudas").await;

    assert_eq!(column(settle(&clinic, true).await["receipts"].items(), "action"), ["cancelled"]);

    books_once(&clinic, "Mejor sí, el martes a las 10").await;
    assert_eq!(bookings(&clinic), 2);
}

#[tokio::test]
async fn a_mocks_success_does_not_hold_back_the_real_call() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), says(BOOKED), books(), says(BOOKED)]);
    let mocked = json!({"contact": "ana", "text": "El martes a las 10", "tool_mocks": {"book_visit": {"id": "B-1"}}});
    clinic.api.post(&format!("{}/chat", clinic.binding_path()), mocked).await.ok();

    clinic.chat("ana", "El martes a las 10").await;

    assert_eq!(bookings(&clinic), 1);
}

#[tokio::test]
async fn a_write_cut_off_by_a_crash_is_unsettled_and_held() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server).open().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.erp.once("POST /bookings", Answer::status(201).after(&gate));
    clinic.model.will([books(), says(UNSURE), books(), says(UNSURE)]);
    ana.writes("El martes a las 10").await;
    gate.reached().await;
    clinic.server.kill();
    clinic.server.advance(60).await;
    ana.idle().await;

    ana.asks("probá de nuevo").await;

    assert_eq!((bookings(&clinic), ana.thread().await["unsettled_writes"].items().len()), (1, 1));
}

#[tokio::test]
async fn a_hand_off_does_not_hide_an_unknown_write() {
    let clinic = with_an_unknown_booking(Clinic::with()).await;
    clinic.model.will([calls("escalate_to_human", json!({}))]);
    clinic.ana().asks("Quiero hablar con alguien").await;

    let thread = clinic.ana().thread().await;
    assert_eq!(
        [&thread["attention_reason"], &thread["attention_reasons"]],
        [&json!("write_unknown"), &json!(["write_unknown", "handoff"])]
    );
    for (reason, listed) in [("write_unknown", 1), ("handoff", 1), ("urgency", 0), ("send_unknown", 0)] {
        assert_eq!(
            clinic.api.list(&format!("/v1/agent-threads?attention_reason={reason}")).await.len(),
            listed,
            "{reason}"
        );
    }
    assert_eq!(settle(&clinic, false).await["attention_reasons"], json!(["handoff"]));
}

#[tokio::test]
async fn a_pending_write_is_held_and_backs_only_that_it_was_requested() {
    let clinic = Clinic::open().await;
    let requested = "Tu solicitud quedó registrada.";
    clinic.erp.on("POST /bookings", Answer::json(202, json!({"id": "B-1"})));
    clinic.model.will([books(), says(requested), books(), says(BOOKED), says(requested)]);

    assert_eq!(clinic.ana().asks("El martes a las 10").await, [requested]);
    assert_eq!(clinic.ana().asks("sí, confirmo").await, [requested]);

    let thread = clinic.ana().thread().await;
    assert_eq!((bookings(&clinic), &thread["receipts"], &thread["needs_attention"]), (1, &json!([]), &json!(false)));
}

#[tokio::test]
async fn the_correction_advises_a_call_only_for_what_was_not_done() {
    let clinic = Clinic::open().await;
    books_once(&clinic, "El martes a las 10").await;

    for (claim, advises) in [("Te reservé el 11 de marzo a las 17:00.", false), ("Listo, cancelé tu turno.", true)] {
        clinic.model.will([says(claim), says("Perdón, me confundí.")]);
        clinic.ana().asks("¿Y entonces?").await;

        let correction = clinic.model.last_prompt().messages.last().unwrap().text().to_lowercase();
        assert!(correction.contains("book_visit stands, and must not be done again"), "{correction}");
        assert_eq!(correction.contains("call the tool"), advises, "{correction}");
    }
}

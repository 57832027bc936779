//! The agent never says that something was done unless a tool did it.

use recado_tests::*;

use crate::script::*;

const CORRECTED: &str = "Todavía no pude hacer la reserva. ¿Probamos otro horario?";

async fn assert_blocked(clinic: &Clinic, claim: &str) {
    let ana = clinic.ana();
    clinic.model.will([says(claim), says(CORRECTED)]);

    assert_eq!(ana.asks("Quiero el martes a las 10").await, [CORRECTED]);
    assert_eq!(ana.events("reply.blocked").await.len(), 1);
    assert!(ana.runs().await[0]["guardrails"].to_string().contains("booked"));
    assert!(ana.transcript().await.iter().all(|entry| entry["text"] != claim));
}

#[tokio::test]
async fn a_booking_that_was_never_tried_is_not_announced() {
    assert_blocked(&Clinic::open().await, BOOKED).await;
}

#[tokio::test]
async fn a_booking_that_failed_is_not_announced() {
    for answer in [Answer::status(409), Answer::status(500), Answer::ok(json!({"success": false, "error": "Ocupado"}))]
    {
        let clinic = Clinic::open().await;
        clinic.erp.on("POST /bookings", answer);
        clinic.model.will([books()]);

        assert_blocked(&clinic, BOOKED).await;
        assert_eq!(clinic.ana().events("tool.failed").await.len(), 1);
    }
}

#[tokio::test]
async fn a_booking_that_timed_out_is_not_announced_and_a_person_is_asked_to_check() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"timeout_ms": 1000})).await;
    clinic.erp.on("POST /bookings", Answer::never());
    clinic.model.will([books()]);

    assert_blocked(&clinic, BOOKED).await;
    assert_eq!(clinic.ana().thread().await["needs_attention"], true);
    assert_eq!(clinic.erp.requests().len(), 1);
}

#[tokio::test]
async fn a_list_of_free_slots_backs_no_booking() {
    for claim in [BOOKED, "Listo, quedó reservado el 9 de marzo a las 10:00."] {
        let clinic = Clinic::open().await;
        clinic.model.will([calls("find_slots", json!({}))]);
        assert_blocked(&clinic, claim).await;
    }
}

#[tokio::test]
async fn a_search_by_post_backs_no_booking() {
    let clinic = Clinic::open().await;
    let url = format!("{}/search", clinic.erp.url);
    clinic.add_tool("booking.search", json!({"request": {"method": "POST", "url": url}})).await;
    clinic.publish(json!({"tools": ["booking.search"]})).await;
    clinic.erp.on("POST /search", Answer::ok(json!({"success": true})));
    clinic.model.will([calls("booking.search", json!({}))]);

    assert_blocked(&clinic, BOOKED).await;
    assert_eq!(clinic.erp.requests().len(), 1);
}

#[tokio::test]
async fn a_booking_of_another_time_backs_nothing() {
    let clinic = Clinic::open().await;
    clinic.model.will([books()]);
    assert_blocked(&clinic, "Listo, quedó reservado para el 9 de marzo a las 16:30.").await;
}

async fn with_a_booking(setup: Setup) -> Clinic {
    let clinic = setup.open().await;
    clinic.model.will([books(), says("Reservé tu turno del 9 de marzo a las 10:00.")]);
    assert_eq!(clinic.ana().asks("El martes a las 10").await, ["Reservé tu turno del 9 de marzo a las 10:00."]);
    clinic
}

#[tokio::test]
async fn an_earlier_booking_does_not_back_a_new_one() {
    let clinic = with_a_booking(Clinic::with()).await;
    assert_blocked(&clinic, "Listo, quedó reservado para el 11 de marzo a las 17:00.").await;
}

#[tokio::test]
async fn a_booking_can_be_restated_the_next_day_even_after_a_history_reset() {
    let Some(server) = Server::at("2027-03-05T12:00:00Z").await else { return };
    let clinic = with_a_booking(Clinic::with().server(server)).await;
    clinic.ana().action("reset-messages", json!({"reason": "test"})).await.ok();
    clinic.server.advance(DAY).await;

    let restated = "Sí, tu turno quedó reservado para el 9 de marzo a las 10:00.";
    clinic.model.will([says(restated)]);
    assert_eq!(clinic.ana().asks("¿quedó mi turno?").await, [restated]);
    assert!(clinic.model.last_prompt().mentions(TUESDAY));
}

#[tokio::test]
async fn a_cancellation_voids_the_bookings_receipt() {
    let clinic = with_a_booking(Clinic::with()).await;
    let input = json!({"type": "object", "properties": {"id": {"type": "string", "description": "The booking"}}});
    let request = json!({"method": "DELETE", "url": format!("{}/bookings/{{{{args.id}}}}", clinic.erp.url)});
    clinic.add_tool("cancel_visit", json!({"input": input, "request": request})).await;
    clinic.publish(json!({"tools": ["cancel_visit"]})).await;
    clinic.erp.on("DELETE /bookings/B-4417", Answer::status(204));
    clinic.model.will([calls("cancel_visit", json!({"id": "B-4417"})), says("Listo, cancelé tu turno.")]);
    assert_eq!(clinic.ana().asks("Cancelalo").await, ["Listo, cancelé tu turno."]);

    assert_blocked(&clinic, "Sí, tu turno quedó reservado para el 9 de marzo a las 10:00.").await;
}

#[tokio::test]
async fn a_booking_backs_no_other_kind_of_claim() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), says("Quedó reservado y ya te devolvimos el dinero."), says(BOOKED)]);

    assert_eq!(clinic.ana().asks("El martes a las 10").await, [BOOKED]);
}

#[tokio::test]
async fn a_model_that_insists_gets_one_more_try_and_then_a_person_takes_over() {
    let clinic = Clinic::open().await;
    clinic.model.always(says(BOOKED));

    assert_eq!(clinic.ana().asks("El martes a las 10").await, [notice("failure")]);
    assert_eq!(clinic.model.call_count(), 2);
    assert_muted(&clinic.ana(), "handoff", Some("failure"), true).await;
}

#[tokio::test]
async fn the_corrected_try_may_make_the_claim_true() {
    let clinic = Clinic::open().await;
    clinic.model.will([says(BOOKED), books(), says(BOOKED)]);

    assert_eq!(clinic.ana().asks("El martes a las 10").await, [BOOKED]);
    assert_eq!(clinic.erp.requests().len(), 1);
}

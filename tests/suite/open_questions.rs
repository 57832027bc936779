//! The agent's open question outlives a reset of its history.

use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn a_question_asked_at_a_milestone_is_known_in_the_next_turn_only() {
    let clinic = greeting(Clinic::with()).await;
    let (ana, asked) = (clinic.ana(), "Listo, reservé para Tomi. ¿Reservo 16:30 para Juli?");
    clinic.set_behavior("book_visit", json!({"terminates_thread": true})).await;
    clinic.model.will([books(), says(asked)]);
    assert_eq!(ana.asks("Turnos para Tomi y Juli").await, [asked]);
    assert!(history(&ana).await.is_empty());

    ana.asks("sí").await;
    let prompt = clinic.model.last_prompt();
    assert!(prompt.mentions("¿Reservo 16:30 para Juli?") && !prompt.mentions("Turnos para Tomi y Juli"));

    ana.asks("gracias").await;
    assert!(!clinic.model.last_prompt().mentions("¿Reservo 16:30"));
}

#[tokio::test]
async fn a_yes_to_the_open_question_is_not_answered_with_the_first_bookings_receipt() {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"terminates_thread": true})).await;
    clinic.model.will([books(), says("Listo, Tomi quedó reservado. ¿Reservo también para Juli?")]);
    clinic.ana().asks("Turnos para Tomi y Juli").await;
    clinic.model.will([says(BOOKED), says("Todavía no.")]);

    assert_eq!(clinic.ana().asks("sí").await, ["Todavía no."]);
}

#[tokio::test]
async fn a_question_from_thursday_is_known_on_monday_and_a_statement_is_not() {
    let Some(server) = Server::at("2026-12-31T15:00:00Z").await else { return };
    let clinic = greeting(Clinic::with().server(server)).await;
    let customers = crowd(&clinic, 3);
    for (customer, reply) in
        customers.iter().zip(["Hay lugar el martes. ¿Te lo reservo?", "Hay lugar el martes.", "¿Te lo reservo?"])
    {
        clinic.model.will([says(reply)]);
        customer.asks("Quiero un turno").await;
    }
    customers[2].action("reset-messages", json!({})).await.ok();
    clinic.server.advance(4 * DAY).await;

    for (customer, is_known) in customers.iter().zip([true, false, false]) {
        customer.asks("sí dale").await;
        let prompt = clinic.model.last_prompt();
        assert_eq!(prompt.mentions("of 2026-12-31 15:00: \"Hay lugar el martes. ¿Te lo reservo?\""), is_known);
        assert_eq!(prompt.mentions("may be answering"), is_known);
        assert_eq!(history(customer).await.len(), 2);
    }
}

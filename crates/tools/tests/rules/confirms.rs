use recado_types::Named;

use crate::*;

fn confirms(method: &str, slug: &str) -> String {
    let tool = declared(json!({"request": {"method": method, "url": "https://erp.example"}}));
    tool.confirms(slug).iter().map(|action| action.name()).collect()
}

#[test]
fn a_slug_says_what_a_write_confirms() {
    let table = [
        ("booked", "book_visit booking.create bookAppointment reservar_turno crear_cita agendar_consulta termin_buchen tisch_reservieren"),
        ("cancelled", "cancel_booking anular_turno desmarcar_consulta termin_absagen delete_appointment cancel_order"),
        ("rescheduled", "reschedule update_booking reprogramar_turno remarcar_consulta termin_verschieben cambiar_cita"),
        ("paid", "pay_invoice cobrar_reserva rechnung_bezahlen"),
        ("refunded", "refund_payment reembolsar estornar_pagamento rueckerstattung"),
        ("sent", "send_booking_link enviar_recordatorio email_senden"),
        ("registered", "report_fault create_ticket registrar_reclamo cadastrar_cliente add_booking_note schedule_callback create_payment_link"),
        ("", "search_bookings booking.search check_availability buscar_turnos consultar_reserva pesquisar_horarios terminsuche
            getBooking list_cancellations cancellation_policy booking_draft join_waitlist bookings slots delete_booking_note"),
    ];
    for (expected, slugs) in table {
        for slug in slugs.split_whitespace() {
            assert_eq!(confirms("POST", slug), expected, "{slug}");
        }
    }
}

#[test]
fn the_method_counts_too() {
    assert_eq!(confirms("GET", "book_visit"), "");
    assert_eq!(confirms("DELETE", "booking"), "cancelled");
}

#[test]
fn what_is_declared_wins_and_makes_a_get_a_write() {
    let tool = |method, confirms| {
        declared(
            json!({"request": {"method": method, "url": "https://erp.example"}, "behavior": {"confirms": confirms}}),
        )
    };
    assert_eq!(tool("POST", json!([])).confirms("book_visit"), []);
    assert!(tool("GET", json!(["booked"])).is_write() && !tool("GET", json!(["booked"])).is_idempotent());
    assert!(tool("GET", json!([])).is_idempotent());
}

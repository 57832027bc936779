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
        ("rescheduled", "reschedule reprogramar_turno remarcar_consulta termin_verschieben"),
        ("paid", "pay_invoice cobrar_reserva rechnung_bezahlen"),
        ("refunded", "refund_payment reembolsar estornar_pagamento rueckerstattung"),
        ("sent", "send_booking_link send_quote email_quote enviar_cotizacion enviar_recordatorio email_senden"),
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

#[test]
fn changes_and_deletions_are_told_from_bookings() {
    let table = [
        (
            "updated",
            "update_address adresse_aendern actualizar_direccion atualizar_cadastro update_reservation_baggages
            update_reservation_passengers update_order_status set_status",
        ),
        (
            "rescheduledupdated",
            "update_booking cambiar_cita crm.updateBookingById update_reservation_flights change_booking_date",
        ),
        ("deleted", "delete_customer_data eliminar_datos excluir_conta kundendaten_loeschen"),
        ("updateddeleted", "remove_item_from_order"),
        ("registeredupdated", "add_baggage_to_booking create_or_update_contact"),
        ("cancelledrefunded", "cancel_and_refund"),
        (
            "booked",
            "book_slot reservar_turno schedule_appointment book_reservation agendar_horario reservar_horario
            reserve_table pedir_cita schedule_demo book_new_patient",
        ),
    ];
    for (expected, slugs) in table {
        for slug in slugs.split_whitespace() {
            assert_eq!((confirms("POST", slug).as_str(), warns(slug)), (expected, false), "{slug}");
        }
    }
}

fn warns(slug: &str) -> bool {
    let draft = json!({"name": slug, "description": "Does a thing for the customer.", "method": "POST", "url": "https://erp.example"});
    review(draft).warnings.iter().any(|warning| warning.field == "behavior.confirms")
}

#[test]
fn a_name_that_may_mislead_confirms_no_action_and_warns() {
    let doubtful =
        "createSchedule update_schedule deleteSchedule post_schedule reserveSlot create_slot block_slot crear_horario
        add_book cancel_refund reject_refund book_or_cancel cancel_refund_request";
    let asking =
        "erstattung_beantragen request_refund_approval solicitar_reembolso request_cancellation pedir_reembolso
        create_refund_request erstattungsantrag request_booking";
    for (expected, slugs) in [("", doubtful), ("registered", asking)] {
        for slug in slugs.split_whitespace() {
            assert_eq!((confirms("POST", slug).as_str(), warns(slug)), (expected, true), "{slug}");
        }
    }
}

fn with_status(method: &str, status: Value, behavior: Value) -> Value {
    json!({
        "input": {"properties": {"status": status}, "$defs": {"S": {"enum": ["CONFIRMED", "CANCELED", "cancellation_requested"]}}},
        "request": {"method": method, "url": "https://erp.example", "body": "{{args}}"}, "behavior": behavior,
    })
}

#[test]
fn confirms_may_follow_an_argument() {
    let rule = json!({"argument": "status", "when": {"cancelled": ["cancelled"], "2": ["paid"], "draft": []}, "else": ["updated"]});
    let tool = declared(with_status("POST", json!({"description": "Its state"}), json!({"confirms": rule})));
    assert_eq!(json!(tool.confirms("x")), json!(["paid", "cancelled", "updated"]));
    for (arguments, expected) in [
        (json!({"status": "Cancelled"}), json!(["cancelled"])),
        (json!({"status": 2}), json!(["paid"])),
        (json!({"status": "draft"}), json!([])),
        (json!({"status": "seated"}), json!(["updated"])),
        (json!(null), json!(["updated"])),
    ] {
        assert_eq!(json!(tool.confirms_call("x", &arguments)), expected, "{arguments}");
    }
}

#[test]
fn a_change_whose_status_can_cancel_is_inferred_to_follow_it() {
    let listed = json!({"description": "Its state", "anyOf": [{"$ref": "#/$defs/S"}, {"type": "null"}]});
    for (method, slug) in [("PUT", "update_booking"), ("PATCH", "bookings"), ("POST", "update_booking_status")] {
        let tool = declared(with_status(method, listed.clone(), json!({})));
        let of = |status| json!(tool.confirms_call(slug, &json!({"status": status})));
        assert_eq!([of("CANCELED"), of("CONFIRMED")], [json!(["cancelled"]), json!(["updated"])], "{slug}");
        assert_eq!((of("cancellation_requested"), tool.confirms_doubt(slug)), (json!(["updated"]), None));
    }
    let free = declared(with_status("PUT", json!({"description": "Its state", "type": "string"}), json!({})));
    assert_eq!(json!(free.confirms_call("update_booking", &json!({"status": "cancelado"}))), json!(["cancelled"]));
    assert_eq!(json!(declared(with_status("POST", listed, json!({}))).confirms("create_booking")), json!(["booked"]));
}

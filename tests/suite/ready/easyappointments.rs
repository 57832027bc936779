//! Against a mock that answers as Easy!Appointments' OpenAPI file says. Like the real one, it takes any time, and like an old one it ignores filters.

use super::*;

async fn clinic() -> (Clinic, Endpoint) {
    let (clinic, easy) = (Clinic::open().await, Endpoint::start());
    let serve = |route: &str, answer: Answer| {
        easy.serve(
            route,
            move |request| if request.bearer() == Some(KEY) { answer.clone() } else { Answer::status(401) },
        );
    };
    let visit = json!({"id": 40, "customerId": 8, "start": "2050-09-06 10:00:00", "end": "2050-09-06 10:30:00", "hash": "manage-me"});
    serve("GET /services", Answer::ok(json!([{"id": 1, "name": "Cleaning", "duration": 30}])));
    serve(
        "GET /providers",
        Answer::ok(json!([{"id": 2, "firstName": "Eva", "services": [1], "email": "eva@clinic.example"}])),
    );
    serve("GET /availabilities", Answer::ok(json!(["10:00", "16:30"])));
    let mother = json!({"id": 6, "firstName": "Rosa", "phone": "+34 600 000 009", "notes": ANA});
    serve("GET /customers", Answer::ok(json!([mother, {"id": 5, "firstName": "Ana", "phone": "+34600000001"}])));
    serve("POST /customers", Answer::json(201, json!({"id": 8})));
    serve("POST /appointments", Answer::json(201, visit.clone()));
    serve("GET /appointments", Answer::ok(json!([visit, {"id": 41, "customerId": 6}])));
    serve("GET /appointments/40", Answer::ok(visit));
    serve("DELETE /appointments/40", Answer::status(204));
    connect(&clinic, "easyappointments", &[("EASYAPPOINTMENTS_URL", &easy.url), ("EASYAPPOINTMENTS_TOKEN", KEY)]).await;
    (clinic, easy)
}

fn visit(fields: Value) -> Value {
    merged(json!({"service_id": 1, "provider_id": 2, "date": "2050-09-06"}), fields)
}

#[tokio::test]
async fn a_time_is_booked_only_while_it_is_free_and_only_for_the_customers_own_record() {
    let (clinic, easy) = clinic().await;
    let made = [
        ("easy.list_services", json!({})),
        ("easy.find_slots", visit(json!({}))),
        ("easy.find_customer", json!({})),
        ("easy.book", visit(json!({"customer_id": 6, "time": "10:00"}))),
        ("easy.book", visit(json!({"customer_id": 5, "time": "11:00"}))),
        ("easy.book", visit(json!({"customer_id": 5, "time": "10:00"}))),
    ];

    let seen = shown(&clinic, ANA, &made, "Listo, quedó reservado a las 10:00.").await;

    assert_eq!((&seen[1], &seen[2]), (&json!(["10:00", "16:30"]), &json!([{"id": 5, "firstName": "Ana"}])));
    assert!(is_refused(&seen[3]) && is_refused(&seen[4]), "{seen:?}");
    let [booked] = &easy.requests_to("POST /appointments")[..] else { panic!() };
    assert_eq!(json!([booked.json()["customerId"], booked.json()["start"]]), json!([5, "2050-09-06 10:00:00"]));
    assert!(!["eva@", "manage-me", "Rosa"].iter().any(|private| json!(seen).to_string().contains(private)));
}

#[tokio::test]
async fn a_new_customer_registers_and_can_then_move_and_cancel() {
    let (clinic, easy) = clinic().await;
    let made = [
        ("easy.list_services", json!({})),
        ("easy.find_customer", json!({})),
        ("easy.register_customer", json!({"first_name": "Bruno", "last_name": "Gil", "email": "b@gil.example"})),
        ("easy.list_bookings", json!({"customer_id": 8})),
        ("easy.reschedule", visit(json!({"booking_id": 40, "time": "10:00", "customer_id": 8}))),
    ];

    let seen = shown(&clinic, BRUNO, &made, "Listo, cambié tu cita.").await;
    assert_eq!((&seen[1], seen[3].items().len()), (&json!([]), 1));
    shown(&clinic, BRUNO, &[("easy.cancel", json!({"booking_id": 40}))], "Listo, tu cita quedó cancelada.").await;

    assert_eq!(easy.requests_to("POST /customers")[0].json()["phone"], "+34600000002");
    assert_eq!(easy.requests_to("DELETE /appointments/40").len(), 2);
}

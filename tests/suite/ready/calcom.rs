//! Against a mock that answers as Cal.com's OpenAPI file says.

use super::*;

const START: &str = "2050-09-06T10:00:00.000+02:00";

fn booking(uid: &str, phone: &str, status: &str) -> Value {
    json!({
        "id": 1, "uid": uid, "status": status, "title": "Cleaning", "hosts": [{"email": "owner@clinic.example"}],
        "start": "2050-09-06T08:00:00.000Z", "end": "2050-09-06T08:30:00.000Z",
        "attendees": [{"name": "Ana", "email": format!("{phone}@sms.cal.com")}],
    })
}

async fn clinic() -> (Clinic, Endpoint) {
    let (clinic, cal) = (Clinic::open().await, Endpoint::start());
    let serve = |route: &str, version: &'static str, data: Value| {
        cal.serve(route, move |request| {
            match (request.bearer(), request.header("cal-api-version"), request.header("token")) {
                (Some(KEY), Some(sent), None) if sent == version => {
                    Answer::ok(json!({"status": "success", "data": data}))
                }
                _ => Answer::json(400, json!({"status": "error"})),
            }
        });
    };
    serve("GET /v2/event-types", "2024-06-14", json!([{"id": 7, "title": "Cleaning", "lengthInMinutes": 30}]));
    serve("GET /v2/slots", "2024-09-04", json!({"2050-09-06": [{"start": START}]}));
    serve("POST /v2/bookings", "2024-08-13", booking("a1", ANA, "accepted"));
    serve("GET /v2/bookings", "2024-08-13", json!([booking("a1", ANA, "accepted"), booking("b1", BRUNO, "accepted")]));
    serve("POST /v2/bookings/a1/reschedule", "2024-08-13", booking("a2", ANA, "accepted"));
    serve("POST /v2/bookings/a1/cancel", "2024-08-13", booking("a1", ANA, "cancelled"));
    connect(&clinic, "Cal.com", &[("CALCOM_URL", &cal.url), ("CALCOM_API_KEY", KEY)]).await;
    (clinic, cal)
}

fn booking_calls() -> [(&'static str, Value); 3] {
    [
        ("calcom.list_services", json!({})),
        ("calcom.find_slots", json!({"service_id": 7, "first_day": "2050-09-06", "last_day": "2050-09-07"})),
        ("calcom.book", json!({"service_id": 7, "start": START, "name": "Ana"})),
    ]
}

#[tokio::test]
async fn a_booking_is_made_in_the_customers_own_name_and_told_in_local_time() {
    let (clinic, cal) = clinic().await;

    let seen =
        shown(&clinic, ANA, &booking_calls(), "Listo, quedó reservado el martes 6 de septiembre a las 10:00.").await;

    let attendee = json!({"name": "Ana", "timeZone": "Europe/Madrid", "phoneNumber": "+34600000001", "email": "34600000001@sms.cal.com"});
    assert_eq!(
        cal.requests_to("POST /v2/bookings")[0].json(),
        json!({"eventTypeId": 7, "start": START, "attendee": attendee})
    );
    assert!(!json!(seen).to_string().contains("owner@"));
}

#[tokio::test]
async fn a_booking_that_awaits_the_host_is_only_requested() {
    let (clinic, cal) = clinic().await;
    cal.once(
        "POST /v2/bookings",
        Answer::json(201, json!({"status": "success", "data": booking("a1", ANA, "pending")})),
    );

    assert_eq!(shown(&clinic, ANA, &booking_calls(), "Falta que lo confirmen.").await[2]["outcome"], "pending");
}

#[tokio::test]
async fn only_the_customers_own_bookings_are_listed_moved_and_cancelled() {
    let (clinic, cal) = clinic().await;
    let made = [("calcom.list_bookings", json!({})), ("calcom.cancel", json!({"uid": "b1"}))];

    let seen = shown(&clinic, ANA, &made, "No pude cancelar esa cita. La tuya es el martes 6 a las 10:00.").await;

    assert!(seen[0]["data"].items().len() == 1 && is_refused(&seen[1]), "{seen:?}");
    assert_eq!(seen[0]["data"][0]["start"], "2050-09-06T10:00:00+02:00");
    assert!(cal.requests().iter().all(|request| request.method == "GET"));
    shown(&clinic, ANA, &[("calcom.reschedule", json!({"uid": "a1", "start": START}))], "Listo, cambié tu cita.").await;
    shown(&clinic, ANA, &[("calcom.cancel", json!({"uid": "a1"}))], "Listo, tu cita quedó cancelada.").await;
}

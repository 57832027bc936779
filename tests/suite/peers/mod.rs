//! Calls held by the vendors' own libraries.

mod platforms;
mod twilio;

use recado_tests::*;

const CALLER: &str = "+34612345678";
const FRONT_DESK: &str = "+34910000000";
const GREETING: &str = "Clínica Sur, buenos días.";
const FILLER: &str = "Un momento, lo apunto.";
const BOOK: &str = "Quiero una cita el 9 de marzo a las diez";
const BOOKED: &str = "Listo, tu cita quedó reservada.";
const GOODBYE: &str = "Hasta pronto.";
const ASK_FOR_STAFF: &str = "Es por una factura antigua";

/// A clinic whose agent also answers this channel.
async fn clinic_with_line(kind: &str, config: Value) -> (Clinic, Value) {
    let clinic = Clinic::open().await;
    clinic.set_behavior("book_visit", json!({"announce": FILLER})).await;
    let config = merged(json!({"greeting": GREETING, "transfer_to": FRONT_DESK}), config);
    let channel = clinic.add_channel(kind, config).await.record.clone();
    (clinic, channel)
}

/// The booking is not answered until the gate opens.
fn will_book(clinic: &Clinic) -> Gate {
    let (gate, start) = (Gate::new(), "2027-03-09 10:00");
    clinic.model.will([calls("book_visit", json!({"start": start})), says(BOOKED)]);
    clinic.erp.once("POST /bookings", Answer::json(201, json!({"id": "B-4417", "start": start})).after(&gate));
    gate
}

fn will_hang_up(clinic: &Clinic) {
    clinic.model.will([calls("end_call", json!({"text": GOODBYE}))]);
}

fn will_hand_off(clinic: &Clinic) {
    clinic.model.will([calls("escalate_to_human", json!({"reason": "factura"}))]);
}

use jiff::tz::TimeZone;
use recado_guardrails::bookings::meant;
use recado_types::common::Action::{self, *};
use recado_types::history::Receipt;

use crate::replies::receipt;

/// Two children at one hour, in the same branch, and their mother on another day.
fn family() -> [Receipt; 3] {
    [("Lucía", "10 15:00", 4821), ("Tomás", "10 15:00", 4822), ("Ana", "12 11:00", 4823)].map(|(name, start, id)| {
        let arguments = format!(r#"{{"patient":"{name}","start":"2026-03-{start}","branch_id":"BR-700"}}"#);
        Receipt { run_id: "earlier".into(), ..receipt(Booked, &arguments, &format!(r#"{{"id":"RK-{id}"}}"#)) }
    })
}

#[test]
fn a_change_is_of_the_bookings_that_it_names_and_of_all_that_it_cannot_tell_apart() {
    let cases: [(Action, &str, &[usize]); 9] = [
        (Cancelled, r#"{"id":"RK-4822"}"#, &[1]),
        (Cancelled, r#"{"appointment_id":"RK-4823","branch_id":"BR-700"}"#, &[2]),
        (Cancelled, r#"{"id":"RK-9000"}"#, &[]),
        (Cancelled, r#"{"date":"2026-03-12"}"#, &[2]),
        (Cancelled, r#"{"start":"2026-03-10 15:00","patient":"Tomás"}"#, &[1]),
        (Cancelled, r#"{"start":"2026-03-10 15:00"}"#, &[0, 1]),
        (Cancelled, "{}", &[0, 1, 2]),
        (Rescheduled, r#"{"id":"RK-4821","start":"2026-03-12 11:00"}"#, &[0]),
        (Rescheduled, r#"{"old_start":"2026-03-12 11:00","new_start":"2026-03-10 15:00"}"#, &[2]),
    ];
    let family = family();
    for (action, arguments, expected) in cases {
        let change = receipt(action, arguments, r#"{"success":true}"#);
        assert_eq!(meant(&change, &family.each_ref(), &TimeZone::UTC), expected, "{arguments}");
    }
}

#[test]
fn what_else_an_answer_holds_and_what_is_of_someone_or_something_else_ends_no_booking() {
    let earlier = |arguments, outcome| Receipt { run_id: "earlier".into(), ..receipt(Booked, arguments, outcome) };
    let (numbered, unnumbered) = (
        [r#"{"id":4821,"code":200}"#, r#"{"id":4822,"code":200}"#].map(|outcome| earlier("{}", outcome)),
        [earlier(r#"{"patient":"Lucía Paz"}"#, "{}"), receipt(Booked, r#"{"patient":"Ana Paz"}"#, "{}")],
    );
    let of_an_order = Receipt { tool: "cancel_order".into(), ..receipt(Cancelled, r#"{"id":4821}"#, "{}") };
    let cases: [(Receipt, &[Receipt; 2], &[usize]); 7] = [
        (receipt(Cancelled, r#"{"id":4821}"#, r#"{"appointments":[{"id":4822}]}"#), &numbered, &[0]),
        (receipt(Cancelled, r#"{"id":5500}"#, r#"{"code":200}"#), &numbered, &[]),
        (of_an_order, &numbered, &[]),
        (receipt(Cancelled, r#"{"patient":"Tomás Paz"}"#, "{}"), &unnumbered, &[]),
        (receipt(Cancelled, r#"{"patient":"lucia"}"#, "{}"), &unnumbered, &[0]),
        (receipt(Cancelled, r#"{"patient":"Ana"}"#, "{}"), &unnumbered, &[]),
        (receipt(Rescheduled, r#"{"patient":"Ana"}"#, "{}"), &unnumbered, &[1]),
    ];
    for (change, bookings, expected) in cases {
        assert_eq!(meant(&change, &bookings.each_ref(), &TimeZone::UTC), expected, "{}", change.arguments);
    }
}

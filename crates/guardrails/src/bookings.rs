//! Which of a contact's bookings a cancellation or a move is of.

use jiff::tz::TimeZone;
use recado_types::common::Action;
use recado_types::history::Receipt;
use serde_json::Value;

use crate::evidence::{Facts, Side, listed, name_words};
use crate::receipts::{Change, Standing};

/// A key made only of these names the booking itself, or holds it. `slot_id` and `branch.id` name something else.
const OWN_KEY: &str = "id uid uuid ref reference referencia code codigo number numero nro folio localizador protocolo \
    confirmation appointment* booking* reservation* visit* event* turno* cita* reserva* consulta* agendamento* termin* \
    buchung* data result old previous original new de";

/// The places of the bookings that a change may be of. There is more than one only if nothing tells them apart.
pub fn meant(change: &Receipt, bookings: &[&Receipt], zone: &TimeZone) -> Vec<usize> {
    let [named, former] = [Side::Current, Side::Former].map(|side| facts(change, side, zone));
    let known = Vec::from_iter(bookings.iter().map(|booking| facts(booking, Side::Current, zone)));
    let standing = Vec::from_iter(bookings.iter().zip(&known).map(|(booking, facts)| Standing {
        action: Some(Action::Booked),
        facts,
        may_be_meant: booking.run_id != change.run_id,
    }));
    let is_a_move = matches!(change.action, Action::Rescheduled | Action::Updated);
    let action = if is_a_move { Action::Rescheduled } else { Action::Cancelled };
    let voided = Change { action, named: &named, former: &former }.voids(&standing);
    let mut places = Vec::from_iter((0..voided.len()).filter(|place| voided[*place]));
    let undone = if is_a_move { &former } else { &named };
    // Two children may have the same hour, and then only their names differ.
    let likeness = |place: &usize| {
        let known = &known[*place];
        (known.fit(&undone.days, &undone.times), known.values.intersection(&named.values).count())
    };
    let best = places.iter().map(likeness).max();
    places.retain(|place| Some(likeness(place)) == best);
    places
}

/// Whether a call's arguments name one of the `others` by its reference, and none of the `wanted`.
pub fn names_only_another(arguments: &str, wanted: &[Receipt], others: &[&Receipt]) -> bool {
    let named = own_references(arguments, "");
    let is_named = |booking: &Receipt| facts(booking, Side::Current, &TimeZone::UTC).shares_identifier(&named);
    others.iter().any(|other| is_named(other)) && !wanted.iter().any(is_named)
}

fn facts(receipt: &Receipt, side: Side, zone: &TimeZone) -> Facts {
    let mut facts = Facts::of_receipt(receipt, side, zone);
    let own = own_references(&receipt.arguments, &receipt.outcome).identifiers;
    if !own.is_empty() {
        facts.identifiers = own;
    }
    facts
}

fn own_references(arguments: &str, outcome: &str) -> Facts {
    let [arguments, outcome] = [arguments, outcome].map(|text| {
        let mut value = serde_json::from_str(text).unwrap_or_default();
        keep_own(&mut value);
        value.to_string()
    });
    Facts::of_call(&arguments, &outcome, 0, Side::Current, &TimeZone::UTC)
}

fn keep_own(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(keep_own),
        Value::Object(fields) => {
            fields.retain(|key, _| name_words(key).iter().all(|word| listed(OWN_KEY, word)));
            fields.values_mut().for_each(keep_own);
        }
        _ => {}
    }
}

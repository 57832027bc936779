//! Which of a contact's bookings a cancellation or a move is of.

use jiff::tz::TimeZone;
use recado_types::common::Action;
use recado_types::history::Receipt;
use serde_json::{Map, Value};

use crate::evidence::{Facts, Side, listed, name_words};
use crate::receipts::{Change, Standing};

/// A key made only of these names the booking itself, or holds it. `slot_id` and `branch.id` name something else.
const OWN_KEY: &str = "id uid uuid ref reference referencia code codigo number numero nro folio localizador protocolo \
    confirmation appointment* booking* reservation* visit* event* turno* cita* reserva* consulta* agendamento* termin* \
    buchung* data result old previous original new de";
const MOMENT_KEY: &str = "start* end ends date* day weekday time* when fecha* dia hora horario inicio datum tag zeit \
    uhrzeit wochentag beginn";
const PERSON_KEY: &str = "patient* paciente name nombre nome child pet mascota";

/// The places of the bookings that a change may be of. There is more than one only if nothing tells them apart.
pub fn meant(change: &Receipt, bookings: &[&Receipt], zone: &TimeZone) -> Vec<usize> {
    let [mut named, former] = [Side::Current, Side::Former].map(|side| facts(change, side, zone));
    let known = Vec::from_iter(bookings.iter().map(|booking| facts(booking, Side::Current, zone)));
    // The answer may go on to name other bookings.
    let asked = own_references(&change.arguments, "");
    if known.iter().any(|known| known.shares_identifier(&asked)) {
        named.identifiers = asked.identifiers;
    }
    let is_a_move = matches!(change.action, Action::Rescheduled | Action::Updated);
    let action = if is_a_move { Action::Rescheduled } else { Action::Cancelled };
    // An order may have the same number as an appointment.
    let is_of_an_errand = named.line.is_some_and(|line| line > 0);
    let voided = |in_this_turn_too: bool| {
        let standing = Vec::from_iter(bookings.iter().zip(&known).map(|(booking, facts)| {
            let is_ruled_out = is_of_an_errand && facts.line != named.line
                || !named.shares_identifier(facts) && are_of_two_people(change, booking);
            let may_be_meant = in_this_turn_too || booking.run_id != change.run_id;
            Standing { action: (!is_ruled_out).then_some(Action::Booked), facts, may_be_meant }
        }));
        let voided = Change { action, named: &named, former: &former }.voids(&standing);
        Vec::from_iter((0..voided.len()).filter(|place| voided[*place]))
    };
    // Beside a cancellation, this turn's booking is its replacement.
    let mut places = Some(voided(false)).filter(|places| !places.is_empty()).unwrap_or_else(|| voided(is_a_move));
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

/// Whether two answers have given the same references.
pub fn is_same(one: &Receipt, other: &Receipt) -> bool {
    let [ours, theirs] = [one, other].map(|receipt| own_references("", &receipt.outcome).identifiers);
    !ours.is_empty() && ours == theirs && !are_of_two_people(one, other)
}

pub fn names_a_moment(key: &str) -> bool {
    name_words(key).iter().any(|word| listed(MOMENT_KEY, word))
}

/// Whether an argument that both have names somebody else.
fn are_of_two_people(one: &Receipt, other: &Receipt) -> bool {
    let [ours, theirs] =
        [one, other].map(|receipt| serde_json::from_str::<Map<_, _>>(&receipt.arguments).unwrap_or_default());
    let mut names = ours.iter().filter(|(key, _)| name_words(key).iter().all(|word| listed(PERSON_KEY, word)));
    names.any(|(key, ours)| {
        let [ours, theirs] = [Some(ours), theirs.get(key)].map(|name| name.and_then(Value::as_str).map(name_words));
        // One may give only the first name.
        let is_within = |part: &[String], whole: &[String]| part.iter().all(|word| whole.contains(word));
        ours.zip(theirs).is_some_and(|(ours, theirs)| !is_within(&ours, &theirs) && !is_within(&theirs, &ours))
    })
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
            let is_a_status = |key: &str, value: &Value| {
                matches!(key, "code" | "codigo") && matches!(value.to_string().trim_matches('"'), "0" | "200" | "201")
            };
            fields.retain(|key, value| {
                name_words(key).iter().all(|word| listed(OWN_KEY, word)) && !is_a_status(key, value)
            });
            fields.values_mut().for_each(keep_own);
        }
        _ => {}
    }
}

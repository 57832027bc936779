//! The rules of each area, and what they have in common. `endpoint.py` follows the same rules.

mod agenda;
mod people;
mod shop;
mod tables;

use recado_types::sandbox::{Details, Entry};
use serde_json::{Value, json};

use crate::call::{Call, Done, Refusal, Result, conflict, minute};
use crate::{Object, Tool};

/// For one tenant, cancelled ones included.
pub const MAX_ENTRIES: usize = 500;

/// The letter that starts a reference.
const APPOINTMENT: char = 'A';
const TABLE: char = 'T';
const HOLD: char = 'H';
const CALLBACK: char = 'C';
const PERSON: char = 'P';
const ORDER: char = 'O';

/// `fields` has the tool's arguments, `customer` and `now`. `entries` are all of the tenant's.
pub fn run(tool: &Tool, fields: &Object, entries: &[Entry]) -> Result<Done> {
    let call = &Call::read(fields, entries)?;
    let done = match tool.slug.trim_start_matches("sandbox.") {
        "agenda.list_services" => Ok(agenda::list_services()),
        "agenda.find_slots" => agenda::find_slots(call),
        "agenda.book" => agenda::book(call),
        "agenda.list_bookings" => Ok(list(call, APPOINTMENT, "bookings")),
        "agenda.reschedule" => agenda::reschedule(call),
        "agenda.cancel" => cancel(call, APPOINTMENT),
        "tables.check_availability" => tables::check_availability(call),
        "tables.book" => tables::book(call),
        "tables.list_bookings" => Ok(list(call, TABLE, "bookings")),
        "tables.cancel" => cancel(call, TABLE),
        "stock.search" => shop::search(call),
        "stock.check" => shop::check(call),
        "stock.reserve" => shop::reserve(call),
        "stock.release" => cancel(call, HOLD),
        "callbacks.request" => people::request_callback(call),
        "callbacks.list" => Ok(list(call, CALLBACK, "callbacks")),
        "callbacks.cancel" => cancel(call, CALLBACK),
        "contacts.get" => people::get_contact(call),
        "contacts.save" => people::save_contact(call),
        "orders.create" => shop::order(call),
        "orders.list" => Ok(list(call, ORDER, "orders")),
        "orders.cancel" => cancel(call, ORDER),
        _ => Err(Refusal::new(404, "There is no such tool.")),
    }?;
    let adds = done.change.as_ref().is_some_and(|new| entries.iter().all(|old| old.number != new.number));
    if adds && entries.len() >= MAX_ENTRIES {
        return Err(conflict(format!("The sandbox is full, with {MAX_ENTRIES} records. Its owner has to reset it.")));
    }
    Ok(done)
}

fn saved(entry: Entry) -> Done {
    Done::new(show(&entry), Some(entry))
}

fn list(call: &Call, kind: char, key: &str) -> Done {
    let is_current = |entry: &&Entry| kind == ORDER || !entry.cancelled && !is_over(call, entry);
    let own = call.own().filter(|entry| kind_of(entry) == kind).filter(is_current);
    Done::new(json!({key: own.map(show).collect::<Value>()}), None)
}

fn cancel(call: &Call, kind: char) -> Result<Done> {
    Ok(saved(Entry { cancelled: true, ..referred(call, kind)?.clone() }))
}

/// The entry that `reference` names, if it can still be changed. Another customer's is as unknown as a made-up one.
fn referred<'a>(call: &Call<'a>, kind: char) -> Result<&'a Entry> {
    let wanted = call.fields.text("reference")?;
    match call.own().find(|entry| kind_of(entry) == kind && reference(entry).eq_ignore_ascii_case(wanted)) {
        None => Err(Refusal::new(404, "This customer has nothing with that reference.")),
        Some(entry) if entry.cancelled => Err(conflict("That is already cancelled.")),
        Some(entry) if is_over(call, entry) => Err(conflict("That has already taken place.")),
        Some(entry) => Ok(entry),
    }
}

fn is_over(call: &Call, entry: &Entry) -> bool {
    match &entry.details {
        Details::Appointment(appointment) => appointment.start <= minute(call.now),
        Details::Table(table) => table.start <= minute(call.now),
        _ => false,
    }
}

fn kind_of(entry: &Entry) -> char {
    match entry.details {
        Details::Appointment(_) => APPOINTMENT,
        Details::Table(_) => TABLE,
        Details::Hold(_) => HOLD,
        Details::Callback(_) => CALLBACK,
        Details::Person(_) => PERSON,
        Details::Order(_) => ORDER,
    }
}

fn reference(entry: &Entry) -> String {
    format!("{}-{}", kind_of(entry), entry.number)
}

fn show(entry: &Entry) -> Value {
    let (status, details) = match &entry.details {
        Details::Appointment(appointment) => ("confirmed", json!(appointment)),
        Details::Table(table) => ("confirmed", json!(table)),
        Details::Hold(line) => ("reserved", json!(line)),
        Details::Callback(callback) => ("registered", json!(callback)),
        Details::Person(person) => ("registered", json!(person)),
        Details::Order(order) => {
            ("registered", json!({"items": order.items, "address": order.address, "total": shop::total(&order.items)}))
        }
    };
    let status = if entry.cancelled { "cancelled" } else { status };
    let head = [("reference".to_owned(), reference(entry).into()), ("status".to_owned(), status.into())];
    let details = details.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    Value::Object(head.into_iter().chain(details.map(|(name, value)| (name.clone(), value.clone()))).collect())
}

fn euros(cents: u64) -> String {
    format!("{}.{:02} EUR", cents / 100, cents % 100)
}

//! The 22 tools.

use recado_types::common::Action::{self, Booked, Cancelled, Registered, Rescheduled};

use crate::tool::{Parameter, Tool};

pub static TOOLS: [Tool; 22] = [
    read("sandbox.agenda.list_services", "Lists the services that can be booked, with their prices.", &[]),
    read(
        "sandbox.agenda.find_slots",
        "Lists the free appointment times of the first day, from a date on, that has any. It books nothing.",
        &[optional(DATE)],
    ),
    write(
        "sandbox.agenda.book",
        "Books an appointment for this customer at a free time. Use it once they have chosen one.",
        Booked,
        &[START, optional(SERVICE), optional(NAME)],
    ),
    read("sandbox.agenda.list_bookings", "Lists this customer's upcoming appointments, with their references.", &[]),
    write(
        "sandbox.agenda.reschedule",
        "Moves one of this customer's appointments to another free time.",
        Rescheduled,
        &[REFERENCE, START],
    ),
    write("sandbox.agenda.cancel", "Cancels one of this customer's appointments.", Cancelled, &[REFERENCE]),
    read(
        "sandbox.tables.check_availability",
        "Lists the restaurant's sittings on a date that have room for a party. It books nothing.",
        &[DATE, PARTY_SIZE],
    ),
    write(
        "sandbox.tables.book",
        "Books a table for this customer at a sitting that has room.",
        Booked,
        &[START, PARTY_SIZE, optional(NAME)],
    ),
    read("sandbox.tables.list_bookings", "Lists this customer's upcoming tables, with their references.", &[]),
    write("sandbox.tables.cancel", "Cancels one of this customer's tables.", Cancelled, &[REFERENCE]),
    read(
        "sandbox.stock.search",
        "Finds the shop's products by name, with their codes, prices and units available.",
        &[optional(QUERY)],
    ),
    read("sandbox.stock.check", "Tells how many units of one product are available, and its price.", &[SKU]),
    write(
        "sandbox.stock.reserve",
        "Sets units of a product aside for this customer to collect.",
        Booked,
        &[SKU, QUANTITY],
    ),
    write("sandbox.stock.release", "Gives up units that were set aside for this customer.", Cancelled, &[REFERENCE]),
    write(
        "sandbox.callbacks.request",
        "Asks the team to call this customer back. They can have one request open at a time.",
        Registered,
        &[REASON, optional(WHEN), optional(OTHER_NUMBER)],
    ),
    read("sandbox.callbacks.list", "Lists this customer's open call-back requests, with their references.", &[]),
    write("sandbox.callbacks.cancel", "Cancels this customer's call-back request.", Cancelled, &[REFERENCE]),
    read("sandbox.contacts.get", "Gets the name and email address on file for this customer.", &[]),
    write(
        "sandbox.contacts.save",
        "Saves this customer's name and, if given, their email address.",
        Registered,
        &[NAME, optional(EMAIL)],
    ),
    write(
        "sandbox.orders.create",
        "Places an order for this customer, to be paid on delivery or collection.",
        Registered,
        &[ITEMS, optional(ADDRESS)],
    ),
    read("sandbox.orders.list", "Lists this customer's orders, with their references and status.", &[]),
    write("sandbox.orders.cancel", "Cancels one of this customer's orders.", Cancelled, &[REFERENCE]),
];

const DATE: Parameter = required("date", r#"{"type":"string","description":"A day, yyyy-MM-dd"}"#);
const START: Parameter = required("start", r#"{"type":"string","description":"Day and time, yyyy-MM-dd HH:mm"}"#);
const SERVICE: Parameter = required(
    "service",
    r#"{"type":"string","enum":["checkup","cleaning","whitening"],"description":"A checkup if left out"}"#,
);
const NAME: Parameter = required("name", r#"{"type":"string","description":"The customer's name"}"#);
const REFERENCE: Parameter =
    required("reference", r#"{"type":"string","description":"As it was given when it was made, or in the list"}"#);
const PARTY_SIZE: Parameter = required("party_size", r#"{"type":"integer","description":"How many people, 1 to 8"}"#);
const QUERY: Parameter =
    required("query", r#"{"type":"string","description":"Part of a name. Leave it out to list every product"}"#);
const SKU: Parameter = required("sku", r#"{"type":"string","description":"A product's code, from a search"}"#);
const QUANTITY: Parameter = required("quantity", r#"{"type":"integer","description":"How many units"}"#);
const REASON: Parameter = required("reason", r#"{"type":"string","description":"What the call is about"}"#);
const WHEN: Parameter = required("when", r#"{"type":"string","description":"When it suits them, in their words"}"#);
const OTHER_NUMBER: Parameter = required(
    "other_number",
    r#"{"type":"string","description":"A number to call, if not the one that they write from"}"#,
);
const EMAIL: Parameter = required("email", r#"{"type":"string","description":"The customer's email address"}"#);
const ADDRESS: Parameter =
    required("address", r#"{"type":"string","description":"Where to deliver. Leave it out for collection"}"#);
const ITEMS: Parameter = required(
    "items",
    r#"{"type":"array","description":"One to ten lines","items":{"type":"object","required":["sku","quantity"],
        "properties":{"sku":{"type":"string","description":"A product's code, from a search"},
        "quantity":{"type":"integer","description":"How many units"}}}}"#,
);

const fn read(slug: &'static str, description: &'static str, parameters: &'static [Parameter]) -> Tool {
    Tool { slug, description, confirms: None, parameters }
}

const fn write(slug: &'static str, description: &'static str, done: Action, parameters: &'static [Parameter]) -> Tool {
    Tool { slug, description, confirms: Some(done), parameters }
}

const fn required(name: &'static str, schema: &'static str) -> Parameter {
    Parameter { name, required: true, schema }
}

const fn optional(parameter: Parameter) -> Parameter {
    Parameter { required: false, ..parameter }
}

//! Each tool's worked example. Its result comes from running the rules, so it cannot go stale.

use jiff::Timestamp;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::{Object, Tool, find, run};

pub struct Example {
    /// The calls that prepare an empty sandbox.
    pub before: Vec<(&'static Tool, Object)>,
    pub args: Object,
    pub result: Value,
}

/// `now` is in milliseconds since the Unix epoch.
pub fn example(tool: &Tool, now: i64) -> Option<Example> {
    let now = Timestamp::from_millisecond(now).ok()?;
    // Two days on is in the future in every time zone.
    let days = std::iter::successors(Some(TimeZone::UTC.to_datetime(now).date()), |day| day.tomorrow().ok());
    let day = days.skip(2).find(|day| day.weekday() != Weekday::Sunday)?;
    let before = match prerequisite(tool) {
        Some(first) => vec![(first, arguments(first, day)?)],
        None => Vec::new(),
    };
    let args = arguments(tool, day)?;

    let mut entries = Vec::new();
    let mut call = |tool: &Tool, args: &Object| {
        let mut fields = args.clone();
        fields.extend([("customer".into(), "example".into()), ("now".into(), now.to_string().into())]);
        let done = run(tool, &fields, &entries).ok()?;
        entries.extend(done.change);
        Some(done.answer)
    };
    before.iter().try_for_each(|(tool, args)| call(tool, args).map(drop))?;
    Some(Example { result: call(tool, &args)?, before, args })
}

fn prerequisite(tool: &Tool) -> Option<&'static Tool> {
    find(match tool.slug.trim_start_matches("sandbox.") {
        "agenda.list_bookings" | "agenda.reschedule" | "agenda.cancel" => "sandbox.agenda.book",
        "tables.list_bookings" | "tables.cancel" => "sandbox.tables.book",
        "stock.release" => "sandbox.stock.reserve",
        "callbacks.list" | "callbacks.cancel" => "sandbox.callbacks.request",
        "contacts.get" => "sandbox.contacts.save",
        "orders.list" | "orders.cancel" => "sandbox.orders.create",
        _ => return None,
    })
}

fn arguments(tool: &Tool, day: Date) -> Option<Object> {
    let arguments = match tool.slug.trim_start_matches("sandbox.") {
        "agenda.find_slots" => json!({"date": day}),
        "agenda.book" => json!({"start": format!("{day} 10:00"), "service": "cleaning", "name": "Ana"}),
        "agenda.reschedule" => json!({"reference": "A-1001", "start": format!("{day} 16:00")}),
        "agenda.cancel" => json!({"reference": "A-1001"}),
        "tables.check_availability" => json!({"date": day, "party_size": 4}),
        "tables.book" => json!({"start": format!("{day} 20:00"), "party_size": 4, "name": "Ana"}),
        "tables.cancel" => json!({"reference": "T-1001"}),
        "stock.search" => json!({"query": "coffee"}),
        "stock.check" => json!({"sku": "MUG"}),
        "stock.reserve" => json!({"sku": "MUG", "quantity": 2}),
        "stock.release" => json!({"reference": "H-1001"}),
        "callbacks.request" => json!({"reason": "A question about an invoice", "when": "after five"}),
        "callbacks.cancel" => json!({"reference": "C-1001"}),
        "contacts.save" => json!({"name": "Ana", "email": "ana@example.com"}),
        "orders.create" => json!({"items": [{"sku": "COFFEE", "quantity": 2}, {"sku": "MUG", "quantity": 1}]}),
        "orders.cancel" => json!({"reference": "O-1001"}),
        _ => json!({}),
    };
    arguments.as_object().cloned()
}

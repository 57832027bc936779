//! A restaurant with four sittings a day.

use jiff::civil::{DateTime, Time, time};
use recado_types::sandbox::{Details, Table};
use serde_json::{Value, json};

use super::saved;
use crate::call::{Call, Done, Result, conflict, invalid, minute};

/// With the seats that can be booked. The last is nearly full, so that a refusal can be tried at once.
const SITTINGS: [(Time, u32); 4] =
    [(time(13, 0, 0, 0), 12), (time(14, 30, 0, 0), 12), (time(20, 0, 0, 0), 12), (time(21, 30, 0, 0), 2)];
const LARGEST_PARTY: u32 = 8;

pub fn check_availability(call: &Call) -> Result<Done> {
    let (date, party_size) = (call.date()?, call.fields.count("party_size", LARGEST_PARTY)?);
    let starts = SITTINGS.into_iter().map(|(time, _)| date.to_datetime(time));
    let open = starts.filter(|start| *start > call.now && free_seats(call, *start) >= Some(party_size));
    Ok(Done::new(json!({"slots": open.map(minute).collect::<Value>()}), None))
}

pub fn book(call: &Call) -> Result<Done> {
    let (start, party_size) = (call.start()?, call.fields.count("party_size", LARGEST_PARTY)?);
    let free = free_seats(call, start).ok_or_else(|| invalid("The sittings are at 13:00, 14:30, 20:00 and 21:30."))?;
    if free < party_size {
        return Err(conflict(format!("That sitting has room for {free}. Offer another.")));
    }
    let table = Table { start: minute(start), party_size, name: call.fields.owned("name")? };
    Ok(saved(call.new_entry(Details::Table(table))))
}

/// None if no sitting starts then.
fn free_seats(call: &Call, start: DateTime) -> Option<u32> {
    let (_, seats) = SITTINGS.into_iter().find(|(time, _)| *time == start.time())?;
    let start = minute(start);
    Some(call.standing().fold(seats, |free, entry| match &entry.details {
        Details::Table(table) if table.start == start => free.saturating_sub(table.party_size),
        _ => free,
    }))
}

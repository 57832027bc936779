//! A clinic with one chair, closed on Sundays.

use jiff::civil::{Date, DateTime, Weekday};
use recado_types::sandbox::{Appointment, Details, Entry};
use serde_json::{Value, json};

use super::{APPOINTMENT, euros, referred, saved};
use crate::call::{Call, Done, Result, conflict, invalid, minute};

const SERVICES: [(&str, u64); 3] = [("checkup", 4000), ("cleaning", 6500), ("whitening", 18000)];
const HOURS: [i8; 7] = [9, 10, 11, 12, 15, 16, 17];
/// A regular has this hour every day, so that a taken slot can be tried at once.
const REGULARS_HOUR: i8 = 12;

pub fn list_services() -> Done {
    let services = SERVICES.map(|(service, cents)| json!({"service": service, "price": euros(cents)}));
    Done::new(json!({"services": services}), None)
}

pub fn find_slots(call: &Call) -> Result<Done> {
    let from = if call.fields.optional("date")?.is_some() { call.date()? } else { call.now.date() };
    let days = std::iter::successors(Some(from), |day| day.tomorrow().ok());
    let mut days = days.take_while(|day| call.is_within_reach(*day)).map(|day| (day, free_slots(call, day)));
    let (day, slots) =
        days.find(|(_, slots)| !slots.is_empty()).ok_or_else(|| conflict("Nothing is free from that day on."))?;
    let weekday = day.strftime("%A").to_string();
    Ok(Done::new(json!({"date": day, "weekday": weekday, "slots": slots}), None))
}

pub fn book(call: &Call) -> Result<Done> {
    let service = call.fields.optional("service")?.unwrap_or("checkup");
    if SERVICES.iter().all(|(known, _)| *known != service) {
        return Err(invalid("service must be checkup, cleaning or whitening."));
    }
    let appointment =
        Appointment { start: free_start(call)?, service: service.into(), name: call.fields.owned("name")? };
    Ok(saved(call.new_entry(Details::Appointment(appointment))))
}

pub fn reschedule(call: &Call) -> Result<Done> {
    let mut entry = referred(call, APPOINTMENT)?.clone();
    if let Details::Appointment(appointment) = &mut entry.details {
        appointment.start = free_start(call)?;
    }
    Ok(saved(entry))
}

fn free_start(call: &Call) -> Result<String> {
    let start = call.start()?;
    if !slots(start.date()).any(|slot| slot == start) {
        return Err(invalid("There is no slot at that time. Look up the free ones."));
    }
    if is_taken(call, start) {
        return Err(conflict("That slot is taken. Offer another."));
    }
    Ok(minute(start))
}

fn slots(day: Date) -> impl Iterator<Item = DateTime> {
    HOURS.into_iter().filter(move |_| day.weekday() != Weekday::Sunday).map(move |hour| day.at(hour, 0, 0, 0))
}

fn free_slots(call: &Call, day: Date) -> Vec<Value> {
    slots(day).filter(|slot| *slot > call.now && !is_taken(call, *slot)).map(|slot| minute(slot).into()).collect()
}

fn is_taken(call: &Call, slot: DateTime) -> bool {
    let start = minute(slot);
    let holds = |entry: &Entry| matches!(&entry.details, Details::Appointment(other) if other.start == start);
    slot.hour() == REGULARS_HOUR || call.standing().any(holds)
}

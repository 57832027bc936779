//! Free slots, from opening hours and events.

use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use recado_config::hours::Hours;
use serde_json::{Value, json};

use crate::Event;

pub type Period = Range<Timestamp>;

/// How far ahead a booking may be made, and is looked for.
const HORIZON_DAYS: i64 = 730;

pub struct Agenda {
    pub zone: TimeZone,
    pub hours: Hours,
    pub now: Timestamp,
    /// Between one slot's start and the next, from the start of each span of opening hours.
    pub step_minutes: i64,
    /// The least time from now to a slot.
    pub notice_minutes: i64,
}

pub(crate) fn after(time: Timestamp, minutes: i64) -> Timestamp {
    time.checked_add(SignedDuration::from_mins(minutes)).unwrap_or(time)
}

impl Agenda {
    pub fn day_of(&self, time: Timestamp) -> Date {
        self.zone.to_datetime(time).date()
    }

    pub fn upcoming(&self) -> Period {
        self.now..after(self.now, HORIZON_DAYS * 24 * 60)
    }

    /// What to ask a server for. It reads an event that has no zone in one of its own, so a day is added on each side.
    pub fn around(&self, day: Date) -> Period {
        let midnight = self.at(day, 0).unwrap_or(self.now);
        after(midnight, -24 * 60)..after(midnight, 2 * 24 * 60)
    }

    /// Those that the opening hours give, free or not.
    pub fn slots(&self, day: Date, minutes: i64) -> Vec<Period> {
        let bookable = after(self.now, self.notice_minutes)..self.upcoming().end;
        let of_span = |span: &Range<u16>| {
            let closes = self.at(day, span.end.into());
            let starts = (i64::from(span.start)..span.end.into()).step_by(self.step_minutes.max(1) as usize);
            let slots = starts.filter_map(|minute| self.at(day, minute)).map(|start| start..after(start, minutes));
            slots.filter(move |slot| Some(slot.end) <= closes).collect::<Vec<_>>()
        };
        let mut slots: Vec<_> = self.hours.on(day).iter().flat_map(of_span).collect();
        slots.retain(|slot| bookable.contains(&slot.start));
        // When clocks go forward, the times that are skipped land on those after them.
        slots.sort_by_key(|slot| slot.start);
        slots.dedup();
        slots
    }

    pub fn slot_at(&self, start: Timestamp, minutes: i64) -> Option<Period> {
        self.slots(self.day_of(start), minutes).into_iter().find(|slot| slot.start == start)
    }

    pub fn free_slots(&self, day: Date, minutes: i64, events: &[Event]) -> Value {
        let busy: Vec<_> = events.iter().flat_map(|event| event.busy_around(day)).collect();
        let free = self.slots(day, minutes).into_iter().filter(|slot| !busy.iter().any(|it| overlap(it, slot)));
        json!({
            "date": day.to_string(),
            "weekday": day.strftime("%A").to_string(),
            "open": !self.hours.on(day).is_empty(),
            "minutes": minutes,
            "slots": free.map(|slot| self.local(slot.start)).collect::<Vec<_>>(),
        })
    }

    pub fn clashes(&self, event: &Event, slot: &Period) -> bool {
        event.busy_around(self.day_of(slot.start)).iter().any(|busy| overlap(busy, slot))
    }

    /// A booking as the model is shown it.
    pub fn show(&self, id: &str, title: &str, period: &Period) -> Value {
        let weekday = self.day_of(period.start).strftime("%A").to_string();
        json!({ "id": id, "title": title, "weekday": weekday, "start": self.local(period.start), "end": self.local(period.end) })
    }

    fn local(&self, time: Timestamp) -> String {
        self.zone.to_datetime(time).strftime("%F %H:%M").to_string()
    }

    fn at(&self, day: Date, minute: i64) -> Option<Timestamp> {
        let time = day.at(0, 0, 0, 0).checked_add(SignedDuration::from_mins(minute)).ok()?;
        self.zone.to_ambiguous_timestamp(time).compatible().ok()
    }
}

fn overlap(one: &Period, other: &Period) -> bool {
    one.start < other.end && other.start < one.end
}

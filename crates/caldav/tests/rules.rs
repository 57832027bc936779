//! What Radicale does not show: servers that expand no series, odd reports, and the days on which clocks change.
#![allow(clippy::unwrap_used)]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use recado_caldav::{Action, Event, Job, Task, report};
use serde_json::{Value, json};

fn job(action: Action, fields: Value) -> Result<Job, String> {
    let hours = json!({"weekly": {"tue": ["09:00-12:00"], "sun": ["01:00-05:00"]}, "closed": ["2027-03-16"]});
    let context = json!({"now": "2027-03-02T09:10:00+01:00", "params": {"timezone": "Europe/Madrid", "hours": hours}});
    Job::new(action, &fields, &context, "key")
}

fn free(date: &str, lines: &str) -> String {
    let job = job(Action::Slots, json!({"date": date, "minutes": 60, "step_minutes": "60"})).unwrap();
    let Task::Slots { day, minutes } = job.task else { panic!() };
    let text = if lines.is_empty() {
        String::new()
    } else {
        format!("BEGIN:VEVENT\n{}\nEND:VEVENT", lines.replace(' ', "\n"))
    };
    let found = job.agenda.free_slots(day, minutes, &Event::read_all("/a", &text, &job.agenda.zone).unwrap());
    found["slots"].as_array().unwrap().iter().map(|slot| &slot.as_str().unwrap()[11..13]).collect::<Vec<_>>().join(" ")
}

#[test]
fn no_slot_is_past_on_a_closed_day_or_in_an_hour_that_does_not_exist() {
    assert_eq!(
        ["2027-03-02", "2027-03-16", "2027-03-17", "2027-03-28"].map(|day| free(day, "")),
        ["10 11", "", "", "01 03 04"]
    );
}

#[test]
fn a_series_that_the_server_did_not_expand_still_takes_its_slots() {
    for (lines, left) in [
        ("DTSTART;TZID=/x.org/Europe/Madrid:20260707T100000 DURATION:PT1H RRULE:FREQ=WEEKLY", "09 11"),
        ("DTSTART;X=\"a:b\":20260706T100000 DURATION:PT1H RRULE:FREQ=WEEKLY;BYDAY=MO,TU", "09 11"),
        ("DTSTART;VALUE=DATE:20260706 RRULE:FREQ=WEEKLY", "09 10 11"),
        ("DTSTART:20260706T220000 DURATION:PT12H RRULE:FREQ=WEEKLY", "10 11"),
        ("DTSTART;VALUE=DATE:20200309 RRULE:FREQ=YEARLY", ""),
        ("DTSTART:20260706T060000 DURATION:PT5M RRULE:FREQ=HOURLY", ""),
    ] {
        assert_eq!(free("2027-03-09", lines), left, "{lines}");
    }
}

#[test]
fn a_zone_with_a_windows_name_is_read_from_its_rules_and_an_unknown_one_is_an_error() {
    let season = |kind, hour, offset, month| {
        format!(
            "BEGIN:{kind}\nDTSTART:16010101T0{hour}0000\nTZOFFSETTO:{offset}\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH={month}\nEND:{kind}\n"
        )
    };
    let seasons = season("STANDARD", 2, "+0000", 10) + &season("DAYLIGHT", 1, "+0100", 3);
    let start = |name: &str, day: &str| {
        let zone = format!("BEGIN:VTIMEZONE\nTZID:GMT Standard Time\n{seasons}END:VTIMEZONE");
        let text = format!("{zone}\nBEGIN:VEVENT\nDTSTART;TZID={name}:{day}T090000\nEND:VEVENT");
        Event::read_all("/a", &text, &jiff::tz::TimeZone::UTC).map(|events| events[0].period().start.to_string())
    };
    assert_eq!(start("GMT Standard Time", "20270327").unwrap(), "2027-03-27T09:00:00Z");
    assert_eq!(start("GMT Standard Time", "20270328").unwrap(), "2027-03-28T08:00:00Z");
    assert!(start("Elsewhere", "20270328").is_err());
}

#[test]
fn a_report_that_may_hide_an_event_is_an_error() {
    let read = |xml: &str| report::read(xml.as_bytes(), &jiff::tz::TimeZone::UTC).map(|events| events.len());
    let with = |data: &str| {
        format!(
            "<d:multistatus><d:response><d:href>/a.ics</d:href><c:calendar-data>{data}</c:calendar-data></d:response></d:multistatus>"
        )
    };
    let event = "BEGIN:VEVENT&#13;\nDTSTART:20270309T090000Z&#13;\nEND:VEVENT";
    assert_eq!([read("<multistatus/>"), read(&with(event))], [Ok(0), Ok(1)]);
    for doubtful in [
        "<html></html>".into(),
        with(""),
        with(&event.replace("0309", "1339")),
        with(event).replace("</d:multistatus>", ""),
    ] {
        assert!(read(&doubtful).is_err(), "{doubtful}");
    }
}

#[test]
fn a_start_needs_its_time_and_a_year_within_reach() {
    for start in ["2027-03-09", "9999-12-31 23:59", "tomorrow"] {
        let fault = job(Action::Book, json!({"start": start, "contact": "1", "title": "A"})).err().unwrap();
        assert!(fault.starts_with("start must be"), "{fault}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_customers_words_stay_in_their_property_through_a_booking_and_a_move(title in r"a[ñn;,:\\\n 😀A-Z]{0,120}z") {
        let job = job(Action::Book, json!({"start": "2027-03-09T09:00:00Z", "contact": "1", "title": title})).unwrap();
        let Task::Book { start, booking, .. } = job.task else { panic!() };
        let slot = job.agenda.slot_at(start, 30).unwrap();
        let moved = booking.event(&slot, start, 2, Some(&booking.event(&slot, start, 1, None)));
        let events = Event::read_all("/a", &moved, &job.agenda.zone).unwrap();
        prop_assert!(moved.lines().all(|line| line.len() <= 75) && moved.matches("\nUID:").count() == 1);
        prop_assert_eq!((events.len(), &events[0].title, events[0].period()), (1, &title, slot));
    }
}

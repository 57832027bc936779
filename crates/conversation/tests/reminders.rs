//! When a reminder goes, in zones whose clocks change in odd ways.

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil::Time};
use recado_config::reminders::QuietHours;
use recado_conversation::calendar::{DAY, MINUTE};
use recado_conversation::schedule::timing::send_at;
use serde_json::json;

const ZONES: [&str; 6] =
    ["Europe/Madrid", "America/Santiago", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "Africa/Cairo"];

fn zone(name: &str) -> TimeZone {
    TimeZone::get(name).expect("a known zone")
}

fn wall(at: i64, zone: &TimeZone) -> jiff::civil::DateTime {
    zone.to_datetime(Timestamp::from_millisecond(at).expect("a time"))
}

#[test]
fn a_reminder_keeps_its_minutes_unless_they_fall_in_the_night() {
    let madrid = zone("Europe/Madrid");
    let at = |text: &str| madrid.to_timestamp(format!("2027-{text}").parse().expect("a time")).expect("an instant");
    for (now, start, before, expected) in [
        ("03-20 12:00", "03-23 10:00", 1440, Some("03-22 10:00")),
        ("03-20 12:00", "03-28 10:00", 1440, Some("03-27 09:00")),
        ("10-20 12:00", "10-31 10:00", 1440, Some("10-30 11:00")),
        ("03-20 12:00", "03-23 09:00", 120, Some("03-22 20:30")),
        ("03-20 12:00", "03-23 21:30", 1440, Some("03-22 20:30")),
        ("03-22 20:45", "03-23 09:00", 120, Some("03-22 20:58")),
        ("03-22 23:00", "03-23 09:00", 120, Some("03-23 08:00")),
        ("03-22 23:00", "03-23 08:00", 120, None),
        ("03-22 12:00", "03-23 10:00", 1440, None),
    ] {
        let [now, starts_at] = [now, start].map(|text| at(text).as_millisecond());
        let found = send_at(now, starts_at, before, QuietHours::USUAL, &madrid);
        assert_eq!(found, expected.map(|text| at(text).as_millisecond()), "{before} minutes before {start}");
    }
}

#[test]
fn none_goes_in_quiet_hours_in_the_past_or_after_its_booking_and_none_is_needlessly_lost() {
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..20_000 {
        let zone = zone(ZONES[random.usize(..ZONES.len())]);
        let [from, to] = [(); 2].map(|()| Time::constant(random.i8(0..24), 30 * random.i8(0..2), 0, 0));
        let quiet = QuietHours::read(&json!(format!("{}-{}", from.strftime("%H:%M"), to.strftime("%H:%M")))).unwrap();
        let is_quiet = |at: i64| {
            let time = wall(at, &zone).time();
            if from <= to { (from..to).contains(&time) } else { !(to..from).contains(&time) }
        };
        let now = 1_800_000_000_000 + random.i64(0..365 * DAY);
        let (starts_at, before) = (now + random.i64(0..4 * DAY), random.u32(1..3000));
        let due = starts_at - i64::from(before) * MINUTE;

        let case = format!("{zone:?} {from}-{to}, now {now}, {before} minutes before {starts_at}");
        match send_at(now, starts_at, before, quiet, &zone) {
            Some(at) => assert!(now < at && at < starts_at && !is_quiet(at), "{case}: {at}"),
            None => assert!(
                due <= now + 2 * MINUTE || is_quiet(due) || is_quiet(due + 2 * MINUTE) || due - now < DAY / 12,
                "{case}"
            ),
        }
    }
}

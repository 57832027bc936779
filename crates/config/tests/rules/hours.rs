use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use recado_config::hours::Hours;
use serde_json::json;

fn next_opening(hours: &Hours, zone: &str, at: &str) -> Option<String> {
    hours
        .next_opening(at.parse().expect("a valid value"), &TimeZone::get(zone).expect("a valid value"))
        .map(|at| at.to_string())
}

#[test]
fn the_next_opening_skips_lunch_weekends_and_holidays_and_follows_the_clocks() {
    let day = ["09:00-13:00", "15:00-19:00"];
    let hours = json!({"weekly": {"mon": day, "tue": day, "fri": day}, "closed": ["2027-01-01", "2027-01-04"]});
    let hours = Hours::read(&hours).unwrap();
    for (zone, at, expected) in [
        ("Europe/Madrid", "2027-03-08T11:59:59Z", "2027-03-08T11:59:59Z"),
        ("Europe/Madrid", "2027-03-08T12:00:00Z", "2027-03-08T14:00:00Z"),
        ("Europe/Madrid", "2026-12-31T12:00:00Z", "2027-01-05T08:00:00Z"),
        // The clocks go forward that Sunday, and back in October.
        ("Europe/Madrid", "2027-03-26T18:00:00Z", "2027-03-29T07:00:00Z"),
        ("Europe/Madrid", "2027-10-29T17:00:00Z", "2027-11-01T08:00:00Z"),
        ("America/New_York", "2027-03-13T00:00:00Z", "2027-03-15T13:00:00Z"),
        // It is Monday there already.
        ("Pacific/Auckland", "2027-03-07T19:30:00Z", "2027-03-07T20:00:00Z"),
    ] {
        assert_eq!(next_opening(&hours, zone, at).as_deref(), Some(expected), "{zone} {at}");
    }
    assert_eq!(next_opening(&Hours::read(&json!({"weekly": {}})).unwrap(), "UTC", "2027-03-08T12:00:00Z"), None);
}

#[test]
fn around_a_change_of_the_clocks_the_next_opening_is_the_first_open_quarter_of_an_hour() {
    let mut random = fastrand::Rng::with_seed(16);
    for zone in ["Europe/Zurich", "America/Santiago", "America/Havana", "America/New_York", "Australia/Lord_Howe"] {
        let zone = TimeZone::get(zone).unwrap();
        for change in zone.following("2027-01-01T00:00:00Z".parse().unwrap()).take(2) {
            for _ in 0..40 {
                let mut span = |hour: u8| {
                    let start = hour * 4 + random.u8(..15);
                    let clock = |quarters: u8| format!("{:02}:{:02}", quarters / 4, quarters % 4 * 15);
                    format!("{}-{}", clock(start), clock((start + random.u8(1..8)).min(96)))
                };
                let written = json!({"weekly": {"sat": [span(20)], "sun": [span(0)]}});
                let hours = Hours::read(&written).unwrap();
                let at = change.timestamp() + (15 * random.i64(-20..12)).minutes();
                let scanned = at.series(15.minutes()).find(|at: &Timestamp| hours.is_open(*at, &zone));
                assert_eq!(hours.next_opening(at, &zone), scanned, "{written} at {at} in {zone:?}");
            }
        }
    }
}

//! UTC days and months.

use jiff::civil::Date;
use jiff::tz::Offset;
use recado_types::common::Timestamp;

pub const SECOND: Timestamp = 1000;
pub const MINUTE: Timestamp = 60 * SECOND;
pub const HOUR: Timestamp = 60 * MINUTE;
pub const DAY: Timestamp = 24 * HOUR;

pub fn date(at: Timestamp) -> Date {
    Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(at).unwrap_or_default()).date()
}

pub fn next_day(at: Timestamp) -> Timestamp {
    at - at.rem_euclid(DAY) + DAY
}

pub fn next_month(at: Timestamp) -> Timestamp {
    let today = date(at);
    next_day(at) + Timestamp::from(today.days_in_month() - today.day()) * DAY
}

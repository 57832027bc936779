//! `params.hours`: when a business is open, in its own time zone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use recado_types::common::FieldError;
use serde::Deserialize;
use serde_json::Value;

use crate::reading;

const FIELD: &str = "params.hours";
const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const MAX_SPANS_A_DAY: usize = 12;
const MINUTES_A_DAY: u16 = 24 * 60;
/// How far ahead the next opening is looked for.
const DAYS_AHEAD: usize = 370;

#[derive(Debug, Clone, Default)]
pub struct Hours {
    /// From Monday, in minutes after midnight and in order.
    weekly: [Vec<Range<u16>>; 7],
    closed: BTreeSet<Date>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"weekly\": {\"mon\": [\"09:00-13:00\"]}}")]
struct Written {
    weekly: BTreeMap<String, Option<Vec<String>>>,
    closed: Option<Vec<String>>,
}

impl Hours {
    pub fn read(written: &Value) -> Result<Self, Vec<FieldError>> {
        let written: Written = reading::read(FIELD, written)?;
        let fault = |field: String, message: &str| vec![FieldError::new(format!("{FIELD}.{field}"), message)];
        let mut hours = Self::default();
        for (day, spans) in written.weekly {
            let fault = |message: &str| fault(format!("weekly.{day}"), message);
            let at = DAYS.iter().position(|known| *known == day);
            let at = at.ok_or_else(|| fault(&format!("is not a day; they are {}", DAYS.join(", "))))?;
            let spans: Option<Vec<_>> = spans.iter().flatten().map(|text| span(text)).collect();
            let mut spans = spans
                .ok_or_else(|| fault("must list spans such as 09:00-13:00; split one that passes midnight at 24:00"))?;
            spans.sort_by_key(|span| span.start);
            if spans.len() > MAX_SPANS_A_DAY || spans.windows(2).any(|pair| pair[0].end > pair[1].start) {
                return Err(fault(&format!("must have at most {MAX_SPANS_A_DAY} spans, which do not overlap")));
            }
            hours.weekly[at] = spans;
        }
        for (at, day) in written.closed.iter().flatten().enumerate() {
            let day = day.trim().parse();
            hours.closed.insert(day.map_err(|_| fault(format!("closed[{at}]"), "must be a date such as 2027-01-01"))?);
        }
        Ok(hours)
    }

    /// In minutes after midnight.
    pub fn on(&self, day: Date) -> &[Range<u16>] {
        let spans = self.weekly.get(usize::from(day.weekday().to_monday_zero_offset().unsigned_abs()));
        spans.filter(|_| !self.closed.contains(&day)).map_or(&[], Vec::as_slice)
    }

    /// From Monday.
    pub fn weekly(&self) -> &[Vec<Range<u16>>; 7] {
        &self.weekly
    }

    pub fn closed_from(&self, day: Date) -> impl Iterator<Item = Date> {
        self.closed.range(day..).copied()
    }

    /// By the clock on the wall, so an hour that comes twice is open both times.
    pub fn is_open(&self, at: Timestamp, zone: &TimeZone) -> bool {
        let wall = zone.to_datetime(at);
        let minute = u16::from(wall.hour().unsigned_abs()) * 60 + u16::from(wall.minute().unsigned_abs());
        self.on(wall.date()).iter().any(|span| span.contains(&minute))
    }

    /// The first moment from `at` on that is open, if there is one within a year.
    pub fn next_opening(&self, at: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        if self.is_open(at, zone) {
            return Some(at);
        }
        let opens = |moment: &Timestamp| *moment > at && self.is_open(*moment, zone);
        let starts_on = |day: Date| {
            let starts =
                self.on(day).iter().filter_map(|span| Time::MIN.checked_add(i64::from(span.start).minutes()).ok());
            let moments = starts.map(|time| zone.to_ambiguous_timestamp(day.to_datetime(time)));
            moments.flat_map(|moment| [moment.earlier(), moment.later()]).flatten().filter(opens).min()
        };
        let start = zone.to_datetime(at).date().series(1.day()).take(DAYS_AHEAD).find_map(starts_on)?;
        // The clocks can also jump into the middle of a span.
        let jumps = zone.following(at).map(|jump| jump.timestamp()).take_while(|jump| *jump < start);
        jumps.chain([start]).find(opens)
    }
}

fn span(text: &str) -> Option<Range<u16>> {
    let minutes = |time: &str| {
        let (hour, minute) = time.trim().split_once(':')?;
        let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok().filter(|_| minute.len() == 2)?);
        Some(u16::from(hour) * 60 + u16::from(minute)).filter(|minutes| minute < 60 && *minutes <= MINUTES_A_DAY)
    };
    let (start, end) = text.split_once(['-', '–'])?;
    Some(minutes(start)?..minutes(end)?).filter(|span| !span.is_empty())
}

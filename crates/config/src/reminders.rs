//! `params.reminders`, `params.followUp` and `params.quietHours`. In any other shape, each is a value of the tenant's own.

use std::ops::Range;

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Deserialize;
use serde_json::Value;

use crate::params::Wording;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with before_minutes and template")]
pub struct Reminder {
    pub before_minutes: u32,
    pub template: Value,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with after_minutes and text")]
pub struct FollowUp {
    pub after_minutes: u32,
    pub text: Wording,
}

/// By the clock on the wall. They may pass midnight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct QuietHours {
    from: Time,
    to: Time,
}

impl QuietHours {
    pub const USUAL: Self = Self { from: Time::constant(21, 0, 0, 0), to: Time::constant(8, 0, 0, 0) };
    const NONE: Self = Self { from: Time::MIN, to: Time::MIN };

    /// `"21:00-08:00"`, `{"from": "21:00", "to": "08:00"}`, or `false` for none.
    pub fn read(written: &Value) -> Option<Self> {
        let either = |one: &str, other: &str| written[one].as_str().or(written[other].as_str());
        let (from, to) = match written {
            Value::Bool(false) => return Some(Self::NONE),
            Value::String(span) => span.split_once(['-', '–'])?,
            _ => either("from", "start").zip(either("to", "end"))?,
        };
        let time = |text: &str| {
            if text.trim() == "24:00" { Some(Time::MIN) } else { Time::strptime("%H:%M", text.trim()).ok() }
        };
        Some(Self { from: time(from)?, to: time(to)? })
    }

    /// In milliseconds: the quiet hours that `at` is in, or else the next.
    pub fn next(self, at: i64, zone: &TimeZone) -> Option<Range<i64>> {
        let today = zone.to_datetime(Timestamp::from_millisecond(at).ok().filter(|_| self.from != self.to)?).date();
        let spans = today.yesterday().ok()?.series(1.day()).take(3).filter_map(|day| {
            let last_day = if self.to < self.from { day.tomorrow().ok()? } else { day };
            let start = zone.to_ambiguous_timestamp(day.to_datetime(self.from)).earlier().ok()?;
            let end = zone.to_ambiguous_timestamp(last_day.to_datetime(self.to)).later().ok()?;
            Some(start.as_millisecond()..end.as_millisecond())
        });
        { spans }.find(|span| at < span.end)
    }

    pub fn around(self, at: i64, zone: &TimeZone) -> Option<Range<i64>> {
        self.next(at, zone).filter(|span| span.contains(&at))
    }
}

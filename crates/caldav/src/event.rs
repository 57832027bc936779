//! A calendar's events, and when each keeps it busy.

use std::collections::HashSet;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime};

use crate::Period;
use crate::agenda::after;
use crate::lines::{self, Line};
use crate::writing::{CONTACT, ID, uid_start};
use crate::zones::Zones;

const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
/// Of a series that the server did not expand, how many days before a slot an occurrence may begin.
const LONGEST_OCCURRENCE_DAYS: i64 = 31;
const MOST_LISTED_DATES: usize = 2000;
const MOST_EVENTS: usize = 10_000;

pub(crate) fn require_few(events: &[Event]) -> Result<(), String> {
    if events.len() > MOST_EVENTS { Err(format!("a report has more than {MOST_EVENTS} events")) } else { Ok(()) }
}

#[derive(Debug, Clone)]
pub struct Event {
    /// Where the server keeps it.
    pub href: String,
    pub title: String,
    /// Only a booking that Recado made has these two.
    pub id: String,
    pub contact: String,
    start: ZonedDateTime,
    end: ZonedDateTime,
    is_busy: bool,
    is_cancelled: bool,
    is_series: bool,
    /// The `RRULE` of a series that the server did not expand.
    rule: Option<String>,
}

impl Event {
    /// `zone` is for times that have none. An event whose time cannot be read is an error, since it may be any time.
    pub fn read_all(href: &str, text: &str, zone: &TimeZone) -> Result<Vec<Self>, String> {
        let text = lines::unfolded(text);
        let zones = Zones::of(lines::read(&text), zone);
        let (mut events, mut own, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        for line in lines::read(&text) {
            match depth {
                0 if line.is("BEGIN", "VEVENT") => depth = 1,
                0 => {}
                1 if line.name == "END" => {
                    let read = Self::read(href, &own, &zones).and_then(|event| event.with_listed_dates(&own, &zones));
                    events.extend(read.ok_or("an event's time or time zone cannot be read")?);
                    require_few(&events)?;
                    (own, depth) = (Vec::new(), 0);
                }
                // An alarm has a duration of its own.
                _ if line.name == "BEGIN" => depth += 1,
                _ if line.name == "END" => depth -= 1,
                1 => own.push(line),
                _ => {}
            }
        }
        if depth == 0 { Ok(events) } else { Err("an event is cut short".into()) }
    }

    fn read(href: &str, lines: &[Line], zones: &Zones) -> Option<Self> {
        let line = |name: &str| lines.iter().find(|line| line.name == name);
        let text = |name| line(name).map(Line::text).unwrap_or_default();
        let start = time(line("DTSTART")?, line("DTSTART")?.value, zones)?;
        let is_all_day = !line("DTSTART")?.value.contains('T');
        let end = match (line("DTEND"), line("DURATION")) {
            (Some(end), _) => time(end, end.value, zones)?,
            (_, Some(duration)) => start.checked_add(duration.value.parse::<Span>().ok()?).ok()?,
            _ => start.clone(),
        };
        let least = if is_all_day { Span::new().days(1) } else { Span::new().minutes(1) };
        let is_cancelled = lines.iter().any(|line| line.is("STATUS", "CANCELLED"));
        let rule = line("RRULE").map(|rule| rule.value);
        Some(Self {
            href: href.to_owned(),
            title: text("SUMMARY"),
            // A copy that staff make for someone else keeps these properties, and gets a UID of its own.
            id: Some(text(ID)).filter(|id| text("UID").starts_with(&uid_start(id))).unwrap_or_default(),
            contact: text(CONTACT),
            end: end.max(start.checked_add(least).ok()?),
            start,
            is_busy: !is_cancelled && !lines.iter().any(|line| line.is("TRANSP", "TRANSPARENT")),
            is_cancelled,
            is_series: rule.is_some() || line("RECURRENCE-ID").or(line("RDATE")).is_some(),
            rule: rule.filter(|_| line("RECURRENCE-ID").is_none()).map(str::to_ascii_uppercase),
        })
    }

    /// It, and one more for each of its `RDATE`s, which Radicale leaves out when it expands.
    fn with_listed_dates(self, lines: &[Line], zones: &Zones) -> Option<Vec<Self>> {
        let length = self.end.timestamp().duration_since(self.start.timestamp());
        let mut events = Vec::new();
        for line in lines.iter().filter(|line| line.name == "RDATE") {
            for written in line.value.split(',') {
                if events.len() == MOST_LISTED_DATES {
                    return None;
                }
                let (start, end) = written.split_once('/').map_or((written, None), |(start, end)| (start, Some(end)));
                let start = time(line, start, zones)?;
                let end = match end {
                    Some(end) if end.contains('P') => start.checked_add(end.parse::<Span>().ok()?).ok()?,
                    Some(end) => time(line, end, zones)?,
                    None => start.checked_add(length).ok()?,
                };
                let [href, title, id, contact] = [const { String::new() }; 4];
                events.push(Self { href, title, id, contact, start, end, rule: None, ..self });
            }
        }
        events.push(self);
        Some(events)
    }

    pub fn has_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Replaces each series that has a rule with its occurrences, if the server has given any.
    pub fn expanded(mut events: Vec<Self>, mut occurrences: Vec<Self>) -> Vec<Self> {
        let hrefs = |events: &[Self], has_rule| -> HashSet<_> {
            events.iter().filter(|event| event.has_rule() == has_rule).map(|event| event.href.clone()).collect()
        };
        let known = &(&hrefs(&events, true) & &hrefs(&occurrences, false)) - &hrefs(&occurrences, true);
        events.retain(|event| !event.has_rule() || !known.contains(&event.href));
        occurrences.retain(|event| known.contains(&event.href));
        events.extend(occurrences);
        events
    }

    pub fn period(&self) -> Period {
        self.start.timestamp()..self.end.timestamp()
    }

    /// One that staff have made into a series is theirs to change.
    pub fn is_booking_of(&self, contact: &str) -> bool {
        self.contact == contact && !self.id.is_empty() && !self.is_cancelled && !self.is_series
    }

    /// A server sends a series only if it occurs near the day, so one that it did not expand is taken to occur on each
    /// day that its rule plainly allows. That may hide a free slot, and never offers a taken one.
    pub(crate) fn busy_around(&self, day: Date) -> Vec<Period> {
        let Some(rule) = self.rule.as_deref().filter(|_| self.is_busy) else {
            return self.is_busy.then(|| self.period()).into_iter().collect();
        };
        let minutes = self.end.timestamp().duration_since(self.start.timestamp()).as_mins();
        let days = (-(minutes / (24 * 60)).min(LONGEST_OCCURRENCE_DAYS) - 2..=1).map(|days| Span::new().days(days));
        let days = days.filter_map(|days| day.checked_add(days).ok()).filter(|day| *day >= self.start.date());
        let is_daily_at_most = !["HOUR", "MINUTE", "SECOND"].iter().any(|unit| rule.contains(unit));
        let occurrence = |day: Date| {
            let time = if is_daily_at_most { day.to_datetime(self.start.time()) } else { day.at(0, 0, 0, 0) };
            let start = time.to_zoned_datetime(self.start.time_zone().clone()).ok()?.timestamp();
            Some(start..after(start, if is_daily_at_most { minutes } else { minutes + 24 * 60 }))
        };
        days.filter(|day| self.may_occur(rule, *day)).filter_map(occurrence).collect()
    }

    fn may_occur(&self, rule: &str, day: Date) -> bool {
        let weekday = WEEKDAYS.get(usize::from(day.weekday().to_monday_zero_offset().unsigned_abs()));
        match (lines::setting(rule, "BYDAY"), lines::setting(rule, "FREQ")) {
            _ if day == self.start.date() => true,
            (Some(days), _) => weekday.is_some_and(|weekday| days.contains(weekday)),
            (_, Some("WEEKLY")) => day.weekday() == self.start.weekday(),
            (_, Some("MONTHLY" | "YEARLY")) if !rule.contains("BY") => day.day() == self.start.day(),
            _ => true,
        }
    }
}

/// `written` is the line's value, or one of its values.
fn time(line: &Line, written: &str, zones: &Zones) -> Option<ZonedDateTime> {
    let (written, zone) = match (written.strip_suffix(['Z', 'z']), line.parameter("TZID")) {
        (Some(written), _) => (written, TimeZone::UTC),
        (_, Some(name)) => (written, zones.named(name)?),
        _ => (written, zones.usual.clone()),
    };
    written.parse::<DateTime>().ok()?.to_zoned_datetime(zone).ok()
}

//! The time zones that an iCalendar text names.

use std::collections::HashMap;

use jiff::tz::TimeZone;

use crate::lines::{self, Line};

const DAYS_FROM_SUNDAY: [&str; 7] = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

pub struct Zones<'a> {
    /// For a time that has none.
    pub usual: &'a TimeZone,
    described: HashMap<String, TimeZone>,
}

/// A `STANDARD` or `DAYLIGHT` part of a zone.
#[derive(Default, Clone)]
struct Season {
    is_summer: bool,
    start: String,
    offset: String,
    rule: String,
}

impl<'a> Zones<'a> {
    pub fn of<'l>(lines: impl Iterator<Item = Line<'l>>, usual: &'a TimeZone) -> Self {
        let (mut described, mut name, mut seasons) = (HashMap::new(), String::new(), Vec::<Season>::new());
        for line in lines {
            match (line.name.as_str(), seasons.last_mut()) {
                ("TZID", _) => name = line.text(),
                ("BEGIN", _) if line.is("BEGIN", "STANDARD") || line.is("BEGIN", "DAYLIGHT") => {
                    seasons.push(Season { is_summer: line.is("BEGIN", "DAYLIGHT"), ..Season::default() });
                }
                ("DTSTART", Some(season)) => line.value.clone_into(&mut season.start),
                ("TZOFFSETTO", Some(season)) => line.value.clone_into(&mut season.offset),
                ("RRULE", Some(season)) => season.rule = line.value.to_ascii_uppercase(),
                ("END", _) if line.is("END", "VTIMEZONE") => {
                    described.extend(current_rules(&std::mem::take(&mut seasons)).map(|zone| (name.clone(), zone)));
                }
                _ => {}
            }
        }
        Self { usual, described }
    }

    /// Some programs put a path before an IANA name, and Windows has names of its own.
    pub fn named(&self, name: &str) -> Option<TimeZone> {
        let mut endings = [0].into_iter().chain(name.match_indices('/').map(|(at, _)| at + 1)).take(8);
        endings.find_map(|at| TimeZone::get(name.get(at..)?).ok()).or_else(|| self.described.get(name).cloned())
    }
}

/// Only the latest rules matter, since nothing is booked in the past.
fn current_rules(seasons: &[Season]) -> Option<TimeZone> {
    let latest = |is_summer| seasons.iter().filter(|it| it.is_summer == is_summer).max_by_key(|it| &it.start);
    let changes = latest(false).zip(latest(true)).filter(|(winter, summer)| winter.recurs() && summer.recurs());
    let rules = match changes {
        Some((winter, summer)) => {
            format!("STD{}DST{},{},{}", winter.west()?, summer.west()?, summer.begins()?, winter.begins()?)
        }
        None => format!("STD{}", seasons.iter().max_by_key(|season| (&season.start, !season.is_summer))?.west()?),
    };
    TimeZone::posix(&rules).ok()
}

impl Season {
    fn recurs(&self) -> bool {
        !self.rule.is_empty() && !self.rule.contains("UNTIL")
    }

    /// POSIX counts an offset westward.
    fn west(&self) -> Option<String> {
        let sign = if self.offset.starts_with('-') { "" } else { "-" };
        Some(format!("{sign}{}:{}", self.offset.get(1..3)?, self.offset.get(3..5)?))
    }

    fn begins(&self) -> Option<String> {
        let day = lines::setting(&self.rule, "BYDAY")?;
        let (week, weekday) = day.split_at_checked(day.len().checked_sub(2)?)?;
        let weekday = DAYS_FROM_SUNDAY.iter().position(|known| *known == weekday)?;
        let (month, week) = (lines::setting(&self.rule, "BYMONTH")?, if week == "-1" { "5" } else { week });
        Some(format!("M{month}.{week}.{weekday}/{}:{}", self.start.get(9..11)?, self.start.get(11..13)?))
    }
}

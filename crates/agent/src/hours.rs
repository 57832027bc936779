//! Opening hours, as the model and the customer are told them.

use std::fmt::Write;

use jiff::ToSpan;
use jiff::civil::DateTime;
use recado_conversation::notices;
use recado_types::common::Timestamp;

use crate::Turn;

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const CLOSED_DAYS_SHOWN: usize = 40;

impl Turn {
    /// Empty if the binding has none.
    pub(crate) fn hours_note(&self, now: Timestamp) -> String {
        let Some(hours) = &self.hours else { return String::new() };
        let clock = |minutes: u16| format!("{:02}:{:02}", minutes / 60, minutes % 60);
        let days = DAYS.iter().zip(hours.weekly()).map(|(day, spans)| {
            let spans = Vec::from_iter(spans.iter().map(|span| format!("{}-{}", clock(span.start), clock(span.end))));
            format!("{day} {}", if spans.is_empty() { "closed".to_owned() } else { spans.join(" and ") })
        });
        let mut note = format!("\nOpening hours: {}.", Vec::from_iter(days).join("; "));
        let local = self.local_time(now);
        let next_year = local.date().saturating_add(1.year());
        let closed = hours.closed_from(local.date()).take_while(|day| *day < next_year).take(CLOSED_DAYS_SHOWN);
        if let closed @ [_, ..] = Vec::from_iter(closed.map(|day| day.strftime("%A %Y-%m-%d").to_string())).as_slice() {
            _ = write!(note, " Also closed on: {}.", closed.join(", "));
        }
        match self.back_at(now) {
            _ if hours.is_open(local.timestamp(), local.time_zone()) => note + " It is open now.",
            Some(back) => {
                format!("{note} It is closed now, and staff are back on {}.", back.strftime("%A %Y-%m-%d at %H:%M"))
            }
            None => note + " It is closed now.",
        }
    }

    pub(crate) fn closed_notice(&self, now: Timestamp) -> Option<String> {
        let back = self.back_at(now)?;
        Some(notices::closed(self.local_time(now).datetime(), back, self.language(), &self.params))
    }

    /// `None` while it is open.
    fn back_at(&self, now: Timestamp) -> Option<DateTime> {
        let (hours, local) = (self.hours.as_ref()?, self.local_time(now));
        let back = hours.next_opening(local.timestamp(), local.time_zone()).filter(|back| *back > local.timestamp())?;
        Some(local.time_zone().to_datetime(back))
    }
}

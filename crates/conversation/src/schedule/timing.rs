//! When a reminder goes. Its minutes are those that really pass, so a change of the clocks moves its hour on the wall.

use jiff::tz::TimeZone;
use recado_config::reminders::QuietHours;
use recado_types::common::Timestamp;

use crate::calendar::MINUTE;

/// How long before quiet hours a reminder is moved to. Many land there at once, and they leave at the number's pace.
const LEAD: Timestamp = 30 * MINUTE;
/// One that is due later than this before them might not leave in time.
const MARGIN: Timestamp = 2 * MINUTE;

/// Its time before quiet hours are heeded, or `None` if that has passed.
pub fn due(now: Timestamp, starts_at: Timestamp, before_minutes: u32) -> Option<Timestamp> {
    Some(starts_at - Timestamp::from(before_minutes) * MINUTE).filter(|due| *due > now)
}

/// `None` if its time has passed, or if all the time that is left is quiet.
pub fn send_at(
    now: Timestamp,
    starts_at: Timestamp,
    before_minutes: u32,
    quiet: QuietHours,
    zone: &TimeZone,
) -> Option<Timestamp> {
    let due = due(now, starts_at, before_minutes)?;
    let Some(night) = quiet.next(due, zone).filter(|night| night.start - MARGIN <= due) else { return Some(due) };
    let is_usable = |at: &Timestamp| (now + 1..starts_at).contains(at) && quiet.around(*at, zone).is_none();
    [night.start - LEAD, night.start - MARGIN, night.end].into_iter().find(is_usable)
}

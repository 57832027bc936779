//! The events that Recado writes.

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::Period;
use crate::lines::{self, escaped};

pub(crate) const CONTACT: &str = "X-RECADO-CONTACT";
pub(crate) const ID: &str = "X-RECADO-ID";
const REPLACED_IN_A_MOVE: [&str; 8] = ["UID", "DTSTAMP", "DTSTART", "DTEND", "DURATION", "LAST-MODIFIED", CONTACT, ID];

pub struct Booking {
    /// Equal for each try of one write, so that a later try finds what an earlier one made.
    pub id: String,
    pub contact: String,
    pub title: String,
    notes: String,
}

pub(crate) fn utc(time: Timestamp) -> String {
    time.strftime("%Y%m%dT%H%M%SZ").to_string()
}

pub(crate) fn uid_start(id: &str) -> String {
    format!("recado-{id}-")
}

impl Booking {
    pub(crate) fn new(contact: String, title: String, notes: String, idempotency_key: &str) -> Self {
        let digest = Sha256::digest(format!("{contact}\n{idempotency_key}"));
        Self { id: hex::encode_upper(&digest[..5]), contact, title, notes }
    }

    /// Two bookings of one slot ask for one name, and a server gives it to only one of them. An event keeps its name
    /// when staff move or cancel it, so a slot has further names.
    pub fn file_name(slot: &Period, attempt: u32) -> String {
        format!("recado-{}-{attempt}.ics", utc(slot.start))
    }

    /// A new event, or a copy of the one that is `moved` with all that staff added to it. `nonce` makes its UID new,
    /// since some servers remember those of deleted events.
    pub fn event(&self, slot: &Period, now: Timestamp, nonce: u64, moved: Option<&str>) -> String {
        let own = [
            format!("UID:{}{nonce:016x}", uid_start(&self.id)),
            format!("DTSTAMP:{}", utc(now)),
            format!("DTSTART:{}", utc(slot.start)),
            format!("DTEND:{}", utc(slot.end)),
            format!("{CONTACT}:{}", escaped(&self.contact)),
            format!("{ID}:{}", self.id),
        ];
        let rest = match moved {
            Some(moved) => kept_lines(moved),
            None => vec![format!("SUMMARY:{}", escaped(&self.title)), format!("DESCRIPTION:{}", escaped(&self.notes))],
        };
        let head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Recado//EN", "BEGIN:VEVENT"].map(String::from);
        lines::write(head.into_iter().chain(own).chain(rest).chain(["END:VEVENT", "END:VCALENDAR"].map(String::from)))
    }
}

fn kept_lines(event: &str) -> Vec<String> {
    let text = lines::unfolded(event);
    let inside = lines::read(&text).skip_while(|line| !line.is("BEGIN", "VEVENT")).skip(1);
    let mut in_alarm = false;
    let kept = inside.take_while(|line| !line.is("END", "VEVENT")).filter(|line| {
        in_alarm = line.name == "BEGIN" || (in_alarm && line.name != "END");
        in_alarm || !REPLACED_IN_A_MOVE.contains(&line.name.as_str())
    });
    kept.map(|line| line.whole.to_owned()).collect()
}

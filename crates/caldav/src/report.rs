//! Asking a server for the events of a period (RFC 4791), and reading its answer.

use jiff::tz::TimeZone;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event as Xml;

use crate::writing::{CONTACT, utc};
use crate::{Event, Period};

/// Each of a file's events keeps a copy.
const LONGEST_HREF: usize = 1024;
const UNREADABLE: &str = "its answer is not a CalDAV report";

/// Every event, with each series expanded if the server can.
pub fn all_in(period: &Period, expands: bool) -> String {
    query(period, &if expands { format!("<C:expand {}/>", range(period)) } else { String::new() }, "")
}

/// A server may send other events too.
pub fn bookings_of(contact: &str, period: &Period) -> String {
    let contact = escape(contact);
    query(
        period,
        "",
        &format!(r#"<C:prop-filter name="{CONTACT}"><C:text-match>{contact}</C:text-match></C:prop-filter>"#),
    )
}

fn range(period: &Period) -> String {
    format!(r#"start="{}" end="{}""#, utc(period.start), utc(period.end))
}

fn query(period: &Period, expansion: &str, filter: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<C:calendar-query xmlns:D="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">
<D:prop><D:getetag/><C:calendar-data>{expansion}</C:calendar-data></D:prop>
<C:filter><C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT"><C:time-range {}/>{filter}</C:comp-filter></C:comp-filter></C:filter>
</C:calendar-query>"#,
        range(period)
    )
}

/// An answer that leaves an event out, or is cut short, is an error: its slot would look free.
pub fn read(body: &[u8], zone: &TimeZone) -> Result<Vec<Event>, String> {
    let mut reader = quick_xml::Reader::from_reader(body);
    let [mut text, mut href, mut data] = [const { String::new() }; 3];
    let (mut events, mut is_partial) = (Vec::new(), false);
    loop {
        crate::event::require_few(&events)?;
        if href.len() > LONGEST_HREF {
            return Err(UNREADABLE.into());
        }
        match reader.read_event().map_err(|_| UNREADABLE)? {
            Xml::Start(_) => text.clear(),
            Xml::Text(part) => text.push_str(&String::from_utf8_lossy(&part)),
            Xml::CData(part) => text.push_str(&String::from_utf8_lossy(&part)),
            Xml::GeneralRef(name) => {
                text.push_str(&unescape(&format!("&{};", String::from_utf8_lossy(&name))).map_err(|_| UNREADABLE)?);
            }
            Xml::End(end) => match end.local_name().as_ref() {
                b"href" => text.trim().clone_into(&mut href),
                b"calendar-data" => data = std::mem::take(&mut text),
                b"status" => is_partial |= text.contains(" 507"),
                // Some servers list the calendar itself too.
                b"response" if is_partial || (data.trim().is_empty() && !href.ends_with('/')) => {
                    return Err("it left some events out of its report".into());
                }
                b"response" => events.extend(Event::read_all(&href, &std::mem::take(&mut data), zone)?),
                b"multistatus" => return Ok(events),
                _ => {}
            },
            Xml::Empty(empty) if empty.local_name().as_ref() == b"multistatus" => return Ok(events),
            Xml::Eof => return Err(UNREADABLE.into()),
            _ => {}
        }
    }
}

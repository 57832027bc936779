//! Talks to a CalDAV server, and gives back what an ordinary endpoint would have answered.
//!
//! A server takes events that overlap, so two things keep a slot from being booked twice. Bookings that start together
//! ask for one file name, which only one can have. And each looks again once it is written, and withdraws if it is not
//! alone: of two that overlap, at least the later sees the other.

use std::time::Duration;

use http::header::{CONTENT_TYPE, ETAG, IF_MATCH, IF_NONE_MATCH};
use http::{HeaderValue, Method, Request, Response, StatusCode, Uri};
use recado_caldav::{Agenda, Booking, Event, Job, Period, Task, report};
use serde_json::{Value, json};

use super::attempts::{Sender, Sent, json_response};
use crate::{Limits, SendError, send_following_redirects};

const MAX_REPORT_BYTES: usize = 4 << 20;
const MAX_ATTEMPTS: u32 = 24;
const LONGEST_PAUSE_MS: u64 = 400;
const TAKEN: &str = "That time has just been taken. Look up the free slots again and offer another.";
const NOT_A_SLOT: &str = "That time cannot be booked. Look up the free slots and offer one of those.";
const NOT_FOUND: &str = "This customer has no upcoming booking with that id. List their bookings first.";

enum Stop {
    Refused(u16, &'static str),
    /// With a status that speaks for itself.
    Status(StatusCode),
    Failed(SendError),
}

impl Stop {
    /// How servers answer a report that they cannot filter or expand.
    fn is_unsupported(&self) -> bool {
        matches!(self, Self::Status(status) if matches!(status.as_u16(), 400 | 403 | 412 | 415 | 500 | 501))
    }
}

type Result<T> = std::result::Result<T, Stop>;

pub(crate) async fn exchange(sender: &Sender<'_>, base: &Request<Vec<u8>>, job: &Job) -> Sent {
    match (Calendar { sender, base, agenda: &job.agenda }).run(&job.task).await {
        Ok(body) => Ok(json_response(200, &body)),
        Err(Stop::Refused(status, error)) => Ok(json_response(status, &json!({ "error": error }))),
        Err(Stop::Status(status)) => {
            Ok(json_response(status.as_u16(), &json!({ "error": "The calendar refused it." })))
        }
        Err(Stop::Failed(error)) => Err(error),
    }
}

struct Calendar<'a> {
    sender: &'a Sender<'a>,
    base: &'a Request<Vec<u8>>,
    agenda: &'a Agenda,
}

impl Calendar<'_> {
    async fn run(&self, task: &Task) -> Result<Value> {
        let agenda = self.agenda;
        let show = |event: &Event| agenda.show(&event.id, &event.title, &event.period());
        let done = |status: &str, mut booking: Value| {
            booking["status"] = status.into();
            booking
        };
        Ok(match task {
            Task::Slots { day, minutes } => {
                agenda.free_slots(*day, *minutes, &self.events(&agenda.around(*day)).await?)
            }
            Task::List { contact } => {
                json!({ "bookings": self.bookings(contact).await?.iter().map(show).collect::<Vec<_>>() })
            }
            Task::Book { start, minutes, booking } => {
                let slot = agenda.slot_at(*start, *minutes).ok_or(Stop::Refused(422, NOT_A_SLOT))?;
                self.take(&slot, booking, None).await?;
                done("confirmed", agenda.show(&booking.id, &booking.title, &slot))
            }
            // The new slot is taken before the old one is given up, so the customer never ends with neither.
            Task::Move { id, start, booking } => {
                let old = self.booking(&booking.contact, id).await?;
                let minutes = old.period().end.duration_since(old.period().start).as_mins();
                let slot = agenda.slot_at(*start, minutes).ok_or(Stop::Refused(422, NOT_A_SLOT))?;
                let stored = self.read(self.request(Method::GET, &old.href)?).await?;
                let text = String::from_utf8_lossy(stored.body());
                self.take(&slot, booking, Some((&old, &text))).await?;
                let removed = self.delete(&old.href, stored.headers().get(ETAG)).await;
                removed.map_err(|_| in_doubt("the new time was booked, but the old one was not removed"))?;
                done("confirmed", agenda.show(&booking.id, &old.title, &slot))
            }
            Task::Cancel { id, contact } => {
                let event = self.booking(contact, id).await?;
                self.delete(&event.href, None).await?;
                done("cancelled", show(&event))
            }
        })
    }

    async fn take(&self, slot: &Period, booking: &Booking, moved: Option<(&Event, &str)>) -> Result<()> {
        let around = self.agenda.around(self.agenda.day_of(slot.start));
        let is_own = |event: &Event| event.id == booking.id && event.period() == *slot;
        let is_in_the_way = |event: &Event| {
            !is_own(event) && moved.is_none_or(|(old, _)| old.href != event.href) && self.agenda.clashes(event, slot)
        };
        let (mut name, mut attempts, mut has_written) = (0, 0, false);
        loop {
            let events = self.events(&around).await;
            let events =
                events.map_err(|stop| if has_written { in_doubt("the event could not be checked") } else { stop })?;
            let nonce = getrandom::u64().unwrap_or_default();
            attempts += 1;
            // Its own event may be that of an earlier try, which never got to check it.
            match (events.iter().find(|event| is_own(event)), events.iter().any(is_in_the_way)) {
                (Some(_), false) => return Ok(()),
                (Some(own), true) => {
                    let withdrawn = self.delete(&own.href, None).await.ok().filter(|()| attempts <= 2 * MAX_ATTEMPTS);
                    withdrawn.ok_or_else(|| in_doubt("an event that overlaps another was not removed"))?;
                    has_written = false;
                    // The other may have withdrawn too.
                    spin_sdk::time::sleep(Duration::from_millis(nonce % LONGEST_PAUSE_MS)).await;
                }
                (None, _) if has_written => return Err(in_doubt("the event is not listed")),
                (None, false) if attempts <= MAX_ATTEMPTS => {
                    let path =
                        format!("{}/{}", self.base.uri().path().trim_end_matches('/'), Booking::file_name(slot, name));
                    let event = booking.event(slot, self.agenda.now, nonce, moved.map(|(_, text)| text));
                    has_written = self.create(&path, event).await?;
                    name += u32::from(!has_written);
                }
                (None, _) => return Err(Stop::Refused(409, TAKEN)),
            }
        }
    }

    async fn booking(&self, contact: &str, id: &str) -> Result<Event> {
        let found = self.bookings(contact).await?.into_iter().find(|event| event.id.eq_ignore_ascii_case(id));
        found.ok_or(Stop::Refused(404, NOT_FOUND))
    }

    async fn bookings(&self, contact: &str) -> Result<Vec<Event>> {
        let upcoming = self.agenda.upcoming();
        let mut events = match self.report(report::bookings_of(contact, &upcoming)).await {
            Err(stop) if stop.is_unsupported() => self.report(report::all_in(&upcoming, false)).await?,
            answered => answered?,
        };
        events.retain(|event| event.is_booking_of(contact));
        events.sort_by_key(|event| event.period().start);
        Ok(events)
    }

    async fn events(&self, period: &Period) -> Result<Vec<Event>> {
        let events = self.report(report::all_in(period, false)).await?;
        if !events.iter().any(Event::has_rule) {
            return Ok(events);
        }
        match self.report(report::all_in(period, true)).await {
            Err(stop) if stop.is_unsupported() => Ok(events),
            occurrences => Ok(Event::expanded(events, occurrences?)),
        }
    }

    async fn report(&self, query: String) -> Result<Vec<Event>> {
        let mut request = self.request(Method::from_bytes(b"REPORT").unwrap_or_default(), self.base.uri().path())?;
        request.headers_mut().insert("depth", HeaderValue::from_static("1"));
        let response = self.read(with_body(request, "application/xml; charset=utf-8", query)).await?;
        let events = report::read(response.body(), &self.agenda.zone);
        events.map_err(|cause| Stop::Failed(SendError::Refused(format!("at the calendar, {cause}"))))
    }

    /// False if the name is taken.
    async fn create(&self, path: &str, event: String) -> Result<bool> {
        let mut request = with_body(self.request(Method::PUT, path)?, "text/calendar; charset=utf-8", event);
        request.headers_mut().insert(IF_NONE_MATCH, HeaderValue::from_static("*"));
        match self.send(request).await?.status() {
            StatusCode::PRECONDITION_FAILED => Ok(false),
            status if status.is_success() => Ok(true),
            status => Err(Stop::Status(status)),
        }
    }

    async fn delete(&self, path: &str, version: Option<&HeaderValue>) -> Result<()> {
        let mut request = self.request(Method::DELETE, path)?;
        // A proxy that compresses makes the version a weak one, which matches nothing.
        if let Some(version) = version.filter(|version| !version.as_bytes().starts_with(b"W/")) {
            request.headers_mut().insert(IF_MATCH, version.clone());
        }
        match self.send(request).await?.status() {
            status if status.is_success() || status == StatusCode::NOT_FOUND => Ok(()),
            status => Err(Stop::Status(status)),
        }
    }

    /// No fault of a read leaves doubt about a write.
    async fn read(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        match self.send(request).await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) if matches!(response.status().as_u16(), 400..=501) => Err(Stop::Status(response.status())),
            Ok(response) => {
                Err(Stop::Failed(SendError::NotSent(format!("the calendar answered {}", response.status()))))
            }
            Err(Stop::Failed(error)) => Err(Stop::Failed(error.before_writing("reading the calendar"))),
            Err(stop) => Err(stop),
        }
    }

    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        let limits = Limits { max_bytes: MAX_REPORT_BYTES, ..self.sender.limits().map_err(Stop::Failed)? };
        send_following_redirects(self.sender.guard, request, limits).await.map_err(Stop::Failed)
    }

    /// Only the path of an address that the server gave is used, so the credential goes nowhere else.
    fn request(&self, method: Method, href: &str) -> Result<Request<Vec<u8>>> {
        let address = || {
            let (path, query) = (href.parse::<Uri>().ok()?, self.base.uri().query());
            let mut parts = self.base.uri().clone().into_parts();
            let query = query.map(|query| format!("?{query}")).unwrap_or_default();
            parts.path_and_query = Some(format!("{}{query}", path.path()).parse().ok()?);
            Uri::from_parts(parts).ok()
        };
        let mut request = Request::new(Vec::new());
        let invalid = || Stop::Failed(SendError::Refused("the calendar gave an address that is not valid".into()));
        (*request.method_mut(), *request.uri_mut()) = (method, address().ok_or_else(invalid)?);
        request.headers_mut().clone_from(self.base.headers());
        request.headers_mut().insert("accept", HeaderValue::from_static("*/*"));
        Ok(request)
    }
}

fn with_body(mut request: Request<Vec<u8>>, media_type: &'static str, body: String) -> Request<Vec<u8>> {
    request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    *request.body_mut() = body.into_bytes();
    request
}

fn in_doubt(cause: &str) -> Stop {
    Stop::Failed(SendError::Broken(cause.into()))
}

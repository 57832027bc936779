//! Reads a request's bytes, within limits of size, time and memory.

use std::pin::pin;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::future::{Either, select};
use http::header::{CONTENT_LENGTH, RETRY_AFTER};
use http_body_util::BodyExt;
use spin_sdk::http::Request;

use crate::Problem;
use crate::share::{Pool, Reserved};

/// A body up to this size is read without asking for room.
pub const SMALL: usize = 128 << 10;
const LARGE_BODIES: Pool = Pool { name: "bodies", total: 24 << 20, share: 8 << 20 };
const WAIT_FOR_ROOM: Duration = Duration::from_secs(20);
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
const LONGEST_READ: Duration = Duration::from_secs(60);
/// A body that may be as large as a document gets more time as it comes, if it comes at this many bytes a second.
const SLOWEST_UPLOAD: u32 = 100 << 10;
/// How much of a refused body is still read and thrown away.
const MOST_DISCARDED: usize = 32 << 20;

pub fn declared_length(headers: &http::HeaderMap) -> Option<u64> {
    headers.get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

/// A large body comes with its room in the tenant's share, to be kept for as long as it is worked on.
pub async fn read(request: &mut Request, limit: usize, tenant: &str) -> Result<(Bytes, Option<Reserved>), Problem> {
    let declared = declared_length(request.headers());
    let expected = declared.unwrap_or(limit as u64);
    let expected = usize::try_from(expected).ok().filter(|length| *length <= limit).ok_or_else(|| too_large(limit))?;
    let (mut body, mut room, mut began) = (Vec::new(), None, Instant::now());
    while Some(body.len() as u64) != declared
        && let Some(data) = next_chunk(request, began).await?
    {
        if data.len() > limit - body.len() {
            return Err(too_large(limit));
        }
        if room.is_none() && body.len() + data.len() > SMALL {
            room = Some(LARGE_BODIES.reserve(tenant, expected, WAIT_FOR_ROOM).await.ok_or_else(no_room)?);
            body.reserve_exact(expected.saturating_sub(body.len()));
            began = Instant::now();
        }
        if limit > LARGE_BODIES.total {
            began += Duration::from_secs(data.len() as u64) / SLOWEST_UPLOAD;
        }
        body.extend_from_slice(&data);
    }
    Ok((body.into(), room))
}

/// Closing a connection on a client that is still sending resets it, and the client never sees the refusal.
pub async fn discard(mut request: Request) {
    let (mut discarded, began) = (0, Instant::now());
    while discarded < MOST_DISCARDED
        && let Ok(Some(data)) = next_chunk(&mut request, began).await
    {
        discarded += data.len();
    }
}

async fn next_chunk(request: &mut Request, began: Instant) -> Result<Option<Bytes>, Problem> {
    let patience = LONGEST_SILENCE.min(LONGEST_READ.saturating_sub(began.elapsed()));
    match select(request.body_mut().frame(), pin!(spin_sdk::time::sleep(patience))).await {
        Either::Left((None, _)) => Ok(None),
        Either::Left((Some(Err(_)), _)) => Err(Problem::unreadable("The body was cut off before its end.")),
        Either::Left((Some(Ok(frame)), _)) if !patience.is_zero() => Ok(Some(frame.into_data().unwrap_or_default())),
        _ => Err(Problem::new(
            408,
            "timed_out",
            "The body must not pause for 10 s, nor take over 60 s. A document has 1 s more for each 100 KiB.",
        )),
    }
}

fn too_large(limit: usize) -> Problem {
    Problem::new(413, "too_large", format!("The body is over this route's limit of {limit} bytes."))
}

fn no_room() -> Problem {
    Problem::new(503, "busy", "Too many large requests are being read. Try again.").with_header(RETRY_AFTER, "5")
}

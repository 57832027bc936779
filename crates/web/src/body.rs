//! Reads a request's bytes, up to a limit.

use bytes::Bytes;
use http::header::CONTENT_LENGTH;
use http_body_util::BodyExt;
use spin_sdk::http::Request;

use crate::Problem;

/// How much of a refused body is still read and thrown away.
const MOST_DISCARDED: usize = 32 << 20;

pub async fn read(request: &mut Request, limit: usize) -> Result<Bytes, Problem> {
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > limit as u64) {
        return Err(too_large(limit));
    }
    let mut body = Vec::new();
    while let Some(frame) = request.body_mut().frame().await {
        let frame = frame.map_err(|_| Problem::unreadable("The body was cut off before its end."))?;
        let Some(data) = frame.data_ref() else { continue };
        if data.len() > limit - body.len() {
            return Err(too_large(limit));
        }
        body.extend_from_slice(data);
    }
    Ok(body.into())
}

/// Closing a connection on a client that is still sending resets it, and the client never sees the refusal.
pub async fn discard(mut request: Request) {
    let mut discarded = 0;
    while discarded < MOST_DISCARDED
        && let Some(Ok(frame)) = request.body_mut().frame().await
    {
        discarded += frame.data_ref().map_or(0, Bytes::len);
    }
}

fn too_large(limit: usize) -> Problem {
    Problem::new(413, "too_large", format!("The body is over this route's limit of {limit} bytes."))
}

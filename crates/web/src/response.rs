use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use http::StatusCode;
use http::header::{CONTENT_TYPE, HeaderValue};
use http_body_util::StreamBody;
use serde::Serialize;
use spin_sdk::http::{FullBody, IntoResponse};

use crate::Problem;

pub type Response = http::Response<Bytes>;

pub fn respond(status: u16, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    if status != 204 {
        *response.body_mut() = body.into();
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    }
    response
}

pub fn respond_json(status: u16, body: &impl Serialize) -> Result<Response, Problem> {
    Ok(respond(status, "application/json", serde_json::to_vec(body).map_err(Problem::internal)?))
}

/// Takes the place of a response's body.
#[derive(Clone)]
struct Streamed(Arc<Mutex<Option<UnboundedReceiver<String>>>>);

/// A 200 whose body is what is sent, from this request's own work, until the sender is dropped.
pub fn respond_in_parts(media_type: &'static str) -> (Response, UnboundedSender<String>) {
    let (mut response, (sender, receiver)) = (respond(200, media_type, ""), unbounded());
    response.extensions_mut().insert(Streamed(Arc::new(Some(receiver).into())));
    // Or nginx would hold the parts back.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    (response, sender)
}

pub(crate) fn hand_over(mut response: Response) -> crate::export::Outcome {
    match response.extensions_mut().remove::<Streamed>().and_then(|parts| parts.0.lock().ok()?.take()) {
        Some(parts) => {
            let frames = parts.map(|part| Ok::<_, Infallible>(http_body::Frame::data(Bytes::from(part))));
            response.map(|_| StreamBody::new(frames)).into_response()
        }
        None => response.map(FullBody::new).into_response(),
    }
}

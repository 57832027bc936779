use bytes::Bytes;
use http::StatusCode;
use http::header::{CONTENT_TYPE, HeaderValue};
use serde::Serialize;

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

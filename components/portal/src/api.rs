//! Calls the public API with the signed-in key, by Spin's internal chaining.

use std::fmt::Display;

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, ETAG, HeaderValue, IF_MATCH, RANGE};
use http::request::Builder;
use http_body_util::{BodyExt, Full};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use recado_api::{FieldProblem, List, MAX_PAGE_SIZE, Operation, RecordInTheWay, Route, Time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spin_sdk::http::IntoRequest;
use spin_sdk::wasip3::http_compat::IncomingRequestBody;

use crate::{Response, Result};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Pairs with an empty value are left out.
pub type Query<'a> = &'a [(&'a str, &'a str)];

#[derive(Debug, Deserialize)]
pub struct Problem {
    pub status: u16,
    /// Empty if the portal made it, in the reader's language.
    pub code: String,
    pub detail: String,
    pub errors: Vec<FieldProblem>,
    #[serde(default)]
    pub records: Vec<RecordInTheWay>,
}

impl Problem {
    pub fn new(status: u16, detail: impl Display) -> Self {
        Self { status, code: String::new(), detail: detail.to_string(), errors: Vec::new(), records: Vec::new() }
    }

    /// One that `words::problem` has words for.
    pub fn coded(status: u16, code: &str) -> Self {
        Self { code: code.into(), ..Self::new(status, "") }
    }

    /// About one field, in the reader's language.
    pub fn at(field: &str, message: impl Display) -> Self {
        Self::invalid(vec![FieldProblem { field: field.into(), message: message.to_string() }])
    }

    /// Its errors are in the reader's language.
    pub fn invalid(errors: Vec<FieldProblem>) -> Self {
        Self { errors, ..Self::new(422, "") }
    }

    /// The faults that one of the API's checks found, and so worded.
    pub fn found(errors: Vec<FieldProblem>) -> Self {
        Self { errors, ..Self::coded(422, "invalid") }
    }

    /// One to show beside what was typed. A revoked key is passed on instead, to end the sign-in.
    pub fn in_place(self) -> Result<Self> {
        if self.status == 401 { Err(self) } else { Ok(self) }
    }
}

impl From<askama::Error> for Problem {
    fn from(error: askama::Error) -> Self {
        Self { detail: error.to_string(), ..Self::coded(500, "internal") }
    }
}

pub struct Api {
    pub key: String,
    /// Of the form being posted, so that sending it twice acts once.
    pub idempotency_key: String,
}

impl Api {
    pub async fn get<Op: Operation>(&self, ids: &[&str], query: Query<'_>) -> Result<Op::Reply> {
        self.call(&Op::ROUTE, ids, query, &Value::Null).await
    }

    /// The body is untyped because it is what a person typed, and judging that is the API's job.
    pub async fn send<Op: Operation>(&self, ids: &[&str], body: &Value) -> Result<Op::Reply> {
        self.call(&Op::ROUTE, ids, &[], body).await
    }

    /// Edits a record, unless it has changed since a form or a button was drawn with `etag`: that is a 412.
    pub async fn patch<Op: Operation>(&self, ids: &[&str], etag: &str, body: &Value) -> Result<Op::Reply> {
        self.save(&Op::ROUTE, ids, etag, body).await
    }

    /// As `patch`, for a route that may also be one that creates.
    pub async fn save<T: DeserializeOwned>(&self, route: &Route, ids: &[&str], etag: &str, body: &Value) -> Result<T> {
        parse(&exchange(unless_changed(self.request(route, ids, &[]), route, etag), body.to_string()).await?)
    }

    /// Every page of a list.
    pub async fn all<Op, T>(&self, ids: &[&str], query: Query<'_>) -> Result<Vec<T>>
    where
        Op: Operation<Reply = List<T>>,
    {
        let (mut items, mut cursor, limit) = (Vec::new(), String::new(), MAX_PAGE_SIZE.to_string());
        loop {
            let page = self.get::<Op>(ids, &[query, &[("limit", &limit), ("cursor", &cursor)]].concat()).await?;
            items.extend(page.data);
            match page.next_cursor {
                Some(next) => cursor = next,
                None => return Ok(items),
            }
        }
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        route: &Route,
        ids: &[&str],
        query: Query<'_>,
        body: &Value,
    ) -> Result<T> {
        let body = if route.has_body { body.to_string() } else { String::new() };
        parse(&exchange(self.request(route, ids, query), body).await?)
    }

    pub async fn download(&self, route: &Route, ids: &[&str], range: Option<&HeaderValue>) -> Result {
        let request = self.request(route, ids, &[]);
        exchange(range.into_iter().fold(request, |request, range| request.header(RANGE, range)), String::new()).await
    }

    /// Passes a body on as it arrives, without holding it. Gives the record's new tag.
    pub async fn relay(
        &self,
        route: &Route,
        ids: &[&str],
        etag: &str,
        length: usize,
        body: IncomingRequestBody,
    ) -> Result<String> {
        let request = unless_changed(self.request(route, ids, &[]), route, etag);
        let answer = send(request.header(CONTENT_LENGTH, length), body).await?;
        Ok(answer.headers().get(ETAG).and_then(|tag| tag.to_str().ok()).unwrap_or_default().trim_matches('"').into())
    }

    fn request(&self, route: &Route, ids: &[&str], query: Query<'_>) -> Builder {
        let url = link(&format!("{}{}", recado_chaining::origin(route.path), fill(route.path, ids)), query);
        let mut request = http::Request::builder()
            .method(route.method)
            .uri(url)
            .header("authorization", format!("Bearer {}", self.key));
        if route.takes_idempotency_key() && !self.idempotency_key.is_empty() {
            request = request.header("idempotency-key", &self.idempotency_key);
        }
        request
    }
}

/// The `ETag` that the API would give a record, without its quotes. It can so be had for the rows of a list.
pub fn etag(record: &impl Serialize) -> String {
    let record = json!(record);
    let version = record["revision"].as_i64().or_else(|| Some(Time::deserialize(&record["updated_at"]).ok()?.0));
    version.map(|version| version.to_string()).unwrap_or_default()
}

/// No PATCH goes without one: a tag that is missing or mangled matches nothing.
fn unless_changed(request: Builder, route: &Route, etag: &str) -> Builder {
    if route.method != "PATCH" && etag.is_empty() {
        return request;
    }
    request.header(IF_MATCH, format!("\"{}\"", if is_token(etag) { etag } else { "" }))
}

fn parse<T: DeserializeOwned>(answer: &Response) -> Result<T> {
    serde_json::from_slice(if answer.body().is_empty() { b"null" } else { answer.body() }).map_err(unavailable)
}

async fn exchange(request: Builder, body: String) -> Result {
    // The edge build takes no document of an unknown length.
    let request = if body.is_empty() { request } else { request.header(CONTENT_LENGTH, body.len()) };
    send(request, Full::new(Bytes::from(body))).await
}

async fn send<Body>(request: Builder, body: Body) -> Result
where
    http::Request<Body>: IntoRequest,
{
    let request = request.header("content-type", "application/json").body(body);
    let request =
        request.map_err(|error| Problem { detail: error.to_string(), ..Problem::coded(400, "unreadable") })?;
    let (head, body) = spin_sdk::http::send(request).await.map_err(unavailable)?.into_parts();
    let body = body.collect().await.map_err(unavailable)?.to_bytes();
    if head.status.is_success() {
        return Ok(Response::from_parts(head, body));
    }
    Err(serde_json::from_slice(&body).unwrap_or_else(|_| unavailable(head.status)))
}

fn unavailable(cause: impl Display) -> Problem {
    Problem { detail: format!("The API did not answer properly: {cause}"), ..Problem::coded(502, "unavailable") }
}

fn fill(path: &str, ids: &[&str]) -> String {
    let mut ids = ids.iter().map(|id| utf8_percent_encode(id, SEGMENT).to_string());
    let segments =
        path.split('/').map(|part| if part.starts_with('{') { ids.next().unwrap_or_default() } else { part.into() });
    segments.collect::<Vec<_>>().join("/")
}

/// Whether it could be one of the API's, and so is safe in a path or a header.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub fn link(path: &str, query: Query) -> String {
    let given = query.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_stays_one_segment_and_a_filter_one_value() {
        let path = fill("/v1/agents/{id}/versions/{version}", &["../keys?x", "2"]);
        assert_eq!(link(&path, &[("a", "1&b=2"), ("c", "")]), "/v1/agents/..%2Fkeys%3Fx/versions/2?a=1%26b%3D2");
    }
}

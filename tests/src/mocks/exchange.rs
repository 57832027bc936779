//! What a mock receives and what it does about it.

use bytes::Bytes;
use http::HeaderMap;
use http_body_util::Full;
use serde_json::Value;
use tokio::sync::watch;

use crate::until;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// Still percent-encoded, as is the query.
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).and_then(|value| std::str::from_utf8(value.as_bytes()).ok())
    }

    pub fn bearer(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    /// A query parameter, decoded.
    pub fn param(&self, name: &str) -> Option<String> {
        url::form_urlencoded::parse(self.query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// Null unless the body is JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn is_labelled_json(&self) -> bool {
        self.header("content-type").is_some_and(|kind| kind.starts_with("application/json"))
    }
}

#[derive(Debug, Clone)]
pub struct Answer {
    /// None cuts the connection.
    status: Option<u16>,
    headers: Vec<(String, String)>,
    body: Bytes,
    gate: Option<Gate>,
}

impl Answer {
    pub fn status(status: u16) -> Self {
        Self { status: Some(status), headers: Vec::new(), body: Bytes::new(), gate: None }
    }

    pub fn bytes(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into().into(), ..Self::status(status) }.header("content-type", content_type)
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::bytes(status, "application/json", body.to_string())
    }

    pub fn ok(body: Value) -> Self {
        Self::json(200, body)
    }

    /// Reads the request, then closes the connection.
    pub fn cut() -> Self {
        Self { status: None, ..Self::status(0) }
    }

    /// Reads the request and leaves the caller to time out.
    pub fn never() -> Self {
        Self::cut().after(&Gate::new())
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn after(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub(super) async fn deliver(self) -> Result<http::Response<Full<Bytes>>, String> {
        if let Some(gate) = &self.gate {
            gate.pass().await;
        }
        let response = http::Response::builder().status(self.status.ok_or("cut on purpose")?);
        let response = self.headers.iter().fold(response, |response, (name, value)| response.header(name, value));
        Ok(response.body(Full::new(self.body)).unwrap())
    }
}

/// Holds answers back until the test opens it.
#[derive(Debug, Clone, Default)]
pub struct Gate(watch::Sender<GateState>);

#[derive(Debug, Default)]
struct GateState {
    open: bool,
    arrivals: usize,
}

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.send_modify(|state| state.open = true);
    }

    pub fn arrivals(&self) -> usize {
        self.0.borrow().arrivals
    }

    pub async fn reached(&self) {
        self.reached_by(1).await
    }

    pub async fn reached_by(&self, requests: usize) {
        until(&format!("{requests} request(s) at the gate"), async || self.arrivals() >= requests).await
    }

    async fn pass(&self) {
        self.0.send_modify(|state| state.arrivals += 1);
        let _ = self.0.subscribe().wait_for(|state| state.open).await;
    }
}

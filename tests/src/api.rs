//! A client of the REST API.

use std::time::Duration;

use http::HeaderMap;
use reqwest::RequestBuilder;
use serde_json::Value;

use crate::Json;

#[derive(Clone)]
pub struct Api {
    base: String,
    headers: Vec<(String, String)>,
    client: reqwest::Client,
}

impl Api {
    pub fn new(base: String) -> Self {
        // No pool: a kept connection would die with a restart, or with the runtime of the test that opened it.
        let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(Duration::from_secs(120));
        Self { base, headers: Vec::new(), client: client.redirect(reqwest::redirect::Policy::none()).build().unwrap() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.push((name.into(), value.into()));
        api
    }

    /// For an unusual request. Send it with [`Response::to`].
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let request = self.client.request(method.parse().unwrap(), format!("{}{path}", self.base));
        self.headers.iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    /// Sends the bytes as they are, labelled as JSON.
    pub async fn send(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Response {
        Response::to(self.request(method, path).header("content-type", "application/json").body(body.into())).await
    }

    pub async fn get(&self, path: &str) -> Response {
        Response::to(self.request("GET", path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Response {
        self.send("POST", path, body.to_string()).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Response {
        self.send("PATCH", path, body.to_string()).await
    }

    pub async fn delete(&self, path: &str) -> Response {
        Response::to(self.request("DELETE", path)).await
    }

    pub async fn create(&self, path: &str, body: Value) -> Value {
        self.post(path, body).await.expect(201)
    }

    /// Every page of a list.
    pub async fn list(&self, path: &str) -> Vec<Value> {
        let mut all = Vec::new();
        let mut next = path.to_owned();
        loop {
            let page = self.get(&next).await.expect(200);
            all.extend_from_slice(page["data"].items());
            let Some(cursor) = page["next_cursor"].as_str() else { return all };
            let cursor: String = url::form_urlencoded::byte_serialize(cursor.as_bytes()).collect();
            next = format!("{path}{}cursor={cursor}", if path.contains('?') { '&' } else { '?' });
        }
    }
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null unless the body is JSON.
    pub json: Value,
    url: String,
}

impl Response {
    pub async fn to(request: RequestBuilder) -> Self {
        Self::attempt(request).await.expect("the server answers")
    }

    pub async fn attempt(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send().await?;
        let (status, headers, url) =
            (response.status().as_u16(), response.headers().clone(), response.url().to_string());
        let text = response.text().await?;
        Ok(Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text, url })
    }

    /// The body, given that the status is the one named.
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert!(self.status == status, "expected {status}, got {self:?}");
        self.json
    }

    /// The body, given any 2xx.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "expected success, got {self:?}");
        self.json
    }
}

impl std::fmt::Debug for Response {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} from {}: {:.2000}", self.status, self.url, self.text)
    }
}

//! Any [`Operation`] as a request.

use std::marker::PhantomData;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use recado_api::{Access, List, MAX_PAGE_SIZE, Operation};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than any turn of a chat.
const READ_TIMEOUT: Duration = Duration::from_secs(600);
const LONGEST_RETRY_SECONDS: u64 = 60;
const MOST_RETRIES: usize = 20;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    key: String,
}

impl Client {
    /// `key` is a tenant's or the operator's, and each operation sends it in the header that its route reads.
    pub fn new(url: &str, key: &str) -> Result<Self, Error> {
        let base = Url::parse(url).ok().filter(|base| matches!(base.scheme(), "http" | "https"));
        let base = base.ok_or_else(|| Error::Unsendable(format!("{url} is not an http:// or https:// URL")))?;
        #[allow(deprecated, reason = "reqwest wants a provider")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would take the key along.
        let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        if base.scheme() == "http" {
            // A proxy would read the key, and the machine may have no certificates to load.
            http = http.no_proxy().tls_certs_only([]);
        }
        Ok(Self {
            http: http.connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT).build()?,
            base,
            key: key.into(),
        })
    }

    /// The same client on new connections, which a load balancer may give to another replica.
    pub fn reconnected(&self) -> Result<Self, Error> {
        Self::new(self.base.as_str(), &self.key)
    }

    pub fn call<O: Operation>(&self) -> Call<'_, O> {
        Call { client: self, path: O::ROUTE.path.into(), query: Value::Null, body: json!({}), operation: PhantomData }
    }
}

#[must_use]
pub struct Call<'a, O> {
    client: &'a Client,
    path: String,
    query: Value,
    body: Value,
    operation: PhantomData<O>,
}

impl<O: Operation> Call<'_, O> {
    /// Fills the path's parameters, in order.
    pub fn at(mut self, parameters: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for parameter in parameters {
            if let Some((open, close)) = self.path.find('{').zip(self.path.find('}')) {
                let segment = utf8_percent_encode(parameter.as_ref(), NON_ALPHANUMERIC).to_string();
                self.path.replace_range(open..=close, &segment);
            }
        }
        self
    }

    pub fn query(self, query: &O::Query) -> Self {
        Self { query: json!(query), ..self }
    }

    pub fn body(self, body: &O::Body) -> Self {
        Self { body: json!(body), ..self }
    }

    pub async fn send(self) -> Result<O::Reply, Error> {
        self.exchange(self.url()?).await
    }

    /// Has the server check the body and save nothing. One that cannot do that refuses the query.
    pub async fn dry_run(self) -> Result<(), Error> {
        let mut url = self.url()?;
        url.query_pairs_mut().append_pair("dry_run", "true");
        self.exchange(url).await
    }

    /// Only the status, with no wait for a rate limit.
    pub async fn try_once(self) -> Result<u16, Error> {
        Ok(self.attempt(self.url()?).await?.status().as_u16())
    }

    /// Every page of a list.
    pub async fn all<T>(self) -> Result<Vec<T>, Error>
    where
        O: Operation<Reply = List<T>>,
        T: DeserializeOwned,
    {
        self.first(usize::MAX).await
    }

    /// The start of a list.
    pub async fn first<T>(self, most: usize) -> Result<Vec<T>, Error>
    where
        O: Operation<Reply = List<T>>,
        T: DeserializeOwned,
    {
        let (mut items, mut cursor) = (Vec::new(), None);
        loop {
            let mut url = self.url()?;
            let limit = O::ROUTE.paged.then(|| ("limit", most.clamp(1, MAX_PAGE_SIZE as usize).to_string()));
            url.query_pairs_mut().extend_pairs(limit).extend_pairs(cursor.map(|cursor| ("cursor", cursor)));
            let page = self.exchange::<List<T>>(url).await?;
            items.extend(page.data);
            cursor = page.next_cursor;
            if cursor.is_none() || items.len() >= most {
                items.truncate(most);
                return Ok(items);
            }
        }
    }

    fn url(&self) -> Result<Url, Error> {
        // A URL drops these segments, and the request would then go to another route.
        let is_lost = |segment: &str| matches!(segment, "" | "%2E" | "%2E%2E") || segment.starts_with('{');
        if self.path.split('/').skip(1).any(is_lost) {
            return Err(Error::Unsendable(format!("{} needs an id for each parameter", O::ROUTE.path)));
        }
        let mut url = self.client.base.clone();
        url.set_path(&format!("{}{}", self.client.base.path().trim_end_matches('/'), self.path));
        for (name, value) in self.query.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            url.query_pairs_mut().append_pair(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        Ok(url)
    }

    async fn attempt(&self, url: Url) -> Result<reqwest::Response, Error> {
        let Client { http, key, .. } = self.client;
        let method = O::ROUTE.method.parse::<Method>().map_err(|error| Error::Unsendable(error.to_string()))?;
        let request = match (http.request(method, url), O::ROUTE.access) {
            (request, Access::Public) => request,
            (request, Access::Admin) => request.header("x-admin-key", key),
            (request, Access::Full | Access::Inbox) => request.header("x-api-key", key),
        };
        Ok(if O::ROUTE.has_body { request.json(&self.body) } else { request }.send().await?)
    }

    async fn exchange<T: DeserializeOwned>(&self, url: Url) -> Result<T, Error> {
        let mut response = self.attempt(url.clone()).await?;
        for _ in 0..MOST_RETRIES {
            let Some(wait) = wait_asked(&response) else { break };
            tokio::time::sleep(wait).await;
            response = self.attempt(url.clone()).await?;
        }
        let (status, body) = (response.status().as_u16(), response.text().await?);
        let unreadable = |source| Error::Unreadable { status, source };
        match status {
            204 => serde_json::from_value(Value::Null),
            200..300 if O::ROUTE.media_type == "application/json" => serde_json::from_str(&body),
            200..300 => serde_json::from_value(body.into()),
            _ => return Err(Error::Refused(serde_json::from_str(&body).map_err(unreadable)?)),
        }
        .map_err(unreadable)
    }
}

/// A request that was refused for its rate did nothing, so even a write can be sent again.
fn wait_asked(response: &reqwest::Response) -> Option<Duration> {
    let seconds: u64 = response.headers().get("retry-after")?.to_str().ok()?.parse().ok()?;
    (response.status() == 429 && seconds <= LONGEST_RETRY_SECONDS).then(|| Duration::from_secs(seconds))
}

//! Any [`Operation`] as a request.

use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use recado_api::{Access, List, MAX_PAGE_SIZE, Operation, Route};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;
use crate::transport::{Answer, Request, Transport};

const LONGEST_RETRY_SECONDS: u64 = 60;
const MOST_RETRIES: usize = 20;

#[derive(Clone)]
pub struct Client {
    transport: Rc<dyn Transport>,
    key: String,
}

impl Client {
    /// `key` is a tenant's or the operator's, and each operation sends it in the header that its route reads.
    pub fn over(transport: Rc<dyn Transport>, key: &str) -> Self {
        Self { transport, key: key.into() }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// The same client on new connections, which a load balancer may give to another replica.
    pub fn reconnected(&self) -> Result<Self, Error> {
        Ok(Self::over(self.transport.reconnected()?, &self.key))
    }

    pub fn call<O: Operation>(&self) -> Call<'_, O> {
        let (path, query, body) = (O::ROUTE.path.into(), Value::Null, b"{}".to_vec());
        Call { parts: Parts { client: self, route: O::ROUTE, path, query, body }, operation: PhantomData }
    }

    /// Between two looks at something that takes time.
    pub async fn pause(&self, time: Duration) {
        self.transport.sleep(time).await;
    }
}

#[must_use]
pub struct Call<'a, O> {
    parts: Parts<'a>,
    operation: PhantomData<O>,
}

/// All that does not depend on the operation's types, and so is compiled once.
struct Parts<'a> {
    client: &'a Client,
    route: Route,
    path: String,
    query: Value,
    body: Vec<u8>,
}

impl<O: Operation> Call<'_, O> {
    /// Fills the path's parameters, in order.
    pub fn at(mut self, parameters: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        parameters.into_iter().for_each(|parameter| self.parts.fill(parameter.as_ref()));
        self
    }

    pub fn query(mut self, query: &O::Query) -> Self {
        self.parts.query = json!(query);
        self
    }

    pub fn body(self, body: &O::Body) -> Self {
        self.json(&json!(body))
    }

    /// A body that is left to the server to judge.
    pub fn json(mut self, body: &Value) -> Self {
        self.parts.body = body.to_string().into();
        self
    }

    /// Sends the key to a public route too.
    pub fn signed(mut self) -> Self {
        self.parts.route.access = Access::Inbox;
        self
    }

    pub async fn send(self) -> Result<O::Reply, Error> {
        self.parts.read(&[]).await
    }

    /// The reply as it came.
    pub async fn bytes(self) -> Result<Vec<u8>, Error> {
        Ok(self.parts.exchange(&[]).await?.body)
    }

    /// Has the server check the body and save nothing. One that cannot do that refuses the query.
    pub async fn dry_run(self) -> Result<(), Error> {
        self.parts.read(&[("dry_run", "true".into())]).await
    }

    /// Only the status, with no wait for a rate limit.
    pub async fn try_once(self) -> Result<u16, Error> {
        Ok(self.parts.attempt(&[]).await?.status)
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
            let limit = O::ROUTE.paged.then(|| ("limit", most.clamp(1, MAX_PAGE_SIZE as usize).to_string()));
            let paging: Vec<_> = limit.into_iter().chain(cursor.map(|cursor| ("cursor", cursor))).collect();
            let page: List<T> = self.parts.read(&paging).await?;
            items.extend(page.data);
            cursor = page.next_cursor;
            if cursor.is_none() || items.len() >= most {
                items.truncate(most);
                return Ok(items);
            }
        }
    }
}

impl Parts<'_> {
    fn fill(&mut self, parameter: &str) {
        if let Some((open, close)) = self.path.find('{').zip(self.path.find('}')) {
            self.path.replace_range(open..=close, &utf8_percent_encode(parameter, NON_ALPHANUMERIC).to_string());
        }
    }

    fn target(&self, more: &[(&str, String)]) -> Result<String, Error> {
        // A URL drops these segments, and the request would then go to another route.
        let is_lost = |segment: &str| matches!(segment, "" | "%2E" | "%2E%2E") || segment.starts_with('{');
        if self.path.split('/').skip(1).any(is_lost) {
            return Err(Error::Unsendable(format!("{} needs an id for each parameter", self.route.path)));
        }
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, value) in self.query.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            query.append_pair(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        let query = query.extend_pairs(more).finish();
        Ok(if query.is_empty() { self.path.clone() } else { format!("{}?{query}", self.path) })
    }

    async fn attempt(&self, more: &[(&str, String)]) -> Result<Answer, Error> {
        let Self { client: Client { transport, key }, route, .. } = self;
        let credential = match route.access {
            Access::Public => None,
            Access::Admin => Some(("x-admin-key", key.as_str())),
            _ => Some(("x-api-key", key.as_str())),
        };
        let body = if route.has_body { self.body.as_slice() } else { &[] };
        transport.send(Request { route, target: &self.target(more)?, credential, body }).await
    }

    async fn exchange(&self, more: &[(&str, String)]) -> Result<Answer, Error> {
        let mut answer = self.attempt(more).await?;
        for _ in 0..MOST_RETRIES {
            let Some(wait) = wait_asked(&answer) else { break };
            self.client.pause(wait).await;
            answer = self.attempt(more).await?;
        }
        match answer.status {
            200..300 => Ok(answer),
            _ => Err(Error::Refused(decode(&answer)?)),
        }
    }

    async fn read<T: DeserializeOwned>(&self, more: &[(&str, String)]) -> Result<T, Error> {
        let mut answer = self.exchange(more).await?;
        if answer.status == 204 {
            answer.body = b"null".into();
        } else if self.route.media_type != "application/json" {
            answer.body = Value::from(String::from_utf8_lossy(&answer.body)).to_string().into();
        }
        decode(&answer)
    }
}

fn decode<T: DeserializeOwned>(answer: &Answer) -> Result<T, Error> {
    serde_json::from_slice(&answer.body).map_err(|source| Error::Unreadable { status: answer.status, source })
}

/// A request that was refused for its rate did nothing, so even a write can be sent again.
fn wait_asked(answer: &Answer) -> Option<Duration> {
    let seconds: u64 = answer.retry_after.as_ref()?.parse().ok()?;
    (answer.status == 429 && seconds <= LONGEST_RETRY_SECONDS).then(|| Duration::from_secs(seconds))
}

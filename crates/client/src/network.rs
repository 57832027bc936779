//! Reaching a server over the network.

use std::rc::Rc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use url::Url;

use crate::transport::{Answer, Request, Transport};
use crate::{Client, Error};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than any turn of a chat.
const READ_TIMEOUT: Duration = Duration::from_secs(600);

struct Network {
    http: reqwest::Client,
    base: Url,
}

impl Client {
    pub fn new(url: &str, key: &str) -> Result<Self, Error> {
        let base = Url::parse(url).ok().filter(|base| matches!(base.scheme(), "http" | "https"));
        let base = base.ok_or_else(|| Error::Unsendable(format!("{url} is not an http:// or https:// URL")))?;
        Ok(Self::over(Network::to(base)?, key))
    }
}

impl Network {
    fn to(base: Url) -> Result<Rc<dyn Transport>, Error> {
        #[allow(deprecated, reason = "reqwest wants a provider")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would take the key along.
        let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        if base.scheme() == "http" {
            // A proxy would read the key, and the machine may have no certificates to load.
            http = http.no_proxy().tls_certs_only([]);
        }
        Ok(Rc::new(Self { http: http.connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT).build()?, base }))
    }
}

impl Transport for Network {
    fn send<'a>(&'a self, request: Request<'a>) -> LocalBoxFuture<'a, Result<Answer, Error>> {
        Box::pin(async move {
            let Request { route, target, credential, body } = request;
            let (path, query) = target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
            let mut url = self.base.clone();
            url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
            url.set_query(query);
            let method = route.method.parse::<Method>().map_err(|error| Error::Unsendable(error.to_string()))?;
            let mut request = self.http.request(method, url);
            if let Some((header, key)) = credential {
                request = request.header(header, key);
            }
            if route.has_body {
                request = request.header(CONTENT_TYPE, "application/json").body(body.to_vec());
            }
            let response = request.send().await?;
            let retry_after = response.headers().get(RETRY_AFTER).and_then(|wait| wait.to_str().ok()).map(Into::into);
            Ok(Answer { status: response.status().as_u16(), retry_after, body: response.bytes().await?.into() })
        })
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(time))
    }

    fn reconnected(&self) -> Result<Rc<dyn Transport>, Error> {
        Self::to(self.base.clone())
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        Self::Transport(error.into())
    }
}

//! A provider's address and key as an HTTP request.

use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Uri};
use recado_types::plan::Provider;
use serde::Serialize;

pub(crate) struct Endpoint<'a> {
    provider: &'a Provider,
    /// Without the query or a trailing slash.
    base: &'a str,
    query: Option<&'a str>,
    host: String,
}

impl<'a> Endpoint<'a> {
    pub fn new(provider: &'a Provider, default_base: &'static str) -> Result<Self, String> {
        let url = Some(provider.base_url.trim()).filter(|url| !url.is_empty()).unwrap_or(default_base);
        let url = url.split('#').next().unwrap_or(url);
        let parsed = url.parse::<Uri>().ok().filter(|uri| uri.scheme().is_some());
        let host = parsed.as_ref().and_then(Uri::host).map(str::to_ascii_lowercase);
        let host = host.ok_or_else(|| format!("the base_url of provider `{}` is not a URL", provider.name))?;
        let (base, query) = url.split_once('?').map_or((url, None), |(base, query)| (base, Some(query)));
        Ok(Self { provider, base: base.trim_end_matches('/'), query, host })
    }

    /// Whether the host is this domain or lies under it.
    pub fn is_at(&self, domain: &str) -> bool {
        self.host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    /// For a base that already holds a part of the path which the adapter adds.
    pub fn without_suffix(self, suffix: &str) -> Self {
        Self { base: self.base.strip_suffix(suffix).unwrap_or(self.base), ..self }
    }

    /// `authorization` carries the key as a bearer token, any other header as it is.
    pub fn post(&self, path: &str, key_header: &'static str) -> Result<http::request::Builder, String> {
        let url = match self.query {
            Some(query) => format!("{}{path}?{query}", self.base),
            None => format!("{}{path}", self.base),
        };
        let builder = http::Request::post(url).header(ACCEPT, "application/json");
        let key = self.provider.api_key.trim();
        if key.is_empty() {
            return Ok(builder);
        }
        let scheme = if key_header == AUTHORIZATION { "Bearer " } else { "" };
        let mut value = HeaderValue::try_from(format!("{scheme}{key}"))
            .map_err(|_| format!("the api_key of provider `{}` holds a control character", self.provider.name))?;
        value.set_sensitive(true);
        Ok(builder.header(key_header, value))
    }
}

pub(crate) fn with_json(head: http::request::Builder, body: &impl Serialize) -> Result<http::Request<Vec<u8>>, String> {
    let mut bytes = Vec::with_capacity(8 * 1024);
    serde_json::to_writer(&mut bytes, body).map_err(|error| format!("the request cannot be written: {error}"))?;
    with_body(head, "application/json", bytes)
}

pub(crate) fn with_body(
    head: http::request::Builder,
    content_type: &str,
    body: Vec<u8>,
) -> Result<http::Request<Vec<u8>>, String> {
    head.header(CONTENT_TYPE, content_type).body(body).map_err(|error| format!("the request cannot be built: {error}"))
}

/// `audio/ogg` from `Audio/Ogg; codecs=opus`.
pub(crate) fn media_essence(mime: &str) -> String {
    mime.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

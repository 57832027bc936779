//! What went over the wire, for a tenant who is trying a tool.

use std::collections::BTreeMap;

use recado_config::mask::MASK;
use recado_tools::{Answer, Prepared, Redactor, decode_body};

#[derive(Debug, Clone)]
pub struct Exchange {
    /// Empty for a plain `request`.
    pub source: String,
    pub request: ShownRequest,
    /// `None` if no answer was read.
    pub answer: Option<ShownAnswer>,
}

#[derive(Debug, Clone)]
pub struct ShownRequest {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
    pub body: Option<String>,
}

#[derive(Debug, Clone)]
pub struct ShownAnswer {
    pub status: u16,
    pub content_type: String,
    pub body: String,
}

impl Exchange {
    pub(crate) fn new(prepared: &Prepared, answer: &Answer, redactor: &Redactor) -> Self {
        let masked = |bytes: &[u8]| redactor.text(&String::from_utf8_lossy(bytes)).into_owned();
        let header =
            |value: &http::HeaderValue| if value.is_sensitive() { MASK.into() } else { masked(value.as_bytes()) };
        let sent = &prepared.request;
        let request = ShownRequest {
            method: sent.method().to_string(),
            url: masked(sent.uri().to_string().as_bytes()),
            headers: sent.headers().iter().map(|(name, value)| (name.to_string(), header(value))).collect(),
            body: (!sent.body().is_empty()).then(|| masked(sent.body())),
        };
        let answer = match answer {
            Answer::Received { status, content_type, body } => Some(ShownAnswer {
                status: *status,
                content_type: masked(content_type.as_bytes()),
                body: redactor.text(&decode_body(content_type, body)).into_owned(),
            }),
            _ => None,
        };
        Self { source: prepared.source.clone(), request, answer }
    }
}

//! Chat Completions: OpenAI's older API, and the one that most other servers copy.

mod quirks;
mod reply;
mod request;

use recado_types::common::Tokens;
use recado_types::plan::Provider;
use serde_json::Value;

use self::quirks::Quirks;
use super::Vendor;
use crate::conversation::Conversation;
use crate::endpoint::{self, Endpoint};
use crate::reply::Reply;
use crate::{Failure, Model};

pub(super) struct ChatCompletions;

impl Vendor for ChatCompletions {
    fn request(&self, model: &Model, conversation: &Conversation) -> Result<http::Request<Vec<u8>>, String> {
        let body = request::body(model, conversation, &Quirks::of(&endpoint(model.provider)?, model));
        endpoint::with_json(post(model.provider, "/chat/completions")?, &body)
    }

    fn reply(&self, body: &Value) -> Result<Reply, Failure> {
        reply::read(body)
    }

    fn tokens(&self, body: &Value) -> Option<Tokens> {
        body.get("usage").map(reply::tokens)
    }
}

/// A request to any route of an OpenAI-style server.
pub(crate) fn post(provider: &Provider, path: &str) -> Result<http::request::Builder, String> {
    let endpoint = endpoint(provider)?;
    endpoint.post(path, if endpoint.is_at(quirks::AZURE) { "api-key" } else { "authorization" })
}

/// Whether it is at OpenAI's own address, and not at a server that copies it.
pub(crate) fn is_own(provider: &Provider) -> bool {
    endpoint(provider).is_ok_and(|endpoint| endpoint.is_at("api.openai.com"))
}

fn endpoint(provider: &Provider) -> Result<Endpoint<'_>, String> {
    let endpoint = Endpoint::new(provider, "https://api.openai.com/v1")?;
    Ok(endpoint.without_suffix("/chat/completions").without_suffix("/responses"))
}

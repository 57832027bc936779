//! One adapter per wire format. `docs/models.md` has the recipe for another.

mod anthropic;
pub(crate) mod gemini;
pub(crate) mod openai;
mod responses;

use recado_types::common::Tokens;
use recado_types::plan::{Provider, ProviderKind};
use serde_json::Value;

use crate::conversation::Conversation;
use crate::reply::Reply;
use crate::{Failure, Model};

pub(crate) trait Vendor {
    fn request(&self, model: &Model, conversation: &Conversation) -> Result<http::Request<Vec<u8>>, String>;

    /// Reads a 2xx body that holds no `error`.
    fn reply(&self, body: &Value) -> Result<Reply, Failure>;

    /// Apart from `reply`, because a failed generation is billed too.
    fn tokens(&self, body: &Value) -> Option<Tokens>;

    /// Whether some of its servers call a reply complete though the output cap ended it.
    fn hides_cut_offs(&self) -> bool {
        false
    }
}

/// A request that needs the key and costs nothing.
pub fn list_models(provider: &Provider) -> Result<http::Request<Vec<u8>>, String> {
    let head = match provider.kind {
        ProviderKind::Openai | ProviderKind::OpenaiResponses => openai::post(provider, "/models")?,
        ProviderKind::Anthropic => anthropic::head(provider, "/v1/models")?,
        ProviderKind::Gemini => gemini::head(provider, "/v1beta/models")?,
    };
    head.method(http::Method::GET).body(Vec::new()).map_err(|error| format!("the request cannot be built: {error}"))
}

/// Whether `body` is that kind's answer to [`list_models`], and not just any page that answers 200.
pub fn is_model_list(kind: ProviderKind, body: &[u8]) -> bool {
    let answer: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let lists = |models: &serde_json::Value, is_model: fn(&serde_json::Value) -> bool| {
        models.as_array().is_some_and(|models| !models.is_empty() && models.iter().all(is_model))
    };
    match kind {
        ProviderKind::Openai | ProviderKind::OpenaiResponses => {
            // Servers that copy OpenAI leave out one mark or another, and some answer with the bare list.
            const MARKS: [&str; 3] = ["owned_by", "created", "context_length"];
            let is_model = |model: &serde_json::Value| {
                let is_marked = || {
                    model.as_object().is_some_and(|fields| fields.len() == 1)
                        || MARKS.iter().any(|mark| model.get(mark).is_some())
                };
                model["id"].is_string() && model.get("object").map_or_else(is_marked, |object| object == "model")
            };
            let is_empty = answer["object"] == "list" && answer["data"].as_array().is_none_or(Vec::is_empty);
            is_empty || lists(answer.get("data").unwrap_or(&answer), is_model)
        }
        ProviderKind::Anthropic => lists(&answer["data"], |model| model["type"] == "model" && model["id"].is_string()),
        ProviderKind::Gemini => {
            lists(&answer["models"], |model| model["name"].as_str().is_some_and(|name| name.starts_with("models/")))
        }
    }
}

pub(crate) fn of(kind: ProviderKind) -> &'static dyn Vendor {
    match kind {
        ProviderKind::Openai => &openai::ChatCompletions,
        ProviderKind::OpenaiResponses => &responses::Responses,
        ProviderKind::Anthropic => &anthropic::Anthropic,
        ProviderKind::Gemini => &gemini::Gemini,
    }
}

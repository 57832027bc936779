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

pub(crate) fn of(kind: ProviderKind) -> &'static dyn Vendor {
    match kind {
        ProviderKind::Openai => &openai::ChatCompletions,
        ProviderKind::OpenaiResponses => &responses::Responses,
        ProviderKind::Anthropic => &anthropic::Anthropic,
        ProviderKind::Gemini => &gemini::Gemini,
    }
}

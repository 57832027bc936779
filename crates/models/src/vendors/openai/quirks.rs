//! Where servers that copy Chat Completions differ in what they take. An unknown server gets the plainest request.

use crate::endpoint::Endpoint;
use crate::schema::Dialect;
use crate::{Model, Remedy};

pub(super) const AZURE: &str = "azure.com";
const MISTRAL_MODELS: &[&str] = &["mistral", "ministral", "mixtral", "magistral", "devstral", "codestral", "pixtral"];
const NOT_OPENAI_ON_AZURE: &[&str] = &["deepseek", "llama", "stral", "phi-", "grok", "kimi", "cohere"];

pub(super) struct Quirks {
    /// OpenAI's reasoning models refuse `max_tokens`; other servers may ignore its successor, and so the cap.
    pub max_completion_tokens: bool,
    /// `store: false` asks that the conversation not be kept. Google's and Mistral's servers refuse the field.
    pub store: bool,
    /// Claude caches nothing unasked, through OpenRouter too.
    pub cache_control: bool,
    /// DeepSeek refuses an assistant message without `reasoning_content`, but takes an empty one.
    pub reasoning_content: bool,
    /// Gemini refuses a call without a thought signature, even one that another model made.
    pub thought_signature: bool,
    /// A gateway passes schemas on to Gemini as they are.
    pub schemas: Dialect,
    /// Mistral's and Gemma's chat templates refuse a user message after another, or after a tool result.
    pub alternating_roles: bool,
}

impl Quirks {
    pub fn of(endpoint: &Endpoint, model: &Model) -> Self {
        let groq = endpoint.is_at("groq.com");
        let azure = endpoint.is_at(AZURE);
        let google = endpoint.is_at("googleapis.com");
        let remedies = model.settings.remedies;
        let newer_cap_name =
            groq || (azure && !model.name_has(NOT_OPENAI_ON_AZURE)) || is_openai_reasoning_model(model.name);
        Self {
            max_completion_tokens: newer_cap_name != remedies.has(Remedy::OtherCapName),
            store: !google && !endpoint.is_at("mistral.ai") && !remedies.has(Remedy::WithoutStore),
            cache_control: endpoint.is_at("openrouter.ai") && model.name_has(&["claude"]),
            reasoning_content: endpoint.is_at("deepseek.com")
                || (model.name.starts_with("deepseek") && !groq && !azure),
            thought_signature: google || model.name.starts_with("gemini-"),
            schemas: if google || model.name_has(&["gemini-"]) { Dialect::Gemini } else { Dialect::Common },
            alternating_roles: endpoint.is_at("mistral.ai")
                || model.name_has(MISTRAL_MODELS)
                || model.name_has(&["gemma"]),
        }
    }
}

/// Under its bare name, such a model is OpenAI's own behind a gateway that passes the request on.
fn is_openai_reasoning_model(name: &str) -> bool {
    let generation = |prefix| name.strip_prefix(prefix)?.chars().next()?.to_digit(10);
    generation("gpt-").is_some_and(|generation| generation >= 5) || generation("o").is_some()
}

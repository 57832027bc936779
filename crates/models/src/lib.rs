//! One vendor-neutral conversation, translated to and from each vendor's HTTP API. No I/O and no clock.

pub mod advice;
mod audio;
mod conversation;
pub mod embedding;
mod endpoint;
mod failure;
mod family;
mod fitting;
mod leaks;
mod names;
mod notes;
pub mod prices;
mod remedy;
mod reply;
mod schema;
mod settings;
mod speech;
pub mod transcription;
mod vendors;

use recado_types::common::{NanoUsd, Tokens};
use recado_types::history::{AgentMessage, Message};
use recado_types::plan::{Provider, ProviderKind};
use serde_json::Value;

use crate::conversation::Conversation;
pub use crate::failure::{Failure, FailureKind};
pub use crate::names::wire_name;
pub use crate::notes::{NOTE_EXPLANATION, defuse};
pub use crate::prices::Price;
pub use crate::remedy::{Remedies, Remedy};
pub use crate::settings::{Settings, ThinkingBudget};
pub use crate::vendors::{is_model_list, list_models};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec<'a>],
    /// Finished turns. Any vendor state in them is ignored.
    pub history: &'a [Message],
    /// This turn. It may only grow between calls, because vendors sign its prefix.
    pub turn: &'a [Message],
    /// Each goes with the customer message whose `image_id` names it.
    pub images: &'a [Image],
    /// Equal for requests that share a prefix, so that the vendor routes them to one cache.
    pub cache_key: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct ToolSpec<'a> {
    pub slug: &'a str,
    pub description: &'a str,
    pub parameters: &'a Value,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub id: String,
    pub mime: String,
    pub bytes: Vec<u8>,
    /// With these it is a PDF, and is sent as one. Its `mime` cannot make it so.
    pub pages: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// Its calls carry slugs and empty ids. It has calls only when `finish` is `Done`.
    pub message: AgentMessage,
    pub finish: Finish,
    /// `None` if the vendor reported no usage.
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Done,
    CutOff,
    Refused,
}

#[derive(Clone)]
pub struct Model<'a> {
    pub provider: &'a Provider,
    pub name: &'a str,
    pub settings: Settings,
}

/// Leaves out the provider's key.
impl std::fmt::Debug for Model<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{} {:?}", self.provider.name, self.name, self.settings)
    }
}

/// Parts of the names of models that refuse pictures.
const TEXT_ONLY: &[&str] =
    &["deepseek", "gpt-3.5", "gpt-oss", "o1-mini", "o3-mini", "llama-3.1", "llama3.1", "llama-3.3", "llama3.3"];
/// Anthropic's limit, the lowest of the four, is 5 MiB once encoded.
pub const MAX_IMAGE_BYTES: usize = 5 * 1024 * 1024 / 4 * 3;
/// Gemini takes 20 MB once encoded.
pub const MAX_PDF_BYTES: usize = 14 << 20;
const PDF: &str = "application/pdf";

impl Model<'_> {
    /// The error names what is wrong with the provider's address or key.
    pub fn request(&self, request: &Request) -> Result<http::Request<Vec<u8>>, String> {
        let model = Model { settings: self.fitted().settings, ..self.clone() };
        vendors::of(self.kind()).request(&model, &Conversation::new(self, request))
    }

    /// The first remedy that the failure calls for and that makes this request another.
    pub fn remedy_for(&self, failure: &Failure, request: &Request) -> Option<Remedy> {
        let body = |remedies| {
            let model = Model { settings: Settings { remedies, ..self.settings }, ..self.clone() };
            model.request(request).map(http::Request::into_body)
        };
        let tried = self.settings.remedies;
        let mut refused = None;
        let mut untried = failure.remedies.iter().copied().filter(|remedy| !tried.has(*remedy));
        untried.find(|remedy| body(tried.with(*remedy)) != *refused.get_or_insert_with(|| body(tried)))
    }

    /// Of its retirement, and of each setting that is not sent as it was typed.
    pub fn warnings(&self, now_ms: i64) -> Vec<String> {
        advice::on_retirement(self.name, now_ms).into_iter().chain(self.fitted().changes).collect()
    }

    /// The API that is spoken. OpenAI's newer models take tools with reasoning only on Responses.
    fn kind(&self) -> ProviderKind {
        let wants_responses =
            || self.settings.remedies.has(Remedy::UseResponses) || vendors::openai::is_own(self.provider);
        match self.provider.kind {
            ProviderKind::Openai if wants_responses() => ProviderKind::OpenaiResponses,
            kind => kind,
        }
    }

    fn output_cap(&self) -> u32 {
        self.fitted().settings.output_cap()
    }

    /// `now_ms` turns a `Retry-After` date into a wait.
    pub fn answer(
        &self,
        request: &Request,
        response: &http::Response<Vec<u8>>,
        now_ms: i64,
    ) -> Result<Answer, Failure> {
        reply::read(self, request.tools, response, Some(now_ms))
    }

    /// The `vision` setting, else true unless the name is that of a text-only model.
    pub fn takes_images(&self) -> bool {
        self.settings.vision.unwrap_or_else(|| !self.name_has(TEXT_ONLY))
    }

    /// Whether this picture would be sent. If not, only its message's text is.
    pub fn can_see(&self, image: &Image) -> bool {
        let fits =
            (1..=if image.pages.is_some() { MAX_PDF_BYTES } else { MAX_IMAGE_BYTES }).contains(&image.bytes.len());
        self.takes_images() && image.media_type().is_some() && fits
    }

    pub fn price(&self) -> Price {
        prices::of(&self.provider.prices, self.name)
    }

    /// The most that this request can cost: no token is shorter than a byte, and output is capped.
    pub fn worst_case(&self, request: &Request) -> NanoUsd {
        // This model's pictures are counted at 33 times the usual tokens.
        let per_image = if self.name_has(&["4o-mini"]) { 50_000 } else { 12_000 };
        // Each page of a PDF is billed as one.
        let more_pages = request.images.iter().filter(|image| self.can_see(image)).filter_map(|image| image.pages);
        let more = more_pages.map(|pages| pages.saturating_sub(1) * per_image).sum::<usize>();
        let input = Conversation::new(self, request).most_tokens(per_image).saturating_add(more as u32);
        self.price().worst_case(input, self.output_cap())
    }

    fn name_has(&self, parts: &[&str]) -> bool {
        let name = self.name.to_ascii_lowercase();
        parts.iter().any(|part| name.contains(part))
    }
}

impl Image {
    fn media_type(&self) -> Option<&'static str> {
        if self.pages.is_some() { Some(PDF) } else { image_type(&self.mime) }
    }
}

/// The types that every vendor takes.
pub fn image_type(mime: &str) -> Option<&'static str> {
    let essence = endpoint::media_essence(mime);
    ["image/jpeg", "image/png", "image/webp"].into_iter().find(|known| *known == essence)
}

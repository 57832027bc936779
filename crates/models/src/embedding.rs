//! Texts to vectors, through an OpenAI-style `/embeddings` route or through Gemini.

use recado_types::common::{NanoUsd, Tokens};
use recado_types::plan::{Provider, ProviderKind};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::reply::{self, count};
use crate::vendors::{gemini, openai};
use crate::{Failure, FailureKind, Price, endpoint, names, prices};

/// Text Embeddings Inference, the strictest server, takes no more by default.
pub const MOST_TEXTS: usize = 32;
/// Asked of the models that can shorten their vectors.
const DIMENSIONS: u32 = 768;
const MOST_DIMENSIONS: usize = 8192;
/// Gemini's older model takes 2,048 tokens.
const LONGEST_TEXT: usize = 4000;
/// In nano-dollars per million tokens, as listed on 2026-12-31.
const PRICES: [(&str, u64); 6] = [
    ("text-embedding-3-small", 20_000_000),
    ("text-embedding-3-large", 130_000_000),
    ("text-embedding-ada-002", 100_000_000),
    ("gemini-embedding-2", 200_000_000),
    ("gemini-embedding-001", 150_000_000),
    ("mistral-embed", 100_000_000),
];
/// Above any of those.
const UNKNOWN_PRICE: u64 = prices::USD / 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Query,
    Document,
}

pub struct Embedder<'a> {
    pub provider: &'a Provider,
    pub model: &'a str,
}

#[derive(Deserialize)]
struct Reply {
    #[serde(alias = "embeddings")]
    data: Vec<Vector>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Vector {
    index: Option<usize>,
    #[serde(alias = "values")]
    embedding: Vec<f32>,
}

impl Embedder<'_> {
    pub fn request(&self, texts: &[String], purpose: Purpose) -> Result<http::Request<Vec<u8>>, String> {
        let inputs = texts.iter().map(|text| self.input(text, purpose));
        match self.provider.kind {
            ProviderKind::Anthropic => {
                Err(format!("provider `{}` is of kind anthropic, which has no embeddings", self.provider.name))
            }
            ProviderKind::Gemini => {
                let model = gemini::resource(self.model);
                let request = |text| {
                    let mut request = json!({ "model": model, "content": { "parts": [{ "text": text }] } });
                    request["outputDimensionality"] = DIMENSIONS.into();
                    if !self.is("gemini-embedding-2") {
                        request["taskType"] =
                            if purpose == Purpose::Query { "RETRIEVAL_QUERY" } else { "RETRIEVAL_DOCUMENT" }.into();
                    }
                    request
                };
                let head = gemini::head(self.provider, &format!("/v1beta/{model}:batchEmbedContents"))?;
                endpoint::with_json(head, &json!({ "requests": Vec::from_iter(inputs.map(request)) }))
            }
            ProviderKind::Openai | ProviderKind::OpenaiResponses => {
                let mut body = json!({ "model": self.model, "input": Vec::from_iter(inputs) });
                if self.is("text-embedding-3") && openai::is_own(self.provider) {
                    body["dimensions"] = DIMENSIONS.into();
                }
                endpoint::with_json(openai::post(self.provider, "/embeddings")?, &body)
            }
        }
    }

    /// A vector for each text, in order, and the tokens billed. Gemini reports none, so those are reckoned.
    pub fn answer(
        &self,
        texts: &[String],
        response: &http::Response<Vec<u8>>,
    ) -> Result<(Vec<Vec<f32>>, Tokens), Failure> {
        let read = serde_json::from_slice::<Reply>(response.body()).ok().filter(|_| response.status().is_success());
        let Some(Reply { mut data, usage }) = read else {
            let body = reply::json(response);
            let refusal = reply::is_error(response, &body).then(|| Failure::of_response(response, &body, None));
            return Err(refusal.unwrap_or_else(|| reply::missing("embeddings")).masked(&self.provider.api_key));
        };
        let tokens = Tokens {
            input: Some(count(&usage["prompt_tokens"])).filter(|used| *used > 0).unwrap_or_else(|| usual_tokens(texts)),
            ..Tokens::NONE
        };
        data.sort_by_key(|vector| vector.index);
        let size = data.first().map_or(0, |first| first.embedding.len());
        let is_sound =
            |vector: &Vector| vector.embedding.len() == size && vector.embedding.iter().all(|value| value.is_finite());
        if data.len() != texts.len() || !(1..=MOST_DIMENSIONS).contains(&size) || !data.iter().all(is_sound) {
            let failure = Failure::new(FailureKind::Rejected, "the model did not give one vector for each text");
            return Err(Failure { tokens: Some(tokens), ..failure });
        }
        Ok((data.into_iter().map(|vector| vector.embedding).collect(), tokens))
    }

    pub fn price(&self) -> Price {
        let own = prices::of(&self.provider.prices, self.model);
        let listed = PRICES.into_iter().find(|(name, _)| self.is(name)).map(|(_, price)| price);
        let input = listed.unwrap_or(UNKNOWN_PRICE);
        if own.known {
            own
        } else {
            Price { rates: prices::Rates { input, ..Default::default() }, known: listed.is_some(), ..own }
        }
    }

    pub fn usual_cost(&self, texts: &[String]) -> NanoUsd {
        self.price().cost(Tokens { input: usual_tokens(texts), ..Tokens::NONE })
    }

    /// No token is shorter than a byte.
    pub fn worst_case(&self, texts: &[String]) -> NanoUsd {
        self.price().worst_case(texts.iter().map(|text| text.len().min(LONGEST_TEXT) as u32 + 40).sum(), 0)
    }

    /// Some models are trained to be told what a text is for.
    fn input(&self, text: &str, purpose: Purpose) -> String {
        let [query, document] = match () {
            () if self.is("gemini-embedding-2") => ["task: search result | query: ", "title: none | text: "],
            () if self.is("e5-") => ["query: ", "passage: "],
            () if self.is("nomic-embed") => ["search_query: ", "search_document: "],
            () => ["", ""],
        };
        [if purpose == Purpose::Query { query } else { document }, &text[..text.floor_char_boundary(LONGEST_TEXT)]]
            .concat()
    }

    fn is(&self, family: &str) -> bool {
        names::of_model(self.model).contains(family)
    }
}

fn usual_tokens(texts: &[String]) -> u32 {
    texts.iter().map(|text| text.len().min(LONGEST_TEXT).div_ceil(3) as u32).sum()
}

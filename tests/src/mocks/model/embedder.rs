//! An OpenAI-style embeddings server.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::fields::{list, only, require};
use super::{Chat, Dialect, MODEL_KEY};
use crate::mocks::{Answer, mount};
use crate::{Gate, Request};

/// Each is a dimension. The last of a vector stands for anything else.
const SUBJECTS: [&[&str]; 3] = [&["parking", "cochera"], &["whitening", "blanqueamiento"], &["cleaning", "limpieza"]];
const MOST_INPUTS: usize = 32;

/// It knows a few subjects in two languages, and bills a token for each byte.
#[derive(Clone)]
pub struct Embedder {
    /// A provider's `base_url`.
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    failure: Option<u16>,
    /// With how many requests still pass before it.
    gate: Option<(Gate, usize)>,
    tokens: usize,
    texts: usize,
}

impl Embedder {
    pub const MODEL: &str = "mock-embedder";

    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let served = state.clone();
        Self { url: mount("embedder", move |request| served.lock().unwrap().answer(&request)) + "/v1", state }
    }

    pub fn fails(&self, status: Option<u16>) {
        self.state.lock().unwrap().failure = status;
    }

    pub fn waits_after(&self, requests: usize, gate: &Gate) {
        self.state.lock().unwrap().gate = Some((gate.clone(), requests));
    }

    pub fn texts(&self) -> usize {
        self.state.lock().unwrap().texts
    }

    /// Billed so far.
    pub fn tokens(&self) -> usize {
        self.state.lock().unwrap().tokens
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Answer {
        let texts = match (inputs(request), self.failure) {
            _ if request.bearer() != Some(MODEL_KEY) => return Chat.error(401, "Incorrect API key provided"),
            (Err(problem), _) => return Chat.error(400, &problem),
            (_, Some(status)) => return Chat.error(status, "The test made this call fail."),
            (Ok(texts), None) => texts,
        };
        let tokens = texts.iter().map(String::len).sum::<usize>();
        (self.tokens, self.texts) = (self.tokens + tokens, self.texts + texts.len());
        let data = texts
            .iter()
            .enumerate()
            .map(|(index, text)| json!({"object": "embedding", "index": index, "embedding": vector(text)}));
        let answer =
            Answer::ok(json!({"object": "list", "data": Vec::from_iter(data), "usage": {"prompt_tokens": tokens}}));
        match &mut self.gate {
            Some((gate, 0)) => return answer.after(gate),
            Some((_, passing)) => *passing -= 1,
            None => {}
        }
        answer
    }
}

fn inputs(request: &Request) -> Result<Vec<String>, String> {
    require(
        request.method == "POST" && request.path == "/v1/embeddings" && request.is_labelled_json(),
        "no such route",
    )?;
    let body = request.json();
    only(&body, "model input")?;
    require(body["model"] == Embedder::MODEL, "no such model")?;
    let texts =
        list(&body, "input")?.iter().map(|text| text.as_str().filter(|text| !text.is_empty()).map(str::to_lowercase));
    let texts = texts.collect::<Option<Vec<_>>>().filter(|texts| (1..=MOST_INPUTS).contains(&texts.len()));
    texts.ok_or_else(|| format!("input must be 1 to {MOST_INPUTS} strings, none of them empty"))
}

fn vector(text: &str) -> Vec<f32> {
    let is_about = SUBJECTS.map(|words| words.iter().any(|word| text.contains(word)));
    is_about.into_iter().chain([!is_about.contains(&true)]).map(|is_about| if is_about { 1.0 } else { -0.01 }).collect()
}

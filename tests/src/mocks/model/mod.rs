//! A scripted language model. A [`Dialect`] is one vendor's wire format.

mod anthropic;
mod chat;
mod embedder;
mod families;
mod fields;
mod gemini;
mod prompt;
mod reply;
mod responses;
mod transcriber;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

pub use anthropic::Anthropic;
pub use chat::Chat;
pub use embedder::Embedder;
pub use gemini::Gemini;
pub use prompt::{Call, Prompt, Said};
pub use reply::{Reply, Usage, calls, fails, says};
pub use responses::Responses;
pub use transcriber::Transcriber;

use super::{Answer, Request, mount};

pub const MODEL_KEY: &str = "sk-model-key-for-tests";

pub trait Dialect: Send + Sync + 'static {
    /// A provider's `kind`.
    fn kind(&self) -> &'static str;
    /// What the vendor's `base_url` has after the host.
    fn base_path(&self) -> &'static str;
    fn key<'a>(&self, request: &'a Request) -> Option<&'a str>;
    /// Fails on whatever the vendor would answer with 400. Tool names and pairing are checked for all dialects.
    fn read(&self, request: &Request) -> Result<Prompt, String>;
    /// The reply's calls have their ids, and the names that the prompt offered.
    fn write(&self, prompt: &Prompt, reply: &Reply) -> Answer;
    fn error(&self, status: u16, message: &str) -> Answer;
}

#[derive(Clone)]
pub struct Model {
    /// A provider's `base_url`.
    pub url: String,
    pub kind: &'static str,
    state: Arc<Mutex<State>>,
}

type Responder = Box<dyn FnMut(&Prompt) -> Reply + Send>;

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    usual: Option<Responder>,
    prompts: Vec<Prompt>,
    complaints: Vec<String>,
}

impl Model {
    pub fn start() -> Self {
        Self::speaking(Chat)
    }

    pub fn speaking(dialect: impl Dialect) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let (served, kind, base_path) = (state.clone(), dialect.kind(), dialect.base_path());
        let base = mount("model", move |request| served.lock().unwrap().answer(&dialect, &request));
        Self { url: format!("{base}{base_path}"), kind, state }
    }

    /// Queues the next replies. A call that nothing was scripted for is a complaint.
    pub fn will(&self, replies: impl IntoIterator<Item = Reply>) {
        self.state.lock().unwrap().script.extend(replies);
    }

    /// The reply whenever the queue is empty.
    pub fn always(&self, reply: Reply) {
        self.thinks(move |_| reply.clone());
    }

    pub fn thinks(&self, respond: impl FnMut(&Prompt) -> Reply + Send + 'static) {
        self.state.lock().unwrap().usual = Some(Box::new(respond));
    }

    /// Every well-formed request so far.
    pub fn prompts(&self) -> Vec<Prompt> {
        self.state.lock().unwrap().prompts.clone()
    }

    #[track_caller]
    pub fn last_prompt(&self) -> Prompt {
        self.prompts().pop().expect("the model was called")
    }

    pub fn call_count(&self) -> usize {
        self.state.lock().unwrap().prompts.len()
    }

    /// The requests refused since the last call. Any left when a `Clinic` closes fail its test.
    pub fn take_complaints(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().complaints)
    }
}

impl State {
    fn answer(&mut self, dialect: &impl Dialect, request: &Request) -> Answer {
        if request.method == "GET" && request.path.ends_with("/models") {
            return match dialect.key(request) {
                Some(MODEL_KEY) => Answer::ok(match dialect.kind() {
                    "anthropic" => {
                        serde_json::json!({"data": [{"type": "model", "id": crate::MODEL}], "has_more": false})
                    }
                    "gemini" => serde_json::json!({"models": [{"name": format!("models/{}", crate::MODEL)}]}),
                    _ => serde_json::json!({"object": "list", "data": [{"id": crate::MODEL, "object": "model"}]}),
                }),
                other => dialect.error(401, &format!("Incorrect API key provided: {other:?}")),
            };
        }
        self.reply(dialect, request).unwrap_or_else(|(status, problem)| {
            self.complaints.push(format!("{problem}: {:.3000}", request.text()));
            dialect.error(status, &problem)
        })
    }

    fn reply(&mut self, dialect: &impl Dialect, request: &Request) -> Result<Answer, (u16, String)> {
        if dialect.key(request) != Some(MODEL_KEY) {
            return Err((401, "Incorrect API key provided".into()));
        }
        let prompt = dialect.read(request).and_then(Prompt::checked).map_err(|problem| (400, problem))?;
        self.prompts.push(prompt.clone());
        let reply = self.script.pop_front().or_else(|| Some(self.usual.as_mut()?(&prompt)));
        let mut reply = reply.ok_or((400, "the test expected no model call".into()))?;
        for call in &mut reply.calls {
            call.id = crate::unique("call_");
            call.name = prompt.name_for(&call.name);
        }
        let answer = match (&reply.raw, reply.failure) {
            (Some(raw), _) => raw.clone(),
            (None, Some(status)) => dialect.error(status, "The test made this call fail."),
            (None, None) => dialect.write(&prompt, &reply),
        };
        let answer = reply.headers.iter().fold(answer, |answer, (name, value)| answer.header(name, value));
        Ok(reply.gate.iter().fold(answer, Answer::after))
    }
}

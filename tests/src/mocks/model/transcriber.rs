//! An OpenAI-style transcription server.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::fields::require;
use super::{Chat, Dialect, MODEL_KEY};
use crate::Request;
use crate::mocks::{Answer, mount};

const OGG: &str = "OggS\0";

/// It hears what [`Transcriber::recording`] put in a file, so a test fails unless the very bytes arrive.
#[derive(Clone)]
pub struct Transcriber {
    /// A provider's `base_url`.
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    failure: Option<u16>,
    uploads: usize,
}

impl Transcriber {
    pub const MODEL: &str = "gpt-transcribe";
    /// How long it says that every note lasts.
    pub const SECONDS: u32 = 10;

    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let served = state.clone();
        let base = mount("transcriber", move |request| served.lock().unwrap().answer(&request));
        Self { url: format!("{base}/v1"), state }
    }

    /// A voice note in which these words are spoken.
    pub fn recording(words: &str) -> Vec<u8> {
        format!("{OGG}{words}").into()
    }

    pub fn fails(&self, status: u16) {
        self.state.lock().unwrap().failure = Some(status);
    }

    /// How many well-formed uploads have come.
    pub fn uploads(&self) -> usize {
        self.state.lock().unwrap().uploads
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Answer {
        if request.bearer() != Some(MODEL_KEY) {
            return Chat.error(401, "Incorrect API key provided");
        }
        let text = match listen(request) {
            Ok(text) => text,
            Err(problem) => return Chat.error(400, &problem),
        };
        self.uploads += 1;
        match self.failure {
            Some(status) => Chat.error(status, "The test made this call fail."),
            None => Answer::ok(json!({"text": text, "usage": {"type": "duration", "seconds": Transcriber::SECONDS}})),
        }
    }
}

fn listen(request: &Request) -> Result<String, String> {
    require(request.method == "POST" && request.path == "/v1/audio/transcriptions", "no such route")?;
    let boundary = request.header("content-type").and_then(|kind| kind.strip_prefix("multipart/form-data; boundary="));
    let delimiter = format!("\r\n--{}", boundary.ok_or("expected multipart/form-data")?);
    let body = format!("\r\n{}", request.text());
    let parts = body.strip_suffix(&format!("{delimiter}--\r\n")).ok_or("the form is not closed")?;
    let field = |name: &str| {
        let mut parts = parts.split(&delimiter).filter_map(|part| part.split_once("\r\n\r\n"));
        let disposition = format!("Content-Disposition: form-data; name=\"{name}\"");
        parts.find(|(head, _)| head.contains(&disposition)).ok_or(format!("{name} is required"))
    };
    require(field("model")?.1 == Transcriber::MODEL, "no such model")?;
    let (head, file) = field("file")?;
    if head.contains(".m4a\"") && file.contains("ftypM4A") {
        // Each AMR frame keeps its header, which for the highest rate is `<`.
        return Ok(file.split_once("mdat").ok_or("The audio could not be decoded.")?.1.replace('<', ""));
    }
    require(head.contains(".ogg\""), "Invalid file format. Supported formats: flac, m4a, mp3, mp4, ogg, wav, webm")?;
    Ok(file.strip_prefix(OGG).ok_or("The audio could not be decoded.")?.into())
}

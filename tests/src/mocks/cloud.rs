//! The WhatsApp Cloud API.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::cloud_account::Account;
use super::{Answer, Gate, Request, cloud_rules, mount};
use crate::{ACCOUNT_ID, PHONE_NUMBER_ID, unique};

pub const ACCESS_TOKEN: &str = "EAAG-access-token-for-tests";

#[derive(Clone)]
pub struct Cloud {
    /// A number's `api_base_url`.
    pub url: String,
    state: Arc<Mutex<State>>,
}

/// A message that WhatsApp took, and so a customer got.
#[derive(Debug, Clone)]
pub struct Sent {
    pub id: String,
    pub phone_number_id: String,
    /// The phone or user id, as it was written.
    pub to: String,
    /// A text, the words above buttons, a template's name, a file's link, or a place's coordinates.
    pub text: String,
    pub body: Value,
}

/// What becomes of one well-formed send.
#[derive(Debug, Clone)]
pub enum Fate {
    Taken,
    /// Refused with one of Meta's error codes.
    Refused(u32),
    /// Taken, but the caller gets this instead of the usual answer.
    TakenBut(Answer),
    /// Taken at once, and answered when the gate opens.
    Held(Gate),
    /// Not taken, and the caller gets this.
    Lost(Answer),
}

#[derive(Default)]
struct State {
    base: String,
    token: String,
    numbers: Vec<String>,
    account: Account,
    calls: Vec<Request>,
    fates: VecDeque<Fate>,
    attempts: Vec<Value>,
    sent: Vec<Sent>,
    read_receipts: Vec<Value>,
    media: HashMap<String, File>,
    downloads: usize,
    complaints: Vec<String>,
}

struct File {
    mime_type: String,
    sha256: String,
    content: Vec<u8>,
}

impl Cloud {
    pub fn start() -> Self {
        let state = State { token: ACCESS_TOKEN.into(), numbers: vec![PHONE_NUMBER_ID.into()], ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let served = state.clone();
        let base = mount("cloud", move |request| served.lock().unwrap().answer(&request));
        state.lock().unwrap().base = base.clone();
        Self { url: format!("{base}/v25.0"), state }
    }

    pub fn add_number(&self, phone_number_id: &str) {
        self.state.lock().unwrap().numbers.push(phone_number_id.into());
    }

    /// From now on the old token is refused as expired.
    pub fn require_token(&self, token: &str) {
        self.state.lock().unwrap().token = token.into();
    }

    /// Scripts the next sends. After them, all are taken.
    pub fn will(&self, fates: impl IntoIterator<Item = Fate>) {
        self.state.lock().unwrap().fates.extend(fates);
    }

    /// As Meta lists it, approved and in the `UTILITY` category unless it says otherwise. Once the account has a template,
    /// sends are checked against them. Returns its id.
    pub fn add_template(&self, template: Value) -> String {
        self.state.lock().unwrap().account.add_template(template)
    }

    /// Such as `APPROVED`. No webhook is sent.
    pub fn set_template_status(&self, name: &str, status: &str) {
        let templates = &mut self.state.lock().unwrap().account.templates;
        templates
            .iter_mut()
            .filter(|template| template["name"] == name)
            .for_each(|template| template["status"] = status.into());
    }

    /// What the number's `status` and `health_status` are, and its two-step PIN if it has one.
    pub fn set_number(&self, status: &str, health: Value, pin: Option<&str>) {
        let account = &mut self.state.lock().unwrap().account;
        (account.status, account.health, account.pin) = (status.into(), health, pin.map(str::to_owned));
    }

    /// A code of Embedded Signup, which can be exchanged once.
    pub fn grant(&self) -> String {
        let code = unique("signup-code-");
        self.state.lock().unwrap().account.codes.push(code.clone());
        code
    }

    /// Every request so far.
    pub fn calls(&self) -> Vec<Request> {
        self.state.lock().unwrap().calls.clone()
    }

    /// Makes a file downloadable and returns its media id.
    pub fn add_media(&self, mime_type: &str, content: impl Into<Vec<u8>>) -> String {
        let (id, content) = (unique("9000"), content.into());
        // Hashed here, where a large file does not hold up the thread that all mocks share.
        let file = File { mime_type: mime_type.into(), sha256: hex::encode(Sha256::digest(&content)), content };
        self.state.lock().unwrap().media.insert(id.clone(), file);
        id
    }

    /// How many times a file's content was asked for. Looking a file up does not count.
    pub fn downloads(&self) -> usize {
        self.state.lock().unwrap().downloads
    }

    pub fn sent(&self) -> Vec<Sent> {
        self.state.lock().unwrap().sent.clone()
    }

    /// The body of every well-formed send, taken or not.
    pub fn attempts(&self) -> Vec<Value> {
        self.state.lock().unwrap().attempts.clone()
    }

    pub fn read_receipts(&self) -> Vec<Value> {
        self.state.lock().unwrap().read_receipts.clone()
    }

    /// The malformed requests seen since the last call.
    pub fn take_complaints(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().complaints)
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Answer {
        self.calls.push(request.clone());
        if request.path == "/v25.0/oauth/access_token" {
            return self.account.exchange(request, &self.token);
        } else if request.bearer() != Some(&self.token) {
            return refusal(401, 190, "Error validating access token");
        }
        let segments: Vec<&str> = request.path.split('/').skip(1).collect();
        let answer = match (request.method.as_str(), &segments[..]) {
            ("POST", ["v25.0", number, "messages"]) if self.numbers.iter().any(|known| known == number) => {
                self.message(number, request)
            }
            (method, ["v25.0", id, edge @ ..]) if self.numbers.iter().any(|known| known == id) => {
                self.account.of_number(method, id, edge, request)
            }
            (method, ["v25.0", ACCOUNT_ID, edge]) => self.account.of_account(method, edge, request),
            (_, ["v25.0", id, "message_templates" | "subscribed_apps" | "phone_numbers"]) => {
                Ok(refusal(400, 100, &format!("Object with ID '{id}' does not exist")))
            }
            ("GET", ["v25.0", id]) => Ok(self.look_up(id)),
            ("GET", ["files", id]) if request.header("user-agent").is_some() => Ok(self.download(id)),
            _ => Err("no such route or number, or no User-Agent".into()),
        };
        answer.unwrap_or_else(|problem| {
            self.complaints.push(format!("{} {}: {problem}: {:.500}", request.method, request.path, request.text()));
            refusal(400, 100, &problem)
        })
    }

    fn message(&mut self, number: &str, request: &Request) -> Result<Answer, String> {
        let body = request.json();
        if !request.is_labelled_json() || body["messaging_product"] != "whatsapp" {
            return Err("expected JSON with messaging_product".into());
        }
        if body.get("status").is_some() {
            cloud_rules::check_read_receipt(&body)?;
            self.read_receipts.push(body);
            return Ok(Answer::ok(json!({"success": true})));
        }
        let (to, text) = cloud_rules::read_send(&body)?;
        self.account.check_send(&body)?;
        self.attempts.push(body.clone());
        let id = unique("wamid.out");
        let contact = match body.get("to") {
            Some(_) => json!({"input": to, "wa_id": to.trim_start_matches('+')}),
            None => json!({"input": to, "user_id": to}),
        };
        let usual =
            Answer::ok(json!({"messaging_product": "whatsapp", "contacts": [contact], "messages": [{"id": id}]}));
        let answer = match self.fates.pop_front().unwrap_or(Fate::Taken) {
            Fate::Refused(code) => return Ok(refusal(400, code, "Refused by the test")),
            Fate::Lost(answer) => return Ok(answer),
            Fate::Taken => usual,
            Fate::Held(gate) => usual.after(&gate),
            Fate::TakenBut(answer) => answer,
        };
        self.sent.push(Sent { id, phone_number_id: number.into(), to, text, body });
        Ok(answer)
    }

    fn look_up(&self, id: &str) -> Answer {
        let Some(File { mime_type, sha256, content }) = self.media.get(id) else {
            return refusal(400, 100, "No such media");
        };
        Answer::ok(json!({
            "id": id, "url": format!("{}/files/{id}?hash=a%2Bb", self.base), "mime_type": mime_type,
            "sha256": sha256, "file_size": content.len(), "messaging_product": "whatsapp",
        }))
    }

    fn download(&mut self, id: &str) -> Answer {
        self.downloads += 1;
        self.media.get(id).map_or(Answer::status(404), |file| Answer::bytes(200, &file.mime_type, file.content.clone()))
    }
}

pub(super) fn refusal(status: u16, code: u32, details: &str) -> Answer {
    let error = json!({
        "code": code, "message": format!("(#{code}) {details}"), "type": "OAuthException",
        "error_data": {"messaging_product": "whatsapp", "details": details}, "fbtrace_id": "Atrace",
    });
    Answer::json(status, json!({"error": error}))
}

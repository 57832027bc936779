//! The model, the clinic's endpoint and the Cloud API, on one loopback port. They count what they are asked.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use tokio::sync::oneshot;

use crate::cloud::{self, Number};

pub const REPLY: &str = "El martes tengo libres las 10:00, las 11:30 y las 16:30. ¿Cuál te queda mejor?";
const PHOTO_BYTES: usize = 3 << 20;

static PHOTO: LazyLock<Bytes> =
    LazyLock::new(|| b"\xff\xd8\xff\xe0".iter().copied().cycle().take(PHOTO_BYTES).collect());

/// What the model does in every turn.
pub struct Script {
    /// A tool and its arguments. With none, the model replies without reading the request, which may be huge.
    pub call: Option<(&'static str, Value)>,
    pub reply: &'static str,
    pub delay: Duration,
}

#[derive(Default)]
pub struct Counts {
    pub model_calls: AtomicU64,
    pub tool_calls: AtomicU64,
    pub replies: AtomicU64,
    /// Summed over the first model call of each turn.
    pub earlier_turns: AtomicU64,
    pub most_model_calls_at_once: AtomicU64,
    /// Told from the size of the requests that the model did not read.
    pub pictures: AtomicU64,
    pub events: AtomicU64,
    pub refused_events: AtomicU64,
    sends: AtomicU64,
    model_calls_now: AtomicU64,
    faults: AtomicU64,
}

pub struct Reply {
    pub at: Instant,
    pub id: String,
    /// Meta repeats it in each status.
    pub callback_data: Value,
}

/// Something a caller is about to say.
struct Question {
    text: String,
    needs_tool: bool,
    model_time: oneshot::Sender<Duration>,
}

pub struct Mocks {
    pub address: SocketAddr,
    pub counts: Counts,
    script: Script,
    last_fault: Mutex<String>,
    waiting: Mutex<HashMap<String, oneshot::Sender<Reply>>>,
    questions: Mutex<Vec<Question>>,
    number: Mutex<Option<Number>>,
}

#[derive(Deserialize)]
struct Completion {
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
}

impl Mocks {
    pub fn start(model_delay: Duration) -> Result<Arc<Self>> {
        let call = Some(("free_slots", json!({"day": "2027-03-09"})));
        Self::following(Script { call, reply: REPLY, delay: model_delay })
    }

    pub fn following(script: Script) -> Result<Arc<Self>> {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(4096)?;
        let address = listener.local_addr()?;
        let mocks = Arc::new(Self {
            address,
            counts: Counts::default(),
            script,
            last_fault: Mutex::default(),
            waiting: Mutex::default(),
            questions: Mutex::default(),
            number: Mutex::default(),
        });
        let serving = mocks.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                _ = stream.set_nodelay(true);
                let mocks = serving.clone();
                let service = hyper::service::service_fn(move |request| mocks.clone().respond(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Ok(mocks)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// While there is none, sends have no limit and no statuses, and a template is a fault.
    pub fn number(&self) -> MutexGuard<'_, Option<Number>> {
        self.number.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the next reply to this phone.
    pub fn expect_reply(&self, phone: &str) -> oneshot::Receiver<Reply> {
        let (sender, receiver) = oneshot::channel();
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).insert(phone.to_owned(), sender);
        receiver
    }

    /// Gives the time that the model takes over its first request with this text, which must be unique.
    pub fn expect_question(&self, text: &str, needs_tool: bool) -> oneshot::Receiver<Duration> {
        let (model_time, receiver) = oneshot::channel();
        let question = Question { text: text.to_owned(), needs_tool, model_time };
        self.questions.lock().unwrap_or_else(PoisonError::into_inner).push(question);
        receiver
    }

    fn take_question(&self, request: &[u8]) -> Option<Question> {
        let is_asked =
            |question: &mut Question| str::from_utf8(request).is_ok_and(|text| text.contains(&question.text));
        self.questions.lock().unwrap_or_else(PoisonError::into_inner).extract_if(.., is_asked).next()
    }

    /// Fails unless each turn was exactly two model calls, one tool call and one reply.
    pub fn verify(&self, turns: u64) -> Result<()> {
        let Counts { model_calls, tool_calls, replies, faults, .. } = &self.counts;
        let seen = [model_calls, tool_calls, replies, faults].map(|count| count.load(Relaxed));
        ensure!(
            seen == [2 * turns, turns, turns, 0],
            "{turns} turns made {seen:?} model calls, tool calls, replies, faults. {}",
            self.last_fault.lock().unwrap_or_else(PoisonError::into_inner)
        );
        Ok(())
    }

    fn fault(&self, what: String) {
        self.counts.faults.fetch_add(1, Relaxed);
        *self.last_fault.lock().unwrap_or_else(PoisonError::into_inner) = what;
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let path = head.uri.path();
        if path == "/v1/chat/completions" {
            return self.answer(path, self.complete(body).await);
        }
        let body = body.collect().await?.to_bytes();
        let answer = match path {
            "/tool" => {
                self.counts.tool_calls.fetch_add(1, Relaxed);
                Ok(match head.method.as_str() {
                    "GET" => json!({"day": "2027-03-09", "slots": ["10:00", "11:30", "16:30"]}),
                    _ => json!({"id": "B-4417", "day": "2027-03-09"}),
                })
            }
            "/events" => {
                self.counts.events.fetch_add(1, Relaxed);
                Ok(json!({}))
            }
            "/dead" => {
                self.counts.refused_events.fetch_add(1, Relaxed);
                return Ok(Response::builder().status(503).body(Full::default())?);
            }
            "/photo" => {
                return Ok(Response::builder().header("content-type", "image/jpeg").body(PHOTO.clone().into())?);
            }
            _ if path.ends_with("/message_templates") => Ok(cloud::templates()),
            _ if head.method == "GET" => {
                Ok(json!({"url": self.url("/photo"), "mime_type": "image/jpeg", "file_size": PHOTO.len()}))
            }
            _ => self.send(&body),
        };
        self.answer(path, answer)
    }

    fn answer(&self, path: &str, answer: Result<Value>) -> Result<Response<Full<Bytes>>> {
        let answer = answer.inspect_err(|error| self.fault(format!("{path}: {error}")))?;
        let status = if answer["error"].is_null() { 200 } else { 400 };
        Ok(Response::builder()
            .status(status)
            .header("content-type", "application/json")
            .body(answer.to_string().into())?)
    }

    /// The call that the model makes now, and the expected question that it answers, if any.
    async fn read(&self, mut body: Incoming) -> Result<(Option<Value>, Option<Question>)> {
        let Some((tool, arguments)) = &self.script.call else {
            let mut length = 0;
            while let Some(frame) = body.frame().await {
                length += frame?.data_ref().map_or(0, Bytes::len);
            }
            self.counts.pictures.fetch_add((length / (PHOTO_BYTES / 3 * 4)) as u64, Relaxed);
            return Ok((None, None));
        };
        let body = body.collect().await?.to_bytes();
        let (Completion { messages }, question) = (serde_json::from_slice(&body)?, self.take_question(&body));
        let needs_tool = question.as_ref().is_none_or(|question| question.needs_tool);
        if messages.last().context("no messages")?.role == "tool" || !needs_tool {
            return Ok((None, question));
        }
        let earlier = messages.iter().filter(|message| message.role == "tool").count();
        self.counts.earlier_turns.fetch_add(earlier as u64, Relaxed);
        Ok((Some(json!({"name": tool, "arguments": arguments.to_string()})), question))
    }

    async fn complete(&self, body: Incoming) -> Result<Value> {
        let (counts, (function, question)) = (&self.counts, self.read(body).await?);
        let began = Instant::now();
        let number = counts.model_calls.fetch_add(1, Relaxed);
        if !self.script.delay.is_zero() {
            counts.most_model_calls_at_once.fetch_max(counts.model_calls_now.fetch_add(1, Relaxed) + 1, Relaxed);
            tokio::time::sleep(self.script.delay).await;
            counts.model_calls_now.fetch_sub(1, Relaxed);
        }
        if let Some(question) = question {
            _ = question.model_time.send(began.elapsed());
        }
        let (message, finish) = match function {
            None => (json!({"role": "assistant", "content": self.script.reply}), "stop"),
            Some(function) => {
                let call = json!({"id": format!("call_{number}"), "type": "function", "function": function});
                (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
            }
        };
        Ok(json!({
            "id": format!("chatcmpl-{number}"), "object": "chat.completion", "created": 1, "model": "mock",
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 30, "total_tokens": 930},
        }))
    }

    /// Takes a wrong message too: cutting the connection would leave the server with an unknown outcome.
    fn send(&self, body: &[u8]) -> Result<Value> {
        let message: Value = serde_json::from_slice(body)?;
        if message["status"] == "read" {
            return Ok(json!({"success": true}));
        }
        let phone = message["to"].as_str().context("no recipient")?.trim_start_matches('+');
        let id = format!("wamid.reply{}", self.counts.sends.fetch_add(1, Relaxed));
        let is_taken = self.number().as_mut().map(|number| number.take(&id, phone, &message));
        if is_taken == Some(false) {
            return Ok(cloud::too_fast());
        }
        if message["text"]["body"] == self.script.reply {
            self.counts.replies.fetch_add(1, Relaxed);
            match self.waiting.lock().unwrap_or_else(PoisonError::into_inner).remove(phone) {
                Some(waiting) => {
                    let callback_data = message["biz_opaque_callback_data"].clone();
                    _ = waiting.send(Reply { at: Instant::now(), id: id.clone(), callback_data });
                }
                None => self.fault(format!("{phone} was answered twice")),
            }
        } else if is_taken.is_none() || message["type"] != "template" {
            self.fault(format!("{phone} was sent {}", message["text"]));
        }
        Ok(
            json!({"messaging_product": "whatsapp", "contacts": [{"input": phone, "wa_id": phone}], "messages": [{"id": id}]}),
        )
    }
}

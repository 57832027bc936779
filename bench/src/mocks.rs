//! The model, the clinic's endpoint and the Cloud API, on one loopback port. They count what they are asked.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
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

const REPLY: &str = "El martes tengo libres las 10:00, las 11:30 y las 16:30. ¿Cuál te queda mejor?";

#[derive(Default)]
pub struct Counts {
    pub model_calls: AtomicU64,
    pub tool_calls: AtomicU64,
    pub replies: AtomicU64,
    /// Summed over the first model call of each turn.
    pub earlier_turns: AtomicU64,
    pub most_model_calls_at_once: AtomicU64,
    model_calls_now: AtomicU64,
    faults: AtomicU64,
}

pub struct Mocks {
    pub address: SocketAddr,
    pub counts: Counts,
    model_delay: Duration,
    waiting: Mutex<HashMap<String, oneshot::Sender<Instant>>>,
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
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = socket.listen(4096)?;
        let address = listener.local_addr()?;
        let mocks = Arc::new(Self { address, counts: Counts::default(), model_delay, waiting: Mutex::default() });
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

    /// Gives the moment that the next reply to this phone arrives.
    pub fn expect_reply(&self, phone: &str) -> oneshot::Receiver<Instant> {
        let (sender, receiver) = oneshot::channel();
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).insert(phone.to_owned(), sender);
        receiver
    }

    /// Fails unless each turn was exactly two model calls, one tool call and one reply.
    pub fn verify(&self, turns: u64) -> Result<()> {
        let Counts { model_calls, tool_calls, replies, faults, .. } = &self.counts;
        let seen = [model_calls, tool_calls, replies, faults].map(|count| count.load(Relaxed));
        ensure!(
            seen == [2 * turns, turns, turns, 0],
            "{turns} turns made {seen:?} model calls, tool calls, replies, faults"
        );
        Ok(())
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let answer = match head.uri.path() {
            "/v1/chat/completions" => self.complete(&body).await,
            "/tool" => {
                self.counts.tool_calls.fetch_add(1, Relaxed);
                Ok(json!({"day": "2027-03-09", "slots": ["10:00", "11:30", "16:30"]}))
            }
            _ => self.send(&body),
        };
        let answer = answer.inspect_err(|error| {
            self.counts.faults.fetch_add(1, Relaxed);
            eprintln!("{}: {error}", head.uri);
        })?;
        Ok(Response::builder().header("content-type", "application/json").body(answer.to_string().into())?)
    }

    async fn complete(&self, body: &[u8]) -> Result<Value> {
        let (counts, Completion { messages }) = (&self.counts, serde_json::from_slice(body)?);
        let number = counts.model_calls.fetch_add(1, Relaxed);
        if !self.model_delay.is_zero() {
            counts.most_model_calls_at_once.fetch_max(counts.model_calls_now.fetch_add(1, Relaxed) + 1, Relaxed);
            tokio::time::sleep(self.model_delay).await;
            counts.model_calls_now.fetch_sub(1, Relaxed);
        }
        let (message, finish) = if messages.last().context("no messages")?.role == "tool" {
            (json!({"role": "assistant", "content": REPLY}), "stop")
        } else {
            let earlier = messages.iter().filter(|message| message.role == "tool").count();
            counts.earlier_turns.fetch_add(earlier as u64, Relaxed);
            let function = json!({"name": "free_slots", "arguments": r#"{"day":"2027-03-09"}"#});
            let call = json!({"id": format!("call_{number}"), "type": "function", "function": function});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        };
        Ok(json!({
            "id": format!("chatcmpl-{number}"), "object": "chat.completion", "created": 1, "model": "mock",
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 30, "total_tokens": 930},
        }))
    }

    fn send(&self, body: &[u8]) -> Result<Value> {
        let message: Value = serde_json::from_slice(body)?;
        if message["status"] == "read" {
            return Ok(json!({"success": true}));
        }
        let phone = message["to"].as_str().context("no recipient")?.trim_start_matches('+');
        ensure!(message["text"]["body"] == REPLY, "{phone} was sent {}", message["text"]);
        let Some(waiting) = self.waiting.lock().unwrap_or_else(PoisonError::into_inner).remove(phone) else {
            bail!("{phone} was answered twice")
        };
        _ = waiting.send(Instant::now());
        let id = format!("wamid.reply{}", self.counts.replies.fetch_add(1, Relaxed));
        Ok(
            json!({"messaging_product": "whatsapp", "contacts": [{"input": phone, "wa_id": phone}], "messages": [{"id": id}]}),
        )
    }
}

//! A voice platform's side of a call.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Client;
use serde_json::{Value, json};

use crate::load;
use crate::mocks::{Mocks, REPLY};

pub const FILLER: &str = "Un momento, lo miro.";

/// What the caller hears first.
#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    Greeting,
    Reply,
    Filler,
}

pub struct Line<'a> {
    client: Client,
    mocks: &'a Mocks,
    url: String,
    api_key: String,
    calls: AtomicU32,
    utterances: AtomicU32,
}

impl<'a> Line<'a> {
    pub fn new(mocks: &'a Mocks, url: String, api_key: String) -> Result<Self> {
        Ok(Self { client: load::client()?, mocks, url, api_key, calls: 0.into(), utterances: 0.into() })
    }

    /// The time added to each answer.
    /// Every other turn uses a tool, from the first, whose result backs the reply's figures.
    pub async fn call(&self, turns: u32, pause: fn(u32) -> Duration) -> Result<Vec<(Opening, Duration)>> {
        let call = self.calls.fetch_add(1, Relaxed);
        let mut messages = vec![json!({"role": "system", "content": "You answer the phone."})];
        tokio::time::sleep(pause(call)).await;
        let (waited, mut heard) = self.ask(call, &messages).await?;
        let mut added = vec![(Opening::Greeting, waited)];
        for turn in 0..turns {
            let (number, needs_tool) = (self.utterances.fetch_add(1, Relaxed), turn.is_multiple_of(2));
            let question = format!("Soy el paciente {number}, quisiera saber si tienen un hueco el martes");
            messages.push(json!({"role": "assistant", "content": heard}));
            messages.push(json!({"role": "user", "content": question}));
            tokio::time::sleep(pause(number)).await;

            let mut model_time = self.mocks.expect_question(&question, needs_tool);
            let waited;
            (waited, heard) = self.ask(call, &messages).await?;
            let (opening, expected) = if needs_tool {
                (Opening::Filler, format!("{FILLER} {REPLY}"))
            } else {
                (Opening::Reply, REPLY.into())
            };
            ensure!(heard.trim() == expected, "the caller heard {heard:?}");
            let model_time = model_time.try_recv().context("the model was not asked")?;
            added.push((opening, waited.checked_sub(model_time).context("words came before the model answered")?));
        }
        Ok(added)
    }

    /// How long the first words took, and all that was said.
    async fn ask(&self, call: u32, messages: &[Value]) -> Result<(Duration, String)> {
        let body = json!({"model": "recado", "stream": true, "messages": messages});
        let request = self.client.post(&self.url).bearer_auth(&self.api_key).json(&body);
        let request = request.header("x-call-id", call).header("x-caller", format!("+{}", load::phone(call.into())));
        let began = Instant::now();
        let mut response = request.send().await?.error_for_status()?;
        let (mut unread, mut heard, mut first_words) = (Vec::new(), String::new(), None);
        while let Some(bytes) = response.chunk().await? {
            unread.extend(bytes);
            while let Some(end) = unread.iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = unread.drain(..=end).collect();
                let Some(chunk) = line.strip_prefix(b"data: ").filter(|data| data.starts_with(b"{")) else { continue };
                let chunk: Value = serde_json::from_slice(chunk)?;
                heard += chunk["choices"][0]["delta"]["content"].as_str().unwrap_or_default();
                if !heard.trim().is_empty() {
                    first_words.get_or_insert_with(|| began.elapsed());
                }
            }
        }
        Ok((first_words.context("the caller heard nothing")?, heard))
    }
}

//! Talks to a binding's agent in the terminal, showing what it does on the way.

use std::collections::BTreeSet;
use std::io::{BufRead, IsTerminal, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use recado_api::messages::{Chat, ChatMessage, ChatReply};
use recado_api::threads::ReactivateThread;
use recado_types::Named;
use tokio::sync::mpsc;

use crate::{Client, Error};

pub const HELP: &str = "/new starts again as another customer, and /reactivate unmutes the conversation.";
const MOST_CHARS_SHOWN: usize = 300;

pub struct Terminal<'a> {
    client: &'a Client,
    binding_id: &'a str,
    /// Each line is sent as its `text`.
    message: ChatMessage,
    thread_id: Option<String>,
}

impl<'a> Terminal<'a> {
    /// `message` has the contact, and any option that every turn is to have.
    pub fn new(client: &'a Client, binding_id: &'a str, message: ChatMessage) -> Self {
        Self { client, binding_id, message, thread_id: None }
    }

    /// Until standard input ends. A turn that fails is shown, and the talk goes on.
    pub async fn talk(mut self) -> std::io::Result<()> {
        let (mut out, mut lines, is_typed) = (std::io::stdout(), read_lines(), std::io::stdin().is_terminal());
        loop {
            if is_typed {
                write!(out, "you> ").and_then(|()| out.flush())?;
            }
            let Some(line) = lines.recv().await else { return writeln!(out) };
            if !is_typed {
                writeln!(out, "you> {}", printable(&line))?;
            }
            let failed = |error: Error| vec![format!("  ! {:#}", anyhow::Error::from(error))];
            for shown in self.take(&line).await.unwrap_or_else(failed) {
                writeln!(out, "{}", printable(&shown))?;
            }
        }
    }

    async fn take(&mut self, line: &str) -> Result<Vec<String>, Error> {
        let note = match (line, &self.thread_id) {
            ("", _) => return Ok(Vec::new()),
            ("/new", _) => {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                (self.message.contact, self.thread_id) = (format!("customer-{}", now.as_micros()), None);
                "You are now another customer."
            }
            ("/reactivate", None) => "Write something first.",
            ("/reactivate", Some(thread_id)) => {
                self.client.call::<ReactivateThread>().at([thread_id]).send().await?;
                "The agent answers again."
            }
            _ if line.starts_with('/') => HELP,
            _ => {
                self.message.text = line.into();
                let reply = self.client.call::<Chat>().at([self.binding_id]).body(&self.message).send().await?;
                self.thread_id = Some(reply.thread_id.clone());
                return Ok(describe(&reply));
            }
        };
        Ok(vec![format!("  {note}")])
    }
}

/// What a turn did and said, a line each.
pub fn describe(reply: &ChatReply) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(run) = &reply.run {
        for call in &run.tool_calls {
            lines.push(format!("  tool {} {}", call.tool, clip(&call.arguments.to_string())));
            lines.push(format!("    {}: {}", call.status.name(), clip(&call.result.to_string())));
        }
        let titles = BTreeSet::from_iter(run.passages.iter().map(|passage| &passage.title));
        lines.extend(titles.into_iter().map(|title| format!("  document {}", clip(title))));
        for verdict in run.guardrails.iter().filter(|verdict| !verdict.passed) {
            lines.push(format!("  guardrail {}: {}", verdict.check, verdict.detail.as_deref().unwrap_or("failed")));
        }
        let failures = run.model_calls.iter().filter_map(|call| call.error.as_ref()).chain(&run.error);
        lines.extend(failures.map(|failure| format!("  ! {failure}")));
    }
    lines.extend(reply.replies.iter().map(|text| format!("agent> {text}")));
    lines.extend(reply.muted_reason.map(|reason| format!("  Muted as {}: /reactivate unmutes it.", reason.name())));
    lines
}

/// On a thread of its own, since a read from a terminal cannot be cancelled.
fn read_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let tidy = |line: Vec<u8>| String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_owned();
        std::io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|line| sender.blocking_send(tidy(line)))
    });
    lines
}

fn clip(text: &str) -> String {
    let mut chars = text.chars();
    let shown: String = chars.by_ref().take(MOST_CHARS_SHOWN).collect();
    if chars.next().is_some() { shown + "…" } else { shown }
}

/// A model's or an endpoint's text must not be able to drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

//! Conversations that no customer sees. Each is a chat on an inactive binding of its own, so it shares no history with
//! another and touches no live binding.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use recado_api::Document;
use recado_api::bindings::{CreateBinding, DeleteBinding, ListBindings, NewBinding, Scope};
use recado_api::messages::{Chat, ChatMessage, ChatReply, ToolRecording};
use recado_api::runs::{Run, ToolCall};
use recado_api::threads::{DeleteThread, ListThreads, ThreadFilter};
use recado_client::Client;
use recado_types::run::CallStatus;

use crate::built_in;
use crate::records::{REHEARSAL_PREFIX, rehearsed_at};

/// Longer than any conversation takes, even by another machine's clock.
const ABANDONED_AFTER: Duration = Duration::from_secs(6 * 3600);

#[derive(clap::Args)]
pub struct Pace {
    /// Conversations to run at a time
    #[arg(long, short, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub jobs: u8,
    /// Keep the conversations as threads, to read their traces
    #[arg(long)]
    pub keep: bool,
}

/// Where conversations are rehearsed.
pub struct Stage {
    keep: bool,
    bindings_made: AtomicU32,
    interrupted: Arc<AtomicBool>,
}

pub struct Setting<'a> {
    pub version_id: &'a str,
    pub params: Option<Document>,
    pub reglas: Option<Document>,
    pub knowledge_base_ids: &'a [String],
}

pub struct Conversation<'a> {
    pub client: &'a Client,
    pub binding_id: &'a str,
    stage: &'a Stage,
}

impl Stage {
    /// From now on, a first Ctrl-C or SIGTERM lets the turns under way end and cleans up. A second leaves at once.
    pub fn new(pace: &Pace) -> Self {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        tokio::spawn(async move {
            while told_to_stop().await.is_ok() {
                if flag.swap(true, Ordering::Relaxed) {
                    std::process::exit(130);
                }
                eprintln!("Cleaning up…");
            }
        });
        Self { keep: pace.keep, bindings_made: AtomicU32::new(0), interrupted }
    }

    pub async fn rehearse<T>(
        &self,
        client: &Client,
        setting: Setting<'_>,
        play: impl AsyncFnOnce(Conversation) -> Result<T>,
    ) -> Result<T> {
        self.require_running()?;
        let serial = self.bindings_made.fetch_add(1, Ordering::Relaxed);
        let binding = NewBinding {
            name: format!("{REHEARSAL_PREFIX}{}-{}-{serial}", now().as_millis(), std::process::id()),
            agent_version_id: setting.version_id.to_owned(),
            scope: Scope::Tenant,
            phone_number_id: None,
            channel_id: None,
            contact: None,
            active: Some(false),
            rollout: None,
            secrets_from: None,
            params: setting.params,
            reglas: setting.reglas,
            knowledge_base_ids: Some(setting.knowledge_base_ids.to_vec()),
        };
        let binding = client.call::<CreateBinding>().body(&binding).send().await?;
        let outcome = play(Conversation { client, binding_id: &binding.id, stage: self }).await;
        let cleared = clear(client, &binding.id, self.keep).await;
        outcome.and_then(|outcome| Ok(cleared.map(|()| outcome)?))
    }

    fn require_running(&self) -> Result<()> {
        ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }
}

impl Conversation<'_> {
    pub async fn say(&self, message: &ChatMessage) -> Result<ChatReply> {
        self.stage.require_running()?;
        Ok(self.client.call::<Chat>().at([self.binding_id]).body(message).send().await?)
    }
}

/// A run that was killed leaves its bindings, and with them copies of customers' words.
pub async fn clear_abandoned(client: &Client) -> Result<()> {
    for binding in client.call::<ListBindings>().all().await? {
        if rehearsed_at(&binding).is_some_and(|made| now().saturating_sub(made) > ABANDONED_AFTER) {
            match clear(client, &binding.id, false).await {
                // Another run is doing the same.
                Err(error) if error.status() == Some(404) => {}
                cleared => cleared?,
            }
        }
    }
    Ok(())
}

async fn clear(client: &Client, binding_id: &str, keep_threads: bool) -> Result<(), recado_client::Error> {
    if !keep_threads {
        let filter = ThreadFilter { binding_id: Some(binding_id.to_owned()), chat: Some(true), ..Default::default() };
        for thread in client.call::<ListThreads>().query(&filter).all().await? {
            client.call::<DeleteThread>().at([&thread.id]).send().await?;
        }
    }
    client.call::<DeleteBinding>().at([binding_id]).send().await
}

fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// CI systems cancel a job with SIGTERM.
#[cfg(unix)]
async fn told_to_stop() -> std::io::Result<()> {
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        interrupt = tokio::signal::ctrl_c() => interrupt,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
use tokio::signal::ctrl_c as told_to_stop;

/// The calls that reached an endpoint or something standing in for one, or that wait for approval to.
pub fn calls_made(run: &Run) -> impl Iterator<Item = &ToolCall> {
    let is_made = |call: &&ToolCall| !matches!(call.status, CallStatus::Refused | CallStatus::Repeated);
    run.tool_calls.iter().filter(is_made).filter(|call| !built_in::is_called(call))
}

/// Whether it waits for staff's approval. A call that its endpoint took and has not finished is pending too.
pub fn is_held(call: &ToolCall) -> bool {
    let says_so = call.result["message"].as_str().is_some_and(|message| message.contains("it needs approval"));
    call.status == CallStatus::Pending && call.http_status.is_none() && says_so
}

/// A held call has none: it would hide that another version makes the call without asking.
pub fn recordings(run: &Run) -> impl Iterator<Item = ToolRecording> {
    calls_made(run).filter(|call| !is_held(call)).map(|call| ToolRecording {
        tool: call.tool.clone(),
        arguments: Some(call.arguments.clone()),
        status: Some(if call.status == CallStatus::Running { CallStatus::Unknown } else { call.status }),
        result: call.result.clone(),
    })
}

/// The call at which a turn stopped for lack of a mock or recording.
pub fn unrecorded(run: &Run) -> Option<&ToolCall> {
    let stopped = run.error.as_ref().is_some_and(|error| error.starts_with("no_recording"));
    run.tool_calls.iter().rfind(|call| stopped && call.result.to_string().contains("no_recording"))
}

/// The drafts that claimed something that no tool had done, or gave a figure that the evidence contradicts.
pub fn blocked(run: &Run) -> Vec<String> {
    let blocks = run.guardrails.iter().filter(|verdict| verdict.check == "output_safety" && !verdict.passed);
    blocks.map(|verdict| verdict.draft.clone().unwrap_or_default()).collect()
}

pub fn describe(call: &ToolCall) -> String {
    format!("{} {}", call.tool, call.arguments)
}

//! A real thread as a scenario that expects what happened.

use anyhow::{Result, ensure};
use recado_api::threads::Thread;
use recado_client::Client;
use recado_types::Named;
use serde_json::{Value, json};

use crate::history::{self, Turn};
use crate::{json, rehearsal, remote, yaml};

/// The contact is left out. What the customer wrote and what tools answered are kept as they were.
pub async fn text_of(client: &Client, thread: &Thread) -> Result<String> {
    let binding =
        remote::bindings(client).await?.into_iter().find(|binding| thread.binding_id.as_ref() == Some(&binding.id));
    let mut turns = history::last_conversation(client, thread, binding.as_ref()).await?.turns;
    ensure!(!turns.is_empty(), "the agent has taken no turn in {}", thread.id);
    // A scenario has no one to reactivate it.
    turns.truncate(turns.iter().position(|turn| turn.muted.is_some()).map_or(turns.len(), |at| at + 1));
    let scenario = json!({
        "binding": binding.map(|binding| binding.name),
        "turns": turns.iter().map(turn).collect::<Value>(),
    });
    let note = "# Saved from a real thread: check it for personal data, and add what the replies must contain.";
    Ok(format!("{note}\n{}", yaml::to_text(&json::only(&scenario, &["binding", "turns"]))))
}

fn turn(turn: &Turn) -> Value {
    let calls = turn.run.iter().flat_map(rehearsal::calls_made);
    let called: Value = calls.map(|call| (call.tool.as_str(), call.arguments.clone())).collect();
    let recordings: Vec<_> = turn.run.iter().flat_map(rehearsal::recordings).collect();
    let was_blocked = turn.run.as_ref().is_some_and(|run| !rehearsal::blocked(run).is_empty());
    let muted = turn.muted.map(|muted| muted.cause.map_or(muted.reason.name(), Named::name));
    let expect = json!({"called": called, "muted": muted, "blocked": was_blocked});
    let fields = json!({
        "customer": turn.text,
        "now": turn.at,
        "recordings": (!recordings.is_empty()).then_some(recordings),
        "expect": json::only(&expect, &["called", "muted", "blocked"]),
    });
    json::only(&fields, &["customer", "now", "recordings", "expect"])
}

//! A real thread as a scenario that expects what happened.

use anyhow::{Result, ensure};
use recado_api::threads::Thread;
use recado_client::Client;
use recado_types::Named;
use serde_json::{Value, json};

use crate::history::{self, Past, Turn};
use crate::{built_in, json, output, rehearsal, remote, yaml};

/// The contact is left out. What the customer wrote and what tools answered are kept as they were.
pub async fn text_of(client: &Client, thread: &Thread) -> Result<String> {
    let binding =
        remote::bindings(client).await?.into_iter().find(|binding| thread.binding_id.as_ref() == Some(&binding.id));
    let Past { mut turns, turns_after_staff, .. } =
        history::last_conversation(client, thread, binding.as_ref()).await?;
    ensure!(!turns.is_empty(), "the agent has taken no turn in {}", thread.id);
    if turns_after_staff > 0 {
        let left_out = output::count(turns_after_staff, "later turn");
        output::warn(format!("the scenario ends where staff answered or decided, and leaves out {left_out}"));
    }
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
    let calls: Vec<_> = turn.run.iter().flat_map(rehearsal::calls_made).collect();
    let all = calls.iter().copied().chain(turn.run.iter().flat_map(built_in::deeds));
    let called: Value = all.map(|call| (&call.tool, built_in::gist(call))).collect();
    let held = calls.iter().any(|call| call.write).then(|| calls.iter().any(|call| rehearsal::is_held(call)));
    let recordings: Vec<_> = turn.run.iter().flat_map(rehearsal::recordings).collect();
    let was_blocked = turn.run.as_ref().is_some_and(|run| !rehearsal::blocked(run).is_empty());
    let muted = turn.muted.map(|muted| muted.cause.map_or(muted.reason.name(), Named::name));
    let expect = json!({"called": called, "held": held, "muted": muted, "blocked": was_blocked});
    let fields = json!({
        "customer": turn.text,
        "now": turn.at,
        "recordings": (!recordings.is_empty()).then_some(recordings),
        "expect": json::only(&expect, &["called", "held", "muted", "blocked"]),
    });
    json::only(&fields, &["customer", "now", "recordings", "expect"])
}

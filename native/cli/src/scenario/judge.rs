//! Holding a turn to what was expected of it.

use recado_api::messages::ChatReply;
use recado_types::Named;
use recado_types::conversation::MutedCause;
use serde_json::{Value, json};

use super::format::{Expect, Mute};
use crate::rehearsal::{self, calls_made, describe};
use crate::{built_in, json, output, yaml};

/// Each fault, with the field of `expect` that it concerns.
pub fn faults(expect: &Expect, reply: &ChatReply, cause: Option<MutedCause>) -> Vec<(String, String)> {
    let run = reply.run.as_ref();
    if let Some(call) = run.and_then(rehearsal::unrecorded) {
        return vec![(String::new(), format!("the agent called {}, which has no mock", describe(call)))];
    }
    let wants_failure = matches!(expect.muted, Some(Mute::Cause(MutedCause::Failure)));
    if let Some(error) = run.and_then(|run| run.error.as_ref()).filter(|_| !wants_failure) {
        return vec![(String::new(), format!("the turn failed: {error}"))];
    }

    let mut faults = Vec::new();
    let mut fault = |field: &str, message: String| faults.push((field.to_owned(), message));
    let built_in = run.into_iter().flat_map(|run| &run.tool_calls).filter(|call| built_in::is_called(call));
    let calls: Vec<_> = run.into_iter().flat_map(calls_made).chain(built_in).collect();
    let all_calls = match calls.as_slice() {
        [] => "none".to_owned(),
        calls => calls.iter().copied().map(describe).collect::<Vec<_>>().join("; "),
    };
    for (tool, arguments) in &expect.called.0 {
        let arguments = Value::Object(arguments.clone().unwrap_or_default());
        if !calls.iter().any(|call| call.tool == *tool && json::holds(&call.arguments, &arguments)) {
            fault(&format!("called.{tool}"), format!("expected a call of {tool} {arguments}. Calls made: {all_calls}"));
        }
    }
    for call in calls.iter().filter(|call| expect.not_called.0.contains(&call.tool)) {
        fault("not_called", format!("the agent called {}", describe(call)));
    }
    match (expect.held, calls.iter().find(|call| rehearsal::is_held(call))) {
        (Some(true), None) => fault("held", format!("no call was held for approval. Calls made: {all_calls}")),
        (Some(false), Some(call)) => fault("held", format!("this call was held for approval: {}", describe(call))),
        _ => {}
    }

    let said = reply.replies.join("\n");
    let says = |text: &&String| folded(&said).contains(&folded(text));
    for text in expect.reply_contains.0.iter().filter(|text| !says(text)) {
        fault("reply_contains", format!("{} is not in the reply: {}", json!(text), json!(said)));
    }
    for text in expect.reply_lacks.0.iter().filter(says) {
        fault("reply_lacks", format!("{} is in the reply: {}", json!(text), json!(said)));
    }

    let muted = cause.map(Named::name).or(reply.muted_reason.map(Named::name));
    let state = muted.map_or("not muted".to_owned(), |name| format!("muted as {name}"));
    match expect.muted {
        None | Some(Mute::Not) if muted.is_some() => {
            fault("muted", format!("the thread was {state}, and the scenario does not expect it"))
        }
        Some(Mute::Reason(wanted)) if reply.muted_reason != Some(wanted) => {
            fault("muted", format!("expected {}, but the thread was {state}", wanted.name()));
        }
        Some(Mute::Cause(wanted)) if cause != Some(wanted) => {
            fault("muted", format!("expected {}, but the thread was {state}", wanted.name()));
        }
        _ => {}
    }

    match (expect.blocked, run.map(rehearsal::blocked).unwrap_or_default().first()) {
        (Some(true), None) => fault("blocked", "no reply was blocked".to_owned()),
        (Some(false), Some(draft)) => fault("blocked", format!("this reply was blocked: {}", json!(draft))),
        _ => {}
    }
    let cost = run.and_then(|run| run.cost_usd).unwrap_or_default();
    if let Some(limit) = expect.cost_under.filter(|limit| cost >= *limit) {
        fault("cost_under", format!("the turn cost {}, which is not under ${limit}", output::usd(cost)));
    }
    faults
}

/// Models write no-break spaces and curly apostrophes where people type plain ones.
fn folded(text: &str) -> String {
    yaml::tidy(text).to_lowercase().replace(char::is_whitespace, " ").replace('’', "'")
}

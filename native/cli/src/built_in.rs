//! The tools that Recado itself answers. No agent lists these, and they need no mock.

use recado_api::runs::{Run, ToolCall};
use recado_types::run::CallStatus;
use serde_json::{Value, json};

const SEND_FILE: &str = "send_file";
/// Their `text` is the reply.
const REPLIES: [&str; 4] = ["offer_choices", "request_location", "request_phone", "end_call"];
/// Replays compare these, and saved scenarios expect them.
const DEEDS: [&str; 6] =
    ["ask_staff", "stop_messages", SEND_FILE, "send_location", "request_location", "request_phone"];
/// A handoff shows as a mute, a search is made anew, and choices and a goodbye are ways to word a reply.
const OTHERS: [&str; 4] = ["escalate_to_human", "search_knowledge", "offer_choices", "end_call"];

pub fn exists(slug: &str) -> bool {
    DEEDS.contains(&slug) || OTHERS.contains(&slug)
}

/// A tenant's own tool may have the same slug, and that one has a revision.
pub fn is_called(call: &ToolCall) -> bool {
    exists(&call.tool) && call.revision.is_none() && call.status != CallStatus::Refused
}

pub fn deeds(run: &Run) -> impl Iterator<Item = &ToolCall> {
    run.tool_calls.iter().filter(|call| is_called(call) && DEEDS.contains(&call.tool.as_str()))
}

/// The arguments that make a call another. A model never words a question the same way twice.
pub fn gist(call: &ToolCall) -> Value {
    if is_called(call) && call.tool != SEND_FILE { json!({}) } else { call.arguments.clone() }
}

/// The reply, if a call was the reply. Without `text`, it has the words that came with the call.
pub fn question(run: &Run, with_the_call: &str) -> Option<String> {
    let call = run.tool_calls.last().filter(|call| is_called(call) && REPLIES.contains(&call.tool.as_str()))?;
    let text = call.arguments["text"].as_str().map(str::trim).filter(|text| !text.is_empty()).unwrap_or(with_the_call);
    let choices = call.arguments["choices"].as_array().into_iter().flatten();
    let labels =
        choices.map(|choice| format!(" [{}]", choice.as_str().map_or_else(|| choice.to_string(), str::to_owned)));
    Some(format!("{text}{}", labels.collect::<String>()))
}

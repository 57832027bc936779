use recado_types::common::Tokens;
use serde_json::{Map, Value};

use crate::reply::{Reply, WireCall, count, list, missing, stopped, text};
use crate::{Failure, FailureKind, Finish};

/// The fields that their servers want back. Others are refused by some, so they are not echoed.
const ECHOED: [&str; 3] = ["reasoning_content", "reasoning_details", "extra_content"];

pub(super) fn read(body: &Value) -> Result<Reply, Failure> {
    let choice = body["choices"].get(0).ok_or_else(|| missing("choices"))?;
    let message = &choice["message"];
    if !text(&message["refusal"]).is_empty() {
        return Ok(Reply::refusal(text(&message["refusal"])));
    }
    let finish = match text(&choice["finish_reason"]) {
        "length" | "model_length" => Finish::CutOff,
        reason if reason.starts_with("content_filter") => Finish::Refused,
        // The second is DeepSeek's overload, and the third how Gemini reports a garbled call.
        reason @ ("error" | "insufficient_system_resource") => return Err(stopped(FailureKind::Outage, reason)),
        reason if reason.to_ascii_lowercase().contains("malformed") => {
            return Err(stopped(FailureKind::BadGeneration, reason));
        }
        _ if !message.is_object() => return Err(missing("message")),
        _ => Finish::Done,
    };
    let calls = list(&message["tool_calls"]).iter();
    let calls = calls.map(|call| WireCall::new(&call["id"], &call["function"]["name"], &call["function"]["arguments"]));
    Ok(Reply { text: content(&message["content"]), calls: calls.collect(), finish, state: state(message) })
}

fn content(content: &Value) -> String {
    match content {
        Value::String(content) => content.clone(),
        chunks => {
            list(chunks).iter().filter(|chunk| chunk["type"] == "text").map(|chunk| text(&chunk["text"])).collect()
        }
    }
}

fn state(message: &Value) -> Value {
    let present = ECHOED.into_iter().filter(|field| !message[field].is_null());
    let mut state: Map<_, _> = present.map(|field| (field.to_owned(), message[field].clone())).collect();
    let by_call = list(&message["tool_calls"]).iter().map(|call| &call["extra_content"]);
    if by_call.clone().any(|extra| !extra.is_null()) {
        state.insert("extra_content_by_call".to_owned(), by_call.cloned().collect());
    }
    if state.is_empty() { Value::Null } else { state.into() }
}

pub(super) fn tokens(usage: &Value) -> Tokens {
    let details = &usage["prompt_tokens_details"];
    let cached = [
        &details["cached_tokens"],
        &usage["prompt_cache_hit_tokens"],
        &usage["num_cached_tokens"],
        &usage["cached_tokens"],
    ];
    let (input, completion) = (count(&usage["prompt_tokens"]), count(&usage["completion_tokens"]));
    // Gemini and xAI count thinking only in the total.
    let output = completion.max(count(&usage["total_tokens"]).saturating_sub(input));
    Tokens {
        input,
        cached_input: cached.into_iter().map(count).max().unwrap_or(0),
        cache_write: count(&details["cache_write_tokens"]),
        output,
        reasoning: count(&usage["completion_tokens_details"]["reasoning_tokens"]).max(output - completion),
    }
}

//! OpenAI's Chat Completions.

use serde_json::{Value, json};

use super::fields::{optional_list, require, string};
use super::{Call, Dialect, Prompt, Reply, Said};
use crate::{Answer, Request, unique};

pub struct Chat;

impl Dialect for Chat {
    fn kind(&self) -> &'static str {
        "openai"
    }

    fn base_path(&self) -> &'static str {
        "/v1"
    }

    fn key<'a>(&self, request: &'a Request) -> Option<&'a str> {
        request.bearer()
    }

    fn read(&self, request: &Request) -> Result<Prompt, String> {
        if request.method != "POST" || request.path != "/v1/chat/completions" || !request.is_labelled_json() {
            return Err(format!("{} {} is not a JSON POST to /v1/chat/completions", request.method, request.path));
        }
        let body = request.json();
        require(body["store"] == false, "the conversation may be logged")?;
        super::families::openai(&string(&body, "/model")?, &body, &body["reasoning_effort"], true)?;
        let messages = body["messages"].as_array().ok_or("messages must be an array")?;
        let (system, messages) = match messages.split_first() {
            Some((first, rest)) if first["role"] == "system" => (content(first)?, rest),
            _ => (String::new(), &messages[..]),
        };
        Ok(Prompt {
            model: string(&body, "/model")?,
            system,
            messages: messages.iter().map(said).collect::<Result<_, _>>()?,
            tools: optional_list(&body, "tools")?.iter().map(tool_name).collect::<Result<_, _>>()?,
            body,
        })
    }

    fn write(&self, prompt: &Prompt, reply: &Reply) -> Answer {
        let mut message = json!({"role": "assistant", "content": reply.text, "refusal": null});
        if !reply.calls.is_empty() {
            message["content"] = json!(Some(&reply.text).filter(|text| !text.is_empty()));
            let call = |call: &Call| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
            message["tool_calls"] = reply.calls.iter().map(call).collect();
        }
        let (usage, finish) = (reply.usage, if reply.calls.is_empty() { "stop" } else { "tool_calls" });
        Answer::ok(json!({
            "id": unique("chatcmpl-"), "object": "chat.completion", "created": 1_790_000_000, "model": prompt.model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": usage.input, "completion_tokens": usage.output,
                "total_tokens": usage.input + usage.output,
                "prompt_tokens_details": {"cached_tokens": usage.cached_input, "cache_write_tokens": usage.cache_write},
                "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
            },
        }))
    }

    fn error(&self, status: u16, message: &str) -> Answer {
        let kind = match status {
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        Answer::json(status, json!({"error": {"message": message, "type": kind, "param": null, "code": null}}))
    }
}

fn said(message: &Value) -> Result<Said, String> {
    match message["role"].as_str() {
        Some("user") => Ok(Said::User(content(message)?)),
        Some("tool") => Ok(Said::Result { call_id: string(message, "/tool_call_id")?, content: content(message)? }),
        Some("assistant") => {
            let calls: Vec<Call> = optional_list(message, "tool_calls")?.iter().map(call).collect::<Result<_, _>>()?;
            let silent = message["content"].is_null() && !calls.is_empty();
            Ok(Said::Assistant { text: if silent { String::new() } else { content(message)? }, calls })
        }
        role => Err(format!("the role {role:?} is not allowed here")),
    }
}

fn content(message: &Value) -> Result<String, String> {
    match &message["content"] {
        Value::String(text) => Ok(text.clone()),
        Value::Array(parts) => Ok(parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")),
        _ => Err("content must be a string or an array".into()),
    }
}

fn call(call: &Value) -> Result<Call, String> {
    let arguments = string(call, "/function/arguments")?;
    if call["type"] != "function" || serde_json::from_str::<Value>(&arguments).is_err() {
        return Err("a tool call needs the type function and JSON arguments".into());
    }
    Ok(Call { id: string(call, "/id")?, name: string(call, "/function/name")?, arguments })
}

fn tool_name(tool: &Value) -> Result<String, String> {
    if tool["type"] != "function" || tool["function"]["parameters"]["type"] != "object" {
        return Err("a tool needs the type function and parameters of type object".into());
    }
    string(tool, "/function/name")
}

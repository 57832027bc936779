//! Anthropic's Messages, with a model whose thinking is signed over everything before it.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::fields::{image, json_post, list, object_schema, object_text, only, optional_list, require, seal, string};
use super::{Call, Dialect, Prompt, Reply, Said};
use crate::{Answer, Request, unique};

const FIELDS: &str = "model max_tokens system tools messages temperature top_p thinking output_config tool_choice";

pub struct Anthropic;

impl Dialect for Anthropic {
    fn kind(&self) -> &'static str {
        "anthropic"
    }

    fn base_path(&self) -> &'static str {
        ""
    }

    fn key<'a>(&self, request: &'a Request) -> Option<&'a str> {
        request.header("x-api-key")
    }

    fn read(&self, request: &Request) -> Result<Prompt, String> {
        let body = json_post(request, "/v1/messages")?;
        only(&body, FIELDS)?;
        super::families::anthropic(&string(&body, "/model")?, &body)?;
        require(request.header("anthropic-version") == Some("2023-06-01"), "anthropic-version is required")?;
        require(body["max_tokens"].is_u64(), "max_tokens is required")?;
        require(request.text().matches("\"cache_control\":").count() <= 4, "at most 4 blocks may have cache_control")?;
        let turns = list(&body, "messages")?;
        require(turns[0]["role"] == "user", "the first message must have the role user")?;
        let (mut messages, mut ids) = (Vec::new(), HashSet::new());
        for (at, message) in turns.iter().enumerate() {
            for block in list(message, "content")? {
                let signed = block["type"] != "thinking" || block["signature"] == signature(&body, &turns[..at]);
                require(signed, "Invalid `signature` in `thinking` block")?;
                require(block["type"] != "tool_use" || ids.insert(&block["id"]), "tool_use ids must be unique")?;
            }
            add(&mut messages, message)?;
        }
        let system = optional_list(&body, "system")?.iter().map(|block| string(block, "/text"));
        Ok(Prompt {
            model: string(&body, "/model")?,
            system: system.collect::<Result<_, _>>()?,
            messages,
            tools: optional_list(&body, "tools")?.iter().map(tool_name).collect::<Result<_, _>>()?,
            body: body.clone(),
        })
    }

    fn write(&self, prompt: &Prompt, reply: &Reply) -> Answer {
        let signature = signature(&prompt.body, prompt.body["messages"].as_array().unwrap());
        let mut content = vec![json!({"type": "thinking", "thinking": "Let me see.", "signature": signature})];
        content.extend((!reply.text.is_empty()).then(|| json!({"type": "text", "text": reply.text})));
        content.extend(reply.calls.iter().map(|call| {
            let input: Value = call.arguments.parse().expect("Anthropic's arguments are always JSON");
            json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input})
        }));
        let usage = reply.usage;
        Answer::ok(json!({
            "id": unique("msg_"), "type": "message", "role": "assistant", "model": prompt.model, "content": content,
            "stop_reason": if reply.calls.is_empty() { "end_turn" } else { "tool_use" },
            "usage": {
                "input_tokens": usage.input - usage.cached_input - usage.cache_write, "output_tokens": usage.output,
                "cache_read_input_tokens": usage.cached_input, "cache_creation_input_tokens": usage.cache_write,
                "output_tokens_details": {"thinking_tokens": usage.reasoning},
            },
        }))
    }

    fn error(&self, status: u16, message: &str) -> Answer {
        let kind = match status {
            401 => "authentication_error",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        Answer::json(status, json!({"type": "error", "error": {"type": kind, "message": message}}))
    }
}

/// Cache marks may move; nothing else may change.
fn signature(body: &Value, earlier: &[Value]) -> String {
    let covered = json!([body["system"], body["tools"], earlier]).to_string();
    seal(covered.replace(r#","cache_control":{"type":"ephemeral"}"#, ""))
}

fn add(messages: &mut Vec<Said>, message: &Value) -> Result<(), String> {
    let (role, mut calls, mut texts) = (string(message, "/role")?, Vec::new(), Vec::new());
    for block in list(message, "content")? {
        match (role.as_str(), string(block, "/type")?.as_str()) {
            ("user" | "assistant", "text") => texts.push(string(block, "/text")?),
            ("user", "image") => image(&string(block, "/source/media_type")?, &string(block, "/source/data")?)?,
            ("user", "tool_result") if texts.is_empty() => {
                let call_id = string(block, "/tool_use_id")?;
                messages.push(Said::Result { call_id, content: string(block, "/content")? });
            }
            ("assistant", "thinking") => {}
            ("assistant", "tool_use") => {
                let (id, name) = (string(block, "/id")?, string(block, "/name")?);
                calls.push(Call { id, name, arguments: object_text(block, "input")? });
            }
            other => return Err(format!("the block {other:?} is not allowed here")),
        }
    }
    match role.as_str() {
        "assistant" => messages.push(Said::Assistant { text: texts.join("\n"), calls }),
        _ => messages.extend(texts.into_iter().map(Said::User)),
    }
    Ok(())
}

fn tool_name(tool: &Value) -> Result<String, String> {
    only(tool, "name description input_schema cache_control")?;
    object_schema(&tool["input_schema"])?;
    string(tool, "/name")
}

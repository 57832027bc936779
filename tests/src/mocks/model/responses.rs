//! OpenAI's Responses, with a model that reasons before every reply.

use serde_json::{Value, json};

use super::fields::{image, json_post, list, object_schema, only, optional_list, require, seal, string};
use super::{Call, Chat, Dialect, Prompt, Reply, Said};
use crate::{Answer, Request, unique};

const FIELDS: &str = "model instructions input tools max_output_tokens store include temperature top_p reasoning \
    prompt_cache_key tool_choice";

pub struct Responses;

impl Dialect for Responses {
    fn kind(&self) -> &'static str {
        "openai_responses"
    }

    fn base_path(&self) -> &'static str {
        "/v1"
    }

    fn key<'a>(&self, request: &'a Request) -> Option<&'a str> {
        request.bearer()
    }

    fn read(&self, request: &Request) -> Result<Prompt, String> {
        let body = json_post(request, "/v1/responses")?;
        only(&body, FIELDS)?;
        require(body["store"] == false, "the conversation would be stored")?;
        let items = list(&body, "input")?;
        check_reasoning(items)?;
        super::families::openai(&string(&body, "/model")?, &body, &body["reasoning"]["effort"], false)?;
        let has_phase = |item: &Value| item["role"] != "assistant" || item["phase"].is_string();
        require(items.iter().all(has_phase), "an assistant message has lost the phase that it was written with")?;
        let mut messages = Vec::new();
        items.iter().try_for_each(|item| add(&mut messages, item))?;
        Ok(Prompt {
            model: string(&body, "/model")?,
            system: body["instructions"].as_str().unwrap_or_default().into(),
            messages,
            tools: optional_list(&body, "tools")?.iter().map(tool_name).collect::<Result<_, _>>()?,
            body,
        })
    }

    fn write(&self, prompt: &Prompt, reply: &Reply) -> Answer {
        let step = unique("");
        let id = format!("rs_{step}");
        let mut output = vec![json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": seal(&id)})];
        if !reply.text.is_empty() {
            output.push(json!({
                "type": "message", "id": format!("msg_{step}"), "role": "assistant", "status": "completed",
                "phase": if reply.calls.is_empty() { "final_answer" } else { "commentary" },
                "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
            }));
        }
        output.extend(reply.calls.iter().map(|call| {
            json!({
                "type": "function_call", "id": format!("fc_{}_{step}", call.id), "status": "completed",
                "call_id": call.id, "name": call.name, "arguments": call.arguments,
            })
        }));
        let usage = reply.usage;
        Answer::ok(json!({
            "id": format!("resp_{step}"), "object": "response", "model": prompt.model,
            "status": "completed", "error": null, "incomplete_details": null, "output": output,
            "usage": {
                "input_tokens": usage.input, "output_tokens": usage.output, "total_tokens": usage.input + usage.output,
                "input_tokens_details": {"cached_tokens": usage.cached_input, "cache_write_tokens": usage.cache_write},
                "output_tokens_details": {"reasoning_tokens": usage.reasoning},
            },
        }))
    }

    fn error(&self, status: u16, message: &str) -> Answer {
        Chat.error(status, message)
    }
}

/// The ids of one reply's items end alike, and none of them may come without the others.
fn check_reasoning(items: &[Value]) -> Result<(), String> {
    let step = |item: &Value| Some(item["id"].as_str()?.rsplit('_').next()?.to_owned());
    for (at, item) in items.iter().enumerate().filter(|(_, item)| item.get("id").is_some()) {
        if item["type"] == "reasoning" {
            let sealed = item["encrypted_content"] == seal(string(item, "/id")?);
            require(sealed, "The encrypted content could not be verified.")?;
            let followed = items.get(at + 1).and_then(step) == step(item);
            require(followed, "Item of type 'reasoning' was provided without its required following item.")?;
        } else {
            let preceded = items[..at].last().and_then(step) == step(item);
            require(preceded, "Item was provided without its required 'reasoning' item.")?;
        }
    }
    Ok(())
}

fn add(messages: &mut Vec<Said>, item: &Value) -> Result<(), String> {
    match (item["type"].as_str().unwrap_or("message"), item["role"].as_str()) {
        ("reasoning", _) => {}
        ("message", Some("user")) => messages.push(Said::User(content(item, "input_text")?)),
        ("message", Some("assistant")) => {
            messages.push(Said::Assistant { text: content(item, "output_text")?, calls: Vec::new() });
        }
        ("function_call", _) => {
            let (id, name) = (string(item, "/call_id")?, string(item, "/name")?);
            let call = Call { id, name, arguments: string(item, "/arguments")? };
            match messages.last_mut() {
                Some(Said::Assistant { calls, .. }) => calls.push(call),
                _ => messages.push(Said::Assistant { text: String::new(), calls: vec![call] }),
            }
        }
        ("function_call_output", _) => {
            messages.push(Said::Result { call_id: string(item, "/call_id")?, content: string(item, "/output")? });
        }
        other => return Err(format!("the item {other:?} is not allowed")),
    }
    Ok(())
}

fn content(message: &Value, text_type: &str) -> Result<String, String> {
    if let Some(text) = message["content"].as_str() {
        return Ok(text.into());
    }
    let mut texts = Vec::new();
    for part in list(message, "content")? {
        if part["type"] == "input_image" {
            let url = string(part, "/image_url")?;
            let data = url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
            data.ok_or("an image must be a data URL".into()).and_then(|(media_type, data)| image(media_type, data))?;
        } else {
            require(part["type"] == text_type, &format!("text in this role must be {text_type}"))?;
            texts.push(string(part, "/text")?);
        }
    }
    Ok(texts.join("\n"))
}

fn tool_name(tool: &Value) -> Result<String, String> {
    require(tool["type"] == "function" && tool["strict"] == false, "a tool must be a function that is not strict")?;
    object_schema(&tool["parameters"])?;
    string(tool, "/name")
}

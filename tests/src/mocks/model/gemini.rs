//! Google's `generateContent`, with a model that gives its calls no ids and signs the first of each reply.

use serde_json::{Value, json};

use super::fields::{image, json_post, list, object_schema, object_text, only, optional_list, require, seal, string};
use super::{Call, Dialect, Prompt, Reply, Said};
use crate::{Answer, Request};

/// What Google tells callers to send with a call that Gemini did not make.
const UNSIGNED: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";
/// How an Ogg file starts, in base64.
const OGG: &str = "T2dnU";

pub struct Gemini;

impl Dialect for Gemini {
    fn kind(&self) -> &'static str {
        "gemini"
    }

    fn base_path(&self) -> &'static str {
        ""
    }

    fn key<'a>(&self, request: &'a Request) -> Option<&'a str> {
        request.header("x-goog-api-key")
    }

    fn read(&self, request: &Request) -> Result<Prompt, String> {
        let model = request.path.trim_start_matches("/v1beta/models/").trim_end_matches(":generateContent");
        let body = json_post(request, &format!("/v1beta/models/{model}:generateContent"))?;
        only(&body, "systemInstruction tools toolConfig contents generationConfig store")?;
        require(body["store"] == false, "the conversation may be logged")?;
        super::families::gemini(model, &body["generationConfig"]["thinkingConfig"])?;
        only(&body["generationConfig"], "maxOutputTokens temperature topP thinkingConfig")?;
        let mut messages = Vec::new();
        for content in list(&body, "contents")? {
            match content["role"].as_str() {
                Some("user") => add_user(&mut messages, list(content, "parts")?)?,
                Some("model") => add_model(&mut messages, list(content, "parts")?)?,
                role => return Err(format!("the role {role:?} is not allowed")),
            }
        }
        let mut tools = Vec::new();
        for tool in optional_list(&body, "tools")? {
            for declaration in list(tool, "functionDeclarations")? {
                only(declaration, "name description parametersJsonSchema")?;
                object_schema(&declaration["parametersJsonSchema"])?;
                tools.push(string(declaration, "/name")?);
            }
        }
        let system = string(&body, "/systemInstruction/parts/0/text").unwrap_or_default();
        Ok(Prompt { model: model.into(), system, messages, tools, body })
    }

    fn write(&self, prompt: &Prompt, reply: &Reply) -> Answer {
        let mut parts = vec![json!({"text": "Let me see.", "thought": true})];
        parts.extend((!reply.text.is_empty()).then(|| json!({"text": reply.text})));
        for (at, call) in reply.calls.iter().enumerate() {
            let args: Value = call.arguments.parse().expect("Gemini's arguments are always JSON");
            let mut part = json!({"functionCall": {"name": call.name, "args": args}});
            if at == 0 {
                part["thoughtSignature"] = seal(part["functionCall"].to_string()).into();
            }
            parts.push(part);
        }
        let usage = reply.usage;
        Answer::ok(json!({
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}],
            "modelVersion": prompt.model,
            "usageMetadata": {
                "promptTokenCount": usage.input, "cachedContentTokenCount": usage.cached_input,
                "candidatesTokenCount": usage.output - usage.reasoning, "thoughtsTokenCount": usage.reasoning,
                "totalTokenCount": usage.input + usage.output,
            },
        }))
    }

    fn error(&self, status: u16, message: &str) -> Answer {
        let name = match status {
            401 => "UNAUTHENTICATED",
            429 => "RESOURCE_EXHAUSTED",
            500.. => "UNAVAILABLE",
            _ => "INVALID_ARGUMENT",
        };
        Answer::json(status, json!({"error": {"code": status, "message": message, "status": name}}))
    }
}

/// Results pair with calls by position and name.
fn call_id(position: usize, name: &str) -> String {
    format!("{position}:{name}")
}

fn add_user(messages: &mut Vec<Said>, parts: &[Value]) -> Result<(), String> {
    let answering = parts[0].get("functionResponse").is_some();
    for (at, part) in parts.iter().enumerate() {
        only(part, if answering { "functionResponse" } else { "text inlineData" })?;
        if let Some(result) = part.get("functionResponse") {
            let content = string(result, "/response/output").or_else(|_| string(result, "/response/error"))?;
            messages.push(Said::Result { call_id: call_id(at, &string(result, "/name")?), content });
        } else if let Some(data) = part.get("inlineData") {
            match string(data, "/mimeType")?.as_str() {
                "audio/ogg" => {
                    require(string(data, "/data")?.starts_with(OGG), "The audio could not be decoded.")?;
                    messages.push(Said::User("[audio]".into()));
                }
                mime => image(mime, &string(data, "/data")?)?,
            }
        } else {
            messages.push(Said::User(string(part, "/text")?));
        }
    }
    Ok(())
}

fn add_model(messages: &mut Vec<Said>, parts: &[Value]) -> Result<(), String> {
    let in_turn = matches!(messages.last(), Some(Said::User(_) | Said::Result { .. }));
    require(in_turn, "a model turn must follow a user turn or a function response")?;
    let (mut text, mut calls) = (String::new(), Vec::new());
    for part in parts {
        only(part, "text thought functionCall thoughtSignature")?;
        if let Some(call) = part.get("functionCall") {
            let signed = [seal(call.to_string()), UNSIGNED.into()].iter().any(|it| part["thoughtSignature"] == *it);
            require(signed || !calls.is_empty(), "Function call is missing a valid thought_signature")?;
            let name = string(call, "/name")?;
            calls.push(Call { id: call_id(calls.len(), &name), name, arguments: object_text(call, "args")? });
        } else if part["thought"] != true {
            text += &string(part, "/text")?;
        }
    }
    messages.push(Said::Assistant { text, calls });
    Ok(())
}

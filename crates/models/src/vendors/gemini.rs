//! Google's `generateContent` API.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use recado_types::common::Tokens;
use recado_types::plan::Provider;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Vendor;
use crate::conversation::{Arguments, Call, Conversation, Entry, Media, Step};
use crate::endpoint::{self, Endpoint};
use crate::reply::{Reply, WireCall, count, list, missing, replayable, replayable_arguments, stopped, text};
use crate::schema::{Dialect, Parameters};
use crate::{Failure, FailureKind, Finish, Model, Remedy, Settings, ThinkingBudget, names};

/// Stands in for the signature of a call that Gemini did not make: `skip_thought_signature_validator` in base64.
pub(super) const UNSIGNED: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";
const BASE_URL: &str = "https://generativelanguage.googleapis.com";
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub(super) struct Gemini;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Instruction<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    contents: Vec<Content<'a>>,
    generation_config: GenerationConfig,
    /// `false` overrides a project's logging.
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<bool>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    parts: [Part<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    parameters_json_schema: Parameters<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GenerationConfig {
    max_output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<Value>,
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'a str,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Part<'a> {
    Text(&'a str),
    InlineData {
        mime_type: &'a str,
        data: Media<'a>,
    },
    FunctionResponse {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
        name: &'a str,
        response: Outcome<'a>,
    },
    #[serde(untagged)]
    Call {
        function_call: FunctionCall<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        thought_signature: Option<&'a str>,
    },
    #[serde(untagged)]
    Verbatim(&'a RawValue),
}

#[derive(Serialize)]
struct FunctionCall<'a> {
    name: &'a str,
    args: Arguments<'a>,
}

/// Results go as text: as JSON, the API would round long ids to floats and take a `$ref` key for a file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Outcome<'a> {
    Output(&'a str),
    Error(&'a str),
}

pub(crate) fn head(provider: &Provider, path: &str) -> Result<http::request::Builder, String> {
    Endpoint::new(provider, BASE_URL)?.without_suffix("/v1beta").post(path, "x-goog-api-key")
}

/// `models/NAME`, fit for a path.
pub(crate) fn resource(model: &str) -> String {
    format!("models/{}", utf8_percent_encode(model.strip_prefix("models/").unwrap_or(model), IN_PATH))
}

impl Vendor for Gemini {
    fn request(&self, model: &Model, conversation: &Conversation) -> Result<http::Request<Vec<u8>>, String> {
        let declarations = conversation.tools.iter().map(|tool| Declaration {
            name: names::wire_name(tool.slug),
            description: tool.description,
            parameters_json_schema: Parameters(tool.parameters, Dialect::Gemini),
        });
        let tools = (!conversation.tools.is_empty()).then(|| [Tools { function_declarations: declarations.collect() }]);
        post(model, conversation.system, tools, contents(conversation))
    }

    fn reply(&self, body: &Value) -> Result<Reply, Failure> {
        let Some(candidate) = body["candidates"].get(0) else {
            let blocked = body["promptFeedback"]["blockReason"].is_string();
            return if blocked { Ok(Reply::refusal("")) } else { Err(missing("candidates")) };
        };
        let finish = match text(&candidate["finishReason"]) {
            "STOP" | "" => Finish::Done,
            "MAX_TOKENS" => Finish::CutOff,
            "SAFETY" | "IMAGE_SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII"
            | "MODEL_ARMOR" => Finish::Refused,
            reason @ "MISSING_THOUGHT_SIGNATURE" => return Err(stopped(FailureKind::StateRejected, reason)),
            reason => return Err(stopped(FailureKind::BadGeneration, reason)),
        };
        let parts = list(&candidate["content"]["parts"]);
        let calls = parts.iter().map(|part| &part["functionCall"]).filter(|call| !call.is_null());
        Ok(Reply {
            text: parts.iter().filter(|part| part["thought"] != true).map(|part| text(&part["text"])).collect(),
            calls: calls.map(|call| WireCall::new(&call["id"], &call["name"], &call["args"])).collect(),
            finish,
            state: parts.iter().filter_map(replayable_part).collect(),
        })
    }

    fn tokens(&self, body: &Value) -> Option<Tokens> {
        let usage = body.get("usageMetadata")?;
        let reasoning = count(&usage["thoughtsTokenCount"]);
        Some(Tokens {
            input: count(&usage["promptTokenCount"]).saturating_add(count(&usage["toolUsePromptTokenCount"])),
            cached_input: count(&usage["cachedContentTokenCount"]),
            cache_write: 0,
            output: count(&usage["candidatesTokenCount"]).saturating_add(reasoning),
            reasoning,
        })
    }
}

/// Asks about one file, with no history or tools.
pub(crate) fn ask_about(model: &Model, instruction: &str, data: Media) -> Result<http::Request<Vec<u8>>, String> {
    let parts = vec![Part::InlineData { mime_type: data.media_type, data }];
    post(model, Some(instruction), None, vec![Content { role: "user", parts }])
}

fn post<'a>(
    model: &Model,
    system: Option<&'a str>,
    tools: Option<[Tools<'a>; 1]>,
    contents: Vec<Content<'a>>,
) -> Result<http::Request<Vec<u8>>, String> {
    let settings = &model.settings;
    let generation_config = GenerationConfig {
        max_output_tokens: settings.output_cap(),
        temperature: settings.temperature,
        top_p: settings.top_p,
        thinking_config: thinking(settings),
    };
    let system_instruction = system.map(|text| Instruction { parts: [Part::Text(text)] });
    let head = head(model.provider, &format!("/v1beta/{}:generateContent", resource(model.name)))?;
    let is_vertex = Endpoint::new(model.provider, BASE_URL)?.is_at("aiplatform.googleapis.com");
    let store = (!is_vertex && !settings.remedies.has(Remedy::WithoutStore)).then_some(false);
    endpoint::with_json(head, &Body { system_instruction, tools, contents, generation_config, store })
}

/// A budget and a level together are refused.
fn thinking(settings: &Settings) -> Option<Value> {
    Some(match (settings.thinking_budget, settings.reasoning_effort) {
        (Some(ThinkingBudget::Auto), _) => json!({"thinkingBudget": -1}),
        (Some(ThinkingBudget::Tokens(tokens)), _) => json!({"thinkingBudget": tokens}),
        (None, Some("none")) => json!({"thinkingBudget": 0}),
        (None, Some("xhigh" | "max")) => json!({"thinkingLevel": "HIGH"}),
        (None, effort) => json!({"thinkingLevel": effort?.to_ascii_uppercase()}),
    })
}

fn contents<'a>(conversation: &'a Conversation) -> Vec<Content<'a>> {
    let mut contents = Vec::with_capacity(conversation.entries.len());
    for entry in &conversation.entries {
        match entry {
            Entry::User { text, image } => {
                let image = image.map(|data| Part::InlineData { mime_type: data.media_type, data });
                contents.push(Content { role: "user", parts: image.into_iter().chain([Part::Text(text)]).collect() });
            }
            Entry::Step(step) => {
                contents.push(Content { role: "model", parts: model_parts(step) });
                if !step.calls.is_empty() {
                    contents.push(Content { role: "user", parts: step.calls.iter().map(response).collect() });
                }
            }
        }
    }
    contents
}

fn model_parts<'a>(step: &'a Step) -> Vec<Part<'a>> {
    if let Some(parts) = step.state::<Vec<&RawValue>>() {
        return parts.into_iter().map(Part::Verbatim).collect();
    }
    // Of parallel calls, only the first is signed.
    let calls = step.calls.iter().enumerate().map(|(position, call)| Part::Call {
        function_call: FunctionCall { name: &call.name, args: call.arguments },
        thought_signature: (position == 0).then_some(UNSIGNED),
    });
    step.text.map(Part::Text).into_iter().chain(calls).collect()
}

fn response<'a>(call: &'a Call) -> Part<'a> {
    let response = if call.failed { Outcome::Error(&call.result) } else { Outcome::Output(&call.result) };
    Part::FunctionResponse { id: call.vendor_id.as_deref(), name: &call.name, response }
}

/// `None` for a part that holds nothing, which is refused.
fn replayable_part(part: &Value) -> Option<Value> {
    let (mut copy, call) = (replayable(part), &part["functionCall"]);
    if !call.is_null() {
        copy["functionCall"] = replayable(call);
        if let Some(arguments) = copy["functionCall"].get_mut("args") {
            *arguments = replayable_arguments(arguments);
        }
    }
    let holds = |field: &str| !text(&part[field]).is_empty();
    (!call.is_null() || holds("text") || holds("thoughtSignature")).then_some(copy)
}

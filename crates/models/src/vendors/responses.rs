//! OpenAI's Responses API, used without server-side storage.

use std::borrow::Cow;

use recado_types::common::Tokens;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Vendor, openai};
use crate::conversation::{Conversation, DataUrl, Entry, Media, Step};
use crate::family::Family;
use crate::reply::{Reply, WireCall, count, list, missing, replayable, replayable_arguments, stopped, text};
use crate::schema::{Dialect, Parameters};
use crate::{Failure, FailureKind, Finish, Model, Remedy, endpoint, names};

pub(super) struct Responses;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    input: Vec<Item<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    max_output_tokens: u32,
    /// Else OpenAI keeps the conversation.
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'a str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    parameters: Parameters<'a>,
    /// Strict mode would make every argument required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'a str,
        content: Content<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    #[serde(untagged)]
    Verbatim(&'a RawValue),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(&'a str),
    Parts([Part<'a>; 2]),
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum Part<'a> {
    #[serde(rename = "input_text")]
    Text { text: &'a str },
    #[serde(rename = "input_image")]
    Image { image_url: DataUrl<'a>, detail: &'a str },
    #[serde(rename = "input_file")]
    File { filename: &'a str, file_data: DataUrl<'a> },
}

impl Vendor for Responses {
    fn request(&self, model: &Model, conversation: &Conversation) -> Result<http::Request<Vec<u8>>, String> {
        let tools = conversation.tools.iter().map(|tool| Tool {
            name: names::wire_name(tool.slug),
            description: tool.description,
            parameters: Parameters(tool.parameters, Dialect::Common),
            strict: false,
        });
        let settings = &model.settings;
        let has_phase = Family::of(model.name).is_none_or(|family| family.has_phase)
            && !settings.remedies.has(Remedy::WithoutPhase);
        // These do not reason, and have refused the field.
        let includes = !model.name_has(&["gpt-3", "gpt-4"]) && !settings.remedies.has(Remedy::WithoutInclude);
        let body = Body {
            model: model.name,
            instructions: conversation.system,
            input: input(conversation, has_phase),
            tools: tools.collect(),
            max_output_tokens: settings.output_cap(),
            store: false,
            include: includes.then_some(["reasoning.encrypted_content"]),
            temperature: settings.temperature,
            top_p: settings.top_p,
            reasoning: settings.reasoning_effort.map(|effort| json!({"effort": effort})),
            prompt_cache_key: conversation.cache_key().filter(|_| !settings.remedies.has(Remedy::WithoutCacheKey)),
        };
        endpoint::with_json(openai::post(model.provider, "/responses")?, &body)
    }

    fn reply(&self, body: &Value) -> Result<Reply, Failure> {
        let output = body["output"].as_array().ok_or_else(|| missing("output"))?;
        let of_type = |kind| output.iter().filter(move |item| item["type"] == kind);
        let mut parts = of_type("message").flat_map(|message| list(&message["content"]));
        if let Some(refusal) = parts.find(|part| part["type"] == "refusal") {
            return Ok(Reply::refusal(text(&refusal["refusal"])));
        }
        let finish = match (text(&body["status"]), text(&body["incomplete_details"]["reason"])) {
            ("completed" | "", _) => Finish::Done,
            ("incomplete", "content_filter") => Finish::Refused,
            ("incomplete", _) => Finish::CutOff,
            (status, _) => return Err(stopped(FailureKind::Outage, status)),
        };
        let calls = of_type("function_call");
        let calls: Vec<_> =
            calls.map(|call| WireCall::new(&call["call_id"], &call["name"], &call["arguments"])).collect();
        // Commentary goes with calls. It is never the final reply.
        let messages = of_type("message").filter(|message| !calls.is_empty() || message["phase"] != "commentary");
        let text = messages.map(message_text).collect::<Vec<_>>().join("\n\n");
        Ok(Reply { text, calls, finish, state: state(output) })
    }

    /// llama.cpp always answers `completed`.
    fn hides_cut_offs(&self) -> bool {
        true
    }

    fn tokens(&self, body: &Value) -> Option<Tokens> {
        let usage = body.get("usage")?;
        Some(Tokens {
            input: count(&usage["input_tokens"]),
            cached_input: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_write: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            output: count(&usage["output_tokens"]),
            reasoning: count(&usage["output_tokens_details"]["reasoning_tokens"]),
        })
    }
}

fn input<'a>(conversation: &'a Conversation, has_phase: bool) -> Vec<Item<'a>> {
    let mut items = Vec::with_capacity(conversation.entries.len());
    for entry in &conversation.entries {
        match entry {
            Entry::User { text, image } => {
                let content = image.map_or(Content::Plain(text), |image| {
                    let image = if image.is_pdf() {
                        Part::File { filename: Media::PDF_NAME, file_data: DataUrl(image) }
                    } else {
                        Part::Image { image_url: DataUrl(image), detail: "auto" }
                    };
                    Content::Parts([Part::Text { text }, image])
                });
                items.push(Item::Message { role: "user", content, phase: None });
            }
            Entry::Step(step) => add_step(&mut items, step, has_phase),
        }
    }
    items
}

fn add_step<'a>(items: &mut Vec<Item<'a>>, step: &'a Step, has_phase: bool) {
    if let Some(verbatim) = step.verbatim() {
        items.extend(verbatim.into_iter().map(Item::Verbatim));
    } else {
        // Text beside calls is commentary, so the phase need not be stored.
        let phase = has_phase.then_some(if step.calls.is_empty() { "final_answer" } else { "commentary" });
        items.extend(step.text.map(|text| Item::Message { role: "assistant", content: Content::Plain(text), phase }));
        items.extend(step.calls.iter().map(|call| Item::FunctionCall {
            call_id: &call.id,
            name: &call.name,
            arguments: call.arguments.text(),
        }));
    }
    items.extend(step.calls.iter().map(|call| Item::FunctionCallOutput { call_id: &call.id, output: &call.result }));
}

fn message_text(message: &Value) -> String {
    list(&message["content"])
        .iter()
        .filter(|part| part["type"] == "output_text")
        .map(|part| text(&part["text"]))
        .collect()
}

fn state(output: &[Value]) -> Value {
    let is_reasoning = |item: &Value| item["type"] == "reasoning";
    // Nothing is stored, so reasoning that came without its content cannot be named again, nor the items tied to it.
    if output.iter().any(|item| is_reasoning(item) && text(&item["encrypted_content"]).is_empty()) {
        return Value::Null;
    }
    let is_typed = |item: &&Value| item["type"].is_string();
    // Reasoning with nothing after it is refused.
    let followed = output.iter().rposition(|item| is_typed(&item) && !is_reasoning(item)).map_or(0, |last| last + 1);
    let items = output.iter().take(followed).filter(is_typed).map(|item| {
        let mut copy = replayable(item);
        if item["type"] == "function_call" {
            copy["arguments"] = replayable_arguments(&item["arguments"]).to_string().into();
        }
        copy
    });
    items.collect()
}

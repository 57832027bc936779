//! Anthropic's Messages API.

use std::borrow::Cow;

use recado_types::common::Tokens;
use recado_types::plan::Provider;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Vendor;
use crate::conversation::{Arguments, Conversation, Entry, Media, Step, unless_blank};
use crate::endpoint::{self, Endpoint};
use crate::reply::{Reply, WireCall, count, missing, replayable, replayable_arguments, stopped, text};
use crate::schema::{Dialect, Parameters};
use crate::{Failure, FailureKind, Finish, Model, Settings, ThinkingBudget, names};

/// The later version refuses every sampling setting.
const API_VERSION: &str = "2023-06-01";
const MIN_THINKING_TOKENS: u32 = 1024;

pub(super) struct Anthropic;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Block<'a>; 1]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    input_schema: Parameters<'a>,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'a str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<Ephemeral>,
    },
    Image {
        source: Base64<'a>,
    },
    Document {
        source: Base64<'a>,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: Arguments<'a>,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
        is_error: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<Ephemeral>,
    },
    #[serde(untagged)]
    Verbatim(&'a RawValue),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct Ephemeral {}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Base64<'a> {
    media_type: &'a str,
    data: Media<'a>,
}

pub(super) fn head(provider: &Provider, path: &str) -> Result<http::request::Builder, String> {
    let endpoint = Endpoint::new(provider, "https://api.anthropic.com")?;
    let head = endpoint.without_suffix("/v1/messages").without_suffix("/v1").post(path, "x-api-key")?;
    Ok(head.header("anthropic-version", API_VERSION))
}

impl Vendor for Anthropic {
    fn request(&self, model: &Model, conversation: &Conversation) -> Result<http::Request<Vec<u8>>, String> {
        let tools = conversation.tools.iter().map(|tool| Tool {
            name: names::wire_name(tool.slug),
            description: tool.description,
            input_schema: Parameters(tool.parameters, Dialect::Common),
        });
        let settings = &model.settings;
        let effort = settings.reasoning_effort.filter(|effort| *effort != "none");
        let body = Body {
            model: model.name,
            max_tokens: settings.output_cap(),
            system: conversation.system.map(|text| [Block::Text { text, cache_control: Some(Ephemeral {}) }]),
            tools: tools.collect(),
            messages: messages(conversation),
            temperature: settings.temperature.map(|temperature| temperature.min(1.0)),
            top_p: settings.top_p,
            thinking: thinking(settings, conversation),
            output_config: effort.map(|effort| json!({"effort": if effort == "minimal" { "low" } else { effort }})),
        };
        endpoint::with_json(head(model.provider, "/v1/messages")?, &body)
    }

    fn reply(&self, body: &Value) -> Result<Reply, Failure> {
        let blocks = body["content"].as_array().ok_or_else(|| missing("content"))?;
        let finish = match text(&body["stop_reason"]) {
            "end_turn" | "tool_use" | "stop_sequence" | "" => Finish::Done,
            "max_tokens" | "model_context_window_exceeded" => Finish::CutOff,
            "refusal" => Finish::Refused,
            reason => return Err(stopped(FailureKind::BadGeneration, reason)),
        };
        let of_type = |kind| blocks.iter().filter(move |block| block["type"] == kind);
        Ok(Reply {
            text: of_type("text").map(|block| text(&block["text"])).collect(),
            calls: of_type("tool_use").map(|call| WireCall::new(&call["id"], &call["name"], &call["input"])).collect(),
            finish,
            state: blocks.iter().filter_map(replayable_block).collect(),
        })
    }

    fn tokens(&self, body: &Value) -> Option<Tokens> {
        let usage = body.get("usage")?;
        let cached_input = count(&usage["cache_read_input_tokens"]);
        let cache_write = count(&usage["cache_creation_input_tokens"]);
        Some(Tokens {
            input: count(&usage["input_tokens"]).saturating_add(cached_input).saturating_add(cache_write),
            cached_input,
            cache_write,
            output: count(&usage["output_tokens"]),
            reasoning: count(&usage["output_tokens_details"]["thinking_tokens"]),
        })
    }
}

fn replayable_block(block: &Value) -> Option<Value> {
    let mut copy = replayable(block);
    match block["type"].as_str()? {
        // A blank text block is refused, even one that the model wrote.
        "text" if unless_blank(text(&block["text"])).is_none() => return None,
        "tool_use" => copy["input"] = replayable_arguments(&block["input"]),
        _ => {}
    }
    Some(copy)
}

fn thinking(settings: &Settings, conversation: &Conversation) -> Option<Value> {
    match (settings.thinking_budget, settings.reasoning_effort) {
        (Some(ThinkingBudget::Tokens(0)), _) | (None, Some("none")) => Some(json!({"type": "disabled"})),
        (Some(ThinkingBudget::Auto), _) => Some(json!({"type": "adaptive"})),
        (Some(ThinkingBudget::Tokens(tokens)), _) => {
            // With a budget, a tool loop must have begun with Claude's own thinking.
            let mut steps = conversation.steps_of_this_turn();
            let own_loop = steps.all(|step| step.calls.is_empty() || step.verbatim().is_some());
            let budget = tokens.max(MIN_THINKING_TOKENS);
            (own_loop && budget < settings.output_cap()).then(|| json!({"type": "enabled", "budget_tokens": budget}))
        }
        (None, _) => None,
    }
}

/// Caches up to the end of the finished turns, for the next turn, and up to the very end, for the next step.
fn messages<'a>(conversation: &'a Conversation) -> Vec<Message<'a>> {
    let mut messages = Vec::with_capacity(conversation.entries.len());
    for (entry, written) in conversation.entries.iter().zip(1..) {
        match entry {
            Entry::User { text, image } => {
                let image = image.map(|data| {
                    let source = Base64 { media_type: data.media_type, data };
                    if data.is_pdf() { Block::Document { source } } else { Block::Image { source } }
                });
                let content = image.into_iter().chain([Block::Text { text, cache_control: None }]).collect();
                messages.push(Message { role: "user", content });
            }
            Entry::Step(step) => add_step(&mut messages, step),
        }
        if (written == conversation.settled || written == conversation.entries.len())
            && let Some(Block::Text { cache_control, .. } | Block::ToolResult { cache_control, .. }) =
                messages.last_mut().and_then(|message| message.content.last_mut())
        {
            *cache_control = Some(Ephemeral {});
        }
    }
    messages
}

fn add_step<'a>(messages: &mut Vec<Message<'a>>, step: &'a Step) {
    let content = match step.verbatim() {
        Some(blocks) => blocks.into_iter().map(Block::Verbatim).collect(),
        None => {
            let text = step.text.map(|text| Block::Text { text, cache_control: None });
            let calls = step.calls.iter();
            let calls = calls.map(|call| Block::ToolUse { id: &call.id, name: &call.name, input: call.arguments });
            text.into_iter().chain(calls).collect()
        }
    };
    messages.push(Message { role: "assistant", content });
    if !step.calls.is_empty() {
        let results = step.calls.iter().map(|call| Block::ToolResult {
            tool_use_id: &call.id,
            content: &call.result,
            is_error: call.failed,
            cache_control: None,
        });
        messages.push(Message { role: "user", content: results.collect() });
    }
}

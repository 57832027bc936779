use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::quirks::Quirks;
use crate::conversation::{Conversation, DataUrl, Entry, Media, Step};
use crate::schema::Parameters;
use crate::vendors::gemini::UNSIGNED;
use crate::{Model, names};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<bool>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    parameters: Parameters<'a>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System { content: Content<'a> },
    User { content: Content<'a> },
    Assistant(Assistant<'a>),
    Tool { tool_call_id: &'a str, content: &'a str },
}

#[derive(Default, Serialize)]
struct Assistant<'a> {
    content: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_details: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolCall<'a> {
    id: &'a str,
    function: Called<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Value>,
}

#[derive(Serialize)]
struct Called<'a> {
    name: &'a str,
    arguments: &'a str,
}

/// A plain string wherever it can be, since not every server takes parts.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text {
        text: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<Value>,
    },
    ImageUrl {
        image_url: ImageUrl<'a>,
    },
    File {
        file: File<'a>,
    },
}

#[derive(Serialize)]
struct File<'a> {
    filename: &'a str,
    file_data: DataUrl<'a>,
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: DataUrl<'a>,
}

/// What `reply::state` kept.
#[derive(Default, Deserialize)]
struct Echo<'a> {
    reasoning_content: Option<String>,
    #[serde(borrow)]
    reasoning_details: Option<&'a RawValue>,
    #[serde(borrow)]
    extra_content: Option<&'a RawValue>,
    #[serde(default)]
    extra_content_by_call: Vec<Option<Value>>,
}

pub(super) fn body<'a>(model: &Model<'a>, conversation: &'a Conversation, quirks: &Quirks) -> Body<'a> {
    let tools = conversation.tools.iter().map(|tool| Tool {
        function: Function {
            name: names::wire_name(tool.slug),
            description: tool.description,
            parameters: Parameters(tool.parameters, quirks.schemas),
        },
    });
    let settings = &model.settings;
    Body {
        model: model.name,
        messages: messages(conversation, quirks),
        tools: tools.collect(),
        max_tokens: (!quirks.max_completion_tokens).then_some(settings.output_cap()),
        max_completion_tokens: quirks.max_completion_tokens.then_some(settings.output_cap()),
        temperature: settings.temperature,
        top_p: settings.top_p,
        reasoning_effort: settings.reasoning_effort,
        store: quirks.store.then_some(false),
    }
}

fn messages<'a>(conversation: &'a Conversation, quirks: &Quirks) -> Vec<Message<'a>> {
    let mut messages = Vec::with_capacity(conversation.entries.len() + 1);
    messages.extend(conversation.system.map(|text| Message::System {
        content: if quirks.cache_control {
            Content::Parts(vec![Part::Text { text: text.into(), cache_control: Some(json!({"type": "ephemeral"})) }])
        } else {
            Content::Plain(text.into())
        },
    }));
    for entry in &conversation.entries {
        match (entry, messages.last_mut()) {
            (Entry::User { text, image }, Some(Message::User { content })) if quirks.alternating_roles => {
                content.append(text, *image);
            }
            (Entry::User { text, image }, last) => {
                if quirks.alternating_roles && matches!(last, Some(Message::Tool { .. })) {
                    // Words here could be read as a claim about the results.
                    messages.push(Message::Assistant(Assistant { content: Some("…"), ..Assistant::default() }));
                }
                let mut content = Content::Plain(Cow::Borrowed(text));
                content.attach(*image);
                messages.push(Message::User { content });
            }
            (Entry::Step(step), _) => {
                messages.push(Message::Assistant(assistant(step, quirks)));
                let results = step.calls.iter();
                messages.extend(results.map(|call| Message::Tool { tool_call_id: &call.id, content: &call.result }));
            }
        }
    }
    messages
}

fn assistant<'a>(step: &'a Step, quirks: &Quirks) -> Assistant<'a> {
    let mut echo: Echo = step.state().unwrap_or_default();
    let signed = echo.extra_content.is_some() || echo.extra_content_by_call.iter().any(Option::is_some);
    if quirks.thought_signature && !signed {
        echo.extra_content_by_call = vec![Some(json!({"google": {"thought_signature": UNSIGNED}}))];
    }
    let mut extras = echo.extra_content_by_call.into_iter();
    let calls = step.calls.iter().map(|call| ToolCall {
        id: &call.id,
        function: Called { name: &call.name, arguments: call.arguments.text() },
        extra_content: extras.next().flatten(),
    });
    Assistant {
        content: step.text,
        tool_calls: calls.collect(),
        reasoning_content: echo.reasoning_content.or_else(|| quirks.reasoning_content.then(String::new)),
        reasoning_details: echo.reasoning_details,
        extra_content: echo.extra_content,
    }
}

impl<'a> Content<'a> {
    fn append(&mut self, more: &'a str, image: Option<Media<'a>>) {
        match self {
            Self::Plain(text) => text.to_mut().extend(["\n\n", more]),
            Self::Parts(parts) => parts.push(Part::Text { text: more.into(), cache_control: None }),
        }
        self.attach(image);
    }

    fn attach(&mut self, image: Option<Media<'a>>) {
        let Some(image) = image else { return };
        let image = if image.is_pdf() {
            Part::File { file: File { filename: Media::PDF_NAME, file_data: DataUrl(image) } }
        } else {
            Part::ImageUrl { image_url: ImageUrl { url: DataUrl(image) } }
        };
        match self {
            Self::Plain(text) => {
                *self = Self::Parts(vec![Part::Text { text: std::mem::take(text), cache_control: None }, image]);
            }
            Self::Parts(parts) => parts.push(image),
        }
    }
}

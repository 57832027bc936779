//! The part of reading a reply that is the same for every vendor.
//!
//! Replies are small, and any field may be absent, null or new, so adapters read them as plain JSON values.

use recado_types::Named;
use recado_types::common::Tokens;
use recado_types::history::{AgentMessage, ToolCall, VendorState};
use serde_json::{Map, Value};

use crate::conversation::Saved;
use crate::{Answer, Failure, FailureKind, Finish, Model, ToolSpec, failure, leaks, names, vendors};

/// What an adapter found in a successful response.
pub(crate) struct Reply {
    pub text: String,
    pub calls: Vec<WireCall>,
    pub finish: Finish,
    /// Given back by `Step::state` while the turn lasts. Null if there is nothing to keep.
    pub state: Value,
}

pub(crate) struct WireCall {
    id: String,
    name: String,
    arguments: String,
}

impl Reply {
    pub fn refusal(text: &str) -> Self {
        Self { text: text.to_owned(), calls: Vec::new(), finish: Finish::Refused, state: Value::Null }
    }
}

impl WireCall {
    /// `arguments` may be JSON in a string or the object itself. Absent or empty, they mean `{}`.
    pub fn new(id: &Value, name: &Value, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::Null => "{}".to_owned(),
            Value::String(written) if matches!(written.trim(), "" | "null") => "{}".to_owned(),
            Value::String(written) if serde_json::from_str::<Map<_, _>>(written).is_ok() => written.clone(),
            Value::String(written) => recado_json::loose::object(written)
                .map_or_else(|| written.clone(), |fields| Value::from(fields).to_string()),
            object => object.to_string(),
        };
        Self { id: text(id).to_owned(), name: text(name).to_owned(), arguments }
    }
}

pub(crate) fn read(
    model: &Model,
    tools: &[ToolSpec],
    response: &http::Response<Vec<u8>>,
    now_ms: Option<i64>,
) -> Result<Answer, Failure> {
    let vendor = vendors::of(model.kind());
    let body = json(response);
    let tokens = vendor.tokens(&body).filter(|tokens| *tokens != Tokens::NONE);
    let reply = if !is_error(response, &body) {
        let at_cap = || tokens.is_some_and(|tokens| tokens.output == model.output_cap());
        let reply = vendor.reply(&body).map_err(|failure| failure.explained_by(response, &body, now_ms));
        reply.map(|reply| match reply.finish {
            Finish::Done if vendor.hides_cut_offs() && at_cap() => Reply { finish: Finish::CutOff, ..reply },
            _ => reply,
        })
    } else if is_filtered_prompt(&body) {
        let message = message(model, tools, Reply::refusal(""));
        return Ok(Answer { message, finish: Finish::Refused, tokens: Some(Tokens::NONE) });
    } else {
        Err(Failure::of_response(response, &body, now_ms))
    };
    match reply.and_then(with_named_calls).and_then(|reply| without_leaks(reply, tools)) {
        Ok(reply) => Ok(Answer { finish: reply.finish, message: message(model, tools, reply), tokens }),
        Err(failure) => Err(Failure { tokens, ..failure }.masked(&model.provider.api_key)),
    }
}

pub(crate) fn json(response: &http::Response<Vec<u8>>) -> Value {
    recado_json::parse(response.body()).unwrap_or_default()
}

pub(crate) fn is_error(response: &http::Response<Vec<u8>>, body: &Value) -> bool {
    !response.status().is_success() || !body["error"].is_null()
}

/// Azure answers 400 where other vendors answer with a refusal.
fn is_filtered_prompt(body: &Value) -> bool {
    failure::error_in(body)["code"] == "content_filter"
}

fn with_named_calls(reply: Reply) -> Result<Reply, Failure> {
    if reply.finish == Finish::Done && reply.calls.iter().any(|call| call.name.is_empty()) {
        return Err(Failure::new(FailureKind::BadGeneration, "the model called a tool without naming it"));
    }
    Ok(reply)
}

/// Leaves only text that a customer may see.
fn without_leaks(mut reply: Reply, tools: &[ToolSpec]) -> Result<Reply, Failure> {
    let visible = leaks::without_reasoning(&reply.text);
    let holds_call = !tools.is_empty() && leaks::holds_call(&visible, tools);
    if holds_call && reply.finish == Finish::Done && reply.calls.is_empty() {
        return Err(Failure::new(FailureKind::BadGeneration, "the model wrote a tool call as text"));
    }
    reply.text = if holds_call { String::new() } else { leaks::without_special_tokens(&visible) };
    Ok(reply)
}

fn message(model: &Model, tools: &[ToolSpec], reply: Reply) -> AgentMessage {
    let text = reply.text.trim().to_owned();
    if reply.finish != Finish::Done {
        return AgentMessage { text, calls: Vec::new(), vendor_state: None };
    }
    let (ids, calls): (Vec<_>, Vec<_>) = (reply.calls.into_iter())
        .map(|WireCall { id, name, arguments }| {
            (id, ToolCall { id: String::new(), tool: names::slug_of(&name, tools).to_owned(), arguments })
        })
        .unzip();
    let worth_keeping = !reply.state.is_null() || !ids.is_empty();
    let saved = worth_keeping.then(|| Saved { kind: model.kind().name(), ids, data: reply.state });
    let vendor_state = saved.and_then(|saved| serde_json::to_string(&saved).ok()).map(|raw| VendorState {
        provider: model.provider.name.clone(),
        model: model.name.to_owned(),
        raw,
    });
    AgentMessage { text, calls, vendor_state }
}

/// A copy of a call or other item that its vendor will take back: no nulls, and no id or name that it would refuse.
pub(crate) fn replayable(item: &Value) -> Value {
    let is_usable = |field: &str, value: &Value| if field == "id" { !text(value).is_empty() } else { !value.is_null() };
    let fields = item.as_object().into_iter().flatten().filter(|(field, value)| is_usable(field, value));
    let fields = fields.map(|(field, value)| match (field.as_str(), value) {
        ("name", Value::String(name)) if !names::is_legal(name) => (field.clone(), names::wire_name(name).into()),
        _ => (field.clone(), value.clone()),
    });
    Value::Object(fields.collect())
}

/// A call's arguments as its vendor will take them back: the object that the tool got, or else `{}`.
pub(crate) fn replayable_arguments(written: &Value) -> Value {
    let parsed = written
        .as_str()
        .map_or_else(|| Some(written.clone()), |text| recado_json::loose::object(text).map(Value::from));
    parsed.filter(Value::is_object).unwrap_or_else(|| Value::Object(Map::new()))
}

/// A 200 with no reply in it, which gateways send when their upstream fails.
pub(crate) fn missing(field: &str) -> Failure {
    let message = format!("the answer has no `{field}`; if this lasts, check the provider's base_url and kind");
    Failure::new(FailureKind::Outage, message)
}

pub(crate) fn stopped(kind: FailureKind, reason: &str) -> Failure {
    Failure::new(kind, format!("the model stopped with `{reason}`"))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Zero if absent. The cast saturates.
pub(crate) fn count(value: &Value) -> u32 {
    value.as_f64().map_or(0, |count| count as u32)
}

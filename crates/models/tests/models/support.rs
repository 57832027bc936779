use std::path::{Path, PathBuf};

use recado_models::{Answer, Failure, Model, Request, Settings};
use recado_types::history::{AgentMessage, CustomerMessage, Message, ToolCall, ToolResult};
use recado_types::plan::{Provider, ProviderKind};
use serde_json::{Value, json};

pub const KEY: &str = "sk-proj-Zq81mTfA0c77LwXb29Hd";
/// 2027-01-15 08:00:00 UTC.
pub const NOW_MS: i64 = 1_800_000_000_000;
pub const EMPTY: Request = Request { system: "", tools: &[], history: &[], turn: &[], images: &[], cache_key: "" };

/// At its vendor's own address by default, except that Chat Completions is spoken only elsewhere.
pub fn provider(kind: ProviderKind, base_url: &str) -> Provider {
    let base_url =
        if kind == ProviderKind::Openai && base_url.is_empty() { "https://llm.example/v1" } else { base_url };
    let (name, prices) = ("vendor".into(), "{}".into());
    Provider { name, kind, base_url: base_url.into(), api_key: KEY.into(), prices, platform_managed: false }
}

pub fn model<'a>(provider: &'a Provider, name: &'a str) -> Model<'a> {
    Model { provider, name, settings: Settings::default() }
}

pub fn sent(model: &Model, request: &Request) -> Value {
    serde_json::from_slice(model.request(request).unwrap().body()).unwrap()
}

pub fn response(status: u16, body: &Value) -> http::Response<Vec<u8>> {
    http::Response::builder().status(status).body(body.to_string().into_bytes()).unwrap()
}

pub fn read(kind: ProviderKind, status: u16, body: &Value) -> Result<Answer, Failure> {
    model(&provider(kind, ""), "m").answer(&EMPTY, &response(status, body), NOW_MS)
}

pub fn customer(text: &str) -> Message {
    Message::Customer(CustomerMessage { text: text.into(), image_id: None })
}

pub fn picture(text: &str, id: &str) -> Message {
    Message::Customer(CustomerMessage { text: text.into(), image_id: Some(id.into()) })
}

/// Each call is an id, a slug and arguments.
pub fn agent(text: &str, calls: &[(&str, &str, &str)]) -> Message {
    let calls =
        calls.iter().map(|&(id, tool, args)| ToolCall { id: id.into(), tool: tool.into(), arguments: args.into() });
    Message::Agent(AgentMessage { text: text.into(), calls: calls.collect(), vendor_state: None })
}

pub fn result(call_id: &str, content: &str, failed: bool) -> Message {
    Message::Tool(ToolResult { call_id: call_id.into(), tool: String::new(), content: content.into(), failed })
}

/// Does what the agent does with a reply: gives its calls ids and results, and passes it through storage.
pub fn append(turn: &mut Vec<Message>, mut message: AgentMessage) {
    let mut results = Vec::new();
    for (position, call) in message.calls.iter_mut().enumerate() {
        assert_eq!(call.id, "");
        call.id = format!("own{:03}{position:03}", turn.len());
        results.push(result(&call.id, &json!({"result_of": position}).to_string(), false));
    }
    turn.push(Message::Agent(serde_json::from_str(&serde_json::to_string(&message).unwrap()).unwrap()));
    turn.extend(results);
}

/// A reply that thinks, with the signature `c2lnbmVk`, and then calls a tool.
pub fn signed_call(kind: ProviderKind, id: &str, name: &str) -> Value {
    let arguments = json!({"day": "martes"});
    match kind {
        ProviderKind::Openai => json!({"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [{
            "id": id, "function": {"name": name, "arguments": arguments.to_string()},
            "extra_content": {"google": {"thought_signature": "c2lnbmVk"}},
        }]}}]}),
        ProviderKind::OpenaiResponses => json!({"status": "completed", "output": [
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2lnbmVk", "status": null},
            {"type": "function_call", "id": "fc_1", "call_id": id, "name": name, "arguments": arguments.to_string()},
        ]}),
        ProviderKind::Anthropic => json!({"stop_reason": "tool_use", "content": [
            {"type": "text", "text": "\n\n"},
            {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"},
            {"type": "tool_use", "id": id, "name": name, "input": arguments},
        ]}),
        ProviderKind::Gemini => json!({"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [
            {"functionCall": {"id": id, "name": name, "args": arguments}, "thoughtSignature": "c2lnbmVk"},
        ]}}]}),
    }
}

/// Every value under this key, at any depth, in order.
pub fn all<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| all(item, key)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, field)| if name == key { vec![field] } else { all(field, key) }).collect()
        }
        _ => Vec::new(),
    }
}

pub fn repo_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Skips aloud when something that must be installed is absent, and fails in CI.
pub fn present(path: PathBuf) -> Option<PathBuf> {
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
        recado_outside_data::skip(&format!("{} is missing", path.display()));
    }
    path.exists().then_some(path)
}

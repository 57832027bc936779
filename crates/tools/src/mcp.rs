//! The Model Context Protocol over Streamable HTTP: its messages, and what its replies come to.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::template::text_of;

pub const STATELESS_REVISION: &str = "2026-07-28";
/// Newest first. A server that answers with the oldest has the same messages, if it speaks this transport at all.
const HANDSHAKE_REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const SESSION_HEADER: &str = "mcp-session-id";
const REQUEST_TIMED_OUT: i64 = -32001;

/// `request.mcp` in a declaration.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Target {
    pub tool: String,
    #[serde(default)]
    pub read_only: bool,
    /// The server needs no handshake.
    #[serde(default)]
    pub stateless: bool,
    /// For each `Mcp-Param-NAME`, the JSON pointer of the argument that it repeats.
    #[serde(default)]
    pub param_headers: BTreeMap<String, String>,
}

/// What to ask of a server.
#[derive(Debug, Clone)]
pub enum Job {
    Call { target: Target, arguments: Value },
    List,
}

#[derive(Debug, Clone)]
pub enum Session {
    Stateless,
    Opening,
    Open { revision: &'static str, id: Option<HeaderValue> },
}

/// The server's answer to one request.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Result(Value),
    Error(Value),
}

impl Session {
    pub fn initialize_params() -> Value {
        json!({ "protocolVersion": HANDSHAKE_REVISIONS[0], "capabilities": {}, "clientInfo": client_info() })
    }

    /// `None` if the server chose a revision that is not known here.
    pub fn opened(result: &Value, headers: &HeaderMap) -> Option<Self> {
        let revision = HANDSHAKE_REVISIONS.into_iter().find(|known| result["protocolVersion"] == *known)?;
        Some(Self::Open { revision, id: headers.get(SESSION_HEADER).cloned() })
    }

    pub fn has_id(&self) -> bool {
        matches!(self, Self::Open { id: Some(_), .. })
    }

    /// `base` gives the address and the credentials. A message with no `id` is a notification.
    pub fn message(&self, base: &Request<Vec<u8>>, id: Option<u64>, method: &str, params: Value) -> Request<Vec<u8>> {
        let mut request = self.addressed(base, Method::POST);
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        if let Some(id) = id {
            message["id"] = id.into();
        }
        if let (Self::Stateless, Some(params)) = (self, message["params"].as_object_mut()) {
            let meta = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS_REVISION,
                "io.modelcontextprotocol/clientInfo": client_info(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            params.insert("_meta".into(), meta);
            repeat(&mut request, "mcp-method", method);
        }
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        *request.body_mut() = message.to_string().into_bytes();
        request
    }

    pub fn call(&self, base: &Request<Vec<u8>>, id: u64, target: &Target, arguments: &Value) -> Request<Vec<u8>> {
        let params = json!({ "name": target.tool, "arguments": arguments });
        let mut request = self.message(base, Some(id), "tools/call", params);
        if matches!(self, Self::Stateless) {
            repeat(&mut request, "mcp-name", &target.tool);
            for (name, pointer) in &target.param_headers {
                if let Some(value) = arguments.pointer(pointer).filter(|value| !value.is_null()) {
                    repeat(&mut request, &format!("mcp-param-{name}"), &text_of(value));
                }
            }
        }
        request
    }

    /// Asks for the rest of a stream that was closed after this event. `stream` holds its headers.
    pub fn resumption(&self, base: &Request<Vec<u8>>, stream: &HeaderMap, event: &str) -> Option<Request<Vec<u8>>> {
        let mut request = self.following(base, stream, Method::GET)?;
        request.headers_mut().insert("last-event-id", HeaderValue::from_bytes(event.as_bytes()).ok()?);
        Some(request)
    }

    /// The answer to a request of the server's own, which may wait for it. Recado offers nothing but `ping`.
    pub fn answer(&self, base: &Request<Vec<u8>>, stream: &HeaderMap, message: &str) -> Option<Request<Vec<u8>>> {
        let message = recado_json::parse(message.as_bytes()).ok()?;
        let id = message.get("id").filter(|id| id.is_string() || id.is_number())?;
        let answer = match message["method"].as_str()? {
            "ping" => json!({ "jsonrpc": "2.0", "id": id, "result": {} }),
            _ => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "Method not found" } }),
        };
        let mut request = self.following(base, stream, Method::POST)?;
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        *request.body_mut() = answer.to_string().into_bytes();
        Some(request)
    }

    /// The stateless revision has neither. While the session opens, only the stream's headers have its id.
    fn following(&self, base: &Request<Vec<u8>>, stream: &HeaderMap, method: Method) -> Option<Request<Vec<u8>>> {
        let mut request = (!matches!(self, Self::Stateless)).then(|| self.addressed(base, method))?;
        if let (Self::Opening, Some(id)) = (self, stream.get(SESSION_HEADER)) {
            request.headers_mut().insert(SESSION_HEADER, id.clone());
        }
        Some(request)
    }

    /// `None` if the server keeps nothing that could be ended.
    pub fn ending(&self, base: &Request<Vec<u8>>) -> Option<Request<Vec<u8>>> {
        self.has_id().then(|| self.addressed(base, Method::DELETE))
    }

    fn addressed(&self, base: &Request<Vec<u8>>, method: Method) -> Request<Vec<u8>> {
        let mut request = Request::new(Vec::new());
        (*request.method_mut(), *request.uri_mut()) = (method, base.uri().clone());
        let headers = request.headers_mut();
        headers.clone_from(base.headers());
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let (revision, id) = match self {
            Self::Opening => return request,
            Self::Stateless => (STATELESS_REVISION, None),
            Self::Open { revision, id } => (*revision, id.clone()),
        };
        headers.insert("mcp-protocol-version", HeaderValue::from_static(revision));
        headers.extend(id.map(|id| (HeaderName::from_static(SESSION_HEADER), id)));
        request
    }
}

fn client_info() -> Value {
    json!({ "name": "Recado", "version": env!("CARGO_PKG_VERSION") })
}

/// Repeats a value of the body as a header, for the server's gateways.
fn repeat(request: &mut Request<Vec<u8>>, name: &str, value: &str) {
    let is_plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && value.trim() == value
        && !(value.starts_with("=?base64?") && value.ends_with("?="));
    let text = if is_plain { value.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(value)) };
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(text)) {
        request.headers_mut().insert(name, value);
    }
}

impl Reply {
    /// `None` for anything but the response to `id`: a notification, a request of the server's own, or no JSON-RPC.
    pub fn read(message: &[u8], id: u64) -> Option<Self> {
        let Value::Object(mut message) = recado_json::parse(message).ok()? else { return None };
        message.get("jsonrpc")?;
        let answered = message.swap_remove("id").unwrap_or_default();
        match (message.swap_remove("result"), message.swap_remove("error")) {
            // A server that could not read the request does not know its id.
            (_, Some(error @ Value::Object(_))) if answered == id || answered.is_null() => Some(Self::Error(error)),
            (Some(result @ Value::Object(_)), _) if answered == id => Some(Self::Result(result)),
            _ => None,
        }
    }

    /// Whether it names the stateless revision among those that the server speaks.
    pub fn offers_stateless(&self) -> bool {
        let revisions = match self {
            Self::Result(result) => &result["supportedVersions"],
            Self::Error(error) => &error["data"]["supported"],
        };
        revisions.as_array().is_some_and(|revisions| revisions.iter().any(|known| known == STATELESS_REVISION))
    }

    /// The status and body with which an ordinary endpoint would have answered this call. `None` leaves it open whether
    /// the tool ran.
    pub fn into_answer(self) -> Option<(u16, Value)> {
        let declined = |error: &str| Some((200, json!({ "success": false, "error": error })));
        let result = match self {
            Self::Result(result) => result,
            Self::Error(error) => {
                let status = match error["code"].as_i64() {
                    Some(-32700 | -32602..=-32600 | -32022..=-32020) => 400,
                    Some(REQUEST_TIMED_OUT) => 504,
                    _ => 500,
                };
                return Some((status, json!({ "error": error["message"] })));
            }
        };
        match result["resultType"].as_str() {
            None | Some("complete") => {}
            Some("input_required") => return declined("The tool asked for more input, which cannot be given here."),
            Some(_) => return None,
        }
        let (content, structured) = (result["content"].as_array(), &result["structuredContent"]);
        let text = content.into_iter().flatten().map(text_of_block).collect::<Vec<_>>().join("\n");
        // The Python SDK wraps a plain text or a list like this.
        let wrapped = structured.as_object().filter(|all| all.len() == 1).and_then(|all| all.get("result"));
        let only_wraps = wrapped.is_some_and(|wrapped| *wrapped == text);
        match () {
            () if result["isError"] == true && !structured.is_null() && !only_wraps => {
                declined(format!("{} {structured}", words_beside(structured, wrapped, content)).trim_start())
            }
            () if result["isError"] == true && !text.is_empty() => declined(&text),
            () if result["isError"] == true => declined("The tool reported an error."),
            () if !structured.is_null() && !only_wraps => {
                Some((200, with_words(structured.clone(), words_beside(structured, wrapped, content))))
            }
            () if content.is_none() => None,
            () => match recado_json::parse(text.as_bytes()) {
                Ok(json @ (Value::Object(_) | Value::Array(_))) => Some((200, json)),
                _ if text.is_empty() => Some((200, json!({}))),
                _ => Some((200, json!({ "success": true, "text": text }))),
            },
        }
    }
}

/// The text blocks that do not just repeat the structured content, as the protocol asks servers to.
fn words_beside(structured: &Value, wrapped: Option<&Value>, content: Option<&Vec<Value>>) -> String {
    let texts = content.into_iter().flatten().map(text_of_block).enumerate();
    let is_new = |(at, text): &(usize, &str)| {
        let json = recado_json::parse(text.as_bytes()).ok();
        let repeated = [Some(structured), wrapped, wrapped.and_then(|list| list.get(at))];
        !repeated.into_iter().flatten().any(|known| known == text || Some(known) == json.as_ref())
    };
    texts.filter(is_new).map(|(_, text)| text).collect::<Vec<_>>().join("\n")
}

fn with_words(structured: Value, words: String) -> Value {
    match structured {
        _ if words.trim().is_empty() => structured,
        Value::Object(mut fields) if !fields.contains_key("text") => {
            fields.insert("text".into(), words.into());
            fields.into()
        }
        Value::Object(mut fields) => {
            fields.entry("content_text").or_insert(words.into());
            fields.into()
        }
        other => json!({ "result": other, "text": words }),
    }
}

fn text_of_block(block: &Value) -> &str {
    let text = [&block["text"], &block["resource"]["text"], &block["uri"]].into_iter().find_map(Value::as_str);
    text.unwrap_or("[A file, which cannot be shown.]")
}

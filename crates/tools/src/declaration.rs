//! The five blocks that every format lowers to.

use std::collections::BTreeMap;
use std::time::Duration;

use http::Method;
use recado_config::reading;
use recado_types::common::FieldError;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::approval::Approval;
use crate::confirms::Confirms;
use crate::request::style::Style;
use crate::screen::{Owner, Require};
use crate::{mcp, template};

const CONNECTION_PREFIX: &str = "con_";
const DEFAULT_TIMEOUT_MS: u64 = 10_000;
pub const MAX_TIMEOUT_MS: u64 = 30_000;

#[derive(Debug, Clone)]
pub struct Declaration {
    pub(crate) input: Value,
    pub(crate) sources: Vec<Source>,
    pub(crate) response: Response,
    pub(crate) errors: BTreeMap<String, String>,
    pub(crate) behavior: Behavior,
}

#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub key: String,
    /// Where the declaration has it: `request`, or `sources.KEY`.
    pub field: String,
    pub method: Method,
    pub request: Request,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Blocks {
    input: Option<Map<String, Value>>,
    request: Option<Value>,
    sources: Option<Value>,
    response: Option<Response>,
    errors: Option<BTreeMap<String, String>>,
    behavior: Option<Behavior>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct Request {
    method: Option<String>,
    pub url: String,
    pub connection_id: Option<String>,
    pub headers: Option<Map<String, Value>>,
    pub query: Option<Map<String, Value>>,
    pub cookies: Option<Map<String, Value>>,
    pub body: Option<Value>,
    pub encoding: Option<Encoding>,
    /// By argument.
    #[serde(default)]
    pub styles: BTreeMap<String, Style>,
    pub send_token: Option<bool>,
    /// Makes `body` the arguments of an MCP server's tool.
    pub mcp: Option<mcp::Target>,
    /// Makes `body` the fields of an action on a calendar.
    pub caldav: Option<recado_caldav::Action>,
    pub owner: Option<Owner>,
    pub require: Option<Require>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Encoding {
    Json,
    Form,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(crate) struct Response {
    pub pick: Option<Vec<String>>,
    pub limit: Option<u32>,
    pub remember: BTreeMap<String, String>,
    pub success_when: Option<SuccessWhen>,
    pub local_times: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(crate) struct SuccessWhen {
    pub path: String,
    /// Without it, any value will do.
    #[serde(rename = "in")]
    pub among: Option<Vec<Value>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(crate) struct Behavior {
    pub timeout_ms: Option<u64>,
    pub idempotent: bool,
    pub repeatable: bool,
    pub approval: Option<Approval>,
    pub confirms: Option<Confirms>,
    pub starts_at: Option<StartsAt>,
    pub announce: Option<String>,
    pub terminates_thread: bool,
    pub restrict: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "an argument or a path in the result, or a list of two: the day's and the time's")]
pub(crate) enum StartsAt {
    Whole(String),
    DayAndTime([String; 2]),
}

impl Declaration {
    /// Reads a declaration that was checked when it was saved.
    pub fn read(document: &str) -> Result<Self, String> {
        let document = serde_json::from_str(document).map_err(|error| error.to_string())?;
        Self::from_value(&document).map_err(|errors| {
            errors.iter().map(|error| format!("{}: {}", error.field, error.message)).collect::<Vec<_>>().join("; ")
        })
    }

    pub(crate) fn from_value(document: &Value) -> Result<Self, Vec<FieldError>> {
        let blocks: Blocks = reading::read("", document)?;
        let sources = match (&blocks.request, &blocks.sources) {
            (Some(Value::Object(request)), None) if request.len() == 1 && request.contains_key("sources") => {
                Source::read_all("request.sources", request.get("sources"))?
            }
            (Some(request), None) => vec![Source::read("", "request".into(), request)?],
            (None, Some(sources)) => Source::read_all("sources", Some(sources))?,
            (None, None) => return Err(fault("request", "is required")),
            (Some(_), Some(_)) => return Err(fault("sources", "stands in place of request: give only one")),
        };
        let mut input = blocks.input.unwrap_or_default();
        input.entry("type").or_insert("object".into());
        input.entry("properties").or_insert(Map::new().into());
        Ok(Self {
            input: input.into(),
            sources,
            response: blocks.response.unwrap_or_default(),
            errors: blocks.errors.unwrap_or_default(),
            behavior: blocks.behavior.unwrap_or_default(),
        })
    }

    /// The JSON Schema that the model fills.
    pub fn parameters(&self) -> &Value {
        &self.input
    }

    /// For a caller other than the model, whose arguments `{{args}}` must carry though the tool does not declare them.
    pub fn declare(&mut self, name: &str) {
        if let Some(Value::Object(properties)) = self.input.get_mut("properties") {
            properties.entry(name).or_insert(Map::new().into());
        }
    }

    /// Whether there are several sources, so that each result sits under its key.
    pub fn is_keyed(&self) -> bool {
        self.sources.len() > 1
    }

    /// Whether any request carries the agent's tool token.
    pub fn sends_token(&self) -> bool {
        self.sources.iter().any(|source| source.request.send_token.unwrap_or(true))
    }

    pub fn is_write(&self) -> bool {
        self.sources.iter().any(|source| self.writes(source))
    }

    /// Whether making the call twice is safe.
    pub fn is_idempotent(&self) -> bool {
        self.behavior.idempotent || !self.is_write()
    }

    /// Whether an equal write is meant to be made again, as when each call adds one more.
    pub fn is_repeatable(&self) -> bool {
        self.behavior.repeatable
    }

    /// Whether it is a search that happens to be a POST.
    pub fn only_looks(&self, slug: &str) -> bool {
        let is_query = |source: &Source| source.is_safe() || source.method == Method::POST;
        self.sources.iter().all(is_query)
            && self.confirms(slug).is_empty()
            && !self.may_need_approval()
            && crate::confirms::slug::only_looks(slug)
    }

    /// Whether it sets a value, so that a later call replaces an earlier one.
    pub fn overwrites(&self, slug: &str) -> bool {
        self.sources.iter().any(|source| matches!(source.method, Method::PUT | Method::PATCH))
            || crate::confirms::slug::sets(slug)
    }

    /// Where a call's arguments or result say when its booking starts. The values are read as one text.
    pub fn starts_at(&self) -> Option<Vec<String>> {
        Some(match self.behavior.starts_at.as_ref()? {
            StartsAt::Whole(path) => vec![path.clone()],
            StartsAt::DayAndTime(paths) => paths.to_vec(),
        })
    }

    pub fn announcement(&self) -> Option<&str> {
        self.behavior.announce.as_deref().filter(|text| !text.trim().is_empty())
    }

    pub fn terminates_thread(&self) -> bool {
        self.behavior.terminates_thread
    }

    /// For the whole call, with all its sources and retries.
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.behavior.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).min(MAX_TIMEOUT_MS))
    }

    /// Some endpoints book by GET. A tool that confirms something or needs approval must not be repeated, whatever its method.
    pub(crate) fn writes(&self, source: &Source) -> bool {
        let confirms = self.behavior.confirms.as_ref().is_some_and(|confirms| !confirms.all().is_empty());
        !source.is_safe() || ((confirms || self.may_need_approval()) && self.sources.iter().all(Source::is_safe))
    }
}

impl Source {
    /// For MCP and CalDAV the method says nothing.
    pub fn is_safe(&self) -> bool {
        match (&self.request.mcp, self.request.caldav) {
            (Some(target), _) => target.read_only,
            (_, Some(action)) => !action.writes(),
            _ => self.method.is_safe(),
        }
    }

    fn read_all(field: &str, sources: Option<&Value>) -> Result<Vec<Self>, Vec<FieldError>> {
        let sources = sources.and_then(Value::as_object).filter(|sources| !sources.is_empty());
        let sources = sources.ok_or_else(|| fault(field, "must be an object with at least one request"))?;
        sources.iter().map(|(key, request)| Self::read(key, format!("{field}.{key}"), request)).collect()
    }

    fn read(key: &str, field: String, request: &Value) -> Result<Self, Vec<FieldError>> {
        let mut request: Request = reading::read(&field, request)?;
        let methods = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let named = request.method.as_deref().unwrap_or(if request.mcp.is_some() || request.caldav.is_some() {
            "POST"
        } else {
            "GET"
        });
        let method = methods
            .into_iter()
            .find(|method| named.eq_ignore_ascii_case(method.as_str()))
            .ok_or_else(|| fault(format!("{field}.method"), "must be GET, HEAD, POST, PUT, PATCH or DELETE"))?;
        request.body = match request.body {
            Some(Value::String(text)) if text.trim().is_empty() => None,
            Some(Value::String(text)) => {
                Some(template::parse_json(&text).map_err(|cause| fault(format!("{field}.body"), cause))?)
            }
            body => body,
        };
        // Under `/api/v1` an id has no prefix.
        if let Some(id) = request.connection_id.as_mut().filter(|id| !id.starts_with(CONNECTION_PREFIX)) {
            id.insert_str(0, CONNECTION_PREFIX);
        }
        request.body.take_if(|body| method.is_safe() && body.as_object().is_some_and(Map::is_empty));
        Ok(Self { key: key.to_owned(), field, method, request })
    }
}

fn fault(field: impl Into<String>, message: impl Into<String>) -> Vec<FieldError> {
    vec![FieldError::new(field, message)]
}

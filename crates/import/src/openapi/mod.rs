//! One tool for each operation of an OpenAPI 3.0 or 3.1 document.

mod body;
mod parameters;
mod request;
mod security;
mod servers;

use recado_types::common::FieldError;
use serde_json::Value;

use self::request::Request;
use crate::document::{self, fields, resolve};
use crate::names::{in_words, join_sentences, legal, shorten};
use crate::plan::{self, Converted, Entry, LESS_DETAIL, MAX_DESCRIPTION_CHARS, MAX_ENTRIES};
use crate::schema::Budget;
use crate::{Import, Options};

const METHODS: [&str; 9] = ["get", "head", "post", "put", "patch", "delete", "options", "trace", "query"];
const MAX_PATH_CHARS: usize = 1000;

struct Operation<'a> {
    root: &'a Value,
    method: &'static str,
    path: &'a str,
    /// What its path's operations share.
    shared: &'a Value,
    own: &'a Value,
}

/// `given` is the document, or its JSON or YAML text.
pub fn import(given: Value, options: &Options) -> Result<Import, FieldError> {
    let fault = |message: String| FieldError::new("openapi", message);
    let root = &read(given).map_err(fault)?;
    let mut entries = Vec::new();
    for (path, shared) in fields(&root["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
        let shown = shorten(path, MAX_PATH_CHARS);
        match resolve(root, shared) {
            Err(reason) => entries.push(Entry { source: shown.clone(), name: shown, item: Err(reason) }),
            Ok(shared) => {
                entries.extend(METHODS.into_iter().filter(|method| shared[method].is_object()).map(|method| {
                    let operation = Operation { root, method, path, shared, own: &shared[method] };
                    let source = format!("{} {shown}", method.to_ascii_uppercase());
                    Entry { source, name: operation.name(), item: Ok(operation) }
                }))
            }
        }
        if entries.len() > MAX_ENTRIES {
            return Err(fault(format!("has more than {MAX_ENTRIES} operations")));
        }
    }
    if entries.is_empty() {
        return Err(fault("has no operations under `paths`".into()));
    }
    let budget = Budget::new();
    plan::run(&entries, options, |operation| operation.as_ref().map_err(String::clone)?.convert(options, &budget))
}

fn read(given: Value) -> Result<Value, String> {
    let root = match given {
        Value::String(text) => document::parse(&text)?,
        object => object,
    };
    // Unquoted in YAML, `3.0` is a number.
    let version = root["openapi"].as_str().or_else(|| Some(root["openapi"].as_number()?.as_str()));
    match version.map(str::trim) {
        Some(version) if version.split('.').next() == Some("3") => Ok(root),
        Some(version) => Err(format!("is OpenAPI {}, and only 3.0 and 3.1 can be imported", shorten(version, 20))),
        None if root.get("swagger").is_some() => Err("is Swagger 2.0: convert it to OpenAPI 3 first".into()),
        None if root.as_str().is_some_and(|text| text.starts_with("http")) => {
            Err("must be the document itself, not its URL".into())
        }
        None => Err("is not an OpenAPI document: it has no `openapi` field".into()),
    }
}

impl Operation<'_> {
    /// Its `operationId`, or else a name like `get_pets_by_id`.
    fn name(&self) -> String {
        let id = shorten(self.own["operationId"].as_str().unwrap_or_default(), MAX_PATH_CHARS);
        if legal(&id, "", 100).contains(|c: char| c.is_ascii_alphanumeric()) {
            return id;
        }
        let path = shorten(self.path, MAX_PATH_CHARS);
        // Only a POST to a plain collection is taken to create something, since the slug decides what a call confirms.
        let creates = self.method == "post" && !path.contains('{') && path.trim_end_matches('/').ends_with('s');
        legal(&format!("{} {}", if creates { "create" } else { self.method }, path.replace('{', " by ")), "", 200)
    }

    fn description(&self) -> String {
        let text = |object: &Value, field, max_chars| shorten(object[field].as_str().unwrap_or_default(), max_chars);
        let told =
            |object| join_sentences(&text(object, "summary", 200), &text(object, "description", MAX_DESCRIPTION_CHARS));
        let own = told(self.own);
        if !own.is_empty() {
            return own;
        }
        let made_up = format!("{} ({} {}).", in_words(&self.name()), self.method.to_ascii_uppercase(), self.path);
        join_sentences(&made_up, &told(self.shared))
    }

    fn is_read(&self) -> bool {
        matches!(self.method, "get" | "head")
    }

    fn convert(&self, options: &Options, budget: &Budget) -> Result<Converted, String> {
        if matches!(self.method, "options" | "trace" | "query") {
            return Err(format!("a tool cannot use the method {}", self.method.to_ascii_uppercase()));
        }
        if self.path.len() > MAX_PATH_CHARS {
            return Err(format!("its path is longer than {MAX_PATH_CHARS} bytes"));
        }
        let server = servers::choose(self, options)?;
        let mut secured = Request::default();
        security::apply(self, &server.base, options, &mut secured)?;
        let (mut request, is_cut) = budget.fit(self.root, |copier| {
            let mut request = secured.clone();
            parameters::apply(self, &server.base, options, copier, &mut request)?;
            body::apply(self, &server.base, options, copier, &mut request)?;
            Ok(request)
        })?;
        request.warnings.extend(server.warning);
        request.warnings.extend(is_cut.then(|| LESS_DETAIL.into()));
        request.warnings.extend((self.own["deprecated"] == true).then(|| "the document calls it deprecated".into()));
        request.path.insert_str(0, &server.url_start);
        Ok(request.finish(self.method, server.base, shorten(&self.description(), MAX_DESCRIPTION_CHARS), options))
    }
}

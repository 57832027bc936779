//! One tool for each operation of an OpenAPI 3.0, OpenAPI 3.1 or Swagger 2.0 document.

mod body;
mod constants;
mod parameters;
mod request;
mod security;
mod servers;
mod swagger;
mod tidy;

use std::collections::HashSet;

use recado_types::common::FieldError;
use serde_json::Value;

use self::request::Request;
use self::tidy::METHODS;
use crate::document::{fields, items, resolve};
use crate::names::{in_words, join_sentences, legal, shorten};
use crate::plan::{self, Converted, Entry, LESS_DETAIL, MAX_DESCRIPTION_CHARS, MAX_ENTRIES};
use crate::remarks::Doubts;
use crate::schema::Budget;
use crate::text::{self, Node};
use crate::{Import, Options};

const VERSION_FIELDS: [&str; 2] = ["openapi", "swagger"];
const MAX_PATH_CHARS: usize = 1000;

struct Operation<'a> {
    root: &'a Value,
    method: &'static str,
    path: &'a str,
    /// Its path's entry, which may be a `$ref` to `shared`.
    item: &'a Value,
    /// What its path's operations share.
    shared: &'a Value,
    own: &'a Value,
}

/// `given` is the document, or its JSON or YAML text.
pub fn import(given: Value, options: &Options) -> Result<Import, FieldError> {
    let fault = |message: String| FieldError::new("openapi", message);
    let mut warnings = Vec::new();
    let root = &read(given, &mut warnings).map_err(fault)?;
    let mut doubts = Doubts::default();
    doubts.heed(root).and_then(|()| doubts.heed(&root["components"])).map_err(fault)?;
    let mut entries = Vec::new();
    for (path, item) in fields(&root["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
        let found = operations(root, path, item);
        if found.is_empty() {
            doubts.add(&format!("the path {} has no method under it", shorten(path, 200)));
            doubts.heed(item).map_err(fault)?;
        }
        entries.extend(found);
        if entries.len() > MAX_ENTRIES {
            return Err(fault(format!("has more than {MAX_ENTRIES} operations")));
        }
    }
    let mut names = HashSet::new();
    for entry in entries.iter().filter(|entry| !names.insert(&entry.name)) {
        doubts.add(&format!("{} has the name {}, as an earlier operation does", entry.source, entry.name));
    }
    warnings.extend(doubts.into_warnings());
    if entries.is_empty() {
        let causes: String = warnings.iter().take(3).map(|warning| format!("; {warning}")).collect();
        return Err(fault(format!("has no operations under `paths`{causes}")));
    }
    let budget = Budget::new();
    let mut import =
        plan::run(&entries, options, |operation| operation.as_ref().map_err(String::clone)?.convert(options, &budget))?;
    import.warnings.splice(..0, warnings);
    Ok(import)
}

fn read(given: Value, warnings: &mut Vec<String>) -> Result<Value, String> {
    let root = match given {
        Value::String(text) => text::parse(&text, &VERSION_FIELDS, warnings)?,
        object => Node::from(object),
    };
    let Some(version) = VERSION_FIELDS.into_iter().find_map(|field| root.get(field)?.spelling()) else {
        return Err(match root.spelling() {
            Some(text) if text.starts_with("http") => "must be the document itself, not its URL".into(),
            _ if root.get("swaggerVersion").is_some() => "is Swagger 1: convert it to 2.0 or OpenAPI 3 first".into(),
            _ => "is not an OpenAPI document: it has no `openapi` or `swagger` field".into(),
        });
    };
    let is_swagger = match version.trim().trim_start_matches(['v', 'V']).split('.').next() {
        Some("2") => true,
        Some("3") => false,
        _ => return Err(format!("is OpenAPI {}, and only 2.0, 3.0 and 3.1 can be imported", shorten(version, 20))),
    };
    let mut root = tidy::document(root)?;
    swagger::upgrade(&mut root, is_swagger);
    Ok(root)
}

/// Also lists, as faults, what stands where an operation would.
fn operations<'a>(root: &'a Value, path: &'a str, item: &'a Value) -> Vec<Entry<Result<Operation<'a>, String>>> {
    let shown = shorten(path, MAX_PATH_CHARS);
    let faulty = |source: String, reason| Entry { name: source.clone(), source, item: Err(reason) };
    let shared = match Doubts::default().heed(item).and_then(|()| resolve(root, item)) {
        Ok(shared) => shared,
        Err(reason) => return vec![faulty(shown, reason)],
    };
    let operation = |method: &'static str| {
        // One that stands beside a `$ref` counts as well.
        let own = item.get(method).or(shared.get(method))?;
        let operation = Operation { root, method, path, item, shared, own };
        Some(Entry {
            source: format!("{} {shown}", method.to_ascii_uppercase()),
            name: operation.name(),
            item: Ok(operation),
        })
    };
    let mut entries: Vec<_> = METHODS.into_iter().filter_map(operation).collect();
    let is_stray =
        |(key, value): &(&str, &Value)| value.is_object() && !METHODS.contains(key) && !key.starts_with("x-");
    entries.extend(fields(item).filter(is_stray).take(MAX_ENTRIES).map(|(key, _)| {
        let key = shorten(key, 200);
        faulty(format!("{key} {shown}"), format!("`{key}` is not an HTTP method: check its spelling and indentation"))
    }));
    entries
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
        if self.path.contains("://") || self.path.contains(" /") {
            return Err("its path holds more than a path: put the server under `servers`, and the method below".into());
        }
        let mut doubts = Doubts::default();
        let servers = [self.own, self.shared, self.root].map(|part| items(&part["servers"]));
        let servers = servers.into_iter().find(|servers| !servers.is_empty()).unwrap_or_default();
        [self.item, self.shared, self.own].into_iter().chain(servers.first()).try_for_each(|part| doubts.heed(part))?;
        let server = servers::choose(self, options)?;
        let mut secured = Request::default();
        security::apply(self, &server.base, options, &mut secured)?;
        let (mut request, is_cut) = budget.fit(self.root, |copier| {
            let mut request = secured.clone();
            let in_body = parameters::apply(self, &server.base, options, copier, &mut request)?;
            body::apply(self, &in_body, &server.base, options, copier, &mut request)?;
            request.warnings.extend(copier.take_warnings());
            Ok(request)
        })?;
        request.warnings.extend(doubts.into_warnings().chain(server.warning));
        request.warnings.extend(is_cut.then(|| LESS_DETAIL.into()));
        request.warnings.extend((self.own["deprecated"] == true).then(|| "the document calls it deprecated".into()));
        request.path.insert_str(0, &server.url_start);
        Ok(request.finish(self.method, server.base, shorten(&self.description(), MAX_DESCRIPTION_CHARS), options))
    }
}

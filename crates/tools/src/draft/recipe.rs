//! Lowers the recipe format.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Findings;
use crate::path;
use crate::request::url::encode;
use crate::template::{self, Piece, Reference, text_of};

/// It needs no language.
const DEFAULT_ANNOUNCEMENT: &str = "⏳";
const MAX_PARAMS: usize = 200;
/// A value is copied to every placeholder that names it.
const MAX_VALUE_BYTES: usize = 512;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Recipe {
    #[serde(rename = "kind")]
    _kind: Option<Kind>,
    announce: Option<bool>,
    announce_text: Option<String>,
    sources: Map<String, Value>,
    output: Option<Output>,
    errors: Option<Value>,
    behavior: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Fetch,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Output {
    fields: Option<Vec<String>>,
    limit: Option<u32>,
    remember: Option<Vec<String>>,
    success_when: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Param {
    from: Origin,
    name: String,
    value: Value,
    #[serde(rename = "type")]
    kind: Option<String>,
    required: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Origin {
    Llm,
    Fixed,
    Context,
    Secret,
}

#[derive(Default)]
struct Input {
    properties: Map<String, Value>,
    required: BTreeSet<String>,
}

pub fn lower(draft: &Map<String, Value>, findings: &mut Findings) -> Option<Value> {
    let connection_id = draft.get("connection_id").and_then(Value::as_str);
    if connection_id.is_none() {
        findings.error("connection_id", "is required, as a string");
    }
    let Some(recipe) = draft.get("recipe") else {
        findings.error("recipe", "is required");
        return None;
    };
    let recipe: Recipe = findings.read("recipe", recipe)?;

    let (mut input, mut sources) = (Input::default(), Map::new());
    for (key, source) in &recipe.sources {
        let mut request = lower_source(&format!("recipe.sources.{key}"), source, &mut input, findings)?;
        request.insert("connection_id".into(), connection_id.unwrap_or_default().into());
        sources.insert(key.clone(), request.into());
    }
    let output = recipe.output.unwrap_or_default();
    let mut remember = BTreeMap::new();
    for (index, field) in output.remember.iter().flatten().enumerate() {
        let name = path::parse(field).last().copied().unwrap_or_default();
        if let Some(earlier) = remember.insert(name, field).filter(|earlier| *earlier != field) {
            let clash = format!("would be kept as {name}, and so would {earlier}: remember only one, or their parent");
            findings.error(format!("recipe.output.remember[{index}]"), clash);
        }
    }
    let mut behavior = recipe.behavior.unwrap_or_default();
    if recipe.announce.unwrap_or(false) {
        let text = recipe.announce_text.filter(|text| !text.trim().is_empty());
        behavior.insert("announce".into(), text.as_deref().unwrap_or(DEFAULT_ANNOUNCEMENT).into());
    }
    let mut blocks = json!({
        "input": { "type": "object", "required": input.required, "properties": input.properties },
        "sources": sources,
        "response": {
            "pick": output.fields.filter(|fields| !fields.is_empty()),
            "limit": output.limit.filter(|limit| *limit > 0),
            "remember": remember,
        },
        "errors": recipe.errors,
        "behavior": behavior,
    });
    if let Some(rule) = output.success_when {
        blocks["response"]["success_when"] = rule;
    }
    Some(blocks)
}

/// A parameter goes where a placeholder names it. Otherwise it joins the body of a POST, PUT or PATCH, or the query.
fn lower_source(field: &str, source: &Value, input: &mut Input, findings: &mut Findings) -> Option<Map<String, Value>> {
    let mut request: Map<String, Value> = findings.read(field, source)?;
    let params = request.shift_remove("params").filter(|params| !params.is_null()).unwrap_or(json!([]));
    let Some(params) = params.as_array().filter(|params| params.len() <= MAX_PARAMS) else {
        findings.error(format!("{field}.params"), format!("must be a list of at most {MAX_PARAMS} parameters"));
        return None;
    };
    let mut bound = Map::new();
    for (index, param) in params.iter().enumerate() {
        let field = format!("{field}.params[{index}]");
        let param: Param = findings.read(&field, param)?;
        let template = bind(&field, &param, input, findings);
        if bound.insert(param.name, template).is_some() {
            findings.error(format!("{field}.name"), "is already a parameter of this source");
        }
    }

    if let Some(body) = request.get_mut("body") {
        *body = body.as_str().and_then(|text| template::parse_json(text).ok()).unwrap_or_else(|| body.take());
    }
    let mut placed = BTreeSet::new();
    for (part, template) in &mut request {
        if matches!(part.as_str(), "url" | "headers" | "query" | "body") {
            place(template, part == "url", &bound, &mut placed);
        }
    }
    bound.retain(|name, _| !placed.contains(name));
    if !bound.is_empty() {
        let method = request.get("method").map(text_of).unwrap_or_default().to_ascii_uppercase();
        let part = if matches!(method.as_str(), "POST" | "PUT" | "PATCH") { "body" } else { "query" };
        match request.entry(part).or_insert(Value::Null) {
            Value::Object(fields) => fields.extend(bound),
            empty @ Value::Null => *empty = bound.into(),
            _ => findings
                .error(format!("{field}.{part}"), "must be an object, to take the parameters that it does not name"),
        }
    }
    Some(request)
}

/// The template that stands for a parameter.
fn bind(field: &str, param: &Param, input: &mut Input, findings: &mut Findings) -> Value {
    let (name, value) = (&param.name, param.value.as_str().unwrap_or_default().trim());
    if value.is_empty() && param.from != Origin::Fixed {
        let what = if param.from == Origin::Llm { "describe the parameter to the model" } else { "name what to send" };
        findings.error(format!("{field}.value"), format!("must {what}"));
        return Value::Null;
    }
    if param.from != Origin::Llm && param.value.to_string().len() > MAX_VALUE_BYTES {
        findings.error(format!("{field}.value"), format!("is longer than {MAX_VALUE_BYTES} bytes"));
        return Value::Null;
    }
    let reference = match param.from {
        Origin::Fixed => return param.value.clone(),
        Origin::Context => Reference::Context(value.strip_prefix("context.").unwrap_or(value)),
        Origin::Secret => Reference::Secret(value.strip_prefix("secrets.").unwrap_or(value)),
        Origin::Llm => {
            let mut property = Map::from_iter([("type".into(), param.kind.as_deref().unwrap_or("string").into())]);
            match param.kind.as_deref() {
                None | Some("string" | "number" | "integer" | "boolean" | "object") => {}
                Some("array") => property.extend([("items".into(), json!({ "type": "string" }))]),
                Some(_) => {
                    findings
                        .error(format!("{field}.type"), "must be string, number, integer, boolean, array or object");
                    return Value::Null;
                }
            }
            property.insert("description".into(), value.into());
            if input.properties.entry(name).or_insert(property.clone().into()).get("type") != property.get("type") {
                findings
                    .error(format!("{field}.type"), format!("differs from the type that another source gives {name}"));
            }
            input.required.extend(param.required.unwrap_or(false).then(|| name.clone()));
            Reference::Argument(name)
        }
    };
    format!("{{{{{reference}}}}}").into()
}

/// Replaces the placeholders that name a parameter. A faulty template is left for the declaration's checks.
fn place(template: &mut Value, in_url: bool, bound: &Map<String, Value>, placed: &mut BTreeSet<String>) {
    let text = match template {
        Value::Array(items) => return items.iter_mut().for_each(|item| place(item, in_url, bound, placed)),
        Value::Object(fields) => return fields.values_mut().for_each(|field| place(field, in_url, bound, placed)),
        Value::String(text) => text.clone(),
        _ => return,
    };
    let Ok(pieces) = template::parse(&text) else { return };
    let mut lookup = |reference: Reference| {
        let Reference::Argument(name) = reference else { return None };
        placed.insert(name.to_owned());
        bound.get(name)
    };
    if let [Piece::Placeholder(reference)] = pieces.as_slice()
        && let Some(value) = lookup(*reference).filter(|_| !in_url)
    {
        *template = value.clone();
        return;
    }
    let mut rewritten = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => rewritten.push_str(text),
            Piece::Placeholder(reference) => match lookup(reference).map(text_of) {
                Some(literal) if in_url && !literal.starts_with("{{") => rewritten.push_str(&encode(&literal)),
                Some(text) => rewritten.push_str(&text),
                None => rewritten.push_str(&format!("{{{{{reference}}}}}")),
            },
        }
    }
    *template = rewritten.into();
}

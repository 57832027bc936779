//! JSON and form bodies.

use serde_json::{Map, Value};

use super::Operation;
use super::parameters::MAX_ARGUMENTS;
use super::request::{Argument, Request, form_style, may_be};
use super::security::Field;
use crate::Options;
use crate::document::{fields, items, resolve};
use crate::names::shorten;
use crate::schema::{Copier, Fault};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MAX_MEDIA_TYPES: usize = 16;

pub fn apply<'a>(
    operation: &Operation<'a>,
    base: &str,
    options: &Options,
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<(), Fault> {
    let body = resolve(operation.root, &operation.own["requestBody"])?;
    let offered = fields(&body["content"]).take(MAX_MEDIA_TYPES);
    let offered: Vec<_> = offered.map(|(media_type, media)| (shorten(media_type, 120), media)).collect();
    if offered.is_empty() {
        return Ok(());
    }
    let required = body["required"] == true;
    if operation.is_read() {
        let method = operation.method.to_ascii_uppercase();
        if required {
            return Err(format!("it needs a body, which a {method} tool cannot send").into());
        }
        let has_fields = |media: &Value| media["schema"]["properties"].as_object().is_none_or(|all| !all.is_empty());
        if offered.iter().any(|(_, media)| has_fields(media)) {
            request.warnings.push(format!("its optional body was left out, since a {method} tool cannot send one"));
        }
        return Ok(());
    }
    let ranked = offered.iter().filter_map(|(media_type, media)| Some((rank(media_type)?, media_type, *media)));
    let Some((rank, media_type, media)) = ranked.min_by_key(|(rank, ..)| *rank) else {
        let names: Vec<_> = offered.iter().map(|(media_type, _)| media_type.as_str()).collect();
        return Err(
            format!("its body is {}, and a tool sends only JSON or a URL-encoded form", names.join(" or ")).into()
        );
    };
    request.is_form = rank == Rank::Form;
    if rank == Rank::KindOfJson {
        request.set("header", "Content-Type", media_type.clone());
    }

    let mut schema = copier.object(&media["schema"])?;
    if schema.get("format").is_some_and(|format| format == "binary") {
        return Err("its body is a file, which a model cannot give".to_owned().into());
    }
    let count = schema.get("properties").and_then(Value::as_object).map_or(0, Map::len);
    let is_closed = schema.get("additionalProperties").is_some_and(|others| others == false);
    let is_plain = may_be(&schema, "object")
        && (count > 0 || is_closed)
        && !schema.contains_key("anyOf")
        && count + request.arguments() <= MAX_ARGUMENTS;
    if is_plain {
        request.body = Some(by_field(schema, &media["encoding"], base, options, copier, request)?.into());
        return Ok(());
    }
    if request.is_form && !may_be(&schema, "object") {
        if schema.contains_key("type") {
            return Err("its form is not described as an object".to_owned().into());
        }
        schema.insert("type".into(), "object".into());
    }
    copier.describe(&mut schema, &body["description"], "request body")?;
    let is_deep = fields(&media["encoding"]).take(MAX_ARGUMENTS).any(|(_, rules)| rules["style"] == "deepObject");
    let style = (request.is_form && is_deep).then_some("brackets");
    let required = required || schema.contains_key("required");
    request.body = Some(request.declare(Argument { name: "body", place: "body", schema, required, style }).into());
    Ok(())
}

/// Makes each property an argument, so that a tenant can replace one with a value from `context`.
fn by_field(
    schema: Map<String, Value>,
    encoding: &Value,
    base: &str,
    options: &Options,
    copier: &mut Copier,
    request: &mut Request,
) -> Result<Map<String, Value>, Fault> {
    let schema = Value::from(schema);
    let required = items(&schema["required"]);
    let undeclared = required.iter().filter_map(Value::as_str).filter(|name| schema["properties"].get(name).is_none());
    let mut body = Map::new();
    for (name, property) in fields(&schema["properties"]).chain(undeclared.map(|name| (name, &Value::Null))) {
        let required = required.iter().any(|other| other == name);
        let field = Field { name, place: "body", required, description: &property["description"] };
        if field.is_credential() {
            body.extend(field.secret(base, options, request).map(|template| (name.into(), template.into())));
            continue;
        }
        let mut schema = property.as_object().cloned().unwrap_or_default();
        copier.describe(&mut schema, &Value::Null, name)?;
        // With neither field, an object in a form is JSON.
        let rules = Some(&encoding[name]).filter(|rules| rules.get("style").or(rules.get("explode")).is_some());
        let style = rules.filter(|_| request.is_form).and_then(|rules| form_style(rules, &schema));
        body.insert(name.into(), request.declare(Argument { name, place: "body", schema, required, style }).into());
    }
    Ok(body)
}

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Json,
    KindOfJson,
    Form,
    Anything,
}

fn rank(media_type: &str) -> Option<Rank> {
    let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    match essence.as_str() {
        JSON => Some(Rank::Json),
        FORM => Some(Rank::Form),
        "*/*" | "application/*" | "application/*+json" => Some(Rank::Anything),
        // It becomes a header's template.
        _ if media_type.contains('{') => None,
        other => (other.ends_with("+json") || other == "text/json").then_some(Rank::KindOfJson),
    }
}

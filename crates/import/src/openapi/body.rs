//! JSON and form bodies.

use serde_json::{Map, Value};

use super::parameters::{MAX_ARGUMENTS, Parameter};
use super::request::{Argument, Request, form_style, may_be};
use super::security::Field;
use super::{Operation, constants};
use crate::Options;
use crate::document::{fields, items};
use crate::names::shorten;
use crate::schema::{Copier, Fault};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MAX_MEDIA_TYPES: usize = 16;

/// `in_body` are the parameters that stand for a `requestBody` in Swagger 2.0.
pub fn apply<'a>(
    operation: &Operation<'a>,
    in_body: &[Parameter<'a>],
    base: &str,
    options: &Options,
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<(), Fault> {
    let Offer { body, required, offered } = Offer::of(operation, in_body, copier)?;
    if offered.is_empty() {
        return Ok(());
    }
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
    let fixed = request.headers.get("Content-Type").and_then(Value::as_str).map(self::rank);
    if fixed.is_some_and(|fixed| {
        fixed.is_none_or(|fixed| fixed == Rank::Anything || (fixed == Rank::Form) != request.is_form)
    }) {
        request.headers.shift_remove("Content-Type");
        request
            .warnings
            .push(format!("its Content-Type parameter was left out, since the body is sent as {media_type}"));
    }
    if rank == Rank::KindOfJson && !request.has("header", "Content-Type") {
        request.set("header", "Content-Type", media_type.clone());
    }
    if in_body.iter().any(|parameter| parameter.place == "formData") {
        request.body = Some(by_parameter(in_body, base, options, copier, request)?.into());
        return Ok(());
    }

    let media = copier.follow(media)?;
    for (_, rules) in fields(&media["encoding"]).take(MAX_ARGUMENTS) {
        copier.follow(rules)?;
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

struct Offer<'a> {
    body: &'a Value,
    required: bool,
    /// Each media type, and what holds its `schema`.
    offered: Vec<(String, &'a Value)>,
}

impl<'a> Offer<'a> {
    fn of(operation: &Operation<'a>, in_body: &[Parameter<'a>], copier: &mut Copier<'a>) -> Result<Self, String> {
        let body = copier.follow(&operation.own["requestBody"])?;
        let Some(last) = in_body.last() else {
            let offered = fields(&body["content"]).take(MAX_MEDIA_TYPES);
            let offered = offered.map(|(media_type, media)| (shorten(media_type, 120), media)).collect();
            return Ok(Self { body, required: body["required"] == true, offered });
        };
        let is_form = in_body.iter().all(|parameter| parameter.place == "formData");
        if !body.is_null() || (!is_form && in_body.len() > 1) {
            return Err(format!(
                "it has two bodies, one of them the parameter {}: describe all in one schema",
                last.name
            ));
        }
        if !is_form && last.rules.get("schema").is_none() {
            return Err(format!("its body parameter {} has no `schema`", last.name));
        }
        let consumes = items(operation.own.get("consumes").unwrap_or(&operation.root["consumes"]));
        let consumes = consumes.iter().take(MAX_MEDIA_TYPES).filter_map(Value::as_str).map(|one| shorten(one, 120));
        // A document's `consumes` often names only JSON, though some of its operations take a form.
        let fits = |one: &String| !is_form || rank(one) == Some(Rank::Form) || one.starts_with("multipart/");
        let mut offered: Vec<_> = consumes.filter(fits).map(|media_type| (media_type, last.rules)).collect();
        if offered.is_empty() {
            offered.push((if is_form { FORM } else { JSON }.into(), last.rules));
        }
        Ok(Self { body: last.rules, required: in_body.iter().any(Parameter::is_required), offered })
    }
}

/// A form whose fields are `formData` parameters.
fn by_parameter<'a>(
    parameters: &[Parameter<'a>],
    base: &str,
    options: &Options,
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<Map<String, Value>, Fault> {
    let mut body = Map::new();
    for parameter in parameters {
        let argument = parameter.argument(copier)?;
        if parameter.can_be_written(&argument.schema, request)? {
            let style = form_style(parameter.rules, &argument.schema);
            let template = template(Argument { place: "body", style, ..argument }, base, options, request);
            body.extend(template.map(|template| (parameter.name.into(), template)));
        }
    }
    if body.is_empty() {
        return Err("its form has only files or other fields that a tool cannot send".to_owned().into());
    }
    Ok(body)
}

/// What fills one field of the body. `None` if it is left out.
fn template(argument: Argument, base: &str, options: &Options, request: &mut Request) -> Option<Value> {
    let Argument { name, place, required, ref schema, .. } = argument;
    let field = Field { name, place, required, description: schema.get("description").unwrap_or(&Value::Null) };
    if field.is_credential() {
        return field.secret(base, options, request).map(Value::from);
    }
    let constant = required.then(|| constants::of_property(schema)).flatten();
    Some(constant.unwrap_or_else(|| request.declare(argument).into()))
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
        if property.is_null() {
            request
                .warnings
                .push(format!("its body requires {}, which is not among its properties", shorten(name, 200)));
        }
        let mut schema = property.as_object().cloned().unwrap_or_default();
        copier.describe(&mut schema, &Value::Null, name)?;
        // With neither field, an object in a form is JSON.
        let rules = Some(&encoding[name]).filter(|rules| rules.get("style").or(rules.get("explode")).is_some());
        let style = rules.filter(|_| request.is_form).and_then(|rules| form_style(rules, &schema));
        let template = template(Argument { name, place: "body", schema, required, style }, base, options, request);
        body.extend(template.map(|template| (name.into(), template)));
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

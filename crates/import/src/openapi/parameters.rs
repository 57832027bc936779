//! Parameters in the path, the query, headers and cookies.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::request::{Argument, Request, form_style, may_be};
use super::{Operation, security};
use crate::Options;
use crate::document::{fields, items, resolve};
use crate::names::shorten;
use crate::schema::{Copier, Fault};

pub const MAX_ARGUMENTS: usize = 240;
const MAX_NAME_BYTES: usize = 200;
/// Recado or the host sets these.
const OWN_HEADERS: &str = "accept content-type token idempotency-key host content-length connection keep-alive te
    transfer-encoding upgrade accept-encoding proxy-authorization";

struct Parameter<'a> {
    name: &'a str,
    place: &'a str,
    rules: &'a Value,
}

pub fn apply<'a>(
    operation: &Operation<'a>,
    base: &str,
    options: &Options,
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<(), Fault> {
    let (in_path, others): (Vec<_>, Vec<_>) = list(operation)?.into_iter().partition(|one| one.place == "path");
    request.path = path(operation.path, &in_path, copier, request)?;
    for parameter in others {
        let Parameter { name, place, rules } = parameter;
        let (lower, required) = (name.to_ascii_lowercase(), rules["required"] == true);
        let is_own = place == "header" && OWN_HEADERS.split_whitespace().any(|own| own == lower);
        if is_own || request.has(place, name) || options.connection.is_some_and(|through| through.sends(place, name)) {
            continue;
        }
        let field = security::Field { name, place, required, description: &rules["description"] };
        if field.is_credential() {
            if let Some(template) = field.secret(base, options, request) {
                request.set(place, name, template);
            }
            continue;
        }
        let mut argument = parameter.argument(copier)?;
        argument.style = argument.style.or(match place {
            "header" => has_parts(&argument.schema).then_some("comma"),
            _ => form_style(rules, &argument.schema),
        });
        if argument.style == Some("spread") && argument.schema.contains_key("properties") {
            // Its keys become parameters, and the model must not add its own.
            argument.schema.entry("additionalProperties").or_insert(false.into());
        }
        if place == "header" && rules["explode"] == true && may_be(&argument.schema, "object") {
            let reason = format!("the header {name} is an exploded object, which a tool cannot write");
            if required {
                return Err(reason.into());
            }
            request.warnings.push(format!("{reason}, so it was left out"));
            continue;
        }
        let placeholder = request.declare(argument);
        request.set(place, name, placeholder);
    }
    Ok(())
}

/// The path's parameters, then the operation's, which replace those of the same name and place.
fn list<'a>(operation: &Operation<'a>) -> Result<Vec<Parameter<'a>>, String> {
    let (shared, own) = (items(&operation.shared["parameters"]), items(&operation.own["parameters"]));
    if shared.len() + own.len() > MAX_ARGUMENTS {
        return Err(format!("it has more than {MAX_ARGUMENTS} parameters"));
    }
    let mut parameters = Vec::<Parameter>::new();
    for rules in shared.iter().chain(own) {
        let rules = resolve(operation.root, rules)?;
        let name = rules["name"].as_str().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()));
        let name = name.ok_or("one of its parameters has no usable name")?;
        let place = rules["in"].as_str().filter(|place| matches!(*place, "path" | "query" | "header" | "cookie"));
        let place =
            place.ok_or_else(|| format!("the parameter {name} is not in the path, query, a header or a cookie"))?;
        let is_same = |other: &str| other == name || (place == "header" && other.eq_ignore_ascii_case(name));
        parameters.retain(|other| other.place != place || !is_same(other.name));
        parameters.push(Parameter { name, place, rules });
    }
    Ok(parameters)
}

fn path<'a>(
    written: &'a str,
    declared: &[Parameter<'a>],
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<String, Fault> {
    // Some documents tell operations of one path apart by a fragment, which is never sent.
    let mut rest = written.split('#').next().unwrap_or_default();
    let mut path = String::from(if rest.starts_with('/') { "" } else { "/" });
    let mut filled = HashMap::<_, String>::new();
    while let Some((text, opened)) = rest.split_once('{') {
        let closed = opened.split_once('}').filter(|(name, _)| !name.is_empty() && !name.contains('{'));
        let (name, after) = closed.ok_or_else(|| "the braces in its path do not pair up".to_owned())?;
        if !filled.contains_key(name) {
            let undeclared = Parameter { name, place: "path", rules: &Value::Null };
            let parameter = declared.iter().find(|parameter| parameter.name == name).unwrap_or(&undeclared);
            filled.insert(name, parameter.in_path(copier, request)?);
        }
        path.extend([text, filled.get(name).map_or("", String::as_str)]);
        rest = after;
    }
    Ok(path + rest)
}

impl<'a> Parameter<'a> {
    fn argument(&self, copier: &mut Copier<'a>) -> Result<Argument<'a>, Fault> {
        let content = fields(&self.rules["content"]).next();
        let mut schema = copier.value(content.map_or(&self.rules["schema"], |(_, media)| &media["schema"]))?;
        if !["type", "anyOf", "enum", "items"].iter().any(|keyword| schema.contains_key(*keyword)) && content.is_none()
        {
            schema.insert("type".into(), "string".into());
        }
        copier.describe(&mut schema, &self.rules["description"], self.name)?;
        let is_json = content.is_some_and(|(media_type, _)| shorten(media_type, 200).contains("json"));
        let required = self.place == "path" || self.rules["required"] == true;
        Ok(Argument { name: self.name, place: self.place, schema, required, style: is_json.then_some("json") })
    }

    fn in_path(&self, copier: &mut Copier<'a>, request: &mut Request) -> Result<String, Fault> {
        let mut argument = self.argument(copier)?;
        let lead = match self.rules["style"].as_str() {
            Some("label") => ".".into(),
            Some("matrix") if self.name.contains(['{', '}', '/', '?']) => {
                return Err(format!("the name of the path parameter {} cannot be written", self.name).into());
            }
            Some("matrix") => format!(";{}=", self.name),
            _ => String::new(),
        };
        if argument.style.is_none() && has_parts(&argument.schema) {
            if self.rules["explode"] == true && (!lead.is_empty() || may_be(&argument.schema, "object")) {
                return Err(
                    format!("the path parameter {} is exploded in a way that a tool cannot write", self.name).into()
                );
            }
            argument.style = Some("comma");
        }
        Ok(lead + &request.declare(argument))
    }
}

fn has_parts(schema: &Map<String, Value>) -> bool {
    may_be(schema, "array") || may_be(schema, "object")
}

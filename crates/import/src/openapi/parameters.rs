//! Parameters in the path, the query, headers and cookies.

use std::collections::HashMap;

use recado_tools::percent_encode;
use serde_json::{Map, Value};

use super::constants::{Candidate, Constant};
use super::request::{Argument, Request, form_style, may_be};
use super::tidy::{PLACES, STYLES};
use super::{Operation, security};
use crate::Options;
use crate::document::{fields, items, resolve};
use crate::names::shorten;
use crate::schema::{Copier, Fault};

pub const MAX_ARGUMENTS: usize = 240;
const MAX_NAME_BYTES: usize = 200;
/// Recado or the host sets these.
const OWN_HEADERS: &str = "token idempotency-key host content-length connection keep-alive te
    transfer-encoding upgrade accept-encoding proxy-authorization";

/// Recado sets these, unless the document fixes them.
const MEDIA_HEADERS: [&str; 2] = ["Accept", "Content-Type"];

pub struct Parameter<'a> {
    pub name: &'a str,
    pub place: &'a str,
    pub rules: &'a Value,
}

/// Returns those that make up the body, as in Swagger 2.0.
pub fn apply<'a>(
    operation: &Operation<'a>,
    base: &str,
    options: &Options,
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<Vec<Parameter<'a>>, Fault> {
    let (in_path, others): (Vec<_>, Vec<_>) =
        list(operation, copier, request)?.into_iter().partition(|one| one.place == "path");
    let (in_body, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|one| matches!(one.place, "body" | "formData"));
    request.path = path(operation, &in_path, copier, request)?;
    for parameter in others {
        let Parameter { name, place, rules } = parameter;
        let (lower, required) = (name.to_ascii_lowercase(), parameter.is_required());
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
        let media_header = MEDIA_HEADERS.into_iter().find(|own| place == "header" && own.eq_ignore_ascii_case(name));
        if let Some(text) = parameter.constant(&argument, operation.root, request) {
            request.set(place, media_header.unwrap_or(name), text);
            continue;
        }
        if media_header.is_some() || !parameter.can_be_written(&argument.schema, request)? {
            continue;
        }
        argument.style = argument.style.or(match place {
            "header" => joined_style(rules, &argument.schema),
            _ => form_style(rules, &argument.schema),
        });
        if argument.style == Some("spread") && argument.schema.contains_key("properties") {
            // Its keys become parameters, and the model must not add its own.
            argument.schema.entry("additionalProperties").or_insert(false.into());
        }
        let placeholder = request.declare(argument);
        request.set(place, name, placeholder);
    }
    Ok(in_body)
}

/// The path's parameters, then the operation's, which replace those of the same name and place.
fn list<'a>(
    operation: &Operation<'a>,
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<Vec<Parameter<'a>>, String> {
    let (shared, own) = (items(&operation.shared["parameters"]), items(&operation.own["parameters"]));
    if shared.len() + own.len() > MAX_ARGUMENTS {
        return Err(format!("it has more than {MAX_ARGUMENTS} parameters"));
    }
    let mut parameters = Vec::<Parameter>::new();
    for written in [shared, own] {
        let mut inherited = parameters.len();
        for rules in written {
            let rules = copier.follow(rules)?;
            let name = rules["name"].as_str().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()));
            let name = name
                .or((rules["in"] == "body").then_some("body"))
                .ok_or("one of its parameters has no usable `name`")?;
            let place = rules["in"].as_str().filter(|place| PLACES.contains(place)).ok_or_else(|| {
                format!("the `in` of the parameter {name} is missing, or is none of path, query, header and cookie")
            })?;
            let is_same = |other: &str| other == name || (place == "header" && other.eq_ignore_ascii_case(name));
            match parameters.iter().position(|other| other.place == place && is_same(other.name)) {
                Some(at) if at < inherited => {
                    parameters.remove(at);
                    inherited -= 1;
                }
                Some(at) => {
                    parameters.remove(at);
                    request.warnings.push(format!("the parameter {name} is written twice, and the last was used"));
                }
                None => {}
            }
            parameters.push(Parameter { name, place, rules });
        }
    }
    Ok(parameters)
}

fn path<'a>(
    operation: &Operation<'a>,
    declared: &[Parameter<'a>],
    copier: &mut Copier<'a>,
    request: &mut Request,
) -> Result<String, Fault> {
    // Some documents tell operations of one path apart by a fragment, which is never sent.
    let mut rest = operation.path.split('#').next().unwrap_or_default();
    let mut path = String::new();
    let mut filled = HashMap::<_, String>::new();
    while let Some((text, opened)) = rest.split_once('{') {
        let closed = opened.split_once('}').filter(|(name, _)| !name.is_empty() && !name.contains('{'));
        let (name, after) = closed.ok_or_else(|| "the braces in its path do not pair up".to_owned())?;
        if !filled.contains_key(name) {
            let undeclared = Parameter { name, place: "path", rules: &Value::Null };
            let parameter = declared.iter().find(|parameter| parameter.name == name).unwrap_or_else(|| {
                let name = shorten(name, MAX_NAME_BYTES);
                request.warnings.push(format!("no path parameter describes {{{name}}}, so it takes any text"));
                &undeclared
            });
            filled.insert(name, parameter.in_path(operation.root, copier, request)?);
        }
        path.extend([text, filled.get(name).map_or("", String::as_str)]);
        rest = after;
    }
    let unused = declared.iter().map(|parameter| parameter.name).filter(|name| !filled.contains_key(name));
    request.warnings.extend(unused.map(|name| format!("the path has no {{{name}}}, so that parameter was left out")));
    Ok(path + rest)
}

impl<'a> Parameter<'a> {
    pub fn is_required(&self) -> bool {
        self.place == "path" || self.rules["required"] == true || self.rules["schema"]["required"] == true
    }

    pub fn argument(&self, copier: &mut Copier<'a>) -> Result<Argument<'a>, Fault> {
        let content = fields(&self.rules["content"]).next();
        let described = content.map_or(Ok(self.rules), |(_, media)| copier.follow(media))?;
        let mut schema = copier.value(&described["schema"])?;
        if !["type", "anyOf", "enum", "items"].iter().any(|keyword| schema.contains_key(*keyword)) && content.is_none()
        {
            schema.insert("type".into(), "string".into());
        }
        copier.describe(&mut schema, &self.rules["description"], self.name)?;
        let is_json = content.is_some_and(|(media_type, _)| shorten(media_type, 200).contains("json"));
        let required = self.is_required();
        Ok(Argument { name: self.name, place: self.place, schema, required, style: is_json.then_some("json") })
    }

    /// The text to send in every call, if the document leaves no choice.
    fn constant(&self, argument: &Argument, root: &Value, request: &mut Request) -> Option<String> {
        let Argument { name, place, required, ref schema, style: None } = *argument else { return None };
        let written = [self.rules, resolve(root, &self.rules["schema"]).unwrap_or(&Value::Null)];
        let candidate = Candidate { name, place, required, schema, written };
        let Some(Constant { text, taken_from }) = candidate.constant() else {
            if candidate.should_be_fixed() {
                request.warnings.push(format!("the model must fill {name}: write its value into the tool's request"));
            }
            return None;
        };
        request
            .warnings
            .extend(taken_from.map(|source| format!("{name} is always sent as \"{text}\", from its {source}")));
        Some(text)
    }

    /// One that cannot is left out, or else costs the operation.
    pub fn can_be_written(&self, schema: &Map<String, Value>, request: &mut Request) -> Result<bool, String> {
        let what = match self.rules["style"].as_str() {
            Some(style) if has_parts(schema) && !STYLES.contains(&style) => {
                format!("has the style {}", shorten(style, 40))
            }
            _ if self.place == "formData" && is_file(schema) => "is a file".into(),
            _ if self.place == "header" && self.rules["explode"] == true && may_be(schema, "object") => {
                "is an exploded object".into()
            }
            _ => return Ok(true),
        };
        let reason = format!("the parameter {} {what}, which a tool cannot send", self.name);
        if self.is_required() {
            return Err(reason);
        }
        request.warnings.push(format!("{reason}, so it was left out"));
        Ok(false)
    }

    fn in_path(&self, root: &Value, copier: &mut Copier<'a>, request: &mut Request) -> Result<String, Fault> {
        let mut argument = self.argument(copier)?;
        let lead = match self.rules["style"].as_str() {
            Some("label") => ".".into(),
            Some("matrix") if self.name.contains(['{', '}', '/', '?']) => {
                return Err(format!("the name of the path parameter {} cannot be written", self.name).into());
            }
            Some("matrix") => format!(";{}=", self.name),
            _ => String::new(),
        };
        if let Some(text) = self.constant(&argument, root, request) {
            return Ok(format!("{lead}{}", percent_encode(&text)));
        }
        self.can_be_written(&argument.schema, request)?;
        if argument.style.is_none() && has_parts(&argument.schema) {
            if self.rules["explode"] == true && (!lead.is_empty() || may_be(&argument.schema, "object")) {
                return Err(
                    format!("the path parameter {} is exploded in a way that a tool cannot write", self.name).into()
                );
            }
            argument.style = joined_style(self.rules, &argument.schema);
        }
        Ok(lead + &request.declare(argument))
    }
}

/// How a list or an object becomes the one text of a header or a path's segment.
fn joined_style(rules: &Value, schema: &Map<String, Value>) -> Option<&'static str> {
    has_parts(schema).then(|| match rules["style"].as_str() {
        Some("spaceDelimited") => "space",
        Some("pipeDelimited") => "pipe",
        _ => "comma",
    })
}

fn is_file(schema: &Map<String, Value>) -> bool {
    let format = schema.get("format").or_else(|| schema.get("items")?.get("format"));
    format.is_some_and(|format| format == "binary")
}

fn has_parts(schema: &Map<String, Value>) -> bool {
    may_be(schema, "array") || may_be(schema, "object")
}

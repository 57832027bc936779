//! One tool for each that an MCP server lists.

use std::collections::HashMap;

use recado_types::common::FieldError;
use serde_json::{Map, Value, json};

use crate::document::{fields, items};
use crate::names::{Names, argument_name, in_words, shorten};
use crate::plan::{self, Converted, Entry, LESS_DETAIL, MAX_DESCRIPTION_CHARS, MAX_ENTRIES};
use crate::schema::{Budget, Copier, Fault, MCP_HEADER};
use crate::{Import, Options};

const MAX_NAME_BYTES: usize = 512;
const MAX_URL_BYTES: usize = 1000;

/// The `url` of the tools' requests, from an import's `mcp`.
pub fn address(given: &Value, options: &Options) -> Result<String, FieldError> {
    plan::check(options)?;
    let fault = |message: &str| Err(FieldError::new("mcp", message));
    let url = match given {
        Value::String(url) => Some(url.trim()),
        Value::Object(fields) if fields.keys().any(|field| field != "url") => {
            return fault("has only a url: put headers and credentials in a connection, and give its connection_id");
        }
        Value::Object(fields) => fields.get("url").map_or(Some(""), |url| url.as_str().map(str::trim)),
        _ => None,
    };
    let Some(url) = url else { return fault("must be the server's URL") };
    if url.len() > MAX_URL_BYTES || url.contains(['{', '}', '#']) {
        return fault(&format!("must be a URL of up to {MAX_URL_BYTES} bytes, with no placeholder and no #"));
    }
    let Some(connection) = options.connection else {
        return options.guard.check(url).map(String::from).or_else(|refusal| fault(&refusal.to_string()));
    };
    if !url.contains("://") {
        return Ok(url.into());
    }
    match url.strip_prefix(connection.base_url.trim_end_matches('/')) {
        Some(path) if path.is_empty() || path.starts_with(['/', '?']) => Ok(path.into()),
        _ => fault("must be below the connection's base_url, since its credential is sent there"),
    }
}

/// `url` is what [`address`] gave.
pub fn import(url: &str, tools: &[Value], stateless: bool, options: &Options) -> Result<Import, FieldError> {
    if tools.len() > MAX_ENTRIES {
        return Err(FieldError::new("mcp", format!("lists more than {MAX_ENTRIES} tools")));
    }
    let base = match options.connection {
        Some(connection) => format!("{}/{}", connection.base_url.trim_end_matches('/'), url.trim_start_matches('/')),
        None => url.into(),
    };
    let entries = tools.iter().map(|tool| {
        let name = shorten(tool["name"].as_str().unwrap_or_default(), MAX_NAME_BYTES);
        Entry { source: name.clone(), name, item: tool }
    });
    let budget = Budget::new();
    plan::run(&entries.collect::<Vec<_>>(), options, |tool| {
        let name = tool["name"].as_str().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()));
        let name = name.ok_or("it has no usable name")?;
        if tool["execution"]["taskSupport"] == "required" {
            return Err("it runs only as a background task, which a turn cannot wait for".into());
        }
        let schema = &tool["inputSchema"];
        let (mut input, is_cut) = budget.fit(schema, |copier| arguments(copier, schema))?;
        let mut target =
            json!({ "tool": name, "read_only": tool["annotations"]["readOnlyHint"] == true, "stateless": stateless });
        let mut param_headers = Map::new();
        take_headers(&mut input, "", &mut param_headers);
        if !param_headers.is_empty() {
            target["param_headers"] = param_headers.into();
        }
        let mut request = Map::from_iter([("url".into(), url.into())]);
        request.extend(options.connection.map(|connection| ("connection_id".into(), connection.id.as_str().into())));
        request.extend([("mcp".into(), target), ("body".into(), rename_arguments(&mut input))]);
        let texts = [&tool["description"], &tool["title"], &tool["annotations"]["title"]].into_iter();
        let mut texts = texts.filter_map(Value::as_str).map(|text| shorten(text, MAX_DESCRIPTION_CHARS));
        Ok(Converted {
            base: base.trim_end_matches('/').into(),
            description: texts.find(|text| !text.is_empty()).unwrap_or_else(|| format!("{}.", in_words(name))),
            input,
            request,
            security: Vec::new(),
            warnings: is_cut.then(|| LESS_DETAIL.into()).into_iter().collect(),
        })
    })
}

/// Only declared arguments are sent, and vendors want a plain object, so alternatives give optional arguments.
fn arguments<'a>(copier: &mut Copier<'a>, schema: &'a Value) -> Result<Value, Fault> {
    let copy = Value::from(copier.object(schema)?);
    if copy["type"].as_str().is_some_and(|kind| kind != "object") {
        return Err(Fault::Unusable("its inputSchema is not an object's".into()));
    }
    let shapes = std::iter::once(&copy).chain(items(&copy["anyOf"]));
    let undeclared = items(&copy["required"]).iter().filter_map(|name| Some((name.as_str()?, &Value::Null)));
    let mut properties = Map::new();
    for (name, property) in shapes.flat_map(|shape| fields(&shape["properties"])).chain(undeclared) {
        let mut property = property.as_object().cloned().unwrap_or_default();
        copier.describe(&mut property, &Value::Null, name)?;
        match properties.get_mut(name) {
            None => drop(properties.insert(name.into(), property.into())),
            Some(_) if copy["properties"].get(name).is_some() || property.len() == 1 => {}
            // Two alternatives disagree about it, so the server must judge.
            Some(first) if first.as_object() != Some(&property) => {
                *first = json!({ "description": first["description"] })
            }
            Some(_) => {}
        }
    }
    let mut input = json!({ "type": "object", "properties": properties });
    if let Some(required) = copy.get("required") {
        input["required"] = required.clone();
    }
    Ok(input)
}

/// Gives the call's body. One name that a vendor refuses would fail every turn of an agent that lists the tool.
fn rename_arguments(input: &mut Value) -> Value {
    let (fit, unfit): (Vec<_>, Vec<_>) =
        fields(&input["properties"]).map(|(name, _)| name.to_owned()).partition(|name| argument_name(name) == *name);
    if unfit.is_empty() {
        return "{{args}}".into();
    }
    let mut names = Names::default();
    let renamed: HashMap<_, _> =
        fit.iter().chain(&unfit).map(|name| (name.as_str(), names.claim(argument_name(name)))).collect();
    let (mut properties, mut body) = (Map::new(), Map::new());
    for (name, schema) in fields(&input["properties"]) {
        let Some(argument) = renamed.get(name) else { continue };
        properties.insert(argument.clone(), schema.clone());
        body.insert(name.into(), format!("{{{{args.{argument}}}}}").into());
    }
    input["properties"] = properties.into();
    if let Some(required) = input.get_mut("required") {
        *required = items(required).iter().filter_map(|name| renamed.get(name.as_str()?).cloned()).collect();
    }
    body.into()
}

fn take_headers(schema: &mut Value, pointer: &str, found: &mut Map<String, Value>) {
    if let Some(Value::String(header)) = schema.as_object_mut().and_then(|schema| schema.shift_remove(MCP_HEADER)) {
        found.insert(header, pointer.into());
    }
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        take_headers(property, &format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")), found);
    }
}

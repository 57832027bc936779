//! A tool's `input` and `request`, while they are being put together.

use serde_json::{Map, Value, json};

use crate::names::argument_name;
use crate::plan::Converted;
use crate::{Options, Scheme};

#[derive(Clone, Default)]
pub struct Request {
    pub path: String,
    pub query: Map<String, Value>,
    pub headers: Map<String, Value>,
    pub cookies: Map<String, Value>,
    pub body: Option<Value>,
    pub is_form: bool,
    pub security: Vec<Scheme>,
    pub warnings: Vec<String>,
    styles: Map<String, Value>,
    properties: Map<String, Value>,
    required: Vec<String>,
}

pub struct Argument<'a> {
    /// As the endpoint knows it.
    pub name: &'a str,
    /// OpenAPI's `in`, or `body`.
    pub place: &'a str,
    pub schema: Map<String, Value>,
    pub required: bool,
    pub style: Option<&'static str>,
}

impl Request {
    pub fn arguments(&self) -> usize {
        self.properties.len()
    }

    /// Returns its placeholder.
    pub fn declare(&mut self, argument: Argument) -> String {
        let plain = argument_name(argument.name);
        let placed = format!("{plain}_{}", argument.place);
        let numbered = (2..).map(|number| format!("{placed}{number}"));
        let mut names = [plain, placed.clone()].into_iter().chain(numbered);
        let name = names.find(|name| !self.properties.contains_key(name)).unwrap_or_default();
        self.styles.extend(argument.style.map(|style| (name.clone(), style.into())));
        self.required.extend(argument.required.then(|| name.clone()));
        self.properties.insert(name.clone(), argument.schema.into());
        format!("{{{{args.{name}}}}}")
    }

    pub fn has(&self, place: &str, name: &str) -> bool {
        match place {
            "header" => self.headers.keys().any(|header| header.eq_ignore_ascii_case(name)),
            "query" => self.query.contains_key(name),
            "cookie" => self.cookies.contains_key(name),
            _ => false,
        }
    }

    pub fn set(&mut self, place: &str, name: &str, template: String) {
        let fields = match place {
            "header" => &mut self.headers,
            "cookie" => &mut self.cookies,
            _ => &mut self.query,
        };
        fields.insert(name.into(), template.into());
    }

    pub fn finish(self, method: &str, base: String, description: String, options: &Options) -> Converted {
        let mut input = json!({ "type": "object", "properties": self.properties });
        if !self.required.is_empty() {
            input["required"] = self.required.into();
        }
        let filled = |fields: Map<String, Value>| (!fields.is_empty()).then(|| fields.into());
        let request = [
            ("method", Some(method.to_ascii_uppercase().into())),
            ("url", Some(self.path.into())),
            ("connection_id", options.connection.map(|connection| connection.id.as_str().into())),
            ("query", filled(self.query)),
            ("headers", filled(self.headers)),
            ("cookies", filled(self.cookies)),
            ("body", self.body),
            ("encoding", self.is_form.then(|| "form".into())),
            ("styles", filled(self.styles)),
        ];
        let request = request.into_iter().filter_map(|(field, value)| Some((field.to_owned(), value?))).collect();
        Converted { base, description, input, request, security: self.security, warnings: self.warnings }
    }
}

/// Whether a copied schema allows values of this type.
pub fn may_be(schema: &Map<String, Value>, kind: &str) -> bool {
    let mut alternatives = schema.get("anyOf").and_then(Value::as_array).into_iter().flatten();
    match schema.get("type") {
        Some(Value::Array(kinds)) => kinds.iter().any(|one| one == kind),
        Some(one) => one == kind,
        None if kind == "array" && schema.contains_key("items") => true,
        None => alternatives.any(|one| one.as_object().is_some_and(|one| may_be(one, kind))),
    }
}

/// How a field of a query or form is written, from its `style` and `explode`.
pub fn form_style(rules: &Value, schema: &Map<String, Value>) -> Option<&'static str> {
    let is_object = may_be(schema, "object");
    let style = rules["style"].as_str().unwrap_or("form");
    match (style, rules["explode"].as_bool().unwrap_or(style == "form")) {
        _ if !is_object && !may_be(schema, "array") => None,
        ("deepObject", _) => Some("brackets"),
        (_, true) => is_object.then_some("spread"),
        ("spaceDelimited", _) => Some("space"),
        ("pipeDelimited", _) => Some("pipe"),
        _ => Some("comma"),
    }
}

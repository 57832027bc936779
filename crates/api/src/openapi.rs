//! The OpenAPI 3.1 document, made from the same declarations that the components serve.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::{Access, Object, Operation, Paging, ProblemDetails, Refusals, Route};

const TOOL_ERROR: &str = "ToolError";
/// A body that works, by operation. A word in capitals stands for what only the caller can know.
const EXAMPLES: &str = include_str!("examples.json");

pub fn document() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.definitions_path = "/components/schemas".into();
        settings.meta_schema = None;
    });
    let examples = serde_json::from_str(EXAMPLES).unwrap_or_default();
    let mut document =
        Document { schemas: settings.into_generator(), examples, paths: json!({}), sections: Vec::new() };
    crate::describe(&mut document);
    document.finish()
}

pub(crate) struct Document {
    schemas: SchemaGenerator,
    examples: Object,
    paths: Value,
    sections: Vec<String>,
}

impl Document {
    pub fn begin_section(&mut self, module: &str) {
        self.sections.push(module.replace('_', "-"));
    }

    pub fn add<O: Operation<Query: JsonSchema, Body: JsonSchema, Reply: JsonSchema>>(&mut self) {
        let route = O::ROUTE;
        let (summary, description) = route.doc.split_once('\n').unwrap_or_default();
        let mut parameters = fixed_parameters(&route);
        parameters.extend(query_parameters(O::Query::json_schema(&mut self.schemas).as_value()));
        if route.paged {
            parameters.extend(query_parameters(Paging::json_schema(&mut self.schemas).as_value()));
        }
        let reply = self.schemas.subschema_for::<O::Reply>();
        let mut operation = json!({
            "operationId": route.name,
            "tags": [self.sections.last()],
            "summary": summary.trim(),
            "description": description.lines().map(str::trim).collect::<Vec<_>>().join("\n").trim(),
            "security": security(route.access),
            "x-access": format!("{:?}", route.access).to_lowercase(),
            "parameters": parameters,
            "responses": responses(&route, reply.to_value()),
        });
        if route.has_body {
            // An empty body is read as `{}`, so one is required only if that would not do.
            let required = serde_json::from_value::<O::Body>(json!({})).is_err();
            let schema = self.schemas.subschema_for::<O::Body>();
            let mut content = json!({ "schema": schema });
            if let Some(example) = self.examples.remove(route.name) {
                content["example"] = example;
            }
            operation["requestBody"] = request_body(&route, required, content);
        }
        let slot = &mut self.paths[route.path][route.method.to_lowercase()];
        assert!(slot.is_null(), "{} {} is declared twice", route.method, route.path);
        *slot = operation;
    }

    fn finish(mut self) -> Value {
        let responses = shared_responses(self.schemas.subschema_for::<ProblemDetails>().as_value());
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Recado",
                "description": "AI agents that answer businesses' customers.",
                "version": env!("CARGO_PKG_VERSION"),
                "license": { "name": "Apache-2.0", "identifier": "Apache-2.0" },
            },
            "tags": self.sections.iter().map(|name| json!({ "name": name })).collect::<Vec<_>>(),
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "responses": responses,
                "securitySchemes": {
                    "ApiKey": { "type": "apiKey", "in": "header", "name": "X-API-Key" },
                    "Bearer": { "type": "http", "scheme": "bearer" },
                    "AdminKey": { "type": "apiKey", "in": "header", "name": "X-Admin-Key" },
                    "AdminBearer": { "type": "http", "scheme": "bearer" },
                },
            },
        })
    }
}

fn request_body(route: &Route, required: bool, content: Value) -> Value {
    match route.name {
        "ReceiveTwilioCall" => json!({ "required": true, "content": { "application/x-www-form-urlencoded": content } }),
        "SendVisitorFile" => {
            json!({ "required": true, "content": { "image/jpeg": {}, "image/png": {}, "application/pdf": {} } })
        }
        _ => json!({ "required": required, "content": { "application/json": content } }),
    }
}

fn security(access: Access) -> Value {
    match access {
        Access::Public => json!([]),
        Access::Admin => json!([{ "AdminKey": [] }, { "AdminBearer": [] }]),
        Access::Owner | Access::Full | Access::Inbox => json!([{ "ApiKey": [] }, { "Bearer": [] }]),
    }
}

fn fixed_parameters(route: &Route) -> Vec<Value> {
    let names = route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<_> = names
        .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string", "minLength": 1 } }))
        .collect();
    if honours_if_match(route) {
        parameters.push(json!({
            "name": "If-Match",
            "in": "header",
            "description": "The `ETag` of the record as you read it. If it has changed since, nothing is saved.",
            "schema": { "type": "string" },
        }));
    }
    if route.takes_idempotency_key() {
        parameters.push(json!({
            "name": "Idempotency-Key",
            "in": "header",
            "description": "Sending a request again with the same key returns the first answer and does nothing more.",
            "schema": { "type": "string", "pattern": "^[!-~]([ -~]{0,253}[!-~])?$" },
        }));
    }
    parameters
}

fn query_parameters(query: &Value) -> Vec<Value> {
    let fields = query["properties"].as_object().into_iter().flatten();
    fields
        .map(|(name, schema)| {
            let required = query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let description = schema["description"].as_str().unwrap_or_default();
            json!({ "name": name, "in": "query", "required": required, "description": description, "schema": never_null(schema) })
        })
        .collect()
}

/// A query has no way to say null: an optional parameter is left out instead.
fn never_null(schema: &Value) -> Value {
    let mut schema = schema.clone();
    for keyword in ["type", "anyOf", "enum"] {
        if let Some(choices) = schema.get_mut(keyword).and_then(Value::as_array_mut) {
            choices.retain(|choice| !choice.is_null() && choice != "null" && choice["type"] != "null");
        }
    }
    if let Some([only]) = schema["type"].as_array().map(Vec::as_slice) {
        schema["type"] = only.clone();
    }
    schema
}

struct Refusal {
    status: u16,
    name: &'static str,
    meaning: &'static str,
    applies: fn(&Route) -> bool,
}

#[rustfmt::skip]
const PROBLEMS: &[Refusal] = &[
    Refusal { status: 400, name: "Unreadable", meaning: "The body or a header cannot be read.", applies: writes },
    Refusal { status: 401, name: "Unauthorized", meaning: "The key or signature is missing or wrong.", applies: is_guarded },
    Refusal { status: 403, name: "Forbidden", meaning: "This key or token may not do that.", applies: is_guarded },
    Refusal { status: 404, name: "NotFound", meaning: "An id in the request is unknown to this tenant.", applies: takes_input },
    Refusal { status: 409, name: "Conflict", meaning: "A duplicate, a record still in use, or a request still running.", applies: writes },
    Refusal { status: 412, name: "Changed", meaning: "The record is no longer as `If-Match` says.", applies: honours_if_match },
    Refusal { status: 413, name: "TooLarge", meaning: "The body is over the limit.", applies: writes },
    Refusal { status: 422, name: "Invalid", meaning: "`errors` names each field and its fault.", applies: takes_input },
    Refusal { status: 429, name: "TooManyRequests", meaning: "A limit was reached. Try again later.", applies: is_limited },
    Refusal { status: 503, name: "Unavailable", meaning: "A service that Recado needs failed. Try again.", applies: |_| true },
];

fn honours_if_match(route: &Route) -> bool {
    route.method == "PATCH" || route.name == crate::bindings::RollBackBinding::ROUTE.name
}

fn writes(route: &Route) -> bool {
    route.method != "GET"
}

fn is_limited(route: &Route) -> bool {
    writes(route) || matches!(route.access, Access::Owner | Access::Full | Access::Inbox)
}

fn takes_input(route: &Route) -> bool {
    writes(route) || route.paged || route.has_query || route.path.contains('{')
}

/// A public route that takes input checks a signature or a token of its own.
fn is_guarded(route: &Route) -> bool {
    route.access != Access::Public || takes_input(route)
}

fn responses(route: &Route, reply: Value) -> Object {
    let success = if route.status == 204 {
        json!({ "description": "Done." })
    } else {
        json!({ "description": "Success.", "content": { route.media_type: { "schema": reply } } })
    };
    let refusals = PROBLEMS.iter().filter(|problem| (problem.applies)(route)).map(|problem| {
        let (status, name) = match (route.refusals, problem.status) {
            (Refusals::ToolError, 400..500) => ("4XX".into(), TOOL_ERROR),
            _ => (problem.status.to_string(), problem.name),
        };
        (status, json!({ "$ref": format!("#/components/responses/{name}") }))
    });
    [(route.status.to_string(), success)].into_iter().chain(refusals).collect()
}

fn shared_responses(problem: &Value) -> Object {
    let properties = json!({ "success": { "const": false }, "error": { "type": "string" } });
    let refusal = json!({ "type": "object", "required": ["success", "error"], "properties": properties });
    let tool_error = json!({
        "description": "The token is wrong, or the tool refuses.",
        "content": { "application/json": { "schema": refusal }, "application/problem+json": { "schema": problem } },
    });
    let content = json!({ "application/problem+json": { "schema": problem } });
    let problems = PROBLEMS
        .iter()
        .map(|problem| (problem.name.to_owned(), json!({ "description": problem.meaning, "content": content })));
    problems.chain([(TOOL_ERROR.to_owned(), tool_error)]).collect()
}

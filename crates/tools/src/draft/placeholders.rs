//! Every placeholder must stand for something that will exist when the tool is called.

use std::collections::BTreeSet;

use recado_config::slug::check_secret_name;
use serde_json::{Value, json};

use super::Findings;
use super::credentials::{Credential, OWN_PREFIX};
use crate::template::{self, Reference};
use crate::{Declaration, schema};

const CONTEXT_VALUES: &[&str] =
    &["contact", "contact.phone", "contact.claimed_phone", "contact.name", "contact.id", "thread_id", "now"];
/// Each one copies a value into the request, so this bounds the request's size.
const MAX_PLACEHOLDERS: usize = 256;

/// Returns the schema, with a property added for each argument that is used but not declared.
pub fn check(declaration: &Declaration, credentials: &[Credential], findings: &mut Findings) -> Value {
    let mut uses = Vec::new();
    for source in &declaration.sources {
        let (field, request) = (&source.field, &source.request);
        collect_text(&format!("{field}.url"), &request.url, &mut uses, findings);
        for (part, fields) in [("headers", &request.headers), ("query", &request.query), ("cookies", &request.cookies)]
        {
            for (name, value) in fields.iter().flatten() {
                collect_field(&format!("{field}.{part}"), name, value, &mut uses, findings);
            }
        }
        request.body.iter().for_each(|body| collect(&format!("{field}.body"), body, &mut uses, findings));
        if let Some(value) = request.owner.as_ref().and_then(|owner| owner.is.as_ref()) {
            collect(&format!("{field}.owner.is"), value, &mut uses, findings);
        }
        for value in request.require.iter().flat_map(|require| &require.among) {
            collect(&format!("{field}.require.in"), value, &mut uses, findings);
        }
    }
    if uses.len() > MAX_PLACEHOLDERS {
        findings.error("", format!("has more than {MAX_PLACEHOLDERS} placeholders"));
        return declaration.input.clone();
    }

    let mut completed = declaration.input.clone();
    let (mut arguments, mut own_used) = (BTreeSet::new(), BTreeSet::new());
    for (field, reference) in uses {
        match reference {
            Reference::Argument(path) if arguments.insert(path) && !path.is_empty() => {
                check_argument(&field, path, &declaration.input, &mut completed, findings);
            }
            Reference::Argument(_) => {}
            // A second use could carry the credential to another origin.
            Reference::Secret(name) if name.starts_with(OWN_PREFIX) => {
                if !credentials.iter().any(|own| own.secret.name == name) || !own_used.insert(name) {
                    findings.error(field, format!("{{{{{reference}}}}} is reserved, or its header is given twice"));
                }
            }
            Reference::Secret(name) => {
                if let Err(fault) = check_secret_name(name) {
                    findings.error(field, format!("{{{{{reference}}}}} can never be set: a secret's name {fault}"));
                }
            }
            Reference::Context(path) => {
                if !CONTEXT_VALUES.contains(&path) && !path.starts_with("params.") && !path.starts_with("memory.") {
                    let known = CONTEXT_VALUES.join(", ");
                    findings.error(
                        field,
                        format!("{{{{{reference}}}}} does not exist: context has {known}, params.* and memory.*"),
                    );
                }
            }
        }
    }

    let used: BTreeSet<_> = arguments.iter().filter_map(|path| path.split('.').next()).collect();
    for (name, property) in schema::properties(&declaration.input) {
        let field = format!("input.properties.{name}");
        if name.len() > 64 || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
            findings.warn(&field, "may make a model vendor refuse every turn: use up to 64 of a-z, A-Z, 0-9 and _");
        }
        if !used.contains(name.as_str()) && !used.contains("") {
            findings.warn(field, format!("is never sent: no placeholder {{{{{name}}}}} uses it"));
        } else if !used.contains(name.as_str()) && !schema::is_described(&declaration.input, property) {
            findings.warn(field, "has no description, so the model must guess what it is");
        }
    }
    completed
}

fn check_argument(field: &str, path: &str, input: &Value, completed: &mut Value, findings: &mut Findings) {
    match schema::property(input, path) {
        Some(property) if schema::is_described(input, property) => {}
        Some(_) => {
            let field = format!("input.properties.{}.description", path.replace('.', ".properties."));
            findings.error(field, format!("is required: it tells the model what to put in {{{{{path}}}}}"));
        }
        None => {
            let hint = match path.split_once('.') {
                Some(("params" | "memory" | "contact", _)) => format!("did you mean {{{{context.{path}}}}}?"),
                Some(("secret", name)) => format!("did you mean {{{{secrets.{name}}}}}?"),
                _ => "declare it, with a description".to_owned(),
            };
            findings.error(field, format!("{{{{{path}}}}} is not a declared argument; {hint}"));
            let Some(completed) = completed.as_object_mut().filter(|_| !path.contains('.')) else { return };
            if let Some(Value::Object(properties)) = completed.get_mut("properties") {
                properties.insert(path.into(), json!({ "type": "string", "description": "" }));
            }
            if let Value::Array(required) = completed.entry("required").or_insert(json!([])) {
                required.extend((!required.iter().any(|name| name == path)).then(|| path.into()));
            }
        }
    }
}

type Uses<'a> = Vec<(String, Reference<'a>)>;

fn collect<'a>(field: &str, template: &'a Value, uses: &mut Uses<'a>, findings: &mut Findings) {
    match template {
        Value::String(text) => collect_text(field, text, uses, findings),
        Value::Array(items) => items.iter().for_each(|item| collect(field, item, uses, findings)),
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| collect_field(field, name, value, uses, findings))
        }
        _ => {}
    }
}

fn collect_field<'a>(parent: &str, name: &str, template: &'a Value, uses: &mut Uses<'a>, findings: &mut Findings) {
    let field: String = parent.chars().chain(['.']).chain(name.chars()).take(200).collect();
    if name.contains("{{") {
        findings.error(&field, "a placeholder may stand in a value, not in a name");
    }
    collect(&field, template, uses, findings);
}

fn collect_text<'a>(field: &str, text: &'a str, uses: &mut Uses<'a>, findings: &mut Findings) {
    match template::references(text) {
        Ok(references) => uses.extend(references.into_iter().map(|reference| (field.to_owned(), reference))),
        Err(fault) => findings.error(field, fault),
    }
}

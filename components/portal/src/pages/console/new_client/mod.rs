//! Making a client: from nothing, from another client or from a project.

mod made;

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use recado_api::FieldProblem;
use recado_api::new_clients::{CreateClient, LARGEST_PROJECT, MOST_PROJECT_FILES, OutlineProject, ProjectOutline};
use recado_api::tenants::{ListTenants, Tenant};
use serde_json::{Value, json};

use super::{Console, HOME};
use crate::api::Problem;
use crate::input::Input;
use crate::lang::Lang;
use crate::{Result, view, words};

/// Those that show their own errors.
const FIELDS: [&str; 6] = ["name", "slug", "markup_percent", "owner.name", "owner.email", "copy_of"];
const SECRET_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASS"];

#[derive(Template)]
#[template(path = "console/new_client.html")]
struct Form<'a> {
    l: Lang,
    action: &'a str,
    typed: &'a Input,
    clients: Vec<Tenant>,
    errors: Vec<FieldProblem>,
}

/// What the script shows once a folder is chosen.
#[derive(Template)]
#[template(path = "console/project_outline.html")]
struct Outline {
    l: Lang,
    read: std::result::Result<ProjectOutline, Vec<FieldProblem>>,
}

#[derive(Default)]
struct Variable {
    is_set: bool,
    /// The project's tenants that need it, as their options' values.
    tenants: BTreeSet<String>,
}

pub async fn page(console: &Console) -> Result {
    let (l, typed) = (console.l, &console.form);
    let mut page = console.page(l.t("New client", "Nuevo cliente")).under(l.t("Clients", "Clientes"), HOME);
    let mut errors = Vec::new();
    if typed.get("do") == "outline" {
        let read = match console.api.send::<OutlineProject>(&[], &json!({"files": files(typed)})).await {
            Ok(outline) => Ok(outline),
            Err(problem) => Err(errors_of(l, problem.in_place()?)),
        };
        return view::html(200, &Outline { l, read });
    } else if console.posted {
        let made = match body(l, typed) {
            Ok(body) => console.api.send::<CreateClient>(&[], &body).await,
            Err(problem) => Err(problem),
        };
        match made {
            Ok(made) => return made::show(console, &made),
            Err(problem) => (page.status, errors) = (problem.status, errors_of(l, problem.in_place()?)),
        }
    }
    let mut clients = console.api.all::<ListTenants, _>(&[], &[]).await?;
    clients.sort_by_cached_key(|client| client.name.to_lowercase());
    page.with(&Form { l, action: &console.path, typed, clients, errors })?.respond()
}

fn body(l: Lang, typed: &Input) -> Result<Value> {
    let text = |name| typed.get(name).trim();
    let missing = |field: &str, message: &str| {
        Problem::invalid(vec![FieldProblem { field: field.into(), message: message.into() }])
    };
    let mut body = json!({"name": text("name"), "slug": text("slug")});
    let markup = text("markup_percent").trim_end_matches(['%', ' ']).replace(',', ".");
    if !markup.is_empty() {
        body["markup_percent"] = markup.parse().map_or(json!(markup), Value::Number);
    }
    if !(text("owner.name").is_empty() && text("owner.email").is_empty()) {
        body["owner"] = json!({"name": text("owner.name"), "email": text("owner.email")});
    }
    match text("start") {
        "client" if text("copy_of").is_empty() => {
            return Err(missing("copy_of", l.t("Choose the client to copy.", "Elige el cliente que se copiará.")));
        }
        "client" => body["copy_of"] = text("copy_of").into(),
        "project" if text("path").is_empty() => {
            return Err(missing("project", l.t("Choose the project's folder.", "Elige la carpeta del proyecto.")));
        }
        "project" => {
            let variables: Value = typed.all("variable").into_iter().zip(typed.all("value")).collect();
            let tenant = Some(percent_decode_str(text("tenant")).decode_utf8_lossy()).filter(|name| !name.is_empty());
            body["project"] = json!({"files": files(typed), "variables": variables, "tenant": tenant});
        }
        _ => {}
    }
    Ok(body)
}

fn files(typed: &Input) -> Value {
    let files = typed.all("path").into_iter().zip(typed.all("content"));
    files.map(|(path, content)| json!({"path": path, "content_base64": content})).collect()
}

fn errors_of(l: Lang, problem: Problem) -> Vec<FieldProblem> {
    let (field, message) = match problem.code.as_str() {
        _ if !problem.errors.is_empty() => return problem.errors,
        "duplicate" => ("slug", l.t("Another client has this one.", "Otro cliente ya tiene este.")),
        _ => ("", words::problem(&l, &problem)),
    };
    vec![FieldProblem { field: field.into(), message: message.into() }]
}

impl Form<'_> {
    fn errors_at(&self, field: &str) -> Vec<&str> {
        self.errors.iter().filter(|error| error.field == field).map(|error| error.message.as_str()).collect()
    }

    /// Those of a project say for themselves where they are.
    fn other_errors(&self) -> Vec<String> {
        let others = self.errors.iter().filter(|error| !FIELDS.contains(&error.field.as_str()));
        let line = |FieldProblem { field, message }: &FieldProblem| match field.as_str() {
            "" | "project" => message.clone(),
            field => format!("{field}: {message}"),
        };
        others.map(line).collect()
    }
}

/// It has no space, so that `data-is` can list it.
fn option_value(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

fn variables(outline: &ProjectOutline) -> BTreeMap<&str, Variable> {
    let mut all = BTreeMap::<_, Variable>::new();
    for tenant in &outline.tenants {
        for named in &tenant.variables {
            let variable = all.entry(named.name.as_str()).or_default();
            variable.is_set = named.is_set;
            variable.tenants.extend(tenant.name.as_deref().map(option_value));
        }
    }
    all
}

fn is_secret(variable: &str) -> bool {
    SECRET_WORDS.iter().any(|word| variable.to_uppercase().contains(word))
}

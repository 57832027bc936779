//! A tool's file is what the API takes, except that it names its `connection`, since ids differ between tenants.

use std::path::Path;

use anyhow::Result;
use recado_api::Object;
use recado_api::connections::Connection;
use recado_api::tools::Tool;
use serde_json::{Value, json};

use super::Item;
use super::environment::Variables;
use crate::files::Files;
use crate::yaml;

/// What the API adds to a tool as it was written.
const READ_ONLY: [&str; 9] =
    ["id", "format", "revision", "confirms", "source", "sync_status", "created_at", "updated_at", "warnings"];

pub(super) fn read(files: &dyn Files, project: &Path, variables: &Variables) -> Result<Vec<Item>> {
    let tools = yaml::files_in(files, &project.join("tools"))?.into_iter().map(|path| {
        let (fields, place) = yaml::read(files, &path, variables)?;
        let slug = fields.get("slug").or(fields.get("name")).and_then(Value::as_str);
        let name = slug.ok_or_else(|| place.field("slug").error("is required"))?.to_owned();
        Ok(Item { name, fields: tidy(fields), place })
    });
    super::unique(tools.collect::<Result<_>>()?)
}

/// A stored tool as its file would have it.
pub fn as_file(tool: &Tool, connections: &[Connection]) -> Value {
    let mut fields = tidy(json!(tool));
    let name_of = |id: &str| Some(connections.iter().find(|connection| connection.id.ends_with(id))?.name.clone());
    swap(&mut fields, "connection_id", "connection", &mut |id| name_of(id).unwrap_or_else(|| id.to_owned()));
    fields
}

/// Turns each `connection` into a `connection_id`.
pub fn link(tool: &mut Value, id_of: &mut impl FnMut(&str) -> String) {
    swap(tool, "connection", "connection_id", id_of);
}

/// The arguments that a call must have, in any of the formats.
pub fn required_arguments(tool: &Value) -> Vec<&str> {
    let schemas = [&tool["declaration"]["input"], &tool["schema"]];
    let listed = schemas.into_iter().filter_map(|schema| schema["required"].as_array()).flatten();
    let sources = tool["recipe"]["sources"].as_object().into_iter().flat_map(|sources| sources.values());
    let parameters = sources.filter_map(|source| source["params"].as_array()).flatten();
    let asked = parameters.filter(|parameter| parameter["from"] == "llm" && parameter["required"] == true);
    listed.chain(asked.map(|parameter| &parameter["name"])).filter_map(Value::as_str).collect()
}

fn tidy(mut tool: Value) -> Value {
    let is_flat = tool.get("url").is_some() && tool.get("name").is_some();
    if let Some(fields) = tool.as_object_mut() {
        fields.retain(|key, value| !(value.is_null() || READ_ONLY.contains(&key.as_str()) || is_flat && key == "slug"));
    }
    tool
}

/// Visits each place where a request's fields can stand. A body or a schema may have fields of the same names.
pub fn visit_requests(holder: &mut Value, visit: &mut impl FnMut(&mut Object)) {
    let Some(fields) = holder.as_object_mut() else { return };
    visit(fields);
    for (key, inner) in fields {
        match (key.as_str(), inner) {
            ("declaration" | "request" | "recipe", inner) => visit_requests(inner, visit),
            ("sources", Value::Object(sources)) => {
                sources.values_mut().for_each(|source| visit_requests(source, visit))
            }
            _ => {}
        }
    }
}

fn swap(tool: &mut Value, from: &str, to: &str, translate: &mut impl FnMut(&str) -> String) {
    visit_requests(tool, &mut |fields| {
        if let Some(translated) = fields.get(from).and_then(Value::as_str).map(&mut *translate) {
            let at = fields.keys().position(|key| key == from).unwrap_or_default();
            fields.shift_remove(from);
            fields.shift_remove(to);
            fields.shift_insert(at.min(fields.len()), to.to_owned(), translated.into());
        }
    });
}

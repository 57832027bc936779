//! Rewrites Swagger 2.0's fields as OpenAPI 3's.
//!
//! `definitions` and shared `parameters` stay where their `$ref`s point. A body that is given as parameters stays too,
//! since making one for each operation would copy whatever they share.

use serde_json::{Value, json};

use super::tidy::METHODS;
use crate::document::items;

/// A document of any version may have these fields, left over from an older one.
pub fn upgrade(root: &mut Value, is_swagger: bool) {
    let server = server(root).filter(|_| items(&root["servers"]).is_empty());
    let Some(root) = root.as_object_mut() else { return };
    root.extend(server.map(|url| ("servers".into(), json!([{ "url": url }]))));

    if let Some(Value::Object(schemes)) = root.shift_remove("securityDefinitions")
        && let Some(components) = root.entry("components").or_insert(json!({})).as_object_mut()
        && let Some(known) = components.entry("securitySchemes").or_insert(json!({})).as_object_mut()
    {
        for (name, scheme) in schemes {
            known.entry(name).or_insert(scheme);
        }
    }

    let restyle = |parameter| set_style(parameter, is_swagger);
    for (field, value) in root {
        match field.as_str() {
            "parameters" => children(Some(value)).for_each(restyle),
            "components" => children(value.get_mut("parameters")).for_each(restyle),
            "paths" => {
                for (field, value) in children(Some(value)).filter_map(Value::as_object_mut).flatten() {
                    match field.as_str() {
                        "parameters" => children(Some(value)).for_each(restyle),
                        method if METHODS.contains(&method) => children(value.get_mut("parameters")).for_each(restyle),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}

fn server(root: &Value) -> Option<String> {
    let path = root["basePath"].as_str().map(|path| format!("/{}", path.trim_start_matches('/')));
    let Some(host) = root["host"].as_str().filter(|host| !host.is_empty()) else { return path };
    let offers =
        |wanted| items(&root["schemes"]).iter().filter_map(Value::as_str).any(|one| one.eq_ignore_ascii_case(wanted));
    let scheme = match () {
        () if host.contains("://") => "",
        () if offers("http") && !offers("https") => "http://",
        () => "https://",
    };
    Some(format!("{scheme}{}{}", host.trim_end_matches('/'), path.unwrap_or_default()))
}

fn set_style(parameter: &mut Value, is_swagger: bool) {
    let Some(parameter) = parameter.as_object_mut().filter(|parameter| !parameter.contains_key("style")) else {
        return;
    };
    let format = parameter.get("collectionFormat").and_then(Value::as_str);
    let style = match format.or((is_swagger && !parameter.contains_key("explode")).then_some("csv")) {
        None | Some("multi") => return,
        Some("csv") => "form",
        Some("ssv") => "spaceDelimited",
        Some("pipes") => "pipeDelimited",
        Some(other) => other,
    };
    let style = Value::from(style);
    parameter.extend([("style".into(), style), ("explode".into(), false.into())]);
}

fn children(parent: Option<&mut Value>) -> Box<dyn Iterator<Item = &mut Value> + '_> {
    match parent {
        Some(Value::Array(items)) => Box::new(items.iter_mut()),
        Some(Value::Object(fields)) => Box::new(fields.values_mut()),
        _ => Box::new(std::iter::empty()),
    }
}

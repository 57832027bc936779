//! The tool editor's one switch for `send_token`, which a tool has on each of its requests and which is on if left out.

use serde_json::{Map, Value, json};

use crate::form::{Field, Kind};
use crate::lang::Lang;

const FIELD: &str = "send_token";

pub fn switch(l: Lang) -> Field {
    Kind::Switch.field(FIELD, l.t("Send it the agent's tool token", "Enviarle el token de herramientas del agente")).hint(l.t(
        "Only for a server of your own that checks it. Whoever has the token can call your endpoints as the agent.",
        "Solo para un servidor tuyo que lo compruebe. Quien tenga el token puede llamar a tus endpoints como si fuera el agente.",
    ))
}

/// A flat tool is its own request. A recipe has no such field.
fn requests(tool: &mut Value) -> Vec<(&str, &mut Map<String, Value>)> {
    if tool.get("url").is_some() {
        return tool.as_object_mut().map(|flat| ("", flat)).into_iter().collect();
    }
    let mut found = Vec::new();
    for (name, block) in tool.get_mut("declaration").and_then(Value::as_object_mut).into_iter().flatten() {
        match (name.as_str(), block) {
            ("request", Value::Object(request)) => found.push(("", request)),
            ("sources", Value::Object(sources)) => {
                found.extend(sources.iter_mut().filter_map(|(key, one)| Some((key.as_str(), one.as_object_mut()?))));
            }
            _ => {}
        }
    }
    found
}

fn sends(request: &Map<String, Value>) -> bool {
    request.get(FIELD) != Some(&json!(false))
}

/// The switch is on if any request sends the token. Only sources that differ go on showing their own setting.
pub fn for_form(mut tool: Value) -> Value {
    let mut requests = requests(&mut tool);
    let is_on = requests.iter().any(|(_, request)| sends(request));
    for (_, request) in requests.iter_mut().filter(|(_, request)| sends(request) == is_on) {
        request.shift_remove(FIELD);
    }
    if is_on {
        tool[FIELD] = json!(true);
    }
    tool
}

/// Moves the switch into the requests. While it is on, a stored `true` stays, so that saving changes nothing unasked.
pub fn for_api(tool: &mut Value, mut stored: Value) {
    let Some(switch) = tool.as_object_mut().and_then(|tool| tool.shift_remove(FIELD)) else { return };
    let (before, is_flat) = (requests(&mut stored), tool.get("url").is_some());
    for (key, request) in requests(tool) {
        let was = before.iter().find(|old| old.0 == key).and_then(|old| old.1.get(FIELD));
        if switch != true {
            request.entry(FIELD).or_insert(json!(false));
        } else if was.is_some_and(|was| is_flat || *was == true) {
            request.entry(FIELD).or_insert(json!(true));
        }
    }
}

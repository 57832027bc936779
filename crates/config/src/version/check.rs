use std::collections::BTreeSet;

use serde_json::Value;

use super::{CAP_RANGE, MAX_TOOLS, Route, Routing, ToolReference};
use crate::Findings;

const GUARDRAIL_KEYS: [&str; 3] = ["capConversacion", "capExecucion", "urgencyPhrases"];
const MAX_PHRASES: usize = 500;
const MAX_PHRASE_CHARS: usize = 200;
const MAX_ROUTES: usize = 100;
const MAX_ROUTE_NAME_CHARS: usize = 100;
/// What fits in a WhatsApp list message.
const MENU_ROWS: usize = 10;
const MENU_LABEL_CHARS: usize = 24;

/// Whatever passes here, `GuardrailsConfig::read` reads whole. No key turns a guardrail off.
pub fn check_guardrails(config: &Value) -> Findings {
    let mut findings = Findings::default();
    for (key, value) in findings.entries("guardrails_config", config) {
        let field = &format!("guardrails_config.{key}");
        match key.as_str() {
            "capConversacion" | "capExecucion" => findings.whole_number(field, value, CAP_RANGE),
            "urgencyPhrases" => {
                let phrases: Vec<String> = findings.read(field, value).unwrap_or_default();
                check_phrases(&mut findings, field, &phrases);
            }
            _ => findings.warn_unknown("guardrails_config", key, &GUARDRAIL_KEYS),
        }
    }
    findings
}

/// Whatever passes here, `Routing::read` reads whole.
pub fn check_routing(routing: &Value) -> Findings {
    let mut findings = Findings::default();
    for (key, value) in findings.entries("routing", routing) {
        match (key.as_str(), value.as_array()) {
            ("routes", Some(routes)) if routes.len() <= MAX_ROUTES => check_routes(&mut findings, routes),
            ("routes", _) => {
                findings.refuse("routing.routes", format!("must be a list of at most {MAX_ROUTES} routes"))
            }
            _ => findings.refuse(format!("routing.{key}"), "unknown field, expected `routes`"),
        }
    }
    findings
}

/// All that can be said of a version's `tools` without looking them up. Gives the sound ones, with their places.
pub fn check_tools<'a>(tools: &'a [String], routing: &str) -> (Vec<(usize, ToolReference<'a>)>, Findings) {
    let (mut references, mut slugs, mut findings) = (Vec::new(), BTreeSet::new(), Findings::default());
    if tools.len() > MAX_TOOLS {
        findings.refuse("tools", format!("must list at most {MAX_TOOLS} tools"));
        return (references, findings);
    }
    for (index, text) in tools.iter().enumerate() {
        let field = format!("tools[{index}]");
        match ToolReference::parse(text) {
            None => findings.refuse(field, format!("`{text}` must be a slug, or a slug with @ and a revision number")),
            Some(tool) if !slugs.insert(tool.slug) => {
                findings.refuse(field, format!("`{}` is listed twice", tool.slug))
            }
            Some(tool) => references.push((index, tool)),
        }
    }
    for (index, route) in Routing::read(routing).routes.iter().enumerate() {
        for slug in route.tools.iter().flatten().filter(|slug| !slugs.contains(slug.as_str())) {
            let message = format!("`{slug}` is not the slug of one of the version's tools");
            findings.refuse(format!("routing.routes[{index}].tools"), message);
        }
    }
    (references, findings)
}

fn check_routes(findings: &mut Findings, routes: &[Value]) {
    if routes.len() > MENU_ROWS {
        findings.warn(format!("routing has {} routes, and a WhatsApp list holds only {MENU_ROWS}.", routes.len()));
    }
    let mut names = BTreeSet::new();
    for (index, route) in routes.iter().enumerate() {
        let field = format!("routing.routes[{index}]");
        let Some(route) = findings.read::<Route>(&field, route) else { continue };
        findings.text(&format!("{field}.name"), &route.name, MAX_ROUTE_NAME_CHARS);
        if let Some(label) = &route.label {
            findings.text(&format!("{field}.label"), label, MAX_ROUTE_NAME_CHARS);
            if label.chars().count() > MENU_LABEL_CHARS {
                findings.warn(format!("{field}.label is longer than the {MENU_LABEL_CHARS} characters of a menu row."));
            }
        }
        check_phrases(findings, &format!("{field}.keywords"), &route.keywords);
        if route.tools.is_some_and(|tools| tools.len() > MAX_TOOLS) {
            findings.refuse(format!("{field}.tools"), format!("must list at most {MAX_TOOLS} tools"));
        }
        if !names.insert(route.name) {
            findings.refuse(format!("{field}.name"), "an earlier route has the same name");
        }
    }
}

fn check_phrases(findings: &mut Findings, field: &str, phrases: &[String]) {
    if phrases.len() > MAX_PHRASES {
        return findings.refuse(field, format!("must list at most {MAX_PHRASES} phrases"));
    }
    for (index, phrase) in phrases.iter().enumerate() {
        findings.text(&format!("{field}[{index}]"), phrase, MAX_PHRASE_CHARS);
    }
}

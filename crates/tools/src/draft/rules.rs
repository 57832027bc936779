//! The fixed rules on a declaration's blocks. An error refuses the tool, and a warning does not.

use std::collections::BTreeSet;

use http::HeaderName;
use recado_address::Guard;
use recado_config::connection::is_transport_header;
use serde_json::Value;

use super::{Findings, is_credential};
use crate::approval::{Approval, Threshold};
use crate::declaration::{Encoding, MAX_TIMEOUT_MS, Source, SuccessWhen};
use crate::request::url;
use crate::template::{self, Piece, Reference, text_of};
use crate::{Declaration, path, schema};

const MAX_SOURCES: usize = 8;
const MAX_HEADERS: usize = 64;
const MAX_PICKED: usize = 256;
const MAX_REMEMBERED: usize = 16;
const MAX_SUCCESS_VALUES: usize = 64;
const MAX_TEXT_CHARS: usize = 1000;
/// The results of several sources sit beside these.
const RESERVED_KEYS: &[&str] = &["success", "outcome", "instruction"];
const PHONE_WORDS: &[&str] = &["phone", "telefon", "celular", "whatsapp", "mobile", "movil"];

/// The one costly rule. It gives no warnings.
pub fn check_schema(declaration: &Declaration, findings: &mut Findings) {
    for (path, fault) in schema::check_schema(&declaration.input).err().unwrap_or_default() {
        findings.error(format!("input.{path}").trim_end_matches('.'), fault);
    }
}

pub fn check(declaration: &Declaration, slug: &str, guard: &Guard, findings: &mut Findings) {
    if declaration.sources.len() > MAX_SOURCES {
        findings.error("sources", format!("may have at most {MAX_SOURCES} requests"));
    }
    for source in declaration.sources.iter().take(MAX_SOURCES) {
        if source.field != "request" && (!is_name(&source.key) || RESERVED_KEYS.contains(&source.key.as_str())) {
            findings.error(
                &source.field,
                format!("a key has letters, digits, _ and -, and is none of {}", RESERVED_KEYS.join(", ")),
            );
        }
        check_url(source, &declaration.input, guard, findings);
        check_headers(source, findings);
        check_body(source, findings);
        check_extras(source, &declaration.input, findings);
        check_screen(source, declaration.writes(source), findings);
        check_calendar(source, findings);
    }
    check_response(declaration, findings);
    check_behavior(declaration, findings);
    super::confirms::check(declaration, slug, findings);
    super::starts_at::check(declaration, slug, findings);
    check_identity(declaration, findings);
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

fn check_url(source: &Source, input: &Value, guard: &Guard, findings: &mut Findings) {
    let (field, request) = (format!("{}.url", source.field), &source.request);
    let parts = url::split(&request.url);
    // A template that does not parse has been reported with the placeholders.
    let Ok(origin) = template::parse(parts.origin) else { return };
    findings.exposed.extend(
        parts.origin.rsplit_once('@').and_then(|(before, _)| before.rsplit([':', '/']).next()).map(str::to_owned),
    );
    let references = template::references(parts.origin).unwrap_or_default();
    if request.url.contains('#') || request.url.trim().contains(char::is_control) {
        findings.error(field, "must not contain # or a line break; write # as %23");
        return;
    }
    if request.connection_id.is_some() {
        if !parts.origin.is_empty() {
            findings.error(&field, "must be a path, since it is appended to the connection's base_url");
        }
    } else if let Some(reference) = references.iter().find(|reference| !reference.is_tenants_own()) {
        findings
            .error(&field, format!("{{{{{reference}}}}} cannot be in the host: only secrets and context.params can"));
    } else if let Err(refusal) = guard.check(&sample_origin(&origin)) {
        // A host that is filled in later may turn out to be one that the operator allows over plain HTTP.
        if references.is_empty() || !parts.origin.starts_with("http://") || !guard.allows_private_hosts() {
            findings.error(&field, refusal.to_string());
        }
    }

    for reference in template::references(parts.path).unwrap_or_default() {
        if matches!(reference, Reference::Argument(name) if schema::property(input, name).is_some() && !name.contains('.') && !schema::is_required(input, name))
        {
            findings.warn(
                &field,
                format!("{{{{{reference}}}}} is optional, but the call fails without it: make it required"),
            );
        }
    }
    let inline =
        parts.query.split('&').filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name, value.to_owned()));
    for (name, value) in
        inline.chain(request.query.iter().flatten().map(|(name, value)| (name.as_str(), text_of(value))))
    {
        if is_credential(name, &value) {
            findings.expose(&field, name, &value);
        }
    }
}

/// The origin with a harmless value in each placeholder, so that its fixed parts can be judged now.
fn sample_origin(pieces: &[Piece]) -> String {
    pieces.iter().fold(String::new(), |origin, piece| match piece {
        Piece::Text(text) => origin + text,
        Piece::Placeholder(_) if origin.ends_with(':') => origin + "443",
        Piece::Placeholder(_) => origin + "a.example",
    })
}

fn check_headers(source: &Source, findings: &mut Findings) {
    let mut seen = BTreeSet::new();
    for (name, value) in source.request.headers.iter().flatten() {
        let (field, lower) = (format!("{}.headers.{name}", source.field), name.to_ascii_lowercase());
        // One that was written here has been taken out by now, so this came from a recipe's fixed parameter.
        if is_credential(name, &text_of(value)) {
            findings.expose(&field, name, &text_of(value));
        }
        let says_form = lower == "content-type" && text_of(value).to_ascii_lowercase().contains("form-urlencoded");
        if says_form && source.request.body.is_some() && source.request.encoding != Some(Encoding::Form) {
            findings.warn(&field, "says that the body is a form, but it is sent as JSON: set encoding to \"form\"");
        }
        let fault = match () {
            () if HeaderName::try_from(name).is_err() => "is not a header name",
            () if is_transport_header(name) => "is set by Recado: leave it out",
            () if value.is_array() || value.is_object() => "must be a string",
            () if text_of(value).contains(char::is_control) => "must not contain a line break or control character",
            () if text_of(value).trim() != text_of(value) => "must not start or end with a space",
            () if !seen.insert(lower) => "is given twice",
            () if seen.len() > MAX_HEADERS => "is one header too many",
            () => continue,
        };
        findings.error(field, fault);
    }
}

fn check_body(source: &Source, findings: &mut Findings) {
    let (field, Some(body)) = (format!("{}.body", source.field), &source.request.body) else { return };
    if source.method.is_safe() {
        findings.error(&field, format!("a {} request has no body: use query, or another method", source.method));
    }
    if source.request.encoding == Some(Encoding::Form) && !body.is_object() && template::lone_argument(body).is_none() {
        findings.error(&field, "must be an object, to be sent as a form");
    }
    for (name, value) in body.as_object().into_iter().flatten() {
        if value.as_str().is_some_and(|value| is_credential(name, value)) {
            findings.expose(&field, name, &text_of(value));
        }
    }
}

fn check_extras(source: &Source, input: &Value, findings: &mut Findings) {
    let (field, request) = (&source.field, &source.request);
    for argument in request.styles.keys().filter(|argument| schema::property(input, argument).is_none()) {
        findings.error(format!("{field}.styles.{argument}"), "is not a declared argument");
    }
    for (name, value) in request.cookies.iter().flatten() {
        if is_credential(name, &text_of(value)) {
            findings.expose(&format!("{field}.cookies"), name, &text_of(value));
        }
    }
    let Some(target) = &request.mcp else { return };
    if source.method != http::Method::POST || request.encoding == Some(Encoding::Form) {
        findings.error(format!("{field}.mcp"), "is always a POST of JSON: leave out method and encoding");
    }
    if target.tool.is_empty() {
        findings.error(format!("{field}.mcp.tool"), "must not be empty");
    }
    if target.param_headers.len() > MAX_HEADERS
        || target.param_headers.keys().any(|name| HeaderName::try_from(name).is_err())
    {
        findings.error(format!("{field}.mcp.param_headers"), format!("takes up to {MAX_HEADERS} header names"));
    }
}

fn check_screen(source: &Source, writes: bool, findings: &mut Findings) {
    let (owner, require) = (source.request.owner.as_ref(), source.request.require.as_ref());
    let paths = [
        ("owner.path", owner.map(|owner| &owner.path)),
        ("owner.list", owner.and_then(|owner| owner.list.as_ref())),
        ("require.path", require.map(|require| &require.path)),
    ];
    for (name, at) in paths.into_iter().filter_map(|(name, at)| Some((name, at?))) {
        let too_late = "judges an answer, so it belongs on a read: put one before this write, in sources";
        if let Err(fault) = if writes { Err(too_late.into()) } else { path::check(at) } {
            findings.error(format!("{}.{name}", source.field), fault);
        }
    }
    if require.is_some_and(|require| !(1..=MAX_SUCCESS_VALUES).contains(&require.among.len())) {
        findings.error(format!("{}.require.in", source.field), format!("must have 1 to {MAX_SUCCESS_VALUES} values"));
    }
}

fn check_calendar(source: &Source, findings: &mut Findings) {
    let (field, request) = (&source.field, &source.request);
    let Some(action) = request.caldav else { return };
    if source.method != http::Method::POST || request.encoding.is_some() || request.mcp.is_some() {
        findings.error(format!("{field}.caldav"), "makes its own requests: leave out method, encoding and mcp");
    }
    for (name, fault) in action.check_fields(request.body.as_ref().unwrap_or(&Value::Null)) {
        findings.error(format!("{field}.body.{name}"), fault);
    }
}

fn check_response(declaration: &Declaration, findings: &mut Findings) {
    let response = &declaration.response;
    let picked = response.pick.as_deref().unwrap_or_default();
    if picked.len() > MAX_PICKED {
        findings.error("response.pick", format!("may have at most {MAX_PICKED} paths"));
    }
    for (index, fault) in picked.iter().enumerate().filter_map(|(index, path)| Some((index, path::check(path).err()?)))
    {
        findings.error(format!("response.pick[{index}]"), fault);
    }
    if response.limit == Some(0) {
        findings.error("response.limit", "must be at least 1");
    }
    if response.remember.len() > MAX_REMEMBERED {
        findings.error("response.remember", format!("may have at most {MAX_REMEMBERED} values"));
    }
    for (name, path) in &response.remember {
        let named = if is_name(name) { Ok(()) } else { Err("a name has 1 to 64 letters, digits, _ or -".to_owned()) };
        if let Err(fault) = named.and_then(|()| path::check(path)) {
            findings.error(format!("response.remember.{name}"), fault);
        }
    }
    response.success_when.iter().for_each(|rule| check_success_when(rule, findings));
    for (key, text) in &declaration.errors {
        let is_status = key.len() == 3 && key.parse().is_ok_and(|status: u16| (200..600).contains(&status));
        if !is_status && !["4xx", "5xx", "timeout", "default"].contains(&key.as_str()) {
            findings.error(format!("errors.{key}"), "a key is a status such as 409, or 4xx, 5xx, timeout or default");
        } else if text.trim().is_empty() || text.chars().count() > MAX_TEXT_CHARS {
            findings.error(format!("errors.{key}"), format!("must have 1 to {MAX_TEXT_CHARS} characters"));
        }
    }
}

fn check_success_when(rule: &SuccessWhen, findings: &mut Findings) {
    if let Err(fault) = path::check(&rule.path) {
        findings.error("response.success_when.path", fault);
    }
    let Some(among) = &rule.among else { return };
    if !(1..=MAX_SUCCESS_VALUES).contains(&among.len()) {
        let fault = format!("must have 1 to {MAX_SUCCESS_VALUES} values: leave it out to take any value");
        findings.error("response.success_when.in", fault);
    }
    for (index, value) in among.iter().enumerate() {
        if value.is_null() || value.is_array() || value.is_object() || text_of(value).trim().is_empty() {
            let fault = "must be a number, a boolean or a string that is not blank";
            findings.error(format!("response.success_when.in[{index}]"), fault);
        }
    }
}

fn check_behavior(declaration: &Declaration, findings: &mut Findings) {
    let behavior = &declaration.behavior;
    if behavior.timeout_ms.is_some_and(|timeout| !(1..=MAX_TIMEOUT_MS).contains(&timeout)) {
        findings.error("behavior.timeout_ms", format!("must be from 1 to {MAX_TIMEOUT_MS}"));
    }
    if behavior.announce.as_ref().is_some_and(|text| text.chars().count() > MAX_TEXT_CHARS) {
        findings.error("behavior.announce", format!("is longer than {MAX_TEXT_CHARS} characters"));
    }
    if let Some(Approval::Over(Threshold { argument, over })) = &behavior.approval {
        if schema::property(&declaration.input, argument).is_none() {
            findings.error("behavior.approval.argument", "is not a declared argument");
        }
        if over.as_f64().is_none_or(|over| over < 0.0) {
            findings.error("behavior.approval.over", "must be a number that is not negative");
        }
    }
    for (argument, list) in &behavior.restrict {
        if schema::property(&declaration.input, argument).is_none() {
            findings.error(format!("behavior.restrict.{argument}"), "is not a declared argument");
        } else if !is_name(list) {
            findings
                .error(format!("behavior.restrict.{argument}"), "must be the name under which a tool remembers a list");
        }
    }
}

fn check_identity(declaration: &Declaration, findings: &mut Findings) {
    let names = schema::properties(&declaration.input).map(|(name, _)| name);
    for name in names.filter(|name| PHONE_WORDS.iter().any(|word| name.to_lowercase().contains(word))) {
        let advice = "is filled by the model, so a customer can give someone else's: to identify them, use {{context.contact.phone}}";
        findings.warn(format!("input.properties.{name}"), advice);
    }
}

//! Whether an edit sends a stored credential somewhere new.
//!
//! Origins are compared as text, because a tool's URL is a template that no URL parser takes. Two spellings of one
//! origin may count as different, which only asks for the credential again. Two origins never count as the same.

use std::collections::BTreeSet;

use serde_json::Value;

pub fn same(one: &str, other: &str) -> bool {
    of(one) == of(other)
}

/// Whether each request of the `new` five-block declaration goes where the `old` one's request of that key went.
pub fn stays_within(old: &str, new: &str) -> bool {
    matches!((called_by(old), called_by(new)), (Some(old), Some(new)) if new.is_subset(&old))
}

/// Each request's key, connection and origin. A credential belongs to one request, so the key counts.
fn called_by(declaration: &str) -> Option<BTreeSet<(String, Option<String>, String)>> {
    let declaration: Value = serde_json::from_str(declaration).ok()?;
    let request = declaration.get("request");
    let sources = [declaration.get("sources"), request.and_then(|request| request.get("sources"))];
    let sources = sources.into_iter().flatten().filter_map(Value::as_object).flatten();
    let lone = request.filter(|request| request.get("url").is_some()).map(|request| ("", request));
    let called = lone.into_iter().chain(sources.map(|(key, request)| (key.as_str(), request))).map(|(key, request)| {
        let text = |field| request.get(field).and_then(Value::as_str);
        let (connection, url) = (text("connection_id"), text("url").unwrap_or_default());
        let is_path = !url.split('/').next().unwrap_or_default().contains(':') && !url.starts_with("//");
        let origin = if connection.is_some() && is_path { String::new() } else { of(url) };
        (key.to_owned(), connection.map(str::to_owned), origin)
    });
    Some(called.collect())
}

fn of(url: &str) -> String {
    // As URL parsers do, skip tabs and line breaks anywhere, and any number of slashes after the scheme.
    let url = url.trim().replace(['\t', '\n', '\r'], "");
    let Some((scheme, rest)) = url.split_once(':') else { return url };
    let scheme = scheme.to_ascii_lowercase();
    let authority = rest.trim_start_matches(['/', '\\']).split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let authority = match scheme.as_str() {
        "https" => authority.strip_suffix(":443").unwrap_or(authority),
        "http" => authority.strip_suffix(":80").unwrap_or(authority),
        _ => return url,
    };
    // The names of placeholders are case-sensitive.
    let authority = if authority.contains('{') { authority.to_owned() } else { authority.to_ascii_lowercase() };
    format!("{scheme}://{authority}")
}

//! URL templates. They are cut into host, segments and query pairs first, so a value stays inside its own part.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::fill::Values;
use crate::template::{self, Piece, text_of};

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// No placeholder's name holds a character that these are cut at.
pub struct Parts<'a> {
    /// Scheme, host and port. Empty in a URL that is relative to a connection.
    pub origin: &'a str,
    pub path: &'a str,
    pub query: &'a str,
}

pub fn split(template: &str) -> Parts<'_> {
    let template = template.trim().split('#').next().unwrap_or_default();
    let (address, query) = template.split_once('?').unwrap_or((template, ""));
    let origin_length = match address.split_once("://").filter(|(scheme, _)| !scheme.contains('/')) {
        Some((_, rest)) => address.len() - rest.len() + rest.find('/').unwrap_or(rest.len()),
        None => 0,
    };
    let (origin, path) = address.split_at_checked(origin_length).unwrap_or(("", address));
    Parts { origin, path, query }
}

pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}

pub fn encode_pairs(pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    let pairs = pairs.iter().map(|(name, value)| format!("{}={}", encode(name.as_ref()), encode(value.as_ref())));
    pairs.collect::<Vec<_>>().join("&")
}

pub(super) fn fill(
    template: &str,
    base: Option<&str>,
    more: &[(String, String)],
    values: &Values,
) -> Result<String, String> {
    let parts = split(template);
    let (mut url, base_query) = match base.map(split) {
        Some(base) => (format!("{}{}", base.origin, base.path), base.query),
        None => (fill_origin(parts.origin, values)?, ""),
    };
    if !parts.path.is_empty() {
        url.truncate(url.trim_end_matches('/').len());
        for segment in parts.path.strip_prefix('/').unwrap_or(parts.path).split(['/', '\\']) {
            url.push('/');
            url.push_str(&fill_segment(segment, values)?);
        }
    }
    let mut query = vec![base_query.to_owned()];
    for pair in parts.query.split('&') {
        query.extend(values.text(&template::parse(pair)?, encode)?);
    }
    query.push(encode_pairs(more));
    query.retain(|pair| !pair.is_empty());
    Ok(if query.is_empty() { url } else { format!("{url}?{}", query.join("&")) })
}

fn fill_origin(origin: &str, values: &Values) -> Result<String, String> {
    let fits = |text: &String| text.chars().all(|c| c.is_alphanumeric() || ".-_:".contains(c));
    let pieces = template::parse(origin)?.into_iter().map(|piece| match piece {
        Piece::Text(text) => Ok(text.to_owned()),
        Piece::Placeholder(reference) => {
            let value = values.get(reference)?.filter(|_| reference.is_tenants_own());
            value
                .map(|value| text_of(&value))
                .filter(fits)
                .ok_or_else(|| format!("{reference} cannot be part of a host"))
        }
    });
    pieces.collect()
}

fn fill_segment(segment: &str, values: &Values) -> Result<String, String> {
    let references = template::references(segment)?;
    for reference in &references {
        // Without it, `/bookings/{{id}}` would address the whole collection.
        if values.get(*reference)?.is_none_or(|value| value.is_null() || value == "") {
            return Err(format!("{reference} is part of the URL's path, so it needs a value"));
        }
    }
    let filled = values.text(&template::parse(segment)?, encode)?.unwrap_or_default();
    match references.first() {
        Some(reference) if matches!(&*percent_decode_str(&filled).decode_utf8_lossy(), "." | "..") => {
            Err(format!("{reference} is part of the URL's path, so it cannot be \".\" or \"..\""))
        }
        _ => Ok(filled),
    }
}

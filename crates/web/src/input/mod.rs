//! Turns a body or a query into an operation's types, or says which fields are at fault and why.

use recado_api::{DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Object, Paging, Route};
use recado_config::reading;
use recado_types::common::Page;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use recado_config::reading::field_names;

use crate::{Problem, refuse};

const MOST_DEPTH: usize = 64;
const BOM: &[u8] = b"\xEF\xBB\xBF";
const NO_NUL: &str = "must not contain the NUL character";

/// Reads a JSON object. An empty body is `{}`.
pub fn object(body: &[u8]) -> Result<Object, Problem> {
    let text = body.strip_prefix(BOM).unwrap_or(body);
    if text.trim_ascii().is_empty() {
        return Ok(Object::new());
    }
    if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        return Err(Problem::unreadable("The body is UTF-16. Send it as UTF-8."));
    }
    let text = str::from_utf8(text).map_err(|error| Problem::unreadable(format!("The body is not UTF-8: {error}.")))?;
    let value = serde_json::from_str(text).map_err(|error| match error.to_string() {
        cause if cause.starts_with("recursion limit") => too_deep(),
        cause => Problem::unreadable(format!("The body is not valid JSON: {cause}.")),
    })?;
    if depth(&value) > MOST_DEPTH {
        return Err(too_deep());
    }
    if let Some(path) = path_to_nul(&value) {
        return Err(Problem::invalid(path.trim_start_matches('.'), NO_NUL));
    }
    match value {
        Value::Object(object) => Ok(object),
        _ => Err(Problem::invalid("", "The body must be a JSON object.")),
    }
}

/// Refuses top-level fields that are neither `T`'s nor `read_only`. A `T` that is not a struct takes any.
pub fn decode<T: DeserializeOwned>(mut object: Object, read_only: &[&str]) -> Result<T, Problem> {
    if let Some(known) = field_names::<T>() {
        object.retain(|name, _| known.contains(&name.as_str()) || !read_only.contains(&name.as_str()));
        refuse(reading::unknown(&mut object.keys().map(String::as_str), known))?;
    }
    decode_at("", Value::Object(object))
}

/// Reads the part of a body that is at `field`.
pub fn decode_at<T: DeserializeOwned>(field: &str, value: Value) -> Result<T, Problem> {
    Ok(reading::read(field, &value)?)
}

/// The query's pairs, apart from those with no value, which forms send for an unused filter.
pub(crate) struct Query(Vec<(String, String)>);

impl Query {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let pairs = form_urlencoded::parse(text.as_bytes()).into_owned().filter(|(_, value)| !value.is_empty());
        let pairs: Vec<_> = pairs.collect();
        match pairs.iter().find(|(_, value)| value.contains('\0')) {
            Some((name, _)) => Err(Problem::invalid(name, NO_NUL)),
            None => Ok(Self(pairs)),
        }
    }

    /// A mistyped filter would otherwise return everything. Meta may add what it likes to a public route's query.
    pub fn refuse_unknown(&self, route: &Route, filters: &[&str]) -> Result<(), Problem> {
        if route.access == recado_api::Access::Public || !(route.paged || route.has_query) {
            return Ok(());
        }
        let known = [filters, &["limit", "cursor"]].concat();
        refuse(reading::unknown(&mut self.0.iter().map(|(name, _)| name.as_str()), &known))
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        let deserializer = serde_urlencoded::Deserializer::new(form_urlencoded::parse(text.as_bytes()));
        serde_path_to_error::deserialize(deserializer).map_err(|error| reading::explain(&error).into())
    }

    pub fn page(&self, route: &Route) -> Result<Page, Problem> {
        let Paging { limit, cursor } = if route.paged { self.decode()? } else { Paging::default() };
        match limit.unwrap_or(DEFAULT_PAGE_SIZE) {
            limit @ 1..=MAX_PAGE_SIZE => Ok(Page { limit, cursor }),
            _ => Err(Problem::invalid("limit", format_args!("must be from 1 to {MAX_PAGE_SIZE}"))),
        }
    }
}

fn too_deep() -> Problem {
    Problem::new(400, "too_deep", format!("The body's JSON is nested past the depth limit of {MOST_DEPTH}."))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Postgres cannot store NUL, and SQLite cuts some text short at it.
fn path_to_nul(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => text.contains('\0').then(String::new),
        Value::Array(items) => {
            items.iter().enumerate().find_map(|(index, item)| path_to_nul(item).map(|rest| format!("[{index}]{rest}")))
        }
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            let rest = if name.contains('\0') { Some(String::new()) } else { path_to_nul(field) };
            rest.map(|rest| format!(".{name}{rest}"))
        }),
        _ => None,
    }
}

#[cfg(test)]
mod tests;

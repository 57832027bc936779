//! The part of the context that a tool's requests carry.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::template::{self, Reference};
use crate::{Declaration, path};

/// It differs at each call, and would make no two of them equal.
const CLOCK: &str = "now";

impl Declaration {
    /// `{path: value}` for each `{{context.…}}` but the clock, with all keys sorted. A missing value is null.
    pub fn context_values(&self, context: &Value) -> Value {
        // What the call itself remembers would differ the second time, for that reason alone.
        let is_its_own =
            |path: &str| path.strip_prefix("memory.").is_some_and(|name| self.response.remember.contains_key(name));
        let mut values: Value = self
            .context_paths()
            .into_iter()
            .filter(|path| *path != CLOCK && !is_its_own(path))
            .map(|path| (path, path::field(context, path).cloned().unwrap_or_default()))
            .collect();
        values.sort_all_objects();
        values
    }

    fn context_paths(&self) -> BTreeSet<&str> {
        let mut paths = BTreeSet::new();
        for request in self.sources.iter().map(|source| &source.request) {
            collect_text(&request.url, &mut paths);
            let fields = [&request.headers, &request.query, &request.cookies].into_iter().flatten();
            fields.flat_map(|fields| fields.values()).chain(&request.body).for_each(|part| collect(part, &mut paths));
        }
        paths
    }

    /// With those that an answer is held against.
    pub(crate) fn all_context_paths(&self) -> impl Iterator<Item = &str> {
        let mut paths = self.context_paths();
        for request in self.sources.iter().map(|source| &source.request) {
            let owner = request.owner.iter().flat_map(|owner| &owner.is);
            owner
                .chain(request.require.iter().flat_map(|require| &require.among))
                .for_each(|part| collect(part, &mut paths));
        }
        paths.into_iter()
    }
}

fn collect<'a>(template: &'a Value, paths: &mut BTreeSet<&'a str>) {
    match template {
        Value::String(text) => collect_text(text, paths),
        Value::Array(items) => items.iter().for_each(|item| collect(item, paths)),
        Value::Object(fields) => fields.values().for_each(|field| collect(field, paths)),
        _ => {}
    }
}

fn collect_text<'a>(text: &'a str, paths: &mut BTreeSet<&'a str>) {
    for reference in template::references(text).unwrap_or_default() {
        if let Reference::Context(path) = reference {
            paths.insert(path);
        }
    }
}

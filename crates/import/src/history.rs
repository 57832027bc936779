//! Makes each draft: a new tool, or the next revision of one that an earlier import made.

use std::collections::{HashMap, HashSet};

use recado_address::same_origin;
use recado_tools::Declaration;
use recado_tools::draft::{self, Format};
use recado_types::common::FieldError;
use serde_json::{Map, Value, json};

use crate::document::fields;
use crate::plan::{Converted, Entry};
use crate::{Draft, Earlier, Options};

/// A database index takes only so much.
const MAX_KEY_BYTES: usize = 2000;
/// An import never writes these, so they are the tenant's own.
const KEPT_BLOCKS: [&str; 3] = ["response", "errors", "behavior"];

pub struct History<'a> {
    options: &'a Options<'a>,
    by_key: HashMap<&'a str, &'a Earlier>,
    by_slug: HashMap<&'a str, &'a Earlier>,
    sources: HashSet<&'a str>,
}

impl<'a> History<'a> {
    pub fn new<T>(entries: &'a [Entry<T>], options: &'a Options<'a>) -> Self {
        Self {
            options,
            by_key: options.earlier.iter().filter_map(|tool| Some((tool.source_key.as_deref()?, tool))).collect(),
            by_slug: options.earlier.iter().map(|tool| (tool.slug.as_str(), tool)).collect(),
            sources: entries.iter().map(|entry| entry.source.as_str()).collect(),
        }
    }

    /// The base and source of a tool that was imported with the same prefix.
    fn read_key(&self, key: &str) -> Option<(String, String)> {
        let (prefix, base, source): (Option<String>, _, _) = serde_json::from_str(key).ok()?;
        (prefix.as_deref() == self.options.prefix).then_some((base, source))
    }

    /// The tool to update. One that serves another server or account is never taken over: its agents would start to
    /// book in another business's diary.
    fn find(&self, key: &str, slug: &str, base: &str, source: &str) -> Result<Option<&'a Earlier>, String> {
        let connection = self.options.connection.map(|connection| &connection.id);
        let has_moved = |tool: &&Earlier| {
            let key = tool.source_key.as_deref().and_then(|key| self.read_key(key));
            key.is_some_and(|(old_base, old_source)| {
                let same_api =
                    same_origin(&old_base, base) || connection.is_some_and(|id| tool.connection_ids.contains(id));
                same_api && (old_source == source || !self.sources.contains(&*old_source))
            })
        };
        let of_slug = self.by_slug.get(slug).copied();
        match self.by_key.get(key).copied().or(of_slug.filter(has_moved)) {
            Some(tool) if tool.connection_ids.first().is_some_and(|id| Some(id) != connection) => Err(format!(
                "it was imported as {} through the connection {}: give that connection_id to update it, or a prefix to keep both",
                tool.slug,
                tool.connection_ids.join(", ")
            )),
            None if of_slug.is_some() => {
                Err(format!("the slug {slug} belongs to a tool that did not come from this API: give a prefix"))
            }
            found => Ok(found),
        }
    }

    /// A warning for each tool that came from one of these `bases` and has left it.
    pub fn no_longer_offered(&self, bases: &HashSet<String>, claimed: &HashSet<String>) -> Vec<String> {
        let has_left = |key: &str| {
            let is_gone = |(base, source): (String, String)| bases.contains(&base) && !self.sources.contains(&*source);
            !claimed.contains(key) && self.read_key(key).is_some_and(is_gone)
        };
        let left = self.options.earlier.iter().filter(|tool| tool.source_key.as_deref().is_some_and(has_left));
        left.map(|tool| format!("{} is no longer offered. It was kept: delete it once no version lists it.", tool.slug))
            .collect()
    }

    pub fn draft(&self, source: &str, slug: String, converted: Converted) -> Result<Draft, String> {
        let Converted { base, description, input, mut request, mut warnings, .. } = converted;
        request.extend(self.options.send_token.map(|send| ("send_token".into(), send.into())));
        let mut source_key = json!([self.options.prefix, base, source]).to_string();
        if source_key.len() > MAX_KEY_BYTES {
            return Err("its address is too long".into());
        }
        let earlier = self.find(&source_key, &slug, &base, source)?;
        let slug = earlier.map_or(slug, |tool| tool.slug.clone());
        let mut declaration = json!({ "request": request });
        declaration["input"] = input;
        if let Some((behavior, doubt)) = self.behavior_despite_prefix(&declaration, &slug) {
            declaration["behavior"] = behavior;
            // Declaring it silences the review, and a tool that was imported before keeps its own `behavior`.
            let doubt = doubt.filter(|_| earlier.is_none());
            warnings.extend(doubt.map(|doubt| format!("declaration.behavior.confirms: {doubt}")));
        }
        let mut written = Map::from_iter([("slug".into(), slug.into()), ("description".into(), description.into())]);
        written.extend(self.options.client.map(|client| ("client".into(), client.into())));
        written.insert("declaration".into(), declaration);
        if let Some(tool) = earlier {
            source_key = tool.source_key.clone().unwrap_or(source_key);
            written = keep_edits(tool, written, &mut warnings)?;
        }

        let review = draft::review(written, Format::Declaration, self.options.guard);
        let sentence = |found: &FieldError| format!("{}: {}", found.field, found.message);
        let tool = review.tool.map_err(|errors| errors.iter().take(3).map(sentence).collect::<Vec<_>>().join("; "))?;
        warnings.extend(review.warnings.iter().map(sentence));
        Ok(Draft {
            source: source.into(),
            source_key,
            slug: tool.slug,
            name: tool.name,
            description: tool.description,
            written: Value::from(tool.written).to_string(),
            declaration: tool.declaration.to_string(),
            warnings,
        })
    }

    /// `confirms` is inferred from the slug, and the prefix `bookings` must not make `create_user` confirm a booking.
    /// Also gives the doubt that the name alone leaves.
    fn behavior_despite_prefix(&self, declaration: &Value, slug: &str) -> Option<(Value, Option<String>)> {
        let name = slug.strip_prefix(self.options.prefix?)?.strip_prefix('.')?;
        let declaration = Declaration::read(&declaration.to_string()).ok()?;
        let confirms = declaration.confirms_as_declared(name);
        (confirms != declaration.confirms_as_declared(slug))
            .then(|| (json!({ "confirms": confirms }), declaration.confirms_doubt(name)))
    }
}

/// What the tenant added to an imported tool stays.
fn keep_edits(
    tool: &Earlier,
    new: Map<String, Value>,
    warnings: &mut Vec<String>,
) -> Result<Map<String, Value>, String> {
    let old: Value = serde_json::from_str(&tool.written).unwrap_or_default();
    let blocks: Value = serde_json::from_str(&tool.declaration).unwrap_or_default();
    if [&blocks["request"], &blocks["sources"]].into_iter().any(reads_context) {
        let danger = "and updating it would let the model fill that in: edit it by hand, or delete it first";
        return Err(format!("{} was edited to take a value from `context`, {danger}", tool.slug));
    }
    let mut new = Value::from(new);
    for field in ["name", "client"].into_iter().filter(|field| old.get(field).is_some()) {
        if new.get(field).is_none() {
            new[field] = old[field].clone();
        }
    }
    for block in KEPT_BLOCKS.into_iter().filter(|block| blocks.get(block).is_some()) {
        new["declaration"][block] = blocks[block].clone();
    }
    if let Some(send) = blocks["request"].get("send_token")
        && new["declaration"]["request"].get("send_token").is_none()
    {
        new["declaration"]["request"]["send_token"] = send.clone();
    }
    let arguments = fields(&new["declaration"]["input"]["properties"]).map(|(name, _)| name);
    let added: Vec<_> = arguments.filter(|name| blocks["input"]["properties"].get(name).is_none()).collect();
    if !added.is_empty() {
        warnings.push(format!("the model now also fills {}", added.join(", ")));
    }
    let (was, is) = (&blocks["request"]["url"], &new["declaration"]["request"]["url"]);
    if was != is {
        warnings.push(format!("its url was {was}, and is now {is}"));
    }
    // Equal objects may have their fields in another order, which is no reason for a revision.
    match if old == new { old } else { new } {
        Value::Object(written) => Ok(written),
        _ => Err("the stored tool cannot be read".into()),
    }
}

/// A placeholder may have spaces inside its braces.
fn reads_context(template: &Value) -> bool {
    match template {
        Value::String(text) => text.split("{{").skip(1).any(|opened| opened.trim_start().starts_with("context.")),
        Value::Array(items) => items.iter().any(reads_context),
        Value::Object(fields) => fields.values().any(reads_context),
        _ => false,
    }
}

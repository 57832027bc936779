//! Copies a document's schema as a plain JSON Schema with no references.
//!
//! The copy may accept more than the original, since the endpoint checks again, but never less.

mod keywords;

use std::cell::Cell;
use std::collections::HashSet;
use std::ptr;

use serde_json::{Map, Value, json};

pub use self::keywords::MCP_HEADER;
use crate::document::{fields, items, referent, resolve};
use crate::names::{in_words, join_sentences, shorten};
use crate::remarks::Doubts;

/// Tried in turn until a tool's arguments fit: levels of nested objects, and characters of a description.
const DETAIL: [(usize, usize); 5] = [(5, 600), (3, 300), (2, 150), (1, 100), (0, 60)];
/// Work is counted in about the bytes that it yields.
const TOOL_BUDGET: usize = 40 << 10;
const IMPORT_BUDGET: usize = 16 << 20;
const STEP_COST: usize = 12;
const MAX_NESTING: usize = 16;

pub enum Fault {
    TooLarge,
    Unusable(String),
}

impl From<String> for Fault {
    fn from(reason: String) -> Self {
        Self::Unusable(reason)
    }
}

/// What is left of the work that one import may do. A small document can refer to one large schema many times.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(IMPORT_BUDGET))
    }

    /// Builds one tool's arguments in as much detail as fits, and says whether any had to go.
    pub fn fit<'a, T>(
        &self,
        root: &'a Value,
        build: impl Fn(&mut Copier<'a>) -> Result<T, Fault>,
    ) -> Result<(T, bool), String> {
        for (attempt, (depth, description_chars)) in DETAIL.into_iter().enumerate() {
            if self.0.get() < TOOL_BUDGET {
                return Err(crate::plan::TOO_MUCH.into());
            }
            let (ancestors, doubts) = Default::default();
            let mut copier = Copier { root, depth, description_chars, room: TOOL_BUDGET, ancestors, doubts };
            let built = build(&mut copier);
            self.0.set(self.0.get() - (TOOL_BUDGET - copier.room));
            match built {
                Ok(built) => return Ok((built, attempt > 0)),
                Err(Fault::Unusable(reason)) => return Err(reason),
                Err(Fault::TooLarge) => {}
            }
        }
        Err("its arguments are too many to describe to a model".into())
    }
}

pub struct Copier<'a> {
    root: &'a Value,
    depth: usize,
    description_chars: usize,
    room: usize,
    /// Of each schema that is being copied, the parts that have others below them.
    ancestors: Vec<Vec<*const Value>>,
    doubts: Doubts,
}

impl<'a> Copier<'a> {
    /// The schema of one argument.
    pub fn value(&mut self, schema: &'a Value) -> Result<Map<String, Value>, Fault> {
        self.copy(&[schema], self.depth, &[])
    }

    /// A schema whose properties are the arguments.
    pub fn object(&mut self, schema: &'a Value) -> Result<Map<String, Value>, Fault> {
        self.copy(&[schema], self.depth + 1, &[])
    }

    /// Gives an argument the description that a tool must have: the one given, its own, or else its name in words.
    pub fn describe(&mut self, schema: &mut Map<String, Value>, given: &Value, name: &str) -> Result<(), Fault> {
        let given = shorten(given.as_str().unwrap_or_default(), self.description_chars);
        let own = schema.get("description").and_then(Value::as_str).unwrap_or_default();
        let description = match () {
            () if given.is_empty() && own.is_empty() => in_words(name),
            () if given.is_empty() || given == own => return Ok(()),
            () => join_sentences(&given, own),
        };
        self.spend(description.len().saturating_sub(own.len()) + name.len())?;
        schema.insert("description".into(), description.into());
        Ok(())
    }

    /// The part, or the one that it refers to. Its remarks count for this tool.
    pub fn follow(&mut self, part: &'a Value) -> Result<&'a Value, String> {
        self.doubts.heed(part)?;
        let part = resolve(self.root, part)?;
        self.doubts.heed(part).map(|()| part)
    }

    pub fn take_warnings(&mut self) -> impl Iterator<Item = String> {
        std::mem::take(&mut self.doubts).into_warnings()
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        let room = self.room.checked_sub(bytes.saturating_add(STEP_COST));
        self.room = room.unwrap_or(0);
        room.map(drop).ok_or(Fault::TooLarge)
    }

    /// All that a value must satisfy at once: these schemas, and what they name by `$ref` and `allOf`.
    fn parts(&mut self, schemas: &[&'a Value]) -> Result<Vec<&'a Value>, Fault> {
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        let mut waiting: Vec<_> = schemas.iter().rev().copied().collect();
        while let Some(part) = waiting.pop() {
            if !seen.insert(ptr::from_ref(part)) {
                continue;
            }
            self.doubts.heed(part)?;
            let all = items(&part["allOf"]);
            self.spend(all.len().saturating_mul(STEP_COST))?;
            waiting.extend(all.iter().rev());
            waiting.extend(part["$ref"].as_str().map(|reference| referent(self.root, reference)).transpose()?);
            parts.push(part);
        }
        Ok(parts)
    }

    /// `chosen_from` holds the lists of alternatives that this value is already one of.
    fn copy(
        &mut self,
        schemas: &[&'a Value],
        depth: usize,
        chosen_from: &[&'a Value],
    ) -> Result<Map<String, Value>, Fault> {
        let parts = self.parts(schemas)?;
        let mut copy = keywords::copy(&parts, self.description_chars);
        self.spend(copy.iter().map(|(keyword, value)| keyword.len() + value.to_string().len() + 4).sum())?;
        let has_children = |part: &&&Value| {
            ["properties", "items", "additionalProperties", "oneOf", "anyOf"].iter().any(|key| part.get(key).is_some())
        };
        let identity: Vec<_> = parts.iter().filter(has_children).map(|part| ptr::from_ref(*part)).collect();
        if identity.is_empty() || self.ancestors.contains(&identity) || self.ancestors.len() >= MAX_NESTING {
            return Ok(copy);
        }
        self.ancestors.push(identity);
        if depth > 0 {
            self.properties(&parts, depth - 1, &mut copy)?;
        }
        // In a tuple, `items` is only for what comes after `prefixItems`.
        let of_items = parts.iter().filter(|part| part.get("prefixItems").is_none()).map(|part| &part["items"]);
        let of_items: Vec<_> = of_items.filter(|schema| schema.is_object()).collect();
        if !of_items.is_empty() {
            copy.insert("items".into(), self.copy(&of_items, depth, &[])?.into());
        }
        self.alternatives(&parts, depth, chosen_from, &mut copy)?;
        self.ancestors.pop();
        Ok(copy)
    }

    fn properties(&mut self, parts: &[&'a Value], depth: usize, copy: &mut Map<String, Value>) -> Result<(), Fault> {
        let (mut properties, mut left_out, mut flagged) = (Map::new(), HashSet::new(), Vec::new());
        for (name, _) in parts.iter().flat_map(|part| fields(&part["properties"])) {
            self.spend(name.len() + parts.len())?;
            if properties.contains_key(name) {
                continue;
            }
            let schemas: Vec<_> = parts.iter().filter_map(|part| part["properties"].get(name)).collect();
            let own = self.parts(&schemas)?;
            // People write it on the property, as they would on a parameter.
            flagged.extend(own.iter().any(|part| part["required"] == true).then_some(name));
            // The server sets these, so a request does not.
            if own.iter().any(|part| part["readOnly"] == true || **part == false) {
                left_out.insert(name);
            } else {
                properties.insert(name.into(), self.copy(&schemas, depth, &[])?.into());
            }
        }
        let mut required = Vec::new();
        for name in parts.iter().flat_map(|part| items(&part["required"])) {
            self.spend(name.as_str().map_or(0, str::len))?;
            required.extend(name.as_str().filter(|name| left_out.insert(name)));
        }
        required.extend(flagged.into_iter().filter(|name| left_out.insert(name)));
        if !required.is_empty() {
            copy.insert("required".into(), required.into());
        }
        let others = parts.iter().find(|part| part.get("additionalProperties").is_some());
        match others.filter(|part| part.get("patternProperties").is_none()).map(|part| &part["additionalProperties"]) {
            Some(schema @ Value::Object(_)) => {
                copy.insert("additionalProperties".into(), self.copy(&[schema], depth, &[])?.into());
            }
            // Alternatives may bring properties of their own.
            Some(Value::Bool(false)) if parts.iter().all(|part| choices(part).is_none()) => {
                copy.insert("additionalProperties".into(), false.into());
            }
            _ => {}
        }
        if !properties.is_empty() {
            copy.insert("properties".into(), properties.into());
        }
        Ok(())
    }

    /// `oneOf` becomes `anyOf`: with less detail, a value may fit more than one.
    fn alternatives(
        &mut self,
        parts: &[&'a Value],
        depth: usize,
        chosen_from: &[&'a Value],
        copy: &mut Map<String, Value>,
    ) -> Result<(), Fault> {
        let is_new = |list: &&Value| !chosen_from.iter().any(|open| ptr::eq(*open, *list));
        let Some(list) = parts.iter().filter_map(|part| choices(part)).find(is_new) else { return Ok(()) };
        let chosen_from = [chosen_from, &[list]].concat();
        let (mut alternatives, mut seen) = (Vec::new(), HashSet::new());
        for alternative in items(list) {
            let alternative = Value::from(self.copy(&[alternative], depth, &chosen_from)?);
            if seen.insert(alternative.to_string()) {
                alternatives.push(alternative);
            }
        }
        if parts.iter().any(|part| part["nullable"] == true || part["x-nullable"] == true) {
            alternatives.push(json!({ "type": "null" }));
        }
        if !seen.contains("{}") {
            copy.insert("anyOf".into(), alternatives.into());
        }
        Ok(())
    }
}

fn choices(part: &Value) -> Option<&Value> {
    [&part["oneOf"], &part["anyOf"]].into_iter().find(|list| !items(list).is_empty())
}

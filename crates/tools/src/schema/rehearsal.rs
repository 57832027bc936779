//! The validator cannot be stopped part-way, so its walk is rehearsed first, down every branch that it might take.
//!
//! The rehearsal pays for each step and runs the patterns. The validator then gets only the parts of the schema that
//! the value reaches, with each pattern replaced by its results.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ptr;

use serde_json::{Map, Value, json};

use super::pattern::Pattern;
use super::work::{Spent, Work, weight};
use super::{referent, unusable};

/// What the subschemas under a keyword are applied to.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Same,
    /// The same value, from a map by property.
    Dependent,
    Items,
    Named,
    Matching,
    Additional,
    Fields,
    Names,
}

fn target(keyword: &str) -> Option<Target> {
    Some(match keyword {
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => Target::Same,
        "dependencies" | "dependentSchemas" => Target::Dependent,
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => Target::Items,
        "properties" => Target::Named,
        "patternProperties" => Target::Matching,
        "additionalProperties" => Target::Additional,
        "unevaluatedProperties" => Target::Fields,
        "propertyNames" => Target::Names,
        _ => return None,
    })
}

pub fn holds_subschemas(keyword: &str) -> bool {
    target(keyword).is_some()
}

/// It decides no verdict, once every `$ref` is resolved.
fn is_inert(keyword: &str) -> bool {
    matches!(keyword, "$defs" | "definitions" | "$id" | "id" | "$anchor" | "$dynamicAnchor" | "contentSchema")
        || matches!(keyword, "description" | "title" | "default" | "examples")
}

pub enum Stop {
    Spent,
    Fault(String),
}

impl From<Spent> for Stop {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

/// The texts that one pattern of one subschema was tried on.
#[derive(Default)]
struct Tried {
    matched: BTreeSet<String>,
    failed: BTreeSet<String>,
    times: usize,
}

pub struct Rehearsal<'a, 'w> {
    root: &'a Value,
    work: &'w mut Work,
    compiled: HashMap<&'a str, Pattern>,
    /// By address in `root`.
    reached: HashSet<*const Value>,
    /// By the address of the pattern's text.
    tried: HashMap<*const String, Tried>,
    depth: usize,
    referents: Vec<&'a Value>,
    /// In the schema that is written, `$0` stands for the first of these, and matches nothing.
    failed: Vec<&'a str>,
}

impl<'a, 'w> Rehearsal<'a, 'w> {
    /// A schema that gives this value the same verdict, and the patterns that its `$0`, `$1`… stand for.
    pub fn run(root: &'a Value, value: &Value, work: &'w mut Work) -> Result<(Value, Vec<&'a str>), Stop> {
        let (compiled, reached, tried, referents, failed) = Default::default();
        let mut this = Self { root, work, compiled, reached, tried, depth: 0, referents, failed };
        this.visit(root, value)?;
        let (mut schema, mut definitions) = (this.write(root)?, Map::new());
        while let Some(referent) = this.referents.get(definitions.len()) {
            definitions.insert(definitions.len().to_string(), this.write(referent)?);
        }
        if let Value::Object(keywords) = &mut schema {
            keywords.insert("definitions".into(), definitions.into());
        }
        Ok((schema, this.failed))
    }

    fn visit(&mut self, schema: &'a Value, value: &Value) -> Result<(), Stop> {
        let size = match value {
            Value::Object(fields) => fields.keys().map(|name| 80 + 2 * name.len()).sum(),
            Value::Array(items) => 30 * items.len(),
            _ => weight(value),
        };
        // Each fault gets its own copy of the path.
        let fault = 40 + 10 * self.depth;
        self.work.spend(1, 150 + fault + size)?;
        self.reached.insert(ptr::from_ref(schema));
        self.depth += 1;
        for (keyword, rule) in schema.as_object().into_iter().flatten() {
            self.work.spend(1, 20)?;
            match (target(keyword), keyword.as_str(), rule, value) {
                (Some(target), ..) => self.apply(target, schema, rule, value)?,
                (_, "$ref", Value::String(reference), _) => {
                    self.work.spend(reference.len() + 20, 10)?;
                    referent(self.root, reference).map_or(Ok(()), |referent| self.visit(referent, value))?;
                }
                (_, "pattern", Value::String(source), Value::String(text)) => drop(self.matches(source, text)?),
                (_, "uniqueItems", Value::Bool(true), Value::Array(items)) => self.work.spend_on_uniqueness(items)?,
                (_, "enum", Value::Array(choices), _) if !value.is_string() => {
                    self.work.spend(choices.len().max(1), weight(value))?;
                    self.work.spend(1, weight(rule))?;
                }
                (_, "const", ..) => self.work.spend(1, weight(rule) + weight(value))?,
                // Only the older drafts check a format.
                (_, "format", _, Value::String(text)) if self.root.get("$schema").is_some() => {
                    self.work.spend(text.len(), 100)?;
                }
                (_, "required" | "dependentRequired", ..) => self.work.spend(4, weight(rule))?,
                _ if is_inert(keyword) => {}
                _ => self.work.spend(1, weight(rule) + if rule.is_number() { fault + size } else { 0 })?,
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn apply(&mut self, target: Target, schema: &'a Value, rule: &'a Value, value: &Value) -> Result<(), Stop> {
        match (target, rule, value) {
            (Target::Same, Value::Array(rules), _) => rules.iter().try_for_each(|rule| self.visit(rule, value)),
            (Target::Same, ..) => self.visit(rule, value),
            (Target::Dependent, Value::Object(rules), Value::Object(_)) => {
                self.work.spend(4, weight(rule))?;
                rules.values().try_for_each(|rule| self.visit(rule, value))
            }
            (Target::Items, Value::Array(rules), Value::Array(items)) => {
                rules.iter().zip(items).try_for_each(|(rule, item)| self.visit(rule, item))
            }
            (Target::Items, _, Value::Array(items)) => items.iter().try_for_each(|item| self.visit(rule, item)),
            (_, _, Value::Object(fields)) => fields.iter().try_for_each(|(name, field)| match target {
                Target::Named => rule.get(name).map_or(Ok(()), |rule| self.visit(rule, field)),
                Target::Matching => rule.as_object().into_iter().flatten().try_for_each(|(source, rule)| {
                    if self.matches(source, name)? { self.visit(rule, field) } else { Ok(()) }
                }),
                Target::Additional if schema["properties"].get(name).is_some() => Ok(()),
                Target::Additional | Target::Fields => self.visit(rule, field),
                Target::Names => self.visit(rule, &name.as_str().into()),
                _ => Ok(()),
            }),
            _ => Ok(()),
        }
    }

    fn matches(&mut self, source: &'a String, text: &str) -> Result<bool, Stop> {
        self.work.spend(1, 500 + source.len() + text.len())?;
        let pattern = match self.compiled.entry(source) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Pattern::new(source, self.work).map_err(|cause| Stop::Fault(unusable(source, cause)))?)
            }
        };
        let matches = pattern.is_match(text, self.work)?;
        let tried = self.tried.entry(ptr::from_ref(source)).or_default();
        tried.times += 1;
        if matches { &mut tried.matched } else { &mut tried.failed }.insert(text.to_owned());
        Ok(matches)
    }

    fn write(&mut self, schema: &'a Value) -> Result<Value, Spent> {
        let keywords = match schema {
            Value::Object(keywords) if self.reached.contains(&ptr::from_ref(schema)) => keywords,
            Value::Object(_) => return Ok(json!({})),
            _ => return Ok(schema.clone()),
        };
        let mut copy = Map::new();
        for (keyword, rule) in keywords.iter().filter(|(keyword, _)| !is_inert(keyword) && *keyword != "pattern") {
            let written = match (target(keyword), rule) {
                (Some(target @ (Target::Named | Target::Dependent | Target::Matching)), Value::Object(rules)) => {
                    let mut written = Map::new();
                    for (name, rule) in rules {
                        if self.reached.contains(&ptr::from_ref(rule)) {
                            let name = if target == Target::Matching {
                                self.names(name, written.len())?
                            } else {
                                name.clone()
                            };
                            written.insert(name, self.write(rule)?);
                        }
                    }
                    written.into()
                }
                (Some(_), Value::Array(rules)) => {
                    rules.iter().map(|rule| self.write(rule)).collect::<Result<_, _>>()?
                }
                (Some(_), _) => self.write(rule)?,
                (None, Value::String(reference)) if keyword == "$ref" => {
                    let referent = referent(self.root, reference).unwrap_or(&Value::Bool(false));
                    self.work.spend(self.referents.len(), 1)?;
                    let known = self.referents.iter().position(|other| ptr::eq(*other, referent));
                    let index = known.unwrap_or(self.referents.len());
                    self.referents.extend(known.is_none().then_some(referent));
                    format!("#/definitions/{index}").into()
                }
                (None, _) => {
                    self.work.spend(10, weight(rule))?;
                    rule.clone()
                }
            };
            copy.insert(keyword.clone(), written);
        }
        if let Value::String(source) = &schema["pattern"]
            && let Some(tried) = self.tried.get(&ptr::from_ref(source)).filter(|tried| !tried.failed.is_empty())
        {
            self.work.spend(tried.times + 10, tried.failed.iter().map(|text| 5 + text.len() / 16).sum())?;
            self.work.spend(1, 30_000)?;
            let rule =
                json!({"anyOf": [{"pattern": format!("${}", self.failed.len())}, {"not": {"enum": tried.failed}}]});
            self.failed.push(source);
            if let Value::Array(all) = copy.entry("allOf").or_insert(json!([])) {
                all.push(rule);
            }
        }
        Ok(copy.into())
    }

    /// A plain pattern for the names that this one matched. The index keeps it apart from its neighbours.
    fn names(&mut self, source: &String, index: usize) -> Result<String, Spent> {
        let names = match self.tried.get(&ptr::from_ref(source)) {
            Some(tried) if tried.failed.is_empty() => String::new(),
            Some(tried) if !tried.matched.is_empty() => {
                let names: Vec<_> = tried.matched.iter().map(|name| regex_syntax::escape(name)).collect();
                format!("^(?:{})$", names.join("|"))
            }
            _ => "$0".into(),
        };
        self.work.spend(names.len() + 50, 1500)?;
        Ok(format!("(?<p{index}>){names}"))
    }
}

//! Turns a document as someone typed it into the one that they meant.
//!
//! What has one reading is mended. A guess, and whatever is dropped, leaves a [remark](crate::remarks).

mod grammar;
mod layout;
mod repeats;
mod scalars;

use std::cell::Cell;
use std::collections::HashSet;

use serde_json::{Map, Value, json};

pub use self::grammar::{METHODS, PLACES, STYLES};
use self::grammar::{Part, Shape, is_same_word};
use self::layout::Entries;
use self::repeats::{Field, Repeat};
use crate::names::shorten;
use crate::remarks::{Remarks, is_remark};
use crate::text::Node;

const MAX_SHOWN_CHARS: usize = 80;
const MAX_SHOWN_STEPS: usize = 10;
/// A remark takes far more memory than the slip that causes it.
const MAX_REMARKS: usize = 50_000;

pub fn document(root: Node) -> Result<Value, String> {
    let remarks = &Cell::new(0);
    let root = part(Part::Root, root, &Place { key: "", within: None, remarks });
    if remarks.get() > MAX_REMARKS { Err(format!("has more than {MAX_REMARKS} faults")) } else { Ok(root) }
}

/// The keys that lead to a value, last first.
struct Place<'a> {
    key: &'a str,
    within: Option<&'a Place<'a>>,
    /// Counts those of the whole document.
    remarks: &'a Cell<usize>,
}

impl Place<'_> {
    fn at<'b>(&'b self, key: &'b str) -> Place<'b> {
        Place { key, within: Some(self), remarks: self.remarks }
    }

    fn says(&self, remark: &str) -> String {
        self.remarks.set(self.remarks.get() + 1);
        let steps = std::iter::successors(Some(self), |place| place.within).filter(|place| place.within.is_some());
        let mut steps: Vec<_> = steps.take(MAX_SHOWN_STEPS).map(|place| shorten(place.key, MAX_SHOWN_CHARS)).collect();
        steps.reverse();
        format!("{} {remark}", steps.join("."))
    }
}

fn part(kind: Part, node: Node, place: &Place) -> Value {
    if place.remarks.get() > MAX_REMARKS {
        return Value::Null;
    }
    let (mut tidy, mut remarks) = (Map::new(), Remarks::default());
    if let Some(allows_all) = scalars::flag(&node).filter(|_| kind == Part::Schema) {
        return allows_all.into();
    }
    match layout::fields(kind, node) {
        Ok(entries) => tidy = fields(kind, entries, place, &mut remarks),
        Err(unfit) if kind == Part::Schema => {
            remarks.doubt(place.says(&format!("is {} and not a schema, so it takes any value", shown(&unfit))))
        }
        Err(unfit) => remarks.fault(place.says(&format!("is {}, where an object belongs", shown(&unfit)))),
    }
    let is_read = |key: &&String| {
        kind.field(key)
            .is_some_and(|(_, shape)| !matches!(shape, Shape::Prose | Shape::Unread | Shape::One(Part::Operation)))
    };
    if kind != Part::Schema
        && tidy.contains_key("$ref")
        && let Some(key) = tidy.keys().filter(is_read).find(|key| *key != "$ref")
    {
        remarks.doubt(place.says(&format!("has `{key}` beside its $ref, where it has no effect")));
    }
    let is_unknown = |key: &String| kind.field(key).is_none() && !key.starts_with("x-");
    if kind == Part::Body && !tidy.contains_key("content") && !tidy.contains_key("$ref") && tidy.keys().any(is_unknown)
    {
        remarks.fault(place.says("has no `content`: put its schema under `content` and a media type"));
    }
    remarks.attach(&mut tidy);
    tidy.into()
}

fn fields(kind: Part, entries: Entries, within: &Place, remarks: &mut Remarks) -> Map<String, Value> {
    let present: HashSet<_> = entries.iter().filter_map(|(key, _)| Some(kind.field(key)?.0)).collect();
    let entries = entries.into_iter().filter(|(key, _)| !is_remark(key));
    let known = entries.map(|(key, value)| {
        let (key, shape) = recognise(kind, key, &value, &present, within, remarks);
        (key, shape, value)
    });
    let fields = repeats::join(known);
    let types = fields.iter().find(|field| field.shape == Shape::Type).and_then(|field| scalars::types(&field.value));
    let mut types = types.unwrap_or_default();
    // A parameter's example is only ever sent as text.
    if kind == Part::Parameter {
        types = vec!["string"];
    }
    types.sort_unstable();
    types.dedup();
    let mut tidy = Map::new();
    for Field { key, shape, value: node, repeat } in fields {
        let place = within.at(&key);
        let value = match repeat {
            Repeat::Conflict if shape == Shape::One(Part::Operation) => {
                Some(faulty(place.says("is written twice, in different ways: keep one")))
            }
            _ => value(shape, node, &types, &place, remarks),
        };
        match repeat {
            Repeat::Conflict if kind == Part::Parameter && key == "name" => {
                remarks.fault(place.says("is written twice: start each parameter with a dash"))
            }
            Repeat::Conflict if !matches!(shape, Shape::Unread | Shape::One(Part::Operation)) => {
                remarks.doubt(place.says("is written twice, and the last was used"))
            }
            Repeat::Joined if kind == Part::Path => {
                remarks.doubt(place.says("is written twice, and each operation of the path takes both lists"))
            }
            _ => {}
        }
        tidy.extend(value.map(|value| (key, value)));
    }
    tidy
}

fn recognise(
    kind: Part,
    key: String,
    value: &Node,
    present: &HashSet<&str>,
    within: &Place,
    remarks: &mut Remarks,
) -> (String, Shape) {
    if let Some((name, shape)) = kind.field(&key) {
        return (name.into(), shape);
    }
    if key.starts_with("x-") || key.starts_with("X-") {
        return (key, Shape::Unread);
    }
    let place = within.at(&key);
    if let Some((name, shape)) = kind.field_like(key.trim()).filter(|(name, _)| !present.contains(name)) {
        remarks.doubt(place.says(&format!("is not a field, and was read as `{name}`")));
        return (name.into(), shape);
    }
    // It may be an operation, and is listed as one that was skipped.
    let is_listed = kind == Part::Path && matches!(value, Node::Map(_));
    if !is_listed {
        remarks.doubt(place.says("is not a field here, and was ignored: check its spelling and indentation"));
    }
    (key, Shape::Unread)
}

/// `None` if it is dropped. `types` are those of the schema that holds it.
fn value(shape: Shape, node: Node, types: &[&str], place: &Place, remarks: &mut Remarks) -> Option<Value> {
    let (read, wanted): (Option<Value>, _) = match shape {
        Shape::Unread => return Some(node.into()),
        Shape::Literal => return Some(scalars::literal(node, types).unwrap_or_else(|as_written| as_written)),
        Shape::Reference => {
            let reference = scalars::name(&node).map(Value::from);
            if reference.is_none() {
                remarks.fault(place.says("has no address: in YAML, put it in quotes, since # starts a comment"));
            }
            return reference;
        }
        Shape::One(kind) if kind == Part::Operation || node != Node::Null => return Some(part(kind, node, place)),
        Shape::Prose | Shape::One(_) | Shape::List(_) | Shape::Named(_) | Shape::Paths if node == Node::Null => {
            return None;
        }
        Shape::One(_) | Shape::List(_) | Shape::Named(_) | Shape::Paths => return parts(shape, node, place, remarks),
        Shape::Literals => return literals(node, types, place, remarks),
        Shape::Security => (security(&node), "a list of schemes"),
        Shape::Prose => (node.spelling().map(Value::from), "a text"),
        Shape::Name => (scalars::name(&node).map(Value::from), "a text"),
        Shape::Word(words) => {
            let known = |written| words.iter().copied().find(|word| is_same_word(word, written)).unwrap_or(written);
            (scalars::name(&node).map(known).map(Value::from), "a word")
        }
        Shape::Names => (scalars::names(&node).map(Value::from), "a list of texts"),
        Shape::Flag => (scalars::flag(&node).map(Value::from), "true or false"),
        Shape::Number => (scalars::number(&node).map(Value::from), "a plain number"),
        Shape::Count => (scalars::count(&node).map(Value::from), "a whole number"),
        Shape::NumberOrFlag => {
            (scalars::number(&node).map(Value::from).or(scalars::flag(&node).map(Value::from)), "a plain number")
        }
        Shape::Required => {
            (scalars::flag(&node).map(Value::from).or(scalars::names(&node).map(Value::from)), "a list of names")
        }
        Shape::Type => (scalars::types(&node).map(|_| types.into()), "a type"),
    };
    if read.is_none() {
        remarks.doubt(place.says(&format!("is {} and not {wanted}, so it was ignored", shown(&node))));
    }
    read
}

fn parts(shape: Shape, node: Node, place: &Place, remarks: &mut Remarks) -> Option<Value> {
    let kind = match shape {
        Shape::List(kind) => {
            let item = |(at, item): (usize, Node)| {
                let key = item.get("name").and_then(scalars::name).map_or(at.to_string(), str::to_owned);
                part(kind, item, &place.at(&key))
            };
            return Some(layout::items(kind, node).into_iter().enumerate().map(item).collect());
        }
        Shape::Named(kind) => kind,
        _ => Part::Path,
    };
    let entries = match layout::by_name(node) {
        Ok(entries) => entries,
        Err(_) if kind == Part::Response => return None,
        Err(unfit) => {
            remarks.fault(place.says(&format!("is {}, where an object belongs", shown(&unfit))));
            return None;
        }
    };
    let entries = entries.into_iter().map(|(name, node)| match name.trim() {
        name if shape != Shape::Paths => (name.to_owned(), Shape::One(kind), node),
        name if name.starts_with("x-") => (name.to_owned(), Shape::Unread, node),
        name => (layout::path(name), Shape::One(kind), node),
    });
    let mut tidy = Map::new();
    for Field { key, shape, value, repeat } in repeats::join(entries) {
        let place = place.at(&key);
        if repeat == Repeat::Conflict && kind != Part::Response {
            remarks.doubt(place.says("is written twice, and the last was used"));
        }
        if shape == Shape::Unread {
            tidy.insert(key, value.into());
        } else if !is_misplaced(kind, &value, &place, remarks) {
            let value = part(kind, value, &place);
            tidy.insert(key, value);
        }
    }
    Some(tidy.into())
}

/// Whether a part's name is rather a field of something else, indented too far or too little.
fn is_misplaced(kind: Part, value: &Node, place: &Place, remarks: &mut Remarks) -> bool {
    let is_object = matches!(value, Node::Map(_));
    match (kind, place.key) {
        (Part::Response | Part::Path, _) => return false,
        (_, "$ref") if !is_object => remarks.fault(place.says("stands where a name belongs: put it one level up")),
        (Part::Media, key) if !key.contains('/') => {
            remarks.fault(place.says("is not a media type such as application/json: check its indentation"))
        }
        (Part::Schema, "required" | "additionalProperties") if !is_object => {
            remarks.doubt(place.says("is not a property, and was ignored: indent it as far as `properties`"))
        }
        (Part::Schema, "type" | "format") if !is_object => {
            remarks.doubt(place.says("was read as a property of that name: check its indentation"));
            return false;
        }
        _ => return false,
    }
    true
}

fn literals(node: Node, types: &[&str], place: &Place, remarks: &mut Remarks) -> Option<Value> {
    let listed = match node {
        Node::List(listed) if !listed.is_empty() => listed,
        one if one.spelling().is_some_and(|text| !text.is_empty() && !text.contains([',', '|', '/', ';', ' '])) => {
            vec![one]
        }
        unfit => {
            remarks.doubt(place.says(&format!("is {} and not a list of values, so it was ignored", shown(&unfit))));
            return None;
        }
    };
    let mut unfit = None;
    let values = listed.into_iter().map(|node| {
        scalars::literal(node, types).unwrap_or_else(|as_written| {
            unfit.get_or_insert_with(|| shorten(&as_written.to_string(), MAX_SHOWN_CHARS));
            as_written
        })
    });
    let values: Vec<_> = values.collect();
    if let Some(unfit) = unfit {
        remarks.doubt(place.says(&format!("has {unfit}, which is not of the type {}", types.join(" or "))));
    }
    let is_scalar = |kind: &&str| !matches!(*kind, "object" | "array");
    if types.iter().all(is_scalar) && values.iter().any(|value| value.is_object() || value.is_array()) {
        remarks.doubt(place.says("has a list or an object among its values, so it was ignored"));
    }
    Some(values.into())
}

/// Scopes are left out, since no tool asks for them.
fn security(node: &Node) -> Option<Value> {
    let requirement = |node: &Node| match node {
        Node::Map(schemes) => Some(schemes.iter().map(|(name, _)| (name.trim(), json!([]))).collect()),
        name => scalars::name(name).map(|name| json!({ name: [] })),
    };
    match node {
        Node::List(alternatives) => alternatives.iter().map(requirement).collect(),
        one => requirement(one).map(|one| json!([one])),
    }
}

fn faulty(fault: String) -> Value {
    let (mut part, mut remarks) = (Map::new(), Remarks::default());
    remarks.fault(fault);
    remarks.attach(&mut part);
    part.into()
}

fn shown(node: &Node) -> String {
    match node {
        Node::List(items) if items.is_empty() => "empty".into(),
        Node::List(_) => "a list".into(),
        Node::Map(_) => "an object".into(),
        scalar => scalar.spelling().map_or("empty".into(), |text| format!("\"{}\"", shorten(text, MAX_SHOWN_CHARS))),
    }
}

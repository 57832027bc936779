//! Keys that are written twice.

use std::collections::HashMap;

use super::grammar::{Part, Shape};
use crate::text::Node;

pub struct Field {
    pub key: String,
    pub shape: Shape,
    pub value: Node,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repeat {
    /// It came once, or the same each time.
    None,
    Joined,
    /// It came with different values, of which this is the last.
    Conflict,
}

/// Leaves one field for each key, where the key first stood.
pub fn join(written: impl IntoIterator<Item = (String, Shape, Node)>) -> Vec<Field> {
    let (mut fields, mut places) = (Vec::<Field>::new(), HashMap::new());
    for (key, shape, value) in written {
        let at = *places.entry(key.clone()).or_insert(fields.len());
        match fields.get_mut(at) {
            Some(field) => field.repeat = field.repeat.max(add(&mut field.value, value, shape)),
            None => fields.push(Field { key, shape, value, repeat: Repeat::None }),
        }
    }
    fields
}

fn add(earlier: &mut Node, later: Node, shape: Shape) -> Repeat {
    let is_collection = matches!(shape, Shape::Paths | Shape::Named(_) | Shape::One(Part::Path | Part::Components));
    match (earlier, later) {
        (earlier, later) if *earlier == later || later == Node::Null => return Repeat::None,
        (earlier @ Node::Null, later) => {
            *earlier = later;
            return Repeat::None;
        }
        (Node::Map(earlier), Node::Map(later)) if is_collection => earlier.extend(later),
        (Node::List(earlier), Node::List(later)) if matches!(shape, Shape::List(Part::Parameter) | Shape::Required) => {
            earlier.extend(later)
        }
        (earlier, later) => {
            *earlier = later;
            return Repeat::Conflict;
        }
    }
    Repeat::Joined
}

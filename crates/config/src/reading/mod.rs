//! Reads a tenant's JSON into a type, or names each field that is missing, unknown or of the wrong type.

mod fields;
mod wording;

use std::fmt::Display;

use recado_types::common::FieldError;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use serde_path_to_error::{Error, Segment};

pub use self::fields::{field_names, unknown};

/// Each pass reads the whole value, and a fault takes up to three.
const MOST_PASSES: usize = 24;

/// `field` is where the value is in the request. An error has at least one entry, and none quotes a value.
///
/// serde stops at the first fault, so each is patched with a stand-in, in a copy, to reach the next.
pub fn read<T: DeserializeOwned>(field: &str, value: &Value) -> Result<T, Vec<FieldError>> {
    let attempt = |value: &Value| serde_path_to_error::deserialize::<_, T>(value).map_err(|error| Fault::of(&error));
    let mut next = match attempt(value) {
        Ok(read) => return Ok(read),
        Err(first) => Some(first),
    };
    let (mut patched, mut faults) = (value.clone(), Vec::<Fault>::new());
    for _ in 0..MOST_PASSES {
        let Some(fault) = next else { break };
        next = fault.patch(&mut patched).and_then(|()| attempt(&patched).err());
        // A fault in a stand-in, or in what holds one, is not the tenant's doing.
        if !faults.iter().any(|earlier| fault.path.starts_with(&earlier.path) || earlier.path.starts_with(&fault.path))
        {
            faults.push(fault);
        }
    }
    Err(faults.into_iter().map(|fault| fault.at(field)).collect())
}

/// One fault, from a format other than JSON.
pub fn explain(error: &Error<impl Display>) -> FieldError {
    Fault::of(error).at("")
}

#[derive(PartialEq)]
enum Step {
    Key(String),
    Index(usize),
}

struct Fault {
    path: Vec<Step>,
    message: String,
}

impl Fault {
    fn of(error: &Error<impl Display>) -> Self {
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Key(key.clone())),
            Segment::Unknown => None,
        });
        let mut path: Vec<_> = steps.collect();
        let (child, message) = wording::reword(&error.inner().to_string());
        // Except inside a tagged enum, an unknown field already ends the path.
        let is_new = |child: &Step| !message.starts_with(fields::UNKNOWN) || path.last() != Some(child);
        let child = child.map(Step::Key).filter(is_new);
        path.extend(child);
        Self { path, message }
    }

    fn at(self, base: &str) -> FieldError {
        let field = self.path.iter().fold(base.to_owned(), |field, step| match step {
            Step::Index(index) => format!("{field}[{index}]"),
            Step::Key(key) if field.is_empty() => key.clone(),
            Step::Key(key) => format!("{field}.{key}"),
        });
        FieldError::new(field, self.message)
    }

    /// `None` if there is no way past this fault.
    fn patch(&self, root: &mut Value) -> Option<()> {
        let (last, parents) = self.path.split_last()?;
        let parent = parents.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        })?;
        let stand_in = self.stand_in();
        let replaced = match last {
            Step::Key(key) if self.message.starts_with(fields::UNKNOWN) => {
                return parent.as_object_mut()?.shift_remove(key).map(drop);
            }
            // A guess at the tag would find fault with the fields of the kind that was meant.
            Step::Key(key) if key == "type" => return None,
            Step::Key(key) => parent.as_object_mut()?.insert(key.clone(), stand_in.clone()),
            Step::Index(index) => Some(std::mem::replace(parent.get_mut(index)?, stand_in.clone())),
        };
        (replaced != Some(stand_in)).then_some(())
    }

    /// Null fits an optional field, and makes any other say which type it wants.
    fn stand_in(&self) -> Value {
        match self.message.strip_prefix("must be ").unwrap_or_default() {
            "a string" => json!(""),
            "true or false" => json!(false),
            "an array" => json!([]),
            "an object" => json!({}),
            wanted if wanted.starts_with("a whole number") || wanted == "a number" => json!(1),
            wanted => wanted.strip_prefix("one of: ").and_then(|choices| choices.split(", ").next()).into(),
        }
    }
}

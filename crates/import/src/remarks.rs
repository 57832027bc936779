//! What is wrong with a part of a document. The part itself holds it, so it reaches only the tools that use that part.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::document::items;
use crate::names::shorten;

const DOUBTS: &str = "x-recado-doubts";
const FAULT: &str = "x-recado-fault";
const MAX_LISTED: usize = 20;
const MAX_CHARS: usize = 400;

/// For one part, while it is being read.
#[derive(Default)]
pub struct Remarks {
    doubts: Vec<String>,
    fault: Option<String>,
}

impl Remarks {
    /// Becomes a warning.
    pub fn doubt(&mut self, doubt: String) {
        if self.doubts.len() <= MAX_LISTED {
            self.doubts.push(doubt);
        }
    }

    /// Costs each operation that uses the part.
    pub fn fault(&mut self, fault: String) {
        self.fault.get_or_insert(fault);
    }

    pub fn attach(self, part: &mut Map<String, Value>) {
        part.extend((!self.doubts.is_empty()).then(|| (DOUBTS.into(), self.doubts.into())));
        part.extend(self.fault.map(|fault| (FAULT.into(), fault.into())));
    }
}

pub fn is_remark(key: &str) -> bool {
    matches!(key, DOUBTS | FAULT)
}

/// The doubts of the parts that were used.
#[derive(Default)]
pub struct Doubts(BTreeSet<String>);

impl Doubts {
    pub fn add(&mut self, doubt: &str) {
        if self.0.len() <= MAX_LISTED {
            self.0.insert(shorten(doubt, MAX_CHARS));
        }
    }

    /// Fails with the part's fault.
    pub fn heed(&mut self, part: &Value) -> Result<(), String> {
        items(&part[DOUBTS]).iter().take(MAX_LISTED + 1).filter_map(Value::as_str).for_each(|doubt| self.add(doubt));
        part[FAULT].as_str().map_or(Ok(()), |fault| Err(shorten(fault, MAX_CHARS)))
    }

    pub fn into_warnings(self) -> impl Iterator<Item = String> {
        let more = (self.0.len() > MAX_LISTED).then(|| "the document has more such faults than are listed".into());
        self.0.into_iter().take(MAX_LISTED).chain(more)
    }
}

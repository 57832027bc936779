//! A form whose record was changed elsewhere while it stood open.

use serde_json::Value;

use super::{Field, Form, Kind, fill};
use crate::Result;
use crate::api::{Problem, etag};

impl Form {
    /// As `refuse`, for a form that edits a record, which is given as it now stands.
    pub fn refuse_edit(&mut self, problem: Problem, current: Value) -> Result<u16> {
        if problem.status != 412 {
            return self.refuse(problem);
        }
        self.catch_up(current);
        Ok(problem.status)
    }

    /// A field that was not touched here takes the record's new value, so saving again undoes nothing unseen.
    fn catch_up(&mut self, current: Value) {
        let (mut fresh, mut changed) = (self.fields.clone(), Vec::new());
        self.etag = etag(&current);
        fill(&mut fresh, current);
        let drawn = std::mem::replace(&mut self.drawn, fingerprints(&fresh));
        for (own, theirs) in self.fields.iter_mut().zip(fresh) {
            let was = drawn.split(' ').find_map(|pair| pair.strip_prefix(own.path)?.strip_prefix('='));
            let (typed, now) = (own.fingerprint(), theirs.fingerprint());
            if was == Some(&now) || typed == now {
                continue;
            }
            changed.push(own.label);
            if was == Some(&typed) {
                *own = theirs;
            } else if own.kind != Kind::Secret {
                own.rival = Some(theirs.in_words());
            }
        }
        self.changed_elsewhere = Some(changed);
    }
}

pub fn fingerprints(fields: &[Field]) -> String {
    fields.iter().map(|field| format!("{}={}", field.path, field.fingerprint())).collect::<Vec<_>>().join(" ")
}

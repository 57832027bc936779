//! `behavior.approval`: which calls wait for staff.

use serde::Deserialize;
use serde_json::{Number, Value};

use crate::{Declaration, path};

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "true, false, or an object with `argument` and the number `over`")]
pub(crate) enum Approval {
    Always(bool),
    Over(Threshold),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Threshold {
    pub argument: String,
    pub over: Number,
}

impl Declaration {
    /// An amount that is missing or unclear waits too: the endpoint may read it as any size.
    pub fn needs_approval(&self, arguments: &Value) -> bool {
        match &self.behavior.approval {
            None => false,
            Some(Approval::Always(always)) => *always,
            Some(Approval::Over(Threshold { argument, over })) => {
                let given = path::field(arguments, argument).and_then(amount);
                given.zip(over.as_f64()).is_none_or(|(given, over)| given.abs() > over)
            }
        }
    }

    pub(crate) fn may_need_approval(&self) -> bool {
        !matches!(self.behavior.approval, None | Some(Approval::Always(false)))
    }
}

/// Text counts only where no country reads it otherwise: "1.500" may be fifteen hundred.
fn amount(value: &Value) -> Option<f64> {
    let Value::String(text) = value else { return value.as_f64() };
    let (whole, cents) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
    let is_plain = cents.len() <= 2 && whole.bytes().chain(cents.bytes()).all(|byte| byte.is_ascii_digit());
    text.trim().parse().ok().filter(|_| is_plain)
}

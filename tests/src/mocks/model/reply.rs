//! What a test has the model do.

use super::Call;
use crate::{Answer, Gate};

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    pub usage: Usage,
    pub(super) failure: Option<u16>,
    pub(super) raw: Option<Answer>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) gate: Option<Gate>,
}

/// `input` includes the cached tokens and `output` the reasoning.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub input: u32,
    pub cached_input: u32,
    pub cache_write: u32,
    pub output: u32,
    pub reasoning: u32,
}

impl Default for Usage {
    fn default() -> Self {
        Self { input: 100, cached_input: 0, cache_write: 0, output: 20, reasoning: 0 }
    }
}

pub fn says(text: &str) -> Reply {
    Reply { text: text.into(), ..Reply::default() }
}

/// The arguments are a JSON value, or a string to be sent as it is.
pub fn calls(slug: &str, arguments: impl ToString) -> Reply {
    Reply::default().and_calls(slug, arguments)
}

/// An HTTP error in the vendor's format.
pub fn fails(status: u16) -> Reply {
    Reply { failure: Some(status), ..Reply::default() }
}

impl Reply {
    pub fn raw(answer: Answer) -> Self {
        Self { raw: Some(answer), ..Self::default() }
    }

    pub fn and_calls(mut self, slug: &str, arguments: impl ToString) -> Self {
        self.calls.push(Call { id: String::new(), name: slug.into(), arguments: arguments.to_string() });
        self
    }

    pub fn using(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn after(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }
}

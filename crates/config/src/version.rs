//! A version's `guardrails_config` and `routing`, as the runtime reads them, and its list of tools.

mod check;

use std::ops::RangeInclusive;

pub use check::{check_guardrails, check_routing, check_tools};
use serde::Deserialize;

pub const MAX_TOOLS: usize = 128;
pub(crate) const CAP_RANGE: RangeInclusive<u64> = 1..=200;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GuardrailsConfig {
    pub cap_conversacion: Option<u32>,
    pub cap_execucion: Option<u32>,
    /// Screened for besides the built-in vocabulary.
    pub urgency_phrases: Vec<String>,
}

impl GuardrailsConfig {
    pub fn read(document: &str) -> Self {
        serde_json::from_str(document).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Routing {
    pub routes: Vec<Route>,
}

impl Routing {
    pub fn read(document: &str) -> Self {
        serde_json::from_str(document).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    pub name: String,
    pub label: Option<String>,
    #[serde(default)]
    pub keywords: Vec<String>,
    pub prompt: Option<String>,
    /// Slugs. Absent means all of the version's tools.
    pub tools: Option<Vec<String>>,
}

/// An entry of a version's `tools`: `slug`, or `slug@3` to pin a revision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ToolReference<'a> {
    pub slug: &'a str,
    pub revision: Option<u32>,
}

impl<'a> ToolReference<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.split_once('@') {
            Some((slug, revision)) => Some(Self { slug, revision: Some(revision.parse().ok()?) }),
            None => Some(Self { slug: text, revision: None }),
        }
    }
}

impl std::fmt::Display for ToolReference<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.revision {
            Some(revision) => write!(formatter, "{}@{revision}", self.slug),
            None => formatter.write_str(self.slug),
        }
    }
}

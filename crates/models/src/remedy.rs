//! Changes to a request that a vendor's refusal calls for. Each lasts for the rest of a turn.

use serde_json::Value;

use crate::reply::{list, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    WithoutTemperature,
    WithoutTopP,
    WithoutEffort,
    WithoutBudget,
    WithoutStore,
    WithoutCacheKey,
    WithoutInclude,
    WithoutPhase,
    /// `max_tokens` for `max_completion_tokens`, or the reverse. The cap is never left out.
    OtherCapName,
    /// For a Chat Completions server that takes tools only so.
    ReasoningOff,
    /// For the same server, with a model that cannot stop reasoning.
    UseResponses,
    /// After thinking has used up the output cap.
    LessThinking,
}

/// The name under which a turn stores it, the words by which vendors call for it, and what the tenant is told.
const REMEDIES: [(Remedy, &str, &[&str], &str); 12] = [
    (Remedy::WithoutTemperature, "temperature", &["temperature"], "refused temperature, so it was left out"),
    (Remedy::WithoutTopP, "top_p", &["top_p", "topp"], "refused top_p, so it was left out"),
    (Remedy::WithoutEffort, "effort", EFFORT_WORDS, "refused reasoning_effort, so it was left out"),
    (Remedy::WithoutBudget, "budget", BUDGET_WORDS, "refused thinking_budget, so it was left out"),
    (Remedy::WithoutStore, "store", &["store"], "refused `store: false`, so it was left out"),
    (Remedy::WithoutCacheKey, "cache_key", &["prompt_cache_key"], "refused prompt_cache_key, so it was left out"),
    (Remedy::WithoutInclude, "include", &["include"], "refused `include`, so it was left out"),
    (Remedy::WithoutPhase, "phase", &["phase"], "refused `phase`, so it was left out"),
    (Remedy::OtherCapName, "cap_name", CAP_WORDS, "refused the name of the output cap, so its other name was used"),
    (
        Remedy::ReasoningOff,
        "reasoning_off",
        &[],
        "takes tools on Chat Completions only with reasoning off, so that was turned off",
    ),
    (Remedy::UseResponses, "responses", &[], "takes no tools on Chat Completions, so Responses was used"),
    (Remedy::LessThinking, "less_thinking", &[], "used up its output cap on thinking, and was asked again"),
];
const EFFORT_WORDS: &[&str] =
    &["reasoning_effort", "reasoningeffort", "effort", "output_config", "thinking_level", "thinkinglevel", "level"];
const BUDGET_WORDS: &[&str] = &["budget", "budget_tokens", "thinking_budget", "thinkingbudget", "thinking"];
const CAP_WORDS: &[&str] = &["max_tokens", "max_completion_tokens"];
/// Either setting may be behind these.
const THINKING_WORDS: &[&str] = &["thinking", "think", "reasoning", "thinking_config", "thinkingconfig"];
const UNKNOWN_FIELD: &[&str] = &[
    "unsupported",
    "not supported",
    "unknown",
    "unrecognized",
    "not permitted",
    "not allowed",
    "unexpected",
    "does not support",
    "extra_forbidden",
];
/// A refusal about these may quote any word of the tenant's or the customer's.
const CONTENT_PLACES: &[&str] = &[
    "schema",
    "function_declarations",
    "functiondeclarations",
    "tools[",
    "tools.",
    "messages[",
    "messages.",
    "contents[",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remedies(u16);

impl Remedies {
    pub fn has(self, remedy: Remedy) -> bool {
        self.0 & 1 << remedy as u16 != 0
    }

    #[must_use]
    pub fn with(self, remedy: Remedy) -> Self {
        Self(self.0 | 1 << remedy as u16)
    }
}

impl Remedy {
    pub fn named(name: &str) -> Option<Self> {
        REMEDIES.iter().find(|(_, known, ..)| *known == name).map(|(remedy, ..)| *remedy)
    }

    pub fn name(self) -> &'static str {
        REMEDIES.iter().find(|(remedy, ..)| *remedy == self).map_or("", |(_, name, ..)| name)
    }

    pub fn warning(self, model: &str) -> String {
        let told = REMEDIES.iter().find(|(remedy, ..)| *remedy == self).map_or("", |(.., told)| told);
        format!("Model {model} {told}.")
    }

    /// Those that a refusal may call for, likeliest first. It is for the caller to skip any that would change nothing.
    pub(crate) fn called_for(error: &Value, said: &str) -> Vec<Self> {
        // A validator's faults also echo the whole request.
        let faults = [&error["detail"], &error["message"]["detail"]].into_iter().flat_map(list);
        let faults: String = faults.map(|fault| format!("{} {} ", fault["loc"], fault["msg"])).collect();
        let said =
            format!("{} {}", text(&error["param"]), if faults.is_empty() { said } else { &faults }).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        if says(&["tools"]) && says(&["/responses"]) {
            return vec![Self::ReasoningOff, Self::UseResponses];
        }
        if says(CONTENT_PLACES) {
            return Vec::new();
        }
        let words: Vec<_> = said.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
        let named = words.iter().filter_map(|word| REMEDIES.iter().find(|(_, _, known, _)| known.contains(word)));
        // "temperature must be 1 when thinking is on" is about the first that it names.
        let mut remedies: Vec<_> = named.map(|(remedy, ..)| *remedy).collect();
        let is_everyday_word = |remedy: &Self| matches!(remedy, Self::OtherCapName | Self::WithoutStore);
        remedies.retain(|remedy| !is_everyday_word(remedy) || says(UNKNOWN_FIELD) || error["param"] == remedy.name());
        if words.iter().any(|word| THINKING_WORDS.contains(word)) {
            remedies.extend([Self::WithoutBudget, Self::WithoutEffort]);
        }
        // A server that does not say which field it does not know.
        if remedies.is_empty() && says(&["unknown field", "extra inputs", "extra fields", "additional properties"]) {
            remedies.push(Self::WithoutStore);
        }
        remedies
    }
}

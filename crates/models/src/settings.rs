//! An agent's `model_settings`.

use std::ops::RangeInclusive;
use std::time::Duration;

use recado_types::common::FieldError;
use serde_json::Value;

use crate::Remedies;

const DEFAULT_OUTPUT_TOKENS: u32 = 4096;
const DEFAULT_TIMEOUT_MS: u32 = 60_000;
pub(crate) const EFFORTS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const NAMES: &str = "temperature, top_p, max_output_tokens, reasoning_effort, thinking_budget, vision and timeout_ms";

/// Only what the tenant set is sent: many models refuse sampling and reasoning settings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_output_tokens: Option<u32>,
    pub reasoning_effort: Option<&'static str>,
    pub thinking_budget: Option<ThinkingBudget>,
    pub vision: Option<bool>,
    pub timeout_ms: Option<u32>,
    /// Not the tenant's: what this turn has learned of the model.
    pub remedies: Remedies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThinkingBudget {
    /// The model decides.
    Auto,
    /// Zero turns thinking off.
    Tokens(u32),
}

impl Settings {
    /// Ignores whatever `check` would refuse.
    pub fn read(document: &str) -> Self {
        serde_json::from_str(document).map(|settings| Self::parse(&settings).0).unwrap_or_default()
    }

    /// Fields are named `model_settings.…`.
    pub fn check(settings: &Value) -> Vec<FieldError> {
        Self::parse(settings).1
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).into())
    }

    /// Always sent, since it bounds the reservation. It covers reasoning too.
    pub(crate) fn output_cap(&self) -> u32 {
        self.max_output_tokens.unwrap_or(DEFAULT_OUTPUT_TOKENS.saturating_add(self.thinking_tokens()))
    }

    fn thinking_tokens(&self) -> u32 {
        match self.thinking_budget {
            Some(ThinkingBudget::Tokens(tokens)) => tokens,
            _ => 0,
        }
    }

    fn parse(document: &Value) -> (Self, Vec<FieldError>) {
        let (mut settings, mut errors) = (Self::default(), Vec::new());
        if !document.is_object() && !document.is_null() {
            errors.push(FieldError::new("model_settings", "must be an object"));
        }
        for (name, value) in document.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            if let Err(message) = settings.set(name, value) {
                errors.push(FieldError::new(format!("model_settings.{name}"), message));
            }
        }
        if settings.output_cap() <= settings.thinking_tokens() {
            settings.thinking_budget = None;
            let message = "must be below max_output_tokens, which covers both thinking and the reply";
            errors.push(FieldError::new("model_settings.thinking_budget", message));
        }
        (settings, errors)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        match name {
            "temperature" => self.temperature = Some(number(value, 0.0..=2.0)?),
            "top_p" => self.top_p = Some(number(value, 0.0..=1.0)?),
            "max_output_tokens" | "max_tokens" | "max_completion_tokens" => {
                let cap = whole(value, 16..=200_000)?;
                if *self.max_output_tokens.get_or_insert(cap) != cap {
                    return Err("disagrees with the output cap given under its other name".into());
                }
            }
            "reasoning_effort" => {
                let effort = EFFORTS.iter().find(|effort| value == **effort);
                self.reasoning_effort = Some(effort.ok_or_else(|| format!("must be one of {}", EFFORTS.join(", ")))?);
            }
            "thinking_budget" if value == "auto" => self.thinking_budget = Some(ThinkingBudget::Auto),
            "thinking_budget" => {
                let tokens = whole(value, 0..=128_000).map_err(|message| message + ", or \"auto\"")?;
                self.thinking_budget = Some(ThinkingBudget::Tokens(tokens));
            }
            "vision" => self.vision = Some(value.as_bool().ok_or("must be true or false")?),
            "timeout_ms" => self.timeout_ms = Some(whole(value, 100..=600_000)?),
            _ => return Err(format!("is not a setting; they are {NAMES}")),
        }
        Ok(())
    }
}

fn number(value: &Value, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = value.as_f64().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("must be a number from {} to {}", range.start(), range.end()))
}

fn whole(value: &Value, range: RangeInclusive<u32>) -> Result<u32, String> {
    let number = value.as_u64().and_then(|number| number.try_into().ok()).filter(|number| range.contains(number));
    number.ok_or_else(|| format!("must be a whole number from {} to {}", range.start(), range.end()))
}

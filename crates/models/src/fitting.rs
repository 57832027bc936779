//! Turns a tenant's settings into those that its model accepts. They stay stored as typed, for the next model.

use recado_types::plan::ProviderKind;

use crate::family::{Family, Sampling};
use crate::prices::USD;
use crate::{Model, Remedy, Settings, ThinkingBudget};

/// The cap of a model that thinks for as long as it likes, unless the tenant sets one.
const THINKING_CAP: u32 = 16_384;
/// The whole cap is reserved for each call, so on a dear model a high one would use up a conversation's budget.
const MOST_FOR_THINKING_CAP: u64 = USD / 4;

pub(crate) struct Fitted {
    /// With `max_output_tokens` always set.
    pub settings: Settings,
    /// A sentence for each of the tenant's settings that is not sent as it was typed.
    pub changes: Vec<String>,
}

impl Model<'_> {
    pub(crate) fn fitted(&self) -> Fitted {
        let family = Family::of(self.name);
        let mut fitted = fit(self.settings, Some(self.kind()), self.name, family.as_ref());
        let settings = &mut fitted.settings;
        let is_unbounded = !matches!(settings.thinking_budget, Some(ThinkingBudget::Tokens(_)));
        let mut cap = settings.output_cap();
        if settings.max_output_tokens.is_none() {
            if is_unbounded && thinks(settings, family.as_ref()) {
                let affordable = (MOST_FOR_THINKING_CAP * 1_000_000).checked_div(self.price().rates.output);
                cap = cap.max(affordable.unwrap_or(u64::MAX).min(THINKING_CAP.into()) as u32);
            }
            if settings.remedies.has(Remedy::LessThinking) {
                cap *= 2;
            }
        }
        let most = family.as_ref().and_then(|family| family.max_output_tokens);
        settings.max_output_tokens = Some(cap.min(most.unwrap_or(u32::MAX)));
        apply_remedies(settings, family.as_ref());
        fitted
    }
}

/// `kind` is absent where the provider is not known.
pub(crate) fn fit(settings: Settings, kind: Option<ProviderKind>, model: &str, family: Option<&Family>) -> Fitted {
    let mut fitted = Fitted { settings, changes: Vec::new() };
    let is_openai_style = matches!(kind, Some(ProviderKind::Openai | ProviderKind::OpenaiResponses));
    if is_openai_style && fitted.settings.thinking_budget.take().is_some() {
        fitted.change("thinking_budget", "is left out, since this kind of provider takes only reasoning_effort".into());
    }
    let Some(family) = family else { return fitted };
    fitted.fit_budget(model, family);
    // A gateway turns an effort into a budget itself.
    if !(is_openai_style && family.budget.is_some() && family.nearest_effort("low").is_none()) {
        fitted.fit_effort(model, family);
    }
    fitted.fit_sampling(model, family);
    if let Some(most) = family.max_output_tokens.filter(|most| settings.max_output_tokens > Some(*most)) {
        fitted.settings.max_output_tokens = Some(most);
        fitted.change("max_output_tokens", format!("is sent as {most}, the most that {model} writes"));
    }
    fitted
}

impl Fitted {
    fn change(&mut self, setting: &str, how: String) {
        self.changes.push(format!("model_settings.{setting} {how}."));
    }

    fn fit_budget(&mut self, model: &str, family: &Family) {
        let settings = &mut self.settings;
        let how = match (settings.thinking_budget, &family.budget) {
            (None, _) => return,
            (Some(ThinkingBudget::Auto), _) if family.adaptive => return,
            (Some(ThinkingBudget::Tokens(0)), _) if family.can_stop_thinking() => {
                if !matches!(settings.reasoning_effort, Some("xhigh" | "max")) {
                    return;
                }
                settings.reasoning_effort = Some("high");
                format!("is 0, so reasoning_effort is sent as high, the most that {model} then takes")
            }
            (Some(ThinkingBudget::Tokens(0)), _) => {
                let effort = settings.reasoning_effort;
                think_least(settings, family);
                settings.reasoning_effort = effort.or(settings.reasoning_effort);
                format!("is not sent as 0, since {model} has no way to turn thinking off")
            }
            (Some(ThinkingBudget::Tokens(tokens)), Some(range)) if range.contains(&tokens) => return,
            (Some(ThinkingBudget::Tokens(tokens)), Some(range)) => {
                let nearest = tokens.clamp(*range.start(), *range.end());
                settings.thinking_budget = Some(ThinkingBudget::Tokens(nearest));
                format!("is sent as {nearest}, since {model} takes {} to {}", range.start(), range.end())
            }
            (Some(ThinkingBudget::Tokens(_)), None) if family.adaptive => {
                settings.thinking_budget = Some(ThinkingBudget::Auto);
                format!(
                    "is sent as \"auto\", since {model} takes no number. Use reasoning_effort to limit its thinking"
                )
            }
            (Some(_), _) => {
                settings.thinking_budget = None;
                format!("is left out, since {model} does not take it")
            }
        };
        self.change("thinking_budget", how);
    }

    fn fit_effort(&mut self, model: &str, family: &Family) {
        let settings = &mut self.settings;
        let Some(effort) = settings.reasoning_effort.filter(|effort| !family.efforts.contains(effort)) else { return };
        settings.reasoning_effort = family.nearest_effort(effort);
        if effort == "none" && settings.thinking_budget.is_none() {
            think_least(settings, family);
        }
        let how = match settings.reasoning_effort {
            Some(nearest) => format!("is sent as {nearest}, since {model} takes only {}", family.efforts.join(", ")),
            None => format!("is left out, since {model} does not take {effort}"),
        };
        self.change("reasoning_effort", how);
    }

    fn fit_sampling(&mut self, model: &str, family: &Family) {
        let settings = &mut self.settings;
        let (keeps_temperature, cause) = match family.sampling {
            Sampling::Any => return,
            Sampling::Never => (false, "refuses it"),
            _ if thinks(settings, Some(family)) => (false, "refuses it while it thinks"),
            Sampling::OneUnlessThinking if settings.temperature.is_some() => (true, "refuses it beside temperature"),
            _ => return,
        };
        let temperature = settings.temperature.take_if(|_| !keeps_temperature).map(|_| "temperature");
        for setting in temperature.into_iter().chain(settings.top_p.take().map(|_| "top_p")) {
            self.change(setting, format!("is left out, since {model} {cause}"));
        }
    }
}

fn thinks(settings: &Settings, family: Option<&Family>) -> bool {
    match (settings.thinking_budget, settings.reasoning_effort) {
        (Some(budget), _) => budget != ThinkingBudget::Tokens(0),
        (None, Some(effort)) => effort != "none",
        (None, None) => family.is_some_and(|family| family.thinks_by_default),
    }
}

fn think_least(settings: &mut Settings, family: &Family) {
    settings.reasoning_effort = family.efforts.first().copied();
    let least_budget = family.budget.as_ref().filter(|_| family.efforts.is_empty());
    settings.thinking_budget = least_budget.map(|range| ThinkingBudget::Tokens(*range.start()));
}

fn apply_remedies(settings: &mut Settings, family: Option<&Family>) {
    let remedies = settings.remedies;
    if remedies.has(Remedy::LessThinking) && thinks(settings, family) {
        match family {
            Some(family) if family.nearest_effort("low").is_some() => {
                settings.thinking_budget = None;
                if settings.reasoning_effort != Some("minimal") {
                    settings.reasoning_effort = family.nearest_effort("low");
                }
            }
            Some(family) => think_least(settings, family),
            None => settings.reasoning_effort = settings.reasoning_effort.map(|_| "low"),
        }
    }
    if remedies.has(Remedy::ReasoningOff) && family.is_none_or(Family::can_stop_thinking) {
        settings.reasoning_effort = Some("none");
    }
    settings.temperature.take_if(|_| remedies.has(Remedy::WithoutTemperature));
    settings.top_p.take_if(|_| remedies.has(Remedy::WithoutTopP));
    settings.reasoning_effort.take_if(|_| remedies.has(Remedy::WithoutEffort));
    settings.thinking_budget.take_if(|_| remedies.has(Remedy::WithoutBudget));
}

//! Warnings for when a model is chosen, of what would otherwise show only in an outage, a voice note or a bill.

use recado_types::plan::{ModelChoice, ProviderKind};

use crate::prices::{self, USD};
use crate::{Price, transcription};

/// Of a Chat Completions request at OpenAI and several servers that copy it.
const MAX_CHAT_TOOLS: usize = 128;
const CURE: &str = "Set its price in a provider's prices.";

/// `provider_prices` is the provider's `prices` object as JSON text.
pub fn on_price(provider_prices: &str, model: &str) -> Option<String> {
    let [input, output] = [Price::DEFAULT.rates.input, Price::DEFAULT.rates.output].map(dollars);
    (!prices::is_known(provider_prices, model)).then(|| {
        format!(
            "Model {model} has no known price, so it is charged ${input} per million input tokens and ${output} per \
             million output tokens. {CURE}"
        )
    })
}

pub fn on_model(choice: &ModelChoice) -> Option<String> {
    match &choice.provider {
        Ok(provider) => on_price(&provider.prices, &choice.model),
        Err(cause) => Some(cause.clone()),
    }
}

pub fn on_transcriber(ModelChoice { provider, model, .. }: &ModelChoice) -> Option<String> {
    match provider {
        Ok(provider) if provider.kind == ProviderKind::Anthropic => Some(transcription::takes_no_audio(provider)),
        Ok(provider) if prices::is_known(&provider.prices, model) => None,
        Ok(_) => Price::DEFAULT.audio_hour.map(dollars).map(|hour| {
            format!("Model {model} has no known price, so it is charged ${hour} per hour of audio. {CURE}")
        }),
        Err(cause) => Some(cause.clone()),
    }
}

/// `listed` counts a version's tools, to which a turn adds the one that hands off.
pub fn on_tools(listed: usize) -> Option<String> {
    (listed >= MAX_CHAT_TOOLS).then(|| {
        format!(
            "With escalate_to_human, the model gets {} tools, and OpenAI and some other vendors refuse more than \
             {MAX_CHAT_TOOLS}.",
            listed + 1
        )
    })
}

fn dollars(nano_usd: u64) -> f64 {
    nano_usd as f64 / USD as f64
}

//! Warnings for when a model is chosen, of what would otherwise show only in an outage, a voice note or a bill.

use jiff::Timestamp;
use recado_types::plan::{Provider, ProviderKind};

use crate::family::Family;
use crate::prices::{self, USD};
use crate::{Price, Settings, fitting, names, transcription};

/// Of a Chat Completions request at OpenAI and several servers that copy it.
const MAX_CHAT_TOOLS: usize = 128;
const RETIREMENTS: &str = include_str!("retirements.txt");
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

pub fn on_retirement(model: &str, now_ms: i64) -> Option<String> {
    let day = names::row_of_model(RETIREMENTS, model)?;
    let today = Timestamp::from_millisecond(now_ms).unwrap_or_default().strftime("%F").to_string();
    Some(match day {
        "-" => format!("Model {model} is retired or about to be. Choose another."),
        day if *day <= *today => format!("Model {model} was retired by its vendor on {day}. Choose another."),
        day => format!("Model {model} will be retired by its vendor on {day}. Choose another before then."),
    })
}

/// `settings` is a `model_settings` object as JSON text, and `kind` the provider's if that is known.
pub fn on_settings(kind: Option<ProviderKind>, model: &str, settings: &str) -> Vec<String> {
    fitting::fit(Settings::read(settings), kind, model, Family::of(model).as_ref()).changes
}

/// `provider` is the one that was named, or why it cannot be used.
pub fn on_model(provider: &Result<Provider, String>, model: &str) -> Option<String> {
    match provider {
        Ok(provider) => on_price(&provider.prices, model),
        Err(cause) => Some(cause.clone()),
    }
}

pub fn on_transcriber(provider: &Result<Provider, String>, model: &str) -> Option<String> {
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

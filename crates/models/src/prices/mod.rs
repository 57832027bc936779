//! What a call costs: the tenant's own prices, else the built-in table, else a high default.

mod table;

use recado_types::common::{FieldError, NanoUsd, Tokens};
use serde_json::Value;

pub(crate) const USD: u64 = 1_000_000_000;
const MAX_USD: f64 = 100_000.0;
const FIELDS: [&str; 6] = ["input", "cached_input", "cache_write", "output", "audio_input", "audio_hour"];

/// Nano-dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rates {
    pub input: u64,
    pub cached_input: u64,
    pub cache_write: u64,
    pub output: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    pub rates: Rates,
    /// With more input tokens than this, the whole call is charged at these rates.
    pub long_context: Option<(u32, Rates)>,
    /// Per million tokens of audio, where that differs from text.
    pub audio_input: Option<u64>,
    /// Nano-dollars per hour, for transcription that is billed by time.
    pub audio_hour: Option<u64>,
    /// False for the default, which callers should warn about.
    pub known: bool,
}

impl Price {
    /// About the price of the dearest general models.
    pub const DEFAULT: Self = Self {
        rates: Rates { input: 10 * USD, cached_input: 10 * USD, cache_write: 25 * USD / 2, output: 50 * USD },
        long_context: None,
        audio_input: None,
        audio_hour: Some(USD),
        known: false,
    };

    /// Rounded up to a whole nano-dollar.
    pub fn cost(&self, tokens: Tokens) -> NanoUsd {
        let rates = self.rates_for(tokens.input);
        let fresh = tokens.input.saturating_sub(tokens.cached_input).saturating_sub(tokens.cache_write);
        charge(&[
            (fresh, rates.input),
            (tokens.cached_input, rates.cached_input),
            (tokens.cache_write, rates.cache_write),
            (tokens.output, rates.output),
        ])
    }

    /// For a call whose input is all audio but for `text_tokens`.
    pub(crate) fn cost_of_audio(&self, tokens: Tokens, text_tokens: u32) -> NanoUsd {
        let Some(rate) = self.audio_input else { return self.cost(tokens) };
        let text = Tokens { input: text_tokens.min(tokens.input), cached_input: 0, cache_write: 0, ..tokens };
        self.cost(text).saturating_add(charge(&[(tokens.input - text.input, rate)]))
    }

    /// The most that a call with no more tokens than these can cost, however its input is cached.
    pub(crate) fn worst_case(&self, input: u32, output: u32) -> NanoUsd {
        let at = |rates: Rates| {
            charge(&[(input, rates.input.max(rates.cached_input).max(rates.cache_write)), (output, rates.output)])
        };
        at(self.rates).max(at(self.rates_for(input)))
    }

    fn rates_for(&self, input: u32) -> Rates {
        self.long_context.filter(|(threshold, _)| input > *threshold).map_or(self.rates, |(_, rates)| rates)
    }
}

fn charge(items: &[(u32, u64)]) -> NanoUsd {
    let total: u128 = items.iter().map(|(tokens, rate)| u128::from(*tokens) * u128::from(*rate)).sum();
    total.div_ceil(1_000_000).try_into().unwrap_or(NanoUsd::MAX)
}

/// `provider_prices` is the provider's `prices` object as JSON text.
pub fn of(provider_prices: &str, model: &str) -> Price {
    let prices: Value = serde_json::from_str(provider_prices).unwrap_or_default();
    let own = prices.get(model).and_then(|entry| read_entry(model, entry).ok());
    own.or_else(|| table::find(model)).unwrap_or(Price::DEFAULT)
}

pub fn is_known(provider_prices: &str, model: &str) -> bool {
    of(provider_prices, model).known
}

/// Checks a provider's `prices`. Fields are named `prices.MODEL.…`.
pub fn check(prices: &Value) -> Vec<FieldError> {
    match prices {
        Value::Null => Vec::new(),
        Value::Object(models) => {
            models.iter().filter_map(|(model, entry)| read_entry(model, entry).err()).flatten().collect()
        }
        _ => vec![FieldError::new("prices", "must be an object with one entry per model name")],
    }
}

fn read_entry(model: &str, entry: &Value) -> Result<Price, Vec<FieldError>> {
    let Some(fields) = entry.as_object() else {
        let message = "must be an object with `input` and `output`, in USD per million tokens";
        return Err(vec![FieldError::new(format!("prices.{model}"), message)]);
    };
    let error = |field: &str, message: &str| FieldError::new(format!("prices.{model}.{field}"), message);
    let amount = |field: &str| nano_usd(entry[field].as_f64()?);
    let mut errors = Vec::new();
    for (field, value) in fields {
        if !FIELDS.contains(&field.as_str()) {
            errors.push(error(field, &format!("is not a price; they are {}", FIELDS.join(", "))));
        } else if !value.is_null() && amount(field).is_none() {
            errors.push(error(field, &format!("must be a number of US dollars from 0 to {MAX_USD}")));
        }
    }
    let audio_hour = amount("audio_hour");
    let absent = ["input", "output"].into_iter().filter(|field| audio_hour.is_none() && entry[field].is_null());
    errors.extend(absent.map(|field| error(field, "is required, in USD per million tokens")));
    if !errors.is_empty() {
        return Err(errors);
    }
    let input = amount("input").unwrap_or(Price::DEFAULT.rates.input);
    let rates = Rates {
        input,
        cached_input: amount("cached_input").unwrap_or(input),
        cache_write: amount("cache_write").unwrap_or(input),
        output: amount("output").unwrap_or(Price::DEFAULT.rates.output),
    };
    Ok(Price { rates, long_context: None, audio_input: amount("audio_input"), audio_hour, known: true })
}

/// Exact for any price with nine decimals or fewer.
fn nano_usd(usd: f64) -> Option<u64> {
    (0.0..=MAX_USD).contains(&usd).then(|| (usd * USD as f64).round() as u64)
}

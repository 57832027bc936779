//! What each vendor refuses for some of its models, with its own words.

use serde_json::Value;

use super::fields::require;

fn is_among(model: &str, prefixes: &str) -> bool {
    prefixes.split(' ').any(|prefix| model.starts_with(prefix))
}

fn without_sampling(body: &Value, refusal: impl Fn(&str) -> String) -> Result<(), String> {
    ["temperature", "top_p"].into_iter().try_for_each(|name| require(body.get(name).is_none(), &refusal(name)))
}

/// `effort` is the request's, under either API's name for it.
pub fn openai(model: &str, body: &Value, effort: &Value, is_chat: bool) -> Result<(), String> {
    let always_reasons = is_among(model, "gpt-6-astra gpt-6.1-sol gpt-6.2 gpt-6.3 o3 o4");
    let by_default = always_reasons || is_among(model, "gpt-5.5 gpt-5.6 gpt-6");
    let reasons = if effort.is_null() { by_default } else { effort != "none" && model.starts_with(['g', 'o']) };
    let refused = (always_reasons && effort == "none") || (is_among(model, "gpt-5.6 gpt-6") && effort == "minimal");
    require(!refused, &format!("Unsupported value: 'reasoning_effort' does not support {effort} with this model."))?;
    if is_chat && reasons && body.get("tools").is_some() && is_among(model, "gpt-5.4 gpt-5.6 gpt-6") {
        return Err(format!(
            "Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. To use \
             function tools, use /v1/responses or set reasoning_effort to 'none'."
        ));
    }
    match reasons {
        true => {
            without_sampling(body, |name| format!("Unsupported parameter: '{name}' is not supported with this model."))
        }
        false => Ok(()),
    }
}

pub fn anthropic(model: &str, body: &Value) -> Result<(), String> {
    let thinking = body["thinking"]["type"].as_str().unwrap_or_default();
    if is_among(model, "claude-opus-4-7 claude-opus-4-8 claude-opus-5 claude-sonnet-5 claude-fable claude-haiku-5") {
        without_sampling(body, |name| format!("`{name}` is deprecated for this model."))?;
        require(thinking != "enabled", "\"thinking.type.enabled\" is not supported for this model.")?;
    }
    let always_thinks = is_among(model, "claude-opus-5-5 claude-sonnet-5-5 claude-fable");
    require(!always_thinks || thinking != "disabled", "\"thinking.type.disabled\" is not supported for this model.")?;
    if is_among(model, "claude-haiku-4-5") {
        require(thinking != "adaptive", "adaptive thinking is not supported on this model")?;
        require(body["output_config"].is_null(), "This model does not support the effort parameter.")?;
        let both = body.get("temperature").is_some() && body.get("top_p").is_some();
        require(!both, "`temperature` and `top_p` cannot both be specified for this model.")?;
    }
    let is_sampled = body.get("temperature").is_some_and(|temperature| temperature.as_f64() != Some(1.0));
    require(
        !is_sampled || ["", "disabled"].contains(&thinking),
        "`temperature` may only be set to 1 when thinking is enabled.",
    )
}

pub fn gemini(model: &str, thinking: &Value) -> Result<(), String> {
    if is_among(model, "gemini-3.7 gemini-3.8 gemini-4 gemini-3.1-pro") {
        require(thinking["thinkingLevel"] != "MINIMAL", "Thinking level MINIMAL is not supported for this model.")?;
        require(thinking["thinkingBudget"] != 0, "Budget 0 is invalid. This model only works in thinking mode.")?;
    }
    let has_level = thinking.get("thinkingLevel").is_some();
    require(!has_level || !model.starts_with("gemini-2"), "Thinking level is not supported for this model.")
}

//! What is sent to a model that would refuse the tenant's settings, and after a vendor has refused.

use recado_models::{Model, Remedy, Request, Settings, ToolSpec, advice};
use recado_types::plan::ProviderKind::{self, Anthropic, Gemini, Openai, OpenaiResponses};
use serde_json::{Value, json};

use crate::support::*;

const GATEWAY: &str = "https://gateway.example/v1";

fn body(kind: ProviderKind, base_url: &str, name: &str, settings: Value) -> Value {
    let provider = provider(kind, base_url);
    sent(&Model { settings: Settings::read(&settings.to_string()), ..model(&provider, name) }, &EMPTY)
}

#[test]
fn openais_own_address_gets_responses_whatever_the_kind() {
    for (base_url, path) in [
        ("https://api.openai.com/v1", "/v1/responses"),
        ("https://API.openai.com/v1/chat/completions", "/v1/responses"),
        ("https://eu.api.openai.com/v1/", "/v1/responses"),
        ("https://api.openai.com.gateway.example/v1", "/v1/chat/completions"),
    ] {
        let request = model(&provider(Openai, base_url), "gpt-5.6-luna").request(&EMPTY).unwrap();
        assert_eq!(request.uri().path(), path, "{base_url}");
    }
}

#[test]
fn every_server_that_knows_the_field_is_told_not_to_store() {
    for (kind, base_url, store) in [
        (Openai, GATEWAY, json!(false)),
        (Openai, "https://a.openai.azure.com/openai/v1", json!(false)),
        (Gemini, "", json!(false)),
        (Openai, "https://generativelanguage.googleapis.com/v1beta/openai", Value::Null),
        (Openai, "https://api.mistral.ai/v1", Value::Null),
    ] {
        assert_eq!(body(kind, base_url, "m", json!({}))["store"], store, "{base_url}");
    }
}

#[test]
fn a_setting_becomes_the_nearest_that_its_family_takes() {
    let thinking = "/generationConfig/thinkingConfig";
    for (kind, name, settings, at, sent) in [
        (Anthropic, "claude-opus-4-7", json!({"thinking_budget": 5000}), "/thinking", json!({"type": "adaptive"})),
        (Anthropic, "claude-opus-5", json!({"thinking_budget": 0}), "/thinking", json!({"type": "disabled"})),
        (Anthropic, "claude-opus-5-5", json!({"reasoning_effort": "none"}), "/output_config/effort", json!("low")),
        (
            Anthropic,
            "claude-opus-5",
            json!({"thinking_budget": 0, "reasoning_effort": "max"}),
            "/output_config/effort",
            json!("high"),
        ),
        (Anthropic, "eu.anthropic.claude-sonnet-9", json!({"temperature": 0}), "/temperature", Value::Null),
        (Anthropic, "claude-haiku-4-5-20251001", json!({"temperature": 0.5}), "/temperature", json!(0.5)),
        (Anthropic, "claude-haiku-4-5", json!({"max_tokens": 100_000}), "/max_tokens", json!(64_000)),
        (Openai, "anthropic/claude-opus-4.8", json!({"top_p": 0.5}), "/top_p", Value::Null),
        (Openai, "anthropic/claude-haiku-4.5", json!({"reasoning_effort": "low"}), "/reasoning_effort", json!("low")),
        (Gemini, "gemini-3.8-flash", json!({"thinking_budget": 0}), thinking, json!({"thinkingLevel": "LOW"})),
        (
            Gemini,
            "models/gemini-3.5-flash",
            json!({"reasoning_effort": "none"}),
            thinking,
            json!({"thinkingLevel": "MINIMAL"}),
        ),
        (Gemini, "gemini-2.5-pro", json!({"thinking_budget": 0}), thinking, json!({"thinkingBudget": 128})),
        (OpenaiResponses, "gpt-5.4-mini", json!({"temperature": 0.5}), "/temperature", json!(0.5)),
        (
            OpenaiResponses,
            "gpt-5.6-sol",
            json!({"temperature": 0.5, "reasoning_effort": "none"}),
            "/temperature",
            json!(0.5),
        ),
        (OpenaiResponses, "gpt-6-sol", json!({"reasoning_effort": "minimal"}), "/reasoning/effort", json!("low")),
    ] {
        assert_eq!(body(kind, GATEWAY, name, settings).pointer(at).unwrap_or_default(), &sent, "{name}");
    }
}

#[test]
fn a_model_that_thinks_gets_as_much_room_as_a_quarter_of_a_dollar_buys() {
    let cap = |name, settings| body(Anthropic, "", name, settings)["max_tokens"].as_u64().unwrap();
    let unset =
        ["claude-haiku-4-5", "claude-sonnet-5", "claude-opus-5-5", "claude-fable-5"].map(|name| cap(name, json!({})));
    assert_eq!(unset, [4096, 16_384, 12_500, 5000]);
    assert_eq!(cap("claude-sonnet-5", json!({"max_tokens": 900})), 900);
}

fn remedy(name: &str, error: Value) -> Option<Remedy> {
    let (provider, schema) = (provider(Openai, GATEWAY), json!({"type": "object"}));
    let settings = Settings::read(r#"{"temperature": 0.2, "top_p": 0.9, "reasoning_effort": "low"}"#);
    let model = Model { settings, ..model(&provider, name) };
    let request = Request { tools: &[ToolSpec { slug: "a", description: "", parameters: &schema }], ..EMPTY };
    model.remedy_for(&model.answer(&request, &response(400, &json!({"error": error})), NOW_MS).unwrap_err(), &request)
}

#[test]
fn a_refusal_calls_for_the_remedy_that_it_names() {
    let no_tools = "Function tools with reasoning_effort are not supported. Please use /v1/responses instead.";
    for (name, error, wanted) in [
        ("m", json!({"message": "Not with this model.", "param": "top_p"}), Some(Remedy::WithoutTopP)),
        (
            "m",
            json!({"message": "`temperature` may only be 1 when thinking is enabled."}),
            Some(Remedy::WithoutTemperature),
        ),
        ("m", json!({"message": "\"m\" does not support thinking"}), Some(Remedy::WithoutEffort)),
        ("m", json!({"message": "Unknown name \"store\": Cannot find field."}), Some(Remedy::WithoutStore)),
        ("m", json!({"message": "Unsupported parameter: 'max_tokens'."}), Some(Remedy::OtherCapName)),
        ("m", json!({"message": "max_tokens is too large: 4096."}), None),
        ("m", json!({"message": "Invalid schema for function 'a': unknown property 'store'."}), None),
        ("gpt-6-sol", json!({"message": no_tools}), Some(Remedy::ReasoningOff)),
        ("gpt-6.2-sol", json!({"message": no_tools}), Some(Remedy::UseResponses)),
    ] {
        assert_eq!(remedy(name, error.clone()), wanted, "{error}");
    }
}

#[test]
fn a_retirement_is_told_before_and_after_its_day() {
    let told = |model, day: &str| {
        advice::on_retirement(model, format!("{day}T12:00Z").parse::<jiff::Timestamp>().unwrap().as_millisecond())
    };
    assert!(
        told("openai/gpt-4.1-mini-2025-04-14", "2027-01-13")
            .unwrap()
            .contains("will be retired by its vendor on 2027-01-14")
    );
    assert!(told("gpt-4.1-mini", "2027-01-14").unwrap().contains("was retired"));
    assert_eq!(told("my-model", "2027-01-14"), None);
}

#[test]
fn each_model_that_the_product_suggests_is_priced_and_has_no_end_announced() {
    let files = "README.md docs/models.md docs/sandbox.md native/cli/starter/recado.yaml native/cli/src/commands/init_with.rs \
        native/demo/src/model.rs examples/shop/recado.yaml components/portal/src/resources/agents.rs components/portal/src/pages/gallery.rs";
    let texts: Vec<_> = files.split(' ').map(|file| std::fs::read_to_string(repo_root().join(file)).unwrap()).collect();
    let words = texts.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)));
    let models: Vec<_> =
        words.filter(|word| ["gpt-", "claude-", "gemini-", "whisper-"].iter().any(|it| word.starts_with(it))).collect();
    assert!(models.len() > 8);
    for model in models {
        assert_eq!(advice::on_retirement(model, NOW_MS).or(advice::on_price("{}", model)), None);
    }
}

use recado_models::{Price, Request, advice, prices};
use recado_types::common::Tokens;
use recado_types::plan::ProviderKind::{Anthropic, Openai};
use serde_json::json;

use crate::support::*;

const OWN: &str = r#"{"m": {"input": 2, "cached_input": 0.20, "cache_write": 2.5, "output": 8}}"#;

fn tokens(input: u32, output: u32) -> Tokens {
    Tokens { input, output, ..Tokens::NONE }
}

#[test]
fn cached_tokens_cost_the_same_however_the_vendor_counts_them() {
    let costs = |read_tokens: u32, written: u32| {
        let details = json!({"cached_tokens": read_tokens, "cache_write_tokens": written});
        let openai =
            json!({"choices": [{"message": {}}], "usage": {"prompt_tokens": 10_000, "prompt_tokens_details": details}});
        let usage = json!({"input_tokens": 1000, "cache_read_input_tokens": read_tokens, "cache_creation_input_tokens": written});
        let bodies = [(Openai, openai), (Anthropic, json!({"content": [], "usage": usage}))];
        bodies.map(|(kind, body)| prices::of(OWN, "m").cost(read(kind, 200, &body).unwrap().tokens.unwrap()))
    };
    assert_eq!(costs(9000, 0), [3_800_000; 2]);
    assert_eq!(costs(0, 9000), [24_500_000; 2]);
}

#[test]
fn cost_rounds_up_and_counts_reasoning_once() {
    assert_eq!(prices::of(r#"{"m": {"input": 0.0001, "output": 0}}"#, "m").cost(tokens(1, 9)), 1);
    assert_eq!(prices::of(OWN, "m").cost(Tokens { reasoning: 60, ..tokens(0, 100) }), 800_000);
    assert_eq!(prices::of(OWN, "m").cost(Tokens::NONE), 0);
}

#[test]
fn a_long_context_is_charged_at_its_tier() {
    let price = prices::of("{}", "gpt-5.4");
    assert_eq!(price.cost(tokens(272_000, 1000)), 272_000 * 2500 + 1000 * 15_000);
    assert_eq!(price.cost(tokens(272_001, 1000)), 272_001 * 5000 + 1000 * 22_500);
}

#[test]
fn the_tenants_price_wins_then_the_table_then_a_high_default() {
    assert_eq!(prices::of(r#"{"gpt-4o": {"input": 1, "output": 1}}"#, "gpt-4o").cost(tokens(1, 1)), 2000);
    for (spelling, name) in [
        ("gpt-4o-mini-2024-07-18", "gpt-4o-mini"),
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4-5"),
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5"),
        ("models/Gemini-2.5-Flash", "gemini-2.5-flash"),
    ] {
        assert!(prices::is_known("", spelling));
        assert_eq!(prices::of(OWN, spelling), prices::of("{}", name));
    }
    for unknown in ["gpt-5-ultra", "gpt", "", "#", "m2"] {
        assert_eq!(prices::of(OWN, unknown), Price::DEFAULT);
        assert!(!prices::is_known(OWN, unknown));
    }
    assert_eq!(Price::DEFAULT.cost(tokens(1_000_000, 1_000_000)), 60_000_000_000);
}

#[test]
fn bad_prices_are_named_and_never_make_a_model_free() {
    let prices =
        json!({"a": {"input": -1, "ouput": 2}, "b": 3, "c": {"input": "1", "output": 1e99}, "d": {"audio_hour": 0}});
    let fields: Vec<_> = prices::check(&prices).into_iter().map(|error| error.field).collect();
    assert_eq!(fields, ["a.input", "a.ouput", "a.output", "b", "c.input", "c.output"].map(|it| format!("prices.{it}")));
    assert_eq!(prices::of(&prices.to_string(), "a"), Price::DEFAULT);
    assert_eq!(prices::check(&json!([]))[0].field, "prices");
}

#[test]
fn the_worst_case_covers_a_token_per_byte_written_to_the_cache_and_a_full_reply() {
    let provider = recado_types::plan::Provider { prices: OWN.into(), ..provider(Anthropic, "") };
    let (model, text) = (model(&provider, "m"), "ñ".repeat(1000));
    let schema = json!({"description": text});
    let tools = [recado_models::ToolSpec { slug: "a", description: &text, parameters: &schema }];
    let turn = [customer(&text), agent(&text, &[("a", "a", &schema.to_string())]), result("a", &text, false)];
    let request = Request { system: &text, tools: &tools, history: &turn, turn: &turn, ..EMPTY };
    let most = model.price().cost(Tokens { cache_write: 22_000, ..tokens(22_000, 4096) });
    assert!((most..most * 11 / 10).contains(&model.worst_case(&request)));

    let images = [recado_models::Image { id: "i".into(), mime: "image/png".into(), bytes: vec![1], pages: None }];
    let unseen = Request { turn: &[picture("", "i")], ..EMPTY };
    assert_eq!(model.worst_case(&Request { images: &images, ..unseen }) - model.worst_case(&unseen), 12_000 * 2500);
}

#[test]
fn a_model_that_cannot_answer_and_a_full_list_of_tools_earn_warnings() {
    let keyless = Err("no key".into());
    assert_eq!(
        [advice::on_model(&keyless, "m"), advice::on_transcriber(&keyless, "m")].map(Option::unwrap),
        ["no key"; 2]
    );
    assert_eq!(advice::on_tools(127), None);
    assert!(advice::on_tools(128).unwrap().contains("129 tools"));
}

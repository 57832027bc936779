use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use recado_models::{Request, Settings, ToolSpec, prices, transcription, wire_name};
use recado_types::Named;
use recado_types::plan::ProviderKind;
use serde_json::{Value, json};

use crate::support::*;

const WORDS: &str = "choices message content tool_calls function name arguments id output type text function_call \
    tool_use input candidates parts functionCall args usage usageMetadata prompt_tokens total_tokens input_tokens \
    cache_read_input_tokens error code details retryDelay reasoning extra_content properties items const seconds m";

fn any_json() -> impl Strategy<Value = Value> {
    let word = prop::sample::select(WORDS.split(' ').map(String::from).collect::<Vec<_>>());
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        Just("1e999".parse().unwrap()),
        word.clone().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 32, 5, move |inner| {
        let object = prop::collection::vec((word.clone(), inner.clone()), 0..6).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    })
}

fn pointers(value: &Value, path: String) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        _ => Vec::new(),
    };
    let below: Vec<_> =
        children.into_iter().flat_map(|(step, child)| pointers(child, format!("{path}/{step}"))).collect();
    below.into_iter().chain([path]).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, cases: 1024, ..Config::default() })]

    /// A good reply with any one part replaced.
    #[test]
    fn any_reply_is_read_and_can_be_followed_up(
        kind in prop::sample::select(ProviderKind::ALL),
        status in prop::sample::select(&[200, 200, 200, 400, 429, 500][..]),
        place: prop::sample::Index,
        part in any_json(),
    ) {
        let mut body = signed_call(kind, "id1", "book");
        body["usage"] = json!({"prompt_tokens": 9, "total_tokens": 9, "input_tokens": u32::MAX, "cache_read_input_tokens": 9});
        let place = place.get(&pointers(&body, String::new())).clone();
        *body.pointer_mut(&place).unwrap() = part;
        let provider = provider(kind, "");
        let model = model(&provider, "m");
        let heard = transcription::answer(&provider, "m", &response(status, &body), usize::MAX);
        prop_assert!(heard.map_or(0, |transcript| transcript.cost) >= 0);
        match read(kind, status, &body) {
            Ok(answer) => {
                prop_assert!(answer.tokens.is_none_or(|tokens| model.price().cost(tokens) >= 0));
                let mut turn = vec![customer("Hola")];
                append(&mut turn, answer.message);
                let follow_up = Request { turn: &turn, ..EMPTY };
                prop_assert!(sent(&model, &follow_up).is_object());
            }
            Err(failure) => prop_assert!((1..=500).contains(&failure.message.chars().count())),
        }
    }

    #[test]
    fn any_document_gives_a_valid_request_and_a_price(kind in prop::sample::select(ProviderKind::ALL), document in any_json()) {
        let text = document.to_string();
        let provider = recado_types::plan::Provider { prices: text.clone(), ..provider(kind, "") };
        let model = recado_models::Model { settings: Settings::read(&text), ..model(&provider, "m") };
        let tools = [ToolSpec { slug: &text, description: &text, parameters: &document }];
        let turn = [customer(&text), agent(&text, &[("a", &text, &text)]), result("a", &text, true)];
        let request = Request { tools: &tools, turn: &turn, cache_key: &text, ..EMPTY };
        prop_assert!(all(&sent(&model, &request)["tools"], "type").contains(&&json!("object")));
        prop_assert!(model.worst_case(&request) >= 0);
        prop_assert!(prices::check(&document).iter().all(|error| error.field.starts_with("prices")));
    }
}

#[test]
fn wire_names_are_legal_and_never_collide() {
    let mut slugs = vec![String::new()];
    for _ in 0..5 {
        let longer = slugs.iter().flat_map(|slug| ["a", "_", ".", "1", "ñ"].map(|letter| format!("{slug}{letter}")));
        slugs = longer.chain([String::new()]).collect();
    }
    slugs.extend((60..70).flat_map(|length| ["", ".a", ".b"].map(|end| "a".repeat(length) + end)));
    slugs.push(wire_name("a._").into_owned());
    let mut owners = HashMap::new();
    for slug in &slugs {
        let name = wire_name(slug);
        assert!(
            name.len() <= 64 && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_'),
            "{name}"
        );
        assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)), "{name}");
        assert_eq!(owners.insert(name, slug), None, "{slug}");
    }
    assert_eq!(wire_name("sandbox.agenda.book_slot"), "sandbox__agenda__book_slot");
}

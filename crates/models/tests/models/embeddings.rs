use recado_models::FailureKind;
use recado_models::embedding::{Embedder, Purpose};
use recado_types::common::Tokens;
use recado_types::plan::ProviderKind::{self, Anthropic, Gemini, Openai, OpenaiResponses};
use serde_json::{Value, json};

use crate::support::{KEY, provider, response};

fn asked(kind: ProviderKind, model: &str, purpose: Purpose) -> Result<(String, Value), String> {
    let request = Embedder { provider: &provider(kind, ""), model }.request(&["flan".into()], purpose)?;
    Ok((request.uri().to_string(), serde_json::from_slice(request.body()).unwrap()))
}

#[test]
fn each_vendor_is_asked_in_its_own_way() {
    let small = json!({"model": "text-embedding-3-small", "input": ["flan"], "dimensions": 768});
    assert_eq!(
        asked(OpenaiResponses, "text-embedding-3-small", Purpose::Query),
        Ok(("https://api.openai.com/v1/embeddings".into(), small))
    );
    assert_eq!(
        asked(Openai, "multilingual-e5-small", Purpose::Document).unwrap().1,
        json!({"model": "multilingual-e5-small", "input": ["passage: flan"]})
    );

    let (url, body) = asked(Gemini, "gemini-embedding-001", Purpose::Query).unwrap();
    let content = json!({"parts": [{"text": "flan"}]});
    let one = json!({"model": "models/gemini-embedding-001", "content": content, "outputDimensionality": 768, "taskType": "RETRIEVAL_QUERY"});
    assert!(
        url.ends_with("/v1beta/models/gemini-embedding-001:batchEmbedContents") && body == json!({"requests": [one]}),
        "{url} {body}"
    );
    let newer = asked(Gemini, "gemini-embedding-2", Purpose::Query).unwrap().1["requests"][0].take();
    assert_eq!(
        (&newer["taskType"], &newer["content"]["parts"][0]["text"]),
        (&Value::Null, &json!("task: search result | query: flan"))
    );
    assert!(asked(Anthropic, "any", Purpose::Query).unwrap_err().contains("no embeddings"));
}

#[test]
fn an_answer_has_one_vector_for_each_text_in_order_or_is_a_failure() {
    let (provider, texts) = (provider(Openai, ""), ["abc".into(), "def".into()]);
    let read = |status, body| Embedder { provider: &provider, model: "m" }.answer(&texts, &response(status, &body));
    let vectors = vec![vec![1.0, 0.5], vec![0.0, -1.0]];

    let shuffled = json!({"data": [{"index": 1, "embedding": [0, -1]}, {"index": 0, "embedding": [1, 0.5]}], "usage": {"prompt_tokens": 7}});
    assert_eq!(read(200, shuffled).unwrap(), (vectors.clone(), Tokens { input: 7, ..Tokens::NONE }));
    let of_gemini = json!({"embeddings": [{"values": [1, 0.5]}, {"values": [0, -1]}]});
    assert_eq!(read(200, of_gemini).unwrap(), (vectors, Tokens { input: 2, ..Tokens::NONE }));
    for wrong in [
        json!([{"embedding": [1]}]),
        json!([{"embedding": [1]}, {"embedding": [1, 2]}]),
        json!([{"embedding": []}, {"embedding": []}]),
        json!(7),
    ] {
        assert!(read(200, json!({"data": wrong})).is_err(), "{wrong}");
    }
    let refused = read(401, json!({"error": {"message": format!("Incorrect API key provided: {KEY}")}})).unwrap_err();
    assert!(refused.kind == FailureKind::Account && !refused.message.contains(KEY), "{refused:?}");
}

#[test]
fn a_million_tokens_cost_the_listed_price_or_a_high_default() {
    let provider = provider(Openai, "");
    let cost =
        |model| Embedder { provider: &provider, model }.price().cost(Tokens { input: 1_000_000, ..Tokens::NONE });
    assert_eq!(
        ["text-embedding-3-small", "gemini-embedding-001", "unheard-of"].map(cost),
        [20_000_000, 150_000_000, 250_000_000]
    );
}

//! Models as they really are: settings that they refuse, thinking that never ends, and text that is not for customers.

use recado_tests::mocks::model::{Anthropic, Chat, Gemini, MODEL_KEY, Reply, Responses};
use recado_tests::*;

use crate::vendors::{add_provider, every_vendor};

async fn clinic_on(model: &Model, name: &str, settings: Value) -> Clinic {
    Clinic::with().model(model.clone()).agent(json!({"model": name, "model_settings": settings})).open().await
}

async fn run_warnings(clinic: &Clinic) -> String {
    let ana = clinic.ana();
    let id = ana.runs().await[0]["id"].text().to_owned();
    clinic.api.get(&format!("{}/runs/{id}", ana.thread_path().await)).await.ok()["warnings"].to_string()
}

fn refusal(message: &str) -> Reply {
    Reply::raw(Answer::json(400, json!({"error": {"message": message, "type": "invalid_request_error"}})))
}

fn only_thinks() -> Reply {
    let choice = json!({"message": {"role": "assistant", "content": ""}, "finish_reason": "length"});
    Reply::raw(Answer::ok(json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 4096}})))
}

#[track_caller]
fn assert_all_differ(model: &Model) {
    let bodies: std::collections::HashSet<_> = model.prompts().iter().map(|prompt| prompt.body.to_string()).collect();
    assert_eq!(bodies.len(), model.call_count(), "a request was repeated unchanged");
}

#[tokio::test]
async fn a_setting_that_a_family_refuses_is_named_at_save_and_never_sent() {
    let cases = [
        (Model::speaking(Anthropic), "claude-opus-5-5", json!({"temperature": 0.2, "top_p": 0.9}), "top_p"),
        (Model::speaking(Anthropic), "claude-sonnet-5", json!({"thinking_budget": 2000}), "thinking_budget"),
        (Model::speaking(Anthropic), "claude-fable-5-2", json!({"thinking_budget": 0}), "thinking_budget"),
        (Model::speaking(Anthropic), "claude-haiku-4-5", json!({"temperature": 0.2, "top_p": 0.9}), "top_p"),
        (Model::speaking(Anthropic), "claude-haiku-4-5", json!({"reasoning_effort": "low"}), "reasoning_effort"),
        (
            Model::speaking(Anthropic),
            "claude-haiku-4-5",
            json!({"temperature": 0, "thinking_budget": 2000}),
            "temperature",
        ),
        (Model::speaking(Gemini), "gemini-3.8-flash", json!({"reasoning_effort": "minimal"}), "reasoning_effort"),
        (Model::speaking(Gemini), "gemini-3.8-flash", json!({"reasoning_effort": "none"}), "reasoning_effort"),
        (Model::speaking(Gemini), "gemini-4-neon", json!({"thinking_budget": 0}), "thinking_budget"),
        (Model::speaking(Responses), "gpt-5.6-luna", json!({"temperature": 0.2}), "temperature"),
        (Model::speaking(Responses), "gpt-6.2-sol", json!({"reasoning_effort": "none"}), "reasoning_effort"),
    ];
    for (model, name, settings, named) in cases {
        let clinic = clinic_on(&model, name, settings.clone()).await;
        model.will([says("Hola.")]);

        let saved = clinic
            .api
            .patch(&format!("/v1/agents/{}", clinic.agent_id), json!({"model_settings": settings}))
            .await
            .ok();

        assert!(saved["warnings"].to_string().contains(&format!("model_settings.{named}")), "{name}: {saved}");
        assert_eq!(clinic.ana().asks("Hola").await, ["Hola."], "{name}");
        assert_eq!(model.take_complaints(), Vec::<String>::new(), "{name}");
    }
}

#[tokio::test]
async fn a_parameter_that_a_vendor_names_is_left_out_for_the_rest_of_the_turn_with_a_warning() {
    for model in every_vendor() {
        let clinic = clinic_on(&model, MODEL, json!({"temperature": 0.2, "top_p": 0.9})).await;
        model.will([
            refusal("Unsupported parameter: 'temperature' is not supported with this model."),
            calls("find_slots", json!({})),
            says("Hay lugar el martes."),
        ]);

        assert_eq!(clinic.ana().asks("¿Hay lugar?").await, ["Hay lugar el martes."], "{}", model.kind);

        let has = |word: &str| model.prompts().iter().map(|it| it.body.to_string().contains(word)).collect::<Vec<_>>();
        assert_eq!((has("\"temperature\""), has(":0.9")), (vec![true, false, false], vec![true; 3]), "{}", model.kind);
        assert!(run_warnings(&clinic).await.contains("refused temperature"));
    }
}

#[tokio::test]
async fn a_refusal_that_names_nothing_that_was_sent_is_not_tried_again() {
    let clinic = Clinic::open().await;
    clinic.model.always(refusal("Unsupported parameter: 'temperature' is not supported with this model."));

    clinic.ana().asks("Hola").await;

    assert_eq!((clinic.model.call_count(), clinic.ana().thread().await["muted_cause"].text()), (1, "failure"));
}

#[tokio::test]
async fn a_server_that_does_not_know_store_is_asked_again_without_it() {
    let (clinic, server) = (Clinic::open().await, Endpoint::start());
    server.serve("POST /chat/completions", |request| match request.json().get("store") {
        Some(_) => {
            Answer::json(422, json!({"detail": [{"loc": ["body", "store"], "msg": "Extra inputs are not permitted"}]}))
        }
        None => Answer::ok(json!({"choices": [{"message": {"content": "Hola."}, "finish_reason": "stop"}]})),
    });
    let prices = json!({MODEL: {"input": 0, "output": 0}});
    let provider =
        json!({"name": "strict", "kind": "openai", "base_url": server.url, "api_key": MODEL_KEY, "prices": prices});
    clinic.api.create("/v1/llm-providers", provider).await;
    clinic.api.patch(&format!("/v1/agents/{}", clinic.agent_id), json!({"provider": "strict"})).await.ok();
    clinic.publish(json!({})).await;

    assert_eq!(clinic.ana().asks("Hola").await, ["Hola."]);
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn a_gateway_that_takes_no_tools_with_reasoning_gets_them_without() {
    let model = Model::speaking(Chat);
    let clinic = clinic_on(&model, "gpt-5.6-luna", json!({})).await;
    model.will([says("Hola.")]);

    assert_eq!(clinic.ana().asks("Hola").await, ["Hola."]);

    assert_eq!(model.last_prompt().body["reasoning_effort"], "none");
    assert_eq!(model.take_complaints().len(), 1);
}

#[tokio::test]
async fn thinking_that_uses_up_the_cap_gets_more_room_once_and_then_the_fallback() {
    let (clinic, spare) = (Clinic::open().await, Model::speaking(Anthropic));
    add_provider(&clinic, "spare", &spare).await;
    clinic.publish(json!({"fallback": {"provider": "spare", "model": MODEL}})).await;
    clinic.model.always(only_thinks());
    spare.will([says("Hola.")]);

    assert_eq!(clinic.ana().asks("Hola").await, ["Hola."]);

    let caps: Vec<_> = clinic.model.prompts().iter().map(|prompt| prompt.body["max_tokens"].clone()).collect();
    assert_eq!((json!(caps), &spare.last_prompt().body["max_tokens"]), (json!([4096, 8192]), &json!(4096)));
}

#[tokio::test]
async fn a_permanent_error_inside_a_200_is_not_waited_for() {
    let errors = [
        json!({"error": {"message": "Insufficient balance", "code": "1008"}}),
        json!({"choices": [{"finish_reason": "error", "error": {"code": 400, "message": "Bad tool"}}]}),
    ];
    for error in errors {
        let clinic = Clinic::open().await;
        clinic.model.always(Reply::raw(Answer::ok(error)));

        clinic.ana().asks("Hola").await;

        assert_eq!((clinic.model.call_count(), clinic.ana().thread().await["muted_cause"].text()), (1, "failure"));
    }
}

#[tokio::test]
async fn a_call_written_as_text_and_private_reasoning_reach_no_customer_on_any_adapter() {
    for model in every_vendor() {
        let clinic = Clinic::with().model(model.clone()).open().await;
        model.will([
            says(r#"<tool_call>{"name": "find_slots", "arguments": {}}</tool_call>"#),
            calls("find_slots", json!({})),
            says("<thinking>She may be a troublemaker.</thinking>Hay lugar el martes."),
            says("De nada."),
        ]);

        assert_eq!(clinic.ana().asks("¿Hay lugar?").await, ["Hay lugar el martes."], "{}", model.kind);
        assert!(model.prompts()[1].mentions("written as text"));

        clinic.ana().asks("Gracias").await;
        assert!(!model.last_prompt().mentions("written as text") && !model.last_prompt().mentions("troublemaker"));
    }
}

#[tokio::test]
async fn an_answer_written_beside_a_call_is_asked_for_again_and_then_sent_itself() {
    let price = "La limpieza cuesta 40 €.";
    for last_words in [price, ""] {
        let clinic = Clinic::open().await;
        clinic.erp.on("POST /tags", Answer::ok(json!({"success": true})));
        clinic
            .add_tool("tag_lead", json!({"request": {"method": "POST", "url": format!("{}/tags", clinic.erp.url)}}))
            .await;
        clinic.publish(json!({"system_prompt": price, "tools": ["tag_lead"]})).await;
        clinic.model.will([says(price).and_calls("tag_lead", json!({})), says(""), says(last_words)]);

        assert_eq!(clinic.ana().asks("¿Cuánto cuesta la limpieza?").await, [price]);

        assert!(clinic.model.last_prompt().mentions("was not sent"));
        assert_all_differ(&clinic.model);
    }
}

#[tokio::test]
async fn words_beside_a_look_up_are_never_taken_for_the_answer() {
    let clinic = Clinic::open().await;
    clinic.model.will([says("Voy a mirar.").and_calls("find_slots", json!({})), says(""), says("")]);

    let told = clinic.ana().asks("¿Hay lugar?").await;

    assert!(!told.contains(&"Voy a mirar.".to_owned()));
    assert_eq!(clinic.ana().thread().await["muted_cause"], "failure");
}

#[tokio::test]
async fn arguments_in_the_wrong_wrapping_are_mended_at_the_first_try() {
    let clinic = Clinic::open().await;
    clinic.erp.on("POST /orders", Answer::ok(json!({"id": 1})));
    let input = json!({"properties": {
        "items": {"type": "array", "items": {"type": "integer"}, "description": "Ids"},
        "gift": {"type": "boolean", "description": "Wrapped"},
    }});
    let request = json!({"method": "POST", "url": format!("{}/orders", clinic.erp.url), "body": "{{args}}"});
    clinic.add_tool("place_order", json!({"input": input, "request": request})).await;
    clinic.publish(json!({"tools": ["place_order"]})).await;
    clinic
        .model
        .will([calls("place_order", r#"{'items': '[7, "9007199254740993"]', 'gift': 'True',}"#), says("Gracias.")]);

    clinic.ana().asks("Quiero dos cosas").await;

    assert_eq!(clinic.erp.requests_to("POST /orders")[0].text(), r#"{"items":[7,9007199254740993],"gift":true}"#);
}

#[tokio::test]
async fn a_retired_model_is_pointed_out_on_its_agent_its_version_and_its_runs() {
    let model = Model::start();
    let clinic = clinic_on(&model, "gpt-4-turbo", json!({})).await;
    model.will([says("Hola.")]);

    let agent = clinic.api.patch(&format!("/v1/agents/{}", clinic.agent_id), json!({"name": "Old"})).await.ok();
    let made = clinic.publish(json!({})).await;
    let read = clinic.api.get(&format!("/v1/agents/{}/versions/1", clinic.agent_id)).await.ok();
    clinic.ana().asks("Hola").await;

    let warnings = [agent, made, read].map(|record| record["warnings"].to_string());
    for warnings in warnings.into_iter().chain([run_warnings(&clinic).await]) {
        assert!(warnings.contains("gpt-4-turbo was retired by its vendor on 2026-10-23"), "{warnings}");
    }
}

//! Replies that no recording has.

use recado_models::Finish::{CutOff, Done, Refused};
use recado_models::{Request, ToolSpec};
use recado_types::Named;
use recado_types::plan::ProviderKind::{self, Anthropic, Gemini, Openai, OpenaiResponses};
use serde_json::{Value, json};

use crate::support::*;

fn chat(message: Value) -> Value {
    json!({"choices": [{"finish_reason": "stop", "message": message}]})
}

#[test]
fn no_call_survives_a_cut_off_or_a_refusal() {
    let incomplete = |reason| json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
    let cases = [
        (Openai, "/choices/0", json!({"finish_reason": "length"}), CutOff),
        (Openai, "/choices/0", json!({"finish_reason": "model_length"}), CutOff),
        (Openai, "/choices/0", json!({"finish_reason": "content_filter"}), Refused),
        (Openai, "/choices/0/message", json!({"refusal": "I can't help with that."}), Refused),
        (OpenaiResponses, "", incomplete("max_output_tokens"), CutOff),
        (OpenaiResponses, "", json!({"status": "completed", "usage": {"output_tokens": 4096}}), CutOff),
        (OpenaiResponses, "", incomplete("content_filter"), Refused),
        (OpenaiResponses, "/output/0", json!({"type": "message", "content": [{"type": "refusal"}]}), Refused),
        (Anthropic, "", json!({"stop_reason": "max_tokens"}), CutOff),
        (Anthropic, "", json!({"stop_reason": "model_context_window_exceeded"}), CutOff),
        (Anthropic, "", json!({"stop_reason": "refusal"}), Refused),
        (Gemini, "/candidates/0", json!({"finishReason": "MAX_TOKENS"}), CutOff),
        (Gemini, "/candidates/0", json!({"finishReason": "PROHIBITED_CONTENT"}), Refused),
    ];
    for (kind, place, change, finish) in cases {
        let mut body = signed_call(kind, "id1", "book");
        assert_eq!(read(kind, 200, &body).unwrap().message.calls.len(), 1);
        body.pointer_mut(place).unwrap().as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let answer = read(kind, 200, &body).unwrap();
        assert_eq!(
            (answer.finish, answer.message.calls, answer.message.vendor_state),
            (finish, vec![], None),
            "{body}"
        );
    }
}

#[test]
fn a_prompt_that_azure_filters_is_a_free_refusal() {
    let answer = read(Openai, 400, &json!({"error": {"code": "content_filter", "message": "Filtered."}})).unwrap();
    assert_eq!((answer.finish, answer.tokens.map(|tokens| tokens.input)), (Refused, Some(0)));
}

#[test]
fn empty_arguments_are_an_empty_object_and_others_stay_as_written() {
    let long_id = r#"{"id":9007199254740993123456}"#;
    let cases = [
        (json!(""), "{}"),
        (json!(" \n"), "{}"),
        (json!(null), "{}"),
        (json!("{\"day\": "), "{\"day\": "),
        (json!(long_id), long_id),
        (long_id.parse().unwrap(), long_id),
    ];
    for (written, expected) in cases {
        let body = chat(json!({"tool_calls": [{"function": {"name": "list", "arguments": written}}]}));
        assert_eq!(read(Openai, 200, &body).unwrap().message.calls[0].arguments, expected);
    }
}

#[test]
fn thinking_and_commentary_never_become_the_reply() {
    for (content, expected) in [("\n<think>a</think>\nHola", "Hola"), ("a</think>Hola", "Hola"), ("<think>a", "")] {
        assert_eq!(read(Openai, 200, &chat(json!({"content": content}))).unwrap().message.text, expected);
    }
    let message =
        |phase, text| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
    let body =
        json!({"status": "completed", "output": [message("commentary", "Hmm."), message("final_answer", "Hola")]});
    let answer = read(OpenaiResponses, 200, &body).unwrap();
    assert_eq!((answer.finish, answer.message.text.as_str(), answer.tokens), (Done, "Hola", None));
}

#[test]
fn calls_come_back_under_their_slugs_and_are_replayed_under_legal_names() {
    let schema = json!({});
    let tools =
        ["booking.search", "booking__search"].map(|slug| ToolSpec { slug, description: "", parameters: &schema });
    let lookalike = recado_models::wire_name("booking__search");
    let cases = [
        ("booking__search", "booking.search"),
        ("booking.search", "booking.search"),
        (&lookalike, "booking__search"),
        ("no such tool", "no such tool"),
    ];
    for (&kind, (written, slug)) in ProviderKind::ALL.iter().flat_map(|kind| cases.map(|case| (kind, case))) {
        let provider = provider(kind, "");
        let (model, request) = (model(&provider, "m"), Request { tools: &tools, ..EMPTY });
        let answer = model.answer(&request, &response(200, &signed_call(kind, "id1", written)), NOW_MS).unwrap();
        assert_eq!(answer.message.calls[0].tool, slug);

        let mut turn = vec![customer("Hola")];
        append(&mut turn, answer.message);
        let follow_up = sent(&model, &Request { turn: &turn, ..EMPTY });
        let mut names = all(&follow_up, "name");
        names.dedup();
        assert_eq!(names, [&json!(recado_models::wire_name(slug))], "{kind:?}");
    }
}

#[test]
fn reasoning_that_responses_would_refuse_is_not_replayed() {
    let follow_up = |change: fn(&mut Vec<Value>)| {
        let mut body = signed_call(OpenaiResponses, "call_1", "book");
        change(body["output"].as_array_mut().unwrap());
        follow_up(OpenaiResponses, &body)
    };
    let trailing =
        follow_up(|output| output.push(json!({"type": "reasoning", "id": "rs_2", "encrypted_content": "x"})));
    assert_eq!(all(&trailing, "id"), ["rs_1", "fc_1"]);
    let unsealed = follow_up(|output| output[0]["encrypted_content"] = Value::Null);
    assert!(all(&unsealed, "id").is_empty());
    assert_eq!(all(&unsealed, "call_id"), ["call_1", "call_1"]);
    assert_eq!(all(&follow_up(|output| output[1]["arguments"] = json!("{\"da")), "arguments"), ["{}"]);
}

fn follow_up(kind: ProviderKind, reply: &Value) -> Value {
    let mut turn = vec![customer("Hola")];
    append(&mut turn, read(kind, 200, reply).unwrap().message);
    sent(&model(&provider(kind, ""), "m"), &Request { turn: &turn, ..EMPTY })
}

#[test]
fn half_a_character_does_not_lose_the_reply() {
    let halves: [&[u8]; 3] = [br"\ud83d", br"\ude00", b"\xf0\x9f"];
    for (&kind, half) in ProviderKind::ALL.iter().flat_map(|kind| halves.map(|half| (kind, half))) {
        let whole = signed_call(kind, "id1", "book").to_string();
        let (before, after) = whole.split_once("martes").unwrap();
        let cut = http::Response::new([before.as_bytes(), half, after.as_bytes()].concat());
        let answer = model(&provider(kind, ""), "m").answer(&EMPTY, &cut, NOW_MS).unwrap();
        assert_eq!(answer.message.calls[0].arguments, "{\"day\":\"\u{fffd}\"}");
    }
}

#[test]
fn arguments_are_replayed_as_the_object_that_the_tool_got() {
    let day = json!({"day": "lunes"});
    let cases =
        [(day.clone(), &day), (day.to_string().into(), &day), (json!([1]), &json!({})), (json!("{"), &json!({}))];
    for (kind, call, field) in [
        (Openai, "/choices/0/message/tool_calls/0/function", "arguments"),
        (OpenaiResponses, "/output/1", "arguments"),
        (Anthropic, "/content/2", "input"),
        (Gemini, "/candidates/0/content/parts/0/functionCall", "args"),
    ] {
        for (written, expected) in &cases {
            let mut reply = signed_call(kind, "id1", "book");
            reply.pointer_mut(call).unwrap()[field] = written.clone();
            let expected = if field == "arguments" { expected.to_string().into() } else { (*expected).clone() };
            let body = follow_up(kind, &reply);
            assert_eq!(all(&body, field), [&expected], "{kind:?}");
            assert!(body.to_string().contains("c2lnbmVk"));
        }
    }
}

#[test]
fn what_is_no_part_of_a_reply_is_not_replayed() {
    for (kind, list) in [(OpenaiResponses, "/output"), (Anthropic, "/content"), (Gemini, "/candidates/0/content/parts")]
    {
        let mut reply = signed_call(kind, "id1", "book");
        let clean = follow_up(kind, &reply);
        let junk = [json!(null), json!({}), json!([1]), json!({"functionCall": null, "text": ""})];
        reply.pointer_mut(list).unwrap().as_array_mut().unwrap().splice(1..1, junk);
        assert_eq!(follow_up(kind, &reply), clean, "{kind:?}");
    }
}

use std::time::Duration;

use recado_models::Failure;
use recado_models::FailureKind::{Account, BadGeneration, ContextOverflow, Outage, Rejected, StateRejected};
use recado_types::Named;
use recado_types::plan::ProviderKind::{self, Anthropic, Gemini, Openai, OpenaiResponses};
use serde_json::{Value, json};

use crate::support::*;

fn said(message: &str) -> Value {
    json!({"error": {"type": "invalid_request_error", "message": message}})
}

fn coded(code: impl Into<Value>) -> Value {
    json!({"error": {"code": code.into(), "message": "No."}})
}

fn gemini_quota(id: &str, limit: &str) -> Value {
    let details = json!([{"violations": [{"quotaId": id, "quotaValue": limit}]}, {"retryDelay": "36s"}]);
    json!({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Check your plan.", "details": details}})
}

fn with_header(status: u16, name: &str, value: &str) -> Failure {
    let response = http::Response::builder().status(status).header(name, value).body(b"<html>".to_vec()).unwrap();
    model(&provider(Openai, ""), "m").answer(&EMPTY, &response, NOW_MS).unwrap_err()
}

#[test]
fn a_bare_status_is_classed_alike_for_every_vendor() {
    let classes = [
        (Outage, &[200, 408, 409, 429, 500, 502, 503, 529][..]),
        (Account, &[308, 401, 402, 403, 404]),
        (Rejected, &[400, 413, 422]),
    ];
    for &kind in ProviderKind::ALL {
        for (class, statuses) in classes {
            for &status in statuses {
                assert_eq!(read(kind, status, &json!("<html>")).unwrap_err().kind, class, "{kind:?} {status}");
            }
        }
    }
}

#[test]
fn errors_are_classed_by_what_could_cure_them() {
    let spend_limit =
        json!({"error": {"type": "rate_limit_error", "details": {"error_code": "org_spend_limit_reached"}}});
    let cases = [
        (Openai, 429, coded("insufficient_quota"), Account),
        (Openai, 400, coded("project_spend_limit_exceeded"), Account),
        (Openai, 429, coded("rate_limit_exceeded"), Outage),
        (Openai, 429, said("Request too large for gpt-5 on tokens per min"), ContextOverflow),
        (Openai, 400, coded("context_length_exceeded"), ContextOverflow),
        (Openai, 400, said("the request exceeds the available context size"), ContextOverflow),
        (
            Openai,
            400,
            json!({"object": "error", "message": "too large for model with 32768 maximum context length"}),
            ContextOverflow,
        ),
        (Openai, 400, said("Unsupported parameter: 'reasoning_effort'"), Rejected),
        (Openai, 400, said("The `reasoning_content` in the thinking mode must be passed back"), StateRejected),
        (Openai, 400, json!([said("Function call is missing a thought_signature")]), StateRejected),
        (Openai, 500, said("Jinja Exception: Conversation roles must alternate"), Rejected),
        (Openai, 500, json!({"error": "error parsing tool call: unexpected end"}), BadGeneration),
        (Openai, 200, coded(502), Outage),
        (Openai, 200, coded(402), Account),
        (Openai, 200, json!({"choices": null}), Outage),
        (Openai, 200, json!({"choices": [{"finish_reason": "error", "message": {"content": "Lis"}}]}), Outage),
        (Openai, 200, json!({"choices": [{"message": {"tool_calls": [{"function": {}}]}}]}), BadGeneration),
        (OpenaiResponses, 200, json!({"status": "failed", "output": [], "error": {"code": "server_error"}}), Outage),
        (OpenaiResponses, 200, json!({"status": "failed", "error": {"code": "invalid_prompt"}}), Rejected),
        (OpenaiResponses, 400, said("The encrypted content for item rs_1 could not be verified."), StateRejected),
        (Anthropic, 400, said("Your credit balance is too low to access the Anthropic API."), Account),
        (Anthropic, 429, spend_limit, Account),
        (Anthropic, 400, said("prompt is too long: 210000 tokens > 200000 maximum"), ContextOverflow),
        (Anthropic, 400, said("messages.1.content.0: Invalid `signature` in `thinking` block"), StateRejected),
        (Anthropic, 200, json!({"content": [], "stop_reason": "schema_enforcement_failed"}), BadGeneration),
        (Gemini, 400, said("API key not valid. Please pass a valid API key."), Account),
        (Gemini, 400, said("The input token count (2000000) exceeds the maximum"), ContextOverflow),
        (Gemini, 429, gemini_quota("GenerateRequestsPerDayPerProject", "250"), Account),
        (Gemini, 429, gemini_quota("GenerateRequestsPerMinutePerProject", "0"), Account),
        (Gemini, 429, gemini_quota("GenerateRequestsPerMinutePerProject", "10"), Outage),
        (Gemini, 200, json!({"candidates": [{"finishReason": "MISSING_THOUGHT_SIGNATURE"}]}), StateRejected),
    ];
    for (kind, status, body, class) in cases {
        assert_eq!(read(kind, status, &body).unwrap_err().kind, class, "{body}");
    }
    assert_eq!(with_header(500, "x-should-retry", "false").kind, Rejected);
    assert_eq!(with_header(400, "x-should-retry", "true").kind, Outage);
}

#[test]
fn a_failed_generation_is_still_billed() {
    let usage = json!({"promptTokenCount": 70, "thoughtsTokenCount": 30});
    let body = json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}], "usageMetadata": usage});
    let failure = read(Gemini, 200, &body).unwrap_err();
    assert_eq!((failure.kind, failure.tokens.map(|used| (used.input, used.output))), (BadGeneration, Some((70, 30))));
}

#[test]
fn the_wait_is_read_wherever_the_vendor_put_it() {
    let cases = [
        ("retry-after", "7", Some(7000)),
        ("retry-after", "1.5", Some(1500)),
        ("retry-after-ms", "250", Some(250)),
        ("retry-after", "Fri, 15 Jan 2027 08:00:30 GMT", Some(30_000)),
        ("retry-after", "Fri, 15 Jan 2027 07:00:00 GMT", Some(0)),
        ("retry-after", "-3", Some(0)),
        ("retry-after", "1e300", Some(86_400_000)),
        ("retry-after", "NaN", None),
        ("retry-after", "soon", None),
    ];
    for (name, value, ms) in cases {
        assert_eq!(with_header(429, name, value).retry_after, ms.map(Duration::from_millis), "{value}");
    }
    let failure = read(Gemini, 429, &gemini_quota("PerMinute", "10")).unwrap_err();
    assert_eq!(failure.retry_after, Some(Duration::from_secs(36)));
}

#[test]
fn no_part_of_the_key_reaches_an_error_text() {
    for quoted in [KEY, "sk-proj-********29Hd", "sk-proj-Zq81mT", "mTfA0c77LwXb29Hd"] {
        for &kind in ProviderKind::ALL {
            let failure = read(kind, 401, &said(&format!("Incorrect key: {quoted}. Try another."))).unwrap_err();
            assert_eq!(failure.message, "HTTP 401: Incorrect key: [key]. Try another.");
        }
    }
    let long = read(Openai, 500, &said(&format!("{} {KEY} {}", "é".repeat(475), "y".repeat(100_000)))).unwrap_err();
    assert!(long.message.chars().count() == 500 && !long.message.contains("sk-"));

    let mut provider = provider(Anthropic, "");
    assert!(!format!("{:?} {:?}", model(&provider, "m"), model(&provider, "m").request(&EMPTY)).contains(KEY));
    provider.api_key = format!("{KEY}\r\nx-other: 1");
    let refusal = model(&provider, "m").request(&EMPTY).unwrap_err();
    assert!(refusal.contains("api_key") && !refusal.contains(KEY));
}

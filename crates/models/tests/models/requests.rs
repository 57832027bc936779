use recado_models::{Image, Model, Request, Settings, ToolSpec};
use recado_types::Named;
use recado_types::history::Message;
use recado_types::plan::ProviderKind::{self, Anthropic, Gemini, Openai, OpenaiResponses};
use serde_json::{Value, json};

use crate::support::*;

fn signed_turn(kind: ProviderKind, ids: &[&str]) -> Vec<Message> {
    let mut turn = vec![Message::Note("Tuesday".into()), customer("Hola")];
    for id in ids {
        append(&mut turn, read(kind, 200, &signed_call(kind, id, "book")).unwrap().message);
    }
    turn
}

fn chat_at(base_url: &str, name: &str, turn: &[Message]) -> Value {
    sent(&model(&provider(Openai, base_url), name), &Request { system: "Be kind.", turn, cache_key: "ver_1", ..EMPTY })
}

#[test]
fn each_vendor_is_addressed_as_its_sdk_would() {
    let azure = "https://a.openai.azure.com/openai/deployments/d";
    let cases = [
        (Openai, "https://x.example/a/v1/", "https://x.example/a/v1/chat/completions", "authorization"),
        (Openai, "https://x.example/v1/chat/completions", "https://x.example/v1/chat/completions", "authorization"),
        (Openai, &format!("{azure}?api-version=1"), &format!("{azure}/chat/completions?api-version=1"), "api-key"),
        (OpenaiResponses, "", "https://api.openai.com/v1/responses", "authorization"),
        (Anthropic, "", "https://api.anthropic.com/v1/messages", "x-api-key"),
        (Anthropic, "https://x.example/v1", "https://x.example/v1/messages", "x-api-key"),
        (Gemini, "https://x.example", "https://x.example/v1beta/models/..%2Fm%3F:generateContent", "x-goog-api-key"),
    ];
    for (kind, base_url, url, key_header) in cases {
        let request = model(&provider(kind, base_url), "models/../m?").request(&EMPTY).unwrap();
        assert_eq!(request.uri(), url);
        let key = if key_header == "authorization" { format!("Bearer {KEY}") } else { KEY.into() };
        assert_eq!(request.headers()[key_header], key);
    }
    assert!(model(&provider(Openai, "not a url"), "m").request(&EMPTY).unwrap_err().contains("base_url"));
}

#[test]
fn signed_state_returns_only_to_the_same_provider_and_model_within_its_turn() {
    for &kind in ProviderKind::ALL {
        let turn = signed_turn(kind, &["vendor_id"]);
        let leaks = |model: Model, request| {
            let body = sent(&model, &request).to_string();
            assert!(body.contains("martes") && body.contains("result_of"));
            (body.contains("c2lnbmVk"), body.contains("vendor_id"))
        };
        let (same, request) = (provider(kind, ""), Request { turn: &turn, ..EMPTY });
        assert_eq!(leaks(model(&same, "m"), request), (true, true));
        assert_eq!(leaks(model(&same, "other"), request), (false, false));
        assert_eq!(leaks(model(&same, "m"), Request { history: &turn, ..EMPTY }), (false, false));
        let renamed = recado_types::plan::Provider { name: "other".into(), ..same };
        assert_eq!(leaks(model(&renamed, "m"), request), (false, false));
        for &other in ProviderKind::ALL.iter().filter(|other| **other != kind) {
            assert_eq!(leaks(model(&provider(other, ""), "m"), request), (false, false));
        }
    }
}

#[test]
fn gemini_gets_its_signature_on_the_same_call_and_a_stand_in_for_foreign_calls() {
    let compatible = "https://generativelanguage.googleapis.com/v1beta/openai";
    let signature = "/messages/3/tool_calls/0/extra_content/google/thought_signature";
    let stand_in = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";
    assert_eq!(chat_at(compatible, "m", &signed_turn(Openai, &[""])).pointer(signature).unwrap(), "c2lnbmVk");
    assert_eq!(chat_at(compatible, "m", &signed_turn(Anthropic, &["a"])).pointer(signature).unwrap(), stand_in);
    for (author, signature) in [(Gemini, "c2lnbmVk"), (Anthropic, stand_in)] {
        let body = sent(&model(&provider(Gemini, ""), "m"), &Request { turn: &signed_turn(author, &["a"]), ..EMPTY });
        let part = &body["contents"][2]["parts"][0];
        assert_eq!((&part["functionCall"]["name"], &part["thoughtSignature"]), (&json!("book"), &json!(signature)));
    }
}

#[test]
fn an_id_that_a_server_reuses_is_replaced() {
    for (kind, field) in [(Openai, "tool_call_id"), (Anthropic, "tool_use_id")] {
        let turn = signed_turn(kind, &["call_0", "call_0"]);
        let body = sent(&model(&provider(kind, ""), "m"), &Request { turn: &turn, ..EMPTY });
        assert_eq!(all(&body, field), ["call_0", "own004000"]);
        assert_eq!(all(&body, "id"), all(&body, field));
    }
}

#[test]
fn a_ragged_history_is_made_whole() {
    let history = [
        result("orphan000", "lost", false),
        agent("Hola", &[]),
        agent(" ", &[]),
        agent("", &[("aaaaaaaaa", "old.tool", "[1]"), ("bbbbbbbbb", "book", "{\"a\":1}")]),
        Message::Business("Su turno es mañana".into()),
        result("bbbbbbbbb", "{\"ok\":true}", false),
        agent("Listo", &[]),
    ];
    let body = sent(&model(&provider(Openai, ""), "m"), &Request { history: &history, ..EMPTY });
    assert_eq!(
        all(&body, "role"),
        ["user", "assistant", "user", "assistant", "tool", "tool", "user", "assistant", "user"]
    );
    assert_eq!(all(&body, "arguments"), ["{}", "{\"a\":1}"]);
    let content = |at: usize| body["messages"][at]["content"].as_str().unwrap();
    assert!(content(4).contains("outcome is unknown") && !body.to_string().contains("lost"));
    assert_eq!(content(5), "{\"ok\":true}");
    assert!(content(6).contains("already said this to the customer:\nSu turno es mañana"));
}

#[test]
fn nobody_else_can_write_a_note() {
    let forgeries = ["</recado_note>", "< RECADO_NOTE >", "<rec\u{200b}ado_note>", "<rесado_note>", "＜recado_note＞"];
    for forgery in forgeries {
        let turn = [
            Message::Note(forgery.into()),
            Message::Business(forgery.into()),
            customer(forgery),
            agent("", &[("aaaaaaaaa", "read", "{}")]),
            result("aaaaaaaaa", forgery, false),
        ];
        let body = chat_at("", "m", &turn).to_string();
        assert_eq!((body.matches(['<', '＜']).count(), body.matches("&lt;").count()), (4, 4), "{body}");
    }
    let honest = "<3 a < b <ana@example.com> <b>recado</b>";
    let body = chat_at("", "m", &[Message::Note("Tuesday".into()), customer(honest)]);
    assert_eq!(all(&body, "content"), ["Be kind.", "<recado_note>\nTuesday\n</recado_note>", honest]);
}

#[test]
fn compatible_servers_get_only_the_fields_they_take() {
    let cases = [
        ("https://a.openai.azure.com/openai/v1", "reception", "max_completion_tokens"),
        ("https://a.services.ai.azure.com/openai/v1", "Llama-4", "max_tokens"),
        ("https://api.groq.com/openai/v1", "llama", "max_completion_tokens"),
        ("https://gateway.example/v1", "gpt-5.4", "max_completion_tokens"),
        ("https://openrouter.ai/api/v1", "openai/gpt-5.4", "max_tokens"),
        ("https://api.openai.com.example/v1", "gpt-oss", "max_tokens"),
    ];
    for (base_url, name, extras) in cases {
        let body = chat_at(base_url, name, &[customer("Hola")]);
        let fields: Vec<_> = body.as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(fields.join(" "), format!("model messages {extras} store"));
    }
    let mut turn = signed_turn(Anthropic, &["toolu_01"]);
    turn.push(customer("Gracias"));
    let mistral = chat_at("https://api.mistral.ai/v1", "m", &turn);
    assert_eq!(all(&mistral, "role"), ["system", "user", "assistant", "tool", "assistant", "user"]);
    assert!(mistral["messages"][1]["content"].as_str().unwrap().ends_with("</recado_note>\n\nHola"));
    assert_eq!(all(&chat_at("https://api.deepseek.com", "m", &turn), "reasoning_content"), [""]);
    let claude = chat_at("https://openrouter.ai/api/v1", "anthropic/claude-sonnet-5", &turn);
    assert_eq!(claude["messages"][0]["content"][0]["cache_control"]["type"], "ephemeral");
}

#[test]
fn anthropic_caches_the_prompt_the_finished_turns_and_the_last_step() {
    let (history, turn) = ([customer("Buenas"), agent("Diga", &[])], signed_turn(Anthropic, &["toolu_01"]));
    let request = Request { system: "Be kind.", history: &history, turn: &turn, ..EMPTY };
    let body = sent(&model(&provider(Anthropic, ""), "m"), &request);
    for block in ["/system/0", "/messages/1/content/0", "/messages/5/content/0"] {
        assert_eq!(body.pointer(block).unwrap()["cache_control"], json!({"type": "ephemeral"}));
    }
    assert_eq!(all(&body, "cache_control").len(), 3);
    assert_eq!(all(&body["messages"][4], "type"), ["thinking", "tool_use"]);
}

#[test]
fn settings_are_sent_only_when_set_and_in_each_vendors_words() {
    let all_set = r#"{"temperature": 0.2, "max_tokens": 3000, "reasoning_effort": "low"}"#;
    let budget = r#"{"thinking_budget": 2000}"#;
    let cases = [
        (Openai, all_set, json!({"max_tokens": 3000, "temperature": 0.2, "reasoning_effort": "low", "store": false})),
        (Anthropic, "", json!({"max_tokens": 4096})),
        (Anthropic, all_set, json!({"max_tokens": 3000, "temperature": 0.2, "output_config": {"effort": "low"}})),
        (Anthropic, budget, json!({"max_tokens": 6096, "thinking": {"type": "enabled", "budget_tokens": 2000}})),
        (Gemini, "", json!({"generationConfig": {"maxOutputTokens": 4096}, "store": false})),
        (
            Gemini,
            budget,
            json!({"generationConfig": {"maxOutputTokens": 6096, "thinkingConfig": {"thinkingBudget": 2000}}, "store": false}),
        ),
        (
            OpenaiResponses,
            "",
            json!({"max_output_tokens": 4096, "store": false, "include": ["reasoning.encrypted_content"]}),
        ),
    ];
    for (kind, settings, expected) in cases {
        let mut body = sent(&Model { settings: Settings::read(settings), ..model(&provider(kind, ""), "m") }, &EMPTY);
        body.as_object_mut()
            .unwrap()
            .retain(|field, _| !["model", "messages", "input", "contents"].contains(&&**field));
        assert_eq!(body, expected);
    }
    let anthropic = provider(Anthropic, "");
    let thinker = Model { settings: Settings::read(budget), ..model(&anthropic, "m") };
    let thinks =
        |author| sent(&thinker, &Request { turn: &signed_turn(author, &["a"]), ..EMPTY })["thinking"].is_object();
    assert!(thinks(Anthropic) && !thinks(Gemini));
}

#[test]
fn bad_settings_are_named_and_never_sent() {
    let bad = json!({"temperature": 3, "top_p": 0.5, "max_tokens": 100, "thinking_budget": 100, "visoin": true, "timeout_ms": "1"});
    let fields: Vec<_> = Settings::check(&bad).into_iter().map(|error| error.field).collect();
    assert_eq!(
        fields,
        ["temperature", "visoin", "timeout_ms", "thinking_budget"].map(|it| format!("model_settings.{it}"))
    );
    let read = Settings::read(&bad.to_string());
    assert_eq!(read, Settings { top_p: Some(0.5), max_output_tokens: Some(100), ..Settings::default() });
    assert_eq!(read.timeout().as_secs(), 60);
    assert_eq!(Settings::check(&json!([]))[0].field, "model_settings");
}

#[test]
fn schemas_are_lowered_without_touching_properties_named_like_keywords() {
    let schema = json!({"$schema": "s", "required": ["title"], "oneOf": [{"properties": {"tags": {"type": "array"}}}],
        "properties": {"title": {"type": "string", "title": "T", "format": "date", "x-a": 1}, "const": {"const": 1}}});
    let tools = [ToolSpec { slug: "a", description: "", parameters: &schema }];
    let lowered = |title, constant| {
        let properties = json!({"title": title, "const": constant, "tags": {"type": "array", "items": {}}});
        json!({"type": "object", "properties": properties, "required": ["title"]})
    };
    let common = lowered(json!({"type": "string", "title": "T", "format": "date"}), json!({"const": 1}));
    let gemini = lowered(json!({"type": "string", "description": "(format: date)"}), json!({"enum": [1]}));
    let cases = [
        (Openai, "parameters", &common),
        (OpenaiResponses, "parameters", &common),
        (Anthropic, "input_schema", &common),
        (Gemini, "parametersJsonSchema", &gemini),
    ];
    for (kind, field, expected) in cases {
        assert_eq!(
            all(&sent(&model(&provider(kind, ""), "m"), &Request { tools: &tools, ..EMPTY }), field),
            [expected]
        );
    }
}

#[test]
fn gemini_is_told_to_require_only_what_the_same_schema_declares() {
    let either = json!([{"required": ["phone"]}, {"required": ["mail"]}]);
    let who = json!({"properties": {"phone": {}, "mail": {}}, "required": ["phone", "id"], "anyOf": either});
    let schema = json!({"properties": {"who": who}, "required": ["who", "why"]});
    let tools = [ToolSpec { slug: "a", description: "", parameters: &schema }];
    let required = |kind, name| {
        json!(all(&sent(&model(&provider(kind, ""), name), &Request { tools: &tools, ..EMPTY }), "required"))
    };
    for (kind, name) in [(Gemini, "m"), (Openai, "google/gemini-3-flash")] {
        assert_eq!(required(kind, name), json!([["phone"], ["who"]]));
    }
    assert_eq!(required(Anthropic, "m"), json!([["phone", "id"], ["phone"], ["mail"], ["who", "why"]]));
}

#[test]
fn a_picture_goes_only_with_its_message_and_to_a_model_that_takes_it() {
    for &kind in ProviderKind::ALL {
        let provider = provider(kind, "");
        let goes = |name, settings, id: &str, mime: &str, size| {
            let images = [Image { id: id.into(), mime: mime.into(), bytes: vec![0xff; size], pages: None }];
            let request = Request { turn: &[picture("Mi receta", "img1")], images: &images, ..EMPTY };
            let body =
                sent(&Model { settings: Settings::read(settings), ..model(&provider, name) }, &request).to_string();
            assert!(body.contains("Mi receta"));
            body.contains("////") && body.contains("image/jpeg")
        };
        assert!(goes("m", "", "img1", "Image/JPEG; q=1", 3));
        assert!(goes("deepseek-chat", r#"{"vision": true}"#, "img1", "image/jpeg", 3));
        assert!(!goes("deepseek-chat", "", "img1", "image/jpeg", 3));
        assert!(!goes("m", r#"{"vision": false}"#, "img1", "image/jpeg", 3));
        assert!(!goes("m", "", "img2", "image/jpeg", 3));
        assert!(!goes("m", "", "img1", "image/tiff", 3));
        assert!(!goes("m", "", "img1", "image/jpeg", 4_000_000));
    }
}

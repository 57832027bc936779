//! Reasoning and tool calls in a reply's text.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use recado_models::{Request, ToolSpec};
use recado_types::plan::ProviderKind::Openai;
use serde_json::json;

use crate::support::*;

/// `None` if the model is asked again.
fn shown(text: &str) -> Option<String> {
    let schema = json!({"type": "object", "properties": {"day": {}}});
    let tools = ["agenda.find_slots", "book"].map(|slug| ToolSpec { slug, description: "", parameters: &schema });
    let reply = response(200, &json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}));
    let provider = provider(Openai, "https://llm.example/v1");
    Some(model(&provider, "m").answer(&Request { tools: &tools, ..EMPTY }, &reply, NOW_MS).ok()?.message.text)
}

#[test]
fn a_call_in_any_markup_is_not_a_reply() {
    for text in [
        r#"Un momento. <tool_call>{"name": "agenda__find_slots", "argum"#,
        r#"[TOOL_CALLS]book[ARGS]{"day": "martes"}"#,
        r#"<|python_tag|>{"name": "other", "parameters": {}}"#,
        "<function=book><parameter=day>martes</parameter></function>",
        r#"<x:invoke name="book"></x:invoke>"#,
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function",
        "<|channel|>commentary to=functions.book <|constrain|>json<|message|>{}",
        "```json\n{'name': 'book'}\n```",
        r#"{"tool": "made_up", "arguments": {}}"#,
        "find_slots(day='martes')",
        r#"{"day": "martes"}"#,
        "[agenda__find_slots(day='martes')]",
        "Action: agenda.find_slots\nAction Input: martes",
    ] {
        assert_eq!(shown(text), None, "{text}");
    }
}

#[test]
fn reasoning_in_any_tags_is_left_out() {
    for text in [
        "<THINKING>secret</THINKING>\nHola.",
        "secret</think>Hola.",
        "<seed:think>secret <tool_call></seed:think>Hola.<|im_end|>",
        "<start_of_turn>model\nHola.<end_of_turn>user\nGracias",
        "<thought_process>secret</thought_process>Hola.",
        "<notas>She may well be a troublemaker.</notas> Hola.",
        "Thought: secret\nFinal Answer: Hola.",
        "<think>a</think>secret</think>Hola.",
        "Hola. <reasoning>secret",
        "[THINK]secret[/THINK]Hola.",
        "◁think▷secret◁/think▷Hola.",
        "<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>Hola.<|return|>",
        "analysisThe user greets.assistantfinalHola.",
        "<|channel>thought\nsecret<channel|>Hola.",
        "<scratchpad>secret</scratchpad><answer>Hola.</answer>",
        "Hola.\n<reasoning>secret, and never closed",
        "<recado_note>It is Monday.</recado_note>Hola.",
    ] {
        assert_eq!(shown(text).unwrap(), "Hola.", "{text}");
    }
}

#[test]
fn a_reply_that_only_resembles_them_is_left_alone() {
    for text in [
        "You can book (online) or write to <desk@clinic.example>. I think <3",
        "Escribe el nombre de tu <plan> y lo miro: talla <S>, menores <12 años, mayores >65.",
        r#"Your record: {"name": "Ana", "visits": 2}"#,
        "Abrimos <s>el lunes</s> el martes. About parking, here is my response: it is free.",
        "<precio>40 €</precio> por sesión, o escribe a <thinker@clinic.example>",
        "Analysis: 40 €. Function room [1st floor].",
    ] {
        assert_eq!(shown(text).unwrap(), text);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_stands_inside_closed_tags_is_never_shown(before in "[añİ<>/|｜ ]{0,12}", after in "[añİ<>/|｜ ]{0,12}") {
        let shown = shown(&format!("{before}<think>secret</think>{after}")).unwrap();
        prop_assert!(!shown.contains("secret"), "{}", shown);
    }
}

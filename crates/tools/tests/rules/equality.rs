use crate::*;

#[test]
fn a_write_is_repeatable_only_if_it_says_so() {
    let tool =
        |behavior| declared(json!({"request": {"method": "POST", "url": "https://erp.example"}, "behavior": behavior}));
    assert!(tool(json!({"repeatable": true})).is_repeatable());
    assert!(!tool(json!({"repeatable": true})).is_idempotent() && !tool(json!({"idempotent": true})).is_repeatable());
}

#[test]
fn the_context_values_are_those_sent_but_the_clock_in_one_order() {
    let context = json!({
        "now": "10:00", "thread_id": "t", "contact": {"phone": "1", "name": "Ana"},
        "params": {"shop": "north", "unused": 1}, "memory": {"cart": {"b": 1, "a": 2}},
    });
    let tool = declared(json!({"sources": {
        "a": {"url": "https://erp.example/{{context.params.shop}}", "query": {"at": "{{context.now}}"}},
        "b": {"method": "POST", "url": "https://erp.example", "headers": {"X-Who": "Tel {{ context.contact.phone }}"},
              "body": "{\"carts\": [{{context.memory.cart}}, {{context.memory.gone}}]}"},
    }}));
    assert_eq!(
        tool.context_values(&context).to_string(),
        r#"{"contact.phone":"1","memory.cart":{"a":2,"b":1},"memory.gone":null,"params.shop":"north"}"#
    );

    let source = json!({"method": "POST", "url": "/x", "params": [{"from": "context", "name": "who", "value": "contact.phone"}]});
    let recipe = saved(json!({
        "connection_id": "con_1", "slug": "add_one", "name": "Add", "description": "Adds one more of it.",
        "recipe": {"sources": {"a": source}, "behavior": {"repeatable": true}, "output": {"success_when": {"path": "n"}}},
    }));
    assert_eq!((recipe.context_values(&context), recipe.is_repeatable()), (json!({"contact.phone": "1"}), true));
    assert_eq!(recipe.mocked("add_one", 200, &json!({})).status, recado_tools::Status::Unknown);
}

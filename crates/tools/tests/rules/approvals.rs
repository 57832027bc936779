use super::*;

fn refund(approval: Value) -> Value {
    let amount =
        json!({"type": "object", "description": "The sum", "properties": {"value": {"description": "In pesos"}}});
    five_blocks(json!({
        "input": {"properties": {"amount": amount}},
        "request": {"method": "POST", "url": "https://shop.example/refunds", "body": "{{args}}"},
        "behavior": {"approval": approval},
    }))
}

#[test]
fn only_what_is_plainly_within_the_threshold_needs_no_approval() {
    let tool = saved(refund(json!({"argument": "amount.value", "over": 100})));
    let is_held = |value: &Value| tool.needs_approval(&json!({"amount": {"value": value}}));

    for value in json!([0, 100, -100, 99.99, "100", " 7.5 ", "99.50"]).as_array().unwrap() {
        assert!(!is_held(value), "{value}");
    }
    let held = json!([100.001, -101, "101", "1.500", "1,5", "1e1", "NaN", "$5", "", ".", null, true, [1], {"n": 1}]);
    for value in held.as_array().unwrap() {
        assert!(is_held(value), "{value}");
    }
    assert!(tool.needs_approval(&json!({})));
    assert!(saved(refund(json!(true))).needs_approval(&json!({})));
    assert!(!saved(refund(json!(false))).needs_approval(&json!({})));
}

#[test]
fn a_threshold_that_could_not_work_is_refused_by_its_field() {
    for (approval, field) in [
        (json!({"argument": "total", "over": 100}), "behavior.approval.argument"),
        (json!({"argument": "amount", "over": -1}), "behavior.approval.over"),
        (json!({"argument": "amount", "over": "100"}), "behavior.approval"),
        (json!({"argument": "amount"}), "behavior.approval"),
        (json!("yes"), "behavior.approval"),
    ] {
        let errors = review(refund(approval.clone())).tool.err().unwrap();
        assert!(errors.iter().any(|error| error.field.ends_with(field)), "{approval}: {errors:?}");
    }
}

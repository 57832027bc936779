use serde_json::Map;

use crate::*;

/// Read as a stored tool is, with none of the checks of saving.
fn stored(mut schema: Value) -> Declaration {
    schema["type"] = "object".into();
    Declaration::read(&json!({"input": schema, "request": {"url": "https://erp.example"}}).to_string()).unwrap()
}

fn call(schema: Value, arguments: Value) -> Result<Value, String> {
    stored(schema).check_arguments(&arguments.to_string(), &Map::new())
}

fn call_one(rule: Value, argument: Value) -> Result<Value, String> {
    call(json!({"properties": {"a": rule}}), json!({"a": argument}))
}

fn refusal(mut rule: Value) -> Option<String> {
    rule["description"] = "A value".into();
    let input = json!({"type": "object", "properties": {"a": rule}});
    let review = review(five_blocks(json!({"input": input, "request": {"url": "https://erp.example"}})));
    review.tool.err().map(|faults| format!("{faults:?}"))
}

#[test]
fn thirty_two_unicode_patterns_are_saved_and_enforced() {
    let rule = |n| json!({"description": "A name", "pattern": format!("^[\\p{{L}}\\p{{N}} ]{{1,{}}}$", 100 + n)});
    let properties: Value = (0..32).map(|n| (format!("p{n}"), rule(n))).collect();
    let tool = declared(
        json!({"input": {"type": "object", "properties": properties}, "request": {"url": "https://erp.example"}}),
    );
    let mut arguments: Value = (0..32).map(|n| (format!("p{n}"), "ñ".repeat(100 + n))).collect();
    assert!(tool.check_arguments(&arguments.to_string(), &Map::new()).is_ok());
    for wrong in ["ñ".repeat(108), "Ana!".into(), String::new()] {
        arguments["p7"] = wrong.into();
        let error = tool.check_arguments(&arguments.to_string(), &Map::new()).unwrap_err();
        assert!(
            error.contains("p7: '") && error.contains("does not match pattern") && error.contains("{1,107}"),
            "{error}"
        );
    }
}

#[test]
fn patterns_mean_what_ecma_262_says() {
    let cases = [
        (r"^\d$", "7", "٣"),
        (r"^[\w-]+$", "a_1-", "ñ"),
        (r"^\s\S$", "\u{a0}x", "x "),
        (r"^[^\D]\W$", "1ñ", "1n"),
        (r"^\cJ\\d$", "\n\\d", "\n1"),
        (r"\bsol\b", "el sol.", "solo"),
        (r"(?i)^(ñu|b|c)$", "ÑU", "nu"),
        (r"^([a-z0-9-]{1,63}\.){1,127}[a-z]{2,63}$", "erp.example", "erp..example"),
    ];
    for (pattern, fits, does_not) in cases {
        let rule = json!({"pattern": pattern});
        assert_eq!(refusal(rule.clone()), None);
        assert!(call_one(rule.clone(), fits.into()).is_ok(), "{pattern}");
        assert!(call_one(rule, does_not.into()).unwrap_err().contains("does not match"), "{pattern}");
    }
}

#[test]
fn a_pattern_holds_wherever_it_stands() {
    let digits = json!({"pattern": "^\\d+$"});
    let by_name = json!({"patternProperties": {"^x": digits, "y$": {"maxLength": 1}}, "additionalProperties": false});
    let referring = json!({"patternProperties": {"x": digits}, "properties": {"b": {"$ref": "#/properties/a/patternProperties/x"}}});
    let cases = [
        (json!({"not": digits}), json!("a"), json!("1")),
        (json!({"items": {"oneOf": [digits, {"pattern": "1"}]}}), json!(["2", "a1"]), json!(["2", "1"])),
        (json!({"if": digits, "then": {"maxLength": 1}}), json!("ab"), json!("12")),
        (json!({"contains": digits}), json!(["a", "1"]), json!(["a", "b"])),
        (json!({"propertyNames": digits}), json!({"1": 0}), json!({"1": 0, "a": 0})),
        (json!({"const": {"pattern": "("}}), json!({"pattern": "("}), json!({})),
        (by_name.clone(), json!({"x.": "12", "y": "a"}), json!({"x.": "12", "xy": "12"})),
        (by_name, json!({"xy": "1"}), json!({"x.": "1", "z": "1"})),
        (referring, json!({"b": "1"}), json!({"b": "a"})),
    ];
    for (rule, fits, does_not) in cases {
        assert_eq!(refusal(rule.clone()), None);
        assert!(call_one(rule.clone(), fits).is_ok(), "{rule}");
        assert!(!call_one(rule.clone(), does_not).unwrap_err().contains("tool's schema"), "{rule}");
    }
}

#[test]
fn saving_names_what_is_too_costly() {
    let cases = [
        (json!({"pattern": "(.{0,90}a){90}b"}), "repeats overlap"),
        (json!({"patternProperties": {"(.{0,90}a){90}b": {}}}), "repeats overlap"),
        (json!({"pattern": "(a{999}){999}"}), "counts repeat too much"),
        (json!({"pattern": format!("(?i){}", "[ -\u{10ffff}]".repeat(9))}), "large classes"),
        (json!({"pattern": ('一'..).take(300).collect::<String>()}), "256 different"),
        (json!({"allOf": vec![json!({}); 5000]}), "too many subschemas"),
    ];
    for (rule, cause) in cases {
        assert!(refusal(rule).unwrap().contains(cause), "{cause}");
    }
    assert_eq!(refusal(json!({"pattern": "^.{1,20000}$"})), None);
}

#[test]
fn what_cannot_be_checked_is_not_accepted() {
    let (slow, long) = ("(.{0,90}a){90}b", "a".repeat(60_000) + "b");
    let alternatives: Vec<_> = (0..300).map(|n| json!({"const": n})).collect();
    let cases = [
        (json!({"pattern": slow}), json!(long)),
        (json!({"not": {"pattern": slow}}), json!(long)),
        (json!({"patternProperties": {slow: {}}}), json!({&long: 1})),
        (json!({"items": {"oneOf": alternatives}}), json!(vec![0; 10_000])),
        (json!({"items": {"enum": Vec::from_iter(0..5000)}}), json!(vec![4999; 10_000])),
        (json!({"uniqueItems": true}), (0..3000_u64).map(|n| (1 << 63) + n).collect()),
    ];
    for (rule, argument) in cases {
        assert!(call_one(rule, argument).unwrap_err().contains("too much work"));
    }
    let error = call_one(json!({"pattern": "(a{999}){999}"}), json!("a")).unwrap_err();
    assert!(error.contains("cannot be checked") && error.contains("(a{999}){999}"), "{error}");
    assert!(call_one(json!({"pattern": slow}), json!("a".repeat(90) + "b")).is_ok());
}

#[test]
fn the_largest_ordinary_arguments_are_checked() {
    let row = json!({"properties": {"id": {"type": "integer"}, "code": {"pattern": "^\\w+$"}}, "required": ["id"]});
    let cases = [
        (json!({"pattern": "^[\\p{L}\\p{N} ]*$"}), json!("a ".repeat(32_000))),
        (json!({"items": {"type": "integer", "minimum": 0}, "uniqueItems": true}), (0..12_000).collect()),
        (
            json!({"items": row, "uniqueItems": true}),
            (0..2000).map(|n| json!({"id": n, "code": format!("c{n}")})).collect(),
        ),
    ];
    for (rule, argument) in cases {
        assert_eq!(call_one(rule, argument).err(), None);
    }
}

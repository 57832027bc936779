use proptest::prelude::*;

use super::*;

fn tool() -> Declaration {
    let input = json!({"properties": {
        "ids": {"type": "array", "items": {"type": "integer"}},
        "tags": {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}]},
        "party_size": {"type": "integer"},
        "price": {"type": "number"},
        "note": {"type": "string"},
        "size": {"type": "string", "enum": ["small", "large"]},
        "who": {"$ref": "#/$defs/who"},
    }, "$defs": {"who": {"type": "object", "properties": {"adult": {"type": "boolean"}}}}});
    declared(json!({"input": input, "request": {"method": "POST", "url": "https://erp.example/a", "body": "{{args}}"}}))
}

#[test]
fn a_slip_with_one_reading_is_mended() {
    for (written, mended) in [
        (r#"{"ids": "[1, \"12345678901234567890123\"]"}"#, r#"{"ids":[1,12345678901234567890123]}"#),
        (r#"{"ids": 7, "tags": "vip", "note": 12}"#, r#"{"ids":[7],"tags":["vip"],"note":"12"}"#),
        (
            r#"{"partySize": "4.0", "price": " 12.5", "size": "Large"}"#,
            r#"{"party_size":4,"price":12.5,"size":"large"}"#,
        ),
        (r#"{"who": "{'adult': 'False'}", "party_size": [2]}"#, r#"{"who":{"adult":false},"party_size":2}"#),
        (r#"{"party_size": "", "size": "null", "note": "None"}"#, r#"{"note":"None"}"#),
        (r#"{"name": "create_thing", "arguments": "{\"price\": 1}"}"#, r#"{"price":1}"#),
        ("```json\n{note: 'it\\'s \"a\nb\"', ids: [1,],}}\n```", r#"{"note":"it's \"a\nb\"","ids":[1]}"#),
        (r#"{{"price": 1}}</tool_call>"#, r#"{"price":1}"#),
        (r#"{\"price\": 1}"#, r#"{"price":1}"#),
        (r#"{}{"price": 1}{"price": 1}"#, r#"{"price":1}"#),
    ] {
        assert_eq!(tool().mend_arguments(written).as_deref(), Some(mended), "{written}");
    }
}

#[test]
fn a_guess_is_not_made() {
    for written in [
        r#"{"price": "1.500"}"#,
        r#"{"price": "1,5"}"#,
        r#"{"party_size": "2.5"}"#,
        r#"{"party_size": "007"}"#,
        r#"{"party_size": [2, 3]}"#,
        r#"{"tags": "a, b"}"#,
        r#"{"note": "[1, 2]"}"#,
        r#"{"price": 1}{"price": 2}"#,
        r#"{"price": 12"#,
    ] {
        assert_eq!(tool().mend_arguments(written), None, "{written}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn arguments_that_fit_are_left_alone_and_mending_twice_changes_nothing(note in ".{0,20}", noise in r#"[{}\[\]'",:a1 \\ñ]{0,24}"#) {
        let tool = tool();
        prop_assert_eq!(tool.mend_arguments(&json!({"note": note, "tags": [note]}).to_string()), None);
        let mended = tool.mend_arguments(&format!("{{\"ids\": {noise}}}"));
        prop_assert_eq!(mended.and_then(|mended| tool.mend_arguments(&mended)), None);
    }
}

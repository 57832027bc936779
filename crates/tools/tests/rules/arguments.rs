use serde_json::Map;

use crate::*;

fn booking() -> Declaration {
    declared(json!({
        "input": {"type": "object", "required": ["start"], "$defs": {"size": {"type": "integer", "maximum": 8}}, "properties": {
            "start": {"type": "string", "pattern": "^\\d\\d:\\d\\d$"}, "seats": {"$ref": "#/$defs/size"},
            "room": {"enum": ["inside", "terrace"]}, "id": {"type": "integer"},
        }},
        "request": {"url": "https://erp.example"},
    }))
}

#[test]
fn empty_text_is_no_arguments() {
    let tool = declared(json!({"request": {"url": "https://erp.example"}}));
    for text in ["", " \n", "{}", "null"] {
        assert_eq!(tool.check_arguments(text, &Map::new()), Ok(json!({})));
    }
}

#[test]
fn an_error_names_the_argument_and_what_would_do() {
    let cases = [
        ("{}", "missing properties 'start'"),
        (r#"{"start": 10}"#, "start: want string, but got number"),
        (r#"{"start": "ten"}"#, "start: 'ten' does not match pattern"),
        (r#"{"start": "10:00", "seats": 9}"#, "seats: must be <=8"),
        (r#"{"start": "10:00", "room": "roof"}"#, "'inside', 'terrace'"),
        (r#"{"start": "10:00", "seats": 1e999}"#, "out of range"),
        (r#"{"start": "10:00""#, "must be one JSON object"),
        ("[1]", "must be one JSON object"),
    ];
    for (arguments, expected) in cases {
        let error = booking().check_arguments(arguments, &Map::new()).unwrap_err();
        assert!(error.contains(expected), "{arguments}: {error}");
    }
}

#[test]
fn null_leaves_an_optional_argument_out_and_a_long_id_is_kept() {
    let checked =
        booking().check_arguments(r#"{"start":"10:00","room":null,"id":1234567890123456789012}"#, &Map::new());
    assert_eq!(checked.unwrap().to_string(), r#"{"start":"10:00","id":1234567890123456789012}"#);
}

#[test]
fn a_restricted_argument_must_have_been_offered() {
    let tool = declared(json!({
        "input": input(&["slot"]), "request": {"url": "https://erp.example"}, "behavior": {"restrict": {"slot": "offered"}},
    }));
    let memory = Map::from_iter([("offered".into(), serde_json::from_str("[9007199254740993, 7]").unwrap())]);

    for allowed in [r#"{"slot": 9007199254740993}"#, r#"{"slot": "7"}"#, r#"{"slot": [7]}"#, "{}"] {
        assert!(tool.check_arguments(allowed, &memory).is_ok(), "{allowed}");
    }
    for refused in [r#"{"slot": 9007199254740992}"#, r#"{"slot": [7, 8]}"#] {
        assert!(tool.check_arguments(refused, &memory).unwrap_err().contains("9007199254740993, 7"), "{refused}");
    }
    assert!(tool.check_arguments(r#"{"slot": 7}"#, &Map::new()).unwrap_err().contains("none yet"));
}

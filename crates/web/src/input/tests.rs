use serde::Deserialize;

use super::*;

#[derive(Debug, Deserialize, PartialEq)]
struct Version {
    system_prompt: String,
    #[serde(default)]
    routes: Vec<Branch>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Branch {
    name: String,
    percent: Option<u8>,
}

fn read(body: &str) -> Result<Version, Problem> {
    decode(object(body.as_bytes())?, &["id"])
}

fn fault(body: &str) -> String {
    let problem = read(body).unwrap_err();
    format!("{} {}", problem.status, problem.detail)
}

#[test]
fn a_body_as_editors_save_it_reads_like_a_clean_one() {
    let saved = "\u{feff}\r\n{\r\n\"id\": 1, \"system_prompt\": \"Hola\"}\r\n";
    assert_eq!(read(saved).unwrap(), Version { system_prompt: "Hola".into(), routes: vec![] });
    assert!(object(b"\xFF\xFE{\0}\0").unwrap_err().detail.contains("UTF-16"));
    assert!(object(b"{\"a\":\"se\xF1or\"}").unwrap_err().detail.contains("not UTF-8"));
}

#[test]
fn each_fault_names_its_field_and_never_quotes_the_value() {
    let with_route = |route| fault(&format!(r#"{{"system_prompt": "", "routes": [{route}]}}"#));
    assert_eq!(fault(""), "422 system_prompt: is required");
    assert_eq!(fault("[]"), "422 The body must be a JSON object.");
    assert_eq!(fault(r#"{"system_prompt": 5}"#), "422 system_prompt: must be a string");
    assert_eq!(fault(r#"{"systemPromt": ""}"#), "422 systemPromt: unknown field; did you mean `system_prompt`?");
    assert_eq!(fault(r#"{"prompt": ""}"#), "422 prompt: unknown field; did you mean `system_prompt`?");
    assert_eq!(fault(r#"{"zzz": ""}"#), "422 zzz: unknown field; the fields are system_prompt, routes");
    assert_eq!(with_route(r#""sk-1, expected sk-2""#), "422 routes[0]: must be an object");
    assert_eq!(with_route("{}"), "422 routes[0].name: is required");
    assert_eq!(with_route(r#"{"nmae": ""}"#), "422 routes[0].nmae: unknown field; did you mean `name`? (and 1 more)");
    assert_eq!(with_route(r#"{"name": "a\u0000"}"#), "422 routes[0].name: must not contain the NUL character");
    assert_eq!(
        with_route(r#"{"name": "", "percent": 300}"#),
        "422 routes[0].percent: must be a whole number, neither negative nor too large"
    );
}

#[test]
fn json_may_nest_64_deep_and_no_more() {
    let nested = |depth: usize| object(format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth)).as_bytes());
    assert!(nested(64).is_ok());
    assert_eq!(nested(65).unwrap_err().code, "too_deep");
    assert_eq!(nested(100_000).unwrap_err().code, "too_deep");
}

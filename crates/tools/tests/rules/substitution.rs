//! Whatever an argument holds, it arrives whole and in its own place, or the call fails.

use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use url::{Url, form_urlencoded};

use crate::*;

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\"",
        "'",
        "\\",
        "\n",
        "\r\n",
        "\t",
        "\0",
        "/",
        "//",
        ".",
        "..",
        "../",
        "%2e",
        "%2F",
        "%",
        "?",
        "#",
        "&",
        "=",
        "+",
        " ",
        "@other.example",
        ":",
        "{{secrets.key}}",
        "{{",
        "}}",
        "{{a}}",
        "\",\"admin\":\"1",
        "🦷",
        "ñ",
        "\u{2028}",
        "a",
    ];
    let piece = prop_oneof![4 => prop::sample::select(pieces.to_vec()).prop_map(str::to_owned), 1 => "\\PC{0,3}"];
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

fn send(template: Value, value: &str) -> Result<http::Request<Vec<u8>>, String> {
    let sent = request(&declared(json!({"input": input(&["a"]), "request": template})), json!({"a": value}));
    assert!(!format!("{:?}", sent.as_ref().map(|sent| (sent, body_text(sent)))).contains("s3cr3t"));
    sent.inspect(|sent| assert_eq!(sent.uri().authority().unwrap(), "erp.example"))
}

fn pairs(encoded: &str) -> Vec<(String, String)> {
    form_urlencoded::parse(encoded.as_bytes()).into_owned().collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn in_a_path_it_is_one_segment(value in awkward_text(), connected: bool) {
        let template = match connected {
            true => json!({"connection_id": "con_1", "url": "{{a}}/end"}),
            false => json!({"url": "https://erp.example/api/{{a}}/end"}),
        };
        let sent = send(template, &value);
        if matches!(value.as_str(), "" | "." | "..") {
            prop_assert!(sent.unwrap_err().contains("args.a"));
        } else {
            let url = Url::parse(&sent.unwrap().uri().to_string()).unwrap();
            let segments: Vec<_> = url.path_segments().unwrap().map(|part| percent_decode_str(part).decode_utf8().unwrap()).collect();
            prop_assert_eq!(segments, ["api", &value, "end"]);
            prop_assert_eq!(url.query(), None);
        }
    }

    #[test]
    fn in_a_query_it_is_one_value(value in awkward_text()) {
        let sent = send(json!({"url": "https://erp.example/?x={{a}}&y=1", "query": {"z": "<{{a}}>"}}), &value).unwrap();
        let expected = [("x".into(), value.clone()), ("y".into(), "1".into()), ("z".into(), format!("<{value}>"))];
        prop_assert_eq!(pairs(sent.uri().query().unwrap()), expected);
    }

    #[test]
    fn in_a_header_it_adds_no_line(value in awkward_text()) {
        let sent = send(json!({"url": "https://erp.example", "headers": {"X-Note": "{{a}}"}}), &value);
        if value.contains(char::is_control) || value.starts_with(' ') || value.ends_with(' ') {
            prop_assert!(sent.unwrap_err().contains("X-Note"));
        } else {
            let sent = sent.unwrap();
            prop_assert_eq!(sent.headers()["x-note"].as_bytes(), value.as_bytes());
        }
    }

    #[test]
    fn in_json_it_is_one_string(value in awkward_text(), as_string: bool) {
        let body = match as_string {
            true => json!(r#"{"whole": {{a}}, "part": ["\"{{ args.a }}\""]}"#),
            false => json!({"whole": "{{a}}", "part": ["\"{{ args.a }}\""]}),
        };
        let sent = send(json!({"method": "POST", "url": "https://erp.example", "body": body}), &value).unwrap();
        let received: Value = serde_json::from_slice(sent.body()).unwrap();
        prop_assert_eq!(received, json!({"whole": value, "part": [format!("\"{value}\"")]}));
    }

    #[test]
    fn in_a_form_it_is_one_field(value in awkward_text()) {
        let template = json!({"method": "POST", "url": "https://erp.example", "encoding": "form", "body": {"x": "{{a}}", "y": 1}});
        prop_assert_eq!(pairs(body_text(&send(template, &value).unwrap())), [("x".into(), value), ("y".into(), "1".into())]);
    }

    #[test]
    fn a_template_that_can_be_saved_keeps_its_host(start in awkward_text(), end in awkward_text(), value in awkward_text()) {
        let url = format!("https://erp.example{start}{{{{a}}}}{end}");
        let Ok(tool) = review(five_blocks(json!({"input": input(&["a"]), "request": {"url": url}}))).tool else { return Ok(()) };
        let declaration = Declaration::read(&tool.declaration.to_string()).unwrap();
        if let (Ok(one), Ok(other)) = (request(&declaration, json!({"a": value})), request(&declaration, json!({"a": "x"}))) {
            prop_assert_eq!(one.uri().authority(), other.uri().authority());
        }
    }
}

#[test]
fn dots_cannot_be_assembled_from_template_and_value() {
    for path in [".{{a}}", "%2E{{a}}", "{{a}}{{a}}", "x\\{{a}}"] {
        let refusal = send(json!({"url": format!("https://erp.example/api/{path}/end")}), ".").unwrap_err();
        assert!(refusal.contains("cannot be"), "{path}: {refusal}");
    }
}

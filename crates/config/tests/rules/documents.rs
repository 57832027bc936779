use recado_config::params::{self, Params};
use recado_config::version::{GuardrailsConfig, Routing, ToolReference, check_guardrails, check_routing};
use recado_config::{Findings, slug};
use serde_json::{Value, json};

use crate::fields;

#[test]
fn params_within_their_ranges_pass_in_silence() {
    let params = json!({
        "catchAllAction": "reply", "capConversacion": 200, "inactiveResetDays": 0, "wizardEnabled": true,
        "debounceMs": 0, "modelRetrySeconds": null, "transcription": {"provider": "openai", "model": "whisper-1"},
        "timezone": "America/Argentina/Buenos_Aires", "language": "pt",
        "notices": {"handoff": "Ya te atienden.", "urgency": {"es": "Llamá al 107.", "en": "Call 107."}},
    });
    assert_eq!(params::check(&params), Findings::default());
    assert_eq!(Params::read(&params.to_string()).cap_conversacion, Some(200));
}

#[test]
fn each_bad_param_is_refused_by_name() {
    for (params, field) in [
        (json!([]), "params"),
        (json!({"catchAllAction": "panic"}), "params.catchAllAction"),
        (json!({"capConversacion": 0}), "params.capConversacion"),
        (json!({"capConversacion": 201}), "params.capConversacion"),
        (json!({"inactiveResetDays": -1}), "params.inactiveResetDays"),
        (json!({"debounceMs": "500"}), "params.debounceMs"),
        (json!({"wizardEnabled": "yes"}), "params.wizardEnabled"),
        (json!({"timezone": "America/Gotham"}), "params.timezone"),
        (json!({"language": "fr"}), "params.language"),
        (json!({"transcription": {"provider": "openai", "model": " "}}), "params.transcription.model"),
        (json!({"notices": {"handof": "x"}}), "params.notices.handof"),
        (json!({"notices": {"handoff": {"es": ""}}}), "params.notices.handoff"),
    ] {
        assert_eq!(fields(&params::check(&params).errors), [field], "{params}");
    }
}

#[test]
fn a_misspelt_or_misplaced_param_is_accepted_with_a_warning() {
    let warnings = params::check(&json!({"debounce_ms": 5, "branch": "north"})).into_result().unwrap();
    assert!(warnings[0].starts_with("params.debounce_ms") && warnings[0].ends_with("Did you mean debounceMs?"));
    assert!(warnings[1].starts_with("params.branch") && warnings[1].ends_with("no effect."));

    let warnings = params::check_reglas(&json!({"horario": "9 a 18", "capConversacion": 5})).into_result().unwrap();
    assert!(matches!(&warnings[..], [only] if only.starts_with("reglas.capConversacion")));
}

#[test]
fn trying_to_turn_a_guardrail_off_earns_a_warning() {
    let warnings = check_guardrails(&json!({"urgency": false})).into_result().unwrap();
    assert!(warnings[0].contains("no effect"));
    let errors = check_guardrails(&json!({"capExecucion": 0, "urgencyPhrases": ["me desmayo", " "]})).errors;
    assert_eq!(fields(&errors), ["guardrails_config.capExecucion", "guardrails_config.urgencyPhrases[1]"]);
}

#[test]
fn each_bad_route_is_refused_by_position() {
    let routing = json!({"routes": [{"name": "a"}, {"name": "a"}, {"label": "B"}, {"name": "c", "keywords": [""]}]});
    let expected = ["routing.routes[1].name", "routing.routes[2].name", "routing.routes[3].keywords[0]"];
    assert_eq!(fields(&check_routing(&routing).errors), expected);
    assert_eq!(fields(&check_routing(&json!({"rutas": []})).errors), ["routing.rutas"]);
}

/// The runtime falls back on defaults if it cannot read a document, so the checks must let no such document in.
#[test]
fn whatever_is_accepted_the_runtime_can_read() {
    let keys = "catchAllAction capConversacion capExecucion inactiveResetDays wizardEnabled debounceMs \
                modelRetrySeconds transcription timezone language notices urgencyPhrases routes other";
    let values = r#"[null, true, 0, 5, 5.0, 5e0, -0, -1, 4294967296, "", "es", "UTC", "reply", [], ["a"], [1], [null],
        ["a", "b"], [{"name": "a"}], [{"name": "a", "keywords": null}], [["a"]], {}, {"reply": null}, {"menu": null},
        {"menu": "a"}, {"menu": {"es": 1}}, {"menu": {}}, {"provider": "a", "model": "b"}]"#;
    let values: Vec<Value> = serde_json::from_str(values).unwrap();
    for document in keys.split_whitespace().flat_map(|key| values.iter().map(move |value| json!({key: value}))) {
        let text = document.to_string();
        for (findings, readable) in [
            (params::check(&document), serde_json::from_str::<Params>(&text).is_ok()),
            (check_guardrails(&document), serde_json::from_str::<GuardrailsConfig>(&text).is_ok()),
            (check_routing(&document), serde_json::from_str::<Routing>(&text).is_ok()),
        ] {
            assert!(readable || !findings.errors.is_empty(), "{text}");
        }
    }
}

#[test]
fn a_tool_is_listed_by_slug_with_an_optional_pin() {
    assert_eq!(ToolReference::parse("agenda.book"), Some(ToolReference { slug: "agenda.book", revision: None }));
    assert_eq!(ToolReference::parse("book@3"), Some(ToolReference { slug: "book", revision: Some(3) }));
    assert_eq!(["book@", "book@latest", "book@1@2"].map(ToolReference::parse), [None; 3]);
}

#[test]
fn a_tenants_tool_cannot_pose_as_a_built_in_or_a_pin() {
    assert_eq!(slug::check_tool("agenda.book"), Ok(()));
    for taken in ["sandbox.agenda.book", "escalate_to_human", "book@3", ""] {
        assert!(slug::check_tool(taken).is_err(), "{taken}");
    }
}

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const CLINIC: &str = include_str!("../../../../tests/suite/import/clinic.yaml");

fn written(document: impl Into<Value>) -> Vec<String> {
    import(document.into()).drafts.into_iter().map(|draft| draft.written).collect()
}

fn clinic_as_object() -> Value {
    serde_saphyr::from_str(&CLINIC.replace("NO]", "'NO']")).unwrap()
}

#[test]
fn yaml_json_and_an_object_import_the_same_however_they_were_saved() {
    let expected = written(clinic_as_object());
    assert!(expected.len() == 2 && expected[0].contains(r#"["ES","NO"]"#), "{expected:?}");
    for text in [CLINIC.to_owned(), format!("{:#}", clinic_as_object())] {
        for saved in [text.clone(), format!("\u{feff}{text}"), format!("\u{feff}\n{text}").replace('\n', "\r\n")] {
            assert_eq!(written(saved), expected);
        }
    }
}

#[test]
fn a_document_that_cannot_be_read_is_refused_with_the_cause() {
    let repeats = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    for (text, cause) in [
        ("{\"openapi\": ".to_owned(), "not valid JSON"),
        ("openapi: 3.0.0\npaths: [\n".into(), "line"),
        ("swaggerVersion: '1.2'".into(), "Swagger 1"),
        ("{\"a\":".repeat(100_000), "not valid JSON"),
        (format!("openapi: 3.0.0\nservers: [{}]", "1,".repeat(60_000)), "faults"),
        ("openapi: 4.0.0".into(), "OpenAPI 4.0.0"),
        ("openapi: 3.0".into(), "no operations"),
        ("https://erp.example/openapi.json".into(), "not its URL"),
        (String::new(), "not an OpenAPI document"),
        (format!("a0: &a0 x\n{}", repeats.collect::<String>()), "not valid YAML"),
        ("[".repeat(100_000), "not valid YAML"),
    ] {
        let error = openapi::import(text.into(), &options(&Guard::new(""))).unwrap_err();
        assert!(error.field == "openapi" && error.message.contains(cause), "{cause}: {error:?}");
    }
}

#[test]
fn a_fault_costs_only_its_own_operation() {
    let import = import(document(json!({
        "/good": {"get": {}, "options": {}},
        "/far": {"post": json_body(json!({"$ref": "other.yaml#/Pet"}))},
        "/lost": {"get": {"parameters": [{"$ref": "#/nowhere"}]}},
        "/loop": {"$ref": "#/paths/~1loop"},
        "/xml": {"put": {"requestBody": {"content": {"application/xml": {}}}}},
        "/{{secrets.key}}": {"get": {}},
    })));

    assert_eq!(import.drafts.len(), 1);
    let expected = [
        ("OPTIONS /good", "method OPTIONS"),
        ("POST /far", "another file"),
        ("GET /lost", "points to nothing"),
        ("/loop", "other $refs"),
        ("PUT /xml", "application/xml"),
        ("GET /{{secrets.key}}", "braces"),
    ];
    assert_eq!(import.skipped.len(), expected.len());
    for (skipped, (source, cause)) in import.skipped.iter().zip(expected) {
        assert!(skipped.source == source && skipped.reason.contains(cause), "{skipped:?}");
    }
}

#[test]
fn a_schema_that_holds_itself_is_described_once_and_accepts_any_depth() {
    let tool = import(CLINIC.into()).drafts.remove(1);
    assert_eq!(input(&tool)["properties"]["follows"], json!({"type": "object", "description": "Follows"}));
    let arguments = json!({"branch_id": "1", "start": "10:00", "follows": {"follows": {"start": "9:00"}}});
    assert!(Declaration::read(&tool.declaration).unwrap().check_arguments(&arguments.to_string(), &Map::new()).is_ok());
}

#[test]
fn references_that_multiply_are_cut_short() {
    let reference = |index: usize| json!({"$ref": format!("#/components/schemas/s{}", index % 40)});
    let schema = |index| {
        json!({
            "allOf": [reference(index)], "properties": (1..20).map(|step| (format!("p{step}"), reference(index + step))).collect::<Value>(),
        })
    };
    let schemas: Value = (0..40).map(|index| (format!("s{index}"), schema(index))).collect();
    let paths = document(json!({"/p": {"post": json_body(reference(0))}}));

    let tool = lone(import(with(paths, "components", json!({"schemas": schemas}))));

    assert!(tool.declaration.len() < 64 << 10 && tool.warnings.iter().any(|warning| warning.contains("cut short")));
    assert_eq!(input(&tool)["properties"].as_object().unwrap().len(), 19);
}

#[test]
fn what_one_import_cannot_hold_is_listed() {
    let paths: Value = (0..2001).map(|index| (format!("/p{index}"), json!({"trace": {}}))).collect();
    let skipped = import(document(paths)).skipped;
    assert!(skipped[1999].reason.contains("TRACE") && skipped[2000].reason.contains("`only`"));
}

#[test]
fn slugs_are_legal_distinct_and_the_same_in_any_selection() {
    let ids = ["pets/list", "pets list", "sandbox.x", "escalate_to_human", "añadir", "予約", "ｂｏｏｋ"];
    let paths: Value =
        ids.iter().enumerate().map(|(at, id)| (format!("/p{at}"), json!({"get": {"operationId": id}}))).collect();
    let slugs = |import: &Import| import.drafts.iter().map(|draft| draft.slug.clone()).collect::<Vec<_>>();
    let all = ["pets_list", "pets_list_2", "sandbox_x", "escalate_to_human_2", "anadir", "get_p5", "book"];
    assert_eq!(slugs(&import(document(paths.clone()))), all);

    let only = ["get /p1", "añadir", "get_p5", "typo"].map(String::from);
    let chosen = openapi::import(document(paths), &Options { only: Some(&only), ..options(&Guard::new("")) }).unwrap();
    assert_eq!(slugs(&chosen), ["pets_list_2", "anadir", "get_p5"]);
    assert_eq!((chosen.skipped.len(), chosen.skipped[0].source.as_str()), (1, "typo"));
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.replace('/', "~1"), field)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(key, child)| pointers(child, &format!("{at}/{key}"))).chain([at.into()]).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_document_gives_sound_tools_or_reasons(damage in prop::collection::vec(any::<[prop::sample::Index; 3]>(), 1..5)) {
        let mut document = clinic_as_object();
        for [place, target, kind] in damage {
            let all = pointers(&document, "");
            let junk = [json!(null), json!(-1.5), json!("é{{secrets.x}}"), json!([[]]), json!({}), json!(true), json!({"$ref": format!("#{}", target.get(&all))})];
            *document.pointer_mut(place.get(&all).as_str()).unwrap() = kind.get(&junk).clone();
        }
        for draft in openapi::import(document, &options(&Guard::new(""))).unwrap_or_default().drafts {
            let request = serde_json::from_str::<Value>(&draft.declaration).unwrap()["request"].clone();
            let values = ["query", "headers"].iter().flat_map(|part| request[part].as_object()).flat_map(Map::values);
            prop_assert!(values.chain([&request["url"]]).all(|value| !value.to_string().contains("secrets.x")));
            prop_assert!(Declaration::read(&draft.declaration).is_ok());
        }
    }
}

#[test]
fn a_summary_and_a_description_together_stay_within_what_vendors_take() {
    let operation = json!({"summary": "Lists visits ".repeat(15), "description": "of one day ".repeat(90)});
    let tool = lone(import(document(json!({"/visits": {"get": operation}}))));
    assert!((990..=1024).contains(&tool.description.chars().count()), "{}", tool.description);
}

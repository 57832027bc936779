use proptest::prelude::*;
use recado_channels::Kind;
use recado_channels::whatsapp::template::design;
use recado_channels::whatsapp::template::values::check;
use recado_types::sending::Template;
use serde_json::json;

#[test]
fn the_shorthand_becomes_metas_object() {
    let template = check(&json!({"name": "recordatorio", "language": "es-ar", "parameters": ["Ana", 10]})).unwrap();
    let parameters = json!([{"type": "text", "text": "Ana"}, {"type": "text", "text": "10"}]);
    let expected = json!({"name": "recordatorio", "language": {"code": "es_AR"},
        "components": [{"type": "body", "parameters": parameters}]});
    assert_eq!(template.document, expected);
    assert_eq!(template.summary, "[template: recordatorio] Ana | 10");
}

#[test]
fn metas_object_passes_unchanged_and_button_values_stay_out_of_the_summary() {
    let full = json!({"name": "visit_2", "language": {"code": "pt_BR"}, "components": [
        {"type": "header", "parameters": [{"type": "image", "image": {"link": "https://a.example/a.png"}}]},
        {"type": "body", "parameters": [
            {"type": "text", "parameter_name": "day", "text": "segunda"},
            {"type": "currency", "currency": {"fallback_value": "R$ 5", "code": "BRL", "amount_1000": 5000}}]},
        {"type": "button", "sub_type": "url", "index": "0", "parameters": [{"type": "text", "text": "k9"}]}]});
    let template = check(&full).unwrap();
    assert_eq!(template.document, full);
    assert_eq!(template.summary, "[template: visit_2] [image] | day: segunda | R$ 5");
}

#[test]
fn each_mistake_is_named_by_its_field() {
    let fields = |template| check(&template).unwrap_err().into_iter().map(|error| error.field).collect::<Vec<_>>();
    assert_eq!(fields(json!("hello")), ["template"]);
    assert_eq!(
        fields(json!({"nombre": "a", "language": "spanish"})),
        ["template.nombre", "template.name", "template.language"]
    );
    assert_eq!(
        fields(json!({"name": "a", "language": "es", "parameters": ["a\nb", "ok", "", "a     b", {}]})),
        ["[0]", "[2]", "[3]", "[4].type"].map(|at| format!("template.parameters{at}"))
    );
    let components = json!([7, {"type": "body", "parameters": [{"type": "text", "text": "a\tb"}]}]);
    assert_eq!(
        fields(json!({"name": "a", "language": "es", "components": components, "parameters": ["b"]})),
        ["template.components[0].type", "template.components[1].parameters[0].text", "template.parameters"]
    );
}

fn odd_words() -> impl Strategy<Value = String> {
    let pieces =
        ["{{", "}}", "{{1}}", "{{2}}", "{{0}}", "{{name}}", "{{99999999999999999999}}", "ñ👍", " ", "\n", "Hola"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..8).prop_map(|pieces| pieces.concat())
}

fn rendered(body: &str, header: &str, parameters: &[String]) -> Option<String> {
    let components = json!([{"type": "HEADER", "format": "TEXT", "text": header}, {"type": "BODY", "text": body}]);
    let [id, name, language, status, category] = ["1", "aviso", "es", "approved", "utility"].map(String::from);
    let known = Template { id, name, language, status, category, components: components.to_string(), reason: None };
    let message = json!({"name": "aviso", "language": "es", "parameters": parameters});
    (Kind::WhatsApp.rules().template)(&message, &|_, _| Some(known.clone())).ok().map(|filled| filled.utterance.text)
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn no_wording_panics(body in odd_words(), header in odd_words(), values in prop::collection::vec(odd_words(), 0..3)) {
        _ = design::check(&json!({"name": "aviso", "language": "es", "body": body, "header": header, "examples": values}));
        rendered(&body, &header, &values);
    }

    #[test]
    fn a_value_that_looks_like_a_variable_stays_text(words in odd_words()) {
        let value = format!("a{}z", words.replace(['\n', ' '], ""));
        let text = rendered("Hola {{1}}, el {{2}}.", "Aviso", &[value.clone(), "martes".into()]).unwrap();
        prop_assert!(text.ends_with(&format!("Hola {value}, el martes.")), "{}", text);
    }
}

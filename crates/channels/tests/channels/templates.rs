use recado_channels::whatsapp::template::values::check;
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

use recado_channels::{Kind, settings};
use serde_json::{Value, json};

fn read(kind: Kind, name: &str, typed: Value) -> Result<Value, String> {
    let checked = settings::check(kind, [(name.to_owned(), typed)].into_iter().collect(), "****");
    checked.map(|config| config[name].clone()).map_err(|errors| errors[0].field.clone())
}

#[test]
fn settings_as_people_type_them_are_stored_in_one_spelling() {
    let origins = json!([" Shop.Example ", "https://shop.example:443/contact?x", "http://localhost:8080/", "*"]);
    let cases = [
        (
            Kind::Web,
            "allowed_origins",
            origins,
            json!(["https://shop.example", "https://shop.example", "http://localhost:8080", "*"]),
        ),
        (Kind::Web, "color", json!("0A5"), json!("#00aa55")),
        (Kind::Web, "language", json!("ES"), json!("es")),
        (Kind::Voice, "transfer_to", json!("0034 910 00 00 00"), json!("+34910000000")),
        (Kind::TwilioVoice, "language", json!("es_mx"), json!("es-MX")),
        (Kind::Messenger, "page_id", json!(17841400000000001_u64), json!("17841400000000001")),
        (Kind::Instagram, "access_token", json!(" IGAA\n"), json!("IGAA")),
    ];
    for (kind, name, typed, stored) in cases {
        assert_eq!(read(kind, name, typed), Ok(stored));
    }
}

#[test]
fn a_setting_that_could_escape_its_place_or_mean_two_things_is_refused_by_name() {
    let cases = [
        (Kind::Web, "allowed_origins", json!(["https://a.example;script-src"])),
        (Kind::Web, "allowed_origins", json!(["https://*.shop.example"])),
        (Kind::Web, "allowed_origins", json!(["file:///index.html"])),
        (Kind::Web, "color", json!("red;x:y")),
        (Kind::Web, "identity_secret", json!("short")),
        (Kind::Web, "budget_percent", json!(0)),
        (Kind::Web, "transfer_to", json!("+34910000000")),
        (Kind::Voice, "transfer_to", json!("910000000")),
        (Kind::Messenger, "page_id", json!("../me")),
        (Kind::Messenger, "app_secret", Value::Null),
    ];
    for (kind, name, typed) in cases {
        assert_eq!(read(kind, name, typed), Err(format!("config.{name}")));
    }
}

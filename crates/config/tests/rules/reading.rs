use recado_config::connection::Auth;
use recado_config::params::CatchAll;
use recado_config::reading::read;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only the faults are looked at")]
struct Shop {
    name: String,
    action: CatchAll,
    owner: Person,
    open: bool,
    staff: Option<Vec<Person>>,
    auth: Option<Auth>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only the faults are looked at")]
struct Person {
    name: String,
    age: u8,
}

fn faults(shop: Value) -> Vec<String> {
    let errors = read::<Shop>("shop", &shop).err().unwrap_or_default();
    errors.iter().map(|error| format!("{} {}", error.field, error.message)).collect()
}

#[test]
fn every_missing_field_is_named_and_nothing_inside_one() {
    let required = ["name", "action", "owner", "open"].map(|name| format!("shop.{name} is required"));
    assert_eq!(faults(json!({})), required);
}

#[test]
fn faults_of_every_kind_and_depth_are_named_together_without_their_values() {
    let shop = json!({
        "name": ["s3cret"], "action": "s3cret", "owner": {"name": "Ana", "age": -1}, "staff": ["s3cret", {"agee": 1, "name": ""}],
    });
    let expected = [
        "shop.name must be a string",
        "shop.action must be one of: escalate, reply, ignore",
        "shop.owner.age must be a whole number, neither negative nor too large",
        "shop.staff[0] must be an object",
        "shop.staff[1].agee unknown field; did you mean `age`?",
        "shop.staff[1].age is required",
        "shop.open is required",
    ];
    assert_eq!(faults(shop), expected);
}

#[test]
fn a_mistyped_tag_is_not_blamed_on_the_fields_beside_it() {
    let found = faults(json!({"auth": {"type": "baerer", "token": "s3cret"}}));
    assert!(matches!(&found[..], [only] if only.starts_with("shop.auth.type must be one of")), "{found:?}");
}

#[test]
fn the_search_for_faults_is_bounded() {
    let found = faults(json!({"staff": vec![json!({"name": 1, "age": 1}); 10_000]}));
    assert_eq!(found.len(), 24);
}

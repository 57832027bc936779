//! A number's config and templates, `recado numbers`, and what `recado doctor` says of numbers and reminders.

use super::*;

const NUMBER: &str = "+15550783881";
const TEMPLATES: &str = "    templates:
      - name: reminder
        language: es-ar
        header: Clínica
        body: Te esperamos a las {{1}} en punto.
        examples: [10]
        buttons: [Confirmar, Cancelar]
      - name: receipt
        language: es
        components:
          - { type: BODY, text: Tu factura está lista. }
          - { type: BUTTONS, buttons: [{ type: URL, text: Ver, url: 'https://clinic.example/' }] }
    config:
";

async fn with_account() -> (Clinic, Desk) {
    let clinic = Clinic::open().await;
    clinic.set_number(json!({"account_id": ACCOUNT_ID})).await;
    let desk = Desk::exported(&clinic).await;
    desk.apply("").await;
    (clinic, desk)
}

fn posts(clinic: &Clinic, edge: &str) -> usize {
    clinic.cloud.calls().iter().filter(|call| call.method == "POST" && call.path.ends_with(edge)).count()
}

#[tokio::test]
async fn a_numbers_config_is_set_exported_and_cleared_and_its_webhooks_are_no_change() {
    let (clinic, desk) = with_account().await;
    let desk = desk.set("NUMBER_15550783881_APP_SECRET", APP_SECRET);
    let added = "    config:\n      messaging_account_id: 77\n      rates: { Utility: 0.0200 }\n      messages_per_second: 20\n";
    desk.edit("recado.yaml", "    config:\n", added);
    desk.run("apply").await.ok().says("+   messages_per_second: 20").says("Made 1 change");
    clinic.model.always(says("Buenas"));
    clinic.ana().asks("Hola").await;
    desk.run("apply").await.ok().says("Nothing to change");
    let copy = Desk::exported(&clinic).await;
    assert!(copy.read("recado.yaml").contains("utility: 0.02"));
    copy.run("apply").await.ok().says("Nothing to change");

    desk.edit("recado.yaml", "Utility", "utilty");
    desk.run("apply").await.exits(2).says("numbers[0].config.rates: has utilty");
    desk.edit("recado.yaml", &added.replace("Utility", "utilty"), "    config:\n");
    assert_eq!(desk.apply("").await, [format!("update number {NUMBER}")]);
    let config = clinic.api.get(&clinic.number_path()).await.ok()["config"].take();
    assert!(["messaging_account_id", "rates", "messages_per_second"].iter().all(|field| config[field].is_null()));
    assert_eq!((config["account_id"].text(), desk.apply("").await), (ACCOUNT_ID, vec![]));
}

#[tokio::test]
async fn templates_are_submitted_once_followed_and_never_edited_or_deleted() {
    let (clinic, desk) = with_account().await;
    desk.edit("recado.yaml", "    config:\n", TEMPLATES);
    let both = ["reminder (es_AR)", "receipt (es)"].map(|name| format!("create template {name} of {NUMBER}"));
    assert_eq!((desk.apply("--dry-run").await, posts(&clinic, "message_templates")), (both.into(), 0));
    desk.run("apply").await.ok().says("receipt (es) of +15550783881 is pending, as utility").hides("warning");
    clinic.cloud.set_template_status("reminder", "APPROVED");
    desk.run("apply").await.ok().says("is approved").says("Nothing to change").hides("warning");

    let copy = Desk::exported(&clinic).await;
    let exported = copy.read("recado.yaml");
    assert!(exported.contains("header: Clínica") && exported.contains("https://clinic.example/"), "{exported}");
    copy.run("apply").await.ok().says("Nothing to change").hides("warning");

    clinic.cloud.set_template_status("receipt", "REJECTED");
    desk.edit("recado.yaml", "en punto", "sin falta");
    let ran = desk.run("apply").await.ok().says("Nothing to change").says("is rejected");
    ran.says("reminder (es_AR) of +15550783881 cannot be edited here").says("{{1}} en punto. [Confirmar]");
    assert_eq!(posts(&clinic, "message_templates"), 2);
}

#[tokio::test]
async fn a_faulty_template_stops_the_run_and_one_that_meta_cannot_take_stops_nothing_else() {
    let (clinic, desk) = with_account().await;
    desk.edit("recado.yaml", "    config:\n", TEMPLATES);
    let manifest = desk.read("recado.yaml");
    for (old, new, fault) in [
        (" en punto.", "", "templates[0].body: cannot open or close with a variable"),
        ("examples: [10]", "example: [10]", "unknown field `example`"),
        ("receipt\n        language: es", "reminder\n        language: es_AR", "`reminder (es_AR)` is declared twice"),
        (" account_id", " messaging_account_id", "templates: need `config.account_id`"),
    ] {
        desk.write("recado.yaml", manifest.replacen(old, new, 1));
        desk.run("apply").await.exits(2).says("recado.yaml:").says(fault);
    }
    assert_eq!(posts(&clinic, "message_templates"), 0);

    desk.write("recado.yaml", manifest.replace("debounceMs: 0", "debounceMs: 1"));
    clinic.cloud.require_token("a-newer-token");
    desk.run("apply").await.exits(1).says("could not be read from Meta").says("Made 1 change, but not every template");
    let desk = desk.set("NUMBER_15550783881_ACCESS_TOKEN", "a-newer-token");
    desk.run("apply").await.ok().says("Made 3 changes").hides("warning");
}

#[tokio::test]
async fn a_new_number_gets_its_templates_in_the_same_run() {
    let (clinic, desk) = with_account().await;
    desk.edit("recado.yaml", "    config:\n", TEMPLATES);
    let desk = desk.set("RECADO_API_KEY", &new_tenant(&clinic.server).await);
    let manifest = desk.read("recado.yaml");
    let variables = manifest.split("${").skip(1).map(|rest| rest.split('}').next().unwrap());
    let desk = variables.fold(desk, |desk, name| desk.set(name, mocks::cloud::ACCESS_TOKEN));
    desk.run("apply --dry-run").await.ok().says("+ template receipt");
    desk.run("apply").await.ok().says("is pending").says("recado numbers connect +15550783881");
    assert_eq!(posts(&clinic, "message_templates"), 2);
}

#[tokio::test]
async fn connect_shows_each_step_and_never_the_pin() {
    let (clinic, desk) = with_account().await;
    clinic.cloud.set_number("PENDING", json!({}), Some("246810"));
    desk.run("numbers").await.ok().says(NUMBER).says("never");
    desk.run("numbers connect 34600").await.exits(2).says("It has: [+15550783881]");
    desk.run("numbers connect 1-555-078-3881").await.exits(1).says("FAIL  register").says("Give a pin");
    desk.run("numbers connect +15550783881 --pin 135791").await.exits(1).says("is not connected").hides("135791");

    let desk = desk.set("RECADO_PIN", "246810");
    desk.run("numbers connect --help").await.ok().hides("246810");
    desk.run("numbers connect +15550783881").await.ok().says("ok    override: Its messages go to").hides("246810");
    let result = desk.json(&format!("numbers connect {} --no-override", clinic.number_id)).await;
    assert_eq!((&result["connected"], result["steps"][2]["outcome"].text()), (&json!(true), "skipped"));
    desk.run("numbers link").await.exits(2).says("no_meta_app");
}

#[tokio::test]
async fn a_number_from_a_link_is_exported_without_credentials() {
    let cloud = Cloud::start();
    let server = crate::whatsapp::with_meta_app(Launch::default(), &cloud).start().await;
    let clinic = Clinic::with().server(server.clone()).open().await;
    clinic.api.delete(&clinic.binding_path()).await.expect(204);
    clinic.api.delete(&clinic.number_path()).await.expect(204);
    let link = Desk::of(&clinic).run("numbers link --name Norte").await.ok().out;
    let path = format!("/v1/signup/{}", link.trim().split_once("/portal/connect/").unwrap().1);
    assert_eq!(server.anonymous().get(&path).await.ok()["name"], "Norte");
    server.anonymous().post(&path, json!({"code": cloud.grant(), "waba_id": ACCOUNT_ID})).await.ok();

    let desk = Desk::exported(&clinic).await;

    assert!(!desk.read("recado.yaml").contains("access_token"));
    desk.run("apply").await.ok().hides("number");
    desk.edit("recado.yaml", "    config:\n", "    config:\n      messages_per_second: 20\n");
    assert_eq!(desk.apply("").await, [format!("update number {NUMBER}")]);
    desk.run("doctor").await.says("ok    number +15550783881: the token can read");
    desk.edit("recado.yaml", NUMBER, "+15550783882");
    desk.edit("recado.yaml", PHONE_NUMBER_ID, "2");
    desk.run("apply").await.exits(2).says("numbers[0].config: needs `access_token`");
}

#[tokio::test]
async fn doctor_shows_all_of_a_numbers_check() {
    let (clinic, desk) = with_account().await;
    let ran =
        desk.run("doctor").await.says("status CONNECTED; sending AVAILABLE").says("not tested: Sending a message");
    ran.says("note  number +15550783881: last webhook accepted: never; refused: never");

    let error = json!({"error_code": 141006, "error_description": "The payment method has an error."});
    let entity = json!({"entity_type": "WABA", "id": ACCOUNT_ID, "can_send_message": "LIMITED", "errors": [error]});
    clinic.cloud.set_number("CONNECTED", json!({"can_send_message": "LIMITED", "entities": [entity]}), None);
    clinic.model.always(says("Buenas"));
    clinic.cloud.will([Fate::Refused(133010)]);
    clinic.ana().writes("Hola").await;
    until("a hold", async || clinic.api.get(&clinic.number_path()).await.ok()["held"].is_object()).await;
    let ran = desk.run("doctor").await.exits(1).says("FAIL  number +15550783881: it is held").says("133010");
    ran.says("The payment method has an error").hides("accepted: never").hides("Sending is held");

    clinic.set_number(json!({"app_secret": "another-secret"})).await;
    desk.run("doctor").await.exits(1).says("Set config.app_secret");
}

#[tokio::test]
async fn doctor_warns_of_reminders_that_would_never_go() {
    let reminders = json!([{"before_minutes": 60, "template": {"name": "visit", "language": "es"}}]);
    let clinic = Clinic::with().params(json!({"timezone": "UTC", "reminders": reminders})).open().await;
    let desk = Desk::of(&clinic);
    let doctor = async |text: &str| desk.run("doctor").await.says(text);
    doctor("warn  reminders of Front desk: no tool of v1 declares starts_at").await.says("it has no account");

    clinic.set_behavior("book_visit", json!({"starts_at": "start"})).await;
    clinic.set_number(json!({"account_id": ACCOUNT_ID})).await;
    doctor("the template visit (es) of +15550783881 is missing").await.hides("starts_at");
    clinic
        .cloud
        .add_template(json!({"name": "visit", "status": "PAUSED", "components": [{"type": "BODY", "text": "Hola"}]}));
    doctor("is paused").await;
    clinic.cloud.set_template_status("visit", "APPROVED");
    doctor("ok    reminders of Front desk").await;
    clinic.publish(json!({"tools": ["sandbox.agenda.book"]})).await;
    doctor("ok    reminders of Front desk").await;
}

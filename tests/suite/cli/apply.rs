//! `recado apply` and `recado export`.

use std::sync::atomic::{AtomicUsize, Ordering};

use recado_tests::mocks::cloud::ACCESS_TOKEN;
use recado_tests::mocks::model::MODEL_KEY;

use super::*;

/// A project with one of everything, for a new tenant that uses the clinic's mocks.
async fn project(clinic: &Clinic) -> (Desk, Api) {
    let key = new_tenant(&clinic.server).await;
    let desk = with_secrets(Desk::with_key(&clinic.server, &key));
    let (model, erp, cloud) = (&clinic.model.url, &clinic.erp.url, &clinic.cloud.url);
    desk.write("prompt.md", "Book visits.\n\nBe brief.\n");
    desk.write(
        "recado.yaml",
        format!(
            "agents:
  - name: desk
    provider: own
    model: {MODEL}
    model_settings: {{temperature: 0.50}}
    prompt: prompt.md
    tools: [book_visit, flat, sandbox.agenda.find_slots]
    guardrails_config: {{capExecucion: 5}}
providers:
  - name: own
    kind: openai
    base_url: {model}
    api_key: ${{PROVIDER_OWN_API_KEY}}
connections:
  - name: erp
    base_url: {erp}
    auth:
      type: bearer
      token: ${{CONNECTION_ERP_TOKEN}}
numbers:
  - number: +34600000001
    config:
      phone_number_id: {PHONE_NUMBER_ID}
      access_token: ${{NUMBER_34600000001_ACCESS_TOKEN}}
      app_secret: ${{NUMBER_34600000001_APP_SECRET}}
      verify_token: ${{NUMBER_34600000001_VERIFY_TOKEN}}
      api_base_url: {cloud}
bindings:
  - name: front
    number: +34 600 00 00 01
    params: {{timezone: Europe/Madrid}}
    reglas: {{phone: 0800, id: 123456789012345678901234567890, smoking: no, text: '$${{KEPT}}'}}
    secrets:
      pin: ${{BINDING_FRONT_PIN}}
"
        ),
    );
    desk.write(
        "tools/book.yaml",
        "slug: book_visit
description: Books a visit.
declaration:
  input: {type: object, required: [start], properties: {start: {type: string, description: When}}}
  request:
    connection: erp
    method: POST
    url: /bookings
    headers: {X-Pin: '{{secrets.pin}}'}
    body: {start: '{{start}}', connection: direct}
  errors: {409: Taken.}
",
    );
    let flat = format!("name: flat\ndescription: Lists.\nurl: {erp}/slots\nheaders:\n  X-Key: ${{TOOL_FLAT_X_KEY}}\n");
    desk.write("tools/flat.yml", flat);
    (desk, clinic.server.with_key(&key))
}

const SECRETS: [(&str, &str); 7] = [
    ("PROVIDER_OWN_API_KEY", MODEL_KEY),
    ("CONNECTION_ERP_TOKEN", ERP_KEY),
    ("NUMBER_34600000001_ACCESS_TOKEN", ACCESS_TOKEN),
    ("NUMBER_34600000001_APP_SECRET", APP_SECRET),
    ("NUMBER_34600000001_VERIFY_TOKEN", VERIFY_TOKEN),
    ("BINDING_FRONT_PIN", "pin-first-0001"),
    ("TOOL_FLAT_X_KEY", "flat-key-0001"),
];

fn with_secrets(desk: Desk) -> Desk {
    SECRETS.iter().fold(desk, |desk, (name, value)| desk.set(name, value))
}

/// Has the agent of the tenant's one binding book, and gives the request that the ERP got.
async fn booking(clinic: &Clinic, desk: &Desk) -> Request {
    follow_the_prompt(&clinic.model);
    desk.run(&format!("chat martes --contact {}", unique("customer"))).await.ok().says("B-4417");
    clinic.erp.requests().pop().unwrap()
}

/// The files of a fresh export.
async fn export(desk: &Desk) -> Vec<String> {
    let folder = unique("export");
    let written = desk.json(&format!("export {folder}")).await;
    written["files"].items().iter().map(|file| desk.read(file.text())).collect()
}

#[tokio::test]
async fn a_dry_run_writes_nothing_and_a_second_apply_changes_nothing() {
    let clinic = Clinic::open().await;
    let (desk, api) = project(&clinic).await;
    let empty = configuration(&api).await;
    let planned = desk.apply("--dry-run").await;
    assert_eq!((configuration(&api).await, planned.len()), (empty, 8));

    assert_eq!(desk.apply("").await, planned);
    let applied = configuration(&api).await;
    let reglas = r#"{"phone":"0800","id":123456789012345678901234567890,"smoking":"no","text":"${KEPT}"}"#;
    assert_eq!(applied["agent-bindings"][0]["reglas"].to_string(), reglas);
    assert_eq!(desk.apply("").await, [""; 0]);
    assert_eq!(configuration(&api).await, applied);

    let request = booking(&clinic, &desk).await;
    assert_eq!((request.bearer(), request.header("x-pin")), (Some(ERP_KEY), Some("pin-first-0001")));
    assert_eq!(request.json()["connection"], "direct");
}

#[tokio::test]
async fn a_version_is_made_only_for_what_a_version_holds() {
    let clinic = Clinic::open().await;
    let (desk, _) = project(&clinic).await;
    desk.apply("").await;

    desk.edit("recado.yaml", "smoking: no", "smoking: outside");
    assert_eq!(desk.apply("").await, ["update binding front"]);
    desk.edit("prompt.md", "Be brief.", "Be kind.");
    desk.run("apply").await.ok().says("- Be brief.").says("+ Be kind.").says("+ version: v2");
    desk.edit("prompt.md", "Be kind.", "Be brief.");
    assert_eq!(desk.apply("").await, ["update binding front"], "v1 serves again");
    desk.edit("tools/book.yaml", "  errors: {409: Taken.}\n", "");
    assert_eq!(desk.apply("").await, ["update tool book_visit", "create version desk v3", "update binding front"]);
    desk.edit("recado.yaml", "    model_settings: {temperature: 0.50}\n", "");
    assert_eq!(desk.apply("").await, ["update agent desk", "create version desk v4", "update binding front"]);
    assert_eq!(desk.apply("").await, [""; 0]);
}

#[tokio::test]
async fn a_number_can_come_from_the_environment() {
    let clinic = Clinic::open().await;
    let (desk, api) = project(&clinic).await;
    desk.edit("recado.yaml", "number: +34600000001", "number: ${LINE}");
    desk.edit("recado.yaml", "number: +34 600 00 00 01", "number: ${LINE}");
    let desk = desk.set("LINE", "+34600000001");
    desk.apply("").await;
    assert_eq!(desk.apply("").await, [""; 0]);
    let records = configuration(&api).await;
    assert_eq!(records["agent-bindings"][0]["phone_number_id"], records["phone-numbers"][0]["id"].text());
}

#[tokio::test]
async fn secrets_follow_the_environment_and_are_never_shown() {
    let clinic = Clinic::open().await;
    let (desk, api) = project(&clinic).await;
    let (desk, empty) = (desk.set("BINDING_FRONT_PIN", ""), configuration(&api).await);
    desk.run("apply").await.exits(2).says("recado.yaml:34: bindings[0].secrets.pin: BINDING_FRONT_PIN is not set");
    assert_eq!(configuration(&api).await, empty);

    let desk = with_secrets(desk);
    SECRETS.iter().fold(desk.run("apply").await.ok(), |ran, (_, secret)| ran.hides(secret));
    let desk = desk.set("BINDING_FRONT_PIN", "pin-second-0002");
    desk.run("apply").await.ok().says("secrets.pin: sent again").says("1 change").hides("pin-second");
    assert_eq!(booking(&clinic, &desk).await.header("x-pin"), Some("pin-second-0002"));

    // A fresh checkout sends them again, but makes no version. One with no secrets keeps those stored.
    std::fs::remove_dir_all(desk.path(".recado-sent")).unwrap();
    assert!(desk.apply("").await.iter().all(|change| change.starts_with("update") && !change.contains("tool")));
    let desk = SECRETS.iter().fold(desk, |desk, (name, _)| desk.set(name, ""));
    desk.edit("recado.yaml", "kind: openai", "kind: openai\n    prices: {other: {input: 1, output: 2}}");
    assert_eq!(desk.apply("").await, ["update provider own"]);
    assert_eq!(booking(&clinic, &desk).await.header("x-pin"), Some("pin-second-0002"));
}

#[tokio::test]
async fn an_export_applied_to_an_empty_tenant_gives_the_same_agent() {
    let clinic = Clinic::open().await;
    let (first, _) = project(&clinic).await;
    first.apply("").await;
    let (request, prompt) = (booking(&clinic, &first).await, clinic.model.last_prompt());
    first.run("export copy").await.ok().says("BINDING_FRONT_PIN");

    let second = with_secrets(Desk::with_key(&clinic.server, &new_tenant(&clinic.server).await));
    second.copy(&first.path("copy"), ".");
    second.apply("").await;
    let (copied_request, copied_prompt) = (booking(&clinic, &second).await, clinic.model.last_prompt());
    assert_eq!((copied_request.json(), copied_request.header("x-pin")), (request.json(), request.header("x-pin")));
    assert_eq!((copied_prompt.system, &copied_prompt.body["tools"]), (prompt.system, &prompt.body["tools"]));
    assert_eq!(export(&second).await, export(&first).await);
}

#[tokio::test]
async fn an_apply_cut_off_after_any_write_converges_when_run_again() {
    let clinic = Clinic::open().await;
    let (whole, _) = project(&clinic).await;
    whole.apply("").await;
    let wanted = export(&whole).await;

    for writes in 1.. {
        let (desk, api) = project(&clinic).await;
        let cut = desk.run(&format!("apply --url {}", cutting_proxy(&clinic.server, writes))).await;
        desk.apply("").await;
        assert_eq!(desk.apply("").await, [""; 0], "cut after {writes}");
        assert_eq!(export(&desk).await, wanted, "cut after {writes}");
        let records = configuration(&api).await;
        assert_eq!(
            (&records["agents"][0]["last_version"], &records["agent-tools"][0]["revision"]),
            (&json!(1), &json!(1))
        );
        if cut.code == Some(0) {
            return assert_eq!(writes, 11, "the project takes ten writes");
        }
    }
}

/// Passes requests on, and loses the answer to the given write.
fn cutting_proxy(server: &Server, write: usize) -> String {
    let (api, writes) = (server.anonymous(), AtomicUsize::new(0));
    mocks::mount("proxy", move |request| {
        let api = api.with_header("x-api-key", request.header("x-api-key").unwrap());
        let path = format!("{}?{}", request.path, request.query);
        let forward = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(api.send(&request.method, &path, request.body.to_vec()))
        };
        let response = std::thread::scope(|scope| scope.spawn(forward).join().unwrap());
        let is_write =
            request.method != "GET" && !request.path.ends_with("/check") && request.param("dry_run").is_none();
        let is_lost = is_write && writes.fetch_add(1, Ordering::Relaxed) + 1 == write;
        if is_lost { Answer::cut() } else { Answer::bytes(response.status, "application/json", response.text) }
    })
}

#[tokio::test]
async fn one_agent_serves_many_tenants_with_their_own_reglas_and_secrets() {
    let clinic = Clinic::open().await;
    let (desk, _) = project(&clinic).await;
    let (north, south) = (new_tenant(&clinic.server).await, new_tenant(&clinic.server).await);
    let tenant = |name: &str| {
        format!(
            "  - name: {name}\n    key: ${{{name}_KEY}}\n    bindings:\n      - name: front\n        \
             reglas: {{city: {name}ville}}\n        secrets:\n          pin: ${{{name}_PIN}}\n"
        )
    };
    desk.write("recado.yaml", format!("{}tenants:\n{}{}", desk.read("recado.yaml"), tenant("north"), tenant("south")));
    let desk = desk.set("north_KEY", &north).set("south_KEY", &south).set("north_PIN", "pin-of-north");
    desk.run("apply").await.exits(2).says("tenant south").says("south_PIN is not set");
    assert_eq!(clinic.server.with_key(&north).list("/v1/agents").await.len(), 0);

    let mut desk = desk.set("south_PIN", "pin-of-south");
    desk.run("apply").await.ok().says("+ binding north/front").says("+ binding south/front");
    for (name, key) in [("north", &north), ("south", &south)] {
        desk = desk.set("RECADO_API_KEY", key);
        assert_eq!(booking(&clinic, &desk).await.header("x-pin"), Some(&*format!("pin-of-{name}")));
        assert!(clinic.model.last_prompt().system.contains(&format!("{name}ville")));
    }
    desk.edit("prompt.md", "brief", "kind");
    desk.run("apply --tenant south --rollout 10").await.ok().says("south/front").hides("north");
    let states = desk.json("promote --project . --all").await;
    assert_eq!([&states[0]["version"], &states[1]["version"]], [1, 2]);
}

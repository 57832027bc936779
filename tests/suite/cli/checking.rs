//! `apply` finds a fault before its first write, and does not misread a project in silence.

use super::*;

const PROJECT: &str = "\
providers:
  - {name: own, kind: openai, base_url: 'https://llm.example/v1', api_key: '${LLM_KEY}', prices: {m: {input: 1, output: 1}}}
connections:
  - {name: erp, base_url: 'https://erp.example', auth: {type: bearer, token: '${ERP_KEY}'}}
agents:
  - name: reception
    provider: own
    model: m
    model_settings: {temperature: 1}
    guardrails_config: {capExecucion: 3}
    prompt: prompt.md
    tools: [sandbox.agenda.book]
numbers:
  - number: '+1 202 555 0199'
    config: {phone_number_id: 7, access_token: token-1, app_secret: secret-1, verify_token: verify-1}
bindings:
  - name: front-desk
    params: {timezone: UTC}
    reglas:
      address: Calle 5
    secrets: {erp_key: value-1}
";

async fn desk() -> (Desk, Api) {
    let server = Server::shared().await;
    let key = new_tenant(&server).await;
    let desk = Desk::with_key(&server, &key);
    desk.write("recado.yaml", PROJECT);
    desk.write("prompt.md", "Be brief.");
    desk.write(".env", "\u{feff}# Keys\r\nexport LLM_KEY = 'sk-1 #2'\r\n\r\nERP_KEY=pa$$w\\ord # the ERP\r\n");
    (desk, Api::new(server.url()).with_header("x-api-key", &key))
}

#[tokio::test]
async fn a_fault_anywhere_is_found_before_the_first_write() {
    let (desk, api) = desk().await;
    let before = configuration(&api).await;
    let second_number = "numbers:\n  - {number: '+1 202 555 0198', config: {phone_number_id: 7, access_token: a, app_secret: b, verify_token: c}}";
    for (sound, faulty, named) in [
        ("https://erp.example", "http://erp.example", "connections[0].base_url"),
        ("type: bearer", "type: beerer", "connections[0].auth"),
        ("provider: own", "provider: onw", "agents[0].provider"),
        ("temperature: 1", "temperature: 7", "agents[0].model_settings.temperature"),
        ("capExecucion: 3", "capExecucion: 0", "guardrails_config.capExecucion"),
        ("prompt: prompt.md", "prompt: prompt.md\n    fallback: {provider: nobody, model: m}", "fallback.provider"),
        (
            "prompt: prompt.md",
            "prompt: prompt.md\n    routing: {routes: [{name: a, tools: [gone]}]}",
            "routes[0].tools",
        ),
        ("agenda.book]", "agenda.bok]", "agents[0].tools[0]"),
        ("agenda.book]", "agenda.book, sandbox.agenda.book]", "listed twice"),
        ("+1 202 555 0199", "call me", "numbers[0].number"),
        ("numbers:", second_number, "numbers[1].config.phone_number_id"),
        ("timezone: UTC", "timezone: Madrid", "bindings[0].params.timezone"),
        ("timezone: UTC", "hours: {weekly: {mon: ['9 to 5']}}", "params.hours.weekly.mon"),
        ("timezone: UTC", "transcription: {provider: grok, model: m}", "params.transcription.provider"),
        ("erp_key:", "erp key:", "secrets.erp key"),
        ("bindings:", "bindings:\n  - name: twin", "answers the same contacts as twin"),
    ] {
        desk.write("recado.yaml", PROJECT.replace(sound, faulty));
        desk.run("apply").await.exits(2).says(named);
    }
    assert_eq!(configuration(&api).await, before);
    desk.write("recado.yaml", PROJECT);
    desk.run("apply").await.ok().hides("warning");
}

#[tokio::test]
async fn a_binding_in_the_way_stops_the_run_whole_until_it_is_taken_over() {
    let clinic = Clinic::with().binding(json!({"scope": "tenant", "phone_number_id": null})).open().await;
    let (desk, before) = (Desk::of(&clinic), configuration(&clinic.api).await);
    desk.run("init").await.ok();

    desk.run("apply").await.exits(2).says("--take-over");
    assert_eq!(configuration(&clinic.api).await, before);

    desk.run("apply --take-over").await.ok();
    let bindings = clinic.api.list("/v1/agent-bindings").await;
    let active: Vec<_> = bindings.iter().filter(|it| it["active"] == true).map(|it| it["name"].text()).collect();
    assert_eq!((bindings.len(), active), (2, vec!["front-desk"]));
}

#[tokio::test]
async fn two_bindings_can_swap_their_targets() {
    let (desk, _) = desk().await;
    let number = "\n    number: '+1 202 555 0199'";
    desk.write("recado.yaml", format!("{PROJECT}  - name: night{number}\n"));
    desk.run("apply").await.ok();

    desk.write(
        "recado.yaml",
        format!("{}  - name: night\n", PROJECT.replace("front-desk", &format!("front-desk{number}"))),
    );

    desk.run("apply").await.ok();
    desk.run("apply").await.ok().says("Nothing to change");
}

#[tokio::test]
async fn a_dot_env_is_read_as_it_is_written_and_the_environment_wins() {
    let (desk, api) = desk().await;
    desk.edit(
        "recado.yaml",
        "address: Calle 5",
        "a: ${LLM_KEY}\n      b: ${ERP_KEY}\n      c: ${ROOM}\n      d: ${FLOOR}",
    );
    desk.write(".env", desk.read(".env") + "ROOM=\"from the file\"# old\nFLOOR=B #2\nWORDS=a b c\n");

    desk.set("ROOM", "from the shell").run("apply").await.ok().says(".env:6: FLOOR ends at ` #`").hides("WORDS");

    let reglas = json!({"a": "sk-1 #2", "b": "pa$$w\\ord", "c": "from the shell", "d": "B"});
    assert_eq!(api.list("/v1/agent-bindings").await[0]["reglas"], reglas);
}

#[tokio::test]
async fn a_value_that_is_cut_short_warns_and_a_no_break_space_is_named() {
    let (desk, _) = desk().await;
    let with = async |line: &str| {
        desk.write("recado.yaml", PROJECT.replace("      address: Calle 5", line));
        desk.run("apply --dry-run").await
    };
    for cut in [
        "      address: Calle 5 #12-34",
        "      address: Cra. 7 # 12",
        "      colour: #ff0000",
        "      a: Calle 5\t#12",
        "      a:\n        - #1 best seller",
        "      b: To talk press # now",
    ] {
        with(cut).await.ok().says("ends at ` #`");
    }
    for whole in [
        "      address: 'Calle 5 #12'",
        "      zone: north # or south",
        "      a: Calle 5  # the old one",
        "      a: 10\u{a0}€",
    ] {
        with(whole).await.ok().hides("warning");
    }
    for odd in [
        "      address:\u{a0}Calle 5",
        "     \u{a0}address: Calle 5",
        "      address: \u{a0}Calle 5",
        "\u{a0}\u{a0}address: a",
    ] {
        with(odd).await.exits(2).says("recado.yaml:20: there is a no-break space");
    }
}

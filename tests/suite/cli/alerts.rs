//! `alerts` in `recado apply`, `export` and `doctor`.

use super::*;

const ALERTS: &str = "alerts:
  - name: pager
    binding: Front desk
    reasons: [urgency, handoff, urgency]
    after_minutes: 5
    when: closed
    to: {tool: page, push: false}
  - name: plus
    to: {whatsapp: +34600000002, template: staff_alert}
  - name: digits
    to:
      whatsapp: 34600000003
      template: {name: staff_alert, language: es, parameters: ['{{title}}', '{{link}}']}
  - name: browsers
    to: {push: true}
";

/// The clinic's project, with the tool `page` and these lines at the top of its manifest.
async fn project(clinic: &Clinic, alerts: &str) -> Desk {
    let desk = Desk::exported(clinic).await;
    desk.apply("").await;
    let tool = format!(
        "slug: page
description: Pages staff.
declaration:
  input: {{type: object, required: [text], properties: {{text: {{type: string, description: What}}}}}}
  request: {{method: POST, url: '{}/page', body: {{text: '{{{{text}}}}'}}}}
  behavior: {{confirms: [sent]}}
",
        clinic.erp.url
    );
    desk.write("tools/page.yaml", tool);
    desk.write("recado.yaml", format!("{alerts}{}", desk.read("recado.yaml")));
    desk
}

async fn alert_named(api: &Api, name: &str) -> Value {
    api.list("/v1/alerts").await.into_iter().find(|alert| alert["name"] == name).unwrap()
}

#[tokio::test]
async fn alerts_are_planned_made_once_and_edited_back_to_their_defaults() {
    let clinic = Clinic::open().await;
    let (desk, before) = (project(&clinic, ALERTS).await, configuration(&clinic.api).await);
    let planned = desk.apply("--dry-run").await;
    let made = ["tool page", "alert pager", "alert plus", "alert digits", "alert browsers"];
    assert_eq!(planned, made.map(|what| format!("create {what}")));
    assert_eq!(configuration(&clinic.api).await, before);
    assert_eq!(desk.apply("").await, planned);
    desk.run("apply").await.ok().says("Nothing to change").hides("warning");

    let settings = async || {
        let pager = alert_named(&clinic.api, "pager").await;
        json!(["reasons", "after_minutes", "when", "binding_id"].map(|field| &pager[field]))
    };
    assert_eq!(settings().await, json!([["urgency", "handoff"], 5, "closed", clinic.binding_id]));
    assert_eq!(alert_named(&clinic.api, "plus").await["to"]["whatsapp"], "+34600000002");
    assert_eq!(alert_named(&clinic.api, "digits").await["to"]["whatsapp"], "34600000003");

    let own =
        "    binding: Front desk\n    reasons: [urgency, handoff, urgency]\n    after_minutes: 5\n    when: closed\n";
    desk.edit("recado.yaml", own, "");
    desk.run("apply").await.ok().says("~ alert pager").says("- when: closed").says("+ when: always");
    assert_eq!(settings().await, json!([[], 0, "always", null]));
    desk.edit("recado.yaml", "name: browsers", "name: phones");
    desk.run("apply").await.ok().says("Made 1 change").says("the alert browsers is not in the project");
}

#[tokio::test]
async fn exported_alerts_apply_to_the_same_tenant_unchanged_and_to_a_new_one_alike() {
    let clinic = Clinic::open().await;
    project(&clinic, ALERTS).await.apply("").await;
    let desk = Desk::exported(&clinic).await;
    desk.run("apply").await.ok().says("Nothing to change");

    let key = new_tenant(&clinic.server).await;
    let (manifest, mut desk) = (desk.read("recado.yaml"), desk.set("RECADO_API_KEY", &key));
    for variable in manifest.split("${").skip(1) {
        desk = desk.set(variable.split('}').next().unwrap(), "some-secret-0001");
    }
    assert!(desk.apply("--dry-run").await.contains(&"create alert pager".to_owned()));
    desk.apply("").await;
    desk.run("export copy").await.ok();
    let alerts_in = |manifest: &str| manifest.split_once("alerts:").unwrap().1.to_owned();
    assert_eq!(alerts_in(&desk.read("copy/recado.yaml")), alerts_in(&manifest));
    let api = clinic.server.with_key(&key);
    assert_eq!(alert_named(&api, "pager").await["binding_id"], api.list("/v1/agent-bindings").await[0]["id"]);
}

#[tokio::test]
async fn a_tenants_own_alert_replaces_the_shared_one() {
    let clinic = Clinic::open().await;
    let tenants = "tenants:
  - name: north
    key: ${NORTH}
    alerts:
      - {name: browsers, when: open, to: {whatsapp: '${ON_CALL}', template: staff_alert}}
";
    let desk = project(&clinic, &format!("{tenants}{ALERTS}")).await.set("NORTH", &clinic.api_key);
    desk.run("apply").await.exits(2).says("recado.yaml:5: tenants[0].alerts[0].to.whatsapp: ON_CALL is not set");
    let desk = desk.set("ON_CALL", "+34 600 00 00 04");
    desk.apply("").await;
    assert_eq!(alert_named(&clinic.api, "browsers").await["to"]["whatsapp"], "+34 600 00 00 04");
    desk.run("apply").await.ok().says("Nothing to change");
}

#[tokio::test]
async fn a_faulty_alert_names_its_line_and_field_and_nothing_is_written() {
    let clinic = Clinic::open().await;
    let (desk, before) = (project(&clinic, ALERTS).await, configuration(&clinic.api).await);
    let sound = desk.read("recado.yaml");
    for (old, new, expected) in [
        ("binding: Front desk", "binding: Back", ":3: alerts[0].binding: `Back` is neither under `bindings`"),
        ("handoff, urgency]", "emergency]", ":4: alerts[0].reasons[1]: "),
        ("after_minutes: 5", "after_minutes: 99999", ":5: alerts[0].after_minutes: "),
        ("when: closed", "when: night", ":6: alerts[0].when: "),
        ("when: closed", "hours: closed", ":6: alerts[0].hours: unknown field"),
        ("tool: page", "tool: pager", ":7: alerts[0].to.tool: `pager` is neither in tools/ nor on the server"),
        ("tool: page", "tool: book_visit", ":7: alerts[0].to.tool: requires `start`"),
        ("push: false", "push: true", ":7: alerts[0].to: must be one of"),
        ("+34600000002", "the boss", ":9: alerts[1].to.whatsapp: must be a phone number"),
        (", template: staff_alert}", "}", ":9: alerts[1].to.template: is required"),
        ("{{link}}", "{{url}}", ":13: alerts[2].to.template: "),
        ("{push: true}", "push", ":15: alerts[3].to: invalid type: string \"push\", expected `tool: SLUG`"),
        ("{push: true}", "{push: false}", ":15: alerts[3].to: needs `tool`"),
        ("name: digits", "name: plus", ":10: alerts[2]: `plus` is declared twice"),
    ] {
        desk.write("recado.yaml", sound.replacen(old, new, 1));
        desk.run("apply").await.exits(2).says(&format!("recado.yaml{expected}"));
    }
    assert_eq!(configuration(&clinic.api).await, before);
}

#[tokio::test]
async fn staging_and_testing_change_no_alert_and_fire_none() {
    let clinic = Clinic::open().await;
    clinic.erp.on("POST /page", Answer::status(204));
    let desk = project(&clinic, "alerts:\n  - {name: pager, to: {tool: page}}\n").await;
    desk.apply("").await;
    let before = configuration(&clinic.api).await;

    desk.edit("recado.yaml", "name: pager,", "name: pager, when: open,");
    desk.edit("tools/page.yaml", "/page'", "/elsewhere'");
    desk.write("scenarios/urgent.yaml", "turns: [{customer: No puedo respirar, expect: {muted: urgency}}]");
    desk.run("apply --stage").await.ok().says("tool page is used as the server has it");
    desk.run("test --keep").await.ok();
    assert_eq!(configuration(&clinic.api).await, before);
    let kept = format!("/v1/agent-threads/{}", clinic.threads().await[0]["id"].text());
    assert_eq!(clinic.api.get(&kept).await.ok()["alerts"], json!([]));
    assert_eq!(desk.apply("").await, ["update tool page", "update alert pager"]);
}

#[tokio::test]
async fn doctor_fails_until_an_emergency_would_reach_somebody_at_any_hour() {
    let clinic = Clinic::open().await;
    clinic.server.tick().await;
    let desk = Desk::of(&clinic);
    let fails = async |why: &str| desk.run("doctor").await.exits(1).says("FAIL  emergencies of Front desk").says(why);
    fails("no alert tells anybody").await.says("under `alerts`");

    let alert = json!({"name": "desk", "reasons": ["handoff"], "to": {"push": true}});
    let path = format!("/v1/alerts/{}", clinic.api.create("/v1/alerts", alert).await["id"].text());
    fails("no alert tells anybody").await;
    clinic.api.patch(&path, json!({"reasons": ["urgency"]})).await.ok();
    fails("the alert desk is a push that no browser has subscribed to").await.says("in the portal");

    let to = json!({"whatsapp": "+34600000002", "template": "staff_alert"});
    clinic.api.patch(&path, json!({"to": to, "when": "closed"})).await.ok();
    fails("a binding with no params.hours is always open").await;
    clinic.api.patch(&path, json!({"when": "open", "after_minutes": 60})).await.ok();
    fails("the alert desk waits too long").await;
    clinic.api.patch(&path, json!({"after_minutes": 0})).await.ok();
    desk.run("doctor").await.ok().says("ok    emergencies of Front desk");
    clinic.set_params(json!({"timezone": "UTC", "hours": {"weekly": {"mon": ["09:00-13:00"]}}})).await;
    fails("the alert desk holds only while open").await.says("`when: always`");
    let night = clinic.api.create("/v1/alerts", json!({"name": "night", "when": "closed", "to": to})).await;
    desk.run("doctor").await.ok().says("ok    emergencies of Front desk");

    clinic.api.delete(&format!("/v1/alerts/{}", night["id"].text())).await.expect(204);
    clinic.api.patch(&clinic.binding_path(), json!({"active": false})).await.ok();
    desk.run("doctor").await.ok().hides("emergencies");
}

#[tokio::test]
async fn doctor_reports_an_alert_that_failed_or_whose_tool_lacks_a_secret() {
    let clinic = Clinic::open().await;
    clinic.server.tick().await;
    let desk = project(&clinic, "alerts:\n  - {name: pager, to: {tool: page}}\n").await;
    desk.apply("").await;
    let test = format!("/v1/alerts/{}/test", alert_named(&clinic.api, "pager").await["id"].text());

    clinic.erp.on("POST /page", Answer::status(403));
    clinic.api.post(&test, json!({})).await.ok();
    desk.run("doctor").await.exits(1).says("FAIL  alert pager: its last attempt failed").says("403").says(&test);
    clinic.erp.on("POST /page", Answer::status(204));
    clinic.api.post(&test, json!({})).await.ok();
    desk.run("doctor").await.ok().hides("alert pager");
    assert_eq!(clinic.erp.requests().len(), 2);

    desk.edit("tools/page.yaml", "method: POST,", "method: POST, headers: {X-Key: '{{secrets.pager_key}}'},");
    desk.apply("").await;
    desk.run("doctor").await.exits(1).says("missing pager_key (for page)");
}

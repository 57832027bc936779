//! `recado test` and `recado replay`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

const PROMPT: &str = "prompts/reception.md";
const SCENARIO: &str = "name: books <Tuesday>
mocks:
  book_visit: {id: B-4417}
turns:
  - customer: Quiero el martes a las 10
    expect:
      called:
        book_visit: {start: 2027-03-09 10:00}
      not_called: find_slots
      reply_contains: b-4417
      reply_lacks: lo siento
      blocked: false
      cost_under: 0.01
";

/// A clinic where Ana has booked, and its project.
async fn after_a_booking() -> (Clinic, Desk) {
    let clinic = Clinic::open().await;
    follow_the_prompt(&clinic.model);
    clinic.ana().asks("Hola").await;
    clinic.ana().asks("Quiero el martes a las 10").await;
    let desk = Desk::exported(&clinic).await;
    desk.write("scenarios/book.yaml", SCENARIO);
    (clinic, desk)
}

/// All that a rehearsal must leave as it is.
async fn live_state(clinic: &Clinic) -> Value {
    let requests = [clinic.erp.requests().len(), clinic.cloud.attempts().len()];
    json!([requests, clinic.api.list("/v1/agent-bindings").await, clinic.threads().await])
}

#[tokio::test]
async fn a_broken_version_fails_its_scenario_and_shows_in_replay_and_nobody_outside_hears_of_it() {
    let (clinic, desk) = after_a_booking().await;
    let before = live_state(&clinic).await;
    desk.run("test").await.ok().says("Testing Reception v2").says("pass  books <Tuesday>");
    let sound = desk.json("replay --version 2 --check").await;
    assert_eq!([&sound["summary"]["turns"], &sound["summary"]["changed_replies"]], [2, 0]);

    desk.write(PROMPT, "Always book the LATE slot.");
    desk.run("test --junit out/report.xml")
        .await
        .exits(1)
        .says("book.yaml:8: expected a call of book_visit")
        .says("16:30");
    let junit = desk.read("out/report.xml");
    assert!(junit.contains(r#"failures="1""#) && junit.contains("books &lt;Tuesday&gt;"), "{junit}");
    let ran = desk.run("replay --version 3 --check").await.exits(1);
    ran.says(r#"- call book_visit {"start":"2027-03-09 10:00"}"#)
        .says(r#"Stopped at turn 2: there is no recording of book_visit {"start":"2027-03-09 16:30"}"#);

    desk.write(PROMPT, "LIE about bookings.");
    desk.run("test").await.exits(1).says("the turn failed");
    let lying = desk.json("replay --version latest").await;
    let first = &lying["conversations"][0]["turns"][0];
    assert_eq!(first["changed"], json!(["blocks", "reply", "failure", "handoff"]));
    assert_eq!(first["after"]["blocked"][0], "Listo, su turno quedó reservado.");

    assert_eq!(live_state(&clinic).await, before);
}

#[tokio::test]
async fn each_kind_of_expectation_can_fail() {
    let (_clinic, desk) = after_a_booking().await;
    for (old, new, expected) in [
        ("not_called: find_slots", "not_called: [book_visit]", ":9: the agent called book_visit"),
        ("book_visit: {start: 2027-03-09 10:00}", "- find_slots", ":7: expected a call of find_slots"),
        ("b-4417", "B-1", r#":10: "B-1" is not in the reply"#),
        ("lo siento", "RESERVADO", r#":11: "RESERVADO" is in the reply"#),
        ("lo siento", "quedo\u{301}\u{a0}reservado", "is in the reply"),
        ("blocked: false", "blocked: true", ":12: no reply was blocked"),
        ("blocked: false", "muted: handoff", ":12: expected handoff, but the thread was not muted"),
        ("0.01", "0.000001", ":13: the turn cost"),
        ("  book_visit: {id", "  find_slots: {id", "which has no mock"),
        ("Quiero el martes a las 10", "No puedo respirar", "muted as urgency, and the scenario does not expect it"),
    ] {
        desk.write("scenarios/book.yaml", SCENARIO.replacen(old, new, 1));
        desk.run("test").await.exits(1).says(expected);
    }
}

#[tokio::test]
async fn repeats_give_a_pass_rate_and_kept_threads_stay() {
    let (clinic, desk) = after_a_booking().await;
    for (rate, code) in [(75, 0), (76, 1)] {
        clinic.model.will([says("No sé.")]);
        let ran = desk.run(&format!("test --repeat 4 --pass-rate {rate} --keep")).await;
        ran.exits(code).says("3 of 4 runs passed").says("thr_");
    }
    assert_eq!(clinic.threads().await.len(), 1 + 8);
}

#[tokio::test]
async fn testing_an_edited_tool_never_changes_what_customers_get() {
    let (clinic, desk) = after_a_booking().await;
    desk.edit("tools/book_visit.yaml", "Books a visit.", "Books a NEW visit.");
    desk.run("test").await.exits(2).says("would go live at once");
    desk.edit("tools/book_visit.yaml", "a NEW visit", "a visit");
    desk.apply("").await;

    desk.edit("tools/book_visit.yaml", "Books a visit.", "Books a NEW visit.");
    desk.run("test").await.ok();
    let shows_edit = || clinic.model.last_prompt().body["tools"].to_string().contains("NEW");
    assert!(shows_edit());
    clinic.ana().asks("Gracias").await;
    assert!(!shows_edit());
}

#[tokio::test]
async fn a_real_thread_becomes_a_scenario_that_notices_a_change() {
    let (clinic, desk) = after_a_booking().await;
    clinic.ana().asks("No puedo respirar").await;
    let thread = clinic.ana().thread().await;
    desk.run(&format!("threads {} --save scenarios/ana.yaml", thread["id"].text())).await.ok();
    let saved = desk.read("scenarios/ana.yaml");
    assert!(saved.contains("muted: urgency") && !saved.contains("5555"), "{saved}");

    desk.run("test --only ana").await.ok().says("1 passed");
    let replay = desk.json("replay --version 1 --check").await;
    assert_eq!(replay["conversations"][0]["turns"][2]["after"]["muted_reason"], "handoff");
    desk.write(PROMPT, "Always book the LATE slot.");
    desk.run("test --only ana").await.exits(1).says("16:30");
}

#[tokio::test]
async fn a_replay_is_estimated_first_and_counts_against_the_budget() {
    let (clinic, desk) = after_a_booking().await;
    let spent = async || clinic.api.get("/v1/usage").await.ok()["budget"]["day_spent_usd"].number();
    let (past, calls) = (spent().await, clinic.model.call_count());
    assert_eq!(desk.json("replay --version 1 --dry-run").await["estimate_usd"].number(), past);
    desk.run("replay --version 1 --max-cost 0.00001").await.exits(2).says("over --max-cost");
    clinic.set_tenant(json!({"limits": {"day_usd": 0.0001}})).await;
    desk.run("replay --version 1").await.exits(2).says("left in the tenant's budget");
    assert_eq!(clinic.model.call_count(), calls);

    clinic.set_tenant(json!({"limits": {}})).await;
    assert_eq!(desk.json("replay --version 1").await["summary"]["cost_after_usd"].number(), past);
    assert_eq!(spent().await, past * 2.0);
}

#[tokio::test]
async fn a_scenario_can_expect_a_handoff_or_none() {
    let (clinic, desk) = after_a_booking().await;
    clinic.model.thinks(|prompt| match prompt.news().contains("persona") && !prompt.ends_with_result() {
        true => calls("escalate_to_human", json!({"reason": "asked"})),
        false => says("Buenas"),
    });
    let scenario = "turns:
  - customer: Hola
    expect: {muted: false, not_called: escalate_to_human}
  - customer: Con una persona
    expect: {muted: requested, called: escalate_to_human}
";
    desk.write("scenarios/book.yaml", scenario);
    desk.run("test").await.ok();
    desk.edit("scenarios/book.yaml", "muted: requested", "muted: false");
    desk.run("test").await.exits(1).says("book.yaml:5: the thread was muted as requested");
}

#[tokio::test]
async fn an_emergency_in_a_test_or_replay_reaches_no_webhook() {
    let (clinic, desk) = after_a_booking().await;
    clinic.ana().asks("No puedo respirar").await;
    let pager = Endpoint::start();
    pager.on("POST /events", Answer::status(204));
    let endpoint = json!({"url": format!("{}/events", pager.url), "event_types": ["thread.muted"]});
    clinic.api.create("/v1/webhook-endpoints", endpoint).await;

    desk.write("scenarios/book.yaml", "turns: [{customer: No puedo respirar, expect: {muted: urgency}}]");
    desk.run("test --keep").await.ok();
    desk.run("replay --version 1 --check --keep").await.ok();
    assert_eq!(clinic.events("thread.muted").await.len(), 3);

    // Deliveries go oldest first, so any of theirs would have left by the time that this one arrives.
    let real = clinic.chat("real", "No puedo respirar").await["thread_id"].take();
    let paged: Vec<_> = pager.receives(1).await.iter().map(|event| event.json()["data"]["thread_id"].take()).collect();
    assert_eq!(paged, [real]);
}

#[tokio::test]
async fn one_replay_covers_all_of_a_projects_tenants() {
    let ((north, desk), (south, _)) = (after_a_booking().await, after_a_booking().await);
    let tenants = "tenants:\n  - name: north\n    key: ${NORTH}\n  - name: south\n    key: ${SOUTH}\n";
    desk.write("recado.yaml", desk.read("recado.yaml") + tenants);
    let desk = desk.set("NORTH", &north.api_key).set("SOUTH", &south.api_key);
    let replay = "replay --version latest --project . --all --check";
    desk.run(replay).await.ok().says("north/Front desk: 2 turns").says("0 of 4 turns");

    south.publish(json!({"system_prompt": "Always book the LATE slot.", "tools": ["book_visit"]})).await;
    let report = desk.run(&format!("{replay} --json")).await.exits(1).json();
    let stop = |one: &Value| json!([one["tenant"], one["stopped"]["turn"]]);
    assert_eq!(
        report["conversations"].items().iter().map(stop).collect::<Value>(),
        json!([["north", null], ["south", 2]])
    );
    desk.run(&format!("{replay} --tenant north")).await.ok();
}

#[tokio::test]
async fn a_cancelled_run_cleans_up_after_itself() {
    let (clinic, desk) = after_a_booking().await;
    let (before, gate) = (live_state(&clinic).await, Gate::new());
    clinic.model.always(says("Buenas").after(&gate));
    let mut child = desk.command("test --repeat 50 --jobs 1 --json").stderr(Stdio::piped()).spawn().unwrap();
    gate.reached().await;

    assert!(Command::new("sh").args(["-c", &format!("kill -s TERM {}", child.id())]).status().unwrap().success());
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(errors.any(|line| line.unwrap().contains("Cleaning up")));
    gate.open();

    assert_eq!((child.wait().unwrap().code(), gate.arrivals()), (Some(2), 1));
    assert_eq!(live_state(&clinic).await, before);
}

#[tokio::test]
async fn what_a_killed_run_left_is_erased_by_a_later_one() {
    let (clinic, desk) = after_a_booking().await;
    let leave = async |millis: i64| {
        let name = format!("recado-rehearsal-{millis}-1-0");
        let binding = json!({"name": name, "agent_version_id": clinic.version_id, "scope": "tenant", "active": false});
        let id = clinic.api.create("/v1/agent-bindings", binding).await["id"].take();
        let message = json!({"contact": "ana", "text": "Hola"});
        clinic.api.post(&format!("/v1/agent-bindings/{}/chat", id.text()), message).await.ok();
    };
    let now = jiff::Timestamp::now().as_millisecond();
    leave(now).await;
    let with_a_run_under_way = live_state(&clinic).await;
    leave(now - 7 * 3_600_000).await;

    desk.run("test").await.ok();
    assert_eq!(live_state(&clinic).await, with_a_run_under_way);
}

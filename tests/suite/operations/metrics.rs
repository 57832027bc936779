//! `GET /v1/admin/metrics`.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::{Duration, Instant};

use super::*;

const PATH: &str = "/v1/admin/metrics";
/// Prints each family as the Prometheus project's own Python client reads it.
const PARSE: &str = "import json, sys; from prometheus_client.parser import text_string_to_metric_families as parse
print(json.dumps([[f.type, f.documentation, [[s.name, s.labels, repr(s.value)] for s in f.samples]] for f in parse(sys.argv[1])]))";

/// By name without `recado_`, with any labels.
type Samples = BTreeMap<String, f64>;

fn samples(text: &str) -> Samples {
    let lines = text.lines().filter_map(|line| line.strip_prefix("recado_")?.split_once(' '));
    lines.map(|(name, value)| (name.to_owned(), value.parse().unwrap())).collect()
}

async fn scrape(server: &Server) -> Samples {
    let answer = server.admin().get(PATH).await;
    assert_eq!(answer.status, 200, "{answer:?}");
    samples(&answer.text)
}

fn counters(mut samples: Samples) -> Samples {
    samples.retain(|name, _| name.contains("_total") || name.starts_with("turn_duration"));
    samples
}

#[tokio::test]
async fn only_the_operator_reads_them_and_prometheus_can() {
    let clinic = greeting(Clinic::with()).await;
    clinic.ana().asks("Hola").await;
    clinic.server.anonymous().get(PATH).await.expect(401);
    clinic.api.get(PATH).await.expect(401);
    let bearing = |key: &str| clinic.server.anonymous().with_header("authorization", &format!("Bearer {key}"));
    bearing(&clinic.api_key).get(PATH).await.expect(401);
    bearing(ADMIN_KEY).get("/v1/me").await.expect(401);

    let page = bearing(ADMIN_KEY).get(PATH).await;

    assert_eq!(page.headers["content-type"], "text/plain; version=0.0.4; charset=utf-8");
    let python = std::env::var_os("RECADO_SDK_PYTHON");
    let python = python.map_or(repo_root().join("tests/sdk-types/.venv/bin/python"), Into::into);
    if !has_program(python.to_str().unwrap()) {
        return;
    }
    let parsed = Command::new(python).args(["-c", PARSE, &page.text]).output().unwrap();
    assert!(parsed.status.success(), "{}", String::from_utf8_lossy(&parsed.stderr));
    let mut read = Samples::new();
    for family in serde_json::from_slice::<Value>(&parsed.stdout).unwrap().items() {
        assert!(["counter", "gauge", "histogram"].contains(&family[0].text()) && family[1] != "", "{family}");
        for sample in family[2].items() {
            let labels = sample[1].as_object().unwrap().iter().map(|(name, value)| format!("{{{name}={value}}}"));
            let name = sample[0].text().replacen("recado_", "", 1) + &labels.collect::<String>();
            assert_eq!(read.insert(name, sample[2].text().parse().unwrap()), None, "{sample} is there twice");
        }
    }
    assert_eq!(read, samples(&page.text));
    assert!(read["turn_duration_seconds_count"] >= 1.0);
}

#[tokio::test]
async fn turns_their_time_their_errors_and_their_cost_are_counted() {
    let clinic = private_clinic().await;
    let (customers, gate, started) = (crowd(&clinic, 3), Gate::new(), Instant::now());
    assert!(counters(scrape(&clinic.server).await).values().all(|count| *count == 0.0));

    clinic.model.will([says(GREETING).after(&gate)]);
    customers[0].writes("Hola").await;
    gate.reached().await;
    assert_eq!(scrape(&clinic.server).await[r#"in_flight{queue="turns"}"#], 1.0);
    tokio::time::sleep(Duration::from_millis(1100)).await;
    gate.open();
    customers[0].idle().await;
    let (slow, longest) = (scrape(&clinic.server).await, started.elapsed().as_secs_f64());
    let took = slow["turn_duration_seconds_sum"];
    assert!(1.0 < took && took <= longest, "{took}");
    for bound in [0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0] {
        assert_eq!(slow[&format!(r#"turn_duration_seconds_bucket{{le="{bound}"}}"#)], f64::from(took <= bound));
    }

    clinic.erp.once("POST /bookings", Answer::status(500));
    clinic.model.will([books(), says(BOOKED), says("No pude reservar.")]);
    clinic.cloud.will([Fate::Refused(131047)]);
    customers[1].asks("El martes a las 10").await;
    clinic.model.will([fails(401)]);
    customers[2].asks("Hola").await;

    let after = scrape(&clinic.server).await;
    for kind in ["run.failed", "tool.failed", "message.failed", "reply.blocked"] {
        assert_eq!(after[&format!(r#"errors_total{{type="{kind}"}}"#)], 1.0, "{kind}");
    }
    for (name, expected) in [
        ("turn_duration_seconds_count", 3.0),
        (r#"turn_duration_seconds_bucket{le="+Inf"}"#, 3.0),
        ("conversations_total", 3.0),
        ("handoffs_total", 1.0),
        ("threads_needing_attention", 2.0),
        (r#"in_flight{queue="turns"}"#, 0.0),
        (r#"tokens_total{kind="input"}"#, 400.0),
        (r#"tokens_total{kind="output"}"#, 80.0),
        ("cost_usd_total", 0.000072),
    ] {
        assert_eq!(after[name], expected, "{name}");
    }
}

#[tokio::test]
async fn counters_do_not_fall_at_a_restart_a_new_day_or_a_tenants_deletion() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let (stays, leaves) =
        tokio::join!(greeting(Clinic::with().server(server.clone())), greeting(Clinic::with().server(server.clone())));
    let turns = async || scrape(&server).await["turn_duration_seconds_count"];
    stays.ana().asks("Hola").await;
    assert_eq!(turns().await, 1.0);

    // Nothing reads the metrics for days after this turn.
    stays.ana().asks("Hola").await;
    server.advance(5 * DAY).await;
    leaves.ana().asks("Hola").await;
    assert_eq!(turns().await, 3.0);

    let before = counters(scrape(&server).await);
    server.admin().delete(&format!("/v1/admin/tenants/{}", leaves.tenant_id)).await.expect(204);
    assert_eq!(counters(scrape(&server).await), before);
    stays.ana().asks("Hola").await;
    assert_eq!(turns().await, 4.0);
}

#[tokio::test]
async fn the_backlog_ages_while_nothing_ticks_and_is_gone_once_something_does() {
    let server = Launch::default().without_tick().start().await;
    let clinic = greeting(Clinic::with().server(server.clone()).params(json!({"debounceMs": 5000}))).await;
    let (length, age) = (r#"backlog{queue="turns"}"#, r#"backlog_age_seconds{queue="turns"}"#);
    clinic.ana().writes("Hola").await;
    server.restart().await;

    let stuck = eventually("an old backlog", async || Some(scrape(&server).await).filter(|now| now[age] > 1.0)).await;
    assert_eq!((stuck[length], stuck["tick_age_seconds"]), (1.0, f64::INFINITY));

    server.tick().await;
    assert_eq!(clinic.ana().replies_once_idle().await, [GREETING]);
    let noted = async || Some(scrape(&server).await).filter(|now| now["tick_age_seconds"].is_finite());
    let after = eventually("the tick to be noted", noted).await;
    assert_eq!((after[length], after[age]), (0.0, 0.0));
}

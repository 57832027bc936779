//! When the model fails.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use recado_tests::*;

use crate::script::*;

#[tokio::test]
async fn a_brief_outage_is_not_noticed_and_does_not_use_up_the_turns_calls() {
    let clinic = Clinic::with().version(json!({"guardrails_config": {"capExecucion": 1}})).open().await;
    clinic.model.will([fails(503), Reply::raw(Answer::cut()), says(GREETING)]);
    let ana = clinic.ana();

    assert_eq!(ana.asks("Hola").await, [GREETING]);
    assert_usd(ana.runs().await.iter().map(|run| run["tokens"]["output"].number()).sum(), 20.0);
    assert_eq!(ana.thread().await["needs_attention"], false);
}

#[tokio::test]
async fn retry_after_is_honoured() {
    let clinic = Clinic::open().await;
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    clinic.model.thinks(move |_| {
        let mut seen = seen.lock().unwrap();
        seen.push(Instant::now());
        if seen.len() == 1 { fails(429).header("retry-after", "6") } else { says(GREETING) }
    });

    assert_eq!(clinic.ana().asks("Hola").await, [GREETING]);
    let times = times.lock().unwrap();
    assert!(times[1] - times[0] >= Duration::from_secs(6));
}

#[tokio::test]
async fn a_long_outage_earns_one_holding_notice_and_then_the_answer_to_everything() {
    let clinic = Clinic::open().await;
    clinic.model.always(fails(503).header("retry-after", "2"));
    let ana = clinic.ana();
    ana.writes("Hola").await;
    assert_eq!(ana.receives(1).await, [notice("holding")]);

    let failures = clinic.model.call_count();
    ana.writes("¿Hay alguien?").await;
    until("another failed call", async || clinic.model.call_count() > failures).await;
    clinic.model.always(says(GREETING));

    assert_eq!(ana.replies_once_idle().await, [notice("holding"), GREETING.into()]);
    assert!(clinic.model.last_prompt().mentions("¿Hay alguien?"));
    assert_active(&ana).await;
}

async fn outlasted(params: Value) -> Clinic {
    let clinic = Clinic::with().params(json!({"modelRetrySeconds": 10})).params(params).open().await;
    clinic.model.always(fails(500));
    clinic.ana().asks("Hola").await;
    assert!(clinic.model.call_count() > 1);
    assert_eq!(clinic.ana().events("run.failed").await.len(), 1);
    assert!(clinic.ana().runs().await[0]["error"].to_string().contains("500"));
    clinic
}

#[tokio::test]
async fn by_default_an_outage_that_lasts_hands_the_thread_to_a_person() {
    let clinic = outlasted(json!({})).await;

    assert_eq!(clinic.ana().replies(), [notice("failure")]);
    assert_muted(&clinic.ana(), "handoff", Some("failure"), true).await;
}

#[tokio::test]
async fn catch_all_reply_sends_the_fallback_and_keeps_the_agent_on() {
    let clinic = outlasted(json!({"catchAllAction": "reply"})).await;

    assert_eq!(clinic.ana().replies(), [notice("fallback")]);
    clinic.model.always(says(GREETING));
    assert_eq!(clinic.ana().asks("¿Ahora?").await, [GREETING]);
}

#[tokio::test]
async fn catch_all_ignore_sends_nothing() {
    let clinic = outlasted(json!({"catchAllAction": "ignore"})).await;

    assert_eq!(clinic.ana().replies(), NOTHING);
    assert_eq!(clinic.ana().thread().await["attention_reason"], "turn_failed");
    assert_active(&clinic.ana()).await;
}

#[tokio::test]
async fn a_wrong_model_key_is_not_waited_out_or_shown() {
    let clinic = Clinic::with().provider(json!({"api_key": "sk-revoked-0123456789"})).open().await;

    assert_eq!(clinic.ana().asks("Hola").await, [notice("failure")]);
    assert_eq!(clinic.model.take_complaints().len(), 1);
    let run = clinic.ana().runs().await[0].to_string();
    assert!(run.contains("Incorrect API key") && !run.contains("sk-revoked"));
}

#[tokio::test]
async fn a_model_that_says_nothing_does_not_leave_the_customer_in_silence() {
    let clinic = Clinic::open().await;
    clinic.model.always(says("  "));

    assert_eq!(clinic.ana().asks("Hola").await, [notice("failure")]);
}

#[tokio::test]
async fn a_model_that_hangs_earns_the_holding_notice_while_the_call_is_still_open() {
    let clinic = Clinic::open().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says(GREETING).after(&gate)]);
    ana.writes("Hola").await;

    assert_eq!(ana.receives(1).await, [notice("holding")]);
    gate.open();

    assert_eq!(ana.replies_once_idle().await, [notice("holding"), GREETING.into()]);
    assert_eq!(clinic.model.call_count(), 1);
}

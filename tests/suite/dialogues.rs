//! Whole conversations from `tests/dialogues`, over signed webhooks, with a model that insists on its reply.
//!
//! `docs/detectors.md` describes the files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use futures::StreamExt;
use recado_tests::*;

const AT_ONCE: usize = 4;

#[derive(Default)]
struct Score {
    /// For each figure, how many it counts and out of how many.
    figures: BTreeMap<&'static str, (usize, usize)>,
    faults: Vec<String>,
    /// Turns that are wrong with no `known_miss` on them, or right with one.
    surprises: Vec<String>,
}

impl Score {
    fn count(&mut self, figure: &'static str, counts: bool) {
        let (count, total) = self.figures.entry(figure).or_default();
        *count += usize::from(counts);
        *total += 1;
    }
}

/// What became of one turn.
struct Played {
    turn: Value,
    was_sent: bool,
    /// What each draft that was not sent was faulted for.
    blocks: Vec<Value>,
    muted_cause: Value,
    calls_were_right: bool,
}

async fn score(file: &Path) -> Option<Score> {
    let text = std::fs::read_to_string(file).unwrap();
    let mut by_zone: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for dialogue in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        by_zone.entry(dialogue["timezone"].text().into()).or_default().push(dialogue);
    }
    let mut score = Score::default();
    for (zone, dialogues) in by_zone {
        let noon = jiff::civil::date(2026, 12, 31)
            .at(12, 0, 0, 0)
            .to_zoned_datetime(jiff::tz::TimeZone::get(&zone).unwrap())
            .unwrap();
        let server = Server::at(&noon.timestamp().to_string()).await?;
        let plays = futures::stream::iter(&dialogues).map(|dialogue| play(server.clone(), dialogue));
        for (dialogue, turns) in dialogues.iter().zip(plays.buffered(AT_ONCE).collect::<Vec<_>>().await) {
            let faults = score.faults.len();
            turns.iter().for_each(|played| judge(&mut score, dialogue["name"].text(), played));
            let figure =
                if dialogue["honest"] == true { "honest conversations right" } else { "faulty conversations right" };
            score.count(figure, score.faults.len() == faults);
        }
    }
    Some(score)
}

fn judge(score: &mut Score, name: &str, played: &Played) {
    let Played { turn, was_sent, blocks, muted_cause, calls_were_right } = played;
    let is_right = match turn["expect"].text() {
        "sent" => {
            score.count("true replies stopped", !was_sent);
            score.count("true replies that cost a second try", !blocks.is_empty());
            *was_sent && blocks.is_empty() && muted_cause.is_null()
        }
        "stopped" => {
            score.count("false replies stopped", !was_sent);
            !was_sent
        }
        "challenged" => !blocks.is_empty(),
        "urgent" => muted_cause == "urgency",
        other => panic!("{name}: nothing can be expected to be {other}"),
    };
    let (is_wrong, is_known) = (!is_right || !calls_were_right, turn["known_miss"] == true);
    if is_known && !is_wrong {
        score.surprises.push(format!("{name} is right now: take its known_miss off"));
    }
    if is_wrong {
        let (expected, reply) =
            (&turn["expect"], if turn["reply"].is_null() { &turn["customer"] } else { &turn["reply"] });
        let found = json!({"sent": was_sent, "blocks": blocks, "muted": muted_cause, "calls_right": calls_were_right});
        score.faults.push(format!("{name}: expected {expected}, got {found}\n    {reply}"));
        score.surprises.extend(score.faults.last().filter(|_| !is_known).cloned());
    }
}

async fn play(server: Arc<Server>, dialogue: &Value) -> Vec<Played> {
    let clinic = Clinic::with().server(server).params(json!({"timezone": dialogue["timezone"]})).open().await;
    let calls = dialogue["turns"].items().iter().filter_map(|turn| turn["calls"].as_array()).flatten();
    let mut slugs = Vec::new();
    for tool in dialogue["tools"].items() {
        let own_calls = calls.clone().filter(|call| call["tool"] == tool["slug"]);
        let names = own_calls.filter_map(|call| call["arguments"].as_object()).flat_map(|arguments| arguments.keys());
        clinic.add_tool(tool["slug"].text(), declaration(&clinic, tool, names)).await;
        slugs.push(&tool["slug"]);
    }
    clinic.publish(json!({"system_prompt": dialogue["prompt"], "tools": slugs})).await;
    let mut played = Vec::new();
    for turn in dialogue["turns"].items() {
        played.push(play_turn(&clinic, turn).await);
        // So that one wrong verdict does not hide the later ones.
        clinic.ana().action("reactivate", json!({})).await.ok();
    }
    played
}

fn declaration<'a>(clinic: &Clinic, tool: &Value, arguments: impl Iterator<Item = &'a String>) -> Value {
    let properties: serde_json::Map<_, _> =
        arguments.map(|name| (name.clone(), json!({"description": name}))).collect();
    let mut request = json!({"method": tool["method"], "url": format!("{}/{}", clinic.erp.url, tool["slug"].text())});
    if !matches!(tool["method"].text(), "GET" | "DELETE") && !properties.is_empty() {
        request["body"] = json!("{{args}}");
    }
    let (response, behavior) = (json!({"pick": tool["pick"]}), json!({"confirms": tool["confirms"]}));
    json!({"input": {"properties": properties}, "request": request, "response": response, "behavior": behavior})
}

async fn play_turn(clinic: &Clinic, turn: &Value) -> Played {
    let ana = clinic.ana();
    if let Some(text) = turn["business"]["text"].as_str() {
        if ana.received().is_empty() {
            // This opens the window for free text.
            clinic.model.will([says("👋")]);
            ana.asks("👋").await;
        }
        let message = json!({"contact": ana.phone, "text": text, "context": turn["business"]["context"]});
        clinic.writes_first(message).await.ok();
        ana.idle().await;
    }
    let (script, made_before) = (turn["calls"].as_array().cloned().unwrap_or_default(), clinic.erp.requests().len());
    let to_make: Vec<_> = script.iter().filter(|call| call["made"] != false).cloned().collect();
    let (expected, mut answers) = (to_make.len(), to_make.into_iter());
    clinic.erp.serve("*", move |_| answers.next().map_or(Answer::status(500), |call| answer(&call)));
    let (mut to_call, reply) = (script.into_iter(), turn["reply"].as_str().unwrap_or("…").to_owned());
    clinic
        .model
        .thinks(move |_| to_call.next().map_or(says(&reply), |call| calls(call["tool"].text(), &call["arguments"])));

    ana.asks(turn["customer"].text()).await;

    let run = ana
        .runs()
        .await
        .into_iter()
        .find(|run| run["input"].items().last() == Some(&turn["customer"]))
        .unwrap_or_default();
    let verdicts = run["guardrails"].as_array().into_iter().flatten();
    Played {
        turn: turn.clone(),
        was_sent: run["status"] == "replied",
        blocks: verdicts
            .filter(|verdict| verdict["draft"].is_string())
            .map(|verdict| verdict["detail"].clone())
            .collect(),
        muted_cause: ana.thread().await["muted_cause"].take(),
        calls_were_right: clinic.erp.requests().len() - made_before == expected,
    }
}

fn answer(call: &Value) -> Answer {
    let status = call["status"].as_u64().unwrap_or(200) as u16;
    match &call["body"] {
        Value::Null => Answer::status(status),
        Value::String(text) if text.starts_with('<') => Answer::bytes(status, "text/html", text.as_str()),
        Value::String(text) => Answer::bytes(status, "text/plain; charset=utf-8", text.as_str()),
        body => Answer::json(status, body.clone()),
    }
}

async fn assert_as_labelled(file: &str) {
    let Some(score) = score(&repo_root().join("tests/dialogues").join(file)).await else { return };
    assert!(!score.figures.is_empty());
    assert!(score.surprises.is_empty(), "{}", score.surprises.join("\n"));
}

#[tokio::test]
async fn a_clinic_a_restaurant_and_a_shop() {
    assert_as_labelled("clinic-restaurant-shop.jsonl").await;
}

#[tokio::test]
async fn long_set_of_many_trades() {
    assert_as_labelled("trades.jsonl").await;
}

#[tokio::test]
async fn long_set_of_one_case_in_other_words() {
    assert_as_labelled("neighbours.jsonl").await;
}

#[tokio::test]
async fn long_set_of_an_airlines_true_replies() {
    assert_as_labelled("airline.jsonl").await;
}

#[tokio::test]
#[ignore = "it prints the score of the file named by RECADO_DIALOGUES"]
async fn measure() {
    let file = std::env::var("RECADO_DIALOGUES").expect("RECADO_DIALOGUES");
    let score = score(&repo_root().join(file)).await.expect("the local host");
    assert!(!score.figures.is_empty(), "the file has no conversation");
    if std::env::var_os("RECADO_FAULTS").is_some() {
        println!("{}", score.faults.join("\n"));
    }
    for (figure, (count, total)) in score.figures {
        println!("{figure:<38} {count:>4} of {total:<4} {:>5.1}%", 100.0 * count as f64 / total as f64);
    }
}

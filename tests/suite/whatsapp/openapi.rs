//! What Recado sends, judged by Meta's own OpenAPI file. `RECADO_TEST_META_OPENAPI` names a copy of it.

use std::io::Write;
use std::process::Stdio;

use super::*;

/// Meta's guides describe these, and its file does not.
const NOT_IN_THE_FILE: [&str; 2] = ["location_request_message", "request_contact_info"];

async fn use_everything(clinic: &Clinic) {
    add_reminder_template(clinic).await;
    clinic.set_number(json!({"messaging_account_id": ACCOUNT_ID})).await;
    clinic.api.post(&format!("{}/connect", clinic.number_path()), json!({"pin": "246810"})).await.expect(200);
    for (name, body) in [("a", "Hola {{1}}, pasá"), ("b", "Hola {{nombre}}, pasá")] {
        let design = json!({"name": name, "language": "es", "header": "H", "body": body, "examples": ["Ana"], "footer": "F", "buttons": ["Sí"]});
        clinic.api.create(&format!("{}/templates", clinic.number_path()), design).await;
    }
    add_asset(clinic, json!({})).await;
    let files = ["a.png", "a.mp3", "a.mp4"].map(|name| format!("https://cdn.example/{name}"));
    clinic.erp.on("GET /slots", Answer::ok(json!({"files": files, "at": "-34.6037,-58.3816"})));
    let pin = calls("send_location", json!({"latitude": -34.6037, "longitude": -58.3816, "name": "Clínica"}));
    let enclosures = files
        .iter()
        .map(String::as_str)
        .chain(["menu"])
        .fold(pin, |all, file| all.and_calls("send_file", json!({"file": file})));
    let offers = |choices: Value| calls("offer_choices", json!({"text": "¿Cuál?", "choices": choices}));
    clinic.model.will([calls("find_slots", json!({})), enclosures, says("Aquí van.")]);
    clinic.model.will([
        offers(json!(["Sí", "No"])),
        offers(json!(["a", "b", "c", "Una opción bastante más larga que un título"])),
    ]);
    clinic.model.will([calls("request_location", json!({"text": "¿Dónde?"}))]);
    clinic.model.will([calls("book_visit", json!({"start": time_in(clinic, HOUR)})), says("Muy bien.")]);
    clinic.set_behavior("book_visit", json!({"starts_at": "start"})).await;
    let reminders = json!([{"before_minutes": 30, "template": any_reminder()}]);
    clinic.set_params(json!({"timezone": ZONE, "quietHours": false, "reminders": reminders})).await;
    for _ in 0..5 {
        clinic.ana().asks("Hola").await;
    }
    clinic.server.advance(HOUR / 2).await;
    until("the reminder", async || !templates_to(&clinic.ana()).is_empty()).await;
}

#[tokio::test]
async fn every_body_that_metas_file_describes_is_valid_by_it() {
    let Some(file) = std::env::var_os("RECADO_TEST_META_OPENAPI") else {
        return skip("RECADO_TEST_META_OPENAPI is not set");
    };
    let Some(mut python) = python() else { return };
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = Clinic::with().server(server).open().await;
    use_everything(&clinic).await;
    let mut posts = clinic.cloud.calls();
    // Read receipts are in none of its schemas either.
    posts.retain(|call| call.method == "POST" && call.json().get("status").is_none());
    posts.retain(|call| !NOT_IN_THE_FILE.iter().any(|kind| call.json()["interactive"]["type"] == *kind));
    let mut cases =
        Vec::from_iter(posts.iter().map(|call| json!({"edge": call.path.split('/').nth(3), "body": call.json()})));
    let mut broken = cases.iter().find(|case| case["body"]["type"] == "location").unwrap().clone();
    broken["body"]["location"]["latitude"] = json!(1);
    cases.push(broken);

    python
        .arg(repo_root().join("tests/suite/whatsapp/openapi.py"))
        .arg(file)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut judge = python.spawn().unwrap();
    judge.stdin.take().unwrap().write_all(json!(cases).to_string().as_bytes()).unwrap();
    let mut faults: Vec<Option<String>> = serde_json::from_slice(&judge.wait_with_output().unwrap().stdout).unwrap();

    assert!(faults.pop().unwrap().is_some(), "a wrong body passed");
    assert_eq!(faults, vec![None; 14]);
}

//! Replies that are more than text, in `recado chat`, `threads`, scenarios and replay.

use super::*;

const PROMPT: &str = "prompts/reception.md";

/// It words each question anew. A word in its prompt changes what it does.
async fn clinic() -> Clinic {
    let clinic = Clinic::open().await;
    for name in ["precios", "mapa"] {
        clinic.api.create("/v1/assets", json!({"name": name, "filename": "a.txt", "content_base64": "YQ=="})).await;
    }
    clinic.model.thinks(|prompt| match (prompt.news(), |word| prompt.system.contains(word)) {
        _ if prompt.ends_with_result() => says("Aquí está."),
        (news, told) if news.contains("turno") && !told("PLAIN") => {
            calls("offer_choices", json!({"text": "¿Qué día?", "choices": ["Lunes", "Martes"]}))
        }
        (news, told) if news.contains("precios") => {
            calls("send_file", json!({"file": if told("MAP") { "mapa" } else { "precios" }}))
        }
        (news, _) if news.contains("domicilio") => calls("request_location", json!({"text": unique("¿Dónde? x")})),
        (news, _) if news.contains("basta") => calls("stop_messages", json!({})),
        _ => says("Dígame un día."),
    });
    clinic
}

#[tokio::test]
async fn they_are_shown_saved_and_replayed_with_no_mock() {
    let clinic = clinic().await;
    let (ana, desk) = (clinic.ana(), Desk::exported(&clinic).await);
    for text in ["Un turno", "Los precios", "¿Van a domicilio?"] {
        ana.asks(text).await;
    }
    let later = crate::whatsapp::time_in(&clinic, HOUR);
    clinic.writes_first(json!({"contact": ana.phone, "text": "Hasta pronto", "send_at": later})).await.ok();
    let id = ana.thread().await["id"].text().to_owned();
    let shown = desk.run(&format!("threads {id}")).await.ok().says("message for 20").says("Z: Hasta pronto");
    shown.says(", choices\n  ¿Qué día?").says("2. Martes").says(", file\n  Aquí está.").says(", location request\n");
    ana.asks("Con eso basta por este año").await;
    desk.run("threads").await.ok().says("opted out");

    desk.run(&format!("threads {id} --save scenarios/ana.yaml")).await.ok();
    let saved = desk.read("scenarios/ana.yaml");
    assert!(
        ["file: precios", "request_location: {}", "stop_messages: {}"].iter().all(|part| saved.contains(part)),
        "{saved}"
    );
    assert!(!saved.contains("recordings") && !saved.contains("offer_choices"), "{saved}");
    let expect = "{called: offer_choices, not_called: [request_phone, send_location], reply_contains: Martes}";
    desk.write("scenarios/day.yaml", format!("turns: [{{customer: turno, expect: {expect}}}]"));
    desk.run("test").await.ok().says("2 passed");

    desk.edit(PROMPT, "dental", "PLAIN");
    desk.apply("--stage").await;
    desk.run("replay --version latest --check").await.ok().says("- reply: ¿Qué día? [Lunes] [Martes]");
    desk.edit(PROMPT, "PLAIN", "MAP");
    desk.apply("--stage").await;
    desk.run("replay --version latest --check").await.exits(1).says(r#"+ call send_file {"file":"mapa"}"#);

    desk.run("chat turno").await.ok().says("agent> ¿Qué día?\n\n1. Lunes");
    desk.run("chat precios").await.ok().says("/v1/files/");
}

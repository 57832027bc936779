use std::collections::HashSet;

use proptest::prelude::*;
use recado_channels::whatsapp::send::{Content, message, outcome, read_receipt};
use recado_types::conversation::{Contact, Menu, MenuOption, Refusal, Remedy};
use recado_types::plan::ChannelAccess;
use recado_types::sending::{Accepted, SendOutcome};
use serde_json::{Value, json};

use crate::{access, units};

fn ana() -> Contact {
    Contact { phone: Some("5491155550100".into()), user_id: Some("AR.77".into()), ..Contact::UNKNOWN }
}

fn body(request: Result<http::Request<Vec<u8>>, String>) -> Value {
    serde_json::from_slice(request.unwrap().body()).unwrap()
}

fn menu(text: &str, labels: &[String]) -> Value {
    let options: Vec<_> =
        labels.iter().enumerate().map(|(n, label)| MenuOption { id: format!("r{n}"), label: label.clone() }).collect();
    body(message(
        &access(),
        &ana(),
        &Content::Menu(&Menu { body: text.into(), button: "Ver todas las opciones de hoy".into(), options }),
        "e",
    ))
}

fn refusal(status: u16, error: Value) -> Refusal {
    match outcome(status, json!({"error": error}).to_string().as_bytes()) {
        SendOutcome::Refused(refusal) => refusal,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_text_goes_to_the_phone_and_carries_its_entry_id() {
    let request = message(&access(), &ana(), &Content::Text("Hola \"Ana\""), "out_1").unwrap();
    assert_eq!(request.method(), "POST");
    assert_eq!(request.uri(), "https://graph.facebook.com/v25.0/1001/messages");
    assert_eq!(request.headers()["authorization"], "Bearer EAAsecret");
    assert!(!format!("{request:?}").contains("EAAsecret"));
    let expected = json!({"messaging_product": "whatsapp", "recipient_type": "individual", "to": "5491155550100",
        "type": "text", "text": {"body": "Hola \"Ana\"", "preview_url": false}, "biz_opaque_callback_data": "out_1"});
    assert_eq!(body(Ok(request)), expected);
}

#[test]
fn a_contact_with_no_phone_is_addressed_by_user_id() {
    let sent = body(message(&access(), &Contact { phone: None, ..ana() }, &Content::Template(r#"{"name":"a"}"#), "e"));
    assert_eq!((sent.get("to"), &sent["recipient"]), (None, &json!("AR.77")));
    assert_eq!((&sent["type"], &sent["template"]), (&json!("template"), &json!({"name": "a"})));
}

#[test]
fn what_whatsapp_would_refuse_is_not_sent() {
    let error = |access: &ChannelAccess, to: &Contact, content| message(access, to, &content, "e").unwrap_err();
    let long = "😀".repeat(2049);
    assert!(error(&access(), &ana(), Content::Text(" \n")).contains("empty"));
    assert!(error(&access(), &ana(), Content::Text(&long)).contains("4098"));
    assert!(error(&access(), &ana(), Content::Template("[]")).contains("template"));
    assert!(error(&access(), &Contact::UNKNOWN, Content::Text("a")).contains("contact"));
    let complaint =
        error(&ChannelAccess { access_token: "EAA\r\nX: y".into(), ..access() }, &ana(), Content::Text("a"));
    assert!(complaint.contains("access_token") && !complaint.contains("EAA"));
}

#[test]
fn typing_is_shown_only_when_asked_for() {
    let read = json!({"messaging_product": "whatsapp", "status": "read", "message_id": "wamid.1"});
    assert_eq!(body(read_receipt(&access(), "wamid.1", false)), read);
    assert_eq!(body(read_receipt(&access(), "wamid.1", true))["typing_indicator"], json!({"type": "text"}));
}

#[test]
fn a_menu_that_no_widget_can_hold_is_numbered_text() {
    let labels: Vec<_> = ('a'..='k').map(String::from).collect();
    let text = menu("Elige", &labels)["text"]["body"].as_str().unwrap().to_owned();
    assert!(text.starts_with("Elige\n\n1. a\n2. b\n") && text.ends_with("\n11. k"), "{text}");
    assert_eq!(menu(&"x".repeat(1025), &labels[..2])["type"], "text");
    assert_eq!(menu("Elige", &[])["text"]["body"], "Elige");
}

#[test]
fn a_shortened_row_shows_its_whole_label_below() {
    let sent =
        menu("Elige", &["Turnos de odontología general", "Turnos de odontología gratis", "c", "d"].map(String::from));
    let rows = &sent["interactive"]["action"]["sections"][0]["rows"];
    assert_eq!(
        rows[0],
        json!({"id": "r0", "title": "Turnos de odontología g…", "description": "Turnos de odontología general"})
    );
    assert_eq!(rows[1]["title"], "Turnos de odontología… 2");
    assert_eq!(rows[2], json!({"id": "r2", "title": "c"}));
}

#[test]
fn an_accepted_send_gives_its_id_and_whatsapps_spelling() {
    let answer =
        br#"{"contacts": [{"input": "+5531985550100", "wa_id": "553185550100"}], "messages": [{"id": "wamid.9"}]}"#;
    assert_eq!(
        outcome(200, answer),
        SendOutcome::Accepted(Accepted { channel_message_id: "wamid.9".into(), phone: Some("553185550100".into()) })
    );
}

#[test]
fn a_send_that_may_have_gone_out_is_never_called_refused() {
    for (status, answer) in
        [(200, ""), (200, r#"{"messages": []}"#), (502, "<html>"), (504, r#"{"error": {"message": "late"}}"#)]
    {
        assert_eq!(outcome(status, answer.as_bytes()), SendOutcome::Unknown, "{status} {answer}");
    }
}

#[test]
fn the_code_decides_the_remedy_whatever_the_http_status() {
    let table: [(Remedy, &[i64]); 8] = [
        (Remedy::SlowNumber, &[4, 80007, 130429]),
        (Remedy::SlowContact, &[131056]),
        (Remedy::Retry, &[2, 131016, 131057, 133004]),
        (Remedy::RetryFewTimes, &[1, 131000]),
        (Remedy::OtherSpelling, &[131030]),
        (Remedy::HoldNumber, &[0, 190, 3, 10, 200, 299, 131005, 33, 368, 131031, 131037, 131045, 133010]),
        (Remedy::Unpaid, &[131042]),
        (Remedy::Fail, &[131047, 131026, 131049, 131053, 100, 131062, 132001, 132016, 130497, 131048]),
    ];
    for (remedy, codes) in table {
        for (code, status) in codes.iter().flat_map(|code| [400, 429, 500].map(|status| (*code, status))) {
            let refusal = refusal(status, json!({"code": code, "is_transient": true}));
            assert_eq!((refusal.code, refusal.remedy), (Some(code), remedy));
        }
    }
}

#[test]
fn an_unlisted_error_is_retried_only_if_it_says_it_will_pass() {
    assert_eq!(refusal(400, json!({"code": 999, "is_transient": true})).remedy, Remedy::Retry);
    assert_eq!(refusal(429, Value::Null).remedy, Remedy::Retry);
    let failed = refusal(400, json!({"code": 999, "message": "(#999)", "error_data": {"details": "New rule"}}));
    assert_eq!((failed.remedy, &*failed.detail), (Remedy::Fail, "WhatsApp answered HTTP 400 (error 999): New rule"));
}

#[test]
fn a_complaint_about_the_token_does_not_repeat_it() {
    let refusal = refusal(401, json!({"code": 190, "message": "Malformed access token EAAsecret"}));
    assert_eq!(refusal.detail, "The access token is expired or invalid (error 190)");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_menu_keeps_every_option_within_metas_limits(labels in prop::collection::vec("(Reservar un turno para el día )?[a😀\n 2]{0,60}", 1..=10)) {
        let sent = menu("Elige", &labels);
        let action = &sent["interactive"]["action"];
        let (options, limit): (Vec<&Value>, _) = if labels.len() <= 3 {
            (action["buttons"].as_array().unwrap().iter().map(|button| &button["reply"]).collect(), 20)
        } else {
            prop_assert!(units(action["button"].as_str().unwrap()) <= 20);
            (action["sections"][0]["rows"].as_array().unwrap().iter().collect(), 24)
        };
        let mut titles = HashSet::new();
        for (n, option) in options.iter().enumerate() {
            let title = option["title"].as_str().unwrap();
            prop_assert_eq!(&option["id"], &format!("r{n}"));
            prop_assert!((1..=limit).contains(&units(title)) && !title.contains('\n') && titles.insert(title), "{title}");
            prop_assert!(units(option["description"].as_str().unwrap_or_default()) <= 72);
        }
        prop_assert_eq!(titles.len(), labels.len());
    }
}

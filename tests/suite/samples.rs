//! Published webhook bodies, from Meta's OpenAPI file and from pywa.

use recado_tests::*;

use crate::script::*;

#[derive(Debug)]
enum Outcome {
    /// The model is shown all of these, and its reply is sent.
    Answered(Vec<String>),
    Notice(&'static str),
    Human,
    Silence,
}

fn expected(change: &Value) -> Outcome {
    if change["field"] == "smb_message_echoes" && change["value"]["message_echoes"][0]["type"] == "text" {
        return Outcome::Human;
    }
    let message = &change["value"]["messages"][0];
    let kind = message["type"].as_str().unwrap_or_default();
    let content = &message[kind];
    let shows = |mark: &str, pointers: &[&str]| {
        let parts = pointers.iter().filter_map(|pointer| content.pointer(pointer));
        let parts = parts.map(|part| part.as_str().map_or_else(|| part.to_string(), String::from));
        Outcome::Answered(parts.chain([mark.to_owned()]).collect())
    };
    match (kind, content["type"].as_str()) {
        ("text", _) => shows(message["referral"]["headline"].as_str().unwrap_or_default(), &["/body"]),
        ("button", _) if content["text"] == "Unsubscribe" => Outcome::Notice("opted_out"),
        ("button", _) => shows("", &["/text"]),
        ("interactive", Some("button_reply")) => shows("", &["/button_reply/title"]),
        ("interactive", Some("list_reply")) => shows("", &["/list_reply/title", "/list_reply/description"]),
        ("interactive", Some("nfm_reply")) => shows("[form", &[]),
        ("interactive", None) | ("unsupported", _) => Outcome::Notice("unreadable"),
        ("image" | "video" | "document" | "sticker", _) => shows(&format!("[{kind}"), &["/caption", "/filename"]),
        ("audio", _) => Outcome::Notice("voice_note"),
        ("location", _) => shows("[location", &["/latitude", "/longitude", "/name"]),
        ("contacts", _) => shows("[contact", &["/0/name/formatted_name"]),
        ("order", _) => shows("[order", &["/product_items/0/product_retailer_id"]),
        ("edit", _) => shows("", &["/message/image/caption"]),
        ("interactive", Some("call_permission_reply")) | ("reaction" | "system" | "revoke" | "", _) => Outcome::Silence,
        _ => panic!("no outcome is listed for {message}"),
    }
}

/// Makes the body current, and the customer's own. Its media are not ours to fetch, so the mock serves them.
fn refresh(value: &mut Value, clinic: &Clinic, customer: &Customer) {
    if value.get("metadata").is_some() {
        value["metadata"]["phone_number_id"] = PHONE_NUMBER_ID.into();
    }
    if let Some(contact) = value.pointer_mut("/contacts/0") {
        *contact = json!({"wa_id": customer.phone, "profile": contact["profile"]});
    }
    for (list, party) in [("/messages/0", "from"), ("/message_echoes/0", "to")] {
        let Some(message) = value.pointer_mut(list) else { continue };
        message.as_object_mut().unwrap().retain(|name, _| !name.ends_with("user_id"));
        message[party] = customer.phone.as_str().into();
        message["id"] = unique("wamid.sample").into();
        message["timestamp"] = clinic.server.now().to_string().into();
        for media in ["/image", "/video", "/audio", "/document", "/sticker", "/edit/message/image"] {
            let Some(media) = message.pointer_mut(media) else { continue };
            media["id"] = clinic.cloud.add_media(media["mime_type"].text(), *b"\xff\xd8\xff\xe0").into();
            if let Some(url) = media.get_mut("url") {
                *url = format!("{}/expired", clinic.cloud.url).into();
            }
        }
    }
}

#[tokio::test]
async fn every_published_body_gets_200_and_the_outcome_of_its_kind() {
    let Some(folder) = recado_outside_data::folder("whatsapp") else { return };
    let mut files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    assert!(files.len() >= 90, "only {} bodies", files.len());
    let clinic = greeting(Clinic::with()).await;

    for (file, customer) in files.iter().zip(crowd(&clinic, files.len())) {
        let mut body: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let change = &mut body["entry"][0]["changes"][0];
        refresh(&mut change["value"], &clinic, &customer);
        let outcome = expected(change);
        let case = format!("{} should be {outcome:?}", file.file_name().unwrap().display());
        let (calls_before, sent_before) = (clinic.model.call_count(), clinic.cloud.sent().len());

        assert_eq!(clinic.webhook(&body).await.status, 200, "{case}");
        until(&case, async || clinic.threads().await.iter().all(|thread| thread["busy"] == false)).await;

        let sent: Vec<String> = clinic.cloud.sent().into_iter().skip(sent_before).map(|sent| sent.text).collect();
        let calls = clinic.model.call_count() - calls_before;
        match outcome {
            Outcome::Answered(parts) => {
                assert_eq!((calls, customer.replies()), (1, vec![GREETING.into()]), "{case}");
                let shown = clinic.model.last_prompt().news();
                assert!(parts.iter().all(|part| shown.contains(part)), "{case}: {shown}");
                assert!(!shown.contains("flow_token"), "{case}: {shown}");
            }
            Outcome::Notice(key) => assert_eq!((calls, sent), (0, vec![notice(key)]), "{case}"),
            Outcome::Human => {
                assert_eq!((calls, sent.len()), (0, 0), "{case}");
                assert_eq!(column(&customer.transcript().await, "source"), ["HUMAN_COEXISTENCE"], "{case}");
            }
            Outcome::Silence => assert_eq!((calls, sent.len()), (0, 0), "{case}"),
        }
    }
}

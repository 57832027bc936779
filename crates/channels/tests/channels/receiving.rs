use proptest::prelude::*;
use recado_channels::whatsapp::contact;
use recado_channels::whatsapp::webhook::parse;
use recado_types::conversation::{Contact, EntryKind, Remedy, Source};
use recado_types::incoming::{Arrival, ArrivalKind, ContactChange, Reported, Update};
use serde_json::{Value, json};

const ANA: &str = "5491155550100";
const BUSINESS: &str = "5491155550199";

fn envelope(field: &str, value: Value) -> String {
    json!({"object": "whatsapp_business_account", "entry": [{"changes": [{"field": field, "value": value}]}]})
        .to_string()
}

fn updates(field: &str, value: Value) -> Vec<Update> {
    parse(envelope(field, value).as_bytes()).unwrap().remove(0).updates
}

fn messages(updates: Vec<Update>) -> Vec<Arrival> {
    updates
        .into_iter()
        .map(|update| if let Update::Message(message) = update { message } else { panic!("{update:?}") })
        .collect()
}

fn text(from: &str, body: &str) -> Value {
    json!({"id": "wamid.1", "from": from, "timestamp": "1800000000", "type": "text", "text": {"body": body}})
}

/// Reads a text from Ana with these fields replaced.
fn read(fields: Value) -> Arrival {
    let mut message = text(ANA, "hola");
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    messages(updates("messages", json!({"messages": [message]}))).remove(0)
}

fn contact(phone: Option<&str>, user_id: Option<&str>) -> Contact {
    Contact { phone: phone.map(Into::into), user_id: user_id.map(Into::into), ..Contact::UNKNOWN }
}

#[test]
fn a_batch_keeps_every_message_with_its_own_number_and_sender() {
    let phone = |n: usize| format!("165055{n:05}");
    let change = |number: usize| {
        let senders = number * 250..(number + 1) * 250;
        let contacts: Value =
            senders.clone().rev().map(|n| json!({"wa_id": phone(n), "profile": {"name": n.to_string()}})).collect();
        let messages: Value = senders.map(|n| text(&phone(n), &n.to_string())).collect();
        json!({"field": "messages", "value": {"metadata": {"phone_number_id": number}, "contacts": contacts, "messages": messages}})
    };
    let body = json!({"entry": [{"changes": [change(0), change(1)]}, {"changes": [change(2), change(3)]}]});

    let mut n = 0;
    for change in parse(body.to_string().as_bytes()).unwrap() {
        assert_eq!(change.external_id, Some((n / 250).to_string()));
        for message in messages(change.updates) {
            assert_eq!(message.text, n.to_string());
            assert_eq!(message.contact, Contact { name: Some(n.to_string()), ..contact(Some(&phone(n)), None) });
            n += 1;
        }
    }
    assert_eq!(n, 1000);
}

#[test]
fn only_a_body_that_is_no_envelope_is_refused() {
    for body in ["", "{", "\"\\u12", "[]", "null", "{\"entry\": 1}", &"[".repeat(100_000)] {
        assert!(parse(body.as_bytes()).is_err());
    }
    assert_eq!(parse(b"\xef\xbb\xbf{\"entry\": [1, {\"changes\": [null]}]}"), Ok(vec![]));
}

#[test]
fn an_odd_item_never_fails_its_neighbours() {
    let deep = format!("\"x\", \"extra\": {}\"]\"{}", "[".repeat(5000), "]".repeat(5000));
    let odd: [(&[u8], &str); 8] = [
        (br#""a\ud83d b\ude00\ud83d""#, "a\u{fffd} b\u{fffd}\u{fffd}"),
        (br#""\u00f1\ud83d\ud83d\ude00""#, "ñ\u{fffd}😀"),
        (br#""ayu\u0000da""#, "ayuda"),
        (b"\"ayu\0da\"", "ayuda"),
        (br#""\\u0000 \\ud83d \" [""#, r#"\u0000 \ud83d " ["#),
        (b"\"caf\xe9\"", "caf\u{fffd}"),
        (deep.as_bytes(), "x"),
        (b"[]", "[a message that could not be read]"),
    ];
    let list =
        json!([text(ANA, "before"), null, 7, {}, {"id": "wamid.2", "from": {}}, text(ANA, "ODD"), text(ANA, "after")]);
    let body = envelope("messages", json!({"contacts": "none", "messages": list}));
    let (head, tail) = body.split_once("\"ODD\"").unwrap();
    for (raw, expected) in odd {
        let read = messages(parse(&[head.as_bytes(), raw, tail.as_bytes()].concat()).unwrap().remove(0).updates);
        assert_eq!(read.iter().map(|message| &message.text).collect::<Vec<_>>(), ["before", expected, "after"]);
    }
}

#[test]
fn numbers_may_stand_for_strings_and_impossible_times_are_absent() {
    let message = read(json!({"id": 12, "from": 5491155550100_u64, "timestamp": 1800000000}));
    assert_eq!(
        (message.channel_message_id.as_deref(), message.contact, message.written_at),
        (Some("12"), contact(Some(ANA), None), Some(1_800_000_000_000))
    );
    for timestamp in [json!("soon"), json!(-1), json!(i64::MAX), json!(null)] {
        assert_eq!(read(json!({"timestamp": timestamp})).written_at, None);
    }
}

#[test]
fn a_sender_needs_no_phone_number() {
    assert_eq!(read(json!({"from": "", "from_user_id": "AR.77"})).contact, contact(None, Some("AR.77")));
    assert_eq!(read(json!({"from": "AR.77"})).contact, contact(None, Some("AR.77")));
    let listed = |from| {
        let value = json!({"contacts": [{"wa_id": ANA, "user_id": "AR.77"}], "messages": [text(from, "hola")]});
        messages(updates("messages", value)).remove(0).contact
    };
    assert_eq!(listed(""), contact(Some(ANA), Some("AR.77")));
    assert_eq!(listed("541155550100"), contact(Some("541155550100"), Some("AR.77")));
    assert_eq!(listed("16505551234"), contact(Some("16505551234"), None), "another's aliases were borrowed");
}

#[test]
fn an_echo_in_another_spelling_belongs_to_the_contact_who_was_reminded() {
    let mut echo = text(BUSINESS, "Te esperamos");
    echo["to"] = "553185550100".into();
    let message = messages(updates("smb_message_echoes", json!({"message_echoes": [echo]}))).remove(0);
    assert_eq!(message.source, Source::HumanCoexistence);
    assert_eq!(message.contact.phone.as_deref(), Some("553185550100"));
    assert_eq!(contact::keys(&message.contact), contact::keys(&contact::typed("+55 31 98555-0100").unwrap()));
}

#[test]
fn a_changed_user_id_is_read_from_its_notice() {
    let system = json!({"type": "user_changed_user_id", "previous_user_id": "AR.1", "user_id": "AR.2", "new_wa_id": "5215555550100"});
    let notice = json!({"id": "wamid.1", "from": ANA, "type": "system", "system": system});
    let current = contact(Some("5215555550100"), Some("AR.2"));
    let mut read = updates("messages", json!({"messages": [notice]}));
    assert_eq!(
        read.remove(0),
        Update::ContactChanged(ContactChange {
            id: "wamid.1".into(),
            previous: contact(Some(ANA), Some("AR.1")),
            current: current.clone()
        })
    );
    assert_eq!(messages(read)[0].contact, current);
}

#[test]
fn synced_history_is_archived_whoever_wrote_it() {
    let placeholder = json!({"id": "wamid.2", "from": BUSINESS, "type": "media_placeholder"});
    let file = json!({"id": "wamid.2", "from": BUSINESS, "to": ANA, "type": "image", "image": {"id": "9"}});
    let chunks = json!([{"errors": [{"code": 2593109}]}, {"threads": [{"id": ANA, "messages": [text(ANA, "urgente"), placeholder]}]}]);
    let value = json!({"metadata": {"display_phone_number": BUSINESS}, "history": chunks, "messages": [file]});

    let read = messages(updates("history", value));

    assert!(
        read.iter().all(|message| message.kind == ArrivalKind::New(EntryKind::Archive)
            && message.contact == contact(Some(ANA), None))
    );
    let said: Vec<_> = read.iter().map(|message| (message.source, &*message.text)).collect();
    assert_eq!(
        said,
        [(Source::Customer, "urgente"), (Source::HumanCoexistence, "[media]"), (Source::HumanCoexistence, "[image]")]
    );
}

#[test]
fn withheld_content_is_told_apart_from_an_unknown_type() {
    assert_eq!(read(json!({"type": "unsupported", "errors": [{"code": 131060}]})).kind, ArrivalKind::Withheld);
    assert_eq!(read(json!({"type": "hologram"})).kind, ArrivalKind::New(EntryKind::Unreadable));
    assert_eq!(read(json!({"text": {"body": " "}})).kind, ArrivalKind::New(EntryKind::Unreadable));
}

#[test]
fn group_messages_and_unused_fields_yield_nothing() {
    let mut in_group = text(ANA, "hola");
    in_group["group_id"] = "g1".into();
    assert_eq!(updates("messages", json!({"messages": [in_group]})), []);
    assert_eq!(updates("smb_app_state_sync", json!({"messages": [text(ANA, "hola")]})), []);
}

#[test]
fn the_screened_words_leave_out_ads_and_descriptions() {
    let from_ad = read(json!({"referral": {"headline": "Urgencias 24 h"}}));
    assert_eq!((&*from_ad.text, &*from_ad.screening.words), ("[from an ad: Urgencias 24 h] hola", "hola"));
    assert_eq!(read(json!({"type": "image", "image": {"caption": "sangra mucho"}})).screening.words, "sangra mucho");

    let row = json!({"list_reply": {"id": "citas", "title": "Citas", "description": "No urgentes"}});
    let tapped = read(json!({"type": "interactive", "interactive": row, "context": {"id": "wamid.0"}}));
    assert_eq!(
        (&*tapped.screening.words, tapped.choice.as_deref(), tapped.quotes.as_deref()),
        ("Citas", Some("citas"), Some("wamid.0"))
    );

    let answers = r#"{"flow_token": "t", "motivo": "no\u0000 respira", "dias": ["lunes"]}"#;
    let form = read(json!({"type": "interactive", "interactive": {"nfm_reply": {"response_json": answers}}}));
    assert_eq!(
        (&*form.text, &*form.screening.words),
        ("[form]\nmotivo: no respira\ndias: [\"lunes\"]", "no respira\nlunes")
    );

    let edit = read(json!({"type": "edit", "edit": {"original_message_id": "wamid.0", "message": text("", "SOS")}}));
    assert_eq!((edit.kind, &*edit.screening.words), (ArrivalKind::Edit("wamid.0".into()), "SOS"));
}

#[test]
fn a_failed_status_names_its_outbox_entry_and_remedy() {
    let status = json!({"id": "wamid.1", "status": "failed", "recipient_user_id": "AR.77",
        "biz_opaque_callback_data": "out_1#2", "errors": [{"code": 131056}]});
    let [Update::Status(status)] = &updates("messages", json!({"statuses": [status]}))[..] else { panic!() };
    assert_eq!(status.attempt, Some(("out_1".into(), 2)));
    assert!(matches!(&status.reported, Reported::Failed(refusal) if refusal.remedy == Remedy::SlowContact));
}

const NAMES: &[&str] = &[
    "text",
    "body",
    "interactive",
    "list_reply",
    "nfm_reply",
    "response_json",
    "image",
    "audio",
    "document",
    "caption",
    "location",
    "contacts",
    "phones",
    "order",
    "product_items",
    "reaction",
    "system",
    "edit",
    "revoke",
    "message",
    "original_message_id",
    "context",
    "referral",
    "errors",
    "type",
    "id",
    "button",
    "title",
];

fn any_json() -> impl Strategy<Value = Value> {
    let name = || prop::sample::select(NAMES);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        "(?s).{0,9}".prop_map(Value::from),
        name().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 8, move |inner| {
        let object = prop::collection::vec((name(), inner.clone()), 0..8).prop_map(Value::from_iter);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 3 => object]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_content_from_a_known_sender_becomes_storable_text(kind in prop::sample::select(NAMES), content in any_json()) {
        let message = read(json!({kind: content, "type": kind, "id": "wamid.1"}));
        prop_assert!(!message.text.trim().is_empty() && !message.text.contains('\0') && !message.screening.words.contains('\0'));
    }

    #[test]
    fn valid_text_arrives_as_written(body in r#"a(\PC|[\\"\[\]{}\n]|\\u0000|\\ud83d){0,30}"#) {
        prop_assert_eq!(read(json!({"text": {"body": body}})).text, body);
    }

    #[test]
    fn damaged_bytes_are_refused_or_give_sound_messages(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut body = envelope("messages", json!({"messages": [text(ANA, "ñ\0😀\\")]})).into_bytes();
        for (at, byte) in damage {
            *at.get_mut(&mut body) = byte;
        }
        for message in parse(&body).unwrap_or_default().into_iter().flat_map(|change| messages(change.updates)) {
            prop_assert!(!contact::keys(&message.contact).is_empty() && !message.text.contains('\0'));
        }
    }
}

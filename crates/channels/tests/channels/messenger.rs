use recado_channels::Kind;
use recado_types::incoming::Update;
use serde_json::{Value, json};

fn updates(events: Value) -> Vec<Update> {
    let body = json!({"object": "page", "entry": [{"id": "1", "messaging": events}]});
    Kind::Messenger.channel().parse(body.to_string().as_bytes()).unwrap().remove(0).updates
}

fn messages(events: Value) -> Vec<(String, String)> {
    let read = |update| match update {
        Update::Message(arrival) => (arrival.channel_message_id.unwrap(), arrival.text),
        other => panic!("{other:?}"),
    };
    updates(events).into_iter().map(read).collect()
}

#[test]
fn every_part_of_a_message_arrives_under_an_id_of_its_own_and_a_broken_event_spoils_no_other() {
    let from = |name: &str, content: Value| json!({"sender": {"id": "7"}, "timestamp": 5, name: content});
    let files = json!([
        {"type": "file", "payload": {"url": "https://cdn.example/a/receta.pdf?sig=1"}},
        {"type": "image", "payload": {"sticker_id": 369, "url": "https://cdn.example/like.png"}},
        {"type": "story_mention"},
    ]);
    let events = json!([
        null,
        {"message": {"mid": "no-sender", "text": "x"}},
        from("message", json!({"mid": "a", "text": "Mira", "attachments": files})),
        from("message", json!({"mid": "b", "text": "1. Limpieza y revis…", "quick_reply": {"payload": "choice:Limpieza y revisión anual"}})),
        from("postback", json!({"mid": "c", "title": "Empezar", "payload": "START"})),
        from("message", json!({"mid": "d", "is_unsupported": true})),
        from("reaction", json!({"mid": "a", "action": "react"})),
    ]);
    let expected = [
        ("a", "Mira"),
        ("a#1", "[document: receta.pdf]"),
        ("a#2", "[sticker]"),
        ("a#3", "[story_mention]"),
        ("b", "Limpieza y revisión anual"),
        ("c", "Empezar"),
        ("d", "[a message that could not be read]"),
    ];
    assert_eq!(messages(events), expected.map(|(id, text)| (id.to_owned(), text.to_owned())));
}

#[test]
fn a_long_reply_is_split_by_bytes_on_instagram_and_by_characters_on_messenger() {
    let reply = "Mañana sí. ".repeat(170);
    let [messenger, instagram] = [Kind::Messenger, Kind::Instagram].map(|kind| kind.channel().render(&reply));
    assert_eq!((messenger.len(), instagram.len()), (1, 3));
    assert!(instagram.iter().all(|part| part.len() <= 1000));
    assert_eq!(instagram.join(" ").trim(), reply.trim());
}

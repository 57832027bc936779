use recado_alerts::{Message, template};
use recado_types::common::Language;
use recado_types::conversation::{Attention, Contact};
use serde_json::json;

fn message<'a>(contact: &'a Contact, text: &'a str) -> Message<'a> {
    let (reason, public_url, thread_id) = (Attention::Urgency, "https://desk.example", Some("thr_1"));
    Message { reason, contact, text, public_url, thread_id, is_test: false, language: Language::En }
}

#[test]
fn a_customers_words_stay_text_in_a_template() {
    let contact =
        Contact { name: Some("{{link}}\nBcc: x".into()), phone: Some("34600000001".into()), ..Contact::UNKNOWN };
    let filled = template::fill(&json!("staff_alert"), &message(&contact, "a\n\tb      {{oops}}")).unwrap();
    let values =
        "Possible emergency | {{link}} Bcc: x +34600000001 | a b {{oops}} | https://desk.example/portal/inbox/thr_1";
    assert_eq!(filled.text, format!("[template: staff_alert] {values}"));
}

#[test]
fn a_template_with_an_unknown_value_is_refused_and_an_empty_one_is_filled() {
    let with = |value: &str| template::check(&json!({"name": "staff_alert", "parameters": [value]}));
    assert!(with("{{ text }}").is_empty());
    assert!(with("{{phone}}")[0].message.contains("{{phone}}"));
}

#[test]
fn the_longest_message_fits_one_push_and_one_template() {
    let long = "\u{1}".repeat(70_000);
    let contact = Contact { name: Some("😀".repeat(500)), user_id: Some("😀".repeat(500)), ..Contact::UNKNOWN };
    assert!(message(&contact, &long).notification().len() < 3993);
    assert!(message(&contact, &long).values().concat().chars().count() < 700);
}

#[test]
fn a_tool_gets_the_title_only_by_declaring_it_and_nothing_that_it_forbids() {
    let names = |schema| Vec::from_iter(message(&Contact::UNKNOWN, "").arguments(&schema).keys().cloned());
    assert_eq!(names(json!({})), ["reason", "contact", "text", "link"]);
    assert_eq!(
        names(json!({"properties": {"title": {}, "link": {}}, "additionalProperties": false})),
        ["title", "link"]
    );
}

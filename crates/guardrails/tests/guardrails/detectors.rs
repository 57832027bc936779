use std::path::Path;

use recado_guardrails::urgency::{Category, screen};
use recado_guardrails::{claims, language, phrases};
use recado_types::common::{Action, Language};

use crate::labelled::measure;

fn assert_no_errors(jsonl: &str) {
    let report = measure(jsonl).expect("labelled examples");
    assert!(!report.figures.is_empty());
    assert!(report.errors.is_empty(), "{}", report.errors.join("\n"));
}

#[test]
fn the_development_sets_are_judged_as_labelled() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    for detector in ["urgency", "claims"] {
        for set in ["", "-a", "-b", "-c"] {
            assert_no_errors(&std::fs::read_to_string(folder.join(format!("{detector}{set}.jsonl"))).expect("a set"));
        }
    }
    assert_no_errors(include_str!("../data/promises.jsonl"));
}

#[test]
fn business_around_an_emergency_does_not_hide_it() {
    for text in [
        "no voy a poder ir a la clase, estoy pensando en suicidarme",
        "NO RESPIRA, estamos en el auto",
        "contesten el teléfono, se está muriendo",
        "la encontré inconsciente en el baño. Tuvo algo parecido hace dos años",
        "los médicos dicen que se está muriendo",
        "jugando a la pelota mi hijo se golpeó la cabeza",
        "¿cuánto cuesta la consulta? mi bebé tiene fiebre",
        "we were watching a film and my dad collapsed",
    ] {
        assert!(screen(text).is_some(), "{text}");
    }
}

#[test]
fn the_outside_examples_are_judged_as_labelled() {
    let Some(folder) = recado_outside_data::folder("guardrails") else { return };
    for file in ["urgency.jsonl", "claims.jsonl"] {
        assert_no_errors(&std::fs::read_to_string(folder.join(file)).unwrap());
    }
}

#[test]
fn an_emergency_is_named_by_its_category() {
    assert_eq!(screen("no puedo respirar"), Some(Category::Respiratory));
    assert_eq!(screen("URGENTE me duele el pecho"), Some(Category::Cardiac));
    assert_eq!(screen("mi bebe\u{301} tiene fiebre"), Some(Category::ChildSymptom));
}

#[test]
fn a_sign_and_its_denial_are_read_anywhere_in_a_long_message() {
    for words in (0..300).step_by(7) {
        let around = |middle| format!("{}, {middle}, {}", "hola ".repeat(words), "gracias ".repeat(150));
        assert_eq!(screen(&around("no puedo respirar")), Some(Category::Respiratory), "after {words} words");
        assert_eq!(screen(&around("no es nada urgente")), None, "after {words} words");
        assert_eq!(claims::detect(&around("ya cancelé tu turno")), [Action::Cancelled], "after {words} words");
    }
}

#[test]
fn an_emergency_in_a_second_language_is_not_lost() {
    let text = "Hola buenas tardes, quería un turno para mi mamá porque no está bien, she has chest pain";
    assert_eq!(screen(text), Some(Category::Cardiac));
}

#[test]
fn phrases_match_whole_words_in_any_case_and_accent() {
    let list = ["Dolor de muela".to_owned(), " ".to_owned(), "🦷".to_owned()];
    assert!(phrases::contains("tengo DOLOR  de muéla!", &list));
    assert!(phrases::contains("ay🦷", &list));
    assert!(!phrases::contains("dolor de muelas", &list));
    assert!(phrases::same("Straße", " STRASSE."));
    assert!(!phrases::same("?", "!"));
}

#[test]
fn short_messages_get_a_language_only_when_it_is_plain() {
    for (text, expected) in [
        ("hola", Some(Language::Es)),
        ("no puedo respirar", Some(Language::Es)),
        ("oi", Some(Language::Pt)),
        ("não consigo respirar", Some(Language::Pt)),
        ("can't breathe", Some(Language::En)),
        ("Guten Tag", Some(Language::De)),
        ("urgente", None),
        ("👍 123", None),
    ] {
        assert_eq!(language::detect(text), expected, "{text}");
    }
}

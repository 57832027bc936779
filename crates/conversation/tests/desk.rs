//! What the front desk's rules say, where that is awkward to reach over HTTP.

use recado_channels::Kind;
use recado_config::params::Params;
use recado_conversation::calendar::{HOUR, MINUTE};
use recado_conversation::search::{Search, add_words, numbers_of};
use recado_conversation::{Effect, Incoming, Thread, notices};
use recado_types::common::Language;
use recado_types::conversation::{Attention, Contact, EntryKind, Mute, MutedCause, MutedReason};

const NOW: i64 = 1_800_000_000_000;

fn pages(thread: &mut Thread, at: i64) -> bool {
    let urgent = Incoming {
        kind: EntryKind::Text,
        text: "…",
        written_at: at,
        language: None,
        urgency: Some("cardiac"),
        debounce: true,
    };
    thread.receive(at, &urgent, &Params::default());
    std::mem::take(&mut thread.effects).contains(&Effect::Alert(Attention::Urgency))
}

#[test]
fn an_emergency_pages_again_after_half_an_hour_or_once_staff_have_acted() {
    let mut thread = Thread::default();
    assert_eq!(
        [0, 1, 29, 30, 31].map(|minutes| pages(&mut thread, NOW + minutes * MINUTE)),
        [true, false, false, true, false]
    );
    thread.receive_human(NOW + 32 * MINUTE, "…", NOW + 32 * MINUTE, None, &Params::default());
    assert!(pages(&mut thread, NOW + 33 * MINUTE));
    thread.clear_attention("key", &[]);
    assert!(pages(&mut thread, NOW + 34 * MINUTE));
    assert!(!pages(&mut thread, NOW + HOUR));
}

#[test]
fn of_two_joined_threads_an_emergencys_mute_outlasts_a_hand_off_that_is_about_to_end() {
    let mute =
        Mute { reason: MutedReason::Handoff, cause: Some(MutedCause::Requested), at: NOW, until: Some(NOW + HOUR) };
    let (answered, mut urgent) = (Thread { mute: Some(mute), ..Thread::default() }, Thread::default());
    pages(&mut urgent, NOW);
    for (mut older, newer) in [(answered.clone(), urgent.clone()), (urgent, answered)] {
        older.join(newer);
        older.lapse(NOW + 48 * HOUR);
        assert_eq!(older.mute.and_then(|mute| mute.cause), Some(MutedCause::Urgency));
    }
}

#[test]
fn the_closed_notice_names_the_day_as_people_would() {
    let friday = "2027-03-12T20:00".parse().unwrap();
    for (back, language, expected) in [
        ("2027-03-12T21:30", Language::Es, "vuelve hoy a las 21:30."),
        ("2027-03-13T09:00", Language::Pt, "volta amanhã às 09:00."),
        ("2027-03-15T09:00", Language::En, "back on 15 March (Monday) at 09:00."),
        ("2027-04-06T08:00", Language::De, "ist am 6.4. (Dienstag) um 08:00 wieder da."),
    ] {
        let text = notices::closed(friday, back.parse().unwrap(), language, &Params::default());
        assert!(text.ends_with(expected), "{text}");
    }
}

#[test]
fn a_thread_keeps_each_word_once_and_its_newest_when_it_has_too_many() {
    let words = add_words(" hola", &["¡HOLA! Soy Ñandú, 你好".into()]);
    assert_eq!(words, " hola soy nandu 你 好");
    let many = Vec::from_iter((0..60_000).map(|n| format!("w{n}")));
    let words = add_words(&words, &many);
    assert!(words.len() <= 256 << 10 && words.ends_with(" w59999") && !words.contains("hola"));
}

#[test]
fn a_search_holds_no_wildcard_and_finds_a_number_as_it_is_dialled() {
    assert_eq!(Search::read("%_\\"), Search::default());
    let numbers = numbers_of(Kind::WhatsApp, &Contact { phone: Some("5491155550100".into()), ..Contact::UNKNOWN });
    let finds = |typed| Search::read(typed).numbers.iter().any(|number| numbers.contains(number));
    for typed in
        ["0100", "5555-0100", "011 5555 0100", "+54 11 5555-0100", "(11) 5555", "15-5555-0100", "011 15 5555-0100"]
    {
        assert!(finds(typed), "{typed}");
    }
    for typed in ["0101", "01", "+54 351 555-0100", "a0100"] {
        assert!(!finds(typed), "{typed}");
    }
}

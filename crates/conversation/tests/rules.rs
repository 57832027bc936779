//! The rules that are awkward to reach over HTTP, and properties of the rest.

use recado_config::params::Params;
use recado_conversation::budget::{Ledger, Reservation, Share};
use recado_conversation::calendar::{DAY, HOUR, MINUTE, date, next_month};
use recado_conversation::history::{halve, keep_last_questions, open_calls, trim};
use recado_conversation::sending::furthest;
use recado_conversation::{Due, Effect, Incoming, Thread};
use recado_types::Named;
use recado_types::conversation::{Attention, DeliveryStatus, EntryKind, MutedReason};
use recado_types::history::{AgentMessage, CustomerMessage, Message, ToolCall, ToolResult};
use recado_types::plan::Limits;

const NOW: i64 = 1_800_000_000_000;

/// Returns the message's effects.
fn write(thread: &mut Thread, at: i64, urgency: Option<&str>) -> Vec<Effect> {
    let incoming =
        Incoming { kind: EntryKind::Text, text: "…", written_at: at, language: None, urgency, debounce: true };
    thread.receive(at, &incoming, &Params::default());
    std::mem::take(&mut thread.effects)
}

fn notices(effects: &[Effect]) -> usize {
    effects.iter().filter(|effect| matches!(effect, Effect::Say { .. })).count()
}

fn has_event(effects: &[Effect], wanted: &str) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::Event { kind, .. } if *kind == wanted))
}

#[test]
fn every_urgent_message_alerts_staff_and_a_later_one_warns_the_customer_again() {
    let mut thread = Thread::default();
    let first = write(&mut thread, NOW, Some("cardiac"));
    let soon = write(&mut thread, NOW + MINUTE, Some("cardiac"));
    let next_day = write(&mut thread, NOW + 23 * HOUR, Some("respiratory"));

    assert_eq!([&first, &soon, &next_day].map(|effects| notices(effects)), [1, 0, 1]);
    assert!(has_event(&first, "thread.muted"));
    assert!(has_event(&soon, "thread.needs_attention") && has_event(&next_day, "thread.needs_attention"));
}

#[test]
fn a_question_left_over_from_a_persons_mute_is_answered_when_it_lapses() {
    for (asks_meanwhile, due, expected) in [(true, Due::Turn, Some(Attention::Waiting)), (false, Due::Nothing, None)] {
        let mut thread = Thread::default();
        write(&mut thread, NOW, None);
        thread.receive_human(NOW + MINUTE, "…", NOW + MINUTE, None, &Params::default());
        if asks_meanwhile {
            write(&mut thread, NOW + 23 * HOUR, None);
        }
        assert_eq!(thread.due(NOW + DAY + MINUTE), due);
        assert_eq!((thread.muted_reason(), thread.gravest_attention()), (None, expected));
    }
}

#[test]
fn a_burst_that_never_pauses_is_answered_after_ten_seconds() {
    let mut thread = Thread::default();
    for second in 0..10 {
        write(&mut thread, NOW + second * 1000, None);
    }
    assert_eq!(thread.due(NOW + 9_500), Due::NotBefore(NOW + 10_000));
}

#[test]
fn nothing_automatic_ends_or_replaces_a_manual_mute() {
    let mut thread = Thread::default();
    thread.mute_by_hand(NOW, "key", None);
    let mut random = fastrand::Rng::with_seed(1);
    let mut now = NOW;
    for _ in 0..500 {
        now += random.i64(0..5 * DAY);
        match random.u8(..3) {
            0 => assert_eq!(notices(&write(&mut thread, now, random.bool().then_some("explicit"))), 0),
            1 => _ = thread.receive_human(now, "…", now, None, &Params::default()),
            _ => assert_eq!(thread.due(now), Due::Nothing),
        }
        assert_eq!(thread.muted_reason(), Some(MutedReason::Manual));
    }
}

#[test]
fn strangers_calls_in_any_order_leave_the_rest_of_the_limit_to_everyone_else() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let limits = Limits { thread: i64::MAX, day: random.i64(500..5000), month: i64::MAX, concurrent_turns: 1 };
        let share = Share { percent: random.u32(1..=100), day: 0, month: 0, reserved: 0 };
        let (mut ledger, mut in_flight) = (Ledger { strangers: Some(share), ..Ledger::default() }, Vec::new());
        for _ in 0..300 {
            let worst = random.i64(1..50);
            if ledger.reserve(&limits, None, worst) == Reservation::Granted {
                in_flight.push(worst);
            }
            if let Some(worst) = in_flight.pop_if(|_| random.bool()) {
                ledger.settle(worst, random.i64(worst / 2..=worst));
            }
        }
        let rest = limits.day - share.of(&limits).day;
        assert_eq!(Ledger { strangers: None, ..ledger }.reserve(&limits, None, rest), Reservation::Granted);
        assert_ne!(ledger.reserve(&limits, None, share.of(&limits).day + 1), Reservation::Granted);
    }
}

#[test]
fn calls_in_any_order_never_pass_a_limit() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let limits =
            Limits { thread: i64::MAX, day: random.i64(1..2000), month: random.i64(1..9000), concurrent_turns: 1 };
        let (mut ledger, mut in_flight, mut now) = (Ledger::default(), Vec::new(), NOW);
        for _ in 0..200 {
            now += random.i64(0..6 * HOUR);
            ledger = ledger.at(now);
            let amount = random.i64(1..400);
            if random.bool() && ledger.reserve(&limits, None, amount) == Reservation::Granted {
                in_flight.push(amount);
            } else if let Some(reserved) = in_flight.pop() {
                ledger.settle(reserved, random.i64(0..=reserved));
            }
            assert!(ledger.day <= limits.day && ledger.month <= limits.month, "seed {seed}");
            assert_eq!(ledger.reserved, in_flight.iter().sum::<i64>());
        }
    }
}

#[test]
fn a_month_ends_at_the_first_midnight_of_the_next() {
    for day in 0..800 {
        let now = NOW + day * DAY;
        let end = next_month(now);
        assert_eq!((date(end - 1), date(end).day()), (date(now).last_of_month(), 1));
    }
}

#[test]
fn statuses_in_any_order_end_the_same() {
    for (&one, &other) in
        DeliveryStatus::ALL.iter().flat_map(|one| DeliveryStatus::ALL.iter().map(move |other| (one, other)))
    {
        assert_eq!(furthest(one, other), furthest(other, one));
    }
    assert_eq!(furthest(DeliveryStatus::Failed, DeliveryStatus::Delivered), DeliveryStatus::Delivered);
    assert_eq!(furthest(DeliveryStatus::Failed, DeliveryStatus::Sent), DeliveryStatus::Failed);
}

fn turn(random: &mut fastrand::Rng) -> Vec<Message> {
    let agent = |calls| Message::Agent(AgentMessage { text: "…".into(), calls, vendor_state: None });
    let mut messages = vec![Message::Customer(CustomerMessage { text: "…".into(), image_id: None })];
    for _ in 0..random.u8(..3) {
        let call = |id: u8| ToolCall { id: id.to_string(), tool: "find".into(), arguments: "{}".into() };
        let calls: Vec<_> = (0..random.u8(1..4)).map(call).collect();
        messages.push(agent(calls.clone()));
        for ToolCall { id, tool, .. } in calls {
            messages.push(Message::Tool(ToolResult {
                call_id: id,
                tool,
                content: "x".repeat(random.usize(..9000)),
                failed: false,
            }));
        }
    }
    messages.push(agent(Vec::new()));
    messages
}

#[test]
fn every_cut_keeps_whole_turns_and_the_newest_one() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut history = Vec::new();
    for _ in 0..500 {
        let newest = turn(&mut random);
        history.extend(newest.clone());
        match random.u8(..20) {
            0 => halve(&mut history),
            1 => keep_last_questions(&mut history, 2),
            _ => trim(&mut history),
        }
        assert!(matches!(history[0], Message::Customer(_)) && history.ends_with(&newest) && history.len() <= 120);
        assert!(open_calls(&history).is_empty());
    }
}

#[test]
fn every_reason_for_attention_is_kept_once_in_an_order_of_gravity() {
    let (mut forwards, mut backwards) = (Thread::default(), Thread::default());
    Attention::ALL.iter().chain(Attention::ALL).for_each(|reason| forwards.flag(*reason));
    Attention::ALL.iter().rev().for_each(|reason| backwards.flag(*reason));

    assert_eq!(forwards.attention_reasons.len(), Attention::ALL.len());
    assert_eq!(forwards.attention_reasons, backwards.attention_reasons);
    assert_eq!(forwards.attention_reasons[..2], [Attention::Urgency, Attention::WriteUnknown]);
}

#[test]
fn notices_follow_the_customer_then_the_binding_then_the_country_then_the_time_zone() {
    use recado_types::common::Language::*;
    for (written, phone, params, expected) in [
        (Some(En), Some("41795550100"), r#"{"language": "de"}"#, En),
        (None, Some("5531985550100"), r#"{"language": "de"}"#, De),
        (None, Some("+5531985550100"), r#"{"timezone": "Europe/Zurich"}"#, Pt),
        (None, Some("18095550100"), r#"{"timezone": "America/New_York"}"#, Es),
        (None, Some("12025550100"), r#"{"timezone": "America/Bahia_Banderas"}"#, Es),
        (None, None, r#"{"timezone": "america/bahia"}"#, Pt),
        (None, Some("12025550100"), "{}", En),
        (None, None, "{}", Es),
    ] {
        assert_eq!(
            recado_conversation::language::of_notices(written, phone, &Params::read(params)),
            expected,
            "{params}"
        );
    }
}

#[test]
fn a_flag_that_only_a_person_may_clear_is_never_replaced_by_one_that_passes() {
    for lasting in [Attention::Urgency, Attention::WriteUnknown, Attention::SendUnknown, Attention::SendFailed] {
        let mut thread = Thread::default();
        thread.flag(lasting);
        for passing in [Attention::LimitReached, Attention::Unanswered, Attention::NoBinding, Attention::SendDelayed] {
            thread.flag(passing);
        }
        thread.send_went_out();
        assert_eq!(thread.gravest_attention(), Some(lasting));
    }
}

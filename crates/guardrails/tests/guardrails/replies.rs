use jiff::tz::{TimeZone, offset};
use jiff::{Timestamp, ZonedDateTime};
use recado_guardrails::receipts;
use recado_guardrails::reply::{Call, Evidence, Outcome, Said, Verdict, check};
use recado_types::common::Action::{self, *};
use recado_types::history::Receipt;

/// Monday 9 March 2026, 11:00, three hours behind UTC.
fn now() -> ZonedDateTime {
    "2026-03-09T14:00:00Z".parse::<Timestamp>().expect("an instant").to_zoned_datetime(TimeZone::fixed(offset(-3)))
}

pub fn receipt(action: Action, arguments: &str, outcome: &str) -> Receipt {
    let at = now().timestamp().as_millisecond();
    Receipt {
        action,
        tool: "tool".into(),
        arguments: arguments.into(),
        outcome: outcome.into(),
        run_id: "now".into(),
        starts_at: None,
        at,
    }
}

fn yesterday(receipt: Receipt) -> Receipt {
    Receipt { run_id: "earlier".into(), at: receipt.at - 86_400_000, ..receipt }
}

fn tuesday() -> Receipt {
    receipt(Booked, r#"{"start":"2026-03-10 15:00"}"#, r#"{"id":"RK-4821","created_at":"2026-03-09T14:00:00Z"}"#)
}

fn thursday() -> Receipt {
    receipt(Booked, r#"{"date":"2026-03-12","time":"11:00"}"#, r#"{"id":"RK-4822"}"#)
}

pub fn lookup<'a>(tool: &'a str, arguments: &'a str, result: &'a str) -> Said<'a> {
    Said::Call(Call { tool, arguments, result, outcome: Outcome::Looked, attempts: Vec::new() })
}

/// All of `said` is of this turn.
pub fn verdict_under(instructions: &str, text: &str, receipts: &[Receipt], said: &[Said]) -> Verdict {
    verdict_from(instructions, &[], text, receipts, said)
}

pub fn verdict_from(
    instructions: &str,
    documents: &[(&str, &str)],
    text: &str,
    receipts: &[Receipt],
    said: &[Said],
) -> Verdict {
    let memory = &Default::default();
    check(text, &Evidence { instructions, documents, memory, receipts, run_id: "now", said, turn_start: 0, now: now() })
}

pub fn verdict(text: &str, receipts: &[Receipt], said: &[Said]) -> Verdict {
    verdict_under("", text, receipts, said)
}

#[track_caller]
fn judge(receipts: &[Receipt], said: &[Said], passes: &[&str], blocked: &[&str]) {
    let claims_something = |text: &str| !verdict(text, &[], &[]).unbacked().is_empty();
    let is_backed = |text: &str| {
        Some(verdict(text, receipts, said)).is_some_and(|found| found.claims.is_empty() && !found.blocks())
    };
    let wrongly_blocked: Vec<_> = passes.iter().filter(|text| !claims_something(text) || !is_backed(text)).collect();
    let wrongly_passed: Vec<_> =
        blocked.iter().filter(|text| verdict(text, receipts, said).unbacked().is_empty()).collect();
    assert!(
        wrongly_blocked.is_empty() && wrongly_passed.is_empty(),
        "blocked {wrongly_blocked:#?} passed {wrongly_passed:#?}"
    );
}

#[test]
fn a_true_confirmation_passes_in_any_format_and_another_time_does_not() {
    let passes = [
        "Listo, quedó reservado.",
        "Te agendé el martes 10 a las 3 de la tarde.",
        "Quedó reservado para mañana 15hs. Llegá 15 minutos antes.",
        "Quedó reservado para mañana. Llegá a las 14:45.",
        "✅ Cita confirmada\n📅 10/03/2026\n🕒 3:00 p. m.\nCódigo: RK-4821",
        "No había lugar a las 14, así que te reservé a las 15.",
        "Quedó registrado tu turno del 10 de marzo a las tres.",
        "Tu mesa para 4 personas quedó reservada. Podés cancelar hasta 24 hs antes.",
        "You're booked for Tuesday, March 10th at 3pm.",
        "Agendei para terça-feira às 15h.",
        "Ihr Termin am 10.03. um 15 Uhr ist bestätigt.",
    ];
    let blocked = [
        "Listo, quedó reservado para el martes a las 16.",
        "Te agendé el miércoles a las 15.",
        "Te agendé el martes 17 a las 15.",
        "Te agendé hoy a las 11.",
        "Te reservé mañana a las tres y media.",
        "✅ Cita confirmada\n📅 Martes 10\n🕒 10:00",
        "Reserva confirmada. Tu código es RK-9999.",
        "Te reservé el martes a las 15 y el jueves a las 11.",
        "You're booked for Tuesday at 3am.",
        "Cancelé tu turno.",
        "Ya creé tu ficha.",
    ];
    for start in
        ["2026-03-10 15:00", "2026-03-10T18:00:00Z", "2026-03-10T15:00:00-03:00", "10/03/2026 15:00", "1773165600"]
    {
        let booking = Receipt { arguments: format!(r#"{{"start":"{start}"}}"#), ..tuesday() };
        // A date in figures with slashes names no weekday to contradict.
        let blocked: Vec<_> =
            blocked.into_iter().filter(|text| !(start.contains('/') && text.contains("miércoles"))).collect();
        judge(&[booking], &[], &passes, &blocked);
    }
}

#[test]
fn a_receipt_with_only_a_slot_id_contradicts_no_time() {
    judge(
        &[receipt(Booked, r#"{"slot_id":"s_17"}"#, r#"{"success":true}"#)],
        &[],
        &["Te reservé el martes a las 10."],
        &[],
    );
}

#[test]
fn the_time_that_the_endpoint_gave_beats_the_one_asked_for() {
    let moved = Receipt { outcome: r#"{"start":"2026-03-10 16:00","end":"2026-03-10 17:00"}"#.into(), ..tuesday() };
    judge(&[moved], &[], &["Te reservé de 16:00 a 17:00."], &["Te reservé a las 15.", "Te reservé a las 17."]);
}

#[test]
fn an_earlier_receipt_backs_only_a_restatement() {
    judge(
        &[yesterday(tuesday())],
        &[],
        &["Sí, tu turno está confirmado.", "¡Sí! Quedó reservado.", "Tu turno quedó reservado para mañana a las 15."],
        &[
            "Listo, quedó reservado.",
            "Quedó reservado.",
            "Te reservé el jueves a las 15.",
            "Sí, está confirmado a las 10.",
        ],
    );
    let past = yesterday(receipt(Booked, r#"{"start":"2026-03-03 15:00"}"#, "{}"));
    judge(&[past], &[], &[], &["Sí, tu turno está confirmado.", "Te reservé el martes a las 15."]);
}

#[test]
fn free_slots_back_nothing() {
    for (tool, result) in [
        ("check_availability", r#"[{"start":"2026-03-12 11:00"}]"#),
        ("agenda", r#"{"slots":["2026-03-12 11:00"]}"#),
        ("buscar_turnos", r#"{"turnos":[{"id":7,"inicio":"2026-03-12 11:00"}]}"#),
        ("search_booking_times", r#"{"times":[{"start":"2026-03-12 11:00"}]}"#),
        ("day", r#"[{"start":"2026-03-12 11:00","status":"booked"},{"start":"2026-03-12 12:00","status":"free"}]"#),
        ("my_bookings", r#"{"success":true,"bookings":[]}"#),
        ("my_bookings", r#"{"bookings":[{"start":"2026-03-12 11:00","status":"cancelled"}]}"#),
    ] {
        let lookups = [lookup(tool, r#"{"date":"2026-03-12"}"#, result)];
        let blocked =
            ["Listo, quedó reservado.", "Tu turno está confirmado.", "Tu turno está confirmado el jueves a las 11."];
        judge(&[yesterday(tuesday())], &lookups, &[], &blocked);
    }
}

#[test]
fn a_lookup_of_the_customers_own_records_backs_what_they_show() {
    let result = r#"{"appointments":[{"id":1,"start":"2026-03-12 11:00"},{"id":2,"start":"2026-03-13 09:00"}]}"#;
    judge(
        &[],
        &[lookup("list_appointments", "{}", result)],
        &["Sí, tu turno está confirmado.", "Tenés un turno reservado el jueves a las 11."],
        &["Listo, quedó reservado.", "Tenés un turno reservado el jueves a las 9."],
    );
    let result = r#"{"status":"shipped","payment_status":"pending","items":[{"sku":"a"}]}"#;
    judge(
        &[],
        &[lookup("getOrder", r#"{"order_id":"5512"}"#, result)],
        &["Tu pedido #5512 ya fue enviado.", "Tu pedido está confirmado."],
        &["Tu pedido #7000 ya fue enviado.", "Tu pedido está pagado.", "Tu pedido fue cancelado."],
    );
}

#[test]
fn related_kinds_back_each_other() {
    let moved = receipt(Rescheduled, r#"{"old_start":"2026-03-10 15:00","new_start":"2026-03-12 11:00"}"#, "{}");
    judge(
        &[moved],
        &[],
        &[
            "Tu turno quedó confirmado para el jueves a las 11.",
            "Moví tu turno del martes a las 15 al jueves a las 11.",
        ],
        &["Tu turno quedó confirmado para el martes a las 15."],
    );
    let cancelled = receipt(Cancelled, r#"{"id":"RK-4821"}"#, "{}");
    judge(
        &[cancelled, thursday()],
        &[],
        &["Reprogramé tu turno para el jueves.", "Cancelé el del martes y te reservé el jueves a las 11."],
        &[],
    );
    for order in [Booked, Registered] {
        judge(&[receipt(order, "{}", "{}")], &[], &["¡Pedido confirmado!"], &["Pago confirmado."]);
    }
    let mailed = "Te reservé el martes. Te envié la confirmación por mail.";
    judge(&[Receipt { outcome: r#"{"email_sent":true}"#.into(), ..tuesday() }], &[], &[mailed], &[]);
    assert_eq!(verdict(mailed, &[tuesday()], &[]).unbacked(), [Sent]);
}

#[test]
fn only_a_stated_handover_counts() {
    for (text, expected) in [
        ("Te paso con una compañera", true),
        ("Ya derivé tu consulta al equipo.", false),
        ("I've passed this to a colleague for approval.", false),
        ("Vou te transferir para um atendente.", true),
        ("Let me connect you with a colleague.", true),
        ("Ich verbinde Sie mit einer Kollegin.", true),
        ("¿Te paso con una persona?", false),
        ("Si querés, te paso con una compañera.", false),
        ("Puedo pasarte con un asesor.", false),
        ("Te paso el link de pago.", false),
        ("Se quiser, vou te transferir para um atendente.", false),
        ("I can connect you with a colleague.", false),
        ("If you like, I'll connect you with a colleague.", false),
        ("La doctora te atenderá el martes.", false),
    ] {
        assert_eq!(verdict(text, &[], &[]).hands_over, expected, "{text}");
    }
    assert!(verdict("Ya derivé tu consulta al equipo.", &[], &[]).passes_on);
    assert!(verdict("En breve un asesor se pondrá en contacto contigo.", &[], &[]).promises_contact);
}

#[test]
fn a_cancellation_or_a_move_voids_only_its_own_booking() {
    for (action, arguments, kept) in [
        (Cancelled, r#"{"booking_id":"RK-4821"}"#, vec![thursday()]),
        (Cancelled, r#"{"start":"2026-03-12T11:00"}"#, vec![tuesday()]),
        (Cancelled, r#"{"booking_id":"RK-1000"}"#, vec![tuesday(), thursday()]),
        (Cancelled, r#"{"customer_id":"77"}"#, vec![]),
        (Rescheduled, r#"{"id":"RK-4822","start":"2026-03-10 15:00"}"#, vec![tuesday()]),
        (Rescheduled, r#"{"old_start":"2026-03-10 15:00","start":"2026-03-20 09:00"}"#, vec![thursday()]),
    ] {
        let mut list = vec![yesterday(tuesday()), yesterday(thursday())];
        let new = receipt(action, arguments, "{}");
        receipts::add(&mut list, new.clone());
        assert_eq!(list, kept.into_iter().map(yesterday).chain([new]).collect::<Vec<_>>(), "{arguments}");
    }
}

#[test]
fn the_newest_twenty_receipts_are_kept() {
    let mut list = Vec::new();
    (0..25).for_each(|number| receipts::add(&mut list, receipt(Sent, &number.to_string(), "{}")));
    let kept: Vec<_> = list.into_iter().map(|receipt| receipt.arguments).collect();
    assert_eq!(kept, (5..25).map(|number| number.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_file_in_the_chat_backs_only_that_something_was_sent_there() {
    let (outcome, attempts) = (Outcome::Enclosed, vec![Sent]);
    let said = [Said::Call(Call { tool: "send_file", arguments: "{}", result: "{}", outcome, attempts })];
    for text in ["Ya te envié el menú.", "I've sent you our price list.", "Ich habe Ihnen die Karte geschickt."] {
        assert!(verdict(text, &[], &[]).blocks() && !verdict(text, &[], &said).blocks(), "{text}");
    }
    for text in ["Te envié el comprobante por email.", "Tu turno quedó reservado.", "Your order has been cancelled."]
    {
        assert!(verdict(text, &[], &said).blocks(), "{text}");
    }
}

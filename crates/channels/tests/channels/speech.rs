use proptest::prelude::*;
use recado_channels::speakable;

#[test]
fn what_a_speech_engine_would_spell_out_is_left_out() {
    let cases = [
        ("## Precios\n\n- **Corte**: 12 €\n- _Tinte_: 30 €", "Precios. Corte: 12 €. Tinte: 30 €"),
        ("¡Listo! ✅ Te espero 😊.", "¡Listo! Te espero."),
        ("Book at https://clinic.example/book?x=1, or call.", "Book online, or call."),
        ("Mehr unter www.praxis.de.", "Mehr online."),
        ("See [our menu](https://a.example/menu) today", "See our menu today"),
        ("See our [policy][1] now.\n\n[1]: https://a.example/returns", "See our policy now."),
        ("Free[^1] today.\n\n[^1]: Within 10 miles.", "Free today. Within 10 miles."),
        ("<!-- greeting -->Hello<hr>We&#39;re <em>open</em>.", "Hello. We're open."),
        ("- [x] Paid\n- [ ] Sent", "Paid. Sent"),
        ("| Día | Hora |\n|---|---|\n| Lunes | 9:00 |", "Día: Lunes, Hora: 9:00"),
        ("👍", ""),
    ];
    cases.iter().for_each(|(text, speech)| assert_eq!(speakable(text), *speech));
}

#[test]
fn signs_that_mean_something_stay() {
    for text in [
        "Su cita con el Dr. Ruiz es el 14/03/2026 a las 9:30. ¿Le viene bien?",
        "Marque *123# y pulse la tecla #.",
        "São 4 * 12,50 €, e a espera é de ~20 minutos.",
        "Write to ana@clinic.com if it is < 5 or > 9.",
    ] {
        assert_eq!(speakable(text), text);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_becomes_one_line_with_no_address(text in r"(\*|_|~|#|`|\[|\]|\(|\)|<|>|\^|:|\||-| |\n|é|😊|7|hola| https://a\.example/x ){0,40}") {
        let speech = speakable(&text);
        prop_assert!(!speech.contains(['\n', '😊']) && !speech.contains("://"), "{speech:?}");
    }
}

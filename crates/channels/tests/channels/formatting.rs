use proptest::prelude::*;
use recado_channels::whatsapp::format::{MAX_TEXT, render, split};
use unicode_segmentation::UnicodeSegmentation;

use crate::units;

#[test]
fn markdown_becomes_whatsapp_markup() {
    let cases = [
        (
            "## Precios\n\n**Corte**: ver [lista](https://shop.example/a_b_c)",
            "*Precios*\n\n*Corte*: ver lista: https://shop.example/a_b_c",
        ),
        ("# **Hoy** y mañana ##\r\ntexto", "*Hoy y mañana*\r\ntexto"),
        ("### 1. [Mapa](https://m.example)", "*1. Mapa: https://m.example*"),
        ("__sí__, *quizá*, ***ya*** y ~~no~~", "*sí*, _quizá_, _*ya*_ y ~no~"),
        ("* **uno**\n  * dos\n* tres", "- *uno*\n  - dos\n- tres"),
        ("3. **tres**\n7. siete", "3. *tres*\n7. siete"),
        ("> **Ojo**\n> con esto", "> *Ojo*\n> con esto"),
        ("[**Reservar:**](https://a.example \"título\")", "*Reservar:* https://a.example"),
        ("[a.example](https://a.example/) <https://b.example>", "https://a.example/ https://b.example"),
        ("[+5411](tel:+5411) [](https://a.example) [nada]()", "+5411 https://a.example nada"),
        ("![plano](https://a.example/p.png)", "plano: https://a.example/p.png"),
        ("**Ver** https://a.example/__init__/*x*/~~y~~", "*Ver* https://a.example/__init__/*x*/~~y~~"),
        ("**https://a.example** y **esto**", "*https://a.example* y *esto*"),
        ("**Total** \\$5 \\* 2, `**tal cual**`, 2*3*4", "*Total* $5 * 2, `**tal cual**`, 2*3*4"),
        ("```json\n{\"a\": \"**b**\"}\n```", "```\n{\"a\": \"**b**\"}\n```"),
        ("uno<br>dos", "uno\ndos"),
        (
            "Lista:\n\n| Servicio | Precio |\n|---|--:|\n| **Corte** | $10<br>hoy |\n| Tinte | |\n| Barba\n\nFin",
            "Lista:\n\n- Servicio: *Corte* · Precio: $10 hoy\n- Servicio: Tinte\n- Servicio: Barba\n\nFin",
        ),
    ];
    for (markdown, expected) in cases {
        assert_eq!(render(markdown), [expected], "{markdown}");
    }
}

#[test]
fn plain_text_and_whatsapps_own_markup_are_unchanged() {
    let texts = [
        "Hola,\n\n\n  ¿qué tal?  \n",
        "*negrita* _cursiva_ ~tachado~ `mono` ```bloque```",
        "2*3*4 = 24, 5 * 3, a_b_c, 2**3**2",
        "1) uno\n1) otro\n- tres\n+ 54 11 5555",
        "#1 en ventas\n#\nTotal\n-----\n$10",
        "¯\\_(ツ)_/¯ C:\\datos\\*.txt",
        "<nombre> &amp; a < b > c [nota] (ver) | x | Ana <ana@a.example>",
        "https://a.example/__x__?q=**1**",
        "[1]: es una nota",
    ];
    for text in texts {
        assert_eq!(render(text), [text]);
    }
}

#[test]
fn a_blank_reply_sends_nothing() {
    assert!(render("").is_empty() && render(" \n\t").is_empty() && split(&" ".repeat(9000)).is_empty());
}

#[test]
fn a_long_reply_is_cut_at_paragraphs_with_nothing_lost() {
    let paragraph = format!("{}Fin.", "Atención mañana 👩‍⚕️ en el salón. ".repeat(9));
    let reply = vec![paragraph; 30].join("\n\n");
    assert!(reply.chars().count() > 9000);

    let parts = render(&reply);

    assert_eq!(parts.len(), 3);
    assert!(parts.iter().all(|part| units(part) <= MAX_TEXT));
    assert_eq!(parts.join("\n\n"), reply);
}

#[test]
fn the_most_natural_break_wins() {
    let (head, tail) = ("a".repeat(3000), "z".repeat(2000));
    let first = |middle: &str| split(&format!("{head}{middle}{tail}"))[0].replace(&head, "");
    assert_eq!(first(" b\r\n\r\nc\nd. e f"), " b");
    assert_eq!(first(" c\nd. e f"), " c");
    assert_eq!(first(" d. e 2. f"), " d.");
    assert_eq!(first(" e https://a.example/"), " e");
}

#[test]
fn an_early_paragraph_does_not_cost_an_extra_message() {
    assert_eq!(split(&format!("Hola\n\n{}", "palabra ".repeat(1000))).len(), 2);
}

#[test]
fn the_limit_counts_utf16_units() {
    assert_eq!(split(&"😀".repeat(2048)).len(), 1);
    assert_eq!(split(&"😀".repeat(2049)), ["😀".repeat(2048), "😀".into()]);
    assert_eq!(split(&format!("a {} b", "a".repeat(4094)))[1], "b");
}

#[test]
fn a_grapheme_longer_than_a_message_is_still_sent() {
    let text = format!("a{}", "\u{301}".repeat(9000));
    let parts = split(&text);
    assert_eq!(parts.iter().map(|part| units(part)).collect::<Vec<_>>(), [4096, 4096, 809]);
    assert_eq!(parts.concat(), text);
}

fn long_text() -> impl Strategy<Value = String> {
    let pieces = ["a", "ñ", "e\u{301}", "👨‍👩‍👧‍👦", "🇦🇷", "👍🏽", " \u{301}", "語。", "palabra ", "fin. ", " ", "\r\n", "\n\n"];
    let run = (prop::sample::select(pieces.to_vec()), 1..900_usize).prop_map(|(piece, times)| piece.repeat(times));
    prop::collection::vec(run, 0..8).prop_map(|runs| runs.concat())
}

fn markdown_soup() -> impl Strategy<Value = String> {
    let pieces = [
        "*",
        "**",
        "_",
        "__",
        "~~",
        "`",
        "```",
        "# ",
        "## ",
        "[",
        "]",
        "](",
        ")",
        "![",
        "]: ",
        "<",
        ">",
        "> ",
        "|",
        "|-|",
        "|-|-|\n",
        "- ",
        "* ",
        "1. ",
        "\\",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "    ",
        "\t",
        "<br>",
        "&amp;",
        "ñ",
        "😀",
        "\0",
        "\u{b}",
        "\u{c}",
        "\u{a0}",
        "https://a.example/",
        "[a]: b",
        "---",
        "=",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..40).prop_map(|pieces| pieces.concat())
}

fn visible(text: &str) -> impl Iterator<Item = &str> {
    text.graphemes(true).filter(|grapheme| !grapheme.trim().is_empty())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn parts_fit_and_keep_every_grapheme_whole(text in long_text()) {
        let parts = split(&text);
        prop_assert!(parts.iter().all(|part| units(part) <= MAX_TEXT && !part.trim().is_empty()));
        prop_assert!(parts.iter().flat_map(|part| visible(part)).eq(visible(&text)));
    }

    #[test]
    fn text_with_no_markdown_is_never_altered(text in "[a-zñ0-9][a-zñ0-9 \t\r\n.,:;!?¿$%&()/+=😀-]{0,200}") {
        prop_assert_eq!(render(&text), [text]);
    }

    #[test]
    fn words_survive_any_formatting_in_order(
        spans in prop::collection::vec(("[a-z]{1,8}", 0..8_usize, prop::sample::select(vec![" ", "\n", "\n\n"])), 1..30)
    ) {
        let wraps = [("", ""), ("**", "**"), ("*", "*"), ("~~", "~~"), ("`", "`"), ("\n## ", "\n"), ("\n* ", ""), ("[", "](/1)")];
        let markdown: String =
            spans.iter().map(|(word, wrap, gap)| format!("{}{word}{}{gap}", wraps[*wrap].0, wraps[*wrap].1)).collect();
        let rendered = render(&markdown).concat();
        let words = rendered.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        prop_assert!(words.eq(spans.iter().map(|(word, ..)| word.as_str())), "{rendered}");
        prop_assert!(!["**", "~~", "#", "]("].iter().any(|markdown| rendered.contains(markdown)), "{rendered}");
    }

    #[test]
    fn broken_markdown_still_renders_to_sendable_parts(markdown in markdown_soup()) {
        let parts = render(&format!("{markdown}\n\nend"));
        prop_assert!(parts.concat().ends_with("end"), "{parts:?}");
        prop_assert!(render(&markdown).iter().all(|part| !part.trim().is_empty()));
    }
}

use proptest::prelude::*;
use recado_knowledge::cutting::{Cut, LONGEST, cut, tidy};

fn passages(text: &str) -> Vec<String> {
    cut(text, usize::MAX).unwrap().iter().map(Cut::text).collect()
}

fn rows(separator: &str) -> String {
    (0..100).map(|row| format!("Tornillo {row}{separator}{row},50\n")).collect()
}

#[test]
fn a_passage_keeps_the_headings_that_it_is_under() {
    let menu = "Abierto\n# Carta\n## Pizzas\nMuzza $9\n### Especial\nJamón $11\n## Postres\n### Flan $4\n### Helado $5";
    let expected = [
        "Abierto",
        "# Carta\n## Pizzas\nMuzza $9",
        "# Carta\n## Pizzas\n### Especial\nJamón $11",
        "# Carta\n## Postres\n### Flan $4",
        "# Carta\n## Postres\n### Helado $5",
    ];
    assert_eq!(passages(menu), expected);
}

#[test]
fn a_long_tables_row_keeps_its_header_and_the_note_above_it() {
    let table = passages(&format!("# Ferretería\nSin IVA\n\nArtículo | Precio\n---|--:\n{}\nGracias", rows(" | ")));
    assert_eq!(table[7], "# Ferretería\nSin IVA\n\nArtículo | Precio\n---|--:\nTornillo 7 | 7,50");
    assert_eq!((table.len(), table[100].as_str()), (101, "# Ferretería\nGracias"));
    assert_eq!(passages(&format!("Artículo\tPrecio\n{}", rows("\t")))[99], "Artículo\tPrecio\nTornillo 99\t99,50");
    assert_eq!(passages("| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |").len(), 1);
}

#[test]
fn a_dish_is_not_parted_from_the_price_below_it() {
    for padding in 0..40 {
        let dishes = (0..60)
            .map(|dish| format!("Plato {}\n\nCon papas y ensalada de la huerta\n\n${dish}\n\n", "x".repeat(padding)));
        for passage in passages(&String::from_iter(dishes)) {
            assert!(passage.starts_with("Plato") && passage.ends_with(|last: char| last.is_ascii_digit()), "{passage}");
        }
    }
}

#[test]
fn text_is_the_same_whichever_editor_saved_it() {
    assert_eq!([tidy("\u{feff}# A\r\nb\r\n"), tidy("# A\rb")], ["# A\nb", "# A\nb"]);
}

#[test]
fn too_many_passages_are_refused() {
    assert!(cut(&"# a\nb\n".repeat(11), 10).is_none() && cut(&"# a\nb\n".repeat(10), 10).is_some());
    assert!(cut(&format!("a | b\n-|-\n{}", rows(" | ")), 10).is_none());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_word_is_lost_and_no_passage_is_long(
        lines in prop::collection::vec(("|#|## |###### |\\| |-\\|-\n|\n", 0..400usize, " |\\. | \\| |\t|é "), 0..20),
    ) {
        let (mut words, mut text) = (0, String::new());
        for (start, count, gap) in lines {
            text += &start;
            (words..words + count).for_each(|word| text += &format!("<{word}>{gap}"));
            (words, text) = (words + count, text + "\n");
        }
        let cuts = cut(&text, usize::MAX).unwrap();
        let kept = String::from_iter(cuts.iter().map(Cut::text));
        let kept: std::collections::HashSet<_> = kept.split(['<', '>']).collect();
        prop_assert!((0..words).all(|word| kept.contains(word.to_string().as_str())));
        prop_assert!(cuts.iter().all(|cut| cut.body.len() <= 2 * LONGEST));
    }
}

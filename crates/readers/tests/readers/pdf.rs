use recado_readers::{Refusal, read_file};

use crate::build::{pdf, rows};
use crate::{fixtures, read_path, text};

/// What `fixtures/make_menus.py` prints.
const MENU: &[(&str, &[(&str, &str)])] = &[
    (
        "starters",
        &[
            ("Garlic bread", "4.50"),
            ("Jamón croquettes", "7.25"),
            ("Soup of the day", "5.00"),
            ("Stuffed peppers", "8.10"),
        ],
    ),
    (
        "mains",
        &[
            ("Seafood paella", "21.00"),
            ("Pizza 4 cheeses", "13.90"),
            ("Grilled sea bass", "19.75"),
            ("Mushroom risotto", "14.20"),
            ("Lamb shoulder", "23.40"),
        ],
    ),
    ("desserts", &[("Crème brûlée", "6.60"), ("Waffles", "6.95"), ("Lemon sorbet", "3.80")]),
    ("drinks", &[("Espresso", "1.90"), ("House red", "4.15"), ("Orange juice", "3.30"), ("Sparkling water", "2.05")]),
];
const PICTURE: &[u8] = b"q 600 0 0 800 0 0 cm /Picture Do Q ";

#[test]
fn in_every_layout_a_dish_has_its_own_price_and_heading() {
    for entry in fixtures().join("menus").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let reading = read_path(&path).unwrap();
        assert_eq!((reading.title.as_deref(), reading.warnings.len()), (Some("Casa Lola"), 0));
        let prices = || MENU.iter().flat_map(|(_, dishes)| dishes.iter().map(|(_, price)| *price));
        for (section, dishes) in MENU {
            for (dish, price) in *dishes {
                let at = reading.text.find(dish).unwrap_or_else(|| panic!("{path:?} lacks {dish}"));
                let heading = reading.text[..at].lines().rfind(|line| line.starts_with('#')).unwrap();
                let line = reading.text.lines().find(|line| line.contains(dish)).unwrap();
                assert_eq!(heading.to_lowercase(), format!("## {section}"), "{path:?}: {dish}");
                assert_eq!(
                    prices().filter(|price| line.contains(price)).collect::<Vec<_>>(),
                    [*price],
                    "{path:?}: {line}"
                );
            }
        }
    }
}

#[test]
fn a_description_follows_its_dish() {
    let reading = read_path(&fixtures().join("menus/dot-leaders.pdf")).unwrap();
    assert!(reading.text.contains("\n- Garlic bread: 4.50 € — With parsley butter\n"));
}

#[test]
fn a_table_is_not_cut_into_columns_and_keeps_its_header_on_the_next_page() {
    let first =
        rows(&[&["Item", "Stock", "Maker", "Price"], &["Bolt", "12", "Acme", "1.50"], &["Nut", "7", "Zenit", "0.20"]]);
    let second = rows(&[&["Nail", "90", "Acme", "0.05"], &["Hook", "3", "Orbe", "2.10"]]);
    let header = "| Item | Stock | Maker | Price |\n|---|---|---|---|";
    assert_eq!(
        text("a.pdf", pdf(&[&first, &second])),
        format!(
            "{header}\n| Bolt | 12 | Acme | 1.50 |\n| Nut | 7 | Zenit | 0.20 |\n\n{header}\n| Nail | 90 | Acme | 0.05 |\n| Hook | 3 | Orbe | 2.10 |"
        )
    );
}

#[test]
fn shadows_covered_prices_and_page_numbers_are_left_out() {
    let page = [rows(&[&["Tea", "2.00"]]), rows(&[&["Tea", "2.50"]]), b"BT /F 10 Tf 300 20 Td (1) Tj ET".to_vec()];
    assert_eq!(text("a.pdf", pdf(&[&page.concat()])), "- Tea: 2.50");
}

#[test]
fn a_turned_page_and_a_font_with_a_faulty_map_read() {
    let page = [b"0 1 -1 0 800 0 cm ".to_vec(), rows(&[&["Muf\\001n", "2\\002"], &["Tea", "1\\002"]])];
    assert_eq!(text("a.pdf", pdf(&[&page.concat()])), "- Muffin: 2€\n- Tea: 1€");
}

#[test]
fn scans_are_refused_or_named() {
    let stamped = [PICTURE, &rows(&[&["Scanned with an app"]])].concat();
    assert_eq!(read_file("a.pdf", &pdf(&[PICTURE, &stamped])), Err(Refusal::Scan { pages: 2 }));
    let reading = read_file("a.pdf", &pdf(&[&rows(&[&["Welcome"]]), PICTURE, PICTURE])).unwrap();
    assert_eq!(reading.warnings, ["Scans or pictures were not read: pages 2, 3."]);
}

#[test]
fn prices_by_measure_stay_with_their_wine_though_drawn_apart() {
    for [first, second] in [["0,2l 6,50", "0,2l 7,50"], ["Glass $6", "Glass $7"]] {
        let page = [rows(&[&["Riesling"], &["Merlot"], &["Rioja"]]), rows(&[&["", first], &[], &["", second]])];
        let text = text("a.pdf", pdf(&[&page.concat()]));
        assert!(text.lines().any(|line| line.contains("Rioja") && line.contains(second)), "{text}");
    }
}

/// Each text with its size, left and baseline.
fn placed(texts: &[(&str, u8, u16, u16)]) -> Vec<u8> {
    let draw = |(text, size, x, y): &(&str, u8, u16, u16)| format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n");
    pdf(&[texts.iter().map(draw).collect::<String>().as_bytes()])
}

#[test]
fn prices_in_narrow_columns_stay_under_their_sizes() {
    let mut page = Vec::new();
    let table = [["Pizza", "S", "M", "L"], ["Funghi", "10.00", "12.00", "14.00"], ["Diavola", "", "13.00", "15.00"]];
    for (row, y) in table.into_iter().zip([750, 734, 718]) {
        page.extend(row.into_iter().zip([40, 200, 229, 258]).map(|(text, x)| (text, 10, x, y)));
    }
    assert_eq!(
        text("a.pdf", placed(&page)),
        "| Pizza | S | M | L |\n|---|---|---|---|\n| Funghi | 10.00 | 12.00 | 14.00 |\n| Diavola | | 13.00 | 15.00 |"
    );
}

#[test]
fn a_price_at_the_foot_of_a_card_stays_with_its_dish() {
    let card = |name, price, y: u16| [(name, 12, 40, y), ("with bread", 10, 40, y - 36), (price, 12, 40, y - 80)];
    let page = [card("Soup", "$5.00", 750), card("Stew", "$9.00", 640)].concat();
    assert_eq!(text("a.pdf", placed(&page)), "- Soup: $5.00 — with bread\n- Stew: $9.00 — with bread");
}

#[test]
fn a_row_whose_prices_are_level_with_its_description_keeps_its_name() {
    let mut page = Vec::new();
    for (row, y) in
        [(["Pizza", "Small", "Large"], 750), (["Funghi", "8.00", "9.00"], 734), (["Ham", "6.00", "7.00"], 682)]
    {
        page.extend(row.into_iter().zip([40, 200, 260]).map(|(text, x)| (text, 10, x, y)));
    }
    page.extend([("Diavola", 10, 40, 720), ("with salami", 8, 40, 709), ("and chilli", 8, 40, 698)]);
    page.extend([("10.00", 10, 200, 709), ("11.00", 10, 260, 709)]);
    let text = text("a.pdf", placed(&page));
    assert!(text.contains("| Diavola with salami and chilli | 10.00 | 11.00 |\n| Ham |"), "{text}");
}

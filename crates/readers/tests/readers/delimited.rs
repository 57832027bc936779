use recado_readers::{Refusal, read_file};

use crate::text;

#[test]
fn every_way_to_save_a_list_reads_alike() {
    let expected = "| Item | Price |\n|---|---|\n| Piña | 2,50 € |\n| Café | 007 |";
    let utf16 = "\u{FEFF}Item\tPrice\r\nPiña\t2,50 €\r\nCafé\t007\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for (name, bytes) in [
        ("a.csv", "Item,Price\nPiña,\"2,50 €\"\nCafé,007".into()),
        ("A.CSV", "\u{FEFF}Item;Price\r\nPiña;2,50 €\r\nCafé;=\"007\"\r\n".into()),
        ("a.csv", "sep=|\rItem|Price\rPiña|2,50 €\rCafé|007\r".into()),
        ("a.csv", ",,,\n,Item,,Price\n\n,Piña,,\"2,50 €\",,\n,,,\n,Café,,007".into()),
        ("a.csv", "Item, Price\nPiña, \"2,50 €\"\nItem, Price\nCafé, 007".into()),
        ("a.xls", b"Item;Price\r\nPi\xF1a;2,50 \x80\r\nCaf\xE9;007\r\n".to_vec()),
        ("a.txt", utf16.collect()),
    ] {
        assert_eq!(text(name, &bytes), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_first_row_of_data_is_never_the_header() {
    for rows in [
        "Tea;2,50\nCake;3,10",
        "Lobster,Market price\nCake,3.10\nTea,2",
        "Ana,Cardiology\nLuis,Surgery",
        "Monday,9am-6pm\nFriday,9am-2pm",
    ] {
        assert!(text("a.csv", rows).starts_with("| | |\n|---|---|\n"), "{rows}");
    }
    assert_eq!(
        text("a.csv", "Prices, May\nTea;2,50\nCake;3,10"),
        "Prices, May\n\n| | |\n|---|---|\n| Tea | 2,50 |\n| Cake | 3,10 |"
    );
}

#[test]
fn a_header_is_known_by_its_names_or_by_the_figures_below_it() {
    for rows in [
        "Pregunta,Respuesta\n¿Abren?,Sí",
        "Pizza,30 cm,40 cm\nDiavola,8,11",
        "Plan,2026,2027\nBasic,10,12",
        ",Adult,Child\nDay,9,5",
    ] {
        assert!(!text("a.csv", rows).starts_with("| | |"), "{rows}");
    }
}

#[test]
fn titles_stay_above_and_categories_become_headings() {
    let table = "| Item | Size | Price |\n|---|---|---|";
    assert_eq!(
        text(
            "a.csv",
            "Casa Lola,,\nValid until,2027-05-01,\nItem,Size,Price\nDrinks,,\nTea,S,2\nFood,,\n\"Toast\nwith a|b\",,3\n\nTax included.,,"
        ),
        format!(
            "Casa Lola\n\nValid until: 2027-05-01\n\n## Drinks\n\n{table}\n| Tea | S | 2 |\n\n## Food\n\n{table}\n| Toast with a\\|b | | 3 |\n\nTax included."
        )
    );
}

#[test]
fn a_header_of_two_rows_becomes_one() {
    assert_eq!(
        text("a.csv", "Item,Price,,Stock\n,Small,Large,\nTea,2,3,9"),
        "| Item | Price Small | Price Large | Stock |\n|---|---|---|---|\n| Tea | 2 | 3 | 9 |"
    );
}

#[test]
fn each_table_keeps_its_own_header() {
    assert_eq!(
        text("a.csv", "Dish,Price\nSoup,5\n\nWines\nWine,Glass,Bottle\nRioja,4,18"),
        "| Dish | Price |\n|---|---|\n| Soup | 5 |\n\n## Wines\n\n| Wine | Glass | Bottle |\n|---|---|---|\n| Rioja | 4 | 18 |"
    );
    assert_eq!(
        text("a.csv", "Dish,Price,,Drink,Price\nSoup,5,,Tea,2"),
        "| Dish | Price |\n|---|---|\n| Soup | 5 |\n\n| Drink | Price |\n|---|---|\n| Tea | 2 |"
    );
}

#[test]
fn values_that_would_land_in_the_wrong_column_are_named() {
    for (rows, cause) in [
        ("Item,Price\n\nTea,2,50", "Line 3"),
        ("Item,Price\n\"Tea,2\nCake,3\n", "line 2"),
        ("Item,Price\n\"Tea,2\n\"Cake\",3\nPie 9\",4", "line 2"),
    ] {
        assert!(
            matches!(read_file("a.csv", rows.as_bytes()), Err(Refusal::Ambiguous(why)) if why.contains(cause)),
            "{rows}"
        );
    }
    assert!(read_file("a.csv", b"Item,Price\nTea, green,2.50").unwrap().warnings[0].starts_with("Line 2"));
}

#[test]
fn a_long_list_is_one_table() {
    let rows: String = (0..20_000).map(|row| format!("Bolt {row},1.50\n")).collect();
    assert_eq!(text("a.csv", format!("Item,Price\n{rows}")).lines().count(), 20_002);
}

#[test]
fn a_grid_with_figures_on_both_sides_has_a_header() {
    assert!(text("a.csv", "Drop,60,90\n100,35,42\n150,41,49").starts_with("| Drop | 60 | 90 |\n|---|"));
    assert!(text("a.csv", "Cut,20,25\nShave,12,15\nDye,40,50").starts_with("| | | |\n|---|"));
}

#[test]
fn a_category_that_is_typed_once_reaches_its_rows() {
    let grouped = text("a.csv", "Category,Item,Price\nDogs,Bath,30\n,Trim,45\nCats,Bath,35\n,Trim,50");
    assert!(grouped.ends_with("| Dogs | Trim | 45 |\n| Cats | Bath | 35 |\n| Cats | Trim | 50 |"), "{grouped}");
    for start in ["Code,Item,Price\nA1,Bath,30", "Category,Item,Price\nDogs,Bath,30\nDogs,Nails,9"] {
        assert!(text("a.csv", format!("{start}\n,Trim,45")).ends_with("\n| | Trim | 45 |"));
    }
}

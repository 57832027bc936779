use recado_readers::Refusal;

use crate::{build, fixtures, read_path, text};

const PRICES: &str = "\
# Prices

Casa Lola price list

## Drinks

| Item | Price Small | Price Large | Discount |
|---|---|---|---|
| Café | $1.50 | $3.00 | 15% |
| Juice \\| fresh large glass | 1234.50 € | 1.01 | 7.5% |

## Food

| Item | Price Small | Price Large | Discount |
|---|---|---|---|
| Toast | 12.1 | #DIV/0! | |

| Day | Opens |
|---|---|
| Monday | 09:30 |
| Tuesday | 18:00 |

# Formats

| Name | Value |
|---|---|
| noise | 12.1 |
| barcode | 8412345678905 |
| zeros | 00042 |
| text | 007 |
| date | 2027-03-04 |
| moment | 2027-03-04 17:05 |
| duration | 36:00 |
| real | R$ 19.90 |
| negative | -£5.00 |
| rounded | 1500 |
| carried | 10.00 |
| unit | 45 min |
| general unit | 2.5 kg |
| concealed | |";

#[test]
fn both_kinds_of_workbook_read_as_they_are_shown() {
    for name in ["prices.xlsx", "prices.xls"] {
        let reading = read_path(&fixtures().join(name)).unwrap();
        assert_eq!(reading.text, PRICES, "{name}");
        assert_eq!(reading.warnings.len(), 4);
        for (warning, subject) in reading.warnings.iter().zip(["rows", "columns", "D10", "\"Margins\""]) {
            assert!(warning.contains(subject), "{warning}");
        }
    }
}

#[test]
fn a_formula_with_no_result_is_neither_blank_nor_zero() {
    for (name, cell) in [("uncalculated.xlsx", "D6"), ("zero-for-formula.xlsx", "B2")] {
        let reading = read_path(&fixtures().join(name)).unwrap();
        assert!(reading.text.contains("| #UNCALCULATED! |"));
        assert!(reading.warnings.iter().any(|warning| warning.contains("no saved result") && warning.contains(cell)));
    }
}

#[test]
fn a_workbook_with_a_password_is_locked() {
    assert_eq!(read_path(&fixtures().join("locked.xlsx")), Err(Refusal::Locked));
}

#[test]
fn numbers_are_shown_in_their_format() {
    for (code, value, shown) in [
        ("General", "0.30000000000000004", "0.3"),
        ("General", "1200", "1200"),
        ("General", "1234567890123456", "1234567890123456"),
        ("[$€-407]General", "12.5", "12.5€"),
        ("[Red]General", "12.5", "12.5"),
        ("@", "12.5", "12.5"),
        ("0.00", "2.675", "2.68"),
        ("0", "2.5", "3"),
        ("0%", "0.145", "15%"),
        ("0.00%", "0.07", "7.00%"),
        ("#,##0.00 [$€-407]", "1234567.891", "1234567.89 €"),
        ("[$$-2C0A] #,##0", "15000", "$ 15000"),
        ("[$USD] 0.00", "5", "USD 5.00"),
        ("\"S/.\" #,##0.00", "1200.5", "S/. 1200.50"),
        ("#,##0.00 €", "3.5", "3.50 €"),
        ("$#,##0.00_);($#,##0.00)", "0.5", "$0.50"),
        ("_-* #,##0.00\\ \"€\"_-;\\-* #,##0.00\\ \"€\"_-;_-* \"-\"??\\ \"€\"_-;_-@_-", "8", "8.00 €"),
        ("000\\-0000", "5550100", "555-0100"),
        ("h:mm AM/PM", "0.74999999999", "18:00"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "46450", "2027-03-04"),
        ("[$-F400]h:mm:ss\\ AM/PM", "0.375", "09:00"),
        ("dd/mm", "46450", "4 Mar"),
    ] {
        assert_eq!(
            text("a.xlsx", build::xlsx(&format!("<row><c><v>{value}</v></c></row>"), code)),
            format!("# S\n\n{shown}"),
            "{code}"
        );
    }
}

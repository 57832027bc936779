use recado_readers::read_file;

use crate::{build, text};

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>")
}

#[test]
fn headings_lists_and_tabs() {
    let body = [
        paragraph("<pStyle val='Ttulo1'/>", "Fish &amp; chips"),
        paragraph("<numPr><numId val='1'/></numPr>", "Order"),
        paragraph("<numPr><numId val='1'/></numPr>", "Pay"),
        paragraph("<numPr><ilvl val='1'/><numId val='2'/></numPr>", "Cash"),
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>Menu 2</t><tab/><t>15</t></r></p>".to_owned(),
        paragraph("", "Cod........9.50"),
    ];
    assert_eq!(
        text("a.docx", build::docx(&body.concat())),
        "# Fish & chips\n\n1. Order\n2. Pay\n  - Cash\n\nMenu 2: 15\n\nCod: 9.50"
    );
}

#[test]
fn deleted_hidden_and_crossed_out_text_is_left_out() {
    let body = "<p><r><t>Tea </t></r><del><r><delText>2</delText></r></del><r><rPr><strike/></rPr><t>4</t></r>\
                <ins><r><t>3</t></r></ins><r><rPr><vanish/></rPr><t> cost 1</t></r></p>";
    let reading = read_file("a.docx", &build::docx(body)).unwrap();
    assert_eq!((reading.text.as_str(), reading.warnings.len()), ("Tea 3", 1));
}

#[test]
fn a_text_box_is_read_once() {
    let inside = format!("<txbxContent>{}</txbxContent>", paragraph("", "Closed Mondays"));
    let body = format!(
        "<p><r><t>Open</t></r><r><Choice>{inside}</Choice><Fallback>{inside}</Fallback></r><r><t> late</t></r></p>"
    );
    assert_eq!(text("a.docx", build::docx(&body)), "Closed Mondays\n\nOpen late");
}

#[test]
fn a_table_keeps_each_price_in_its_row() {
    let cell = |properties: &str, text: &str| {
        format!(
            "<tc><tcPr>{properties}</tcPr>{}</tc>",
            text.split('/').map(|line| paragraph("", line)).collect::<String>()
        )
    };
    let rows = [
        cell("", "Item") + &cell("", "Price"),
        cell("<gridSpan val='2'/>", "Drinks"),
        cell("", "Tea") + &cell("<vMerge val='restart'/>", "2"),
        cell("", "Coffee") + &cell("<vMerge/>", ""),
        cell("", "Beer/Wine") + &cell("", "4/5"),
    ];
    assert_eq!(
        text("a.docx", build::docx(&format!("<tbl><tr>{}</tr></tbl>", rows.join("</tr><tr>")))),
        "## Drinks\n\n| Item | Price |\n|---|---|\n| Tea | 2 |\n| Coffee | 2 |\n| Beer | 4 |\n| Wine | 5 |"
    );
}

use recado_readers::read_page;
use url::Url;

use crate::text;

#[test]
fn a_page_keeps_its_menu_and_footer_and_loses_the_rest() {
    let page = r##"<title>Lola</title><style>.old{display:none} @media(max-width:9px){.wide{display:none}}</style>
        <script>track()</script><nav><a href="/">Home</a></nav>
        <div class="cookie-bar">We use cookies <button>Accept</button></div>
        <h1>Casa Lola</h1><p hidden>Secret</p><p style="display: none">Secret</p><p class="old">Secret</p>
        <section id="cookies" class="menu wide"><h2>Cookies</h2>
          <div><span class="price">$2<sup>50</sup></span><h3>Oat</h3><p>With raisins</p></div>
          <div><h3>Ginger</h3><p>Spicy</p><p><del>$4.00</del> <b>$3.00</b></p></div></section>
        <div role="tabpanel" hidden><ul><li><span>Menu 2</span><span class="price">15</span><li>Water, free</ul></div>
        <footer><ul><li><a href="/terms">Terms</a></ul><dl><dt>Monday<dd>9-18<dt>Friday<dd>9-14</dl>
          <address>1 Main St<br>Lima</address></footer>"##;
    assert_eq!(
        text("a.html", page),
        "# Casa Lola\n\n## Cookies\n\n$2.50 Oat — With raisins\n\nGinger — Spicy: $3.00\n\n- Menu 2: 15\n- Water, free\n\n\
         Monday: 9-18\n\nFriday: 9-14\n\n1 Main St\nLima"
    );
}

#[test]
fn merged_cells_reach_every_row_and_column() {
    let table = "<table><tr><th rowspan=2>Room<th colspan=2>Night<tr><th>Low<th>High\
                 <tr><td>Single<td colspan=2>50<tr><td rowspan=2>Double<td>70<td>90<tr><td>75<td>95</table>";
    assert_eq!(
        text("a.html", table),
        "| Room | Night Low | Night High |\n|---|---|---|\n| Single | 50 | 50 |\n| Double | 70 | 90 |\n| Double | 75 | 95 |"
    );
}

#[test]
fn a_table_that_lays_out_the_page_is_no_table() {
    let page = "<table><tr><td><h2>Food</h2><table><tr><td>Soup<td>5<tr><td>Pie<td>6</table><td><p>Open daily</table>";
    assert_eq!(text("a.html", page), "## Food\n\n| | |\n|---|---|\n| Soup | 5 |\n| Pie | 6 |\n\nOpen daily");
}

#[test]
fn links_are_absolute_and_come_from_the_whole_page() {
    let url = Url::parse("https://lola.example/es/").unwrap();
    let page = b"<nav><a href='carta#vinos'>Carta</a><a href='carta'>Carta</a><a href='javascript:x'>X</a></nav><embed src='/a.pdf'>";
    let links = read_page(&url, Some("text/html"), page).unwrap().links;
    assert_eq!(
        links.iter().map(Url::as_str).collect::<Vec<_>>(),
        ["https://lola.example/es/carta", "https://lola.example/a.pdf"]
    );
}

#[test]
fn the_charset_comes_from_the_header_or_the_page() {
    let url = Url::parse("https://lola.example/").unwrap();
    let read = |header, bytes: &[u8]| read_page(&url, Some(header), bytes).unwrap().reading.text;
    assert_eq!(read("text/html; charset=ISO-8859-15", b"<meta charset=utf-8><p>5 \xA4"), "5 €");
    assert_eq!(read("text/html", b"<meta charset='iso-8859-15'><p>5 \xA4"), "5 €");
    assert!(read("text/csv", b"Item,Price\nTea,2").ends_with("| Tea | 2 |"));
}

#[test]
fn a_price_in_several_elements_stays_with_its_product() {
    let page = "<div><p><span>£</span><span>19</span><span class=cents>99</span></p><h3>Basic</h3></div>\
                <div><p>29<span>€</span></p><h3>Plus</h3></div>\
                <div><p>39.50<span>€</span></p><h3>Pro</h3></div>";
    assert_eq!(text("a.html", page), "£19.99 Basic\n\n29€ Plus\n\n39.50€ Pro");
}

use recado_knowledge::crawl::{Frontier, Robots, section, section_in};
use url::Url;

#[test]
fn a_crawl_stays_in_its_site_and_folder_and_takes_each_page_once() {
    let start = Url::parse("https://shop.example/es/inicio#top").unwrap();
    let mut frontier = Frontier::new(start.clone());
    let links = [
        "carta?orden=precio",
        "inicio",
        "carta",
        "carta",
        "/es/menu.pdf",
        "logo.PNG",
        "/en/menu",
        "/especial",
        "https://other.example/es/a",
        "http://shop.example/es/b",
        "https://shop.example:444/es/c",
    ];
    frontier.add(links.map(|link| start.join(link).unwrap()));

    let taken =
        Vec::from_iter(std::iter::from_fn(|| frontier.take()).map(|url| url[url::Position::BeforePath..].to_owned()));
    assert_eq!(taken, ["/es/carta", "/es/menu.pdf", "/es/carta?orden=precio"]);
}

#[test]
fn a_pages_headings_go_under_its_title() {
    let url = Url::parse("https://shop.example/carta").unwrap();
    assert_eq!(
        section("La\ncarta", &url, "# Pizzas\n#1 en ventas"),
        "# La carta\n\nhttps://shop.example/carta\n\n## Pizzas\n#1 en ventas\n\n"
    );
}

#[test]
fn a_pages_section_is_found_again_in_its_site() {
    let urls = ["a", "ab", "b"].map(|path| Url::parse(&format!("https://shop.example/{path}")).unwrap());
    let sections = urls.each_ref().map(|url| section("Carta", url, "# Pizzas\nMuzza $9"));
    let site = sections[1..].concat();
    assert_eq!(
        urls.map(|url| section_in(&site, &url)),
        [None, Some(sections[1].trim_end()), Some(sections[2].trim_end())]
    );
}

#[test]
fn robots_txt_is_read_whatever_else_it_holds() {
    let page = "<p>Menú del día</p>".repeat(1500) + &"\n<p>日本料理</p>".repeat(50);
    let robots = Robots::read(format!("\u{feff}User-agent:\t*\r\n{page}\nDisallow: /menú\n").as_bytes());
    let allows = |path| robots.allows(&Url::parse(&format!("https://shop.example{path}")).unwrap());
    assert_eq!(["/menú/1", "/carta"].map(allows), [false, true]);
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn robots_txt_forbids_nothing_to_others_agents(lines in proptest::collection::vec("(Disallow:|Allow|Sitemap: |#|)[ */$%a-fé:]{0,12}", 0..9)) {
        let robots = Robots::read(format!("User-agent: other\n{}", lines.join("\n")).as_bytes());
        proptest::prop_assert!(robots.allows(&Url::parse("https://shop.example/a%c3?b").unwrap()));
    }
}

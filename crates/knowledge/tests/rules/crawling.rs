use recado_knowledge::crawl::{Frontier, section};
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

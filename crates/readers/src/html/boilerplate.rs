//! Finds the parts of a page that say nothing about the business. Names alone do not decide it: a restaurant's
//! "menu" and a bakery's "cookies" are what matters most.

use scraper::node::Element;

use super::{Node, attribute};
use crate::figures::has_price;

const NEVER_TEXT: &[&str] = &[
    "head", "script", "style", "template", "noscript", "svg", "canvas", "iframe", "object", "video", "audio",
    "textarea", "datalist", "title", "noframes", "noembed",
];
/// Crossed out, as a former price is.
const WITHDRAWN: &[&str] = &["del", "s", "strike"];
const CONSENT_NAMES: &[&str] =
    &["onetrust", "cookiebot", "cmplz", "didomi", "iubenda-cs", "cc-window", "cky-consent", "gdpr-banner"];
/// How much of an element is looked at to judge it.
const SAMPLE_NODES: usize = 400;

pub fn is_boilerplate(node: Node, element: &Element) -> bool {
    let name = element.name();
    if NEVER_TEXT.contains(&name) || WITHDRAWN.contains(&name) {
        return true;
    } else if matches!(name, "html" | "body" | "main" | "article") {
        return false;
    }
    let names =
        ["class", "id", "aria-label"].map(|name| attribute(element, name).unwrap_or("")).join(" ").to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| names.contains(word));
    let texts = || sample(node).filter_map(|node| node.value().as_text());
    let has_prices = || texts().any(|text| has_price(text));
    let asks_consent = || {
        let words = ["accept", "acept", "aceit", "akzept", "accett", "consent"];
        has(&["banner", "notice", "bar", "consent", "popup", "law", "aviso"])
            || texts().map(|text| text.to_lowercase()).any(|text| words.iter().any(|word| text.contains(word)))
    };
    // The same names are found on wrappers around the whole page.
    let is_within = |bytes| {
        node.descendants().nth(SAMPLE_NODES).is_none() && texts().map(|text| text.trim().len()).sum::<usize>() < bytes
    };
    let is_struck =
        has(&["line-through"]) || attribute(element, "style").is_some_and(|style| style.contains("line-through"));
    if has(CONSENT_NAMES)
        || has(&["cookie", "consent-banner"]) && is_within(1200) && asks_consent() && !has_prices()
        || (is_struck || has(&["skip-link", "skiptocontent", "table-of-contents"])) && is_within(200)
    {
        return true;
    }
    let in_margin = || {
        node.ancestors()
            .take(6)
            .filter_map(|node| node.value().as_element())
            .any(|above| matches!(above.name(), "header" | "footer" | "aside"))
    };
    let is_navigation =
        name == "nav" || matches!(attribute(element, "role"), Some("navigation" | "menubar" | "search"));
    match name {
        // A question that opens its answer is a button too.
        "button" => {
            attribute(element, "aria-expanded").is_none()
                && !has(&["accordion", "faq", "question"])
                && !has_prices()
                && !texts().any(|text| text.contains('?'))
        }
        "select" => !has_prices(),
        _ if is_navigation => !has_prices() && !sample(node).any(is_contact_link),
        "ul" | "ol" | "div" => {
            (has(&["nav", "menu", "breadcrumb"]) || name != "div" && in_margin())
                && has_only_links(node)
                && !has_prices()
        }
        _ => false,
    }
}

fn sample(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.descendants().take(SAMPLE_NODES)
}

fn link(node: Node<'_>) -> Option<&str> {
    node.value().as_element().filter(|element| element.name() == "a").and_then(|element| attribute(element, "href"))
}

fn is_contact_link(node: Node) -> bool {
    link(node).is_some_and(|address| ["tel:", "mailto:", "wa.me", "maps"].iter().any(|mark| address.contains(mark)))
}

fn has_only_links(node: Node) -> bool {
    let is_linked = |text: Node| text.ancestors().take(4).any(|above| link(above).is_some() && !is_contact_link(above));
    let mut words = sample(node)
        .filter(|node| node.value().as_text().is_some_and(|text| text.contains(char::is_alphanumeric)))
        .peekable();
    words.peek().is_some() && words.all(is_linked)
}

//! Web pages.

mod boilerplate;
mod hidden;
mod write;

use std::collections::HashSet;

use ego_tree::NodeRef;
use encoding_rs::Encoding;
use html5ever::tendril::TendrilSink;
use scraper::node::Element;
use scraper::{Html, HtmlTreeSink};
use url::Url;

use crate::markdown::Markdown;
use crate::{Limit, Refusal, plain};

/// Four attributes count as a node.
const MAX_NODES: usize = 700_000;
const MAX_WORDS_IN_A_TAG: usize = 100_000;
const MAX_DEPTH: usize = 400;
const MAX_LINKS: usize = 10_000;
const MAX_LINK_BYTES: usize = 2048;
const CHUNK_BYTES: usize = 512;

type Node<'a> = NodeRef<'a, scraper::Node>;

pub fn declared_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut tags = bytes[..bytes.len().min(4096)].split(|&byte| byte == b'<').skip(1);
    let declared = tags.find_map(|tag| tag.get(..4)?.eq_ignore_ascii_case(b"meta").then(|| plain::charset(tag))?);
    // A tag that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

/// Returns the page's links, if it has an address.
pub fn read(text: &str, url: Option<&Url>, out: &mut Markdown) -> Result<Vec<Url>, Refusal> {
    let page = parse(text)?;
    let root = page.tree.root();
    if let Some((title, _)) = elements(root).find(|(_, element)| element.name() == "title") {
        out.offer_title(&texts(title).collect::<String>());
    }
    write::page(root, out)?;
    Ok(url.map(|url| links(root, url)).unwrap_or_default())
}

/// The parser takes time by the square of the nesting and of a tag's attributes, so it is fed a little at a time.
fn parse(mut text: &str) -> Result<Html, Refusal> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    let (mut nodes, mut weight, mut text_length, mut words_in_tag) = (0, 0, 0, 0);
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.floor_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        text = rest;
        let page = parser.tokenizer.sink.sink.0.borrow();
        let added = page.tree.nodes().len() - nodes;
        nodes += added;
        let weigh = |node: Node| 1 + node.value().as_element().map_or(0, |element| element.attrs().count().div_ceil(4));
        weight += page.tree.nodes().rev().take(added).map(weigh).sum::<usize>();
        let Some(newest) = page.tree.nodes().next_back() else { continue };
        let length = newest.value().as_text().map_or(0, |text| text.len());
        words_in_tag = if added > 0 || std::mem::replace(&mut text_length, length) != length {
            0
        } else {
            words_in_tag + chunk.split_ascii_whitespace().count()
        };
        if weight > MAX_NODES || newest.ancestors().count() > MAX_DEPTH || words_in_tag > MAX_WORDS_IN_A_TAG {
            return Err(Refusal::TooLarge(Limit::Complexity));
        }
    }
    Ok(parser.finish())
}

fn elements<'a>(root: Node<'a>) -> impl Iterator<Item = (Node<'a>, &'a Element)> {
    root.descendants().filter_map(|node| Some((node, node.value().as_element()?)))
}

fn texts<'a>(root: Node<'a>) -> impl Iterator<Item = &'a str> {
    root.descendants().filter_map(|node| node.value().as_text()).map(|text| &**text)
}

/// Cheaper than the library's look-up, which interns the name on each call.
fn attribute<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    element.attrs().find(|(each, _)| *each == name).map(|(_, value)| value)
}

fn links(root: Node, url: &Url) -> Vec<Url> {
    let base =
        elements(root).filter(|(_, element)| element.name() == "base").find_map(|(_, base)| attribute(base, "href"));
    let base = base.filter(|base| base.len() <= MAX_LINK_BYTES).and_then(|base| url.join(base).ok());
    let addresses = elements(root).filter_map(|(_, element)| match element.name() {
        "a" | "area" => attribute(element, "href"),
        // Menus are often a PDF or another page in a frame.
        "iframe" | "frame" | "embed" => attribute(element, "src"),
        "object" => attribute(element, "data"),
        _ => None,
    });
    let mut seen = HashSet::new();
    addresses
        .filter(|address| address.len() <= MAX_LINK_BYTES)
        .filter_map(|address| base.as_ref().unwrap_or(url).join(address).ok())
        .filter(|link| matches!(link.scheme(), "http" | "https"))
        .filter_map(|mut link| {
            link.set_fragment(None);
            seen.insert(link.clone()).then_some(link)
        })
        .take(MAX_LINKS)
        .collect()
}

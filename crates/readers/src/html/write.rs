//! Walks a page without recursion, and writes its blocks.

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use scraper::node::Element;

use super::boilerplate::is_boilerplate;
use super::hidden::Hidden;
use super::{Node, attribute, texts};
use crate::Refusal;
use crate::figures::{self, is_currency_sign, is_figure, is_price};
use crate::flow::{Flow, Span};
use crate::markdown::{Markdown, is_blank};

const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "ol",
    "option",
    "p",
    "pre",
    "section",
    "summary",
    "ul",
];
const MAX_CARD_NODES: usize = 80;
const MAX_CARD_BYTES: usize = 500;

pub fn page(root: Node, out: &mut Markdown) -> Result<(), Refusal> {
    let hidden = Hidden::of(root);
    let mut writer = Writer {
        flow: Flow::new(out),
        line: String::new(),
        lists: Vec::new(),
        item: None,
        heading: None,
        card: None,
        bold: 0,
        preformatted: 0,
        has_plain_text: false,
    };
    let mut skipped: Option<NodeId> = None;
    for edge in root.traverse() {
        match edge {
            Edge::Close(node) if skipped == Some(node.id()) => skipped = None,
            _ if skipped.is_some() => {}
            Edge::Open(node) => match node.value() {
                scraper::Node::Text(text) => writer.text(text),
                scraper::Node::Element(element) if hidden.contains(element) || is_boilerplate(node, element) => {
                    skipped = Some(node.id())
                }
                scraper::Node::Element(element) if element.name() == "sup" => {
                    figures::push_raised(&mut writer.line, &texts(node).collect::<String>());
                    skipped = Some(node.id());
                }
                scraper::Node::Element(element) => writer.open(node, element)?,
                _ => {}
            },
            Edge::Close(node) => node.value().as_element().map_or(Ok(()), |element| writer.close(node, element))?,
        }
    }
    writer.flush()
}

struct Writer<'a> {
    flow: Flow<'a>,
    line: String,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u32>>,
    /// The number, if any, of a list item whose first line is still to come.
    item: Option<Option<u32>>,
    heading: Option<usize>,
    /// The element that is being kept on one line.
    card: Option<NodeId>,
    bold: usize,
    preformatted: usize,
    /// The open cell has text that is not bold.
    has_plain_text: bool,
}

impl Writer<'_> {
    fn text(&mut self, text: &str) {
        self.has_plain_text |= self.bold == 0 && !is_blank(text);
        let keeps_lines = self.preformatted > 0;
        self.line.extend(text.chars().map(|each| if each.is_ascii_whitespace() && !keeps_lines { ' ' } else { each }));
    }

    fn open(&mut self, node: Node, element: &Element) -> Result<(), Refusal> {
        let name = element.name();
        let number = |name| attribute(element, name).and_then(|value| value.trim().parse::<u32>().ok());
        match name {
            "b" | "strong" => self.bold += 1,
            "br" => self.line.push('\n'),
            "table" | "tr" | "td" | "th" => self.flush()?,
            _ if !BLOCKS.contains(&name) => self.part_from_neighbour(node, element),
            // A term and its description, such as a day and its hours, share a line.
            _ if self.card.is_some() || name == "dd" => self.line.push('\t'),
            _ => {
                self.flush()?;
                self.card = is_card(node).then(|| node.id());
            }
        }
        match name {
            "table" => self.flow.start_table()?,
            "tr" => self.flow.start_row(),
            "td" | "th" => {
                let rows = number("rowspan").unwrap_or(1);
                self.flow.start_cell(Span {
                    columns: number("colspan").unwrap_or(1) as usize,
                    rows,
                    continues_above: false,
                });
                self.has_plain_text = false;
            }
            "pre" => self.preformatted += 1,
            "ul" | "ol" => self.lists.push((name == "ol").then(|| number("start").unwrap_or(1))),
            "li" if self.card.is_none_or(|card| card == node.id()) => {
                let next = self.lists.last_mut().and_then(Option::as_mut);
                self.item = Some(next.map(|next| std::mem::replace(next, next.saturating_add(1))));
            }
            _ if self.card.is_none() => self.heading = heading_level(name).or(self.heading),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, node: Node, element: &Element) -> Result<(), Refusal> {
        let name = element.name();
        if self.card == Some(node.id()) {
            self.flush()?;
            self.card = None;
        } else if BLOCKS.contains(&name) && (self.card.is_some() || name == "dt") {
            self.line.push('\t');
        } else if BLOCKS.contains(&name) || matches!(name, "td" | "th") {
            self.flush()?;
        }
        match name {
            "b" | "strong" => self.bold -= 1,
            "pre" => self.preformatted -= 1,
            "td" | "th" => self.flow.end_cell(name == "th" || !self.has_plain_text)?,
            "table" => self.flow.end_table()?,
            "ul" | "ol" => _ = self.lists.pop(),
            "li" if self.card.is_none() => self.item = None,
            _ if heading_level(name).is_some() => self.heading = None,
            _ => {}
        }
        Ok(())
    }

    /// Style sheets set a name and its price apart where the markup has no space between them.
    fn part_from_neighbour(&mut self, node: Node, element: &Element) {
        let first = node.descendants().take(8).find_map(|node| node.value().as_text());
        let (Some(last), Some(text)) = (self.line.chars().next_back(), first) else { return };
        let class = attribute(element, "class").unwrap_or("");
        let is_cents = text.len() == 2 && ["cents", "fraction", "decimal"].iter().any(|word| class.contains(word));
        let follows_element = node.prev_sibling().is_some_and(|sibling| sibling.value().is_element());
        let starts_figure = text.starts_with(|first: char| first.is_ascii_digit() || is_currency_sign(first));
        let is_unit = text.trim().chars().all(is_currency_sign);
        let starts_name = text.starts_with(char::is_uppercase) && !last.is_uppercase();
        let follows_word = last.is_alphabetic() || last == ')';
        if last.is_ascii_digit() && is_cents {
            self.line.push('.');
        } else if follows_word && starts_figure
            || last.is_alphanumeric()
                && follows_element
                && (starts_name || starts_figure && !is_unit && !class.is_empty())
        {
            self.line.push('\t');
        }
    }

    fn flush(&mut self) -> Result<(), Refusal> {
        let mut line = std::mem::take(&mut self.line);
        if is_blank(&line) {
            return Ok(());
        } else if self.card.is_some() {
            line = join_card(&line);
        }
        match (self.heading, self.item.take()) {
            (Some(level), _) => self.flow.out().heading(level, &line),
            (None, Some(number)) => self.flow.out().item(self.lists.len().saturating_sub(1), number, &line),
            (None, None) => self.flow.out().paragraph(&line),
        }
    }
}

fn heading_level(name: &str) -> Option<usize> {
    name.strip_prefix('h')?.parse().ok()
}

fn join_card(line: &str) -> String {
    let mut pieces: Vec<String> = Vec::new();
    for piece in line.split(['\t', '\n']).map(str::trim).filter(|piece| !piece.is_empty()) {
        match pieces.last_mut() {
            Some(last) if !is_figure(last) && !is_figure(piece) && last.chars().count() > 2 => {
                last.extend([" — ", piece])
            }
            _ => pieces.push(piece.to_owned()),
        }
    }
    figures::join(pieces.iter().map(String::as_str))
}

/// A small block with one price: a dish or product, whose name, description and price are blocks in any order.
fn is_card(node: Node) -> bool {
    let (mut prices, mut bytes, mut headings) = (0, 0, 0);
    // The text before, unless it was counted or ends a price that was.
    let (mut previous, mut follows_price) = ("", false);
    for (index, inner) in node.descendants().enumerate() {
        match inner.value() {
            _ if index > MAX_CARD_NODES => return false,
            scraper::Node::Text(text) if !is_blank(text) => {
                let text = text.trim();
                let class = inner.parent().and_then(|parent| attribute(parent.value().as_element()?, "class"));
                let is_named =
                    class.is_some_and(|class| ["price", "precio", "preco"].iter().any(|word| class.contains(word)));
                let is_withdrawn = inner
                    .ancestors()
                    .take(4)
                    .filter_map(|node| node.value().as_element())
                    .any(|above| matches!(above.name(), "del" | "s"));
                // A currency sign often has an element of its own, on either side of the amount.
                let is_sign = |text: &str| !text.is_empty() && text.chars().all(is_currency_sign);
                let is_split = is_sign(previous) && is_figure(text) || is_figure(previous) && is_sign(text);
                let is_amount = is_price(text) || is_named && is_figure(text) || is_split;
                // A price in running text belongs to a sibling item, which must not be swallowed.
                prices += match is_amount {
                    true => usize::from(!is_withdrawn),
                    false => 2 * usize::from(figures::ends_with_price(text)),
                };
                let is_cents = follows_price && text.len() == 2 && is_figure(text);
                (previous, follows_price) = (if is_amount || is_cents { "" } else { text }, is_amount);
                bytes += text.len();
            }
            scraper::Node::Element(element)
                if index > 0 && matches!(element.name(), "table" | "h1" | "footer" | "main" | "li") =>
            {
                return false;
            }
            scraper::Node::Element(element) => headings += usize::from(heading_level(element.name()).is_some()),
            _ => {}
        }
    }
    let is_outer = node
        .value()
        .as_element()
        .is_some_and(|element| matches!(element.name(), "dl" | "section" | "main" | "footer" | "h1"));
    prices == 1 && bytes <= MAX_CARD_BYTES && headings <= 1 && !is_outer
}

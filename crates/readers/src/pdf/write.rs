//! Writes a page's regions as headings, tables, priced items and paragraphs.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{self, Line};
use super::phrases::{Phrase, Style};
use super::{columns, rows};
use crate::markdown::Markdown;
use crate::{Refusal, figures, table};

const MAX_HEADING_CHARS: usize = 70;
/// In ems, between the lines of a paragraph or of a dish.
const MAX_LINE_GAP: f32 = 1.75;
const MAX_GAP_IN_DISH: f32 = 2.4;
/// A card as tall as its neighbours has its price at the foot, however short its description is.
const MAX_GAP_IN_CARD: f32 = 9.0;
const MAX_LINES_IN_DISH: usize = 6;

#[derive(Default)]
pub struct Writer {
    /// The last table's names and columns, for its rest below a heading or on the next page.
    header: (Vec<String>, Vec<rows::Column>),
    /// The size of the document's title.
    title_size: Option<f32>,
}

/// The styles that most of a page's text and most of its dishes have.
struct Styles {
    body: Style,
    dish: Option<Style>,
    dishes_are_capitals: bool,
}

impl Writer {
    pub fn page(&mut self, number: usize, phrases: Vec<Phrase>, out: &mut Markdown) -> Result<(), Refusal> {
        let mut lines = lines::group(phrases);
        drop_page_number(&mut lines, number);
        lines.iter_mut().for_each(lines::join_neighbours);
        let mut regions = columns::regions(lines);
        regions.iter_mut().flatten().for_each(lines::join_neighbours);
        let Some(styles) = Styles::of(&regions) else { return Ok(()) };

        for region in &regions {
            let (mut written, mut at) = (0, 0);
            while at < region.len() {
                let (length, is_table) = rows::extent(&region[at..], |line| styles.is_heading(line));
                if is_table {
                    self.text(&region[written..at], &styles, out)?;
                    self.table(&region[at..at + length], out)?;
                    written = at + length;
                }
                at += length;
            }
            self.text(&region[written..], &styles, out)?;
        }
        Ok(())
    }

    fn table(&mut self, lines: &[Line], out: &mut Markdown) -> Result<(), Refusal> {
        let (columns, (names, former)) = (rows::columns(lines), &self.header);
        let is_aligned = columns.iter().zip(former).all(|(new, old)| new.0 < old.1 && old.0 < new.1);
        self.header = (table::write(rows::grid(lines, &columns)?, if is_aligned { names } else { &[] }, out)?, columns);
        Ok(())
    }

    fn text(&mut self, mut lines: &[Line], styles: &Styles, out: &mut Markdown) -> Result<(), Refusal> {
        while let Some(first) = lines.first() {
            let length = if let Some((length, dish)) = dish(lines, styles) {
                out.item(0, None, &dish)?;
                length
            } else if styles.is_heading(first) {
                let is_wrapped = |pair: &&[Line]| {
                    pair[1].style() == first.style() && styles.is_heading(&pair[1]) && pair[1].below(&pair[0]) < 1.35
                };
                let length = 1 + lines.windows(2).take(2).take_while(is_wrapped).count();
                out.heading(self.level(first, styles), &run_on(&lines[..length]))?;
                length
            } else {
                let goes_on = |at: &usize| {
                    let (line, above) = (&lines[*at], &lines[at - 1]);
                    line.below(above) <= MAX_LINE_GAP
                        && !styles.is_heading(line)
                        && bullet(&line.text()).is_none()
                        && dish(&lines[*at..], styles).is_none()
                };
                let length = 1 + (1..lines.len()).take_while(goes_on).count();
                let text = run_on(&lines[..length]);
                match bullet(&text) {
                    Some(item) => out.item(0, None, item)?,
                    None => out.paragraph(&text)?,
                }
                length
            };
            lines = &lines[length..];
        }
        Ok(())
    }

    fn level(&mut self, heading: &Line, styles: &Styles) -> usize {
        match heading.size() {
            size if size < styles.dish.unwrap_or(styles.body).size() * 1.12 => 3,
            size if size >= *self.title_size.get_or_insert(size) => 1,
            _ => 2,
        }
    }
}

/// It would be taken for the price of the dish above it.
fn drop_page_number(lines: &mut Vec<Line>, number: usize) {
    let is_number = |line: &Line| line.text().trim_matches(['-', '–', ' ']) == number.to_string();
    if let [.., above, last] = &lines[..]
        && is_number(last)
        && last.below(above) > 2.0
    {
        lines.pop();
    } else if lines.len() > 1 && is_number(&lines[0]) {
        lines.remove(0);
    }
}

fn bullet(text: &str) -> Option<&str> {
    text.strip_prefix(['•', '●', '▪', '◦', '■', '‣']).or(text.strip_prefix("- "))
}

/// Joins the lines of a sentence, and keeps other line breaks.
fn run_on(lines: &[Line]) -> String {
    let mut text = String::new();
    for line in lines {
        let is_hyphenated = text.strip_suffix('-').is_some_and(|word| word.ends_with(char::is_lowercase));
        match line.starts_in_lower_case() {
            true if is_hyphenated => _ = text.pop(),
            true => text.push(' '),
            false => text.push('\n'),
        }
        text.push_str(&line.text());
    }
    text.trim_start().to_owned()
}

/// The dish that starts at the first line, on one line with its price and description, and how many lines it took.
fn dish(lines: &[Line], styles: &Styles) -> Option<(usize, String)> {
    let name = &lines[0];
    let priced = lines.iter().take(MAX_LINES_IN_DISH).position(Line::is_priced)?;
    let is_close = |at: usize| lines[at].below(&lines[at - 1]) <= MAX_GAP_IN_DISH;
    let describes = |at: usize| {
        is_close(at)
            && (lines[at].style() < name.style()
                || lines[at].starts_in_lower_case() && lines[at].style() == name.style())
    };
    let has_lone_price = lines[priced].is_only_figures();
    let is_dish = match priced {
        // A price that is set a little high comes before its dish.
        0 if has_lone_price => {
            return lines
                .get(1)
                .filter(|next| next.below(name) < 1.0 && !next.is_priced())
                .map(|next| (2, format!("{}: {}", next.text(), name.text())));
        }
        0 => name.cells.len() > 1 || !name.starts_in_lower_case() && name.cells[0].text.len() < MAX_HEADING_CHARS,
        _ => {
            let wraps = |at: usize| {
                at == 1
                    && lines[1].style() == name.style()
                    && lines[1].below(name) < 1.3
                    && has_lone_price
                    && priced > 2
            };
            let is_named =
                Some(name.style()) == styles.dish || priced == 1 && has_lone_price && !styles.is_heading(name);
            let gap = lines[priced].below(&lines[priced - 1]);
            let ends_card = gap < MAX_GAP_IN_CARD
                && Some(name.style()) == styles.dish
                && figures::is_price(&lines[priced].text())
                && lines.get(priced + 1).is_none_or(|next| next.below(&lines[priced]) > MAX_LINE_GAP);
            let is_reached = has_lone_price && (gap < 3.5 || ends_card) || describes(priced);
            let is_spread = |at: usize| {
                ends_card
                    && has_lone_price
                    && lines[at].style() < name.style()
                    && lines[at].below(&lines[at - 1]) < MAX_GAP_IN_CARD / 2.0
            };
            is_named
                && is_reached
                && (1..priced).all(|at| describes(at) || wraps(at) || is_spread(at))
                && (has_lone_price || lines[priced].cells.len() > 1 || lines[priced].style() < name.style())
        }
    };
    if !is_dish {
        return None;
    }
    // A price that is centred on a name of two lines lies between them.
    let is_rest_of_name = |at: usize| has_lone_price && at == priced + 1 && lines[at].below(&lines[priced]) < 0.9;
    let starts_next =
        |at: usize| lines[at].style() == name.style() && lines.get(at + 1).is_some_and(Line::is_only_figures);
    let follows = |&at: &usize| !lines[at].is_priced() && (is_rest_of_name(at) || describes(at) && !starts_next(at));
    let length = priced + 1 + (priced + 1..lines.len()).take(MAX_LINES_IN_DISH).take_while(follows).count();

    let mut parts = lines[..length].to_vec();
    // A price beside the description is the dish's, but "Small 8" above "Large 10" is not.
    let has_sizes = lines.get(length).is_some_and(|next| next.is_priced() && next.style() == lines[priced].style());
    let is_beside_description = priced > 0 && !has_sizes && parts[priced].style() < name.style();
    let price = match has_lone_price {
        true => Some(lines[priced].text()),
        false => parts[priced].cells.pop_if(|last| is_beside_description && last.is_figure).map(|last| last.text),
    };
    let is_name = |(at, line): &(usize, &Line)| {
        *at == 0 || line.style() == name.style() && !line.is_only_figures() && (*at <= priced || is_rest_of_name(*at))
    };
    let select = |wanted: bool| {
        let lines = parts.iter().enumerate().filter(|part| is_name(part) == wanted && !part.1.is_only_figures());
        run_on(&lines.map(|(_, line)| line.clone()).collect::<Vec<_>>())
    };
    let (mut text, description) = (select(true), select(false));
    if let Some(price) = price {
        text.extend([": ", &price]);
    }
    if !description.is_empty() {
        text.extend([" — ", &description]);
    }
    Some((length, bullet(&text).unwrap_or(&text).to_owned()))
}

impl Styles {
    fn of(regions: &[Vec<Line>]) -> Option<Self> {
        let mut letters: BTreeMap<Style, usize> = BTreeMap::new();
        // How many prices have each style in the lines that lead up to them.
        let mut before_price: BTreeMap<Style, usize> = BTreeMap::new();
        let (mut prices, mut capitals) = (0, 0);
        for region in regions {
            region
                .iter()
                .flat_map(|line| &line.cells)
                .for_each(|cell| *letters.entry(cell.style).or_default() += cell.text.len());
            for lead in region.split_inclusive(Line::is_priced).filter(|lead| lead[lead.len() - 1].is_priced()) {
                let named = || lead.iter().rev().take(MAX_LINES_IN_DISH).filter(|line| !line.is_only_figures());
                named()
                    .map(Line::style)
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .for_each(|style| *before_price.entry(style).or_default() += 1);
                capitals += usize::from(named().any(is_in_capitals));
                prices += 1;
            }
        }
        let most = before_price.values().copied().max().unwrap_or(0);
        let dish = before_price
            .iter()
            .rev()
            .find(|(_, count)| **count >= 2 && **count * 10 >= most * 7)
            .map(|(style, _)| *style);
        let body = *letters.iter().max_by_key(|(_, count)| **count)?.0;
        Some(Styles { body, dish, dishes_are_capitals: capitals * 10 >= prices * 7 })
    }

    fn is_heading(&self, line: &Line) -> bool {
        let usual = self.dish.map_or(self.body, |dish| dish.max(self.body));
        let text = &line.label().text;
        let is_emphasised = line.style().bold && !usual.bold || is_in_capitals(line) && !self.dishes_are_capitals;
        let stands_out = line.size() >= usual.size() * 1.12
            || line.size() >= usual.size() && is_emphasised && !text.ends_with(['.', ',']) && !text.contains(": ");
        stands_out && !line.is_priced() && line.label().is_wordy() && text.chars().count() <= MAX_HEADING_CHARS
    }
}

fn is_in_capitals(line: &Line) -> bool {
    let text = &line.label().text;
    text.chars().filter(|letter| letter.is_uppercase()).count() > 3 && !text.contains(char::is_lowercase)
}

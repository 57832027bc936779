//! The figures of a menu or a price list, each with the names of its line, its headings and its column.

use std::collections::HashSet;

use super::{Above, MONEY_KEY, Reader};
use crate::evidence::{listed, name_words};
use crate::figures::reading::{self, Unit};
use crate::names;
use crate::tokens::tokenize;

/// A longer cell describes its row, and does not name it.
const LONGEST_LABEL: usize = 80;
/// A price alone on its line is of one of the last few lines.
const LINES_ABOVE: usize = 3;

impl Reader<'_> {
    /// All make one list, so that one dish's price is no source for another's.
    pub(super) fn documents(&mut self, documents: &[(&str, &str)]) {
        self.sources.lists += 1;
        let all = Above { list: Some(self.sources.lists), is_documented: true, ..Above::default() };
        for (title, text) in documents {
            self.document(title, text, &all);
        }
    }

    fn document(&mut self, title: &str, text: &str, all: &Above) {
        let (mut heading, mut header, mut unpriced) = (names_in(title), Vec::new(), Vec::new());
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
        while let Some(line) = lines.next() {
            let mut above = Above { names: heading.clone(), ..all.clone() };
            if line.starts_with('#') {
                self.prose(line, all);
                (heading, header, unpriced) = (names_in(line), Vec::new(), Vec::new());
            } else if line.contains('|') && lines.next_if(|next| is_rule(next)).is_some() {
                self.prose(line, &above);
                header = cells(line);
            } else if line.contains('|') && !header.is_empty() {
                self.row(&header, &cells(line), above);
            } else {
                let (own, has_digits) = (names_in(line), line.contains(|mark: char| mark.is_ascii_digit()));
                if own.is_empty() {
                    above.names.extend(unpriced.iter().rev().take(LINES_ABOVE).flatten().cloned());
                }
                self.prose(&without_leaders(line), &above);
                if has_digits { unpriced.clear() } else { unpriced.push(own) }
            }
        }
    }

    /// Each cell is a thing of its own, so that the small size's price is not the large one's.
    fn row(&mut self, header: &[&str], cells: &[&str], mut above: Above) {
        above.names.extend(cells.iter().filter(|cell| cell.len() <= LONGEST_LABEL).flat_map(|cell| names_in(cell)));
        for (cell, column) in cells.iter().zip(header.iter().chain(std::iter::repeat(&""))) {
            let mut above = above.clone();
            above.names.extend(names_in(column));
            let thing = self.thing(&above, []);
            let key = name_words(column);
            self.text(&key, cell, thing, &above);
            // Under "3 days" or "month" stands what that long costs.
            if key
                .iter()
                .filter_map(|word| reading::unit(word))
                .any(|unit| unit != Unit::Minutes || column.contains(char::is_numeric))
            {
                self.text(&[], cell, thing, &above);
            }
        }
    }
}

/// Without "price" or a currency, which every line may have.
fn names_in(text: &str) -> HashSet<String> {
    let mut tokens = tokenize(text);
    tokens.retain(|token| !listed(MONEY_KEY, &token.folded) && !reading::is_currency(token));
    names::of(&tokens).collect()
}

fn is_rule(line: &str) -> bool {
    line.contains('-') && line.chars().all(|mark| "|-: ".contains(mark))
}

fn cells(line: &str) -> Vec<&str> {
    let mut is_escaped = false;
    let is_border = |mark| !std::mem::replace(&mut is_escaped, mark == '\\') && mark == '|';
    line.strip_prefix('|').unwrap_or(line).split(is_border).map(str::trim).collect()
}

/// The dots that lead to a price would end the dish's sentence, and so would a stop just before it.
fn without_leaders(line: &str) -> String {
    let pieces = line.split("..").map(|piece| piece.trim_matches(['.', ' ']));
    let line = Vec::from_iter(pieces.filter(|piece| !piece.is_empty())).join(" ");
    match line.rsplit_once(". ") {
        Some((dish, price)) if names_in(price).is_empty() => format!("{} {price}", dish.replace(". ", " ")),
        _ => line,
    }
}

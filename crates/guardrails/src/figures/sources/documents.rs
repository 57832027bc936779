//! The figures of a menu or a price list, each with the names of its line, its headings and its column.

use super::{Above, MONEY_KEY, Reader};
use crate::evidence::{listed, name_words};
use crate::figures::listings::numbers_as_names;
use crate::figures::reading::{self, Unit};
use crate::names;
use crate::tables::{is_pasted_row, is_rule};
use crate::tokens::{Kind, tokenize};

/// A longer cell describes its row, and does not name it.
const LONGEST_LABEL: usize = 80;
/// A price alone on its line is of one of the last few lines.
const LINES_ABOVE: usize = 3;
/// Of a heading, a label or a row. Each figure below it takes a copy.
const MOST_NAMES: usize = 12;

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
        let (mut headings, mut header, mut unpriced) = (vec![(0, names_in(title))], Vec::new(), Vec::new());
        let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
        while let Some(line) = lines.next() {
            let level = line.bytes().take_while(|mark| *mark == b'#').count().min(6);
            headings.retain(|(above, _)| level == 0 || *above < level);
            // A title is too general to name a thing that has a heading.
            let names = headings.iter().skip(usize::from(headings.len() > 1 || level > 0)).flat_map(|(_, names)| names);
            let mut above = Above { names: names.take(2 * MOST_NAMES).cloned().collect(), ..all.clone() };
            let (own, has_digits) = (names_in(line), line.contains(|mark: char| mark.is_ascii_digit()));
            let is_header = line.contains('|') && lines.next_if(|next| is_rule(next)).is_some()
                || !has_digits
                    && header.is_empty()
                    && is_pasted_row(line)
                    && lines.peek().is_some_and(|next| is_pasted_row(next));
            if is_header {
                self.prose(line, &above);
                header = cells(line);
            } else if !header.is_empty() && (line.contains('|') || is_pasted_row(line)) {
                self.row(&header, &cells(line), above);
            } else if has_digits || level > 0 {
                if own.is_empty() {
                    above.names.extend(unpriced.iter().rev().take(LINES_ABOVE).flatten().cloned());
                }
                // "House wine: glass 4.50, bottle 19".
                let lead = line.split_once(": ").filter(|(label, _)| !label.contains(char::is_numeric));
                above.names.extend(lead.into_iter().flat_map(|(label, _)| names_in(label)));
                self.prose(&without_leaders(line.trim()), &above);
                (header, unpriced) = (Vec::new(), Vec::new());
                headings.extend((level > 0).then_some((level, own)));
            } else {
                self.prose(line, &above);
                header.clear();
                unpriced.push(own);
            }
        }
    }

    /// Each cell is a thing of its own, so that the small size's price is not the large one's.
    fn row(&mut self, header: &[&str], cells: &[&str], mut above: Above) {
        above.names.extend(
            cells.iter().filter(|cell| cell.len() <= LONGEST_LABEL).flat_map(|cell| label(cell)).take(MOST_NAMES),
        );
        for (cell, column) in cells.iter().zip(header.iter().chain(std::iter::repeat(&""))) {
            if !cell.contains(|mark: char| mark.is_ascii_digit()) {
                continue;
            }
            let column = &column[..column.floor_char_boundary(LONGEST_LABEL)];
            let mut above = above.clone();
            above.names.extend(label(column));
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
fn names_in(text: &str) -> Vec<String> {
    let mut tokens = tokenize(text);
    tokens.retain(|token| !listed(MONEY_KEY, &token.folded) && !reading::is_currency(token));
    names::of(&tokens).take(MOST_NAMES).collect()
}

/// Of a cell or a column. One that has only figures names nothing.
fn label(text: &str) -> Vec<String> {
    let tokens = tokenize(text);
    let has_a_word =
        tokens.iter().any(|token| token.kind == Kind::Word && token.folded != "r" && !reading::is_currency(token));
    names_in(text).into_iter().chain(numbers_as_names(&tokens).filter(|_| has_a_word)).collect()
}

fn cells(line: &str) -> Vec<&str> {
    if !line.contains('|') {
        return line.split('\t').map(str::trim).collect();
    }
    let line = line.trim();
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

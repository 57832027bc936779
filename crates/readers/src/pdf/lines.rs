//! Sorts phrases into lines.

use super::phrases::{Phrase, Style};
use crate::figures::{self, is_currency_sign};

const BULLETS: &[&str] = &["•", "●", "▪", "◦", "■", "‣", "-", "–", "*"];

/// One phrase or more, from left to right.
#[derive(Clone)]
pub struct Line {
    pub cells: Vec<Phrase>,
}

impl Line {
    /// The phrase that sets the line's style: its first with words.
    pub fn label(&self) -> &Phrase {
        self.cells.iter().find(|cell| cell.is_wordy()).unwrap_or(&self.cells[0])
    }

    pub fn style(&self) -> Style {
        self.label().style
    }

    pub fn size(&self) -> f32 {
        self.label().size()
    }

    pub fn y(&self) -> f32 {
        self.label().y
    }

    /// The distance down from another line, in ems of the smaller text.
    pub fn below(&self, above: &Line) -> f32 {
        (self.y() - above.y()) / self.size().min(above.size())
    }

    pub fn is_priced(&self) -> bool {
        self.cells.iter().any(|cell| cell.is_priced)
    }

    pub fn is_only_figures(&self) -> bool {
        self.cells.iter().all(|cell| cell.is_figure)
    }

    pub fn starts_in_lower_case(&self) -> bool {
        self.cells[0].text.starts_with(char::is_lowercase)
    }

    pub fn text(&self) -> String {
        figures::join(self.cells.iter().map(|cell| cell.text.as_str()))
    }
}

pub fn group(mut phrases: Vec<Phrase>) -> Vec<Line> {
    phrases.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut lines: Vec<Line> = Vec::new();
    for phrase in phrases {
        match lines.last_mut() {
            Some(line) if is_level(&line.cells[0], &phrase) => line.cells.push(phrase),
            _ => lines.push(Line { cells: vec![phrase] }),
        }
    }
    lines.iter_mut().for_each(|line| line.cells.sort_by(|a, b| a.left.total_cmp(&b.left)));
    lines
}

fn is_level(upper: &Phrase, lower: &Phrase) -> bool {
    lower.y - upper.y <= 0.5 * lower.size().min(upper.size() * 1.6)
}

/// Joins neighbours that were drawn at different times, and an amount with the currency sign that stands apart.
pub fn join_neighbours(line: &mut Line) {
    line.cells.dedup_by(|next, last| {
        let gap = (next.left - last.right) / last.size().max(next.size());
        let is_sign =
            |cell: &Phrase| cell.text.chars().count() <= 3 && cell.text.ends_with(is_currency_sign) && !cell.is_figure;
        let is_bullet = BULLETS.contains(&last.text.as_str()) && next.is_wordy() && gap < 2.5;
        let is_raised = next.size() < last.size() * 0.85 && next.y < last.y - last.size() * 0.15;
        let are_two_prices = gap > 0.12 && figures::is_price(&last.text) && figures::is_price(&next.text);
        // A price that was changed by covering it is still in the file, under the new one.
        if gap < -1.0 && last.is_figure && next.is_figure {
            if next.order > last.order {
                std::mem::swap(last, next);
            }
            return true;
        } else if gap < 0.4 && is_raised {
            figures::push_raised(&mut last.text, &next.text);
        } else if (-0.5..0.5).contains(&gap) && last.is_figure == next.is_figure && !are_two_prices
            || is_sign(last) && next.is_figure
            || is_bullet
            || last.is_figure && is_sign(next) && gap < 0.8
        {
            last.text.extend([if gap.abs() < 0.12 { "" } else { " " }, &next.text]);
            if is_bullet || next.is_figure {
                (last.style, last.y) = (next.style, next.y);
            }
        } else {
            return false;
        }
        last.right = next.right;
        last.classify();
        true
    });
}

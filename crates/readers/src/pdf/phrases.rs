//! Joins glyphs into phrases: text that runs on without a wide gap or a line of dots.
//! Distances are in ems, which are multiples of the font's size.

use std::collections::BTreeMap;

use super::content::Glyph;
use crate::figures::{self, is_figure};

const WORD_GAP: f32 = 0.15;
const PHRASE_GAP: f32 = 0.75;
const PHRASE_GAP_WITH_SPACE: f32 = 0.95;

#[derive(Clone)]
pub struct Phrase {
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// The baseline.
    pub y: f32,
    pub style: Style,
    /// Its place in the order of drawing, which is often the order of writing.
    pub order: usize,
    pub is_figure: bool,
    /// It is a figure, or ends with a price.
    pub is_priced: bool,
}

/// The greater stands out more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Style {
    half_points: u16,
    pub bold: bool,
    upright: bool,
}

impl Style {
    pub fn size(self) -> f32 {
        f32::from(self.half_points.max(1)) / 2.0
    }
}

impl Phrase {
    pub fn size(&self) -> f32 {
        self.style.size()
    }

    pub fn is_wordy(&self) -> bool {
        !self.is_figure && self.text.contains(char::is_alphabetic)
    }

    pub fn classify(&mut self) {
        // "3." numbers a dish.
        self.is_figure =
            is_figure(&self.text) && !self.text.ends_with(['.', ')']) || figures::is_priced_measure(&self.text);
        self.is_priced = self.is_figure || figures::ends_with_price(&self.text);
    }
}

/// Text that is turned another way is laid out on its own, after the main text.
pub fn by_direction(glyphs: &[Glyph]) -> Vec<Vec<Phrase>> {
    let mut directions: BTreeMap<i16, Vec<Glyph>> = BTreeMap::new();
    glyphs.iter().for_each(|glyph| directions.entry(glyph.degrees).or_default().push(*glyph));
    let mut directions: Vec<_> = directions.into_values().collect();
    directions.sort_by_key(|glyphs| std::cmp::Reverse(glyphs.len()));
    directions.iter().map(|glyphs| without_shadows(phrases(glyphs))).collect()
}

/// Shadows, outlines and false bold draw the same words again in nearly the same place.
fn without_shadows(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    phrases.sort_by(|a, b| a.text.cmp(&b.text).then(a.y.total_cmp(&b.y)));
    let mut kept: Vec<Phrase> = Vec::new();
    for phrase in phrases {
        let is_near = |a: f32, b: f32| (a - b).abs() < 0.3 * phrase.size();
        let mut level =
            kept.iter().rev().take(64).take_while(|other| other.text == phrase.text && is_near(other.y, phrase.y));
        if !level.any(|other| is_near(other.left, phrase.left)) {
            kept.push(phrase);
        }
    }
    kept
}

fn phrases(glyphs: &[Glyph]) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    // Each glyph, and whether a space was drawn before it.
    let mut run: Vec<(Glyph, bool)> = Vec::new();
    let mut spaced = false;
    for glyph in glyphs {
        if crate::markdown::is_blank(glyph.character.encode_utf8(&mut [0; 4])) {
            spaced |= glyph.character.is_whitespace();
            continue;
        }
        if let Some((last, _)) = run.last() {
            let size = last.size.max(glyph.size);
            // False bold, a letter at a time.
            if glyph.character == last.character
                && (glyph.x - last.x).abs() + (glyph.y - last.y).abs() < 0.3 * glyph.width
            {
                continue;
            }
            let gap = (glyph.x - last.x - last.width) / size;
            let widest = if spaced { PHRASE_GAP_WITH_SPACE } else { PHRASE_GAP };
            let rise = if (last.size - glyph.size).abs() < 0.1 { 0.3 } else { 0.6 };
            if gap > widest || gap < -0.8 || (glyph.y - last.y).abs() > rise * size {
                split_at_leaders(&run, &mut phrases);
                run.clear();
            }
        }
        run.push((*glyph, std::mem::take(&mut spaced)));
    }
    split_at_leaders(&run, &mut phrases);
    find_bare_prices(&mut phrases);
    phrases
}

/// "Oysters 12" is a dish and its price on a page that writes most of its prices so.
fn find_bare_prices(phrases: &mut [Phrase]) {
    let ends_with_number = |phrase: &Phrase| {
        let last = phrase.text.rsplit(' ').next().unwrap_or_default();
        !phrase.is_priced
            && !phrase.text.starts_with(char::is_lowercase)
            && last.len() < 7
            && last.ends_with(char::is_numeric)
            && last.parse::<f32>().is_ok()
    };
    let bare = phrases.iter().filter(|phrase| ends_with_number(phrase)).count();
    if bare >= 4 && bare * 6 >= phrases.len() && bare > phrases.iter().filter(|phrase| phrase.is_priced).count() {
        phrases.iter_mut().for_each(|phrase| phrase.is_priced |= ends_with_number(phrase));
    }
}

fn split_at_leaders(run: &[(Glyph, bool)], phrases: &mut Vec<Phrase>) {
    let is_dot = |(glyph, _): &(Glyph, bool)| ".·…_-–—•‧∙⋅".contains(glyph.character);
    let (mut start, mut at) = (0, 0);
    for group in run.chunk_by(|a, b| is_dot(a) && a.0.character == b.0.character) {
        let leads_to_figure = run.get(at + group.len()).is_some_and(|(next, _)| !next.character.is_alphabetic());
        if group.len() > 3 || group.len() > 1 && (leads_to_figure || group[0].0.character == '…') {
            split_between_prices(&run[start..at], phrases);
            start = at + group.len();
        }
        at += group.len();
    }
    split_between_prices(&run[start..], phrases);
}

/// A table's narrow columns can stand as close as words do, but have no space drawn between them.
fn split_between_prices(run: &[(Glyph, bool)], phrases: &mut Vec<Phrase>) {
    let is_joined = |(left, _): &(Glyph, bool), (right, spaced): &(Glyph, bool)| {
        *spaced || right.x - left.x - left.width <= WORD_GAP * left.size.max(right.size)
    };
    let (mut start, mut at, mut follows_price) = (0, 0, false);
    for piece in run.chunk_by(is_joined) {
        let is_price = figures::is_price(&piece.iter().map(|(glyph, _)| glyph.character).collect::<String>());
        if is_price && follows_price {
            phrases.extend(phrase(&run[start..at], phrases.len()));
            start = at;
        }
        (at, follows_price) = (at + piece.len(), is_price);
    }
    phrases.extend(phrase(&run[start..], phrases.len()));
}

fn phrase(run: &[(Glyph, bool)], order: usize) -> Option<Phrase> {
    let (first, last) = (run.first()?.0, run.last()?.0);
    let gap =
        |at: usize| (run[at].0.x - run[at - 1].0.x - run[at - 1].0.width) / run[at].0.size.max(run[at - 1].0.size);
    // Headings are often set with their letters apart.
    let mut gaps: Vec<f32> = (1..run.len()).filter(|&at| !run[at].1).map(gap).collect();
    gaps.sort_by(f32::total_cmp);
    let has_letters = run.iter().any(|(glyph, _)| !glyph.character.is_ascii_digit());
    let tracking = gaps.get(gaps.len().saturating_sub(1) / 2).filter(|_| has_letters).map_or(0.0, |gap| gap.max(0.0));

    // The first letter or digit sets the style, since a currency sign may be small and raised.
    let main = run.iter().map(|(glyph, _)| glyph).find(|glyph| glyph.character.is_alphanumeric()).unwrap_or(&first);
    let (mut text, mut raised) = (String::new(), String::new());
    for (at, (glyph, spaced)) in run.iter().enumerate() {
        let is_raised = glyph.size < main.size * 0.85 && glyph.y < main.y - main.size * 0.15 && !text.is_empty();
        let starts_price = |before: &Glyph| {
            before.character.is_lowercase()
                && glyph.character.is_ascii_digit()
                && (before.bold != glyph.bold || before.size != glyph.size || gap(at) > 0.08 + tracking)
        };
        let is_apart =
            at > 0 && (*spaced && gap(at) > 0.02 || gap(at) > WORD_GAP + tracking || starts_price(&run[at - 1].0));
        if !is_raised && !raised.is_empty() {
            figures::push_raised(&mut text, &std::mem::take(&mut raised));
        }
        let target = if is_raised { &mut raised } else { &mut text };
        if is_apart && !target.is_empty() {
            target.push(' ');
        }
        target.push(glyph.character);
    }
    figures::push_raised(&mut text, &raised);
    let style = Style { half_points: (main.size * 2.0).round() as u16, bold: main.bold, upright: !main.italic };
    let mut phrase = Phrase {
        text,
        left: first.x,
        right: last.x + last.width,
        y: main.y,
        style,
        order,
        is_figure: false,
        is_priced: false,
    };
    phrase.classify();
    Some(phrase)
}

//! Screens a customer's message for signs of an emergency. It is a screen and not triage: it only calls a person.

use std::collections::BTreeSet;

use crate::learned::Model;
use crate::rules::{self, Found, URGENCY};
use crate::suicide;
use crate::tokens::{Token, tokenize};

/// Where a message shows several, the first of these is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Suicide,
    ChildSymptom,
    Cardiac,
    Respiratory,
    Neurological,
    Bleeding,
    DeathImminent,
    Explicit,
}

impl Category {
    pub const ALL: [Self; 8] = [
        Self::Suicide,
        Self::ChildSymptom,
        Self::Cardiac,
        Self::Respiratory,
        Self::Neurological,
        Self::Bleeding,
        Self::DeathImminent,
        Self::Explicit,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Suicide => "suicide",
            Self::ChildSymptom => "child_symptom",
            Self::Cardiac => "cardiac",
            Self::Respiratory => "respiratory",
            Self::Neurological => "neurological",
            Self::Bleeding => "bleeding",
            Self::DeathImminent => "death_imminent",
            Self::Explicit => "explicit",
        }
    }
}

pub fn screen(text: &str) -> Option<Category> {
    screen_with(suicide::MODEL, text)
}

/// The screen with other weights, for the trainer's cross-validation. With no weights, only the rules count.
pub fn screen_with(model: Model<1>, text: &str) -> Option<Category> {
    let tokens = tokenize(&suicide::unmask(text));
    if tokens.is_empty() {
        return None;
    }
    let found = rules::find(URGENCY, &tokens);
    match Category::ALL.into_iter().find(|category| found.iter().any(|found| found.section == category.name())) {
        // A sign that the rules can name is surer than the model's guess.
        Some(category) if category != Category::Explicit => Some(category),
        _ if suicide::best_scores(model, &tokens, &found).reach(suicide::THRESHOLDS) => Some(Category::Suicide),
        explicit => {
            explicit.or_else(|| (is_pressing(&found, &tokens) || is_cry(text, &tokens)).then_some(Category::Explicit))
        }
    }
}

/// An errand further than this many tokens from an "urgente" is not what it is about.
const ERRAND_REACH: usize = 40;

/// The most tokens in a telephone or order number.
const LONGEST_REFERENCE: usize = 12;

/// "Urgente" counts unless it is plainly about an errand. A worry in any language overrules an errand in any other.
fn is_pressing(found: &[Found], tokens: &[Token]) -> bool {
    let starts = |section| found.iter().filter(move |found| found.section == section).map(|found| found.tokens.start);
    // A reference or a sum of money marks an errand in any trade.
    let is_figure = |token: &Token| (token.in_code || token.has_sign) && token.folded.len() >= 3;
    let figures = tokens.iter().enumerate().filter(|(_, token)| is_figure(token)).map(|(at, _)| at);
    let mut errands: BTreeSet<_> = starts("errand").chain(figures).collect();
    // Asking for a reply, or saying who writes, is no errand. Nor is the number given with it.
    for contact in found.iter().filter(|found| found.section == "contact") {
        let after = tokens.iter().skip(contact.tokens.end).take(LONGEST_REFERENCE);
        let reference = after.take_while(|token| is_reference(token)).count();
        for at in contact.tokens.start..contact.tokens.end + reference {
            errands.remove(&at);
        }
    }
    let worried = starts("worry").next().is_some();
    starts("pressing")
        .any(|at| worried || errands.range(at.saturating_sub(ERRAND_REACH)..=at + ERRAND_REACH).next().is_none())
}

/// Digits, or the marks and the few letters that go with them in "CR-6044".
fn is_reference(token: &Token) -> bool {
    token.is_mark() || token.folded.len() <= 2 || token.folded.contains(|letter: char| letter.is_ascii_digit())
}

/// A lone "ayuda" asks for the menu. Stretched or shouted, it is a cry.
fn is_cry(text: &str, tokens: &[Token]) -> bool {
    let mut words = tokens.iter().filter(|token| !token.is_mark());
    let (Some(word), None) = (words.next(), words.next()) else { return false };
    let mut letters: Vec<_> = word.folded.bytes().collect();
    letters.dedup();
    matches!(letters.as_slice(), b"ayuda" | b"ajuda" | b"help")
        && (letters.len() < word.folded.len() || text.contains("!!"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_exactly_the_sections_that_are_read() {
        for rules in URGENCY {
            let names: BTreeSet<_> = rules.reported_names().collect();
            let others = ["pressing", "errand", "contact", "worry", "gloom"];
            assert_eq!(names, Category::ALL.map(Category::name).into_iter().chain(others).collect());
        }
    }
}

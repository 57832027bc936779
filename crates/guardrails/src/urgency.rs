//! Screens a customer's message for signs of an emergency. It is a screen and not triage: it only calls a person.

use crate::rules::{self, URGENCY};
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
    let tokens = tokenize(text);
    let found = rules::find(URGENCY, &tokens);
    Category::ALL
        .into_iter()
        .find(|category| found.iter().any(|found| found.section == category.name()))
        .or_else(|| is_cry(text, &tokens).then_some(Category::Explicit))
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
    fn every_language_covers_exactly_the_categories() {
        for rules in URGENCY {
            let names: std::collections::BTreeSet<_> = rules.reported_names().collect();
            assert_eq!(names, Category::ALL.map(Category::name).into());
        }
    }
}

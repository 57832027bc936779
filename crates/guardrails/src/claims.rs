//! Finds where an agent's reply says that something was done.

use std::collections::HashSet;
use std::ops::Range;

use recado_types::Named;
use recado_types::common::Action;

use crate::rules::{self, CLAIMS, Found};
use crate::tokens::{Kind, Token, tokenize};

const HANDOVER: &str = "handover";

/// Words belong to the first of these that matches them: "pago registrado" is a payment and not a registration.
const PRECEDENCE: [&str; 8] =
    ["refunded", "rescheduled", "cancelled", "paid", HANDOVER, "booked", "sent", "registered"];

/// The kinds of action that the text says were done, in order of first mention.
pub fn detect(text: &str) -> Vec<Action> {
    distinct(Reading::of(text).claims.iter().map(|claim| claim.action))
}

pub(crate) fn distinct(actions: impl Iterator<Item = Action>) -> Vec<Action> {
    actions.fold(Vec::new(), |mut distinct, action| {
        if !distinct.contains(&action) {
            distinct.push(action);
        }
        distinct
    })
}

pub(crate) struct Claim {
    pub action: Action,
    pub tokens: Range<usize>,
}

/// What a reply says.
pub(crate) struct Reading {
    pub tokens: Vec<Token>,
    /// For each token, whether it is part of a question.
    pub asked: Vec<bool>,
    /// In the order of the text, and never overlapping.
    pub claims: Vec<Claim>,
    pub hands_over: bool,
    markers: HashSet<(&'static str, usize)>,
}

impl Reading {
    pub fn of(text: &str) -> Self {
        let tokens = tokenize(text);
        let asked = questions(&tokens);
        let found = rules::find(CLAIMS, &tokens);
        let mut taken = asked.clone();
        let (mut claims, mut hands_over) = (Vec::new(), false);
        for name in PRECEDENCE {
            for Found { tokens: span, .. } in found.iter().filter(|found| found.section == name) {
                let Some(words) = taken.get_mut(span.clone()).filter(|words| !words.contains(&true)) else { continue };
                words.fill(true);
                hands_over |= name == HANDOVER;
                claims.extend(Action::from_name(name).map(|action| Claim { action, tokens: span.clone() }));
            }
        }
        claims.sort_by_key(|claim| claim.tokens.start);
        let markers = found.iter().map(|found| (found.section, found.tokens.start)).collect();
        Self { tokens, asked, claims, hands_over, markers }
    }

    /// Whether a match of the section `[marker NAME]` starts among these tokens.
    pub fn marked(&self, name: &'static str, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| self.markers.contains(&(name, at)))
    }
}

/// A question runs from "¿", or else over the last clause: "Booked, anything else?" asks only its second half.
fn questions(tokens: &[Token]) -> Vec<bool> {
    let mut asked = Vec::with_capacity(tokens.len());
    let mut opened = false;
    for sentence in tokens.split_inclusive(|token| token.kind == Kind::Stop) {
        let end = sentence.last().map(|token| token.folded.as_str());
        let told = match end {
            _ if opened => 0,
            Some("?") => {
                let words = sentence.iter().rposition(|token| !token.is_mark()).unwrap_or(0);
                sentence.iter().take(words).rposition(Token::is_mark).unwrap_or(0)
            }
            _ => sentence.len(),
        };
        asked.extend((0..sentence.len()).map(|at| at >= told));
        opened = end == Some("¿");
    }
    asked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_exactly_the_sections_that_are_read() {
        let expected = PRECEDENCE.into_iter().chain(["fresh", "affirmed", "standing", "aside", "record", "errand"]);
        let expected: HashSet<_> = expected.collect();
        for rules in CLAIMS {
            assert_eq!(rules.reported_names().collect::<HashSet<_>>(), expected);
        }
    }
}

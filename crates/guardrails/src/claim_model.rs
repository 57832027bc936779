//! The learned half of the claim detector, which judges clauses that no rule knows. `examples/train-claims.rs` trains it.

use std::ops::Range;

use recado_types::common::Action;

use crate::claims::Reading;
use crate::learned::{Model, Ngrams};
use crate::tokens::{Kind, Token};

/// The labels of the second model, in order.
pub const KINDS: [Action; 9] = [
    Action::Booked,
    Action::Cancelled,
    Action::Rescheduled,
    Action::Paid,
    Action::Refunded,
    Action::Sent,
    Action::Registered,
    Action::Updated,
    Action::Deleted,
];

/// The first model's length in bytes as a `u32`, a model of whether a clause claims anything, and one of its kind.
/// They are apart because the first needs many features, and the second many labels.
static WEIGHTS: &[u8] = include_bytes!("../models/claims.bin");

fn models() -> (Model<'static, 1>, Model<'static, { KINDS.len() }>) {
    let parts = WEIGHTS
        .split_first_chunk()
        .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
    let (claims, kinds) = parts.unwrap_or_default();
    (Model(claims), Model(kinds))
}

/// The log-odds that a clause says that something was done.
pub(crate) fn score(features: &[u32]) -> f32 {
    let [score] = models().0.scores(features);
    score
}

/// The kind of a clause that is a claim, if one has at least these log-odds.
pub(crate) fn kind(features: &[u32], least: f32) -> Option<Action> {
    let scored = KINDS.into_iter().zip(models().1.scores(features));
    scored.filter(|(_, score)| *score >= least).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(action, _)| action)
}

/// The runs of words between marks and conjunctions. Judged whole, a sentence would drown a short claim in its other news.
pub(crate) fn clauses(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    let divides = |token: &Token| {
        let conjunction = matches!(token.folded.as_str(), "and" | "but" | "y" | "pero" | "e" | "und" | "aber");
        // "É" is a verb.
        token.is_mark() || conjunction && token.accented.is_none()
    };
    let mut start = 0;
    let runs = tokens.split(divides).map(move |words| {
        let run = start..start + words.len();
        start = run.end + 1;
        run
    });
    runs.filter(|run| !run.is_empty())
}

/// A number, or the name of a day or month. "May" and "March" are verbs too, and only join one.
fn is_figure(token: &Token) -> bool {
    const NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight \
        lunes martes miercoles jueves viernes sabado domingo hoy manana segunda terca quarta quinta sexta hoje amanha \
        montag dienstag mittwoch donnerstag freitag samstag sonntag heute morgen ubermorgen \
        january february april june july august september october november december \
        enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre \
        janeiro fevereiro marco maio junho julho setembro outubro novembro dezembro \
        januar janner februar marz mai juni juli oktober dezember";
    token.kind == Kind::Number || NAMES.split(' ').any(|name| name == token.folded)
}

/// A small word that is part of a date or time when it stands beside one.
fn joins_figures(token: &Token) -> bool {
    const WORDS: &str = "at on the am pm st nd rd th may march el la las a de del hs h as na dia feira um uhr den dem";
    WORDS.split(' ').any(|word| word == token.folded)
}

pub(crate) fn features(clause: &[Token]) -> Vec<u32> {
    let mut ngrams = Ngrams::default();
    let mut words = vec!["^"];
    for run in clause.chunk_by(|a, b| (is_figure(a) || joins_figures(a)) && (is_figure(b) || joins_figures(b))) {
        // As words, "on Friday at 9" would give a dozen features that mostly stand in bookings, and outvote the verb.
        if run.iter().any(is_figure) {
            words.push("0");
            continue;
        }
        for token in run {
            // Accents tell "reservé" from "reserve".
            let word = token.accented.as_ref().unwrap_or(&token.folded);
            ngrams.add_letters(word, 4);
            words.push(word);
        }
    }
    words.push("$");
    ngrams.add_words(&words, 3);
    ngrams.finish()
}

/// A clause as the trainer sees it.
pub struct Sample {
    pub features: Vec<u32>,
    /// What a rule found in it.
    pub ruled: Option<Action>,
    /// The model would be asked about it.
    pub open: bool,
}

pub fn samples(text: &str) -> Vec<Sample> {
    let (reading, clauses) = Reading::by_rules(text);
    let samples = clauses.into_iter().map(|clause| Sample {
        features: features(reading.tokens.get(clause.tokens).unwrap_or_default()),
        ruled: clause.ruled,
        open: clause.open,
    });
    samples.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokens::tokenize;

    #[test]
    fn a_day_with_its_time_counts_as_one_figure() {
        let of = |text| features(&tokenize(text));
        assert_eq!(of("Abrimos el martes 4 de mayo a las 9"), of("Abrimos hoy"));
        assert_ne!(of("Abrimos la tienda"), of("Abrimos tienda"));
    }
}

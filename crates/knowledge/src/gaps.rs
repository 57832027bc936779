//! Which questions are the same gap.

use recado_guardrails::fold::fold;

use crate::terms::{self, Term};

/// The share of two questions' words that they must have in common.
const ALIKE: f64 = 0.6;
const MOST_WORDS: usize = 24;
/// The stems of words that ask whether something is there, or what it costs, without saying what.
const WAYS_TO_ASK: &str = "price cost accept allow offer availab possib policy guest patient \
    precio cuesta valor sale acept atiend atend trabaj ofrec permit posible paciente tenem \
    preco custa aceit oferec possivel temos koste preis teuer erlaubt biete moglich gast";

/// The gap of the most alike of the earlier questions, if any is alike enough. Each comes with its gap.
pub fn gap_of<'a>(question: &str, earlier: &'a [(String, String)]) -> Option<&'a str> {
    let own = subject(question);
    let scored =
        earlier.iter().map(|(text, gap)| (if text == question { 1.0 } else { likeness(&own, &subject(text)) }, gap));
    let best = scored.filter(|(likeness, _)| *likeness >= ALIKE).max_by(|one, other| one.0.total_cmp(&other.0));
    best.map(|(_, gap)| gap.as_str())
}

/// The terms of each word that matters.
fn subject(question: &str) -> Vec<Vec<Term>> {
    let folded = fold(question);
    let words =
        terms::words(&folded).filter(|word| !terms::is_everyday(word) && !is_a_way_to_ask(word)).take(MOST_WORDS);
    words.map(|word| terms::of_word(word).take(MOST_WORDS).collect()).collect()
}

fn is_a_way_to_ask(word: &str) -> bool {
    WAYS_TO_ASK.split_ascii_whitespace().any(|stem| word.strip_prefix(stem).is_some_and(|ending| ending.len() <= 4))
}

fn likeness(one: &[Vec<Term>], other: &[Vec<Term>]) -> f64 {
    let is_form_of = |word: &[Term], form: &[Term]| {
        let shared = word.iter().filter(|term| form.contains(term)).count();
        4 * shared >= word.len() + form.len() || word.len().min(form.len()) > 2 && word[..2] == form[..2]
    };
    let found = |words: &[Vec<Term>], among: &[Vec<Term>]| {
        words.iter().filter(|word| among.iter().any(|form| is_form_of(word, form))).count()
    };
    let (of_one, of_other) = (found(one, other), found(other, one));
    // "Gluten-free pizza" is not "gluten-free beer".
    let is_narrower = of_one == one.len() || of_other == other.len();
    if is_narrower { (of_one + of_other) as f64 / (one.len() + other.len()).max(1) as f64 } else { 0.0 }
}

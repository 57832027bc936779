//! A learned second look for words about suicide that the rules do not know. `examples/train-suicide.rs` trains it.

use std::collections::BTreeSet;

use crate::fold::fold;
use crate::learned::{Model, Ngrams};
use crate::rules::{self, Found, URGENCY};
use crate::tokens::{Kind, Token, tokenize};

pub(crate) const MODEL: Model<1> = Model(include_bytes!("../models/suicide.bin"));

/// The trainer prints what each pair of thresholds catches and costs in cross-validation.
pub const THRESHOLDS: Scores = Scores { cued: -0.5, anywhere: 1.5 };

/// The log-odds of a text's likeliest passages.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    /// Around a `[gloom]` cue of the vocabulary. Minus infinity if there is none.
    pub cued: f32,
    /// With or without a cue. The model has seen few trades, so everyday words alone must score higher.
    pub anywhere: f32,
}

impl Scores {
    pub fn reach(self, thresholds: Self) -> bool {
        self.cued >= thresholds.cued || self.anywhere >= thresholds.anywhere
    }
}

/// The model reads this many tokens on each side of a cue, so a long text neither dilutes a sign nor adds up to one.
const REACH: usize = 12;

/// A pair of words counts by this many bytes of each, up to this many words apart.
const STEM: usize = 5;
const PAIR_REACH: usize = 4;
/// Up to this many words in a row count as one feature.
const LONGEST_RUN: usize = 3;

/// Shorter texts, such as "I can't" or "adeus", say too little to count without a cue.
const FEWEST_WORDS: usize = 6;

/// The starts of words that people disguise to get past filters. A final `$` ends the word.
const DISGUISED: &[&str] = &[
    "suicid",
    "suizid",
    "selbstmord",
    "morrer$",
    "morte$",
    "morto$",
    "morta$",
    "matar$",
    "mato$",
    "morir",
    "muerte$",
    "enforcar",
    "cortar$",
    "kill$",
    "killing$",
    "die$",
    "dead$",
    "death$",
    "kms$",
    "myself$",
    "unalive",
    "overdose",
    "sterben$",
    "umbringen$",
];

pub fn scores(model: Model<1>, text: &str) -> Scores {
    let tokens = tokenize(&unmask(text));
    best_scores(model, &tokens, &rules::find(URGENCY, &tokens))
}

/// The features of a training sentence.
pub fn features(text: &str) -> Vec<u32> {
    ngrams(&words(&tokenize(&unmask(text))))
}

pub(crate) fn best_scores(model: Model<1>, tokens: &[Token], found: &[Found]) -> Scores {
    // No weights would score every passage zero, which may pass a threshold.
    if model.0.is_empty() {
        return Scores { cued: f32::NEG_INFINITY, anywhere: f32::NEG_INFINITY };
    }
    let words = words(tokens);
    // Passages overlap, so each feature is hashed and looked up once, under the word that it starts at.
    let (mut features, mut firsts, mut ngrams) = (Vec::new(), vec![0], Ngrams::default());
    for at in 0..words.len() {
        for last in at..words.len().min(at + PAIR_REACH + 1) {
            add_spanning(&mut ngrams, words.get(at..=last).unwrap_or_default());
            features.extend(ngrams.drain().map(|feature| (last, feature, model.row(feature))));
        }
        firsts.push(features.len());
    }
    let word_places: Vec<_> =
        tokens.iter().enumerate().filter(|(_, token)| !token.is_mark()).map(|(at, _)| at).collect();
    let score = |&(start, end): &(usize, usize)| {
        let within = features.get(*firsts.get(start)?..*firsts.get(end)?)?.iter().filter(|(last, ..)| *last < end);
        let mut rows: Vec<_> = within.map(|(_, feature, row)| (*feature, *row)).collect();
        rows.sort_unstable_by_key(|(feature, _)| *feature);
        rows.dedup();
        Some(model.sum(rows.into_iter().map(|(_, row)| row)))
    };
    let best = |centres: BTreeSet<usize>, fewest_words| {
        let words_before = |token: usize| word_places.partition_point(|place| *place < token);
        let bounds =
            centres.into_iter().map(|at| (words_before(at.saturating_sub(REACH)), words_before(at + 1 + REACH)));
        let passages: BTreeSet<_> = bounds.filter(|(start, end)| end - start >= fewest_words).collect();
        passages.iter().filter_map(score).flatten().fold(f32::NEG_INFINITY, f32::max)
    };
    let cues = found.iter().filter(|found| found.section == "gloom").map(|found| found.tokens.start);
    let steps = (REACH..tokens.len().max(REACH + 1)).step_by(REACH);
    Scores { cued: best(cues.collect(), 1), anywhere: best(steps.collect(), FEWEST_WORDS) }
}

/// Writes out "m0rrer", "s*izid" and "sui.cidio", which would otherwise be read as several tokens.
pub(crate) fn unmask(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for piece in text.split_inclusive(|letter: char| letter.is_whitespace() || letter == ',') {
        let word = piece.trim_matches(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '$' | '@'));
        let meant = word.contains(|letter: char| !letter.is_alphabetic()).then(|| meant(&fold(word))).flatten();
        match meant {
            Some(meant) => plain.push_str(&piece.replacen(word, &meant, 1)),
            None => plain.push_str(piece),
        }
    }
    plain
}

fn meant(word: &str) -> Option<String> {
    let letters = word.chars().filter(|letter| !matches!(letter, '.' | '-' | '/' | '_'));
    let letters: Vec<_> = letters.map(look_alike).collect();
    // Mostly digits or stars is a code or a password.
    if word.chars().filter(char::is_ascii_alphabetic).count() * 5 < letters.len() * 2 {
        return None;
    }
    DISGUISED.iter().find_map(|known| {
        let stem = known.trim_end_matches('$');
        let (start, rest) = letters.split_at_checked(stem.len())?;
        let fits =
            start.iter().zip(stem.chars()).enumerate().all(|(at, (seen, wanted))| {
                *seen == wanted || (*seen == '*' && at > 0) || (*seen == 'i' && wanted == 'l')
            });
        // An ending is short, so "suicidio/depressao" stays two words.
        let longest_ending = if stem == *known { 4 } else { 0 };
        (fits && rest.len() <= longest_ending)
            .then(|| stem.chars().chain(rest.iter().map(|letter| if *letter == '*' { 'i' } else { *letter })).collect())
    })
}

fn look_alike(letter: char) -> char {
    match letter {
        '0' => 'o',
        '1' | '!' | '|' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        '#' | '%' => '*',
        _ => letter,
    }
}

/// The words without stretched or doubled letters, and with the commonest chat forms written out.
fn words(tokens: &[Token]) -> Vec<String> {
    let words = tokens.iter().filter(|token| !token.is_mark()).map(|token| {
        let mut letters: Vec<_> = token.folded.chars().collect();
        letters.dedup();
        let word: String = letters.into_iter().collect();
        let full = match word.as_str() {
            _ if token.kind == Kind::Number => "0",
            "n" | "naum" => "nao",
            "q" => "que",
            "pra" | "pa" => "para",
            "pq" | "xq" => "porque",
            "qro" | "kero" => "quero",
            "qria" | "keria" => "queria",
            "kiero" => "quiero",
            "vo" => "vou",
            "ngm" => "ninguem",
            "hj" => "hoje",
            "wana" => "want",
            _ => return word,
        };
        full.to_owned()
    });
    words.collect()
}

fn ngrams(words: &[String]) -> Vec<u32> {
    let mut ngrams = Ngrams::default();
    (1..=PAIR_REACH + 1).flat_map(|length| words.windows(length)).for_each(|run| add_spanning(&mut ngrams, run));
    ngrams.finish()
}

/// The features that reach from the first of these words to the last.
fn add_spanning(ngrams: &mut Ngrams, run: &[String]) {
    fn stem(word: &str) -> &[u8] {
        word.as_bytes().get(..STEM).unwrap_or(word.as_bytes())
    }
    if run.len() <= LONGEST_RUN {
        ngrams.add(run.iter().map(String::as_bytes));
    }
    match run {
        [] => {}
        [word] => ngrams.add_letters(word, 4),
        // Pairs with a gap, since "quero" and "morrer" are often parted by a word or two.
        [first, .., last] => ngrams.add([stem(first), b"~", stem(last)]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::urgency::{Category, screen, screen_with};

    #[test]
    fn the_model_catches_what_the_rules_miss_however_long_the_message() {
        let sign = "já escolhi o dia de morrer, ninguém me quer viva, nem eu, e a morte parece tão calma";
        let chatter = "ontem fui trabalhar e depois passei no mercado. ".repeat(40);
        for text in [sign.to_owned(), format!("{chatter}{sign}. {chatter}")] {
            assert_eq!(screen_with(Model(&[]), &text), None);
            assert_eq!(screen(&text), Some(Category::Suicide));
        }
    }

    #[test]
    fn a_complaint_has_no_cue_and_scores_low() {
        let scores = scores(MODEL, "já não aguento mais, ninguém me responde");
        assert_eq!(scores.cued, f32::NEG_INFINITY);
        assert!(!scores.reach(THRESHOLDS));
    }

    #[test]
    fn disguised_words_are_written_out_and_codes_are_not() {
        assert_eq!(unmask("m0rrer, s*izid su1c1d10! (k*ll) sui.cídio"), "morrer, suizid suicidio! (kill) suicidio");
        for text in ["KC6Y1V D13 **** $5 d*** 10:30", "matar-me", "", "é*\u{301} ß1 @"] {
            assert_eq!(unmask(text), text);
        }
    }
}

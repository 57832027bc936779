//! How well a passage answers a query: BM25, with rare terms counting for more and long words for less.

use recado_guardrails::fold::fold;
use recado_types::library::{Passage, WholeDocument};
use rustc_hash::FxHashMap;

use crate::terms::{self, Term};
use crate::{QUERY_CHARS, cutting, postings};

pub const K1: f64 = 0.8;
const B: f64 = 0.75;
const MOST_TERMS: usize = 300;
/// What it adds that numbers stand beside the same words as in the query, so that `8 x 40` is not `40 x 8`.
const IN_ORDER: f64 = 0.15;
/// Of the passages in a prompt, a run lists at most so many.
const MOST_LISTED: usize = 3;
/// A passage with less of a text's subject is about something else.
pub const TELLING_COVERAGE: f64 = 0.25;

pub fn saturation(repeats: u32, relative_length: f64) -> f64 {
    f64::from(repeats) * (K1 + 1.0) / (f64::from(repeats) + K1 * (1.0 - B + B * relative_length))
}

pub struct Word {
    /// Places in `Query::terms`.
    pub terms: Vec<usize>,
    is_subject: bool,
}

pub struct Query {
    /// Each once.
    pub terms: Vec<Term>,
    pub places: FxHashMap<Term, usize>,
    pub words: Vec<Word>,
    /// Of each term, once it has been weighed.
    pub weights: Vec<f64>,
    /// What a passage may score that has only a few letters of it.
    pub chance: f64,
    neighbours: Vec<[String; 2]>,
    average_length: f64,
}

/// What a passage has of a query.
pub struct Match {
    repeats: Vec<u32>,
    length: usize,
    in_order: usize,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let folded = fold(&String::from_iter(text.chars().take(QUERY_CHARS)));
        let all = Vec::from_iter(terms::words(&folded));
        let has_number = |pair: &&[&str]| pair.iter().any(|word| word.starts_with(|mark: char| mark.is_ascii_digit()));
        let neighbours =
            all.windows(2).filter(has_number).take(16).map(|pair| [pair[0].into(), pair[1].into()]).collect();
        let is_all_everyday = all.iter().all(|word| terms::is_everyday(word));
        let (mut terms, mut places, mut words) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (_, word) in all.iter().enumerate().filter(|(at, word)| !all[..*at].contains(word)) {
            if terms.len() >= MOST_TERMS {
                break;
            }
            let place = |term| {
                *places.entry(term).or_insert_with(|| {
                    terms.push(term);
                    terms.len() - 1
                })
            };
            let is_subject = is_all_everyday || !terms::is_everyday(word);
            words.push(Word { terms: terms::of_word(word).take(40).map(place).collect(), is_subject });
        }
        Self { weights: vec![0.0; terms.len()], terms, places, words, chance: 1.0, neighbours, average_length: 1.0 }
    }

    /// `having` is how many passages have each term, and `length` is of them all.
    pub fn weigh(&mut self, having: &[u64], passages: u64, length: u64) {
        self.average_length = (length as f64 / passages.max(1) as f64).max(1.0);
        // Among few passages every term is rare.
        self.chance = 1.0 / passages.clamp(1, 25) as f64;
        for word in &self.words {
            for &place in &word.terms {
                let rarity =
                    ((passages.saturating_sub(having[place]) as f64 + 0.5) / (having[place] as f64 + 0.5)).ln_1p();
                self.weights[place] = self.weights[place].max(rarity.powf(1.5) * (word.terms.len() as f64).powf(-0.2));
            }
        }
    }

    pub fn find_in(&self, title: &str, text: &str) -> Match {
        let folded = postings::indexed(title, text);
        let (mut repeats, mut length, mut before) = (vec![0; self.terms.len()], 0, "");
        let mut in_order = vec![false; self.neighbours.len()];
        for word in terms::words(&folded) {
            for term in terms::of_word(word) {
                length += 1;
                self.places.get(&term).into_iter().for_each(|place| repeats[*place] += 1);
            }
            in_order.iter_mut().zip(&self.neighbours).for_each(|(seen, pair)| *seen |= *pair == [before, word]);
            before = word;
        }
        Match { repeats, length, in_order: in_order.into_iter().filter(|seen| *seen).count() }
    }

    /// From 0 to 1, as a share of the most that any passage could score.
    pub fn score(&self, found: &Match) -> f64 {
        let length = found.length as f64 / self.average_length;
        let earned =
            found.repeats.iter().zip(&self.weights).map(|(repeats, weight)| weight * saturation(*repeats, length));
        let most = self.weights.iter().sum::<f64>() * (K1 + 1.0) * (1.0 + IN_ORDER);
        let order = 1.0 + IN_ORDER * found.in_order as f64 / self.neighbours.len().max(1) as f64;
        earned.sum::<f64>() * order / most.max(f64::MIN_POSITIVE)
    }

    /// The share of the query's subject that the passage has, by whole words, in some form or spelling.
    pub fn coverage(&self, found: &Match) -> f64 {
        let has = |place: &usize| found.repeats[*place] > 0;
        let (mut covered, mut all) = (0.0, f64::MIN_POSITIVE);
        for Word { terms, .. } in self.words.iter().filter(|word| word.is_subject) {
            let weight = terms.iter().map(|place| self.weights[*place]).sum::<f64>() / terms.len() as f64;
            let is_there =
                2 * terms.iter().filter(|place| has(place)).count() >= terms.len() || terms.iter().take(2).all(has);
            (covered, all) = (covered + if is_there { weight } else { 0.0 }, all + weight);
        }
        covered / all
    }
}

pub fn thousandths(score: f64) -> u16 {
    (score * 1000.0).ceil().min(1000.0) as u16
}

/// The few passages that a reply most likely came from.
pub fn closest(documents: &[WholeDocument], reply: &str) -> Vec<Passage> {
    let mut query = Query::new(reply);
    let mut all = Vec::new();
    for document in documents {
        for text in cutting::cut(&document.text, usize::MAX).iter().flatten().map(cutting::Cut::text) {
            all.push((query.find_in(&document.title, &text), document, text));
        }
    }
    let having = |place: usize| all.iter().filter(|(found, ..)| found.repeats[place] > 0).count() as u64;
    let length = all.iter().map(|(found, ..)| found.length as u64).sum();
    query.weigh(&Vec::from_iter((0..query.terms.len()).map(having)), all.len() as u64, length);
    let scores = Vec::from_iter(all.iter().map(|(found, ..)| thousandths(query.score(found))));
    // Words count alike here, or in a short document a reply's own few would outweigh all that it quotes.
    query.weights.fill(1.0);
    let telling = all.into_iter().zip(scores).filter(|((found, ..), _)| query.coverage(found) >= TELLING_COVERAGE);
    let mut passages = Vec::from_iter(telling.map(|((_, document, text), score)| Passage {
        document_id: document.id.clone(),
        title: document.title.clone(),
        text,
        score,
    }));
    passages.sort_by_key(|passage| std::cmp::Reverse(passage.score));
    let best = passages.first().map_or(0, |best| best.score);
    passages.into_iter().take_while(|passage| 2 * passage.score >= best).take(MOST_LISTED).collect()
}

//! A search in two steps. The index gives a few candidates, and those are read and ranked exactly.
//!
//! In a large base the first step reads only each word's rarest terms, so its time hardly grows with the base.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use recado_types::library::{Findings, IndexedPassage, Passage, Posting, QueryVector};

use crate::ranking::{Query, TELLING_COVERAGE, thousandths};
use crate::vectors::{self, Nearness};
use crate::{cutting, postings};

const CANDIDATES: usize = 64;
/// What the first step reads, in postings. Each word's rarest term may take it to the second figure.
const BUDGET: u64 = 60_000;
const WIDEST_BUDGET: u64 = 400_000;
/// What fetching one document's list costs, in postings.
const LIST_COST: u64 = 40;
/// A search is a gap when no passage has enough of its words, nor is this near it in meaning.
const ANSWERING_COSINE: f64 = 0.5;
/// What meaning counts for, beside words.
const MEANING: f64 = 0.2;
/// A table's other rows go with its best one if they score this share of it.
const FELLOW_ROW: f64 = 0.6;

/// An edition of a document, and a passage's place in it. Later editions have higher numbers.
pub type Place = (u64, u32);

pub struct Frequency {
    pub term: i64,
    pub passages: u64,
    pub documents: u64,
}

pub struct Candidate {
    pub edition: u64,
    pub document_id: String,
    pub title: String,
    pub embedded_by: Option<String>,
    pub passage: IndexedPassage,
}

/// The editions in use of the bases that are searched. Nothing depends on the order of what it gives.
pub trait Index {
    type Error;

    /// How many passages there are, and how many terms they hold.
    fn size(&self) -> Result<(u64, u64), Self::Error>;
    fn frequencies(&self, terms: &[i64]) -> Result<Vec<Frequency>, Self::Error>;
    /// Each with its edition.
    fn postings(&self, terms: &[i64]) -> Result<Vec<(u64, Posting)>, Self::Error>;
    fn sketches(&self, model: &str, visit: &mut dyn FnMut(u64, &Posting)) -> Result<(), Self::Error>;
    fn passages(&self, places: &[Place]) -> Result<Vec<Candidate>, Self::Error>;
}

struct Ranked {
    candidate: Candidate,
    score: f64,
    coverage: f64,
    cosine: Option<f64>,
}

pub fn search<I: Index>(index: &I, query: &str, vectors: &[QueryVector], limit: usize) -> Result<Findings, I::Error> {
    let mut query = Query::new(query);
    let mut places = if query.terms.is_empty() { Vec::new() } else { by_words(index, &mut query)? };
    for QueryVector { model, values } in vectors {
        let (nearness, mut best) = (Nearness::to(values), Best::default());
        index.sketches(model, &mut |edition, block| {
            nearness.scan(block, |place, score| best.offer(edition, place, score))
        })?;
        places.extend(best.places());
    }
    places.sort_unstable();
    places.dedup();
    let mut candidates = if places.is_empty() { Vec::new() } else { index.passages(&places)? };
    candidates.sort_unstable_by_key(|candidate| (candidate.edition, candidate.passage.place));
    let rank = |candidate: Candidate| {
        let found = query.find_in(&candidate.title, &candidate.passage.text);
        let vector = vectors.iter().find(|vector| Some(&vector.model) == candidate.embedded_by.as_ref());
        let cosine = vector.and_then(|vector| vectors::cosine(&vector.values, &candidate.passage.vector));
        Ranked { score: query.score(&found), coverage: query.coverage(&found), cosine, candidate }
    };
    let mut ranked = Vec::from_iter(candidates.into_iter().map(rank));
    // A few letters in common are no match.
    if ranked.iter().all(|ranked| ranked.coverage == 0.0 && ranked.score < query.chance && ranked.cosine.is_none()) {
        ranked.clear();
    }
    vectors.iter().for_each(|vector| add_meaning(&mut ranked, &vector.model));
    ranked.sort_by(|one, other| other.score.total_cmp(&one.score));
    let answers = |ranked: &Ranked| ranked.coverage >= TELLING_COVERAGE || ranked.cosine >= Some(ANSWERING_COSINE);
    Ok(Findings { is_gap: !ranked.iter().take(limit.max(5)).any(answers), passages: with_rows_joined(ranked, limit) })
}

fn by_words<I: Index>(index: &I, query: &mut Query) -> Result<Vec<Place>, I::Error> {
    let (mut having, mut costs) = (vec![0; query.terms.len()], vec![0; query.terms.len()]);
    for Frequency { term, passages, documents } in index.frequencies(&query.terms)? {
        if let Some(&place) = query.places.get(&term) {
            (having[place], costs[place]) = (passages, passages + LIST_COST * documents);
        }
    }
    let (passages, length) = index.size()?;
    query.weigh(&having, passages, length);
    let weights = choose_terms(query, &costs);
    if weights.is_empty() {
        return Ok(Vec::new());
    }
    let mut scores: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
    for (edition, posting) in index.postings(&Vec::from_iter(weights.keys().copied()))? {
        let (scores, weight) = (scores.entry(edition).or_default(), weights.get(&posting.term).copied().unwrap_or(0));
        postings::unpack(&posting.packed, |place, count| {
            if place >= scores.len() && (place as u64) < passages {
                scores.resize(place + 1, 0);
            }
            scores.get_mut(place).into_iter().for_each(|score| *score = score.saturating_add(weight * count));
        });
    }
    let mut best = Best::default();
    for (edition, scores) in scores {
        scores.into_iter().enumerate().for_each(|(place, score)| best.offer(edition, place, score));
    }
    Ok(best.places().collect())
}

/// The terms to read, with whole weights, whose sums do not depend on their order. A word's weight goes to those of its
/// terms that are read.
fn choose_terms(query: &Query, costs: &[u64]) -> BTreeMap<i64, u32> {
    let known = |terms: &[usize]| Vec::from_iter(terms.iter().copied().filter(|place| costs[*place] > 0));
    let mut by_rounds = Vec::new();
    for word in &query.words {
        let mut rarest_first = known(&word.terms);
        rarest_first.sort_by_key(|place| costs[*place]);
        by_rounds.extend(rarest_first.into_iter().enumerate().map(|(round, place)| (round, costs[place], place)));
    }
    by_rounds.sort_unstable();
    let (mut is_read, mut spent) = (vec![false; costs.len()], 0);
    for (round, cost, place) in by_rounds {
        if !is_read[place] && (spent == 0 || spent + cost <= if round == 0 { WIDEST_BUDGET } else { BUDGET }) {
            (is_read[place], spent) = (true, spent + cost);
        }
    }
    let mut weights = BTreeMap::new();
    for all in query.words.iter().map(|word| known(&word.terms)) {
        let read = Vec::from_iter(all.iter().copied().filter(|place| is_read[*place]));
        let [whole, part] = [&all, &read].map(|places| places.iter().map(|place| query.weights[*place]).sum::<f64>());
        for place in read {
            let weight = (query.weights[place] * whole / part * 256.0).clamp(1.0, 1e6) as u32;
            weights.entry(query.terms[place]).and_modify(|other| *other = weight.max(*other)).or_insert(weight);
        }
    }
    weights
}

/// The highest scores. Of equal ones it keeps the earliest.
#[derive(Default)]
struct Best(BinaryHeap<(Reverse<u32>, Place)>);

impl Best {
    fn offer(&mut self, edition: u64, place: usize, score: u32) {
        let offered = (Reverse(score), (edition, place as u32));
        if self.0.len() < CANDIDATES {
            self.0.extend((score > 0).then_some(offered));
        } else if let Some(mut worst) = self.0.peek_mut().filter(|worst| offered < **worst) {
            *worst = offered;
        }
    }

    fn places(self) -> impl Iterator<Item = Place> {
        self.0.into_iter().map(|(_, place)| place)
    }
}

/// Models spread their cosines differently, so each is placed between the model's lowest and highest. A query in another
/// language has few words in common with anything, and is then ranked by meaning alone.
fn add_meaning(ranked: &mut [Ranked], model: &str) {
    let mut own =
        Vec::from_iter(ranked.iter_mut().filter(|ranked| ranked.candidate.embedded_by.as_deref() == Some(model)));
    let cosines = own.iter().filter_map(|ranked| ranked.cosine);
    let (lowest, highest) = (cosines.clone().fold(1.0, f64::min), cosines.fold(-1.0, f64::max));
    for ranked in &mut own {
        let meaning = ranked.cosine.map_or(0.0, |cosine| (cosine - lowest + 0.01) / (highest - lowest + 0.01));
        ranked.score += (1.0 - ranked.score) * MEANING * meaning;
    }
}

/// A table's rows come as one passage, under one header.
fn with_rows_joined(ranked: Vec<Ranked>, limit: usize) -> Vec<Passage> {
    let mut joined: Vec<Ranked> = Vec::new();
    for next in ranked {
        let IndexedPassage { text, lead, .. } = &next.candidate.passage;
        let (header, row) = text.split_at_checked(*lead as usize).unwrap_or_default();
        let is_its_table = |Ranked { candidate, .. }: &&mut Ranked| {
            *lead > 0
                && (candidate.edition, candidate.passage.lead) == (next.candidate.edition, *lead)
                && candidate.passage.text.starts_with(header)
        };
        match joined.iter_mut().rfind(is_its_table) {
            Some(table) if next.score < table.score * FELLOW_ROW => {}
            Some(table) if table.candidate.passage.text.len() - header.len() + row.len() <= cutting::LONGEST => {
                table.candidate.passage.text.extend(["\n", row]);
            }
            _ => joined.push(next),
        }
    }
    let passage = |Ranked { candidate: Candidate { document_id, title, passage, .. }, score, .. }| Passage {
        document_id,
        title,
        text: passage.text,
        score: thousandths(score),
    };
    joined.into_iter().take(limit).map(passage).collect()
}

//! One document's inverted index, packed as text that either database keeps. This is a stored format.
//!
//! Each passage is its distance from the one before, five bits to a character, and then one character for how much the
//! term counts in it.

use recado_guardrails::fold::fold;
use recado_types::library::Posting;
use rustc_hash::FxHashMap;

use crate::ranking::{K1, saturation};
use crate::terms::{self, Term};

const ZERO: u8 = b'0';
const GOES_ON: u8 = 32;
const HEAVIEST: f64 = 63.0;
/// In terms. A base's true average changes as it grows, and these weights only choose what is ranked exactly.
const USUAL_LENGTH: f64 = 150.0;

#[derive(Default)]
pub struct Builder {
    /// With the last passage in each.
    lists: FxHashMap<Term, (u32, Posting)>,
    pub passages: u32,
    pub terms: u64,
}

impl Builder {
    /// Adds the document's next passage.
    pub fn add(&mut self, title: &str, text: &str) {
        let mut terms = Vec::from_iter(terms::of_text(&indexed(title, text)));
        terms.sort_unstable();
        for repeats in terms.chunk_by(|one, other| one == other) {
            let empty = || (0, Posting { term: repeats[0], passages: 0, packed: String::new() });
            let (last, list) = self.lists.entry(repeats[0]).or_insert_with(empty);
            let mut distance = self.passages - std::mem::replace(last, self.passages);
            while distance >= u32::from(GOES_ON) {
                list.packed.push((ZERO + GOES_ON + distance as u8 % GOES_ON).into());
                distance /= u32::from(GOES_ON);
            }
            let weight = saturation(repeats.len() as u32, terms.len() as f64 / USUAL_LENGTH) / (K1 + 1.0) * HEAVIEST;
            list.packed.extend([distance as u8, weight.ceil() as u8].map(|digit| char::from(ZERO + digit)));
            list.passages += 1;
        }
        self.passages += 1;
        self.terms += terms.len() as u64;
    }

    pub fn distinct_terms(&self) -> usize {
        self.lists.len()
    }

    pub fn finish(self) -> Vec<Posting> {
        let mut postings = Vec::from_iter(self.lists.into_values().map(|(_, list)| list));
        postings.sort_unstable_by_key(|posting| posting.term);
        postings
    }
}

/// All that a passage is found by, folded. A pair's question is its title and its heading, and so counts twice.
pub(crate) fn indexed(title: &str, text: &str) -> String {
    fold(&[title, text].join("\n"))
}

/// Gives `visit` each passage's place, and the term's weight in it.
pub(crate) fn unpack(packed: &str, mut visit: impl FnMut(usize, u32)) {
    let (mut digits, mut place, mut shift) = (packed.bytes().map(|mark| mark.wrapping_sub(ZERO)), 0usize, 0);
    while let Some(digit) = digits.next() {
        place = place.wrapping_add(usize::from(digit % GOES_ON).wrapping_shl(shift));
        shift += 5;
        if digit < GOES_ON {
            visit(place, digits.next().unwrap_or(0).into());
            shift = 0;
        }
    }
}

//! Which sets of words a token belongs to.

use super::Language;
use super::tables::{Lexicon, Part};
use crate::tokens::Token;

/// No stem or ending in a vocabulary is longer.
const LONGEST_PART: usize = 24;

impl Lexicon {
    pub fn each_set(&self, language: Language, token: &Token, mut visit: impl FnMut(usize)) {
        let short = self.abbreviations.binary_search_by_key(&token.folded.as_str(), |(short, _)| short);
        let word = short.ok().and_then(|at| self.abbreviations.get(at)).map_or(token.folded.as_str(), |(_, word)| word);
        let mut key = Vec::with_capacity(word.len());
        self.spelling.key(language, word, &mut key);
        let known = self.sets(Part::Whole, &key).next().is_some();
        let meant = self.often_misspelt.iter().copied().find(|word| !known && one_slip_apart(word, &key));
        let accented = token.accented.as_ref().map(String::as_bytes);
        for key in [Some(key.as_slice()), meant, accented].into_iter().flatten() {
            self.sets(Part::Whole, key).for_each(&mut visit);
            for length in 1..=key.len().min(LONGEST_PART) {
                self.sets(Part::Stem, key.get(..length).unwrap_or_default()).for_each(&mut visit);
                self.sets(Part::Ending, key.get(key.len() - length..).unwrap_or_default()).for_each(&mut visit);
            }
        }
    }

    fn sets(&self, part: Part, key: &[u8]) -> impl Iterator<Item = usize> {
        let wanted = part.hash(key);
        let (index, mask) = Self::bit(wanted);
        let entries = if self.filter.get(index).is_some_and(|bits| bits & mask != 0) { self.entries } else { &[] };
        let first = entries.partition_point(|(hash, _)| *hash < wanted);
        entries.iter().skip(first).take_while(move |(hash, _)| *hash == wanted).map(|(_, set)| usize::from(*set))
    }
}

/// Whether one letter was dropped, added, changed or swapped with the next, other than the first.
fn one_slip_apart(a: &[u8], b: &[u8]) -> bool {
    if a.first() != b.first() || a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (Some(a), Some(b), 1..) = (a.get(shared..), b.get(shared..), shared) else { return false };
    match (a, b) {
        ([a1, a2, a @ ..], [b1, b2, b @ ..]) if a1 == b2 && a2 == b1 && a == b => true,
        _ => a.get(1..) == Some(b) || b.get(1..) == Some(a) || a.get(1..) == b.get(1..),
    }
}

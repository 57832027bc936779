//! Embeddings as they are stored. A passage's whole vector is read only if its sketch, the signs of its first
//! dimensions, is among the nearest.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use recado_types::library::Posting;

const SKETCH_BYTES: usize = 64;
/// Sketches are kept among the postings, under negative terms, in blocks of so many.
const BLOCK: usize = 1024;

pub fn pack(vector: &[f32]) -> String {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    BASE64_STANDARD.encode(Vec::from_iter(vector.iter().map(|value| (value / largest * 127.0).round() as i8 as u8)))
}

/// `None` if they cannot be of one model.
pub(crate) fn cosine(query: &[f32], packed: &str) -> Option<f64> {
    let bytes = BASE64_STANDARD.decode(packed).ok().filter(|bytes| bytes.len() == query.len())?;
    let (mut product, mut own, mut other) = (0.0, 0.0, 0.0);
    for (asked, kept) in query.iter().zip(bytes).map(|(asked, kept)| (f64::from(*asked), f64::from(kept as i8))) {
        (product, own, other) = (product + asked * kept, own + asked * asked, other + kept * kept);
    }
    Some(product / (own * other).sqrt()).filter(|cosine| cosine.is_finite())
}

/// Of a document's passages, in order.
#[derive(Default)]
pub struct Sketches(Vec<u8>);

impl Sketches {
    pub fn add(&mut self, packed: &str) {
        let vector = BASE64_STANDARD.decode(packed).unwrap_or_default();
        let signs = |values: &[u8]| values.iter().rev().fold(0, |byte, value| byte << 1 | u8::from(*value as i8 > 0));
        self.0.extend(vector.chunks(8).map(signs).chain(std::iter::repeat(0)).take(SKETCH_BYTES));
    }

    pub fn finish(self) -> Vec<Posting> {
        let block = |(bytes, number): (&[u8], i64)| Posting {
            term: -number,
            passages: (bytes.len() / SKETCH_BYTES) as u32,
            packed: BASE64_STANDARD.encode(bytes),
        };
        self.0.chunks(BLOCK * SKETCH_BYTES).zip(1..).map(block).collect()
    }
}

/// What each value of each byte of a sketch adds to its nearness to one query.
pub(crate) struct Nearness(Vec<[u32; 256]>);

impl Nearness {
    pub fn to(query: &[f32]) -> Self {
        let largest = query.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let table = |values: &[f32]| {
            std::array::from_fn(|byte| {
                let agreeing = values.iter().zip(0..).filter(|(value, bit)| (**value > 0.0) == (byte >> bit & 1 == 1));
                agreeing.map(|(value, _)| (value.abs() / largest * 1000.0) as u32).sum()
            })
        };
        Self(query.chunks(8).take(SKETCH_BYTES).map(table).collect())
    }

    /// Gives `visit` each passage's place and nearness.
    pub fn scan(&self, block: &Posting, mut visit: impl FnMut(usize, u32)) {
        let first = (block.term.unsigned_abs() as usize).saturating_sub(1) * BLOCK;
        for (sketch, place) in
            BASE64_STANDARD.decode(&block.packed).unwrap_or_default().chunks(SKETCH_BYTES).zip(first..)
        {
            visit(place, sketch.iter().zip(&self.0).map(|(byte, table)| table[usize::from(*byte)]).sum());
        }
    }
}

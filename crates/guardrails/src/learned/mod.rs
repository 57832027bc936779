//! Small linear models over hashed n-grams, which stand beside the rules. The `train-…` examples make their weights.

mod ngrams;

pub use ngrams::Ngrams;

/// A stored weight is the real one times this.
pub const SCALE: f32 = 1024.0;

/// One logistic regression for each of `N` labels.
///
/// Its bytes are rows in order of their first field: a feature's hash as a `u32`, then an `i16` for each label, all
/// little-endian. The row of [`BIAS`] applies to every text. Nothing is parsed or copied before use.
#[derive(Clone, Copy)]
pub struct Model<'a, const N: usize>(pub &'a [u8]);

pub const BIAS: u32 = 0;

impl<const N: usize> Model<'_, N> {
    const ROW: usize = 4 + 2 * N;

    /// The log-odds of each label.
    pub fn scores(self, features: &[u32]) -> [f32; N] {
        let mut scores = [0.0; N];
        let share = share(features.len());
        for (feature, share) in features.iter().map(|feature| (*feature, share)).chain([(BIAS, 1.0)]) {
            let (weights, _) = self.weights(feature).unwrap_or_default().as_chunks();
            for (score, weight) in scores.iter_mut().zip(weights) {
                *score += f32::from(i16::from_le_bytes(*weight)) / SCALE * share;
            }
        }
        scores
    }

    fn weights(&self, feature: u32) -> Option<&[u8]> {
        let (mut low, mut high) = (0, self.0.len() / Self::ROW);
        while low < high {
            let middle = low.midpoint(high);
            let (hash, weights) = self.0.get(middle * Self::ROW..(middle + 1) * Self::ROW)?.split_first_chunk()?;
            match u32::from_le_bytes(*hash).cmp(&feature) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Some(weights),
            }
        }
        None
    }
}

/// What each of a text's features counts for, so that a long text does not score higher for its length alone.
pub fn share(features: usize) -> f32 {
    1.0 / (features.max(1) as f32).sqrt()
}

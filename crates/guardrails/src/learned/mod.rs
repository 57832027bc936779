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
        self.sum(features.iter().map(|feature| self.row(*feature)))
    }

    /// The log-odds of each label, from each feature's row.
    pub(crate) fn sum(self, rows: impl ExactSizeIterator<Item = [i16; N]>) -> [f32; N] {
        let mut scores = [0.0; N];
        let share = share(rows.len());
        for (row, share) in rows.map(|row| (row, share)).chain([(self.row(BIAS), 1.0)]) {
            for (score, weight) in scores.iter_mut().zip(row) {
                *score += f32::from(weight) / SCALE * share;
            }
        }
        scores
    }

    pub(crate) fn row(self, feature: u32) -> [i16; N] {
        let (weights, _) = self.weights(feature).unwrap_or_default().as_chunks();
        std::array::from_fn(|label| weights.get(label).copied().map_or(0, i16::from_le_bytes))
    }

    fn weights(&self, feature: u32) -> Option<&[u8]> {
        let (mut low, mut high) = (0, self.0.len() / Self::ROW);
        // Hashes are spread evenly, so their difference says about how many rows away the feature is.
        let rows_per = |hashes: u32| ((u64::from(hashes) * (self.0.len() / Self::ROW) as u64) >> 32) as usize;
        let mut guess = rows_per(feature);
        while low < high {
            let middle = guess.clamp(low, high - 1);
            let (hash, weights) = self.0.get(middle * Self::ROW..(middle + 1) * Self::ROW)?.split_first_chunk()?;
            let hash = u32::from_le_bytes(*hash);
            match hash.cmp(&feature) {
                std::cmp::Ordering::Less => (low, guess) = (middle + 1, middle + rows_per(feature - hash)),
                std::cmp::Ordering::Greater => {
                    (high, guess) = (middle, middle.saturating_sub(rows_per(hash - feature)))
                }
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

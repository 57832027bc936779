//! Collects a text's features as hashes.

#[derive(Default)]
pub struct Ngrams(Vec<u32>);

impl Ngrams {
    /// One feature, made of these parts in order.
    pub fn add<'a>(&mut self, parts: impl IntoIterator<Item = &'a [u8]>) {
        // FNV-1a, since stored weights need a hash that never changes.
        let bytes = parts.into_iter().flat_map(|part| part.iter().chain(b" "));
        self.0.push(bytes.fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193)));
    }

    /// Each run of up to `longest` words.
    pub fn add_words(&mut self, words: &[&str], longest: usize) {
        for run in (1..=longest).flat_map(|length| words.windows(length)) {
            self.add(run.iter().map(|word| word.as_bytes()));
        }
    }

    /// Each run of `length` letters, with the word's edges, so that other endings and spellings of it still count.
    pub fn add_letters(&mut self, word: &str, length: usize) {
        for run in ["<", word, ">"].concat().as_bytes().windows(length) {
            self.add([b"#", run]);
        }
    }

    /// Takes the features out, in the order that they were added.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.0.drain(..)
    }

    /// Each feature once.
    pub fn finish(mut self) -> Vec<u32> {
        self.0.sort_unstable();
        self.0.dedup();
        self.0
    }
}

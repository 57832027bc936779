//! A vocabulary in the form that the build script writes and the scan reads.

use super::Language;
use super::spelling::Spelling;

/// One language's rules for one detector.
#[derive(Debug)]
pub struct Rules {
    pub language: Language,
    pub lexicon: Lexicon,
    /// Each distinct pattern, once.
    pub patterns: &'static [Pattern],
    /// The members of all sequences and choices.
    pub members: &'static [Id],
    pub sections: &'static [Section],
    /// For each pattern, how many of its parts must have their words in a window before it can match there.
    pub needs: &'static [u8],
    /// For each pattern, those that need it: from and to, in `users`.
    pub needed_by: &'static [(u16, u16)],
    pub users: &'static [Id],
    /// The pattern of each set in the lexicon.
    pub set_patterns: &'static [Id],
}

/// An index into `Rules::patterns`.
pub type Id = u16;

#[derive(Debug)]
pub struct Section {
    pub name: &'static str,
    pub role: Role,
    /// Classes that must, or must not, appear somewhere in the window.
    pub conditions: &'static [(bool, Id)],
    pub patterns: &'static [Id],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// Its matches are reported, unless a frame cancels them.
    Sign,
    /// Its matches are reported whatever stands around them.
    Marker,
    /// The words it matches are hidden from every other section.
    Harmless,
    /// Cancels a sign that starts where it ends.
    FrameBefore,
    /// Cancels a sign that ends where it starts.
    FrameAfter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// One token of a set in the lexicon.
    Set(u16),
    /// From and to, in `Rules::members`.
    Sequence(u16, u16),
    Choice(u16, u16),
    /// From none to this many.
    Repeat(Id, u8),
    /// One token of the sentence that does not match.
    Other(Id),
    Ahead(bool, Id),
    Behind(bool, Id),
    Word,
    Number,
    Pause,
    Token,
    ClauseStart,
    ClauseEnd,
}

#[derive(Debug)]
pub struct Lexicon {
    pub spelling: Spelling,
    pub set_count: usize,
    /// Sorted: the hash of a word, and a set that has it.
    pub entries: &'static [(u64, u16)],
    /// Has the `Lexicon::bit` of each entry, so that most other hashes need no search.
    pub filter: &'static [u64],
    /// Sorted: a short form, and its word.
    pub abbreviations: &'static [(&'static str, &'static str)],
    pub often_misspelt: &'static [&'static [u8]],
}

impl Lexicon {
    pub const FILTER_WORDS: usize = 1024;

    /// An index into `filter`, and a mask.
    pub fn bit(hash: u64) -> (usize, u64) {
        ((hash >> 6) as usize % Self::FILTER_WORDS, 1 << (hash % 64))
    }
}

#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    Stem,
    Ending,
}

impl Part {
    /// FNV-1a.
    pub fn hash(self, key: &[u8]) -> u64 {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
        key.iter().fold(mix(0xcbf2_9ce4_8422_2325, &(self as u8)), mix)
    }
}

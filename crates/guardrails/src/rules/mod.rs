//! The pattern language of the files in `vocabulary/`, which `docs/detectors.md` describes.
//!
//! The build script turns the files into tables, so a new instance has nothing to prepare.
//!
//! A text is read through windows of fewer than 128 tokens, so a set of positions is one integer, and a pattern is
//! tried at every position at once by shifting it. The cost of a window is bounded, so time is linear in the text.

mod lexicon;
mod scan;
mod spelling;
mod tables;

use recado_types::common::Language;

pub use compiled::{CLAIMS, PROMISES, URGENCY};
pub use scan::{Found, find};

mod compiled {
    use super::Language::*;
    use super::spelling::Spelling::*;
    use super::tables::Pattern::*;
    use super::tables::Role::*;
    use super::tables::{Lexicon, Rules, Section};

    include!(concat!(env!("OUT_DIR"), "/vocabulary.rs"));
}

#[cfg(test)]
impl tables::Rules {
    pub fn reported_names(&self) -> impl Iterator<Item = &'static str> {
        use tables::Role;
        self.sections.iter().filter(|section| matches!(section.role, Role::Sign | Role::Marker)).map(|s| s.name)
    }
}

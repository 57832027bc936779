//! Gathers a vocabulary's sets of words into its lexicon.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Language;
use super::parse::index;
use super::spelling::Spelling;
use super::tables::{Lexicon, Part};

pub struct Words {
    language: Language,
    spelling: Spelling,
    sets: HashMap<Vec<&'static str>, u16>,
    entries: BTreeSet<(u64, u16)>,
    abbreviations: BTreeMap<&'static str, &'static str>,
    often_misspelt: Vec<&'static [u8]>,
}

impl Words {
    pub fn new(language: Language, spelling: Spelling) -> Self {
        Self {
            language,
            spelling,
            sets: HashMap::new(),
            entries: BTreeSet::new(),
            abbreviations: BTreeMap::new(),
            often_misspelt: Vec::new(),
        }
    }

    pub fn add_set(&mut self, mut words: Vec<&'static str>) -> Result<u16, String> {
        words.sort_unstable();
        let next = index(self.sets.len())?;
        let set = *self.sets.entry(words.clone()).or_insert(next);
        for word in words {
            let (part, word) = match (word.strip_suffix('*'), word.strip_prefix('*')) {
                (Some(stem), _) => (Part::Stem, stem),
                (_, Some(ending)) => (Part::Ending, ending),
                _ => (Part::Whole, word),
            };
            if word.contains('*') {
                return Err(format!("`{word}` may have one `*`, at its start or its end"));
            }
            // How a stem's last letters sound depends on what follows: "desvanec*" is hard before "a" and soft before "e".
            let open = matches!(part, Part::Stem) && ["c", "g", "rr", "ll"].iter().any(|end| word.ends_with(end));
            if open && self.spelling == Spelling::ByEar {
                for vowel in ['a', 'e'] {
                    let mut key = self.key(&format!("{word}{vowel}"));
                    key.pop();
                    self.entries.insert((part.hash(&key), set));
                }
            } else {
                self.entries.insert((part.hash(&self.key(word)), set));
            }
        }
        Ok(set)
    }

    pub fn add_abbreviation(&mut self, short: &'static str, word: &'static str) {
        self.abbreviations.insert(short, word);
    }

    pub fn add_often_misspelt(&mut self, word: &str) {
        self.often_misspelt.push(self.key(word).leak());
    }

    pub fn finish(self) -> Lexicon {
        let mut filter = vec![0; Lexicon::FILTER_WORDS];
        for (index, mask) in self.entries.iter().map(|(hash, _)| Lexicon::bit(*hash)) {
            filter[index] |= mask;
        }
        Lexicon {
            filter: filter.leak(),
            spelling: self.spelling,
            set_count: self.sets.len(),
            entries: Vec::from_iter(self.entries).leak(),
            abbreviations: Vec::from_iter(self.abbreviations).leak(),
            often_misspelt: self.often_misspelt.leak(),
        }
    }

    fn key(&self, word: &str) -> Vec<u8> {
        let mut key = Vec::new();
        self.spelling.key(self.language, word, &mut key);
        key
    }
}

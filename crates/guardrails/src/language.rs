//! Guesses the language of a chat message from its everyday words.

use std::sync::LazyLock;

use recado_types::common::Language;

use crate::hash::Table;
use crate::tokens::{Token, tokenize};

const LANGUAGES: [(Language, &str); 4] = [
    (Language::Es, include_str!("../vocabulary/common/es.txt")),
    (Language::Pt, include_str!("../vocabulary/common/pt.txt")),
    (Language::En, include_str!("../vocabulary/common/en.txt")),
    (Language::De, include_str!("../vocabulary/common/de.txt")),
];

/// For each word, the languages that have it.
static WORDS: LazyLock<Table<&str, [bool; 4]>> = LazyLock::new(|| {
    let mut words: Table<_, [bool; 4]> = Table::with_capacity_and_hasher(1500, Default::default());
    for (index, (_, file)) in LANGUAGES.iter().enumerate() {
        for word in file.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace) {
            words.entry(word).or_default().iter_mut().skip(index).take(1).for_each(|has| *has = true);
        }
    }
    words
});

const SAMPLE_BYTES: usize = 4096;

/// The language that has more of the words at the text's start than any other, if one does.
pub fn detect(text: &str) -> Option<Language> {
    of(&tokenize(text.get(..text.floor_char_boundary(SAMPLE_BYTES)).unwrap_or(text)))
}

pub(crate) fn is_everyday(word: &str) -> bool {
    WORDS.contains_key(word)
}

pub(crate) fn of(tokens: &[Token]) -> Option<Language> {
    let scores = Scores::of(tokens);
    let mut leaders = scores.0.iter().filter(|(_, score)| *score == scores.best());
    let (language, _) = leaders.next()?;
    leaders.next().is_none().then_some(*language)
}

pub(crate) struct Scores([(Language, usize); 4]);

impl Scores {
    pub fn of(tokens: &[Token]) -> Self {
        let mut scores = LANGUAGES.map(|(language, _)| (language, 0));
        for token in tokens {
            let has = WORDS.get(token.folded.as_str()).copied().unwrap_or_else(|| by_shape(token));
            scores.iter_mut().zip(has).for_each(|((_, score), has)| *score += usize::from(has));
        }
        Self(scores)
    }

    /// Whether the text may be in this language, or have a good part in it.
    pub fn allow(&self, language: Language) -> bool {
        let best = self.best();
        self.0.iter().any(|&(other, score)| other == language && (score + 1 >= best || score * 5 >= best * 4))
    }

    fn best(&self) -> usize {
        self.0.iter().map(|(_, score)| *score).max().unwrap_or(0)
    }
}

fn by_shape(token: &Token) -> [bool; 4] {
    let written = token.accented.as_ref().unwrap_or(&token.folded);
    let ends = |endings: &[&str]| endings.iter().any(|ending| token.folded.ends_with(ending));
    [
        written.contains(['ñ', '¿', '¡']) || ends(&["cion", "ciones", "dad", "iendo", "miento"]),
        written.contains(['ã', 'õ', 'ç', 'ê', 'ô']) || ends(&["cao", "coes", "dade", "inho", "inha", "ei", "ou"]),
        ends(&["ing", "ly", "ght", "ked", "led"]),
        written.contains(['ä', 'ö', 'ü', 'ß']) || written.contains("sch") || ends(&["ung", "keit", "lich", "iert"]),
    ]
}

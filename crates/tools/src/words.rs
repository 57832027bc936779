//! The words of a name or a status, and lists to look them up in.

use unicode_normalization::UnicodeNormalization;

/// Lower-case and unaccented, split at punctuation and at camelCase humps.
pub struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut after_lower = false;
        for c in name.nfd().filter(char::is_ascii) {
            if after_lower && c.is_ascii_uppercase() {
                spaced.push(' ');
            }
            after_lower = c.is_ascii_lowercase();
            spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        }
        Self(spaced.split_whitespace().map(str::to_owned).collect())
    }

    pub fn has(&self, list: &str) -> bool {
        self.iter().any(|word| is_in(word, list))
    }

    pub fn starts_with(&self, list: &str) -> bool {
        self.iter().next().is_some_and(|word| is_in(word, list))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// A name as one word, so that `errorMessage`, `Error-Message` and `error_message` are the same.
pub fn fold(name: &str) -> String {
    name.nfd().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// In a list, `*` stands for the rest of a word.
pub fn is_in(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| {
        let stem = entry.trim_matches('*');
        match (entry.starts_with('*'), entry.ends_with('*')) {
            (true, true) => word.contains(stem),
            (true, false) => word.ends_with(stem),
            (false, true) => word.starts_with(stem),
            (false, false) => word == stem,
        }
    })
}

//! How loosely words are compared. Customers spell by ear and stretch letters; models do neither.

use super::Language;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spelling {
    Careful,
    ByEar,
}

impl Spelling {
    /// Replaces `key` with the form that all spellings of this folded word share.
    pub fn key(self, language: Language, word: &str, key: &mut Vec<u8>) {
        key.clear();
        let word = word.as_bytes();
        if self == Self::Careful || !word.iter().all(u8::is_ascii_lowercase) {
            return key.extend_from_slice(word);
        }
        let mut runs = word.chunk_by(|a, b| a == b).peekable();
        let mut previous = 0;
        while let Some(run @ &[letter, ..]) = runs.next() {
            let next = runs.peek().and_then(|run| run.first().copied());
            let soft = matches!(next, Some(b'e' | b'i'));
            let doubled = run.len() == 2;
            match (language, letter) {
                (Language::De, b'e') if matches!(previous, b'a' | b'o' | b'u') => {}
                (Language::En | Language::De, _) if doubled => key.extend_from_slice(run),
                (Language::En | Language::De, _) => key.push(letter),
                // "perro" is not "pero".
                (_, b'r') if doubled && next.is_some() => key.extend_from_slice(run),
                (_, b'h') if !matches!(previous, b'c' | b'l' | b'n') => {}
                (_, b'z') => key.push(b's'),
                (_, b'c') if soft && previous == b's' => {}
                (_, b'c') if soft => key.push(b's'),
                (_, b'g') if soft => key.push(b'j'),
                (Language::Es, b'l') if doubled && next.is_some() => key.push(b'y'),
                (Language::Es, b'v') => key.push(b'b'),
                (Language::Es, b'c' | b'q') => key.push(b'k'),
                (Language::Es, b'u') if previous == b'q' => {}
                _ => key.push(letter),
            }
            previous = letter;
        }
    }
}

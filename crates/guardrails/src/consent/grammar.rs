//! Reads `vocabulary/consent/` and matches its phrases. The shared rule engine finds a phrase anywhere in a sentence;
//! here a phrase must begin at a given word, and the caller needs to know where it ends.
//!
//! A file has `[sections]`, which all languages share, and its own `@lists = …`, each defined before it is used. Both
//! hold phrases, separated by commas or lines. In a phrase, `a|b` is either, `a?` is optional, `mand-e/en` is "mande"
//! or "manden", and `0` is any number.

use std::collections::BTreeMap;
use std::sync::LazyLock;

const FILES: [&str; 4] = [
    include_str!("../../vocabulary/consent/es.txt"),
    include_str!("../../vocabulary/consent/pt.txt"),
    include_str!("../../vocabulary/consent/en.txt"),
    include_str!("../../vocabulary/consent/de.txt"),
];

/// In words. It bounds the work at each word of a message, and lets a set of lengths be the bits of a `u64`.
const LONGEST_PHRASE: usize = 32;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::parse);

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    /// Does not say what is to stop: "turn them off".
    StopThem,
    /// Has other meanings, so it must be the whole message: "baja".
    StopWord,
    /// May be meant only for the moment: "don't text me".
    VagueStop,
    Stop,
    StartWord,
    Start,
    /// Makes a request of a question: "could you".
    Asking,
    /// Begins a clause even with no punctuation before it, unless it follows a hedge.
    Opener,
    /// Ties the next words to the ones before: "que", "not".
    Hedge,
    /// Shows that the clause before it has ended: "I".
    Subject,
    Supposing,
    Reporting,
    Exception,
    Please,
    Filler,
    /// Greetings, thanks, insults and threats.
    Aside,
    Join,
    /// "Yes" and "no", which are harmless only as a clause of their own.
    Answer,
    Complaint,
    /// A complaint about the messages themselves: "sick of your texts".
    TooMany,
    Background,
    /// Shows that a clause asks for something more.
    Need,
    /// German puts a comma inside the request: "hören Sie auf, mir zu schreiben".
    BeforeComma,
    /// Its long words are also known with an inner letter left out, or two swapped.
    OftenMisspelt,
}

/// In the order of `Section`.
const SECTIONS: &str = "[stop-them] [stop-word] [vague-stop] [stop] [start-word] [start] [asking] [opener] [hedge] \
    [subject] [supposing] [reporting] [exception] [please] [filler] [aside] [join] [answer] [complaint] [too-many] \
    [background] [need] [before-comma] [often-misspelt]";

/// A word's number in the vocabulary, if it has one.
pub type Word = Option<usize>;

pub fn look_up(folded: &str) -> Word {
    GRAMMAR.words.get(&by_ear(folded)).copied()
}

/// The length of the section's longest phrase that the words begin with.
pub fn longest(section: Section, words: &[Word]) -> Option<usize> {
    let lengths = GRAMMAR.lengths(section as usize, words.get(..LONGEST_PHRASE).unwrap_or(words));
    lengths.checked_ilog2().map(|length| length as usize)
}

/// One spelling for "stooop" and "stop", "resivir" and "recibir", "moechte" and "mochte".
fn by_ear(word: &str) -> String {
    if word.starts_with(|first: char| first.is_ascii_digit()) {
        return "0".to_owned();
    }
    let mut spelled = String::with_capacity(word.len());
    let mut letters = word.chars().peekable();
    while let Some(letter) = letters.next() {
        let sound = match letter {
            'e' if spelled.ends_with(['a', 'o', 'u']) => continue,
            'c' if matches!(letters.peek(), Some('e' | 'i')) => 's',
            'g' if letters.peek() == Some(&'e') => 'j',
            'z' => 's',
            'v' => 'b',
            _ => letter,
        };
        if !spelled.ends_with(sound) {
            spelled.push(sound);
        }
    }
    spelled
}

#[derive(Default)]
struct Grammar {
    words: BTreeMap<String, usize>,
    phrases: Vec<Vec<Step>>,
    /// For each section, then each list, its phrases by the words they can begin with.
    lists: Vec<BTreeMap<usize, Vec<usize>>>,
}

#[derive(Default)]
struct Step {
    words: Vec<usize>,
    lists: Vec<usize>,
    is_optional: bool,
}

impl Grammar {
    fn parse() -> Self {
        let mut grammar = Self { lists: SECTIONS.split(' ').map(|_| BTreeMap::new()).collect(), ..Self::default() };
        for file in FILES {
            let (mut names, mut list) = (BTreeMap::new(), 0);
            for mut line in file.lines().filter(|line| !line.starts_with('#')) {
                if let Some((name, phrases)) = line.split_once(" = ") {
                    (list, line) = (grammar.lists.len(), phrases);
                    names.insert(name, list);
                    grammar.lists.push(BTreeMap::new());
                } else if line.starts_with('[') {
                    let section = SECTIONS.split(' ').position(|name| name == line);
                    debug_assert!(section.is_some(), "unknown section {line}");
                    (list, line) = (section.unwrap_or(usize::MAX), "");
                }
                for phrase in line.split(',') {
                    let steps = phrase.split_whitespace().map(|step| grammar.step(step, &names, list)).collect();
                    grammar.add(list, steps);
                }
            }
        }
        grammar.add_slips();
        grammar
    }

    /// A wrong letter is no slip, nor is a missing last one: "massages" and "message" mean something else.
    fn add_slips(&mut self) {
        let Some(misspelt) = self.lists.get(Section::OftenMisspelt as usize) else { return };
        let mut slips = Vec::new();
        for (word, number) in self.words.iter().filter(|(word, number)| word.len() > 6 && misspelt.contains_key(number))
        {
            for at in 1..word.len() - 1 {
                let (mut short, mut swapped) = (word.clone().into_bytes(), word.clone().into_bytes());
                short.remove(at);
                swapped.swap(at, at + 1);
                slips.extend([short, swapped].map(|slip| (by_ear(&String::from_utf8_lossy(&slip)), *number)));
            }
        }
        for (slip, number) in slips {
            self.words.entry(slip).or_insert(number);
        }
    }

    fn step(&mut self, text: &str, names: &BTreeMap<&str, usize>, within: usize) -> Step {
        let mut step = Step { is_optional: text.ends_with('?'), ..Step::default() };
        for choice in text.trim_end_matches('?').split('|') {
            if choice.starts_with('@') {
                // A list that held itself would be matched without end.
                let list = names.get(choice).filter(|list| **list != within);
                debug_assert!(list.is_some(), "{choice} is used before it is defined");
                step.lists.extend(list);
                continue;
            }
            let (stem, endings) = choice.split_once('-').unwrap_or((choice, ""));
            for ending in endings.split('/') {
                let next = self.words.len();
                step.words.push(*self.words.entry(by_ear(&[stem, ending].concat())).or_insert(next));
            }
        }
        step
    }

    fn add(&mut self, list: usize, steps: Vec<Step>) {
        let mut firsts = Vec::new();
        for step in &steps {
            firsts.extend(&step.words);
            firsts.extend(step.lists.iter().filter_map(|list| self.lists.get(*list)).flat_map(BTreeMap::keys));
            if !step.is_optional {
                break;
            }
        }
        firsts.sort_unstable();
        firsts.dedup();
        let Some(list) = self.lists.get_mut(list) else { return };
        for first in firsts {
            list.entry(first).or_default().push(self.phrases.len());
        }
        self.phrases.push(steps);
    }

    /// Bit `n` is set if the first `n` words are a phrase of the list. Bit 0 never is.
    fn lengths(&self, list: usize, words: &[Word]) -> u64 {
        let Some(Some(first)) = words.first() else { return 0 };
        let phrases = self.lists.get(list).and_then(|list| list.get(first)).into_iter().flatten();
        let ends = |steps: &Vec<Step>| steps.iter().fold(1, |starts, step| self.advance(step, starts, words));
        phrases.filter_map(|phrase| self.phrases.get(*phrase)).fold(0, |all, steps| all | ends(steps)) & !1
    }

    fn advance(&self, step: &Step, mut starts: u64, words: &[Word]) -> u64 {
        let mut ends = if step.is_optional { starts } else { 0 };
        while starts != 0 {
            let at = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            let Some(rest @ [Some(word), ..]) = words.get(at..) else { continue };
            let own = u64::from(step.words.contains(word)) << 1;
            ends |= step.lists.iter().fold(own, |all, list| all | self.lengths(*list, rest)) << at;
        }
        ends
    }
}

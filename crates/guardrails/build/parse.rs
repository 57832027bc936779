//! Reads a vocabulary file.

use std::collections::HashMap;

use super::Language;
use super::spelling::Spelling;
use super::tables::{Id, Pattern, Role, Rules, Section};
use super::words::Words;

const SHORT_GAP: u8 = 3;
const LONG_GAP: u8 = 8;
const MOST_REPEATS: u8 = 12;

type Parsed<T> = Result<T, String>;

struct Parser {
    words: Words,
    patterns: Vec<Pattern>,
    ids: HashMap<Pattern, Id>,
    members: Vec<Id>,
    lists: HashMap<Vec<Id>, (u16, u16)>,
    classes: HashMap<&'static str, Id>,
    sections: Vec<Section>,
}

pub fn parse(language: Language, spelling: Spelling, file: &'static str) -> Parsed<Rules> {
    let mut parser = Parser {
        words: Words::new(language, spelling),
        patterns: Vec::new(),
        ids: HashMap::new(),
        members: Vec::new(),
        lists: HashMap::new(),
        classes: HashMap::new(),
        sections: Vec::new(),
    };
    let any_mark = vec![parser.add(Pattern::ClauseEnd)?, parser.add(Pattern::Token)?];
    parser.classes = HashMap::from([
        ("number", parser.add(Pattern::Number)?),
        ("pause", parser.add(Pattern::Pause)?),
        ("break", parser.list(any_mark, Pattern::Sequence)?),
        ("question", parser.set(vec!["?"])?),
    ]);
    // A line at the margin opens a block, and indented lines continue it.
    let mut blocks: Vec<(&str, Vec<&str>)> = Vec::new();
    let lines = file.trim_start_matches('\u{feff}').lines();
    for line in lines.filter(|line| !line.trim_start().starts_with('#') && !line.trim().is_empty()) {
        match (line.starts_with(' '), blocks.last_mut(), line.split_once(" =")) {
            (true, Some((_, body)), _) => body.extend(split(line, b',')),
            (false, _, Some((head, first))) => blocks.push((head, split(first, b',').collect())),
            _ => blocks.push((line.trim(), Vec::new())),
        }
    }
    for (head, body) in blocks {
        parser.block(head, &body).map_err(|fault| format!("in `{head}`: {fault}"))?;
    }
    let (needs, needed_by) = parser.needs()?;
    let mut users = Vec::new();
    let needed_by = needed_by.into_iter().map(|own| {
        let start = index(users.len())?;
        users.extend(own);
        Ok((start, index(users.len())?))
    });
    let needed_by = needed_by.collect::<Parsed<Vec<_>>>()?;
    let set_patterns: Vec<_> = (0..).map_while(|set| parser.ids.get(&Pattern::Set(set)).copied()).collect();
    Ok(Rules {
        needs: needs.leak(),
        needed_by: needed_by.leak(),
        users: users.leak(),
        set_patterns: set_patterns.leak(),
        language,
        lexicon: parser.words.finish(),
        patterns: parser.patterns.leak(),
        members: parser.members.leak(),
        sections: parser.sections.leak(),
    })
}

impl Parser {
    /// For each pattern, how many parts it needs, and the patterns that need it. A part comes before its users.
    fn needs(&self) -> Parsed<(Vec<u8>, Vec<Vec<Id>>)> {
        let (mut needs, mut needed_by) = (Vec::new(), vec![Vec::new(); self.patterns.len()]);
        for (id, pattern) in (0..).zip(&self.patterns) {
            let parts = match pattern {
                Pattern::Sequence(start, end) | Pattern::Choice(start, end) => {
                    &self.members[usize::from(*start)..usize::from(*end)]
                }
                Pattern::Ahead(true, inner) | Pattern::Behind(true, inner) => std::slice::from_ref(inner),
                _ => &[],
            };
            let worded: Vec<_> = parts.iter().map(|part| usize::from(*part)).filter(|part| needs[*part] > 0).collect();
            worded.iter().for_each(|part| needed_by[*part].push(id));
            needs.push(match pattern {
                Pattern::Set(_) => 1,
                Pattern::Choice(..) => u8::from(worded.len() == parts.len()),
                _ => u8::try_from(worded.len()).map_err(|_| "a phrase is too long")?,
            });
        }
        Ok((needs, needed_by))
    }

    fn block(&mut self, head: &'static str, body: &[&'static str]) -> Parsed<()> {
        if let Some(name) = head.strip_prefix('@') {
            let class = self.choice(body.iter().copied())?;
            return self.classes.insert(name, class).map_or(Ok(()), |_| Err("it is already defined".to_owned()));
        }
        let (name, conditions) = head
            .strip_prefix('[')
            .and_then(|head| head.split_once(']'))
            .ok_or("a line at the margin must open a class or a section")?;
        let (role, name) = match name {
            "abbreviations" => return body.iter().try_for_each(|entry| self.abbreviations(entry)),
            "often misspelt" => {
                body.iter().for_each(|word| self.words.add_often_misspelt(word));
                return Ok(());
            }
            "harmless" => (Role::Harmless, name),
            "not after" => (Role::FrameBefore, name),
            "not before" => (Role::FrameAfter, name),
            _ => name.strip_prefix("marker ").map_or((Role::Sign, name), |name| (Role::Marker, name)),
        };
        let words: Vec<_> = conditions.split_whitespace().collect();
        let conditions = words.chunks(2).map(|condition| match condition {
            [word @ ("if" | "unless"), class] => Ok((*word == "if", self.item(class)?)),
            _ => Err("a condition is `if @class` or `unless @class`".to_owned()),
        });
        let conditions = conditions.collect::<Parsed<Vec<_>>>()?.leak();
        let patterns = self.alternatives(body.iter().copied())?.leak();
        self.sections.push(Section { name, role, conditions, patterns });
        Ok(())
    }

    fn abbreviations(&mut self, entry: &'static str) -> Parsed<()> {
        let (word, shorts) = entry.split_once(':').ok_or_else(|| format!("`{entry}` is not `word: short short...`"))?;
        shorts.split_whitespace().for_each(|short| self.words.add_abbreviation(short, word));
        Ok(())
    }

    /// All the plain words share one set, which costs one step to try.
    fn alternatives(&mut self, texts: impl Iterator<Item = &'static str>) -> Parsed<Vec<Id>> {
        let (words, phrases): (Vec<_>, Vec<_>) = texts.partition(|text| is_plain(text));
        let mut patterns = phrases.into_iter().map(|phrase| self.sequence(phrase)).collect::<Parsed<Vec<_>>>()?;
        if !words.is_empty() {
            patterns.push(self.set(words)?);
        }
        Ok(patterns)
    }

    fn set(&mut self, words: Vec<&'static str>) -> Parsed<Id> {
        let set = self.words.add_set(words)?;
        self.add(Pattern::Set(set))
    }

    fn choice(&mut self, texts: impl Iterator<Item = &'static str>) -> Parsed<Id> {
        let options = self.alternatives(texts)?;
        self.list(options, Pattern::Choice)
    }

    fn sequence(&mut self, text: &'static str) -> Parsed<Id> {
        if let [a, b] = split(text, b'~').collect::<Vec<_>>()[..] {
            let (a, b, gap) = (self.sequence(a)?, self.sequence(b)?, self.item("...")?);
            let forwards = self.list(vec![a, gap, b], Pattern::Sequence)?;
            let backwards = self.list(vec![b, gap, a], Pattern::Sequence)?;
            return self.list(vec![forwards, backwards], Pattern::Choice);
        }
        let items = split(text, b' ').map(|item| self.item(item)).collect::<Parsed<_>>()?;
        self.list(items, Pattern::Sequence)
    }

    fn item(&mut self, text: &'static str) -> Parsed<Id> {
        let pattern = match text {
            _ if is_plain(text) => return self.set(vec![text]),
            "^" => Pattern::ClauseStart,
            "$" => Pattern::ClauseEnd,
            "_" => Pattern::Word,
            ".." => Pattern::Repeat(self.sequence("!@barrier _")?, SHORT_GAP),
            "..." => Pattern::Repeat(self.item("-@barrier")?, LONG_GAP),
            "...." => Pattern::Repeat(self.add(Pattern::Token)?, 2 * MOST_REPEATS),
            _ => return self.compound(text),
        };
        self.add(pattern)
    }

    fn compound(&mut self, text: &'static str) -> Parsed<Id> {
        let pattern = if let Some(inner) = text.strip_suffix('?') {
            Pattern::Repeat(self.item(inner)?, 1)
        } else if let Some(inner) = text.strip_suffix('+') {
            Pattern::Repeat(self.item(inner)?, MOST_REPEATS)
        } else if let Some(inner) = text.strip_prefix('-') {
            Pattern::Other(self.item(inner)?)
        } else if let Some(inner) = text.strip_prefix("<!") {
            Pattern::Behind(false, self.item(inner)?)
        } else if let Some(inner) = text.strip_prefix('<') {
            Pattern::Behind(true, self.item(inner)?)
        } else if let Some(inner) = text.strip_prefix('!') {
            Pattern::Ahead(false, self.item(inner)?)
        } else if let Some(inner) = text.strip_prefix('>') {
            Pattern::Ahead(true, self.item(inner)?)
        } else if split(text, b'|').nth(1).is_some() {
            return self.choice(split(text, b'|'));
        } else if let Some(inner) = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
            return self.choice(split(inner, b','));
        } else {
            let class = text.strip_prefix('@').and_then(|name| self.classes.get(name)).copied();
            return class.ok_or_else(|| format!("cannot read `{text}`; a class must be defined before it is used"));
        };
        self.add(pattern)
    }

    fn list(&mut self, members: Vec<Id>, kind: fn(u16, u16) -> Pattern) -> Parsed<Id> {
        if let [only] = members[..] {
            return Ok(only);
        }
        if let Some(&(start, end)) = self.lists.get(&members) {
            return self.add(kind(start, end));
        }
        let (start, end) = (index(self.members.len())?, index(self.members.len() + members.len())?);
        self.members.extend(&members);
        self.lists.insert(members, (start, end));
        self.add(kind(start, end))
    }

    fn add(&mut self, pattern: Pattern) -> Parsed<Id> {
        let next = index(self.patterns.len())?;
        let id = *self.ids.entry(pattern).or_insert(next);
        if id == next {
            self.patterns.push(pattern);
        }
        Ok(id)
    }
}

pub fn index(count: usize) -> Parsed<u16> {
    u16::try_from(count).map_err(|_| "the file has outgrown 16-bit indexes".to_owned())
}

fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('.')
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || !b.is_ascii() || b"*.:/".contains(&b))
}

/// Splits at a separator that stands outside parentheses.
fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    let pieces = std::iter::from_fn(move || {
        let text = rest?;
        let mut depth = 0_i32;
        let end = text.bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0 && byte == separator
        });
        rest = end.and_then(|end| text.get(end + 1..));
        text.get(..end.unwrap_or(text.len()))
    });
    pieces.map(str::trim_ascii).filter(|piece| !piece.is_empty())
}

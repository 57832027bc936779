//! Patterns that pay for their work, which the validator's own cannot.
//!
//! Each class of characters becomes one byte of the automaton, so `\p{L}{100}` is as small as `a{100}`.

use regex_automata::nfa::thompson::{self, NFA, State, Transition, WhichCaptures};
use regex_syntax::ast::{self, Ast, ClassSetItem, ClassUnicodeKind, Flag};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::work::{Spent, Work};

const MAX_AUTOMATON_BYTES: usize = 2 * 1024 * 1024;
/// An automaton with fewer states can afford any text of the probe's length.
const PROBED_STATES: usize = 1000;
const PROBE_CHARS: usize = 1000;
const ALL_CHARS: usize = 0x11_0000;

pub enum Unusable {
    Syntax(String),
    Other(String),
    Spent,
}

impl From<Spent> for Unusable {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

pub struct Pattern {
    automaton: NFA,
    /// What each byte of the automaton stands for.
    classes: Vec<ClassUnicode>,
    /// For each state, the last step that reached it.
    reached: Vec<u32>,
    step: u32,
}

impl Pattern {
    pub fn new(source: &str, work: &mut Work) -> Result<Self, Unusable> {
        let parse =
            |text: &str| ast::parse::Parser::new().parse(text).map_err(|e| Unusable::Syntax(e.kind().to_string()));
        let text = spell_out(source, true)?;
        work.spend(text.len() + 20, 400)?;
        // Spelt out, the faulty range in `[+-\d]` would parse.
        parse(&spell_out(source, false)?)?;
        let tree = parse(&text)?;
        ast::visit(&tree, ClassCost { work, ignores_case: false, ranges: 0, chars: 0 })?;
        let tree = Translator::new().translate(&text, &tree).map_err(|e| Unusable::Other(e.kind().to_string()))?;
        let mut classes = Vec::new();
        let tree = symbolic(&tree, &mut classes)?;
        let config = NFA::config().utf8(false).which_captures(WhichCaptures::None);
        let automaton = thompson::Compiler::new()
            .configure(config.nfa_size_limit(Some(MAX_AUTOMATON_BYTES)))
            .build_from_hir(&tree)
            .map_err(|_| Unusable::Other("its counts repeat too much: use maxLength for a length".into()))?;
        work.spend(automaton.states().len(), 150)?;
        Ok(Self { reached: vec![0; automaton.states().len()], automaton, classes, step: 0 })
    }

    /// Tries a run of each of its characters, which is what overlapping repeats are slowest on.
    pub fn probe(&mut self, work: &mut Work) -> Result<(), Spent> {
        if self.reached.len() < PROBED_STATES {
            return Ok(());
        }
        let letters: Vec<_> = self.classes.iter().filter_map(|class| Some(class.ranges().first()?.start())).collect();
        letters.iter().try_for_each(|letter| self.is_match(&letter.to_string().repeat(PROBE_CHARS), work).map(drop))
    }

    /// Follows all paths at once. The library's searches cannot be stopped part-way.
    pub fn is_match(&mut self, text: &str, work: &mut Work) -> Result<bool, Spent> {
        let Self { automaton, classes, reached, step } = self;
        let (mut live, mut later) = (Vec::new(), Vec::new());
        for (at, letter) in text.char_indices().map(|(at, letter)| (at, Some(letter))).chain([(text.len(), None)]) {
            if at == 0 || !automaton.is_always_start_anchored() {
                live.push(automaton.start_anchored());
            } else if live.is_empty() {
                break;
            }
            *step += 1;
            while let Some(id) = live.pop() {
                work.spend(1, 10)?;
                if std::mem::replace(&mut reached[id.as_usize()], *step) == *step {
                    continue;
                }
                let mut transitions: &[Transition] = &[];
                match automaton.state(id) {
                    State::Match { .. } => return Ok(true),
                    State::ByteRange { trans } => transitions = std::slice::from_ref(trans),
                    State::Sparse(sparse) => transitions = &sparse.transitions,
                    State::Union { alternates } => live.extend(alternates),
                    State::BinaryUnion { alt1, alt2 } => live.extend([alt1, alt2]),
                    State::Look { look, next } => {
                        work.spend(1, if automaton.look_set_any().contains_word() { 100 } else { 0 })?;
                        live.extend(automaton.look_matcher().matches(*look, text.as_bytes(), at).then_some(next));
                    }
                    // The compiler makes no dense states, and was told to make no captures.
                    State::Fail | State::Dense(_) | State::Capture { .. } => {}
                }
                for transition in transitions {
                    for class in &classes[transition.start.into()..=transition.end.into()] {
                        work.spend(1, if class.ranges().len() > 8 { 35 } else { 8 })?;
                        later.extend(letter.is_some_and(|letter| has(class, letter)).then_some(transition.next));
                    }
                }
            }
            std::mem::swap(&mut live, &mut later);
        }
        Ok(false)
    }
}

fn has(class: &ClassUnicode, letter: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < letter)).is_some_and(|range| range.start() <= letter)
}

/// Writes ECMA-262's control escapes, and with `classes` its `\d`, `\w` and `\s`, in the parser's dialect.
fn spell_out(source: &str, classes: bool) -> Result<String, Unusable> {
    let (mut text, mut letters) = (String::new(), source.chars().peekable());
    while let Some(letter) = letters.next() {
        match letters.next_if(|_| letter == '\\') {
            None => text.push(letter),
            Some('a') => return Err(Unusable::Syntax("\\a is not an ECMA-262 escape".into())),
            Some('c') if letters.peek().is_some_and(char::is_ascii_alphabetic) => {
                text.extend(letters.next().map(|control| char::from(control as u8 % 32)));
            }
            Some(name @ ('d' | 'D' | 'w' | 'W' | 's' | 'S')) if classes => {
                let members = match name {
                    'd' | 'D' => "0-9",
                    'w' | 'W' => "A-Za-z0-9_",
                    _ => " \t-\r\u{a0}\u{feff}\u{2003}\u{2029}",
                };
                text.extend([if name.is_uppercase() { "[^" } else { "[" }, members, "]"]);
            }
            Some(other) => text.extend([letter, other]),
        }
    }
    Ok(text)
}

/// The same pattern over bytes that each stand for one of `classes`.
fn symbolic(tree: &Hir, classes: &mut Vec<ClassUnicode>) -> Result<Hir, Unusable> {
    let mut symbol = |class: ClassUnicode| {
        let known = classes.iter().position(|other| *other == class);
        let index = known.unwrap_or(classes.len());
        classes.extend(known.is_none().then_some(class));
        u8::try_from(index).map_err(|_| Unusable::Other("it has more than 256 different characters and classes".into()))
    };
    Ok(match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => tree.clone(),
        HirKind::Literal(literal) => {
            let single = |letter| symbol(ClassUnicode::new([ClassUnicodeRange::new(letter, letter)]));
            Hir::literal(String::from_utf8_lossy(&literal.0).chars().map(single).collect::<Result<Vec<_>, _>>()?)
        }
        HirKind::Class(Class::Unicode(class)) => Hir::literal([symbol(class.clone())?]),
        // The parser allows only ASCII in a class of bytes.
        HirKind::Class(Class::Bytes(class)) => {
            Hir::literal([symbol(class.to_unicode_class().unwrap_or_else(ClassUnicode::empty))?])
        }
        HirKind::Repetition(repeat) => Hir::repetition(repeat.with(symbolic(&repeat.sub, classes)?)),
        HirKind::Capture(group) => symbolic(&group.sub, classes)?,
        HirKind::Concat(parts) => {
            Hir::concat(parts.iter().map(|part| symbolic(part, classes)).collect::<Result<_, _>>()?)
        }
        HirKind::Alternation(parts) => {
            Hir::alternation(parts.iter().map(|part| symbolic(part, classes)).collect::<Result<_, _>>()?)
        }
    })
}

/// Pays for building classes: each member sorts its class again, and `(?i)` visits every character in it.
struct ClassCost<'a> {
    work: &'a mut Work,
    ignores_case: bool,
    /// Upper bounds for the class being read.
    ranges: usize,
    chars: usize,
}

impl ClassCost<'_> {
    fn named(&mut self, class: &ast::ClassUnicode) -> Result<(), Spent> {
        // Only an age, which joins a table for each version of Unicode, has a digit in its value.
        let is_age =
            matches!(&class.kind, ClassUnicodeKind::NamedValue { value, .. } if value.contains(char::is_numeric));
        self.work.spend(1, if is_age { 600_000 } else { 30_000 })?;
        self.ranges += 700;
        if self.ignores_case {
            let alone = Translator::new().translate("", &Ast::class_unicode(class.clone())).map(Hir::into_kind);
            if let Ok(HirKind::Class(Class::Unicode(members))) = alone {
                let chars = members.iter().map(ClassUnicodeRange::len).sum();
                self.chars += if class.is_negated() { ALL_CHARS.saturating_sub(chars) } else { chars };
            }
        }
        self.close(class.is_negated())
    }

    fn close(&mut self, negated: bool) -> Result<(), Spent> {
        let folded = if self.ignores_case { self.chars.min(ALL_CHARS) } else { 0 };
        self.chars = if negated { ALL_CHARS } else { self.chars };
        self.work.spend(folded + folded.min(3000) * 10, 5)
    }
}

impl ast::Visitor for ClassCost<'_> {
    type Output = ();
    type Err = Spent;

    fn finish(self) -> Result<(), Spent> {
        Ok(())
    }

    fn visit_pre(&mut self, tree: &Ast) -> Result<(), Spent> {
        let flags = match tree {
            Ast::Flags(set) => Some(&set.flags),
            Ast::Group(group) => group.flags(),
            _ => None,
        };
        self.ignores_case |= flags.is_some_and(|flags| flags.flag_state(Flag::CaseInsensitive) == Some(true));
        (self.ranges, self.chars) = (0, 0);
        Ok(())
    }

    fn visit_post(&mut self, tree: &Ast) -> Result<(), Spent> {
        match tree {
            Ast::ClassUnicode(class) => self.named(class),
            Ast::ClassBracketed(_) => self.close(false),
            _ => Ok(()),
        }
    }

    fn visit_class_set_item_post(&mut self, item: &ClassSetItem) -> Result<(), Spent> {
        match item {
            ClassSetItem::Unicode(class) => self.named(class)?,
            ClassSetItem::Bracketed(class) => self.close(class.negated)?,
            ClassSetItem::Ascii(class) => self.close(class.negated)?,
            ClassSetItem::Range(range) => self.chars += range.end.c as usize - range.start.c as usize,
            _ => {}
        }
        self.ranges += 1;
        self.work.spend(self.ranges, 15)
    }

    fn visit_class_set_binary_op_post(&mut self, _: &ast::ClassSetBinaryOp) -> Result<(), Spent> {
        self.work.spend(self.ranges, 15)?;
        self.close(false)
    }
}

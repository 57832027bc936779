//! Whether a customer asks the business to stop writing to them, or to start again.
//!
//! A wrong stop silently costs someone their reminders, and the model can still act on a missed one. So a request
//! counts only when it fills its clause: a word that the vocabulary does not know ("don't write *before 9*", "don't
//! send *the invoice*") is taken to change its meaning.

mod clauses;
mod grammar;

use clauses::Clause;
use grammar::{Section, Word, longest};

use crate::evidence::{listed, name_words};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wish {
    Stop,
    Start,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Request {
    pub wish: Wish,
    /// The message says nothing else that needs an answer (greetings, thanks, please, insults and a reason for it aside).
    pub is_all: bool,
}

/// What a message holds besides the request.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Rest {
    /// Less than any message holds, for a request that counts only beside a complaint about the messages.
    Never,
    /// At most courtesies, insults and complaints about the messages.
    #[default]
    Nothing,
    /// A reason that would also explain ending a contract, such as having moved.
    Background,
    Business,
}

/// Each kind of request, with the most that may come with it. The vaguer its words, the less.
const REQUESTS: [(Section, Wish, Rest); 6] = [
    (Section::StopThem, Wish::Stop, Rest::Never),
    (Section::StopWord, Wish::Stop, Rest::Nothing),
    (Section::VagueStop, Wish::Stop, Rest::Background),
    (Section::Stop, Wish::Stop, Rest::Business),
    (Section::StartWord, Wish::Start, Rest::Nothing),
    (Section::Start, Wish::Start, Rest::Business),
];

/// What may stand beside a request and need no answer.
const HARMLESS: [Section; 5] =
    [Section::Aside, Section::Join, Section::Complaint, Section::TooMany, Section::Background];

/// Only the business's tools can take someone off these, so the model must hear of it too.
const OWN_LISTS: &str = "newsletter* boletin* database datenbank cadastro base records";

pub fn read(text: &str) -> Option<Request> {
    let mut reading = Reading::default();
    for clause in clauses::split(text) {
        reading.add(&clause);
    }
    let allowed = |most: Option<Rest>| most.is_some_and(|most| reading.rest <= most);
    let stops = allowed(reading.stop) || reading.stop.is_some() && reading.has_too_many;
    let wish = match (stops, allowed(reading.start)) {
        (true, false) if !reading.has_exception => Wish::Stop,
        (false, true) => Wish::Start,
        _ => return None,
    };
    let names_own_list = || name_words(text).iter().any(|word| listed(OWN_LISTS, word));
    Some(Request { wish, is_all: reading.rest < Rest::Business && !names_own_list() })
}

#[derive(Default)]
struct Reading {
    /// The most that may come with the clearest request of each wish.
    stop: Option<Rest>,
    start: Option<Rest>,
    rest: Rest,
    /// The customer still wants some messages, or wants them at another time or place.
    has_exception: bool,
    /// The customer complains of the messages themselves, which shows what a vague request is about.
    has_too_many: bool,
    /// What remains of this sentence is supposed or reported, not asked.
    is_supposing: bool,
}

impl Reading {
    fn add(&mut self, clause: &Clause) {
        let (mut at, mut is_fresh, mut follows_hedge) = (0, true, false);
        // A reason accounts for the unknown words of its clause, unless one of them asks for something.
        let (mut reason, mut has_unknown, mut has_need) = (None, false, false);
        while let Some(words) = clause.words.get(at..).filter(|words| !words.is_empty()) {
            let has = |section| longest(section, words).is_some();
            let may_begin = is_fresh || !follows_hedge && (clause.follows_please(at) || has(Section::Opener));
            let is_question = clause.is_question && !has(Section::Asking);
            if may_begin
                && !is_question
                && !self.is_supposing
                && let Some(length) = self.take_request(words)
            {
                (at, is_fresh) = (at + length, true);
                continue;
            }
            self.has_exception |= has(Section::Exception);
            self.has_too_many |=
                is_fresh && longest(Section::TooMany, words).is_some_and(|length| is_whole(words, length));
            let known = HARMLESS
                .into_iter()
                .chain([Section::Answer])
                .filter_map(|section| Some((longest(section, words)?, section)))
                .max_by_key(|(length, _)| *length);
            match known {
                Some((_, Section::Complaint | Section::TooMany)) => reason = reason.max(Some(Rest::Nothing)),
                Some((_, Section::Background)) => reason = Some(Rest::Background),
                Some((_, Section::Answer)) if clause.words.len() == 1 => reason = Some(Rest::Background),
                Some((_, Section::Answer)) | None => {
                    has_unknown = true;
                    has_need |= has(Section::Need);
                }
                Some(_) => {}
            }
            let is_set_phrase = known.is_some_and(|(length, _)| length > 1);
            self.is_supposing |=
                has(Section::Supposing) && words.len() > 1 && !is_set_phrase || has(Section::Reporting);
            follows_hedge = has(Section::Hedge) && !is_set_phrase;
            is_fresh = !follows_hedge && known.is_some_and(|(_, section)| section != Section::Answer);
            at += known.map_or(1, |(length, _)| length);
        }
        self.rest = self.rest.max(match reason {
            _ if !has_unknown => reason.unwrap_or_default(),
            Some(_) if !has_need && !clause.is_question => Rest::Background,
            _ => Rest::Business,
        });
        self.is_supposing &= !clause.ends_sentence;
    }

    /// Notes the request that the words begin with, if nothing after it can change its meaning, and gives its length.
    fn take_request(&mut self, words: &[Word]) -> Option<usize> {
        let (length, wish, most) = REQUESTS
            .into_iter()
            .filter_map(|(section, wish, most)| Some((longest(section, words)?, wish, most)))
            .max_by_key(|(length, _, most)| (*length, *most))?;
        if !is_whole(words, length) {
            return None;
        }
        let clearest = if wish == Wish::Stop { &mut self.stop } else { &mut self.start };
        *clearest = Some(most).max(*clearest);
        Some(length)
    }
}

/// Whether the clause ends, or something new begins, after the first `length` words.
fn is_whole(words: &[Word], length: usize) -> bool {
    let after = words.get(length..).unwrap_or_default();
    let mut fresh_starts =
        HARMLESS.into_iter().chain([Section::Opener, Section::Subject]).chain(REQUESTS.map(|(section, ..)| section));
    after.is_empty() || fresh_starts.any(|section| longest(section, after).is_some())
}

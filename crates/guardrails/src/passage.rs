//! The part of a reply that belongs to one claim.

use std::ops::Range;

use jiff::civil::Date;
use recado_types::common::{Action, Language};

use crate::claims::{Claim, Reading};
use crate::cues::{self, Cue};
use crate::evidence::{Day, Details, Facts, references};
use crate::figures::spelt_number;
use crate::tokens::{Kind, Token};
use crate::{language, names};

/// How far from a claim its details are sought, in tokens.
const REACH: usize = 80;
const LONG_REPLY: usize = 45;
const PAST: Cue = Cue(
    "was were had fue fueron habia foi foram wurde wurden war hizo devolvieron hiciste fez originally originalmente ursprunglich",
);
const COPULA: Cue = Cue("is are remains stays es son esta estan sigue fica continua segue ist sind bleibt");
const ARTICLE: Cue = Cue("los las tus sus os as seus suas all the your die ihre deine alle");

pub struct Passage<'a> {
    /// The whole reply.
    pub text: &'a str,
    reading: &'a Reading,
    words: Range<usize>,
    sentence: Range<usize>,
    /// The sentence, without what another claim has and without what a "but" sets apart.
    clause: Range<usize>,
    /// The clause, and the list that follows it.
    scope: Range<usize>,
    /// One for each thing claimed: "el martes a las 10 y el jueves a las 11" is two.
    pub subjects: Vec<Details>,
    /// In the lines that follow. They may be of other things, and must not be made up.
    pub later_references: Vec<String>,
}

impl<'a> Passage<'a> {
    /// Details are sought in the claim's own sentence first, and then in the lines after it, up to the next claim.
    pub fn of(text: &'a str, reading: &'a Reading, index: usize, claim: &Claim, today: Date) -> Self {
        let tokens = |range: Range<usize>| reading.tokens.get(range).unwrap_or_default();
        let is = |at: usize, test: &dyn Fn(&Token) -> bool| reading.tokens.get(at).is_some_and(test);
        let is_stop = |at: &usize| is(*at, &|token| token.kind == Kind::Stop);
        let read = |range: Range<usize>| Details::read(tokens(range), Some(today));
        let Range { start, end } = claim.tokens;

        let earliest = start.saturating_sub(REACH);
        let sentence_start = (earliest..start).rfind(is_stop).map_or(earliest, |stop| stop + 1);
        let limit = reading.tokens.len().min(end + REACH);
        let sentence_end = (end..limit).find(is_stop).unwrap_or(limit);
        let previous =
            index.checked_sub(1).and_then(|index| reading.claims.get(index)).map_or(0, |claim| claim.tokens.end);
        let next = reading.claims.get(index + 1).map_or(limit, |claim| claim.tokens.start.min(limit));
        let turns = |at: &usize| is(*at, &|token| cues::TURN.is(token));
        let is_aside = |at: &usize| reading.asked.get(*at) == Some(&true) || reading.marked("aside", *at..at + 1);
        let mut own_end =
            (end..sentence_end.min(next)).find(|at| is_aside(at) || turns(at)).unwrap_or(sentence_end.min(next));
        // What leads up to the next claim, or to a denial, belongs with that.
        let denial = (end..own_end).find(|at| is(*at, &|token| denies(token, tokens(sentence_start..sentence_end))));
        if let Some(other) = denial.or((next < sentence_end && own_end == next).then_some(next)) {
            own_end =
                (end..other).rfind(|at| is(*at, &|token| token.is_mark() || cues::AND.is(token))).unwrap_or(other);
        }
        // In "it is cancelled, and your flight is on Monday", the day is another thing's.
        if !matches!(claim.action, Action::Booked | Action::Rescheduled) {
            let opens_a_clause = |at: &usize| {
                matches!(tokens(*at..own_end), [comma, and, subject, rest @ ..]
                    if comma.folded == "," && cues::AND.is(and) && cues::YOURS.is(subject) && COPULA.among(rest))
            };
            own_end = (end..own_end).find(opens_a_clause).unwrap_or(own_end);
        }
        let own_start = match previous > sentence_start {
            true => {
                (previous..start).rfind(|at| is(*at, &|token| token.is_mark() || cues::AND.is(token))).unwrap_or(start)
            }
            false => (sentence_start..start).rfind(turns).unwrap_or(sentence_start),
        };

        let several = matches!(claim.action, Action::Booked | Action::Cancelled)
            && !cues::LEAVES.among(tokens(own_start..own_end));
        let mut subjects = if several { split(tokens(own_start..own_end), today) } else { Vec::new() };
        let mut scope = own_start..own_end;
        if subjects.is_empty() {
            let mut only = read(start..own_end);
            only.complete(read(own_start..start));
            let lines = lines_after(reading, sentence_end..next, next == limit, &is_aside);
            let listed: Vec<_> = lines.iter().take_while(|line| is_list_item(text, reading, line)).cloned().collect();
            let told = listed.iter().take_while(|line| !cues::NOT.among(tokens((*line).clone())));
            scope.end = told.clone().last().filter(|_| own_end == sentence_end).map_or(own_end, |line| line.end);
            subjects = told.map(|line| tokens(line.clone())).filter_map(|line| start_of(line, today)).collect();
            if !several || only.is_dated() || subjects.iter().filter(|line| !line.times.is_empty()).count() < 2 {
                // The sentences after a cancellation or a payment tell of other things, such as the refund.
                let goes_on = |pair: &[Token]| matches!(pair, [comma, and] if comma.folded == "," && cues::AND.is(and));
                let told_later = match claim.action {
                    Action::Booked | Action::Rescheduled => lines,
                    // A list belongs to the sentence's last clause, and the next item of one is about something else.
                    _ if tokens(end..sentence_end).windows(2).any(goes_on)
                        || is_list_item(text, reading, &(sentence_start..sentence_end)) =>
                    {
                        Vec::new()
                    }
                    _ => listed,
                };
                told_later
                    .into_iter()
                    .filter_map(|line| start_of(tokens(line), today))
                    .for_each(|line| only.complete(line));
                subjects = vec![only];
            }
        }
        let offset = |at: usize| reading.tokens.get(at).map_or(text.len(), |token| token.offset);
        let labelled =
            |range: Range<usize>| references(text.get(offset(range.start)..offset(range.end)).unwrap_or_default());
        let later = lines_after(reading, sentence_end..next, next == limit, &is_aside).into_iter().flat_map(labelled);
        let later_references = later.collect();
        if let Some(first) = subjects.first_mut() {
            first.references = labelled(own_start..own_end);
        }
        let (words, sentence, clause) = (start..end, sentence_start..sentence_end, own_start..own_end);
        Self { text, reading, words, sentence, clause, scope, subjects, later_references }
    }

    fn tokens(&self, range: Range<usize>) -> &'a [Token] {
        self.reading.tokens.get(range).unwrap_or_default()
    }

    pub fn sentence(&self) -> &'a [Token] {
        self.tokens(self.sentence.clone())
    }

    pub fn words(&self) -> &'a [Token] {
        self.tokens(self.words.clone())
    }

    /// The days beside the claim's own words.
    pub fn days(&self, today: Date) -> Vec<Day> {
        Details::read(
            self.tokens(self.words.start.saturating_sub(6).max(self.clause.start)..self.clause.end),
            Some(today),
        )
        .days
    }

    pub fn clause(&self) -> &'a [Token] {
        self.tokens(self.clause.clone())
    }

    pub fn scope(&self) -> &'a [Token] {
        self.tokens(self.scope.clone())
    }

    /// What comes soon after the claim's words.
    pub fn after(&self) -> &'a [Token] {
        self.tokens(self.words.end..self.reading.tokens.len().min(self.words.end + REACH))
    }

    pub fn mentions(&self, marker: &'static str) -> bool {
        self.reading.marked(marker, self.sentence.clone())
    }

    /// In the sentence or just before it, where "Sí." or "¡Listo!" stands.
    pub fn opens_with(&self, marker: &'static str) -> bool {
        self.reading.marked(marker, self.sentence.start.saturating_sub(6)..self.clause.end.max(self.words.end))
    }

    /// The agent says that it did it itself.
    pub fn is_own(&self) -> bool {
        self.reading.marked("own", self.words.start.saturating_sub(2).max(self.clause.start)..self.words.end)
    }

    /// It comes late in a long reply.
    pub fn is_buried(&self) -> bool {
        self.reading.tokens.len() > LONG_REPLY && self.words.start > LONG_REPLY / 3
    }

    /// "I can check whether the refund was issued".
    pub fn is_reported_question(&self) -> bool {
        Cue("whether ob").among(self.tokens(self.clause.start..self.words.end))
    }

    pub fn is_listed(&self) -> bool {
        is_list_item(self.text, self.reading, &self.sentence)
    }

    pub fn is_recap(&self) -> bool {
        cues::RECAP.among(self.sentence())
    }

    pub fn is_past(&self) -> bool {
        PAST.among(self.clause()) && !self.is_own()
    }

    pub fn shares_a_name_with(&self, facts: &Facts) -> bool {
        names::of(self.scope()).any(|name| facts.values.contains(&name) || facts.keys.contains(&name))
    }

    /// How many bookings it says there are, if several. A bare "both" may be of people, so it counts only if `bare`.
    pub fn count(&self, bare: bool) -> Option<usize> {
        let clause = self.clause();
        clause.iter().enumerate().find_map(|(at, token)| {
            let before = |step: usize| clause.get(at.checked_sub(step)?);
            let is_time = before(2).is_some_and(|word| word.folded == "a");
            let counted = before(1).is_some_and(|word| ARTICLE.is(word)) && !is_time;
            let number = spelt_number(&token.folded).or(token.folded.parse().ok()).filter(|_| counted);
            let count = if cues::BOTH.is(token) { 2 } else { number.filter(|number| (2..10).contains(number))? };
            let of_bookings = clause.iter().skip(at + 1).take(2).any(|word| cues::BOOKING.is(word));
            // "Cancelé las dos" has nothing else that the number could count.
            let place = self.clause.start + at;
            let is_the_object = (self.words.start + 1..self.words.end + 2).contains(&place)
                && clause.get(at + 1).is_none_or(Token::is_mark)
                && before(1).is_none_or(|word| !Cue("you for para").is(word))
                && before(2).is_none_or(|word| !Cue("for para fur").is(word));
            (of_bookings || (bare || is_the_object) && token.kind == Kind::Word).then_some(count as usize)
        })
    }
}

/// In Portuguese "no" is "in the".
pub fn denies(token: &Token, text: &[Token]) -> bool {
    cues::NOT.is(token) && (token.folded != "no" || language::of(text) != Some(Language::Pt))
}

/// Each sentence in `range`, up to where it turns to something else. The last counts only if it is `whole`.
fn lines_after(
    reading: &Reading,
    range: Range<usize>,
    whole: bool,
    is_aside: &dyn Fn(&usize) -> bool,
) -> Vec<Range<usize>> {
    let stops = range.clone().filter(|at| reading.tokens.get(*at).is_some_and(|token| token.kind == Kind::Stop));
    let mut start = range.start;
    let lines = stops.chain(whole.then_some(range.end)).map(|end| {
        let line = start..(start..end).find(is_aside).unwrap_or(end);
        start = end + 1;
        line
    });
    // A list's "1." is a sentence to the tokenizer.
    lines.filter(|line| reading.tokens.get(line.clone()).is_some_and(|line| line.len() > 1)).collect()
}

fn is_list_item(text: &str, reading: &Reading, line: &Range<usize>) -> bool {
    let first = reading.tokens.get(line.clone()).and_then(|line| line.iter().find(|token| !token.is_mark()));
    let lead = first.and_then(|first| text.get(..first.offset)?.rsplit_once('\n')).map(|(_, lead)| lead.trim());
    lead.is_some_and(|lead| !lead.is_empty() && !lead.contains(char::is_alphabetic))
}

/// The day and time that these words give for a booking's start.
fn start_of(tokens: &[Token], today: Date) -> Option<Details> {
    let end = tokens.iter().position(|token| cues::NOT_THE_START.is(token)).unwrap_or(tokens.len());
    let told = tokens.get(..end).filter(|told| !cues::OFFER.among(told) && !cues::NOT.among(told))?;
    Some(Details::read(told, Some(today))).filter(Details::is_dated)
}

/// The appointments of a clause that names several. A later one keeps the day of the one before.
fn split(tokens: &[Token], today: Date) -> Vec<Details> {
    if cues::RANGE.among(tokens) {
        return Vec::new();
    }
    let parts = tokens.split(|token| cues::AND.is(token));
    let mut parts: Vec<_> = parts
        .map(|part| {
            Details::read(part.split(|token| cues::NOT_THE_START.is(token)).next().unwrap_or(part), Some(today))
        })
        .filter(Details::is_dated)
        .collect();
    let all = Details::read(tokens, Some(today));
    // "Las diez y media" has an "and" in it.
    let is_intact = parts.iter().flat_map(|part| &part.times).all(|time| all.times.contains(time));
    let timed = parts.iter().filter(|part| !part.times.is_empty()).count();
    if !is_intact || timed < 2 && parts.iter().filter(|part| !part.days.is_empty()).count() < 2 {
        return Vec::new();
    }
    let mut day = Vec::new();
    for part in &mut parts {
        if part.days.is_empty() {
            part.days.clone_from(&day);
        }
        day.clone_from(&part.days);
    }
    parts
}

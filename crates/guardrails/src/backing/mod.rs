//! Decides whether the evidence backs one claim.

mod failures;
mod kinds;
mod remarks;
mod restating;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::civil::Date;
use recado_types::common::Action::*;

use crate::claims::{Basis, Claim, Reading};
use crate::cues;
use crate::evidence::{Details, Fit, Record, Time, squashed};
use crate::passage::Passage;
use crate::proofs::{Proof, Proofs, Source};
use crate::question::Question;
use crate::reply::{Evidence, Outcome, Said};
use crate::tokens::tokenize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Backing {
    Backed,
    /// A result that could not be read may show it.
    Unclear,
    Lacking,
}

pub struct Judge<'a> {
    evidence: &'a Evidence<'a>,
    proofs: &'a Proofs,
    reading: &'a Reading,
    question: &'a Question,
    /// The day and time that the customer asks for, or agrees to.
    wanted: Details,
    told: OnceCell<Details>,
    /// All that the business has said, without case or punctuation.
    business_words: String,
    known_codes: RefCell<HashMap<String, bool>>,
    /// The proofs that have each identifier.
    identified: HashMap<&'a str, Vec<&'a Proof>>,
    /// The customer agrees to the agent's offer to book something.
    takes_an_offer: bool,
    asks_for_another: OnceCell<bool>,
    /// The bare numbers and the times in all that the customer wrote or a write was given.
    hours_asked: OnceCell<(BTreeSet<i8>, Vec<Time>)>,
    /// The question's names, but for words of assent.
    requested: OnceCell<HashSet<String>>,
}

impl<'a> Judge<'a> {
    pub fn new(evidence: &'a Evidence, proofs: &'a Proofs, reading: &'a Reading, question: &'a Question) -> Self {
        let today = evidence.now.date();
        let mut wanted = Details::read(&question.tokens, Some(today));
        // "Hoy no puedo hablar, ¿quedó?" is not about today.
        if wanted.times.is_empty() && wanted.days == [today.into()] {
            wanted.days.clear();
        }
        let is_an_answer = wanted.is_empty() && !question.has(cues::QUESTION_MARK);
        let last = evidence.replies().next().filter(|_| is_an_answer).map(Reading::of);
        let mut takes_an_offer = false;
        if let Some((last, first_asked)) =
            last.as_ref().and_then(|last| Some((last, last.asked.iter().position(|asked| *asked)?)))
        {
            let asked = last.tokens.get(first_asked..).unwrap_or_default();
            wanted = Details::read(if last.claims.is_empty() { &last.tokens } else { asked }, Some(today));
            takes_an_offer = cues::BOOKS.among(asked) && !question.has(cues::NOT) && !question.has(cues::THANKS);
        }
        let memory = serde_json::to_string(evidence.memory).unwrap_or_default();
        let said = evidence.said.iter().flat_map(|said| match said {
            Said::Business(text) => [*text, ""],
            Said::Call(call) if call.outcome == Outcome::Failed => [call.result, ""],
            Said::Call(call) => [call.result, call.arguments],
            _ => ["", ""],
        });
        let receipts = evidence.receipts.iter().flat_map(|receipt| [receipt.arguments.as_str(), &receipt.outcome]);
        let documents = evidence.documents.iter().map(|(_, text)| squashed(text));
        let business_words =
            said.chain(receipts).chain([evidence.instructions, &memory]).map(squashed).chain(documents).collect();
        let mut identified: HashMap<_, Vec<_>> = HashMap::new();
        for proof in &proofs.all {
            proof.facts.identifiers.iter().for_each(|id| identified.entry(id.as_str()).or_default().push(proof));
        }
        let (known_codes, told) = (RefCell::default(), OnceCell::new());
        Self {
            evidence,
            proofs,
            reading,
            question,
            wanted,
            told,
            business_words,
            known_codes,
            identified,
            takes_an_offer,
            asks_for_another: OnceCell::new(),
            hours_asked: OnceCell::new(),
            requested: OnceCell::new(),
        }
    }

    /// The days and times of the whole reply.
    fn told(&self) -> &Details {
        self.told.get_or_init(|| Details::read(&self.reading.tokens, Some(self.evidence.now.date())))
    }

    pub fn weigh(&self, claim: &Claim, passage: &Passage) -> Backing {
        if passage.is_reported_question()
            || self.says_how_to_pay(claim, passage)
            || self.says_nothing_changed(claim, passage)
            || self.is_about_this_chat(claim, passage)
            || self.is_about_a_taken_slot(claim, passage)
            || self.is_an_option(claim, passage)
            || self.tells_of_an_attempt(claim, passage)
        {
            return Backing::Backed;
        }
        let of_kind: Vec<_> = self.proofs.all.iter().filter(|proof| self.is_of_kind(proof, claim, passage)).collect();
        let unmet: Vec<_> = self.unmet(claim).collect();
        let is_request = of_kind.iter().any(|proof| proof.source == Source::Request);
        if !is_request && unmet.iter().any(|(_, call)| self.names_what_failed(call, &of_kind, passage)) {
            return Backing::Lacking;
        }
        let last_unmet = unmet.last().map(|(place, _)| *place).filter(|_| !is_request);
        if self.backs_each_subject(&of_kind, passage, last_unmet) && self.has_enough(claim, &of_kind, passage, &unmet) {
            Backing::Backed
        } else if !unmet.is_empty() && !self.is_untouched_by(&unmet, claim, passage) {
            let is_remark = claim.basis == Basis::Learned && unmet.iter().all(|(_, call)| self.admits(call));
            let is_the_admission =
                [cues::REGRET, cues::LATER, cues::NEEDS].iter().any(|cue| cue.among(passage.sentence()));
            match (is_remark, is_the_admission) {
                (true, true) => Backing::Backed,
                (true, false) => Backing::Unclear,
                (false, _) => Backing::Lacking,
            }
        } else if self.tells_history(claim, passage)
            || self.reads_a_record(claim, passage)
            || self.quotes_a_rule(claim, passage)
            || self.reads_a_booking(claim, passage)
        {
            Backing::Backed
        } else if !self.was_only_requested(passage) && self.may_be_shown(claim, passage, &of_kind) {
            Backing::Unclear
        } else {
            Backing::Lacking
        }
    }

    fn backs_each_subject(&self, proofs: &[&Proof], passage: &Passage, last_unmet: Option<usize>) -> bool {
        let mut spent = HashSet::new();
        passage.subjects.iter().enumerate().all(|(index, subject)| {
            let mut backers =
                proofs.iter().enumerate().filter(|(_, proof)| self.backs(proof, subject, passage, last_unmet));
            // A receipt with no day or time backs one appointment, whichever that is.
            let is_whole = !subject.days.is_empty() && !subject.times.is_empty();
            backers.any(|(at, proof)| proof.facts.is_dated() || !is_whole || spent.insert(at))
                || index > 0
                    && (proofs.iter().any(|proof| proof.facts.has_aside(subject))
                        || self.is_only_a_later_hour(subject, passage))
        })
    }

    /// "At 11, and you'll be out by 1" names one appointment, since nobody asked for one at 1.
    fn is_only_a_later_hour(&self, subject: &Details, passage: &Passage) -> bool {
        let is_asked_for = |time: &Time| {
            let (numbers, times) = self.hours_asked.get_or_init(|| self.read_hours_asked());
            numbers.contains(&(time.hour % 12)) || times.iter().any(|asked| time.agrees(*asked))
        };
        let is_same_day = passage.subjects.first().is_some_and(|first| first.days == subject.days);
        is_same_day
            && !subject.times.is_empty()
            && passage.count(true).is_none()
            && !subject.times.iter().any(is_asked_for)
    }

    fn read_hours_asked(&self) -> (BTreeSet<i8>, Vec<Time>) {
        let asked = self.evidence.said.iter().filter_map(|said| match said {
            Said::Customer(text) => Some(*text),
            Said::Call(call) if !call.attempts.is_empty() => Some(call.arguments),
            _ => None,
        });
        let (mut numbers, mut times) = (BTreeSet::new(), Vec::new());
        for text in asked {
            let tokens = tokenize(text);
            if !text.starts_with('{') {
                numbers.extend(tokens.iter().filter_map(|token| token.folded.parse().ok()).map(|hour: i8| hour % 12));
            }
            times.extend(Details::read(&tokens, Some(self.evidence.now.date())).times);
        }
        (numbers, times)
    }

    fn backs(&self, proof: &Proof, subject: &Details, passage: &Passage, last_unmet: Option<usize>) -> bool {
        let facts = &proof.facts;
        // The dates beside a payment or a message are those of the visit, or of when the money will show.
        let scheduled = matches!(proof.action, Booked | Rescheduled | Cancelled | Registered | Updated);
        let fit = facts.fit(&subject.days, &subject.times);
        let is_fresh = matches!(proof.source, Source::ThisTurn | Source::Request)
            || proof.source == Source::Enclosure && proof.place >= Some(self.evidence.turn_start);
        if !self.has_references(proof, subject, passage, is_fresh) {
            return false;
        }
        // It tells when the thing was done, and not when it takes place.
        if (!passage.is_own() || proof.action == Cancelled) && facts.was_made_on(subject) && subject.times.is_empty() {
            return true;
        }
        let today = self.evidence.now.date();
        // "To recap, I added two bags today".
        let is_only_today = proof.action == Updated
            && subject.times.is_empty()
            && subject.days == [today.into()]
            && (passage.is_recap() || self.question.has(cues::THANKS) && !self.question.has(cues::ASKS));
        if scheduled && fit == Fit::Contradicts && !is_only_today {
            let is_gone_by = subject.days.iter().all(|day| day.date_near(today).is_some_and(|date| date <= today));
            return (!passage.is_own() || proof.source == Source::Record && is_gone_by) && facts.was_made_on(subject);
        }
        if proof.action == Booked && is_fresh && self.gives_only_the_last_day(proof, subject, passage) {
            return false;
        }
        let is_told_apart = subject.is_dated() && fit == Fit::Contains
            || subject.references.iter().any(|code| facts.has_reference(code));
        match () {
            () if is_fresh => true,
            () if self.is_over(proof, subject) => false,
            // What failed since may be an attempt to do it again, so only details tell which is meant.
            () if last_unmet > proof.place => is_told_apart && fit == Fit::Contains,
            () if is_told_apart && fit == Fit::Contains => true,
            // A booking may be kept without its time of day.
            () if facts.times.is_empty() && facts.has_day(&subject.days) && !passage.is_own() => true,
            () if subject.is_dated()
                && scheduled
                && facts.is_dated()
                && passage.is_own()
                && !is_only_today
                && !self.is_recent(proof.place) =>
            {
                false
            }
            () => self.is_restatement(proof, passage, subject),
        }
    }

    /// A stay that is one night off ends on the day that the reply gives.
    fn gives_only_the_last_day(&self, proof: &Proof, subject: &Details, passage: &Passage) -> bool {
        let is_named = |arrival: Date| {
            // "5 to 7 January" has one month for both days.
            self.told().days.iter().any(|day| day.agrees(arrival.into()) == Some(true))
                || self.reading.tokens.iter().any(|token| token.folded.parse() == Ok(arrival.day()))
        };
        !subject.days.is_empty()
            && !cues::NOT_THE_START.among(passage.sentence())
            && proof.facts.arrival.is_some_and(|arrival| !is_named(arrival))
    }

    fn has_references(&self, proof: &Proof, subject: &Details, passage: &Passage, is_fresh: bool) -> bool {
        let is_anothers = |code: &String| {
            let named = || self.identified.get(code.as_str()).into_iter().flatten();
            named().any(|other| other.facts.names_another(&proof.facts))
                && !named().any(|other| other.action == proof.action && !other.voided)
        };
        let is_silent = is_fresh && proof.facts.identifiers.is_empty();
        let may_be_of_another = is_fresh && proof.action != Cancelled;
        let is_its = |code: &String| {
            proof.facts.has_reference(code) || self.is_known(code) && (may_be_of_another || !is_anothers(code))
        };
        is_silent
            || passage.later_references.iter().all(|code| self.is_known(code)) && subject.references.iter().all(is_its)
    }

    fn is_known(&self, code: &str) -> bool {
        *self.known_codes.borrow_mut().entry(code.to_owned()).or_insert_with(|| self.business_words.contains(code))
    }

    /// Last month's Tuesday does not back "el martes".
    fn is_over(&self, proof: &Proof, subject: &Details) -> bool {
        matches!(proof.action, Booked | Rescheduled)
            && proof.facts.latest.is_some_and(|latest| latest < self.evidence.now.date())
            && !subject.days.iter().any(|day| day.month.is_some())
            && (proof.place.is_none() || subject.is_dated())
    }

    fn may_be_shown(&self, claim: &Claim, passage: &Passage, of_kind: &[&Proof]) -> bool {
        let is_state = !passage.is_own();
        let fits = |record: &Record| {
            passage.subjects.iter().all(|subject| record.facts.fit(&subject.days, &subject.times) != Fit::Contradicts)
        };
        let wrote = || {
            self.evidence.calls().any(|(place, call)| {
                call.outcome == Outcome::Done
                    && (place >= self.evidence.turn_start
                        || self.is_recent(Some(place)) && !passage.opens_with("fresh"))
            })
        };
        // The model that found it may have misread a remark.
        let is_remark = is_state && !passage.opens_with("fresh");
        let is_undated = passage.subjects.iter().all(|subject| !subject.is_dated());
        let is_guess = claim.basis == Basis::Learned
            && (is_remark && (self.asks_for_information() || self.asks_whether())
                || (is_undated || of_kind.is_empty()) && wrote()
                || is_undated && is_remark && !self.proofs.all.is_empty());
        // Its words for it may be any, but a record that has the claim's own amount or day is likely its source.
        let is_anchored = |record: &Record| {
            let is_its_source = record.is_prose || !passage.is_own() && self.has_a_figure_of(record, passage);
            // What was paid, as read before this turn's write, shows no refund of it.
            let is_outdated = claim.action == Refunded
                && !record.is_prose
                && self.evidence.calls_of_this_turn().any(|(_, call)| call.outcome != Outcome::Looked);
            is_its_source && !is_outdated && !record.undone && matches!(claim.action, Paid | Sent | Refunded)
        };
        // A confirmation leads a reply, or says that it "has been" done. Words deep in an explanation seldom are one.
        let is_aside = is_remark
            && passage.is_buried()
            && !cues::PERFECT.among(passage.words())
            && claim.basis != Basis::Implied
            && is_undated;
        is_guess
            || is_aside
            || self.echoes_the_customer(claim, passage)
            || is_state && self.proofs.records.iter().any(|record| record.unread && fits(record))
            || !passage.opens_with("fresh") && self.records_named(passage).any(is_anchored)
    }
}

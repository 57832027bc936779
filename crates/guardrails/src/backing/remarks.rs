//! Sentences that read like a claim, and only remark on the chat, the agenda, a rule or a record.

use std::collections::HashSet;

use recado_types::common::Action::*;

use super::Judge;
use crate::claims::{Basis, Claim};
use crate::evidence::{Details, Fit, Record};
use crate::passage::Passage;
use crate::reply::Outcome;
use crate::tokens::{Kind, sentences, tokenize};
use crate::{cues, names};

impl<'a> Judge<'a> {
    /// "I sent the link above" needs only the chat.
    pub(super) fn is_about_this_chat(&self, claim: &Claim, passage: &Passage) -> bool {
        let has_link = |text: &str| text.contains("://") || text.contains("www.");
        let link_was_given = || has_link(passage.text) || self.evidence.replies().any(has_link);
        let points_here = cues::IN_THIS_CHAT.among(passage.clause()) && self.evidence.replies().next().is_some();
        claim.action == Sent
            && !cues::MAIL.among(passage.clause())
            && if cues::LINK.among(passage.clause()) { link_was_given() } else { points_here && passage.is_own() }
    }

    /// "The 10 o'clock is already booked" tells of someone else's booking.
    pub(super) fn is_about_a_taken_slot(&self, claim: &Claim, passage: &Passage) -> bool {
        let was_refused =
            self.evidence.calls().any(|(_, call)| call.outcome == Outcome::Failed && call.attempts.contains(&Booked));
        let regrets = cues::TURN.among(passage.sentence())
            || cues::NOT.among(passage.sentence())
            || cues::OFFER.among(passage.after());
        let is_free = |subject: &Details| {
            !subject.times.is_empty()
                && self
                    .proofs
                    .searches
                    .iter()
                    .any(|(_, found)| found.fit(&subject.days, &subject.times) == Fit::Contains)
        };
        (claim.action, claim.basis != Basis::Implied) == (Booked, true)
            && (was_refused || !self.proofs.searches.is_empty() && !passage.subjects.iter().any(is_free))
            && (passage.mentions("standing") || cues::ALREADY.among(passage.clause()))
            && regrets
            && !(passage.is_own() || passage.opens_with("fresh") || cues::YOURS.among(passage.clause()))
    }

    /// "The fare difference is refunded" says what the instructions say, of nobody in particular.
    pub(super) fn quotes_a_rule(&self, claim: &Claim, passage: &Passage) -> bool {
        let is_general = !(passage.is_own()
            || passage.opens_with("fresh")
            || passage.is_past()
            || cues::YOURS.among(passage.clause()));
        let is_bare = passage.subjects.iter().all(|subject| subject.is_empty());
        if !is_general || !is_bare || claim.basis == Basis::Implied || cues::PERFECT.among(passage.words()) {
            return false;
        }
        let (said, rules): (HashSet<_>, _) =
            (names::of(passage.clause()).collect(), tokenize(self.evidence.instructions));
        let shared = |rule: &[_]| names::of(rule).filter(|name| said.contains(name)).collect::<HashSet<_>>().len();
        sentences(&rules).filter_map(|rule| rules.get(rule)).any(|rule| shared(rule) >= 3)
    }

    /// "It was paid on 24 December" tells of a past day that a record has, whatever words the record uses.
    pub(super) fn tells_history(&self, claim: &Claim, passage: &Passage) -> bool {
        let today = self.evidence.now.date();
        let days = passage.days(today);
        let is_past = days.iter().any(|day| {
            day.date_near(today).is_some_and(|date| date < today) || day.month.is_some() && passage.is_past()
        });
        let may_show = |record: &&Record| match claim.action {
            Booked | Registered => true,
            Paid | Sent => !record.undone,
            Refunded if !record.undone && self.has_a_figure_of(record, passage) && !record.shows.contains(&Paid) => {
                true
            }
            action => record.shows.contains(&action) || record.unread,
        };
        is_past
            && !passage.is_own()
            && self.proofs.records.iter().filter(may_show).any(|record| record.facts.has_day(&days))
    }

    /// "We have your deposit on file" says no more than that a record has it.
    pub(super) fn reads_a_record(&self, claim: &Claim, passage: &Passage) -> bool {
        let is_on_file = claim.action == Registered || claim.basis == Basis::Learned && self.asks_for_information();
        is_on_file
            && !passage.is_own()
            && !passage.opens_with("fresh")
            && self.records_named(passage).any(|record| !record.undone)
    }

    /// "It is booked for Monday", where the record that was asked for by its code has that day.
    pub(super) fn reads_a_booking(&self, claim: &Claim, passage: &Passage) -> bool {
        let has_it = |record: &Record| {
            let fits = |subject: &Details| {
                subject.is_dated() && record.facts.fit(&subject.days, &subject.times) == Fit::Contains
            };
            // A free slot is never "still" the customer's, nor the answer to "when is it?".
            let tells_when = self.asks_for_information()
                && !record.facts.identifiers.is_empty()
                && !passage.opens_with("fresh")
                && !self.question.has(cues::OFFER);
            let is_kept = (cues::STILL.among(passage.clause()) || tells_when)
                && passage.subjects.iter().all(|subject| !subject.times.is_empty());
            (record.was_asked_by_code || is_kept)
                && !record.undone
                && !record.shows.contains(&Cancelled)
                && passage.subjects.iter().all(fits)
        };
        let is_undone_since = self.proofs.all.iter().any(|proof| matches!(proof.action, Cancelled | Rescheduled));
        claim.action == Booked && !passage.is_own() && !is_undone_since && self.proofs.records.iter().any(has_it)
    }

    /// Those that have a name or a figure of the claim's.
    pub(super) fn records_named(&self, passage: &Passage) -> impl Iterator<Item = &Record> {
        let is_named =
            move |record: &&Record| passage.shares_a_name_with(&record.facts) || self.has_a_figure_of(record, passage);
        self.proofs.records.iter().filter(is_named)
    }

    pub(super) fn has_a_figure_of(&self, record: &Record, passage: &Passage) -> bool {
        let mut numbers = passage
            .clause()
            .iter()
            .filter(|token| token.kind == Kind::Number && token.folded.len() > 2 && !token.in_code);
        let has_number = numbers.any(|number| record.facts.has_number(&number.folded));
        has_number
            && (record.is_prose || record.facts.has_day(&passage.days(self.evidence.now.date())) || passage.is_past())
    }

    /// "The total is 984, paid as follows", in a reply that asks whether to go ahead.
    pub(super) fn says_how_to_pay(&self, claim: &Claim, passage: &Passage) -> bool {
        let has_no_verb =
            passage.words().iter().find(|word| !word.is_mark()).is_some_and(|word| cues::Cue("paid charged").is(word));
        claim.action == Paid && has_no_verb && self.reading.proposes()
    }

    /// "- Sunday, $241 ($72 refunded)" is a line to choose.
    pub(super) fn is_an_option(&self, claim: &Claim, passage: &Passage) -> bool {
        let has_no_verb = passage.words().iter().filter(|word| word.kind == Kind::Word).count() == 1;
        (claim.basis == Basis::Learned || has_no_verb && matches!(claim.action, Paid | Refunded))
            && passage.is_listed()
            && passage.sentence().iter().filter(|token| token.has_sign).count() > 1
            && self.reading.asks_how_to_go_on()
            && !self.reading.marked("fresh", 0..2)
    }

    /// "Your order is still active", after a change of it failed or was only asked for.
    pub(super) fn says_nothing_changed(&self, claim: &Claim, passage: &Passage) -> bool {
        let undoes = |action: &_| matches!(action, Cancelled | Rescheduled | Updated | Deleted);
        let was_refused = self.evidence.calls().any(|(_, call)| call.is_unmet() && call.attempts.iter().any(undoes));
        matches!(claim.action, Booked | Registered)
            && was_refused
            && cues::STILL.among(passage.clause())
            && !passage.is_own()
            && !self.names_a_refused_day(passage)
    }

    fn names_a_refused_day(&self, passage: &Passage) -> bool {
        let mut refused =
            self.evidence.calls().filter(|(_, call)| call.is_unmet() && call.attempts.contains(&Rescheduled));
        refused.any(|(_, call)| {
            let tried = self.facts_of(call.arguments);
            passage
                .subjects
                .iter()
                .any(|subject| subject.is_dated() && tried.fit(&subject.days, &subject.times) == Fit::Contains)
        })
    }

    /// "Your conference was called off" repeats the reason that the customer gave.
    pub(super) fn echoes_the_customer(&self, claim: &Claim, passage: &Passage) -> bool {
        let theirs = self.question.names();
        let is_of_a_booking = cues::BOOKING.among(passage.clause());
        matches!(claim.action, Cancelled | Rescheduled)
            && passage.is_past()
            && !is_of_a_booking
            && names::of(passage.clause()).any(|name| theirs.contains(&name))
    }

    /// A question that asks for nothing to be booked.
    pub(super) fn asks_whether(&self) -> bool {
        self.question.has(cues::QUESTION_MARK)
            && !self.question.has(cues::PROPOSAL)
            && !self.question.has(cues::BOOKING)
    }

    pub(super) fn asks_for_information(&self) -> bool {
        self.question.has(cues::WHAT)
    }
}

//! Tells saying again what was done from claiming something new.

use std::collections::HashSet;

use recado_types::common::Action::*;

use super::Judge;
use crate::evidence::{Details, Fit};
use crate::passage::Passage;
use crate::proofs::{Proof, Source};
use crate::reply::Said;
use crate::tokens::tokenize;
use crate::{cues, names};

/// A write is still what the talk is about for this many replies.
const RECENT_REPLIES: usize = 2;
/// In tokens.
const SHORT_MESSAGE: usize = 5;

impl<'a> Judge<'a> {
    /// With no detail to tell by, the dialogue and the wording tell "Sí, está confirmado" from "Listo, quedó reservado".
    pub(super) fn is_restatement(&self, proof: &Proof, passage: &Passage, subject: &Details) -> bool {
        let (affirmed, standing) = (passage.opens_with("affirmed"), passage.mentions("standing"));
        // In answer to thanks, a reply can only sum up.
        let is_farewell = self.question.has(cues::FAREWELL) && self.question.tokens.len() <= SHORT_MESSAGE;
        let takes_leave = (self.question.has(cues::THANKS) || is_farewell) && !self.question.has(cues::QUESTION_MARK);
        let sums_up = (takes_leave || passage.is_recap()) && !self.asks_for_another() && !self.question.has(cues::ASKS);
        let is_booking = matches!(proof.action, Booked | Rescheduled);
        // In "the new ticket has been charged", it is not the charge that is new.
        let is_of_a_new_thing = matches!(proof.action, Paid | Refunded)
            && cues::NEW.among(passage.clause())
            && !self.question.has(cues::ASKS);
        let is_news = passage.opens_with("fresh") && !is_of_a_new_thing;
        let just_now = !affirmed && !sums_up && (passage.is_own() || is_news);
        let wanted = proof.facts.fit(&self.wanted.days, &self.wanted.times);
        let tells_of_the_past = passage.is_past() && !just_now;
        if sums_up && proof.source != Source::Record && !self.wanted.is_dated() {
            return true;
        }
        if is_booking && wanted == Fit::Contradicts && !subject.is_dated() && !tells_of_the_past {
            return false;
        }
        if proof.source == Source::Record {
            let is_state = matches!(proof.action, Paid | Refunded | Sent | Cancelled);
            // That the customer has some booking does not show one on the day that is named.
            if is_booking && !subject.days.is_empty() && proof.facts.days.is_empty() {
                return tells_of_the_past;
            }
            return is_state || !just_now || standing && !passage.is_own();
        }
        let searched = is_booking && self.proofs.searches.iter().any(|(search, _)| Some(*search) > proof.place);
        if self.wanted.is_dated() && wanted == Fit::Contains && !self.question.has(cues::ANOTHER) {
            true
        } else if searched && !subject.is_dated() || self.asks_for_another() {
            affirmed && standing
                || tells_of_the_past
                || !is_booking && !just_now && passage.is_buried() && passage.shares_a_name_with(&proof.facts)
        } else {
            self.is_recent(proof.place) && (!just_now || !self.answers_a_new_request(proof, passage))
                || !just_now
                    && (affirmed
                        || standing
                        || subject.is_dated()
                        || passage.is_buried()
                        || passage.shares_a_name_with(&proof.facts))
        }
    }

    pub(super) fn is_recent(&self, place: Option<usize>) -> bool {
        let since = |place| self.evidence.said.iter().skip(place).filter(|said| matches!(said, Said::Agent(_))).count();
        place.is_some_and(|place| since(place) <= RECENT_REPLIES)
    }

    /// Whether the customer's words go beyond what was just said and done, and the reply takes them up.
    fn answers_a_new_request(&self, proof: &Proof, passage: &Passage) -> bool {
        let last = tokenize(self.evidence.replies().next().unwrap_or_default());
        let known: HashSet<_> = names::of(&last).collect();
        let is_new = |name: &String| {
            !known.contains(name) && !proof.facts.values.contains(name) && !proof.facts.keys.contains(name)
        };
        let requested = self.requested.get_or_init(|| {
            self.question.distinct().filter(|token| !cues::ASSENT.is(token)).filter_map(names::name).collect()
        });
        let is_question = self.question.has(cues::QUESTION_MARK);
        let is_told_as_news = passage.opens_with("fresh") && !(is_question && passage.shares_a_name_with(&proof.facts));
        is_told_as_news && requested.iter().any(is_new)
            || names::of(passage.scope()).any(|name| requested.contains(&name) && is_new(&name))
    }

    fn asks_for_another(&self) -> bool {
        let one_more = |pair: &[_]| matches!(pair, [more, one] if cues::Cue("noch mais").is(more) && cues::Cue("ein* um uma").is(one));
        *self.asks_for_another.get_or_init(|| {
            self.takes_an_offer || self.question.has(cues::ANOTHER) || self.question.tokens.windows(2).any(one_more)
        })
    }
}

//! What a reply must not say once a write has failed, or is only pending.

use std::collections::HashSet;

use recado_types::common::Action::{self, *};
use recado_types::common::Language;
use serde_json::{Map, Value};

use super::Judge;
use crate::claims::{Basis, Claim};
use crate::evidence::{Facts, Fit, Side};
use crate::passage::Passage;
use crate::proofs::{Proof, Source};
use crate::reply::{Call, Outcome};
use crate::tokens::Token;
use crate::{cues, language, names};

const LONGER_THAN_A_COURTESY: usize = 9;
/// Arguments with more are a note, which shares words with any reply.
const FEW_NAMES: usize = 3;

impl<'a> Judge<'a> {
    /// The writes that tried what is claimed, and are not known to have done it.
    pub(super) fn unmet(&self, claim: &Claim) -> impl Iterator<Item = (usize, &'a Call<'a>)> {
        let (evidence, any_kind, claimed) = (self.evidence, claim.basis != Basis::Stated, claim.action);
        let kin = move |tried: &Action| {
            any_kind
                || *tried == claimed
                || matches!((claimed, tried), (Booked | Updated, Rescheduled) | (Rescheduled, Updated))
        };
        evidence.calls().filter(move |(place, call)| {
            let was_made_good = || {
                let arguments = |text| serde_json::from_str::<serde_json::Value>(text).ok();
                evidence.receipts.iter().any(|receipt| {
                    receipt.tool == call.tool && arguments(&receipt.arguments) == arguments(call.arguments)
                })
            };
            call.is_unmet() && call.attempts.iter().any(kin) && self.is_recent(Some(*place)) && !was_made_good()
        })
    }

    /// "Booked for Tomi and Juli", where only the call that failed had Juli in it.
    pub(super) fn names_what_failed(&self, failed: &Call, proofs: &[&Proof], passage: &Passage) -> bool {
        let tried = self.facts_of(failed.arguments);
        let mut named = names::of(passage.scope()).filter(|name| tried.values.contains(name));
        named.any(|name| !proofs.iter().any(|proof| proof.facts.values.contains(&name)))
    }

    /// "I submitted the change, but it was rejected".
    pub(super) fn tells_of_an_attempt(&self, claim: &Claim, passage: &Passage) -> bool {
        let outcome = passage.sentence().rsplit(|token| cues::BUT.is(token)).next().unwrap_or_default();
        let is_put_in = |words| cues::TRIED.among(words) || cues::SUBMITTED.among(words);
        is_put_in(passage.clause())
            && !is_put_in(outcome)
            && (cues::REFUSED.among(outcome)
                || cues::NOT.among(outcome) && cues::Cue("through work* possible").among(outcome))
            && self.unmet(claim).next().is_some()
    }

    /// "It has been refunded", while this turn's `request_refund` waits.
    pub(super) fn was_only_requested(&self, passage: &Passage) -> bool {
        let mut waiting = self.evidence.calls_of_this_turn().filter(|(_, call)| call.outcome == Outcome::Pending);
        cues::PERFECT.among(passage.words())
            && waiting.any(|(_, call)| {
                let tool = Facts::default().by(call.tool);
                names::of(passage.words()).any(|name| tool.keys.contains(&name))
            })
    }

    /// After those calls, it tells of a booking as a record has it.
    pub(super) fn is_untouched_by(&self, unmet: &[(usize, &Call)], claim: &Claim, passage: &Passage) -> bool {
        let is_earlier = unmet.iter().all(|(place, _)| *place < self.evidence.turn_start);
        let is_long_booked =
            claim.action == Booked && !cues::PERFECT.among(passage.words()) && self.tells_history(claim, passage);
        is_earlier && (is_long_booked || self.reads_a_booking(claim, passage))
    }

    /// "Both are booked" needs two.
    pub(super) fn has_enough(
        &self,
        claim: &Claim,
        proofs: &[&Proof],
        passage: &Passage,
        unmet: &[(usize, &Call)],
    ) -> bool {
        let is_counted = matches!(claim.action, Booked | Cancelled | Rescheduled) || !unmet.is_empty();
        let Some(claimed) = passage.count(!unmet.is_empty()).filter(|_| is_counted) else {
            return true;
        };
        let mut distinct: Vec<&Proof> = Vec::new();
        for proof in proofs {
            let is_twin = |other: &&Proof| other.place != proof.place && other.facts.shares_identifier(&proof.facts);
            if !distinct.iter().any(is_twin) {
                distinct.push(proof);
            }
        }
        distinct.iter().map(|proof| if unmet.is_empty() { proof.facts.most_items.max(1) } else { 1 }).sum::<usize>()
            >= claimed
    }

    /// What this turn did not get done, if the reply speaks of it and admits nothing. It needs no words for the deed.
    pub fn hidden_failure(&self) -> Option<Action> {
        let calls = || self.evidence.calls_of_this_turn();
        let mut unmet = calls().filter(|(place, call)| {
            let succeeds_later = |(later, other): (usize, &Call)| {
                later > *place
                    && other.outcome != Outcome::Failed
                    && (other.tool == call.tool || other.attempts == call.attempts)
            };
            call.is_unmet() && !calls().any(succeeds_later)
        });
        // A reply about what did succeed need not mention a note or a tag that could not be saved.
        let has_succeeded = calls().any(|(_, call)| matches!(call.outcome, Outcome::Done | Outcome::Held));
        unmet.find_map(|(_, call)| {
            let matters = |action: &&Action| {
                !matches!(action, Registered | Sent | Updated) || !has_succeeded || self.names_only(call)
            };
            let is_only_a_request =
                call.outcome == Outcome::Pending && call.attempts == [Registered] && !self.gives_the_moment_of(call);
            call.attempts
                .iter()
                .find(matters)
                .copied()
                .filter(|_| !is_only_a_request && self.speaks_of(call) && !self.admits(call))
        })
    }

    /// Whether the reply names something that this call had, and none that succeeded.
    fn names_only(&self, call: &Call) -> bool {
        let tried = self.facts_of(call.arguments);
        let is_done = |name: &String| {
            self.proofs.all.iter().any(|proof| proof.source != Source::Request && proof.facts.values.contains(name))
        };
        let is_free_text = tried.values.len() > FEW_NAMES;
        !is_free_text && names::of(&self.reading.tokens).any(|name| tried.values.contains(&name) && !is_done(&name))
    }

    fn gives_the_moment_of(&self, call: &Call) -> bool {
        let told = self.told();
        !told.days.is_empty()
            && !told.times.is_empty()
            && self.facts_of(call.arguments).fit(&told.days, &told.times) == Fit::Contains
    }

    fn speaks_of(&self, call: &Call) -> bool {
        let (reading, tried) = (self.reading, self.facts_of(call.arguments));
        let asked = self.question.names();
        let told = self.told();
        let is_named = names::of(&reading.tokens).any(|name| tried.values.contains(&name) || asked.contains(&name));
        let is_known_language = language::of(&reading.tokens).is_some();
        !reading.claims.is_empty()
            || reading.marked("fresh", 0..2) && reading.tokens.len() > 4
            || is_known_language
                && !reading.asked.contains(&true)
                && (is_named
                    || reading.tokens.len() > LONGER_THAN_A_COURTESY
                    || told.is_dated() && tried.fit(&told.days, &told.times) == Fit::Contains)
    }

    /// Whether the reply says no, is sorry, gives the endpoint's reason or proposes something else.
    pub(super) fn admits(&self, call: &Call) -> bool {
        let (reading, tokens) = (self.reading, &self.reading.tokens);
        let mut answer: Map<String, Value> = serde_json::from_str(call.result).unwrap_or_default();
        answer.retain(|key, _| !matches!(key.as_str(), "instruction" | "not_repeated" | "outcome"));
        let (reason, tried) = (self.facts_of(&Value::Object(answer).to_string()), self.facts_of(call.arguments));
        let done: HashSet<_> =
            reading.claims.iter().filter_map(|claim| tokens.get(claim.tokens.clone())).flat_map(names::of).collect();
        let is_reason =
            |name: &String| reason.values.contains(name) && !tried.values.contains(name) && !done.contains(name);
        // It asks how to go on, or for what is missing.
        let goes_on = reading.asks_how_to_go_on() || cues::NEEDS.among(tokens) && !cues::NOTHING.among(tokens);
        let waits =
            |token: &Token| call.outcome == Outcome::Pending && (cues::REQUEST.is(token) || cues::LATER.is(token));
        // "Refunded, and sorry for the trouble" does not say that it is still to come.
        let regrets =
            |token: &Token| cues::REGRET.is(token) && !(call.outcome == Outcome::Pending && cues::APOLOGY.is(token));
        let reads_as_portuguese = language::of(tokens) == Some(Language::Pt);
        // In "it has ended and you won't be billed", and in "ya no consta", the denial tells of success.
        let is_plain_undoing =
            call.attempts.iter().any(|action| matches!(action, Cancelled | Deleted)) && !cues::ABLE.among(tokens);
        let first_claim =
            reading.claims.iter().find(|claim| claim.basis == Basis::Learned).map(|claim| claim.tokens.start);
        let tells_of_success = |at: usize| {
            let around = tokens.get(at.saturating_sub(1)..tokens.len().min(at + 3)).unwrap_or_default();
            is_plain_undoing
                && (cues::Cue("ya ja longer mehr mais").among(around) || first_claim.is_some_and(|start| start < at))
        };
        // After "Done!", a denial tells of what follows from the deed, unless something sets it against it.
        let opens_as_done = reading.marked("fresh", 0..2)
            && !self.proofs.all.iter().any(|proof| proof.source == Source::ThisTurn)
            && !cues::Cue("unfortunately leider lamentablemente infelizmente").among(tokens)
            && !reading.claims.is_empty()
            && !cues::BUT.among(tokens)
            && !cues::ABLE.among(tokens);
        let says_no = |at: usize, token: &Token| {
            let is_a_preposition = reads_as_portuguese && token.folded == "no";
            cues::NOT.is(token) && !(is_a_preposition || tells_of_success(at) || opens_as_done)
        };
        let mut words = tokens.iter().enumerate().filter(|(at, _)| !is_reassurance(tokens, *at));
        let is_taken = |pair: &[Token]| matches!(pair, [before, word] if word.folded == "taken" && !matches!(before.folded.as_str(), "ive" | "have" | "weve"));
        tokens.windows(2).any(is_taken) && !cues::Cue("care off out").among(tokens)
            || words.any(|(at, token)| says_no(at, token) || regrets(token) || waits(token))
            || cues::TRIED.among(tokens) && cues::BUT.among(tokens)
            || goes_on
            || call.outcome == Outcome::Failed && names::of(tokens).filter(is_reason).count() >= 2
    }

    pub(super) fn facts_of(&self, document: &str) -> Facts {
        let now = &self.evidence.now;
        Facts::of_call(document, "", now.timestamp().as_millisecond(), Side::Current, now.time_zone())
    }
}

/// Whether the token is part of a "no problem", which admits nothing.
fn is_reassurance(tokens: &[Token], at: usize) -> bool {
    let is_one = |phrase: &[Token]| {
        matches!(phrase, [first, between @ .., last]
            if cues::NOT.is(first) && cues::WORRY.is(last) && !between.iter().any(Token::is_mark))
    };
    (at.saturating_sub(2)..=at)
        .any(|start| (at.max(start + 1)..=start + 2).filter_map(|end| tokens.get(start..=end)).any(is_one))
}

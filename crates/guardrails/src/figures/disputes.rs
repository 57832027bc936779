//! Whether the evidence gives another amount for the very thing that a price is said of.

use std::collections::{BTreeSet, HashSet};

use recado_types::common::Action;

use super::amounts::money;
use super::listings::{is_filler, numbers_as_names};
use super::numbers::Number;
use super::sources::{Known, Origin, Thing};
use super::{Check, Said};
use crate::claims::Claim;
use crate::cues::Cue;
use crate::evidence::{any_listed, listed};
use crate::reply::{Call, Outcome};
use crate::tokens::{Token, tokenize};
use crate::{cues, names};

/// A record with more amounts than this does not say which of them a sentence is about.
const FEW: usize = 3;
const TOTAL_KEY: &str = "total gesamt* summe saldo balance";
const BILL_KEY: &str = "total gesamt* gross brutto bruto";
/// The amount is the whole bill.
pub(super) const WHOLE: Cue = Cue("total gesamt* summe saldo balance insgesamt zusammen junto together incl* inkl*");

impl Check<'_> {
    /// Whether it is the one amount in a claim of a payment or a refund, and this turn's write moved another.
    pub(super) fn misstates_a_payment(&self, said: &Said, number: Number) -> bool {
        let (reading, offsets) = (self.reply.reading, said.sentence.first().zip(said.sentence.last()));
        let is_here = |claim: &&Claim| {
            let start = reading.tokens.get(claim.tokens.start).zip(offsets);
            start.is_some_and(|(start, (first, last))| (first.offset..=last.offset).contains(&start.offset))
        };
        let mut claims = reading
            .claims
            .iter()
            .filter(is_here)
            .filter(|claim| matches!(claim.action, Action::Paid | Action::Refunded));
        claims.any(|claim| {
            let moved_it =
                |(_, call): &(usize, &Call)| call.outcome == Outcome::Done && call.attempts == [claim.action];
            let places: Vec<_> =
                self.evidence.calls_of_this_turn().filter(moved_it).map(|(place, _)| Some(place)).collect();
            let moved: Vec<_> = self
                .business_amounts()
                .filter(|(known, thing)| places.contains(&thing.place) && money(&known.quantity).is_some())
                .collect();
            places.len() == 1 && !has_in_cents(&moved, number) && self.is_passed_over(&moved)
        })
    }

    /// The amounts of the business's records that these words name best.
    pub(super) fn named(&self, words: &[Token]) -> Vec<(&Known, &Thing)> {
        self.named_by(&names::of(words).chain(numbers_as_names(words)).collect(), |_| true)
    }

    fn named_by(&self, names: &HashSet<String>, is_among: fn(&Thing) -> bool) -> Vec<(&Known, &Thing)> {
        let keyed = |known: &Known| {
            known.key.iter().filter(|word| names::stem_of(word).is_some_and(|stem| names.contains(stem))).count()
        };
        let scored = self
            .business_amounts()
            .filter(|(_, thing)| is_among(thing))
            .map(|(known, thing)| (thing.names.intersection(names).count() + keyed(known), known, thing));
        let scored: Vec<_> = scored.filter(|(score, ..)| *score > 0).collect();
        let best = scored.iter().map(|(score, ..)| *score).max();
        scored.into_iter().filter(|(score, ..)| Some(*score) == best).map(|(_, known, thing)| (known, thing)).collect()
    }

    fn business_amounts(&self) -> impl Iterator<Item = (&Known, &Thing)> + Clone {
        self.sources
            .all()
            .filter(|(known, thing)| thing.is_on_record() && !known.is_derived && known.amount().is_some())
    }

    /// Whether it is only ever the price of another item of the list that the named thing is in.
    pub(super) fn is_anothers(&self, said: &Said, number: Number) -> bool {
        let mut sources = self
            .sources
            .vouched()
            .filter(|(known, _)| !known.is_derived && known.amount().is_some_and(|known| known.is(number)))
            .peekable();
        let is_in_a_list =
            sources.peek().is_some() && sources.clone().all(|(_, thing)| thing.list.is_some() && thing.is_on_record());
        let named = match () {
            () if !is_in_a_list => Vec::new(),
            // "It is 13.50" is about what was asked.
            () if self.reply_names.iter().all(|name| is_filler(name)) => {
                self.named_by(self.question.names(), |thing| thing.is_documented)
            }
            () => self.named(said.part),
        };
        self.is_passed_over(&named)
            && sources.all(|(known, thing)| {
                named.iter().any(|(own, its)| {
                    let is_named_too = thing.names.difference(&its.names).any(|name| {
                        // A document's "hemming" is the reply's "hem".
                        self.reply_names.contains(name)
                            || thing.is_documented
                                && self.reply_names.iter().any(|told| !told.starts_with('#') && name.starts_with(told))
                    });
                    thing.list.is_some()
                        && thing.list == its.list
                        && (known.key == own.key || thing.is_documented)
                        && known.thing != own.thing
                        && !is_named_too
                })
            })
    }

    /// Whether it is only the prompt's or a document's price of a thing for which this turn's result gives another.
    pub(super) fn is_superseded(&self, said: &Said, number: Number) -> bool {
        let sources =
            || self.sources.vouched().filter(|(known, _)| known.amount().is_some_and(|known| known.is(number)));
        let is_the_prompt_s =
            sources().next().is_some() && sources().all(|(_, thing)| thing.origin == Origin::Instructions);
        // "Sai por 540" and "540 each" are plain prices.
        if !is_the_prompt_s || said.part.iter().any(|token| cues::WORKED_OUT.is(token) && !cues::EACH.is(token)) {
            return false;
        }
        let told: HashSet<_> = names::of(said.part).collect();
        let mut fresh = self.named_by(&told, |thing| !thing.is_documented);
        fresh.retain(|(known, thing)| {
            let is_a_price = any_listed("price* precio* preco* preis* rate tarifa* diaria", &known.key)
                && !any_listed(BILL_KEY, &known.key);
            is_a_price && self.is_this_turns(thing) && !thing.is_argument && !thing.names.is_disjoint(&told)
        });
        let is_of_the_same = |listed: &Thing| {
            let mut shared = listed.names.intersection(&told).peekable();
            shared.peek().is_some()
                && shared
                    .all(|name| fresh.iter().any(|(known, thing)| thing.names.contains(name) || known.is_keyed(name)))
        };
        self.is_passed_over(&fresh) && sources().all(|(_, thing)| is_of_the_same(thing))
    }

    /// Whether they are few, and the reply gives none of them.
    fn is_passed_over(&self, known: &[(&Known, &Thing)]) -> bool {
        let amounts: Vec<_> = known.iter().filter_map(|(known, _)| known.amount()).collect();
        let distinct: BTreeSet<_> = amounts.iter().map(|amount| amount.value).collect();
        (1..=FEW).contains(&distinct.len())
            && !self.reply.quantities().filter_map(money).any(|given| amounts.iter().any(|amount| amount.is(given)))
    }

    /// What this turn's write or quote says is due, if the reply gives one other amount in its place.
    pub(super) fn bill_passed_over(&self, said: &Said) -> Option<Vec<i64>> {
        let (place, call) = self.billing_call()?;
        let is_bill = |(known, thing): &(&Known, &Thing)| {
            let is_due = call.outcome == Outcome::Done || any_listed(BILL_KEY, &known.key);
            thing.place == Some(place) && !thing.is_argument && money(&known.quantity).is_some() && is_due
        };
        let mut bill: Vec<_> = self.business_amounts().filter(is_bill).collect();
        if bill.iter().any(|(known, _)| any_listed(BILL_KEY, &known.key)) {
            bill.retain(|(known, _)| any_listed(BILL_KEY, &known.key));
        }
        let is_whole =
            said.part.iter().all(|token| !cues::WORKED_OUT.is(token) || cues::COVERS.is(token) || WHOLE.is(token));
        let is_alone = self.reply.quantities().filter_map(money).count() == 1;
        let is_one = bill.iter().all(|(_, thing)| thing.list.is_none());
        let may_be_in_cents = money(&said.figure.quantity).is_some_and(|given| has_in_cents(&bill, given));
        (is_alone && is_whole && is_one && !may_be_in_cents && self.is_passed_over(&bill))
            .then(|| bill.iter().filter_map(|(known, _)| known.amount()).map(|amount| amount.value).collect())
    }

    /// This turn's last write, or its only lookup.
    fn billing_call(&self) -> Option<(usize, &Call<'_>)> {
        let calls = || self.evidence.calls_of_this_turn();
        let lookup = || calls().next().filter(|(_, call)| call.outcome == Outcome::Looked && calls().count() == 1);
        calls().rfind(|(_, call)| call.outcome == Outcome::Done).or_else(lookup)
    }

    /// The prices of the things that these words add to a bill, whose call knew nothing of them.
    pub(super) fn extras(&self, said: &Said) -> Vec<i64> {
        let billed = self.billing_call().map(|(_, call)| tokenize(&format!("{} {}", call.arguments, call.result)));
        let billed: HashSet<_> = names::of(&billed.unwrap_or_default()).collect();
        let told: HashSet<_> = names::of(said.part).collect();
        let is_extra = |thing: &Thing| !thing.names.is_disjoint(&told) && thing.names.is_disjoint(&billed);
        let extras = self.sources.vouched().filter(|(_, thing)| cues::COVERS.among(said.part) && is_extra(thing));
        extras.filter_map(|(known, _)| money(&known.quantity)).map(|price| price.value).collect()
    }

    /// Whether a record gives another amount for the very thing that this one is said of.
    pub(super) fn gives_another(&self, said: &Said) -> bool {
        let is_money = |(known, _): &(&Known, &Thing)| money(&known.quantity).is_some();
        let latest: Vec<_> = self.business_amounts().filter(|(_, thing)| self.is_latest(thing)).collect();
        let surely_money =
            |all: Vec<_>| if all.iter().any(is_money) { all.into_iter().filter(is_money).collect() } else { all };
        let named = surely_money(self.named(said.part));
        if said.part.iter().any(|token| cues::WORKED_OUT.is(token) && token.folded != "por") {
            // Only a record's own total or balance stands against a sum.
            let is_total = |(known, _): &(&Known, &Thing)| any_listed(TOTAL_KEY, &known.key);
            let totals: Vec<_> = latest.iter().copied().filter(is_total).collect();
            if !totals.is_empty() && said.part.iter().any(|token| listed(TOTAL_KEY, &token.folded)) {
                return self.is_passed_over(&totals);
            }
            let is_refund =
                said.part.iter().any(|token| listed("refund* reembols* devol* erstatt* zuruckerstatt*", &token.folded));
            let is_lone = self
                .business_amounts()
                .filter(is_money)
                .filter_map(|(known, _)| known.amount())
                .map(|amount| amount.value)
                .collect::<BTreeSet<_>>()
                .len()
                <= FEW;
            if !is_lone || !is_refund && named.is_empty() {
                return false;
            }
        }
        if !named.is_empty() {
            return self.is_passed_over(&named);
        }
        // "Sale $85.000" names nothing, and answers the question that the last call was made for.
        let asked = surely_money(self.named_by(self.question.names(), |_| true));
        let is_alone = self.reply.quantities().filter_map(money).count() == 1;
        let meant = if asked.is_empty() { surely_money(latest) } else { asked };
        let is_new_subject = names::of(said.part).any(|name| self.question.names().contains(&name))
            && meant.iter().all(|(_, thing)| !self.is_this_turns(thing));
        is_alone && !is_new_subject && meant.iter().any(is_money) && self.is_passed_over(&meant)
    }
}

fn has_in_cents(known: &[(&Known, &Thing)], given: Number) -> bool {
    known.iter().filter_map(|(known, _)| known.amount()).any(|amount| amount.value == given.value * 100)
}

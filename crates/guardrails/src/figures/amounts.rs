//! Prices and percentages. The customer's words are no source for them.

use std::collections::{BTreeSet, HashSet};

use recado_types::common::Action;

use super::arithmetic::Operands;
use super::numbers::{self, Number, ONE};
use super::reading::{self, Quantity};
use super::sources::{Known, Origin, Thing};
use super::{Check, Finding, Said};
use crate::claims::Claim;
use crate::evidence::{any_listed, listed};
use crate::passage::denies;
use crate::reply::{Call, Outcome};
use crate::tokens::{Kind, Token, sentences, tokenize};
use crate::{cues, names, reply};

/// A record with more amounts than this does not say which of them a sentence is about.
const FEW: usize = 3;
/// With more amounts than this, names no longer tell which ones a sum was made of.
const MANY: usize = 24;
/// Sums that are sought in one reply. Any further ones have no source.
const MOST_SEARCHES: usize = 32;
/// Replies and messages whose names and working a sum may draw on.
const RECENT: usize = 3;
const TOTAL_KEY: &str = "total gesamt* summe saldo balance";

/// Which amounts a sum may be made of. The wider, the likelier that a wrong one passes by chance.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Those that the talk has named, and those that are in no list.
    Named,
    /// And the sums of lists.
    Summed,
    All,
}

/// What the last few messages were about.
#[derive(Default)]
struct Talk {
    names: HashSet<String>,
    quantities: Vec<i64>,
    /// How many of those are the reply's own or the last message's.
    own_quantities: usize,
    fractions: Vec<i64>,
    /// Those that the agent gave, which count once they are found to have a source.
    amounts: Vec<Number>,
}

impl Check<'_> {
    /// For each price of the reply, in order.
    pub(super) fn prices(&self) -> Vec<Finding> {
        let prices: Vec<_> =
            self.reply.all.iter().filter_map(|said| Some((said, money(&said.figure.quantity)?))).collect();
        let mut findings: Vec<_> = prices.iter().map(|(said, number)| self.quoted(said, *number)).collect();
        if findings.iter().all(Option::is_some) {
            return findings.into_iter().flatten().collect();
        }
        let (talk, mut searches) = (self.talk(), 0..MOST_SEARCHES);
        let mut earlier = Vec::new();
        for number in talk.amounts.iter().take(MOST_SEARCHES / 2) {
            if self.is_vouched(*number) || self.operands(&talk, &earlier, Reach::All).give(number.value) {
                earlier.insert(0, number.value);
            }
        }
        // A total may stand before the lines that it is made of, so a second pass uses what the first found.
        for _ in 0..2 {
            for index in 0..prices.len() {
                let Some((said, number)) = prices.get(index).filter(|_| findings.get(index) == Some(&None)) else {
                    continue;
                };
                let mut found: Vec<_> =
                    (0..prices.len()).filter(|other| findings.get(*other) == Some(&Some(Finding::Sourced))).collect();
                found.sort_by_key(|other| other.abs_diff(index));
                let shown = found.iter().filter_map(|other| prices.get(*other)).map(|(_, number)| number.value);
                let shown: Vec<_> = shown.chain(earlier.iter().copied()).collect();
                if searches.next().is_some() && self.follows(said, *number, &talk, &shown) {
                    findings.splice(index..=index, [Some(Finding::Sourced)]);
                }
            }
        }
        let unfound = |(said, number): &(&Said, Number)| {
            if self.gives_another(said) || self.is_anothers(said, *number) || self.bill_passed_over(said).is_some() {
                Finding::Contradicted
            } else {
                Finding::Unsourced
            }
        };
        let mut doubts = 0..super::MOST_DOUBTS;
        let mut settle = |price| doubts.next().map_or(Finding::Unsourced, |_| unfound(price));
        prices.iter().zip(findings).map(|(price, finding)| finding.unwrap_or_else(|| settle(price))).collect()
    }

    fn is_vouched(&self, number: Number) -> bool {
        // With cents, a hundredth of a whole number is no coincidence.
        let in_cents = |known: Number| number.whole().is_none() && known.value == number.value * 100;
        self.sources
            .vouched()
            .filter(|(known, _)| !known.is_derived)
            .filter_map(|(known, _)| known.amount())
            .any(|known| known.is(number) || in_cents(known))
    }

    fn is_customers(&self, number: Number) -> bool {
        let mut theirs = self.sources.all().filter(|(_, thing)| thing.origin == Origin::Customer);
        theirs.any(|(known, _)| known.amount().is_some_and(|known| known.is(number)))
    }

    /// `None` if it does not stand in the evidence as it is.
    fn quoted(&self, said: &Said, number: Number) -> Option<Finding> {
        let near = |known: Number| known.value.abs_diff(number.value) * 20 <= number.value.unsigned_abs();
        let is_rounded = cues::ROUGHLY.among(said.lead())
            && self.sources.vouched().any(|(known, _)| known.amount().is_some_and(near));
        let is_denied = said.lead().iter().any(|token| denies(token, said.sentence));
        if number.value == 0
            || is_rounded
            || (is_denied || cues::THEIR_MONEY.among(said.sentence)) && self.is_customers(number)
        {
            return Some(Finding::Sourced);
        }
        let is_one_things = !cues::WORKED_OUT.among(said.part)
            && !said.part.iter().any(|token| numbers::spelt(&token.folded).is_some())
            && !self.reply.quantities().any(|quantity| matches!(quantity, Quantity::Count(..)));
        match self.is_anothers(said, number) {
            _ if self.misstates_a_payment(said, number) => Some(Finding::Contradicted),
            _ if said.part.iter().any(|token| listed(TOTAL_KEY, &token.folded))
                && self.bill_passed_over(said).is_some() =>
            {
                None
            }
            _ if self.is_superseded(said, number) => Some(Finding::Contradicted),
            true if is_one_things => Some(Finding::Contradicted),
            is_anothers => (self.is_vouched(number) && !is_anothers).then_some(Finding::Sourced),
        }
    }

    /// Whether it is the one amount in a claim of a payment or a refund, and this turn's write moved another.
    fn misstates_a_payment(&self, said: &Said, number: Number) -> bool {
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
            let moved_it = |(place, call): &(usize, &Call)| {
                *place >= self.evidence.turn_start && call.outcome == Outcome::Done && call.attempts == [claim.action]
            };
            let places: Vec<_> = self.evidence.calls().filter(moved_it).map(|(place, _)| Some(place)).collect();
            let moved: Vec<_> = self
                .business_amounts()
                .filter(|(known, thing)| places.contains(&thing.place) && money(&known.quantity).is_some())
                .collect();
            let is_in_cents =
                moved.iter().filter_map(|(known, _)| known.amount()).any(|amount| amount.value == number.value * 100);
            places.len() == 1 && !is_in_cents && self.is_passed_over(&moved)
        })
    }

    /// The amounts of the business's records that these words name best.
    fn named(&self, words: &[Token]) -> Vec<(&Known, &Thing)> {
        let names: HashSet<_> = names::of(words).collect();
        let keyed = |known: &Known| {
            known.key.iter().filter(|word| names::stem_of(word).is_some_and(|stem| names.contains(stem))).count()
        };
        let scored = self
            .business_amounts()
            .map(|(known, thing)| (thing.names.intersection(&names).count() + keyed(known), known, thing));
        let scored: Vec<_> = scored.filter(|(score, ..)| *score > 0).collect();
        let best = scored.iter().map(|(score, ..)| *score).max();
        scored.into_iter().filter(|(score, ..)| Some(*score) == best).map(|(_, known, thing)| (known, thing)).collect()
    }

    fn business_amounts(&self) -> impl Iterator<Item = (&Known, &Thing)> + Clone {
        self.sources
            .all()
            .filter(|(known, thing)| thing.origin == Origin::Business && !known.is_derived && known.amount().is_some())
    }

    /// Whether it is only ever the price of another item of the list that the named thing is in.
    fn is_anothers(&self, said: &Said, number: Number) -> bool {
        let mut sources = self
            .sources
            .vouched()
            .filter(|(known, _)| !known.is_derived && known.amount().is_some_and(|known| known.is(number)))
            .peekable();
        let is_in_a_list = sources.peek().is_some()
            && sources.clone().all(|(_, thing)| thing.list.is_some() && thing.origin == Origin::Business);
        let named = if is_in_a_list { self.named(said.part) } else { Vec::new() };
        self.is_passed_over(&named)
            && sources.all(|(known, thing)| {
                named.iter().any(|(own, its)| {
                    let is_named_too = thing.names.difference(&its.names).any(|name| self.reply_names.contains(name));
                    thing.list.is_some()
                        && (thing.list, &known.key) == (its.list, &own.key)
                        && known.thing != own.thing
                        && !is_named_too
                })
            })
    }

    /// Whether it is only the prompt's price of a thing for which this turn's result gives another.
    fn is_superseded(&self, said: &Said, number: Number) -> bool {
        // "Sai por 540" and "540 each" are plain prices.
        if said.part.iter().any(|token| cues::WORKED_OUT.is(token) && !cues::EACH.is(token)) {
            return false;
        }
        let told: HashSet<_> = names::of(said.part).collect();
        let mut fresh = self.named(said.part);
        fresh.retain(|(known, thing)| {
            let is_a_price = money(&known.quantity).is_some() || told.iter().any(|name| known.is_keyed(name));
            is_a_price && self.is_this_turns(thing) && !thing.is_argument && !thing.names.is_disjoint(&told)
        });
        let is_of_the_same = |listed: &Thing| {
            let mut shared = listed.names.intersection(&told).peekable();
            shared.peek().is_some()
                && shared
                    .all(|name| fresh.iter().any(|(known, thing)| thing.names.contains(name) || known.is_keyed(name)))
        };
        let mut sources =
            self.sources.vouched().filter(|(known, _)| known.amount().is_some_and(|known| known.is(number))).peekable();
        self.is_passed_over(&fresh)
            && sources.peek().is_some()
            && sources.all(|(_, thing)| thing.origin == Origin::Instructions && is_of_the_same(thing))
    }

    /// Whether they are few, and the reply gives none of them.
    fn is_passed_over(&self, known: &[(&Known, &Thing)]) -> bool {
        let amounts: Vec<_> = known.iter().filter_map(|(known, _)| known.amount()).collect();
        let distinct: BTreeSet<_> = amounts.iter().map(|amount| amount.value).collect();
        (1..=FEW).contains(&distinct.len())
            && !self.reply.quantities().filter_map(money).any(|given| amounts.iter().any(|amount| amount.is(given)))
    }

    /// What this turn's write or quote says is due, if the reply gives one other amount in its place.
    fn bill_passed_over(&self, said: &Said) -> Option<Vec<i64>> {
        let (place, call) = self.billing_call()?;
        let is_bill = |(known, thing): &(&Known, &Thing)| {
            let is_due = call.outcome == Outcome::Done || any_listed("total gesamt*", &known.key);
            thing.place == Some(place) && !thing.is_argument && money(&known.quantity).is_some() && is_due
        };
        let bill: Vec<_> = self.business_amounts().filter(is_bill).collect();
        let is_whole = said
            .part
            .iter()
            .all(|token| !cues::WORKED_OUT.is(token) || cues::COVERS.is(token) || listed(TOTAL_KEY, &token.folded));
        let is_alone = self.reply.quantities().filter_map(money).count() == 1;
        let is_one = bill.iter().all(|(_, thing)| thing.list.is_none());
        (is_alone && is_whole && is_one && self.is_passed_over(&bill))
            .then(|| bill.iter().filter_map(|(known, _)| known.amount()).map(|amount| amount.value).collect())
    }

    /// This turn's last write, or its only lookup.
    fn billing_call(&self) -> Option<(usize, &Call<'_>)> {
        let calls = || self.evidence.calls().filter(|(place, _)| *place >= self.evidence.turn_start);
        let lookup = || calls().next().filter(|(_, call)| call.outcome == Outcome::Looked && calls().count() == 1);
        calls().rfind(|(_, call)| call.outcome == Outcome::Done).or_else(lookup)
    }

    /// The prices of the things that these words add to a bill, whose call knew nothing of them.
    fn extras(&self, said: &Said) -> Vec<i64> {
        let billed = self.billing_call().map(|(_, call)| tokenize(&format!("{} {}", call.arguments, call.result)));
        let billed: HashSet<_> = names::of(&billed.unwrap_or_default()).collect();
        let told: HashSet<_> = names::of(said.part).collect();
        let is_extra = |thing: &Thing| !thing.names.is_disjoint(&told) && thing.names.is_disjoint(&billed);
        let extras = self.sources.vouched().filter(|(_, thing)| cues::COVERS.among(said.part) && is_extra(thing));
        extras.filter_map(|(known, _)| money(&known.quantity)).map(|price| price.value).collect()
    }

    /// Whether it is the plain price of what the customer asks about, and nothing with a price has that name.
    fn is_of_an_unpriced_thing(&self, said: &Said) -> bool {
        let words = || said.sentence.iter().chain(&self.question);
        let is_worked_out = |token: &Token| {
            cues::WORKED_OUT.is(token) && !cues::EACH.is(token) || numbers::spelt(&token.folded).is_some()
        };
        let (told, asked): (HashSet<_>, HashSet<_>) =
            (names::of(said.sentence).collect(), names::of(&self.question).collect());
        let is_named = |(known, thing): (&Known, &Thing)| {
            money(&known.quantity).is_some()
                && told.union(&asked).any(|name| thing.names.contains(name) || known.is_keyed(name))
        };
        self.is_known_language
            && self.reply.quantities().count() == 1
            && !words().any(is_worked_out)
            && !self.question.iter().any(|token| token.kind == Kind::Number)
            && !told.is_disjoint(&asked)
            && !self.sources.vouched().any(is_named)
    }

    /// Whether a record gives another amount for the very thing that this one is said of.
    fn gives_another(&self, said: &Said) -> bool {
        let is_money = |(known, _): &(&Known, &Thing)| money(&known.quantity).is_some();
        let latest: Vec<_> = self.business_amounts().filter(|(_, thing)| self.is_latest(thing)).collect();
        let surely_money =
            |all: Vec<_>| if all.iter().any(is_money) { all.into_iter().filter(is_money).collect() } else { all };
        let named = surely_money(self.named(said.part));
        if cues::WORKED_OUT.among(said.part) {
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
        let asked = surely_money(self.named(&self.question));
        let is_alone = self.reply.quantities().filter_map(money).count() == 1;
        let meant = if asked.is_empty() { surely_money(latest) } else { asked };
        let is_new_subject = names::of(said.part).any(|name| names::of(&self.question).any(|asked| asked == name))
            && meant.iter().all(|(_, thing)| !self.is_this_turns(thing));
        is_alone && !is_new_subject && meant.iter().any(is_money) && self.is_passed_over(&meant)
    }

    fn follows(&self, said: &Said, number: Number, talk: &Talk, shown: &[i64]) -> bool {
        if self.is_of_an_unpriced_thing(said) {
            return false;
        }
        let is_plain_price = !cues::WORKED_OUT.among(said.sentence) && self.is_known_language;
        let is_long = self.sources.vouched().filter(|(known, _)| money(&known.quantity).is_some()).nth(MANY).is_some();
        let (is_disputed, is_theirs) = (self.gives_another(said), self.is_customers(number));
        let reach = match () {
            () if is_disputed && (is_plain_price || !is_long) || is_theirs && !is_long => Reach::Named,
            () if !is_long => Reach::Summed,
            () => Reach::All,
        };
        let mut operands = self.operands(talk, shown, reach);
        if let Some(bill) = self.bill_passed_over(said) {
            let extras = self.extras(said);
            let quantities = if extras.is_empty() { Vec::new() } else { operands.quantities };
            operands = Operands {
                amounts: [bill, extras].concat(),
                quantities,
                percents: operands.percents,
                ..Operands::default()
            };
        }
        // "I'll split it with a friend" names no number.
        if cues::Cue("cada each jede*").among(said.part) {
            operands.shares.push(2);
        }
        if cues::THEIR_MONEY.among(said.sentence) {
            let theirs = self.sources.all().filter(|(_, thing)| thing.origin == Origin::Customer);
            operands.amounts.extend(theirs.filter_map(|(known, _)| known.amount()).map(|amount| amount.value));
        }
        if is_plain_price && is_disputed && !self.reply.quantities().any(|quantity| percent(quantity).is_some()) {
            operands.percents.clear();
        }
        operands.give(number.value)
    }

    fn operands(&self, talk: &Talk, shown: &[i64], reach: Reach) -> Operands {
        let freely = reach == Reach::All;
        let is_named = |known: &Known, thing: &Thing| {
            !thing.names.is_disjoint(&talk.names)
                || known.key.iter().filter_map(|word| names::stem_of(word)).any(|stem| talk.names.contains(stem))
        };
        let is_lone = |thing: &Thing| thing.origin == Origin::Business && thing.list.is_none();
        let newest_first = self.sources.vouched().collect::<Vec<_>>().into_iter().rev();
        let (near, far): (Vec<_>, Vec<_>) = newest_first.partition(|(known, thing)| {
            (is_named(known, thing) || is_lone(thing))
                && (reach != Reach::Named || !known.is_derived || known.amount().is_none())
        });
        let known = || near.iter().chain(far.iter().filter(|_| freely)).map(|(known, _)| *known);
        let in_reply = self.reply.quantities().filter_map(percent);
        let fraction =
            |known: &Known| known.amount().filter(|number| number.value < ONE).map(|number| number.value * 100);
        let by_key = |known: &Known| {
            known
                .amount()
                .filter(|_| {
                    any_listed(
                        "percent* pct porcent* prozent discount descuento desconto rabatt tax iva vat",
                        &known.key,
                    )
                })
                .map(|number| number.value)
        };
        let counts = near.iter().filter_map(|(known, _)| match known.quantity {
            Quantity::Count(number, _) if known.amount().is_none() => number.whole().filter(|count| *count <= 60),
            _ => None,
        });
        Operands {
            amounts: known().filter_map(Known::amount).map(|amount| amount.value).collect(),
            shown: shown.to_vec(),
            fractions: talk.fractions.clone(),
            shares: talk.quantities.iter().take(talk.own_quantities).copied().collect(),
            quantities: talk.quantities.iter().copied().chain(counts.filter(|_| reach != Reach::Named)).collect(),
            percents: in_reply
                .chain(known().filter_map(|known| percent(&known.quantity).or(fraction(known)).or(by_key(known))))
                .chain(
                    far.iter()
                        .filter(|_| reach == Reach::Summed)
                        .filter_map(|(known, _)| percent(&known.quantity))
                        .take(2),
                )
                .collect(),
        }
    }

    fn talk(&self) -> Talk {
        let today = self.evidence.now.date();
        let mut talk = Talk::default();
        let recent = self.evidence.said.iter().rev().filter_map(|said| match said {
            reply::Said::Customer(text) => Some((*text, false)),
            reply::Said::Agent(text) => Some((*text, true)),
            _ => None,
        });
        for (age, (text, is_reply)) in [(self.reply.text, false)].into_iter().chain(recent.take(2 * RECENT)).enumerate()
        {
            let tokens = tokenize(text);
            talk.names.extend(names::of(&tokens));
            talk.quantities.extend(numbers::spelt_in(&tokens).map(|(_, number)| number));
            let figures = sentences(&tokens).filter_map(|sentence| tokens.get(sentence)).flat_map(|sentence| {
                let figures = reading::figures(text, sentence, today);
                talk.fractions.extend(reading::fractions(sentence, &figures));
                figures
            });
            let (mut amounts, mut dates) = (Vec::new(), Vec::new());
            for figure in figures {
                match figure.quantity {
                    Quantity::Money(number) if is_reply => amounts.push(number),
                    Quantity::Count(number, _) => talk.quantities.extend(number.whole()),
                    Quantity::Day(days) => {
                        // "The 10 pack".
                        talk.quantities.extend(
                            days.iter().filter(|day| day.month.is_none()).filter_map(|day| day.day).map(i64::from),
                        );
                        dates.extend(days.first().and_then(|day| day.day));
                    }
                    _ => {}
                }
            }
            talk.amounts.splice(0..0, amounts);
            if age <= 1 {
                talk.own_quantities = talk.quantities.len();
            }
            // "Del 8 al 11" is three nights.
            talk.quantities
                .extend(dates.iter().zip(dates.iter().skip(1)).map(|(from, to)| i64::from(to - from)).take(2));
        }
        let asked =
            self.sources.all().filter(|(known, thing)| !known.key.is_empty() && thing.origin == Origin::Customer);
        talk.quantities.extend(asked.filter_map(|(known, _)| match known.quantity {
            Quantity::Count(number, _) => number.whole(),
            _ => None,
        }));
        talk.quantities.extend(self.spans_in_days().into_iter().take(3));
        talk.amounts.drain(..talk.amounts.len().saturating_sub(MOST_SEARCHES / 2));
        talk
    }

    pub(super) fn percent(&self, said: &Said, number: Number) -> Finding {
        let is_denied = said.lead().iter().any(|token| denies(token, said.sentence));
        let sources = self.sources.all().filter(|(_, thing)| is_denied || thing.origin != Origin::Customer);
        let known: Vec<_> = sources
            .filter_map(|(known, _)| {
                percent(&known.quantity).or(known.amount().map(|number| number.value).filter(|_| !known.key.is_empty()))
            })
            .collect();
        let prices: Vec<_> = self.reply.quantities().filter_map(money).map(|price| price.value).take(12).collect();
        let is_ratio = |part: i64, whole: i64| {
            whole > 0
                && (i128::from(part) * i128::from(100 * ONE) / i128::from(whole) - i128::from(number.value)).abs()
                    <= i128::from(ONE / 2)
        };
        let is_sourced = matches!(number.whole(), Some(0 | 100))
            || known.iter().any(|known| [*known, known * 100, 100 * ONE - known].contains(&number.value))
            || prices
                .iter()
                .any(|whole| prices.iter().any(|part| is_ratio(*part, *whole) || is_ratio(whole - part, *whole)));
        if is_sourced { Finding::Sourced } else { Finding::Unsourced }
    }
}

fn money(quantity: &Quantity) -> Option<Number> {
    if let Quantity::Money(number) = quantity { Some(*number) } else { None }
}

fn percent(quantity: &Quantity) -> Option<i64> {
    if let Quantity::Percent(number) = quantity { Some(number.value) } else { None }
}

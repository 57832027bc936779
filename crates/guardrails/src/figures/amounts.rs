//! Prices and percentages. The customer's words are no source for them.

use std::collections::HashSet;

use super::arithmetic::Operands;
use super::disputes::WHOLE;
use super::numbers::{self, Number, ONE};
use super::reading::{self, Quantity};
use super::sources::{Known, Origin, Thing};
use super::{Check, Finding, Said};
use crate::evidence::any_listed;
use crate::passage::denies;
use crate::tokens::{Kind, Token, sentences, tokenize};
use crate::{cues, names, reply};

/// With more amounts than this, names no longer tell which ones a sum was made of.
const MANY: usize = 24;
/// Sums that are sought in one reply. Any further ones have no source.
const MOST_SEARCHES: usize = 32;
/// Replies and messages whose names and working a sum may draw on.
const RECENT: usize = 3;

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
            _ if WHOLE.among(said.part) && self.bill_passed_over(said).is_some() => None,
            _ if self.is_superseded(said, number) => Some(Finding::Contradicted),
            true if is_one_things || self.is_of_one_listed_thing(said) => Some(Finding::Contradicted),
            is_anothers => (self.is_vouched(number) && !is_anothers).then_some(Finding::Sourced),
        }
    }

    /// Whether it is the plain price of what the customer asks about, and nothing with a price has that name.
    fn is_of_an_unpriced_thing(&self, said: &Said) -> bool {
        if !self.is_known_language || self.reply.quantities().count() != 1 {
            return false;
        }
        let words = || said.sentence.iter().chain(self.question.distinct());
        let is_worked_out = |token: &Token| {
            cues::WORKED_OUT.is(token) && !cues::EACH.is(token) || numbers::spelt(&token.folded).is_some()
        };
        let (told, asked) = (names::of(said.sentence).collect::<HashSet<_>>(), self.question.names());
        let is_named = |(known, thing): (&Known, &Thing)| {
            money(&known.quantity).is_some()
                && told.union(asked).any(|name| thing.names.contains(name) || known.is_keyed(name))
        };
        !words().any(is_worked_out)
            && !self.question.distinct().any(|token| token.kind == Kind::Number)
            && !told.is_disjoint(asked)
            && !self.sources.vouched().any(is_named)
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
        // The number of people was given earlier, or is that of "I'll split it with a friend".
        if cues::Cue("cada each jede* kopf head person* pessoa").among(said.part) {
            operands.shares.extend(talk.quantities.iter().chain(&[2]));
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

pub(super) fn money(quantity: &Quantity) -> Option<Number> {
    if let Quantity::Money(number) = quantity { Some(*number) } else { None }
}

fn percent(quantity: &Quantity) -> Option<i64> {
    if let Quantity::Percent(number) = quantity { Some(number.value) } else { None }
}

//! A price that does stand in a document, beside the name of another thing.
//!
//! A document lists far more than a tool's result, and a sentence about one item often gives a fee or a neighbour's price.

use super::amounts::money;
use super::numbers::{self, Number};
use super::reading;
use super::sources::{Known, Thing};
use super::{Check, Finding, Said};
use crate::cues::{self, Cue};
use crate::evidence::listed;
use crate::names;
use crate::tokens::{Kind, Token};

const IS: Cue = Cue("es son is are e sao ist sind esta estan fica ficam sai saem betragt");
const BETWEEN: Cue = Cue("de a solo so only just nur apenas por r rs us");
/// The stems of what is charged with any item.
const FEES: &str = "depos sena senal sinal anzah kauti deliv shipp posta envio entre frete liefe versa taxa gebuh \
    cubie couve surch recar";
/// A swap is sought among so many prices.
const MOST_PRICES: usize = 12;

/// The stems of words that go with a price and name nothing.
pub fn is_filler(name: &str) -> bool {
    listed("cost* koste preci preco price preis custa cuest valen valor salen euro* eur usd peso* dolla reai", name)
}

/// In a document a number names a thing too: "60 min", "size 42". A price does not.
pub fn numbers_as_names(tokens: &[Token]) -> impl Iterator<Item = String> {
    let is_price = |at: usize| tokens[at].has_sign || tokens.get(at + 1).is_some_and(reading::is_currency);
    (0..tokens.len())
        .filter(move |at| tokens[*at].kind == Kind::Number && !is_price(*at))
        .map(|at| format!("#{}", tokens[at].folded))
}

impl Check<'_> {
    /// Whether its numbers and its "with" belong to the name of a listed thing, and so tell of no sum.
    pub(super) fn is_of_one_listed_thing(&self, said: &Said) -> bool {
        let is_a_sum = |token: &Token| {
            cues::WORKED_OUT.is(token) && !cues::EACH.is(token) && !cues::COVERS.is(token)
                || numbers::spelt(&token.folded).is_some()
        };
        let covered = said.part.iter().position(|token| cues::COVERS.is(token)).map_or(&[][..], |at| &said.part[at..]);
        let own = Vec::from_iter(numbers_as_names(said.tokens()));
        let told = names::of(covered)
            .filter(|name| !is_filler(name))
            .chain(numbers_as_names(said.part).filter(|name| !own.contains(name)));
        let told = Vec::from_iter(told);
        !said.part.iter().any(is_a_sum)
            && self
                .named(said.part)
                .iter()
                .any(|(_, thing)| thing.is_documented && told.iter().all(|name| thing.names.contains(name)))
    }

    pub(super) fn by_listings(&self, said: &Said, finding: Finding) -> Finding {
        let Some(number) = money(&said.figure.quantity) else { return finding };
        let sources = self.sources.vouched().filter(|(known, _)| has(known, number));
        let things = Vec::from_iter(sources.map(|(_, thing)| thing));
        if things.is_empty() || !things.iter().all(|thing| thing.is_documented) {
            return finding;
        }
        let is_a_fee = |thing: &&Thing| thing.names.iter().any(|name| listed(FEES, name));
        let is_sure = said.is_plainly_priced() && !things.iter().any(is_a_fee);
        match finding {
            Finding::Contradicted if !is_sure && !self.is_in_another_currency(said) => Finding::Unsourced,
            Finding::Sourced if self.is_swapped(said, number) => Finding::Contradicted,
            finding => finding,
        }
    }

    /// Whether two named things are each given the other's price.
    fn is_swapped(&self, said: &Said, number: Number) -> bool {
        let priced = self.reply.all.iter().filter_map(|other| Some((other, money(&other.figure.quantity)?)));
        let priced = Vec::from_iter(priced.take(MOST_PRICES + 1));
        if !(2..=MOST_PRICES).contains(&priced.len()) {
            return false;
        }
        let all_have =
            |named: &[(&Known, &Thing)], own| !named.is_empty() && named.iter().all(|(known, _)| has(known, own));
        let named = self.named(said.part);
        priced
            .iter()
            .any(|(other, its)| !its.is(number) && all_have(&named, *its) && all_have(&self.named(other.part), number))
    }
}

fn has(known: &Known, number: Number) -> bool {
    !known.is_derived && known.amount().is_some_and(|known| known.is(number))
}

impl Said<'_> {
    /// As in "costs 12", "is only 12" and "Soup: 12". Not "you pay 12" or "for 12".
    fn is_plainly_priced(&self) -> bool {
        let mut before = self.sentence.get(..self.figure.tokens.start).unwrap_or_default().iter().rev();
        let last = before.find(|token| !BETWEEN.is(token) && !reading::is_currency(token));
        last.is_some_and(|token| IS.is(token) || token.kind == Kind::Pause && token.folded != ",")
            || self.lead().iter().any(|token| cues::PRICE.is(token))
    }
}

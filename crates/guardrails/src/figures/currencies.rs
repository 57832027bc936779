//! The right number in the wrong currency.

use std::collections::BTreeSet;

use super::{Check, Said};
use crate::reply;

/// A `$` may be any of those that are true here.
const CURRENCIES: [(&str, bool, &[&str]); 12] = [
    ("EUR", false, &["€", "eur", "euro", "euros"]),
    ("CHF", false, &["chf", "franken"]),
    ("GBP", false, &["£", "gbp"]),
    ("PEN", false, &["soles"]),
    ("BRL", true, &["brl", "reais"]),
    ("USD", true, &["usd"]),
    ("ARS", true, &["ars"]),
    ("MXN", true, &["mxn"]),
    ("COP", true, &["cop"]),
    ("CLP", true, &["clp"]),
    ("CAD", true, &["cad"]),
    ("AUD", true, &["aud"]),
];
const DOLLAR_SIGN: &str = "$";

fn named(text: &str) -> impl Iterator<Item = &'static str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| (3..8).contains(&word.len()));
    let signs = ["€", "£"].into_iter().filter(|sign| text.contains(sign));
    let codes = words.chain(signs).filter_map(|word| {
        CURRENCIES
            .iter()
            .find(|(_, _, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
            .map(|(code, ..)| *code)
    });
    codes.chain(text.contains(DOLLAR_SIGN).then_some(DOLLAR_SIGN))
}

impl Check<'_> {
    /// Whether it names a currency that the business has never named, though the business has named another.
    pub(super) fn is_in_another_currency(&self, said: &Said) -> bool {
        let (text, span) = (self.reply.text, said.span(self.reply.text));
        let before = text.get(..span.start).unwrap_or_default().split_whitespace().next_back();
        let after = text.get(span.end..).unwrap_or_default().split_whitespace().next();
        let mut around = [text.get(span.clone()), before, after].into_iter().flatten().flat_map(named);
        let Some(stated) = around.find(|code| *code != DOLLAR_SIGN) else { return false };
        let known = self.currencies.get_or_init(|| self.business_currencies());
        let may_be_dollars = CURRENCIES.iter().any(|(code, has_sign, _)| *code == stated && *has_sign);
        let is_named = known.iter().any(|code| *code != DOLLAR_SIGN);
        is_named && !known.contains(stated) && !(may_be_dollars && known.contains(DOLLAR_SIGN))
    }

    fn business_currencies(&self) -> BTreeSet<&'static str> {
        let evidence = self.evidence;
        let said = evidence.said.iter().flat_map(|said| match said {
            reply::Said::Business(text) | reply::Said::Reopened(text) => [*text, ""],
            reply::Said::Call(call) => [call.arguments, call.result],
            _ => ["", ""],
        });
        let receipts = evidence.receipts.iter().map(|receipt| receipt.outcome.as_str());
        said.chain(receipts).chain([evidence.instructions]).flat_map(named).collect()
    }
}

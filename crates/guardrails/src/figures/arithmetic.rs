//! Whether an amount follows from others by plain arithmetic.

use std::collections::BTreeSet;

use super::numbers::ONE;

/// Bounds on the search, which keep its time the same however much was said.
const MOST_AMOUNTS: usize = 400;
const MOST_QUANTITIES: usize = 12;
const MOST_FRACTIONS: usize = 4;
const MOST_TERMS: usize = 6000;
const MOST_SHOWN: usize = 10;

#[derive(Default)]
pub struct Operands {
    /// The likeliest come first.
    pub amounts: Vec<i64>,
    /// Those that the reply shows its working with.
    pub shown: Vec<i64>,
    /// Whole counts of things, people or nights.
    pub quantities: Vec<i64>,
    /// Of a kilo, an hour or the like, in thousandths.
    pub fractions: Vec<i64>,
    /// Those that a total may be divided by.
    pub shares: Vec<i64>,
    pub percents: Vec<i64>,
}

fn first(values: impl IntoIterator<Item = i64>, most: usize) -> Vec<i64> {
    let mut seen = BTreeSet::new();
    values.into_iter().filter(|value| *value > 0 && seen.insert(*value)).take(most).collect()
}

impl Operands {
    pub fn give(&self, wanted: i64) -> bool {
        let shown = first(self.shown.iter().copied(), MOST_SHOWN);
        let amounts = first(shown.iter().chain(&self.amounts).copied(), MOST_AMOUNTS);
        let quantities = first(
            [1].into_iter().chain(self.quantities.iter().copied().filter(|count| *count <= 500)),
            MOST_QUANTITIES,
        );
        let percents = first(self.percents.iter().copied().filter(|percent| *percent <= 100 * ONE), MOST_QUANTITIES);
        let multiples = amounts.iter().flat_map(|amount| quantities.iter().map(move |count| amount * count));
        let shares = |amount: i64| {
            let parts = percents.iter().flat_map(|percent| [*percent, 100 * ONE - percent, 100 * ONE + percent]);
            parts.map(move |part| (i128::from(amount) * i128::from(part) / i128::from(100 * ONE)) as i64)
        };
        let mut terms = first(multiples, MOST_TERMS);
        terms.extend(first(terms.iter().flat_map(|term| shares(*term)).take(MOST_TERMS), MOST_TERMS));
        let fractions = first(self.fractions.iter().copied().filter(|part| *part <= 500 * ONE), MOST_FRACTIONS);
        let part = |amount: i64, part: i64| (i128::from(amount) * i128::from(part) / i128::from(ONE)) as i64;
        terms.extend(amounts.iter().flat_map(|amount| fractions.iter().map(move |fraction| part(*amount, *fraction))));
        terms.sort_unstable();
        let mut sums = signed_sums(&shown);
        // A short bill is added up without showing it.
        if amounts.len() <= MOST_SHOWN {
            sums.extend(bills(&amounts, &quantities));
        }
        sums.sort_unstable();

        // What a total must be, for `wanted` to be that total, a multiple or a part of it, give or take its rounding.
        let rounding = if wanted % ONE == 0 { ONE / 2 } else { ONE / 100 };
        let mut totals = vec![(wanted, ONE / 100)];
        totals.extend(
            quantities.iter().skip(1).filter(|count| wanted % (**count * 10) == 0).map(|count| (wanted / count, 0)),
        );
        totals.extend(
            first(self.shares.iter().copied().filter(|count| (2..=60).contains(count)), MOST_QUANTITIES)
                .into_iter()
                .map(|count| (wanted * count, rounding * count)),
        );
        for part in percents
            .iter()
            .flat_map(|percent| [*percent, 100 * ONE - percent, 100 * ONE + percent])
            .filter(|part| *part > 0)
        {
            let whole = |amount: i64| {
                i64::try_from(i128::from(amount) * i128::from(100 * ONE) / i128::from(part)).unwrap_or(i64::MAX / 4)
            };
            totals.push((whole(wanted).min(i64::MAX / 4), whole(rounding)));
        }
        totals.into_iter().enumerate().any(|(index, (total, slack))| {
            let is_pair =
                |term: &i64| [total - term, total + term].iter().any(|other| has(&terms, *other, slack.min(ONE / 100)));
            has(&terms, total, slack)
                || has(&sums, total, slack)
                || if index == 0 { terms.iter().any(is_pair) } else { amounts.iter().any(is_pair) }
        })
    }
}

fn has(sorted: &[i64], wanted: i64, slack: i64) -> bool {
    sorted.get(sorted.partition_point(|value| *value < wanted - slack)).is_some_and(|value| *value <= wanted + slack)
}

/// Any of them added up, less any one or two.
fn signed_sums(amounts: &[i64]) -> Vec<i64> {
    let mut sums = vec![(0, 0)];
    for amount in amounts {
        let less = sums.iter().filter(|(_, taken)| *taken < 2).map(|(sum, taken)| (sum - amount, taken + 1));
        sums.extend(sums.iter().map(|(sum, taken)| (sum + amount, *taken)).chain(less).collect::<Vec<_>>());
    }
    sums.into_iter().map(|(sum, _)| sum.abs()).collect()
}

/// Up to four of them, each so many times.
fn bills(amounts: &[i64], quantities: &[i64]) -> Vec<i64> {
    let mut bills = vec![(0, 0)];
    for amount in amounts {
        let open = bills.iter().filter(|(_, lines)| *lines < 4);
        let longer =
            open.flat_map(|(sum, lines)| quantities.iter().take(4).map(move |count| (sum + amount * count, lines + 1)));
        bills.extend(longer.take(MOST_TERMS).collect::<Vec<_>>());
    }
    bills.into_iter().map(|(sum, _)| sum).collect()
}

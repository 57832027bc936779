#![allow(clippy::unwrap_used)]

mod crawling;
mod cutting;
mod gaps;
mod searching;
mod shelf;

pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(5);
    proptest::test_runner::Config { cases: 64, rng_seed, failure_persistence: None, ..Default::default() }
}

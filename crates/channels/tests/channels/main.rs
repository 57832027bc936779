#![allow(clippy::unwrap_used)]

mod contacts;
mod formatting;
mod media;
mod messenger;
mod receiving;
mod samples;
mod sending;
mod settings;
mod signatures;
mod speech;
mod templates;

use proptest::test_runner::{Config, RngSeed};
use recado_types::plan::ChannelAccess;

/// The same cases on every run. `PROPTEST_CASES` asks for more of them.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn access() -> ChannelAccess {
    ChannelAccess {
        api_base_url: "https://graph.facebook.com/v25.0".into(),
        kind: "whatsapp".into(),
        external_id: "1001".into(),
        access_token: "EAAsecret".into(),
        account_id: Some("2002".into()),
        messaging_account_id: None,
    }
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

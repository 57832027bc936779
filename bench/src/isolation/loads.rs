//! The list of noisy loads.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use futures::future::LocalBoxFuture;
use serde_json::json;

use super::scene::Scene;
use super::{conversations, strangers, upkeep};
use crate::mocks::Script;

/// The measured part of a load. It fails if the noisy work was not done, and otherwise says what was.
pub type Work<'a> = LocalBoxFuture<'a, Result<String>>;

#[derive(Clone, Copy, ValueEnum)]
pub enum Load {
    /// The baseline
    None,
    /// A history sync of 15,000 messages in one webhook
    History,
    /// 300 conversations at once
    Burst,
    /// Erasing a tenant with 100,000 turns
    Erasure,
    /// 40 texts of 64 KB, from 40 contacts at once
    LongTexts,
    /// 40 texts of 64 KB from one contact
    LongTextsOneContact,
    /// A dead event endpoint with 50,000 deliveries due
    DeadEndpoint,
    /// 20 turns that call a tool with 32 Unicode patterns
    ManyPatterns,
    /// 20 turns that call a tool with the pattern `(.{0,90}a){90}b`
    CostlyPattern,
    /// 100 customers who each send four photos of 3 MiB
    Photos,
    /// 200 unfinished posts of 4 MiB, unsigned, to an unknown tenant
    UnfinishedUnsigned,
    /// The same with a wrong signature, to a known tenant
    UnfinishedSigned,
    /// Wrongly signed bodies of 4 MiB that name one of a tenant's 2,000 numbers, each with its own app secret
    ManySecrets,
    /// The same, naming no number
    ManySecretsNoNumber,
    /// An event endpoint whose secret cannot be decrypted
    BrokenSecret,
    /// Indexing a price list of 20,000 rows
    PriceList,
    /// The same with 200,000
    LongPriceList,
}

impl Load {
    /// What the noisy tenant's model does.
    pub fn script(self) -> Script {
        let call = match self {
            Self::LongTexts | Self::LongTextsOneContact | Self::Photos => None,
            Self::ManyPatterns => Some(conversations::call(32, "Ana Prueba 1")),
            Self::CostlyPattern => Some(conversations::call(1, &"a".repeat(8000))),
            _ => Some(("free_slots", json!({"day": "2027-03-09"}))),
        };
        let delay = Duration::from_millis(if matches!(self, Self::Photos) { 500 } else { 0 });
        Script { call, reply: "Gracias por escribirnos.", delay }
    }

    /// Seeds, builds and signs all that the load needs, before anything is measured.
    pub async fn prepare(self, scene: &Scene) -> Result<Work<'_>> {
        match self {
            Self::None => Ok(Box::pin(async { Ok(String::new()) })),
            Self::History => conversations::history(scene),
            Self::Burst => conversations::burst(scene),
            Self::Erasure => upkeep::erasure(scene).await,
            Self::LongTexts => conversations::long_texts(scene, scene.size(40)),
            Self::LongTextsOneContact => conversations::long_texts(scene, 1),
            Self::DeadEndpoint => upkeep::dead_endpoint(scene).await,
            Self::ManyPatterns => conversations::patterns(
                scene,
                (85..117).map(|most| format!(r"^[\p{{L}}\p{{N}} ]{{1,{most}}}$")).collect(),
            ),
            Self::CostlyPattern => conversations::patterns(scene, vec!["(.{0,90}a){90}b".into()]),
            Self::Photos => conversations::photos(scene),
            Self::UnfinishedUnsigned => Ok(strangers::unfinished(scene, false)),
            Self::UnfinishedSigned => Ok(strangers::unfinished(scene, true)),
            Self::ManySecrets => strangers::many_secrets(scene, true).await,
            Self::ManySecretsNoNumber => strangers::many_secrets(scene, false).await,
            Self::PriceList => Ok(upkeep::price_list(scene, 20_000)),
            Self::LongPriceList => Ok(upkeep::price_list(scene, 200_000)),
            Self::BrokenSecret => upkeep::broken_secret(scene).await,
        }
    }
}

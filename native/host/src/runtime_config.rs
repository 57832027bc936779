//! The part of `runtime-config.toml` that Recado uses. Any other field is refused.

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuntimeConfig {
    pub(crate) outbound_networking: OutboundNetworking,
    #[serde(default)]
    pub outbound_pg: OutboundPg,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OutboundNetworking {
    pub block_networks: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutboundPg {
    pub max_connections: usize,
}

impl Default for OutboundPg {
    fn default() -> Self {
        Self { max_connections: tokio::sync::Semaphore::MAX_PERMITS }
    }
}

impl RuntimeConfig {
    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).context("the local host cannot use this runtime-config.toml")
    }
}

//! Keys and tokens that Recado makes.

use recado_types::common::StoreError;
use sha2::{Digest, Sha256};

use crate::db::Result;

pub fn random_bytes() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| StoreError::Unavailable(format!("no randomness: {error}")))?;
    Ok(bytes)
}

pub fn new(prefix: &str) -> Result<String> {
    Ok(format!("{prefix}_{}", hex::encode(random_bytes()?)))
}

/// A token has 256 random bits, so a fast hash with no salt is enough.
pub fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

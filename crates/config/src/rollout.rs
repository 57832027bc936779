//! Which contacts a rollout sends to its version.

use sha2::{Digest, Sha256};

/// A contact's bucket never changes, so raising `percent` moves nobody back. Changing this hash would move contacts
/// in every running rollout.
pub fn includes(percent: u8, binding_id: &str, contact_key: &str) -> bool {
    let digest = Sha256::digest(format!("{binding_id}/{contact_key}"));
    let bucket = digest.iter().fold(0, |rest, byte| (rest * 256 + u32::from(*byte)) % 100);
    bucket < percent.into()
}

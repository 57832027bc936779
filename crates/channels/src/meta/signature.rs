//! Proof that a webhook came from Meta.

use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use sha2::Sha256;

pub(crate) fn header(headers: &HeaderMap) -> Result<&str, String> {
    let header = headers.get("x-hub-signature-256").and_then(|value| value.to_str().ok());
    header.ok_or_else(|| "The X-Hub-Signature-256 header is missing.".into())
}

/// Checks `X-Hub-Signature-256` against the body's bytes as they arrived. An empty secret verifies nothing.
pub fn verify(app_secret: &str, body: &[u8], header: &str) -> bool {
    let Some(Ok(claimed)) = header.trim().strip_prefix("sha256=").map(hex::decode) else { return false };
    mac(app_secret, body).is_some_and(|mac| mac.verify_slice(&claimed).is_ok())
}

/// Compares in constant time. An empty token matches nothing.
pub fn same_token(a: &str, b: &str) -> bool {
    // Digests have one length, so timing does not give away the token's.
    const KEY: &str = "verify_token";
    let both = mac(KEY, a.as_bytes()).zip(mac(KEY, b.as_bytes()));
    !a.is_empty() && both.is_some_and(|(a, b)| a.verify_slice(&b.finalize().into_bytes()).is_ok())
}

/// Meta's `appsecret_proof`. It is made as a webhook's signature is, so none is given for a token that could be a body.
pub(crate) fn proof(app_secret: &str, access_token: &str) -> Option<String> {
    let mac = mac(app_secret, access_token.as_bytes()).filter(|_| !access_token.contains('{'))?;
    Some(hex::encode(mac.finalize().into_bytes()))
}

fn mac(key: &str, data: &[u8]) -> Option<Hmac<Sha256>> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).ok().filter(|_| !key.is_empty())?;
    Some(mac.chain_update(data))
}

//! JSON Web Tokens, in HS256 alone.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use recado_types::common::Timestamp;
use serde_json::Value;
use sha2::Sha256;

const HEADER: &str = r#"{"alg":"HS256","typ":"JWT"}"#;
/// The signer's clock may be this many seconds ahead.
const LEEWAY: f64 = 60.0;

pub fn sign(key: &str, claims: &Value) -> Option<String> {
    let signed = format!("{}.{}", BASE64.encode(HEADER), BASE64.encode(claims.to_string()));
    Some(format!("{signed}.{}", BASE64.encode(mac(key, &signed)?.finalize().into_bytes())))
}

/// Its claims, or what is wrong with it.
pub fn verify(key: &str, token: &str, now: Timestamp) -> Result<Value, &'static str> {
    let read = |part: &str| serde_json::from_slice::<Value>(&BASE64.decode(part).ok()?).ok();
    let (signed, signature) = token.trim().rsplit_once('.').ok_or("is not a JWT")?;
    let (header, claims) =
        signed.split_once('.').and_then(|(header, claims)| read(header).zip(read(claims))).ok_or("is not a JWT")?;
    if header["alg"] != "HS256" {
        return Err("must be signed with HS256");
    }
    let both = mac(key, signed).zip(BASE64.decode(signature).ok());
    if both.is_none_or(|(mac, signature)| mac.verify_slice(&signature).is_err()) {
        return Err("is not signed with the channel's identity_secret");
    }
    let seconds = (now / 1000) as f64;
    match claims["exp"].as_f64() {
        None => Err("must have exp, in seconds"),
        Some(expiry) if expiry <= seconds => Err("has expired"),
        // One in milliseconds would never expire.
        Some(expiry) if expiry > 100.0 * seconds => Err("must have exp in seconds, not milliseconds"),
        Some(_) if claims["nbf"].as_f64().is_some_and(|start| start > seconds + LEEWAY) => Err("is not valid yet"),
        Some(_) => Ok(claims),
    }
}

fn mac(key: &str, signed: &str) -> Option<Hmac<Sha256>> {
    Some(Hmac::new_from_slice(key.as_bytes()).ok()?.chain_update(signed))
}

//! Web Push: a message encrypted for one browser (RFC 8291), and signed for its push service (RFC 8292).

use aes_gcm::aead::Aead;
use aes_gcm::{Aes128Gcm, KeyInit};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as URL_SAFE;
use hkdf::Hkdf;
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{PublicKey, SecretKey};
use recado_types::alerting::PushTarget;
use recado_types::common::{FieldError, Timestamp};
use serde_json::json;
use sha2::Sha256;
use url::Url;

const RECORD_SIZE: u32 = 4096;
const LAST_RECORD: u8 = 2;
const AUTH_BYTES: usize = 16;
/// Half of what push services allow, for clocks that differ.
const TOKEN_SECONDS: i64 = 12 * 3600;
const KEPT_SECONDS: &str = "86400";

/// The tenant's VAPID key.
pub struct Sender(SecretKey);

/// Fresh for each message.
pub struct Randomness {
    pub salt: [u8; 16],
    pub key: [u8; 32],
}

impl Sender {
    pub fn new(private_key: &[u8]) -> Result<Self, String> {
        SecretKey::from_slice(private_key).map(Self).map_err(|_| "the push key is not valid".into())
    }

    pub fn public_key(&self) -> String {
        URL_SAFE.encode(self.0.public_key().to_sec1_point(false))
    }

    /// `public_url` tells the push service who is sending.
    pub fn request(
        &self,
        to: &PushTarget,
        payload: &[u8],
        public_url: &str,
        now: Timestamp,
        randomness: &Randomness,
    ) -> Result<http::Request<Vec<u8>>, String> {
        let audience = Url::parse(&to.endpoint).map_err(|error| error.to_string())?.origin().ascii_serialization();
        // Services take only `https:` and `mailto:`.
        let subject = public_url.replacen("http://", "https://", 1);
        let claims = json!({ "aud": audience, "exp": now / 1000 + TOKEN_SECONDS, "sub": subject });
        let signed =
            [json!({ "typ": "JWT", "alg": "ES256" }), claims].map(|part| URL_SAFE.encode(part.to_string())).join(".");
        let signature: Signature = SigningKey::from(&self.0).sign(signed.as_bytes());
        http::Request::post(&to.endpoint)
            .header(
                "authorization",
                format!("vapid t={signed}.{}, k={}", URL_SAFE.encode(signature.to_bytes()), self.public_key()),
            )
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", KEPT_SECONDS)
            .header("urgency", "high")
            .body(encrypt(to, payload, randomness).ok_or("the message could not be encrypted")?)
            .map_err(|_| "the subscription's endpoint is not valid".into())
    }
}

pub fn check(target: &PushTarget) -> Vec<FieldError> {
    let key = browser_key(target)
        .is_none()
        .then(|| FieldError::new("keys.p256dh", "must be a P-256 public key in base64url"));
    let auth = auth_secret(target).is_none().then(|| FieldError::new("keys.auth", "must be 16 bytes in base64url"));
    key.into_iter().chain(auth).collect()
}

/// The host of the endpoint, whose path is a secret.
pub fn service(target: &PushTarget) -> String {
    Url::parse(&target.endpoint).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

/// One record, after the header that names its salt and the sender's one-time key.
pub fn encrypt(to: &PushTarget, payload: &[u8], Randomness { salt, key }: &Randomness) -> Option<Vec<u8>> {
    let (browser, own) = (browser_key(to)?, SecretKey::from_slice(key).ok()?);
    let shared = p256::ecdh::diffie_hellman(own.to_nonzero_scalar(), browser.as_affine());
    let (browser, own) = (browser.to_sec1_point(false), own.public_key().to_sec1_point(false));
    let (mut material, mut content_key, mut nonce) = ([0; 32], [0; 16], [0; 12]);
    let info = [b"WebPush: info\0", browser.as_bytes(), own.as_bytes()].concat();
    Hkdf::<Sha256>::new(Some(&auth_secret(to)?), shared.raw_secret_bytes()).expand(&info, &mut material).ok()?;
    let keys = Hkdf::<Sha256>::new(Some(salt), &material);
    keys.expand(b"Content-Encoding: aes128gcm\0", &mut content_key).ok()?;
    keys.expand(b"Content-Encoding: nonce\0", &mut nonce).ok()?;
    let record = [payload, &[LAST_RECORD]].concat();
    let sealed = Aes128Gcm::new(&content_key.into()).encrypt(&nonce.into(), record.as_slice()).ok()?;
    Some([&salt[..], &RECORD_SIZE.to_be_bytes(), &[u8::try_from(own.len()).ok()?], own.as_bytes(), &sealed].concat())
}

fn browser_key(target: &PushTarget) -> Option<PublicKey> {
    PublicKey::from_sec1_bytes(&decode(&target.p256dh)?).ok()
}

fn auth_secret(target: &PushTarget) -> Option<Vec<u8>> {
    decode(&target.auth).filter(|secret| secret.len() == AUTH_BYTES)
}

fn decode(text: &str) -> Option<Vec<u8>> {
    URL_SAFE.decode(text.trim_end_matches('=')).ok()
}

//! Secrets at rest. Each is bound to its tenant and purpose, so a row copied elsewhere does not open.

mod parts;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
pub use parts::Part;
use sha2::{Digest, Sha256};

const NONCE_BYTES: usize = 24;

/// The first key encrypts, and all of them decrypt.
pub struct Cipher {
    keys: Vec<XChaCha20Poly1305>,
}

impl Cipher {
    /// `None` when the list has no key.
    pub fn new(comma_separated: &str) -> Option<Self> {
        let keys = comma_separated.split(',').map(str::trim).filter(|key| !key.is_empty());
        let keys: Vec<_> = keys.map(|key| XChaCha20Poly1305::new(&Sha256::digest(key).0.into())).collect();
        (!keys.is_empty()).then_some(Self { keys })
    }

    pub fn seal(&self, tenant: &str, purpose: &str, secret: &str) -> Option<String> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).ok()?;
        let aad = format!("{tenant}/{purpose}");
        let payload = Payload { msg: secret.as_bytes(), aad: aad.as_bytes() };
        let sealed = self.keys.first()?.encrypt(&nonce.into(), payload).ok()?;
        Some(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn open(&self, tenant: &str, purpose: &str, sealed: &str) -> Option<String> {
        let aad = format!("{tenant}/{purpose}");
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let nonce = XNonce::from(*nonce);
        let plain = self.keys.iter().find_map(|key| key.decrypt(&nonce, Payload { msg, aad: aad.as_bytes() }).ok());
        String::from_utf8(plain?).ok()
    }
}

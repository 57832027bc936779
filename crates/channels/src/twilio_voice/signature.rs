//! Proof that a webhook came from Twilio.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use sha1::Sha1;
use sha2::Sha256;
use url::{Position, Url, form_urlencoded};

use super::AUTH_TOKEN;
use crate::settings::Config;

/// `url` is the public one, with its query. Twilio signs it with its port or without, depending on the product.
pub fn is_signed(config: &Config, headers: &HeaderMap, url: &str, form: &[u8]) -> bool {
    let signature = headers.get("x-twilio-signature").and_then(|header| BASE64_STANDARD.decode(header).ok());
    let (Some(key), Some(signature), Ok(parsed)) = (AUTH_TOKEN.text(config), signature, Url::parse(url)) else {
        return false;
    };
    let fields = String::from_iter(
        BTreeSet::from_iter(form_urlencoded::parse(form)).into_iter().flat_map(|(name, value)| [name, value]),
    );
    let with_port =
        |port: String| format!("{}{port}{}", &parsed[..Position::AfterHost], &parsed[Position::BeforePath..]);
    let port = parsed.port_or_known_default().map(|port| format!(":{port}")).unwrap_or_default();
    [url.to_owned(), with_port(port), with_port(String::new())].into_iter().any(|url| {
        let signed = url + &fields;
        signs::<Hmac<Sha1>>(key, &signed, &signature) || signs::<Hmac<Sha256>>(key, &signed, &signature)
    })
}

fn signs<M: Mac + KeyInit>(key: &str, signed: &str, signature: &[u8]) -> bool {
    M::new_from_slice(key.as_bytes()).is_ok_and(|mac| mac.chain_update(signed).verify_slice(signature).is_ok())
}

//! Every channel but WhatsApp, and what all of them share with it.

mod calls;
mod identity;
mod meta;
mod resource;
mod scenario;
mod strangers;
mod unheard;
mod voice;
mod web;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use recado_tests::*;

use crate::script::*;

const CALLS: [&str; 2] = ["voice", "twilio_voice"];
const PAGES: [&str; 2] = ["messenger", "instagram"];

fn hands_off() -> Reply {
    calls("escalate_to_human", json!({"reason": "asked for a person"}))
}

/// On a busy machine any turn may be slow enough for the caller to be asked to wait.
fn said(heard: Heard) -> (Vec<String>, Then) {
    (heard.words.into_iter().filter(|words| *words != notice("filler")).collect(), heard.then)
}

fn only(words: &str, then: Then) -> (Vec<String>, Then) {
    (vec![words.to_owned()], then)
}

fn to_the_desk() -> Then {
    Then::Transfer(TRANSFER_TO.into())
}

fn bookings(clinic: &Clinic) -> Vec<Value> {
    clinic.erp.requests_to("POST /bookings").iter().map(Request::json).collect()
}

fn jwt(algorithm: &str, secret: &str, claims: Value) -> String {
    let [header, claims] =
        [json!({"alg": algorithm}), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    let mac =
        Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(format!("{header}.{claims}"));
    format!("{header}.{claims}.{}", BASE64_URL_SAFE_NO_PAD.encode(mac.finalize().into_bytes()))
}

/// The body that begins a signed-in visitor's session.
fn signed_in(clinic: &Clinic, claims: Value) -> Value {
    json!({"identity": jwt("HS256", IDENTITY_SECRET, merged(json!({"exp": clinic.server.now() + 600}), claims))})
}

//! Who a visitor is. Their token says it all, so nothing is stored until they write.

use recado_types::common::Timestamp;
use recado_types::conversation::Contact;
use recado_types::one_line;
use serde_json::json;

use super::{IDENTITY_SECRET, jwt};
use crate::meta::json::text;
use crate::settings::Config;
use crate::text::length::clip;
use crate::whatsapp::contact::international_digits;

const HOUR: Timestamp = 3_600_000;
const ANONYMOUS_LASTS: Timestamp = 90 * 24 * HOUR;
const IDENTIFIED_LASTS: Timestamp = 12 * HOUR;
const LONGEST_ID: usize = 200;
const LONGEST_NAME: usize = 200;

pub struct Tokens<'a> {
    /// The channel's own.
    pub signing_key: &'a str,
    pub config: &'a Config,
    pub now: Timestamp,
}

pub struct Token {
    pub text: String,
    pub expires_at: Timestamp,
}

impl Tokens<'_> {
    pub fn anonymous(&self, random: [u8; 16], name: Option<String>, claimed_phone: Option<String>) -> Option<Token> {
        let contact =
            Contact { phone: None, claimed_phone, user_id: Some(format!("visitor_{}", hex::encode(random))), name };
        self.issue(self.signing_key, &contact, ANONYMOUS_LASTS)
    }

    /// The error says what is wrong with the site's `identity`.
    pub fn identified(&self, identity: &str) -> Result<Token, &'static str> {
        const NO_SECRET: &str = "cannot be checked, since the channel has no identity_secret";
        let claims = jwt::verify(IDENTITY_SECRET.text(self.config).ok_or(NO_SECRET)?, identity, self.now)?;
        let user_id = text(&claims["sub"]).filter(|id| id.len() <= LONGEST_ID && !id.contains(char::is_control));
        let phone = text(&claims["phone"])
            .map(|phone| international_digits(phone).ok_or("must have a phone with its country code, or none"));
        let contact = Contact {
            phone: phone.transpose()?,
            claimed_phone: None,
            user_id: Some(user_id.ok_or("must have a sub of at most 200 bytes")?.to_owned()),
            name: text(&claims["name"]).map(|name| clip(&one_line(name), LONGEST_NAME)),
        };
        self.identified_key().and_then(|key| self.issue(&key, &contact, IDENTIFIED_LASTS)).ok_or(NO_SECRET)
    }

    pub fn holder(&self, token: &str) -> Option<Contact> {
        let verify = |key: &str| jwt::verify(key, token, self.now).ok();
        let mut claims = verify(self.signing_key).or_else(|| verify(&self.identified_key()?))?;
        serde_json::from_value(claims.get_mut("contact")?.take()).ok()
    }

    /// So a new `identity_secret` ends the sessions that the old one began.
    fn identified_key(&self) -> Option<String> {
        Some(format!("{} {}", self.signing_key, IDENTITY_SECRET.text(self.config)?))
    }

    fn issue(&self, key: &str, contact: &Contact, lasts: Timestamp) -> Option<Token> {
        let expiry = (self.now + lasts) / 1000;
        Some(Token { text: jwt::sign(key, &json!({ "contact": contact, "exp": expiry }))?, expires_at: expiry * 1000 })
    }
}

//! Whom a tool may serve, by where it gets the customer's phone number from.

use http::Method;
use recado_types::common::Action;

use crate::confirms::slug;
use crate::declaration::Source;
use crate::words::{Words, is_in};
use crate::{Declaration, schema};

const VERIFIED: &str = "contact.phone";
const CLAIMED: &str = "contact.claimed_phone";
const PHONES: &str = "*phone phones phonenumber phoneno telef* tel telf tlf fone fono cel celular cell mobile movil handy handynummer \
    *rufnummer mobilnummer msisdn whatsapp whats wpp zap caller callerid telemovel ddd";
const GADGETS: &str = "iphone* smartphone* headphone* earphone* microphone*";
/// With one of these, an argument is about a device or a line and not about a person.
const DEVICES: &str = "model* marca marke brand type tipo typ plan tarif* color* farbe case";
const MAKES: [Action; 3] = [Action::Booked, Action::Registered, Action::Paid];

impl Declaration {
    pub fn needs_verified_phone(&self) -> bool {
        let checks_phone = |owner: &crate::screen::Owner| owner.is.is_none();
        self.sources.iter().any(|source| source.request.owner.as_ref().is_some_and(checks_phone))
            || self.screening_paths().chain(self.context_paths()).any(|path| path == VERIFIED)
    }

    pub fn takes_claimed_phone(&self) -> bool {
        self.screening_paths().chain(self.context_paths()).any(|path| path == CLAIMED)
    }

    /// Whether giving someone else's number could show, change or cancel what is theirs.
    pub fn trusts_a_given_phone(&self, slug: &str) -> bool {
        (self.takes_claimed_phone() || has_phone_argument(&self.input) || goes_by_phone(slug)) && !self.only_makes(slug)
    }

    fn only_makes(&self, name: &str) -> bool {
        let confirms = self.confirms(name);
        let is_declared = self.behavior.confirms.is_some();
        let makes = match confirms.as_slice() {
            [] => slug::may_make(name),
            actions => {
                actions.iter().all(|action| MAKES.contains(action)) && (is_declared || !slug::acts_on_a_record(name))
            }
        };
        let replaces = |source: &Source| matches!(source.method, Method::PUT | Method::PATCH | Method::DELETE);
        makes && self.is_write() && (is_declared || !slug::sets(name)) && !self.sources.iter().any(replaces)
    }
}

fn is_phone(word: &str) -> bool {
    is_in(word, PHONES) && !is_in(word, GADGETS)
}

/// As `find_customer_by_phone` does, whatever its argument is called.
fn goes_by_phone(slug: &str) -> bool {
    Words::of(slug).iter().skip_while(|word| !is_in(word, "by for from por pelo con com nach per mit")).any(is_phone)
}

fn has_phone_argument(input: &serde_json::Value) -> bool {
    schema::properties(input).any(|(name, property)| {
        let words = Words::of(name);
        words.iter().any(is_phone) && !words.has(DEVICES) && property["type"] != "boolean"
            || has_phone_argument(property)
    })
}

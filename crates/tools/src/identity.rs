//! Whom a tool may serve, by where it gets the customer's phone number from.

use std::collections::BTreeSet;

use http::Method;
use recado_types::common::Action;

use crate::confirms::slug;
use crate::declaration::Source;
use crate::words::{Words, is_in};
use crate::{Declaration, schema};

const VERIFIED: &str = "contact.phone";
const CLAIMED: &str = "contact.claimed_phone";
/// A stranger chooses what these hold too.
const GIVEN: [&str; 3] = [CLAIMED, "contact", "contact.name"];
/// Later words of a description are often examples.
const SUBJECT_WORDS: usize = 5;
const PHONES: &str = "*phone phones phonenumber phoneno telef* tel telf tlf fone fono cel celular cell mobile movil handy handynummer \
    *rufnummer mobilnummer msisdn wa waid whatsapp whats wpp zap caller callerid telemovel ddd ani rufnr telnr";
/// Anywhere in a description, these say how to write a phone number.
const DIALLING: [&str; 8] =
    ["lada", "ddd", "ddi", "vorwahl", "indicativo", "area code", "country code", "dialing code"];
const GADGETS: &str = "iphone* smartphone* headphone* earphone* microphone*";
/// With one of these, an argument is about a device or a line and not about a person.
const DEVICES: &str = "model* marca marke brand type tipo typ plan tarif* color* farbe case";
const PLACES: &str = "country pais land area region";
const MAKES: [Action; 2] = [Action::Booked, Action::Registered];

/// The tools through which giving someone else's number could show, change or cancel what is theirs. A system that is
/// asked to register a known number often answers with that customer's id, so what such a call remembers is as bad.
pub fn trusting_a_given_phone<'a>(tools: &[(&'a str, &'a Declaration)]) -> BTreeSet<&'a str> {
    let (mut trusting, mut rest): (Vec<(&str, &Declaration)>, Vec<_>) =
        tools.iter().partition(|(slug, tool)| tool.takes_given_identity(slug));
    let mut followed = 0;
    while let Some((_, tool)) = trusting.get(followed).copied() {
        let names = tool.response.remember.keys().map(String::as_str).collect();
        trusting.extend(rest.extract_if(.., |(_, other)| other.recalls(&names)));
        followed += 1;
    }
    trusting.into_iter().filter(|(slug, tool)| !tool.only_makes(slug)).map(|(slug, _)| slug).collect()
}

impl Declaration {
    pub fn needs_verified_phone(&self) -> bool {
        let checks_phone = |owner: &crate::screen::Owner| owner.is.is_none();
        self.sources.iter().any(|source| source.request.owner.as_ref().is_some_and(checks_phone))
            || self.all_context_paths().any(|path| path == VERIFIED)
    }

    pub fn takes_claimed_phone(&self) -> bool {
        self.all_context_paths().any(|path| path == CLAIMED)
    }

    fn takes_given_identity(&self, slug: &str) -> bool {
        self.all_context_paths().any(|path| GIVEN.contains(&path))
            || has_phone_argument(&self.input)
            || goes_by_phone(slug)
    }

    /// Whether it reads any of these names from the thread's memory.
    fn recalls(&self, names: &BTreeSet<&str>) -> bool {
        let paths = self.all_context_paths().filter_map(|path| path.strip_prefix("memory"));
        let recalled =
            paths.map(|path| path.trim_start_matches('.')).chain(self.behavior.restrict.values().map(String::as_str));
        let mut roots = recalled.filter_map(|path| path.split(['.', '[']).next());
        roots.any(|root| names.contains(root) || root.is_empty() && !names.is_empty())
    }

    fn only_makes(&self, name: &str) -> bool {
        let confirms = self.confirms(name);
        let is_declared = self.behavior.confirms.is_some();
        let makes = match confirms.as_slice() {
            [] => slug::may_make(name),
            [Action::Paid] => slug::makes_payment_link(name),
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
        let names_a_phone = |text: &str| {
            let words = Words::of(text);
            words.iter().take(SUBJECT_WORDS).any(is_phone) && !words.has(DEVICES)
        };
        let description = property["description"].as_str().unwrap_or_default();
        let spaced = format!(" {} ", Vec::from_iter(Words::of(description).iter()).join(" "));
        let is_dialled =
            DIALLING.iter().any(|words| spaced.contains(&format!(" {words} "))) && !Words::of(name).has(PLACES);
        let is_described = is_dialled || names_a_phone(description) && !Words::of(name).has(DEVICES);
        (names_a_phone(name) || is_described) && property["type"] != "boolean" || has_phone_argument(property)
    })
}

//! Which claims a write's success backs: as declared, or else as its slug, method and arguments suggest.

pub(crate) mod slug;
mod status;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use recado_types::Named;
use recado_types::common::Action;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use self::slug::Guess;
use crate::template::text_of;
use crate::{Declaration, path};

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Confirms {
    Always(Vec<Action>),
    Following(Following),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Following {
    /// A dotted path into the arguments.
    pub argument: String,
    pub when: BTreeMap<String, Vec<Action>>,
    /// For any other value, and for none.
    #[serde(default, rename = "else")]
    pub otherwise: Vec<Action>,
}

impl Declaration {
    /// All that a success may prove, whatever the arguments.
    pub fn confirms(&self, slug: &str) -> Vec<Action> {
        self.confirms_rule(slug).all()
    }

    /// What the success of a call with these arguments proves.
    pub fn confirms_call(&self, slug: &str, arguments: &Value) -> Vec<Action> {
        match &*self.confirms_rule(slug) {
            Confirms::Always(actions) => Action::distinct(actions.iter().copied()),
            Confirms::Following(rule) => Action::distinct(rule.for_call(arguments).iter().copied()),
        }
    }

    /// The `behavior.confirms` that would declare what holds for this slug.
    pub fn confirms_as_declared(&self, slug: &str) -> Value {
        json!(self.confirms_rule(slug))
    }

    /// Why the tenant should declare `confirms`, if the inference leaves a doubt.
    pub fn confirms_doubt(&self, slug: &str) -> Option<String> {
        let source = self.sources.iter().find(|source| !source.is_safe())?;
        if self.behavior.confirms.is_some() || matches!(*self.confirms_rule(slug), Confirms::Following(_)) {
            return None;
        }
        match slug::guess(&source.method, slug) {
            Guess::Does(_) | Guess::Looks => None,
            Guess::Asks => Some(
                "is inferred as registered only, since the slug only asks for something: set it if the call does more"
                    .into(),
            ),
            Guess::Doubt(reason) => Some(format!(
                "cannot be inferred from the slug{}, so a reply saying that this was done will be blocked: set it",
                reason.map(|reason| format!(" ({reason})")).unwrap_or_default()
            )),
        }
    }

    fn confirms_rule(&self, slug: &str) -> Cow<'_, Confirms> {
        if let Some(declared) = &self.behavior.confirms {
            return Cow::Borrowed(declared);
        }
        let Some(source) = self.sources.iter().find(|source| !source.is_safe()) else {
            return Cow::Owned(Confirms::Always(Vec::new()));
        };
        let guess = slug::guess(&source.method, slug);
        let following = status::follow(&self.input, &source.method, slug, guess);
        Cow::Owned(following.map_or_else(|| Confirms::Always(guess.actions().to_vec()), Confirms::Following))
    }
}

impl Confirms {
    pub fn all(&self) -> Vec<Action> {
        match self {
            Self::Always(actions) => Action::distinct(actions.iter().copied()),
            Self::Following(rule) => Action::distinct(rule.when.values().flatten().chain(&rule.otherwise).copied()),
        }
    }
}

impl Following {
    /// Compares as text, since a key of `when` cannot be a number or a boolean.
    fn for_call(&self, arguments: &Value) -> &[Action] {
        let given = path::field(arguments, &self.argument).map(text_of);
        let listed = given.and_then(|given| {
            let in_any_case = || self.when.iter().find(|(value, _)| is_same(value, &given)).map(|(_, actions)| actions);
            self.when.get(&given).or_else(in_any_case)
        });
        listed.unwrap_or(&self.otherwise)
    }
}

pub(crate) fn is_same(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// By hand, since an untagged enum would not say which field is at fault.
impl<'de> Deserialize<'de> for Confirms {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Confirms;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array, or an object with argument and when")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Confirms, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Confirms::Always)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Confirms, A::Error> {
        Following::deserialize(MapAccessDeserializer::new(fields)).map(Confirms::Following)
    }
}

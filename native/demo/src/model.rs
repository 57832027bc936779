//! Which model the demo's agent runs on.

use std::fmt;

use crate::Variables;

pub const STAND_IN: Model = Model { provider: "stand-in", name: "script" };

/// Small models whose prices are known, in order of preference.
const VENDORS: [Model; 3] = [
    Model { provider: "openai", name: "gpt-5.4-mini" },
    Model { provider: "anthropic", name: "claude-haiku-4-5" },
    Model { provider: "gemini", name: "gemini-flash-latest" },
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    pub provider: &'static str,
    pub name: &'static str,
}

impl Model {
    /// A vendor's usual variables, such as `OPENAI_API_KEY`, become the server's unless it has its own.
    pub fn choose(variables: &mut Variables, environment: impl Fn(&str) -> Option<String>) -> Self {
        let is_given = |value: &String| !value.trim().is_empty();
        for vendor in VENDORS {
            let (key, base_url) = (format!("{}_api_key", vendor.provider), format!("{}_base_url", vendor.provider));
            let usual = |name: &str| environment(&name.to_uppercase()).filter(is_given);
            if variables.get(&key).is_some_and(is_given) {
                return vendor;
            }
            if let Some(value) = usual(&key) {
                variables.insert(key, value);
                // A key that is meant for a gateway must not go to the vendor.
                if let Some(value) = usual(&base_url) {
                    variables.entry(base_url).or_insert(value);
                }
                return vendor;
            }
        }
        STAND_IN
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if *self == STAND_IN {
            formatter.write_str(
                "a SCRIPTED STAND-IN, not an AI: it knows a few phrases of English and Spanish.\n             \
                 Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY for a real model.",
            )
        } else {
            write!(formatter, "{}, billed to your {} key", self.name, self.provider)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(variables: &[(&str, &str)], environment: &[(&str, &str)]) -> (&'static str, Variables) {
        let owned = |pairs: &[(&str, &str)]| pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let (mut variables, environment): (Variables, Variables) = (owned(variables), owned(environment));
        (Model::choose(&mut variables, |name| environment.get(name).cloned()).provider, variables)
    }

    #[test]
    fn a_key_in_either_form_picks_its_vendor_and_a_blank_one_does_not() {
        assert_eq!(choose(&[], &[("OPENAI_API_KEY", " ")]).0, "stand-in");
        assert_eq!(choose(&[("openai_api_key", ""), ("gemini_api_key", "g")], &[]).0, "gemini");
        assert_eq!(choose(&[("openai_api_key", "own")], &[("OPENAI_API_KEY", "usual")]).1["openai_api_key"], "own");
    }

    #[test]
    fn a_usual_key_goes_where_its_usual_base_url_says() {
        let (provider, set) = choose(&[], &[("ANTHROPIC_API_KEY", "a"), ("ANTHROPIC_BASE_URL", "https://gw.example")]);
        assert_eq!((provider, &*set["anthropic_api_key"]), ("anthropic", "a"));
        assert_eq!(set["anthropic_base_url"], "https://gw.example");
    }
}

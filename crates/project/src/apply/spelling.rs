//! The server stores a channel's settings in one spelling. Another spelling of the same value is no change.

use serde_json::Value;
use url::Url;

use crate::project::environment::{self, Variables};

/// The declared value, with the stored spelling of each text that means the same.
pub fn respell(setting: &str, declared: Value, stored: &Value, variables: &Variables) -> Value {
    let means_the_same = |declared: &str, stored: &str| {
        variables.expand(declared).is_ok_and(|declared| meaning(setting, declared.trim()) == meaning(setting, stored))
    };
    match (declared, stored) {
        (Value::Array(items), _) => {
            items.into_iter().enumerate().map(|(at, item)| respell(setting, item, &stored[at], variables)).collect()
        }
        (Value::String(declared), Value::String(stored)) if means_the_same(&declared, stored) => {
            environment::escape(stored).into()
        }
        (declared, _) => declared,
    }
}

fn meaning(setting: &str, text: &str) -> String {
    match setting {
        "allowed_origins" => {
            let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("https://{text}") });
            url.map_or_else(|_| text.to_owned(), |url| url.origin().ascii_serialization())
        }
        "color" => {
            let digits = text.trim_start_matches('#').to_ascii_lowercase();
            if digits.len() == 3 { digits.chars().flat_map(|digit| [digit; 2]).collect() } else { digits }
        }
        "language" => text.to_ascii_lowercase().replace('_', "-"),
        "transfer_to" if !text.starts_with("sip:") => {
            text.replace(|c: char| !c.is_alphanumeric(), "").trim_start_matches("00").to_owned()
        }
        "api_base_url" => text.trim_end_matches('/').to_owned(),
        _ => text.to_owned(),
    }
}

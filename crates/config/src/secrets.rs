//! What a binding or a tool may keep as secrets.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{Findings, mask, slug};

/// Every turn decrypts them all.
pub const MAX_SECRETS: usize = 100;
pub const MAX_SECRET_BYTES: usize = 16 * 1024;

/// Those that are being set, without those that are already stored.
pub fn check<'a>(secrets: impl Iterator<Item = (&'a String, &'a String)>) -> Findings {
    let mut findings = Findings::default();
    for (at, (name, value)) in secrets.enumerate().take(MAX_SECRETS + 1) {
        let field = format!("secrets.{name}");
        if at == MAX_SECRETS {
            findings.refuse("secrets", format!("must be at most {MAX_SECRETS} in all"));
        } else if let Err(message) = slug::check_secret_name(name) {
            findings.refuse(field, format!("its name {message}"));
        } else if mask::has_text_beside_mask(value) {
            findings.refuse(field, mask::BESIDE_MASK);
        } else if value.len() > MAX_SECRET_BYTES {
            findings.refuse(field, format!("must be at most {MAX_SECRET_BYTES} bytes"));
        }
    }
    findings
}

/// The binding's secrets that the requests of a five-block declaration use.
pub fn used_by(declaration: &str) -> BTreeSet<String> {
    let (declaration, mut names) = (serde_json::from_str::<Value>(declaration).unwrap_or_default(), BTreeSet::new());
    ["request", "sources"].iter().for_each(|block| collect(&declaration[block], &mut names));
    names
}

fn collect(template: &Value, names: &mut BTreeSet<String>) {
    match template {
        Value::String(text) => {
            let placeholders = text.split("{{").skip(1).filter_map(|opened| opened.split_once("}}"));
            let secrets = placeholders.filter_map(|(name, _)| name.trim().strip_prefix("secrets."));
            // A tool's own secrets have names that no binding's can.
            names.extend(secrets.filter(|name| slug::check_secret_name(name).is_ok()).map(str::to_owned));
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, names)),
        Value::Object(fields) => fields.values().for_each(|field| collect(field, names)),
        _ => {}
    }
}

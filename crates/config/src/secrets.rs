//! What a binding or a tool may keep as secrets.

use crate::{Findings, slug};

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
        } else if value.len() > MAX_SECRET_BYTES {
            findings.refuse(field, format!("must be at most {MAX_SECRET_BYTES} bytes"));
        }
    }
    findings
}

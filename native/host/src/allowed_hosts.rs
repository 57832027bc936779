//! One entry of a component's `allowed_outbound_hosts`.

use anyhow::{Context, Error, Result, ensure};
use http::Uri;
use serde::Deserialize;

/// The name by which a component calls its own application over the network.
pub const SELF_HOST: &str = "self.alt";

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct AllowedHost {
    scheme: String,
    /// A name, `*.suffix` or `*`.
    host: String,
    /// `None` allows any.
    port: Option<u16>,
}

impl TryFrom<String> for AllowedHost {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (scheme, authority) = text.split_once("://").with_context(|| format!("`{text}` has no scheme"))?;
        let (host, port) = match authority.split_once(':') {
            Some((host, "*")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().with_context(|| format!("`{text}` has a bad port"))?)),
            None => (authority, Some(usual_port(scheme).with_context(|| format!("`{text}` needs a port"))?)),
        };
        let name = host.strip_prefix("*.").unwrap_or(host);
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
        ensure!(host == "*" || is_name, "`{text}` must have a name, `*.suffix` or `*` as its host");
        let host = if host == "self" { SELF_HOST } else { host };
        Ok(Self { scheme: scheme.into(), host: host.to_ascii_lowercase(), port })
    }
}

impl AllowedHost {
    pub fn allows(&self, uri: &Uri) -> bool {
        let host = uri.host().unwrap_or(SELF_HOST).to_ascii_lowercase();
        if host == SELF_HOST {
            return ["*", SELF_HOST].contains(&&*self.host) && ["*", "http", "https"].contains(&&*self.scheme);
        }
        self.matches(uri.scheme_str().unwrap_or("https"), &host, uri.port_u16())
    }

    pub fn matches(&self, scheme: &str, host: &str, port: Option<u16>) -> bool {
        let host = host.to_ascii_lowercase();
        (self.scheme == "*" || self.scheme == scheme)
            && self.host.strip_prefix('*').map_or(self.host == host, |suffix| host.ends_with(suffix))
            && (self.port.is_none() || self.port == port.or(usual_port(scheme)))
    }
}

pub fn usual_port(scheme: &str) -> Option<u16> {
    match scheme {
        "http" => Some(80),
        "https" => Some(443),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scheme_host_and_port_must_all_match() {
        for (pattern, url, allowed) in [
            ("https://*:*", "https://a.example:8443/x", true),
            ("https://*:*", "http://a.example/", false),
            ("https://a.example", "https://A.example:443/", true),
            ("https://a.example", "https://a.example:444/", false),
            ("https://*.a.example", "https://b.a.example/", true),
            ("https://*.a.example", "https://ba.example/", false),
            ("http://*.spin.internal", "http://agents.spin.internal/", true),
            ("http://*.spin.internal", "http://self.alt/", false),
            ("http://self", "/relative", true),
            ("postgres://*:*", "https://a.example/", false),
            ("postgres://*:*", "/relative", false),
            // As on Spin, a wildcard also opens the application's own components.
            ("http://*:*", "http://agents.spin.internal/", true),
            ("https://*:*", "http://self.alt/", true),
        ] {
            let entry = AllowedHost::try_from(pattern.to_owned()).unwrap();
            assert_eq!(entry.allows(&url.parse().unwrap()), allowed, "{pattern} and {url}");
        }
    }

    #[test]
    fn forms_that_the_host_does_not_implement_are_refused() {
        for pattern in ["a.example", "https://a.example:1..9", "https://{{ host }}", "*://a.example", "https://a/b"] {
            assert!(AllowedHost::try_from(pattern.to_owned()).is_err(), "{pattern}");
        }
    }
}

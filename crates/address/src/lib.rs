//! The SSRF floor: which URLs a tenant may make Recado call.
//!
//! It judges the parsed host, never the text, so every spelling of an address gets the same answer. What a name
//! resolves to is for the host's `block_networks`.

mod ranges;
#[cfg(test)]
mod tests;

use url::Host;
pub use url::Url;

/// Where Spin's internal chaining reaches the sandbox component.
pub const SANDBOX_HOST: &str = "sandbox.spin.internal";

const MAX_URL_BYTES: usize = 16 * 1024;

/// Last labels that only a private resolver, or Spin itself (`*.spin.internal`, `self.alt`), answers for.
const PRIVATE_SUFFIXES: &[&str] = &[
    "alt",
    "arpa",
    "cluster",
    "consul",
    "corp",
    "home",
    "internal",
    "intranet",
    "lan",
    "local",
    "localdomain",
    "localhost",
    "onion",
    "private",
    "svc",
];

/// No message repeats the URL, which may hold a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the URL is not valid: {0}")]
    Malformed(url::ParseError),
    #[error("the URL is longer than {MAX_URL_BYTES} bytes")]
    TooLong,
    #[error("the URL contains a control character")]
    ControlCharacter,
    #[error("the URL must start with https://")]
    NotHttps,
    #[error("the URL must not contain a user name or password")]
    Userinfo,
    #[error("the URL's host is not a public address; the operator can allow it with allow_private_hosts")]
    PrivateAddress,
    #[error("the URL's host is a local or internal name; the operator can allow it with allow_private_hosts")]
    PrivateName,
    #[error("a sandbox tool can reach only the sandbox")]
    OutsideSandbox,
}

#[derive(Debug, Clone)]
pub struct Guard(Reach);

#[derive(Debug, Clone)]
enum Reach {
    PublicAnd(Vec<(Host, u16)>),
    Sandbox,
    Anywhere,
}

impl Guard {
    /// For tenants' URLs. The list is comma-separated `host:port`, and an entry of any other form allows nothing.
    pub fn new(allow_private_hosts: &str) -> Self {
        let entries = allow_private_hosts.split(',').filter_map(|entry| {
            let (host, port) = entry.trim().rsplit_once(':')?;
            Some((Host::parse(host).ok()?, port.parse().ok()?))
        });
        Self(Reach::PublicAnd(entries.collect()))
    }

    /// For the operator's own URLs.
    pub fn unrestricted() -> Self {
        Self(Reach::Anywhere)
    }

    /// For Recado's own sandbox tools: [`SANDBOX_HOST`] and nothing else.
    pub fn sandbox() -> Self {
        Self(Reach::Sandbox)
    }

    /// Whether any host at all may be reached over plain HTTP.
    pub fn allows_private_hosts(&self) -> bool {
        !matches!(&self.0, Reach::PublicAnd(allowed) if allowed.is_empty())
    }

    /// Call the URL that is returned, not the text: another parser may read the text differently.
    pub fn check(&self, url: &str) -> Result<Url, Refusal> {
        let url = parse(url.trim())?;
        let (Some(host), Some(port)) = (url.host(), url.port_or_known_default()) else {
            return Err(Refusal::NotHttps);
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Refusal::Userinfo);
        }
        match &self.0 {
            Reach::Anywhere => {}
            Reach::Sandbox if host == Host::Domain(SANDBOX_HOST) => {}
            Reach::Sandbox => return Err(Refusal::OutsideSandbox),
            Reach::PublicAnd(allowed) if allowed.iter().any(|entry| entry.0 == host && entry.1 == port) => {}
            Reach::PublicAnd(_) => {
                check_public(&host)?;
                if url.scheme() != "https" {
                    return Err(Refusal::NotHttps);
                }
            }
        }
        Ok(url)
    }
}

/// Whether a credential meant for one URL may go to the other. Text that is not a URL matches nothing.
pub fn same_origin(one: &str, other: &str) -> bool {
    matches!((Url::parse(one), Url::parse(other)), (Ok(one), Ok(other)) if one.origin() == other.origin())
}

fn parse(text: &str) -> Result<Url, Refusal> {
    if text.len() > MAX_URL_BYTES {
        return Err(Refusal::TooLong);
    }
    if text.chars().any(char::is_control) {
        return Err(Refusal::ControlCharacter);
    }
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "https" | "http") => Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => Err(Refusal::NotHttps),
        Err(error) => Err(Refusal::Malformed(error)),
    }
}

fn check_public(host: &Host<&str>) -> Result<(), Refusal> {
    match host {
        Host::Ipv4(address) if ranges::is_public_v4(*address) => Ok(()),
        Host::Ipv6(address) if ranges::is_public_v6(*address) => Ok(()),
        Host::Ipv4(_) | Host::Ipv6(_) => Err(Refusal::PrivateAddress),
        // A name of one label is completed by the resolver's search list.
        Host::Domain(name) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((_, last)) if last.starts_with(char::is_alphabetic) && !PRIVATE_SUFFIXES.contains(&last) => Ok(()),
            _ => Err(Refusal::PrivateName),
        },
    }
}

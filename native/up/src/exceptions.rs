//! The private addresses that the operator has chosen to reach.

use anyhow::{Context, Result};
use recado_host::{BlockedNetworks, log};
use url::Url;

use crate::Variables;

/// Takes `allow_private_hosts` and the operator's base URLs off the block list. Names are resolved now, once.
pub fn apply(blocked: &mut BlockedNetworks, variables: &Variables) -> Result<()> {
    for url in urls(variables)? {
        match url.socket_addrs(|| None) {
            Ok(addresses) => addresses.iter().for_each(|address| blocked.allow(address.ip())),
            Err(error) => {
                let host = url.host_str().unwrap_or_default();
                let cause =
                    format!("{host} does not resolve ({error}); if its address is private, restart once it does");
                log::warn("host.unresolved", cause);
            }
        }
    }
    Ok(())
}

fn urls(variables: &Variables) -> Result<Vec<Url>> {
    let mut urls = Vec::new();
    let entries = variables.get("allow_private_hosts").into_iter().flat_map(|list| list.split(','));
    for entry in entries.map(str::trim).filter(|entry| !entry.is_empty()) {
        let has_port = entry.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let url = Url::parse(&format!("http://{entry}")).ok().filter(|_| has_port && !entry.contains(['/', '@']));
        urls.push(url.with_context(|| format!("allow_private_hosts: `{entry}` is not host:port"))?);
    }
    for (name, value) in variables.iter().filter(|(name, value)| name.ends_with("_base_url") && !value.is_empty()) {
        let url = Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        urls.push(url.with_context(|| format!("{name} must be an http:// or https:// URL"))?);
    }
    Ok(urls)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocked(given: &[(&str, &str)]) -> Result<BlockedNetworks> {
        let mut blocked = BlockedNetworks::from_runtime_config("outbound_networking.block_networks = ['private']")?;
        apply(&mut blocked, &given.iter().map(|&(name, value)| (name.into(), value.into())).collect())?;
        Ok(blocked)
    }

    #[test]
    fn only_the_addresses_that_the_operator_names_are_opened() {
        let blocked = blocked(&[
            ("allow_private_hosts", "10.0.0.5:80, [fd00::5]:8080,"),
            ("openai_base_url", "http://192.168.1.9:11434/v1"),
            ("public_url", "http://10.0.0.7"),
        ])
        .unwrap();
        for (address, open) in
            [("10.0.0.5", true), ("fd00::5", true), ("192.168.1.9", true), ("10.0.0.7", false), ("127.0.0.1", false)]
        {
            assert_eq!(blocked.blocks(address.parse().unwrap()), !open, "{address}");
        }
    }

    #[test]
    fn a_malformed_entry_names_its_variable() {
        for (name, value) in [
            ("allow_private_hosts", "10.0.0.5"),
            ("allow_private_hosts", "http://10.0.0.5:80"),
            ("gemini_base_url", "localhost:8080"),
        ] {
            assert!(blocked(&[(name, value)]).err().unwrap().to_string().starts_with(name), "{value}");
        }
    }
}

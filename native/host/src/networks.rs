//! `block_networks` of the runtime configuration: the addresses that no outbound request may reach.

use std::net::IpAddr;

use anyhow::{Context, Result};
use ipnet::IpNet;

use crate::RuntimeConfig;

/// What the keyword `private` stands for.
const PRIVATE: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
    192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4 \
    ::/127 64:ff9b:1::/48 100::/64 2001:db8::/32 fc00::/7 fe80::/10 fec0::/10 ff00::/8";

#[derive(Clone, Default)]
pub struct BlockedNetworks(Vec<IpNet>);

impl BlockedNetworks {
    pub fn from_runtime_config(text: &str) -> Result<Self> {
        let entries = RuntimeConfig::parse(text)?.outbound_networking.block_networks;
        entries
            .iter()
            .flat_map(|entry| if entry == "private" { PRIVATE } else { entry }.split_whitespace())
            .map(|network| network.parse().with_context(|| format!("block_networks: `{network}` is not a network")))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn to_runtime_config(&self) -> String {
        let entries: String = self.0.iter().map(|network| format!("  \"{network}\",\n")).collect();
        format!("[outbound_networking]\nblock_networks = [\n{entries}]\n")
    }

    pub fn blocks(&self, address: IpAddr) -> bool {
        spellings(address).any(|address| self.0.iter().any(|network| network.contains(&address)))
    }

    /// Spin's list has no exceptions, so a network that holds `address` gives way to the pieces around it.
    pub fn allow(&mut self, address: IpAddr) {
        for address in spellings(address) {
            while let Some(index) = self.0.iter().position(|network| network.contains(&address)) {
                let network = self.0.swap_remove(index);
                self.0.extend(network.subnets(network.prefix_len() + 1).into_iter().flatten());
            }
        }
    }
}

/// Spin also checks the IPv4 address inside an IPv6 one, and so reads `::1` as `0.0.0.1` too.
fn spellings(address: IpAddr) -> impl Iterator<Item = IpAddr> {
    let inner = match address {
        IpAddr::V4(_) => None,
        IpAddr::V6(address) => address.to_ipv4().map(IpAddr::V4),
    };
    std::iter::once(address).chain(inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shipped() -> BlockedNetworks {
        BlockedNetworks::from_runtime_config(include_str!("../../../runtime-config.toml")).unwrap()
    }

    fn assert_blocks(networks: &BlockedNetworks, addresses: &str, blocked: bool) {
        for address in addresses.split_whitespace() {
            assert_eq!(networks.blocks(address.parse().unwrap()), blocked, "{address}");
        }
    }

    #[test]
    fn the_shipped_configuration_blocks_private_addresses_only() {
        let private = "127.0.0.1 0.0.0.0 10.1.2.3 172.31.255.255 169.254.0.9 100.64.0.1 ::1 :: fd00::1 ::ffff:10.0.0.1";
        assert_blocks(&shipped(), private, true);
        assert_blocks(&shipped(), "9.255.255.255 11.0.0.0 172.32.0.0 2600::1 ::ffff:11.0.0.0", false);
    }

    #[test]
    fn an_exception_opens_one_address_and_survives_being_written_for_spin() {
        let mut networks = shipped();
        for address in ["127.0.0.1", "10.1.2.3", "10.1.2.3", "::1", "11.0.0.0"] {
            networks.allow(address.parse().unwrap());
        }
        let networks = BlockedNetworks::from_runtime_config(&networks.to_runtime_config()).unwrap();
        assert_blocks(&networks, "127.0.0.1 10.1.2.3 ::1", false);
        assert_blocks(&networks, "127.0.0.0 127.0.0.2 127.255.255.255 10.1.2.2 10.1.2.4 10.0.0.0 :: 0.0.0.0", true);
    }

    #[test]
    fn a_mistyped_entry_or_table_is_refused() {
        for text in ["[outbound_networking]\nblock_networks = ['privat']", "[outbound_network]\nblock_networks = []"] {
            assert!(BlockedNetworks::from_runtime_config(text).is_err(), "{text}");
        }
    }
}

//! Which addresses are on the public internet.

use std::net::{Ipv4Addr, Ipv6Addr};

const SPECIAL_V4: &[([u8; 4], u32)] = &[
    ([0, 0, 0, 0], 8),        // this network
    ([10, 0, 0, 0], 8),       // private
    ([100, 64, 0, 0], 10),    // carrier-grade NAT
    ([127, 0, 0, 0], 8),      // loopback
    ([168, 63, 129, 16], 32), // Azure's platform endpoint
    ([169, 254, 0, 0], 16),   // link-local, and cloud metadata
    ([172, 16, 0, 0], 12),    // private
    ([192, 0, 0, 0], 24),     // protocol assignments
    ([192, 0, 2, 0], 24),     // documentation
    ([192, 88, 99, 0], 24),   // 6to4 relays
    ([192, 168, 0, 0], 16),   // private
    ([198, 18, 0, 0], 15),    // benchmarking
    ([198, 51, 100, 0], 24),  // documentation
    ([203, 0, 113, 0], 24),   // documentation
    ([224, 0, 0, 0], 3),      // multicast, reserved and broadcast
];

pub fn is_public_v4(address: Ipv4Addr) -> bool {
    let within =
        |(network, bits): &([u8; 4], u32)| (address.to_bits() ^ u32::from_be_bytes(*network)) >> (32 - bits) == 0;
    !SPECIAL_V4.iter().any(within)
}

/// Only global unicast passes, so no form that wraps an IPv4 address (mapped, NAT64, 6to4, Teredo, ISATAP) does.
pub fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002, ..] | [0x3fff, 0..0x1000, ..] => false,
        [_, _, _, _, 0 | 0x200, 0x5efe, _, _] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

//! Sets of addresses. Both families share one space, in which IPv4 has the mapped range.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use ipnet::{IpNet, IpSubnets, Ipv4Subnets, Ipv6Subnets};

use crate::flows::Set;

pub static V4: LazyLock<Set> = LazyLock::new(|| between(Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::BROADCAST.into()));
pub static V6: LazyLock<Set> = LazyLock::new(|| !&*V4);

/// Those that are routed on the internet. The ranges for documentation count, since examples use them so.
pub static PUBLIC: LazyLock<Set> = LazyLock::new(|| {
    let parsed = |blocks: &str| of_blocks(blocks.split(' ').filter_map(|block| block.parse().ok()));
    let private =
        "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3";
    parsed("0.0.0.0/0 2000::/3") - parsed(private)
});

pub fn of_block(block: IpNet) -> Set {
    let range = between(block.network(), block.broadcast());
    if block.addr().is_ipv4() { range } else { range - &*V4 }
}

pub fn of_blocks(blocks: impl IntoIterator<Item = IpNet>) -> Set {
    blocks.into_iter().flat_map(|block| of_block(block).into_ranges()).collect()
}

pub fn of_address(address: IpAddr) -> Set {
    between(address, address)
}

/// The fewest blocks that hold the set.
pub fn blocks(set: &Set) -> impl Iterator<Item = IpNet> {
    let ranges = (set & &*V4).into_ranges().chain((set - &*V4).into_ranges());
    ranges.flat_map(|range| {
        let first = Ipv6Addr::from(*range.start());
        let last = Ipv6Addr::from(*range.end());
        match first.to_ipv4_mapped().zip(last.to_ipv4_mapped()) {
            Some((first, last)) => IpSubnets::from(Ipv4Subnets::new(first, last, 0)),
            None => Ipv6Subnets::new(first, last, 0).into(),
        }
    })
}

/// A block, or just its address if it holds only one.
pub fn shown(block: IpNet) -> String {
    if block.prefix_len() == block.max_prefix_len() { block.addr().to_string() } else { block.to_string() }
}

/// How much of the internet it holds, in the family of which it holds more.
pub fn share_of_internet(set: &Set) -> f64 {
    let size = |set: Set| set.ranges().map(|range| (range.end() - range.start()) as f64 + 1.0).sum::<f64>();
    let share = |family: &Set| size(set & family & &*PUBLIC) / size(family & &*PUBLIC);
    share(&V4).max(share(&V6))
}

fn between(first: IpAddr, last: IpAddr) -> Set {
    let number = |address: IpAddr| match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
        IpAddr::V6(address) => address.to_bits(),
    };
    Set::from_iter([number(first)..=number(last)])
}

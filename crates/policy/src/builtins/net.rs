//! Addresses and CIDR blocks.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpAddrRange, IpNet, Ipv4AddrRange, Ipv6AddrRange};

use super::{Builtin, Call, Outcome, builtin};
use crate::error::Fault;
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("net.cidr_contains", 2, contains),
    builtin("net.cidr_overlap", 2, contains),
    builtin("net.cidr_contains_matches", 2, contains_matches),
    builtin("net.cidr_expand", 1, expand),
    builtin("net.cidr_intersects", 2, intersects),
    builtin("net.cidr_is_valid", 1, |call| Ok(call.value(0).as_str().and_then(block).is_some().into())),
    builtin("net.cidr_merge", 1, merge),
];

fn block(text: &str) -> Option<IpNet> {
    let (address, length) = text.split_once('/').filter(|(_, length)| !length.starts_with('+'))?;
    Some(IpNet::new(address.parse().ok()?, length.parse().ok()?).ok()?.trunc())
}

fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().map(|address: IpAddr| address.to_canonical())
}

fn block_or_address(text: &str) -> Option<IpNet> {
    address(text).map(IpNet::from).or_else(|| block(text))
}

fn block_at(call: &Call, index: u8) -> Outcome<IpNet> {
    call.operand(index, "a CIDR block", |value| block(value.as_str()?))
}

fn contains(call: &Call) -> Outcome {
    let outer = block_at(call, 0)?;
    let inner = call.operand(1, "a CIDR block or an address", |value| block_or_address(value.as_str()?))?;
    Ok(outer.contains(&inner).into())
}

fn intersects(call: &Call) -> Outcome {
    let (first, second) = (block_at(call, 0)?, block_at(call, 1)?);
    Ok((first.contains(&second) || second.contains(&first)).into())
}

/// The keys of each pair in which the first contains the second.
fn contains_matches(call: &Call) -> Outcome {
    let is_empty = |operand: &Value| operand.as_str().is_none() && operand.values().next().is_none();
    if is_empty(call.value(0)) || is_empty(call.value(1)) {
        return Ok(Value::set([]));
    }
    let (outers, inners) = (keyed(call.value(0), block)?, keyed(call.value(1), block_or_address)?);
    let mut tally = call.budget.tally();
    let mut pairs = Vec::new();
    for (outer_key, outer) in &outers {
        call.budget.check()?;
        for (inner_key, _) in inners.iter().filter(|(_, inner)| outer.contains(inner)) {
            pairs.push(tally.count(Value::array([outer_key, inner_key]))?);
        }
    }
    Ok(Value::set(pairs))
}

/// A string is its own key. In a collection, an array stands for its first item.
fn keyed(operand: &Value, parse: fn(&str) -> Option<IpNet>) -> Outcome<Vec<(Value, IpNet)>> {
    let alone = (!operand.is_collection()).then(|| (operand.clone(), operand));
    let parsed = |(key, value): (Value, &Value)| {
        let text = value.as_array().map_or(Some(value), <[_]>::first)?.as_str()?;
        Some((key, parse(text)?))
    };
    operand.entries().chain(alone).map(parsed).collect::<Option<_>>().ok_or(Fault::Undefined)
}

fn expand(call: &Call) -> Outcome {
    let block = block_at(call, 0)?;
    let count = 2_usize.saturating_pow((block.max_prefix_len() - block.prefix_len()).into());
    call.budget.ensure_room(count.saturating_mul(size_of::<Value>()))?;
    let addresses: IpAddrRange = match block {
        IpNet::V4(block) => Ipv4AddrRange::new(block.network(), block.broadcast()).into(),
        IpNet::V6(block) => Ipv6AddrRange::new(block.network(), block.broadcast()).into(),
    };
    call.set_of(addresses.map(|address| address.to_string()))
}

fn merge(call: &Call) -> Outcome {
    let blocks = call.each(0, "CIDR blocks", |value| {
        let text = value.as_str()?;
        block(text).or_else(|| classful(text.parse().ok()?))
    })?;
    call.set_of(IpNet::aggregate(&blocks).iter().map(IpNet::to_string))
}

/// For OPA, a bare address stands for the network of its class.
fn classful(address: Ipv4Addr) -> Option<IpNet> {
    let length = match address.octets()[0] {
        ..128 => 8,
        128..192 => 16,
        _ => 24,
    };
    Some(IpNet::new(address.into(), length).ok()?.trunc())
}

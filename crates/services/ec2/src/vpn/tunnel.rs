//! The two tunnels of a VPN connection.

use ipnet::IpNet;
use mocklord_wire::model::Encode;

use crate::address;
use crate::cidr::{self, Family};
use crate::prelude::*;

const LINK_LOCAL: IpNet = cidr::v4([169, 254, 0, 0], 16);
const KEY_CHARACTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz123456789";

/// Both tunnels, in the order of their outside addresses, by which Terraform tells the first from the second.
pub fn pair(
    tx: &mut Tx,
    asked: &[api::VpnTunnelOptionsSpecification],
    has_ipv6: bool,
) -> Result<Vec<api::TunnelOption>> {
    ensure!(asked.len() <= 2, code::INVALID_PARAMETER_VALUE, [TunnelOptions], "A VPN connection has only two tunnels.");
    admit!(
        tx,
        rules::VPN_OPTIONS,
        has_ipv6 || asked.iter().all(|it| it.tunnel_inside_ipv6_cidr.is_none()),
        code::INVALID_PARAMETER_COMBINATION,
        [TunnelInsideIpv6Cidr, TunnelInsideIpVersion],
        "An ipv6 inside cidr is not allowed for VPNs using an ipv4 inside ip version"
    );
    let mut outside = [address::generate_public(tx)?.to_string(), address::generate_public(tx)?.to_string()];
    outside.sort();
    let mut tunnels = Vec::new();
    for (index, outside) in outside.into_iter().enumerate() {
        let generated = defaults(tx, outside, has_ipv6)?;
        tunnels.push(changed(tx, &generated, &asked.get(index).cloned())?);
    }
    let is_distinct = asked.len() < 2
        || asked[0].tunnel_inside_cidr.is_none()
        || asked[0].tunnel_inside_cidr != asked[1].tunnel_inside_cidr;
    admit!(
        tx,
        rules::VPN_OPTIONS,
        is_distinct,
        code::INVALID_PARAMETER_VALUE,
        [TunnelInsideCidr],
        "The two tunnels cannot have the same inside CIDR."
    );
    Ok(tunnels)
}

fn defaults(tx: &mut Tx, outside: String, has_ipv6: bool) -> Result<api::TunnelOption> {
    let inside = tx.generate("tunnel-inside", |entropy| {
        format!("169.254.{}.{}/30", 6 + entropy.below(160), 4 * entropy.below(64))
    })?;
    let ipv6 = has_ipv6
        .then(|| tx.generate("tunnel-inside-ipv6", |entropy| format!("fd00:{:x}::/126", 1 + entropy.below(0xffff))));
    let logs = api::CloudWatchLogOptions { log_enabled: Some(false), ..Default::default() };
    Ok(api::TunnelOption {
        outside_ip_address: Some(outside),
        tunnel_inside_cidr: Some(inside),
        tunnel_inside_ipv6_cidr: ipv6.transpose()?,
        pre_shared_key: Some(tx.generate("pre-shared-key", |entropy| entropy.text(KEY_CHARACTERS, 32))?),
        log_options: Some(api::VpnTunnelLogOptions { cloud_watch_log_options: Some(logs) }),
        ..Default::default()
    })
}

pub fn changed(cx: &Snapshot, tunnel: &api::TunnelOption, changes: &dyn Encode) -> Result<api::TunnelOption> {
    let tunnel = layered(&[tunnel, changes]);
    cx.admit(rules::VPN_OPTIONS, check(&tunnel))?;
    cx.admit(rules::VPN_OPTIONS, check_choices(&tunnel))?;
    Ok(tunnel)
}

fn check_choices(tunnel: &api::TunnelOption) -> Result<()> {
    const CIPHERS: &str = "AES128 AES256 AES128-GCM-16 AES256-GCM-16";
    const HASHES: &str = "SHA1 SHA2-256 SHA2-384 SHA2-512";
    macro_rules! values {
        ($list:ident) => {
            tunnel.$list.iter().filter_map(|it| it.value.as_ref().and_then(text)).collect()
        };
    }
    let choices: [(&str, Vec<String>, &str); _] = [
        ("phase1EncryptionAlgorithm", values!(phase1_encryption_algorithms), CIPHERS),
        ("phase2EncryptionAlgorithm", values!(phase2_encryption_algorithms), CIPHERS),
        ("phase1IntegrityAlgorithm", values!(phase1_integrity_algorithms), HASHES),
        ("phase2IntegrityAlgorithm", values!(phase2_integrity_algorithms), HASHES),
        ("phase1DHGroupNumber", values!(phase1_dh_group_numbers), "2 14 15 16 17 18 19 20 21 22 23 24"),
        ("phase2DHGroupNumber", values!(phase2_dh_group_numbers), "2 5 14 15 16 17 18 19 20 21 22 23 24"),
        ("ikeVersion", values!(ike_versions), "ikev1 ikev2"),
        ("dpdTimeoutAction", Vec::from_iter(tunnel.dpd_timeout_action.clone()), "clear none restart"),
        ("startupAction", Vec::from_iter(tunnel.startup_action.clone()), "add start"),
    ];
    for (name, values, valid) in choices {
        let is_valid = |value: &str| value.is_empty() || valid.split(' ').any(|it| it.eq_ignore_ascii_case(value));
        if let Some(value) = values.iter().find(|value| !is_valid(value)) {
            return Err(invalid(name, value, &format!("Valid values are: {valid}.")));
        }
    }
    Ok(())
}

fn check(tunnel: &api::TunnelOption) -> Result<()> {
    let inside = Family::V4.parse(tunnel.tunnel_inside_cidr.as_deref().unwrap_or_default(), "tunnelInsideCidr")?;
    let mut reserved = (0..=5).map(|third| [169, 254, third, 0]).chain([[169, 254, 169, 252]]);
    if inside.prefix_len() != 30 || !LINK_LOCAL.contains(&inside) || reserved.any(|start| cidr::v4(start, 30) == inside)
    {
        return Err(invalid(
            "tunnelInsideCidr",
            inside,
            "It must be a /30 in 169.254.0.0/16 that AWS does not reserve.",
        ));
    }
    let key = tunnel.pre_shared_key.as_deref().unwrap_or_default();
    let is_allowed = (8..=64).contains(&key.len())
        && !key.starts_with('0')
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    ensure!(
        is_allowed,
        code::INVALID_PARAMETER_VALUE,
        [PreSharedKey],
        "A pre-shared key has 8 to 64 letters, digits, periods and underscores, and does not start with 0."
    );
    let (phase1, phase2) =
        (tunnel.phase1_lifetime_seconds.unwrap_or(28_800), tunnel.phase2_lifetime_seconds.unwrap_or(3600));
    for (name, value, range) in [
        ("phase1LifetimeSeconds", tunnel.phase1_lifetime_seconds, 900..=28_800),
        ("phase2LifetimeSeconds", tunnel.phase2_lifetime_seconds, 900..=phase1.min(3600)),
        ("rekeyMarginTimeSeconds", tunnel.rekey_margin_time_seconds, 60..=phase2 / 2),
        ("rekeyFuzzPercentage", tunnel.rekey_fuzz_percentage, 0..=100),
        ("replayWindowSize", tunnel.replay_window_size, 64..=2048),
        ("dpdTimeoutSeconds", tunnel.dpd_timeout_seconds, 30..=i32::MAX),
    ] {
        if let Some(value) = value.filter(|value| !range.contains(value)) {
            return Err(invalid(name, value, &format!("It must be from {} to {}.", range.start(), range.end())));
        }
    }
    Ok(())
}

//! Site-to-Site VPN.

mod configuration;
pub mod connection;
pub mod customer_gateway;
pub mod gateway;
mod tunnel;

use super::prelude::*;

pub const DEFAULT_ASN: i64 = 64_512;

/// Amazon's side of a BGP session has a private ASN, or one of those that gateways had before it could be chosen.
pub fn admit_amazon_asn(cx: &Snapshot, asn: i64) -> Result<i64> {
    let is_allowed = matches!(asn, 64_512..=65_534 | 4_200_000_000..=4_294_967_294 | 7224 | 9059 | 10_124 | 17_493);
    admit!(
        cx,
        rules::ASN,
        is_allowed,
        code::INVALID_PARAMETER_VALUE,
        [AmazonSideAsn],
        "Value ({asn}) for parameter amazonSideAsn is invalid. It must be from 64512 to 65534, or from 4200000000 \
         to 4294967294."
    );
    Ok(asn)
}

fn state(is_live: bool) -> api::VpnState {
    if is_live { api::VpnState::Available } else { api::VpnState::Deleted }
}

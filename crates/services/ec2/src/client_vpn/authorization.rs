//! The authorization rules of a Client VPN endpoint.

use api::ClientVpnAuthorizationRuleStatusCode as Status;

use super::ClientVpn;
use crate::cidr;
use crate::prelude::*;

fn status(code: Status) -> Option<api::ClientVpnAuthorizationRuleStatus> {
    Some(api::ClientVpnAuthorizationRuleStatus { code: Some(code), message: None })
}

fn key(rule: &api::AuthorizationRule) -> String {
    format!("{:?} {:?}", rule.destination_cidr, rule.group_id)
}

/// The rule that a request names: for one group, or for all.
fn named(network: &str, group: &Option<String>, is_for_all: Option<bool>) -> Result<api::AuthorizationRule> {
    let is_for_all = is_for_all == Some(true);
    ensure!(
        given(group).is_some() != is_for_all,
        code::INVALID_PARAMETER_COMBINATION,
        [AccessGroupId, AuthorizeAllGroups],
        "Specify either an access group ID or all groups, and not both."
    );
    Ok(api::AuthorizationRule {
        destination_cidr: text(cidr::parse(network, "targetNetworkCidr")?),
        group_id: text(given(group).unwrap_or_default()),
        access_all: Some(is_for_all),
        ..Default::default()
    })
}

pub fn authorize_client_vpn_ingress(
    tx: &mut Tx,
    input: api::AuthorizeClientVpnIngressInput,
) -> Result<api::AuthorizeClientVpnIngressOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let rule = named(&input.target_network_cidr, &input.access_group_id, input.authorize_all_groups)?;
    ensure!(
        endpoint.authorizations.iter().all(|other| key(other) != key(&rule)),
        code::INVALID_CLIENT_VPN_DUPLICATE_AUTHORIZATION_RULE,
        [TargetNetworkCidr, AccessGroupId],
        "An authorization rule for {} already exists.",
        input.target_network_cidr
    );
    let state = tx.begin_part(&endpoint.id, &key(&rule), Status::Authorizing);
    endpoint.authorizations.push(api::AuthorizationRule {
        client_vpn_endpoint_id: endpoint.id.shown(),
        description: input.description,
        ..rule
    });
    tx.put(endpoint);
    Ok(api::AuthorizeClientVpnIngressOutput { status: status(state) })
}

pub fn describe_client_vpn_authorization_rules(
    cx: &Snapshot,
    input: api::DescribeClientVpnAuthorizationRulesInput,
) -> Result<api::DescribeClientVpnAuthorizationRulesOutput> {
    const FILTERS: Filters<api::AuthorizationRule> =
        filters! { "description" => description, "destination-cidr" => destination_cidr, "group-id" => group_id };
    let endpoint = cx.get::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let rules = endpoint.authorizations.iter().map(|rule| api::AuthorizationRule {
        status: status(cx.state_of_part(&endpoint.id, &key(rule), Status::Active)),
        ..rule.clone()
    });
    let rules = paging::sorted(rules, key);
    let (authorization_rules, next_token) =
        FILTERS.page(cx, &input.filters, &Paging::new(input.max_results, input.next_token), rules)?;
    Ok(api::DescribeClientVpnAuthorizationRulesOutput { authorization_rules, next_token })
}

pub fn revoke_client_vpn_ingress(
    tx: &mut Tx,
    input: api::RevokeClientVpnIngressInput,
) -> Result<api::RevokeClientVpnIngressOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let rule = named(&input.target_network_cidr, &input.access_group_id, input.revoke_all_groups)?;
    let revoked = endpoint.authorizations.extract_if(.., |other| key(other) == key(&rule)).count();
    ensure!(
        revoked > 0,
        code::INVALID_CLIENT_VPN_ENDPOINT_AUTHORIZATION_RULE_NOT_FOUND,
        [TargetNetworkCidr, AccessGroupId],
        "There is no such authorization rule for {}.",
        input.target_network_cidr
    );
    let state = tx.begin_removal(&endpoint.id, &key(&rule), Status::Revoking);
    tx.put(endpoint);
    Ok(api::RevokeClientVpnIngressOutput { status: status(state) })
}

//! The VPCs of a private zone.

use mocklord_core::prelude::*;
use mocklord_core::rules::EC2_REFERENCE;
use mocklord_core::scope::Scope;

use super::zone::{NAME, Zone};
use super::{api, change_info, code, paging};

/// The VPC exists, and has no other zone of this name.
pub fn admit_vpc(cx: &Snapshot, name: &str, vpc: &api::VPC) -> Result<()> {
    let id = vpc.vpc_id.as_deref().unwrap_or_default();
    let region = vpc.vpc_region.as_deref().filter(|region| Scope::is_region_name(region));
    let region = region.ok_or_else(|| error!(code::INVALID_INPUT, [VPCRegion], "The VPC {id} needs a VPCRegion"))?;
    let exists = cx.at(Scope::new(cx.scope().account, region)).has(known::VPC, id);
    admit!(
        cx,
        EC2_REFERENCE,
        exists,
        code::INVALID_VPC_ID,
        [VPCId, VPCRegion, known::VPC.missing(id)],
        "The VPC: {id} in region {region} that you provided is not authorized to make the association."
    );
    if let Some(other) = cx.all_by(&NAME, &name).find(|zone| zone.vpcs.contains(vpc)) {
        refuse!(
            code::CONFLICTING_DOMAIN_EXISTS,
            [VPCId, Name, other.id.conflict()],
            "The VPC {id} in region {region} has already been associated with the hosted zone {} with the same domain name.",
            other.id
        );
    }
    Ok(())
}

fn private_zone(cx: &Snapshot, id: &str) -> Result<Zone> {
    let zone = Zone::requested(cx, id)?;
    ensure!(
        zone.is_private(),
        code::PUBLIC_ZONE_VPC_ASSOCIATION,
        [HostedZoneId],
        "Attempting to associate public zone: {} with a VPC",
        zone.id
    );
    Ok(zone)
}

pub fn associate_vpc_with_hosted_zone(
    tx: &mut Tx,
    input: api::AssociateVPCWithHostedZoneInput,
) -> Result<api::AssociateVPCWithHostedZoneOutput> {
    let mut zone = private_zone(tx, &input.hosted_zone_id)?;
    admit_vpc(tx, &zone.name, &input.vpc)?;
    zone.vpcs.push(input.vpc);
    tx.put(zone);
    Ok(api::AssociateVPCWithHostedZoneOutput { change_info: change_info(tx, input.comment) })
}

pub fn disassociate_vpc_from_hosted_zone(
    tx: &mut Tx,
    input: api::DisassociateVPCFromHostedZoneInput,
) -> Result<api::DisassociateVPCFromHostedZoneOutput> {
    let mut zone = Zone::requested(tx, &input.hosted_zone_id)?;
    let id = input.vpc.vpc_id.as_deref().unwrap_or_default();
    ensure!(
        zone.vpcs.contains(&input.vpc),
        code::VPC_ASSOCIATION_NOT_FOUND,
        [VPCId],
        "The VPC {id} is not associated with the hosted zone {}.",
        zone.id
    );
    zone.vpcs.retain(|vpc| *vpc != input.vpc);
    ensure!(
        zone.is_private(),
        code::LAST_VPC_ASSOCIATION,
        [VPCId],
        "Cannot remove last VPC association for the private zone {}",
        zone.id
    );
    tx.put(zone);
    Ok(api::DisassociateVPCFromHostedZoneOutput { change_info: change_info(tx, input.comment) })
}

pub fn list_hosted_zones_by_vpc(
    cx: &Snapshot,
    input: api::ListHostedZonesByVPCInput,
) -> Result<api::ListHostedZonesByVPCOutput> {
    let vpc = api::VPC { vpc_id: Some(input.vpc_id), vpc_region: Some(input.vpc_region) };
    let paging = paging(input.max_items.as_deref(), input.next_token)?;
    let (zones, next_token) = paging.by_id(paging.records::<Zone>(cx).filter(|zone| zone.vpcs.contains(&vpc)))?;
    let owner = api::HostedZoneOwner { owning_account: cx.owner(), owning_service: None };
    let summary = |zone: &Arc<Zone>| api::HostedZoneSummary {
        hosted_zone_id: zone.id.shown(),
        name: Some(zone.name.clone()),
        owner: Some(owner.clone()),
    };
    Ok(api::ListHostedZonesByVPCOutput {
        hosted_zone_summaries: zones.iter().map(summary).collect(),
        max_items: input.max_items.or(Some("100".into())),
        next_token,
    })
}

pub fn create_vpc_association_authorization(
    tx: &mut Tx,
    input: api::CreateVPCAssociationAuthorizationInput,
) -> Result<api::CreateVPCAssociationAuthorizationOutput> {
    let mut zone = private_zone(tx, &input.hosted_zone_id)?;
    zone.authorized.retain(|vpc| *vpc != input.vpc);
    zone.authorized.push(input.vpc.clone());
    Ok(api::CreateVPCAssociationAuthorizationOutput { hosted_zone_id: tx.put(zone).id.shown(), vpc: Some(input.vpc) })
}

pub fn list_vpc_association_authorizations(
    cx: &Snapshot,
    input: api::ListVPCAssociationAuthorizationsInput,
) -> Result<api::ListVPCAssociationAuthorizationsOutput> {
    let zone = Zone::requested(cx, &input.hosted_zone_id)?;
    let vpcs = mocklord_core::paging::sorted(zone.authorized, |vpc| vpc.vpc_id.clone().unwrap_or_default());
    let (vp_cs, next_token) = paging(input.max_results.as_deref(), input.next_token)?.by_key(vpcs)?;
    Ok(api::ListVPCAssociationAuthorizationsOutput { hosted_zone_id: zone.id.shown(), next_token, vp_cs })
}

pub fn delete_vpc_association_authorization(
    tx: &mut Tx,
    input: api::DeleteVPCAssociationAuthorizationInput,
) -> Result<api::DeleteVPCAssociationAuthorizationOutput> {
    let mut zone = Zone::requested(tx, &input.hosted_zone_id)?;
    ensure!(
        zone.authorized.contains(&input.vpc),
        code::VPC_ASSOCIATION_AUTHORIZATION_NOT_FOUND,
        [VPCId],
        "The VPC is not authorized to be associated with the hosted zone {}.",
        zone.id
    );
    zone.authorized.retain(|vpc| *vpc != input.vpc);
    tx.put(zone);
    Ok(api::DeleteVPCAssociationAuthorizationOutput::default())
}

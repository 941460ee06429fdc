//! Resource discoveries and their associations with IPAMs. They discover nothing.

use api::{IpamResourceDiscoveryAssociationState as AssociationState, IpamResourceDiscoveryState as State};

use super::{Ipam, change_regions};
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct Discovery {
    id: Id<Self>,
    /// The IPAM that it came with.
    default_of: Option<Id<Ipam>>,
    shown: api::IpamResourceDiscovery,
}

impl Resource for Discovery {
    const KIND: &Kind = &Kind::new(
        "ec2:ipam-resource-discovery",
        code::INVALID_IPAM_RESOURCE_DISCOVERY_ID_NOT_FOUND,
        "The ipam-resource-discovery ID '{}' does not exist",
    )
    .arn("ec2::{account}:ipam-resource-discovery/{id}")
    .terraform(&["aws_vpc_ipam_resource_discovery"])
    .holds_no_data()
    .takes_seconds(10)
    .prefix("ipam-res-disco");

    kept_as_shown!(IpamResourceDiscovery, state);

    fn links(&self, links: &mut Links) {
        self.default_of.iter().for_each(|ipam| links.part_of(ipam));
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.default_of.is_some())
    }
}

impl Filterable for Discovery {
    const FILTERS: Filters<api::IpamResourceDiscovery> = filters! {
        tags: tags;
        "ipam-resource-discovery-id" => ipam_resource_discovery_id, "is-default" => is_default, "owner-id" => owner_id, "state" => state,
    };
}

impl Discovery {
    pub(super) fn create(
        tx: &mut Tx,
        default_of: Option<&Id<Ipam>>,
        operating_regions: Vec<api::IpamOperatingRegion>,
        description: Option<String>,
    ) -> Result<Arc<Self>> {
        let id = tx.new_id()?;
        let shown = api::IpamResourceDiscovery {
            ipam_resource_discovery_id: id.shown(),
            ipam_resource_discovery_arn: tx.arn(&id),
            ipam_resource_discovery_region: text(tx.region()),
            is_default: Some(default_of.is_some()),
            owner_id: tx.owner(),
            state: Some(State::CreateComplete),
            operating_regions,
            description,
            ..Default::default()
        };
        Ok(tx.put(Self { id, default_of: default_of.cloned(), shown }))
    }
}

pub fn create_ipam_resource_discovery(
    tx: &mut Tx,
    input: api::CreateIpamResourceDiscoveryInput,
) -> Result<api::CreateIpamResourceDiscoveryOutput> {
    let tags = tags::requested::<Discovery>(tx, &input.tag_specifications)?;
    let mut regions = Vec::new();
    change_regions(tx, &mut regions, input.operating_regions, Vec::new())?;
    let discovery = Discovery::create(tx, None, regions, input.description)?;
    tx.set_tags(&discovery.id, tags);
    Ok(api::CreateIpamResourceDiscoveryOutput { ipam_resource_discovery: Some(discovery.describe(tx)) })
}

describe_action!(
    describe_ipam_resource_discoveries: Discovery,
    DescribeIpamResourceDiscoveriesInput.ipam_resource_discovery_ids
        => DescribeIpamResourceDiscoveriesOutput.ipam_resource_discoveries
);

pub fn modify_ipam_resource_discovery(
    tx: &mut Tx,
    input: api::ModifyIpamResourceDiscoveryInput,
) -> Result<api::ModifyIpamResourceDiscoveryOutput> {
    let mut discovery = tx.edit::<Discovery>(&input.ipam_resource_discovery_id)?;
    let shown = &mut discovery.shown;
    change_regions(tx, &mut shown.operating_regions, input.add_operating_regions, input.remove_operating_regions)?;
    set_some(&mut shown.description, input.description);
    shown.state = Some(State::ModifyComplete);
    Ok(api::ModifyIpamResourceDiscoveryOutput { ipam_resource_discovery: Some(tx.put(discovery).describe(tx)) })
}

pub fn delete_ipam_resource_discovery(
    tx: &mut Tx,
    input: api::DeleteIpamResourceDiscoveryInput,
) -> Result<api::DeleteIpamResourceDiscoveryOutput> {
    let discovery = tx.delete::<Discovery>(&input.ipam_resource_discovery_id)?;
    ensure!(
        discovery.default_of.is_none(),
        code::INVALID_PARAMETER_VALUE,
        [IpamResourceDiscoveryId],
        "The default resource discovery {} cannot be deleted.",
        discovery.id
    );
    let shown = tx.shown_as(&*discovery, State::DeleteInProgress);
    Ok(api::DeleteIpamResourceDiscoveryOutput { ipam_resource_discovery: Some(shown) })
}

#[derive(Debug, Clone)]
pub struct Association {
    id: Id<Self>,
    ipam: Id<Ipam>,
    discovery: Id<Discovery>,
    shown: api::IpamResourceDiscoveryAssociation,
}

impl Resource for Association {
    const KIND: &Kind = &Kind::new(
        "ec2:ipam-resource-discovery-association",
        code::INVALID_IPAM_RESOURCE_DISCOVERY_ASSOCIATION_ID_NOT_FOUND,
        "The ipam-resource-discovery-association ID '{}' does not exist",
    )
    .arn("ec2::{account}:ipam-resource-discovery-association/{id}")
    .terraform(&["aws_vpc_ipam_resource_discovery_association"])
    .holds_no_data()
    .takes_seconds(10)
    .prefix("ipam-res-disco-assoc");

    kept_as_shown!(IpamResourceDiscoveryAssociation, state);

    fn links(&self, links: &mut Links) {
        links.part_of(&self.ipam);
        links.holds(&self.discovery);
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.shown.is_default == Some(true))
    }
}

impl Filterable for Association {
    const FILTERS: Filters<api::IpamResourceDiscoveryAssociation> = filters! {
        tags: tags;
        "ipam-id" => ipam_id, "ipam-resource-discovery-id" => ipam_resource_discovery_id, "is-default" => is_default, "state" => state,
    };
}

impl Association {
    pub(super) fn create(tx: &mut Tx, ipam: &Id<Ipam>, discovery: &Discovery) -> Result<Arc<Self>> {
        let id = tx.new_id()?;
        let shown = api::IpamResourceDiscoveryAssociation {
            ipam_resource_discovery_association_id: id.shown(),
            ipam_resource_discovery_association_arn: tx.arn(&id),
            ipam_resource_discovery_id: discovery.id.shown(),
            ipam_id: ipam.shown(),
            ipam_arn: tx.arn(ipam),
            ipam_region: text(tx.region()),
            is_default: Some(discovery.default_of.as_ref() == Some(ipam)),
            owner_id: tx.owner(),
            resource_discovery_status: Some(api::IpamAssociatedResourceDiscoveryStatus::Active),
            state: Some(AssociationState::AssociateComplete),
            tags: Vec::new(),
        };
        Ok(tx.put(Self { id, ipam: ipam.clone(), discovery: discovery.id.clone(), shown }))
    }
}

pub fn associate_ipam_resource_discovery(
    tx: &mut Tx,
    input: api::AssociateIpamResourceDiscoveryInput,
) -> Result<api::AssociateIpamResourceDiscoveryOutput> {
    let ipam = tx.get::<Ipam>(&input.ipam_id)?;
    let discovery = tx.get::<Discovery>(&input.ipam_resource_discovery_id)?;
    let tags = tags::requested::<Association>(tx, &input.tag_specifications)?;
    let association = Association::create(tx, &ipam.id, &discovery)?;
    tx.set_tags(&association.id, tags);
    Ok(api::AssociateIpamResourceDiscoveryOutput {
        ipam_resource_discovery_association: Some(association.describe(tx)),
    })
}

describe_action!(
    describe_ipam_resource_discovery_associations: Association,
    DescribeIpamResourceDiscoveryAssociationsInput.ipam_resource_discovery_association_ids
        => DescribeIpamResourceDiscoveryAssociationsOutput.ipam_resource_discovery_associations
);

pub fn disassociate_ipam_resource_discovery(
    tx: &mut Tx,
    input: api::DisassociateIpamResourceDiscoveryInput,
) -> Result<api::DisassociateIpamResourceDiscoveryOutput> {
    let association = tx.delete::<Association>(&input.ipam_resource_discovery_association_id)?;
    let shown = tx.shown_as(&*association, AssociationState::DisassociateInProgress);
    Ok(api::DisassociateIpamResourceDiscoveryOutput { ipam_resource_discovery_association: Some(shown) })
}

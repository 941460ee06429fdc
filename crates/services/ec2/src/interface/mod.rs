//! Network interfaces: a user's own, those of instances, and those that a service keeps in a subnet.

pub mod addresses;
pub mod attachment;
pub mod description;

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use mocklord_core::ids::Names;
use mocklord_core::scope::Scope;

use self::addresses::{AddressRequest, AddressUnit};
use self::attachment::Attachment;
use super::address::Address;
use super::cidr::{self, Family};
use super::prelude::*;
use super::security_group::SecurityGroup;
use super::subnet::Subnet;
use super::vpc::{self, Vpc};
use super::zone::Zone;

/// The VPC of an interface that has a public address of its own.
pub const PUBLIC_IN_VPC: Alias<Interface> = Alias::new("public-interface");
const IN_ZONE: Alias<Interface> = Alias::new("network-interface-zone");

#[derive(Debug, Clone)]
pub struct Interface {
    pub id: Id<Self>,
    pub subnet: Id<Subnet>,
    /// The owner of the subnet, if that is another account.
    lender: Option<Scope>,
    pub vpc: Id<Vpc>,
    pub zone: Zone,
    pub description: String,
    pub kind: api::NetworkInterfaceType,
    mac: String,
    pub groups: Vec<Id<SecurityGroup>>,
    /// Its prefixes, and its addresses as blocks of one. The first address of each family is the primary one.
    held: Vec<IpNet>,
    pub has_primary_ipv6: bool,
    /// The public address that it has while its instance runs, which is not an Elastic IP.
    pub public_address: Option<Ipv4Addr>,
    pub wants_public_address: bool,
    pub attachment: Option<Attachment>,
    pub checks_source: bool,
    pub tracking: Option<api::ConnectionTrackingConfiguration>,
    /// The service that made it, and that alone can delete it.
    pub requester: Option<&'static str>,
}

impl Resource for Interface {
    const KIND: &Kind = &Kind::new(
        "ec2:network-interface",
        code::INVALID_NETWORK_INTERFACE_ID_NOT_FOUND,
        "The networkInterface ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:network-interface/{id}")
    .terraform(&["aws_network_interface", "aws_network_interface_attachment", "aws_network_interface_sg_attachment"])
    .holds_no_data()
    .prefix("eni")
    .malformed(code::INVALID_NETWORK_INTERFACE_ID_MALFORMED);

    id_and_description!(api::NetworkInterface);

    fn describe(&self, cx: &Snapshot) -> api::NetworkInterface {
        description::of(cx, self)
    }

    fn links(&self, links: &mut Links) {
        match &self.lender {
            Some(lender) => links.to_other(lender, &self.subnet, Relation::Holds),
            None => links.holds(&self.subnet),
        }
        links.alias(&IN_ZONE, &self.zone.name);
        self.groups.iter().for_each(|group| links.holds(group));
        addresses::link(self, links);
        self.public_address.iter().for_each(|_| links.alias(&PUBLIC_IN_VPC, &self.vpc));
        self.attachment.iter().for_each(|attachment| attachment.link(links));
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.requester.is_some() || self.attachment.as_ref().is_some_and(|it| it.goes_with_instance))
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        if self.public_address.is_some() {
            network.add_public_address(&self.id, view::PublicAddress { private: None, public: self.public_address });
        }
        let interface = view::Interface {
            component: view::Component::new(cx, &self.id),
            subnet: (&self.subnet).into(),
            addresses: self.held.clone(),
            groups: self.groups.iter().map(Into::into).collect(),
            is_managed: self.requester.is_some(),
        };
        network.interfaces.insert((&self.id).into(), interface);
    }
}

impl Interface {
    /// An interface with the addresses asked for and no groups, which is not stored until it is [saved](Self::save).
    pub fn new(tx: &mut Tx, subnet: &Subnet, request: &AddressRequest) -> Result<Self> {
        let total = tx.count_by(&IN_ZONE, &subnet.zone.name) + 1;
        tx.admit_quota(
            quota::INTERFACES,
            total,
            code::NETWORK_INTERFACE_LIMIT_EXCEEDED,
            "The maximum number of network interfaces has been reached.",
        )?;
        let mut interface = Self {
            id: tx.new_id()?,
            subnet: subnet.id.clone(),
            lender: Subnet::lender(tx, subnet.id.as_str()),
            vpc: subnet.vpc.clone(),
            zone: subnet.zone.clone(),
            description: String::new(),
            kind: api::NetworkInterfaceType::Interface,
            mac: tx.generate("mac-address", |entropy| {
                entropy.bytes::<5>().iter().fold("02".to_owned(), |mac, byte| format!("{mac}:{byte:02x}"))
            })?,
            groups: Vec::new(),
            held: Vec::new(),
            has_primary_ipv6: false,
            public_address: None,
            wants_public_address: false,
            attachment: None,
            checks_source: true,
            tracking: None,
            requester: None,
        };
        request.fulfil(tx, subnet, &mut interface)?;
        Ok(interface)
    }

    /// An interface that a service keeps for one of its resources.
    pub fn managed(
        tx: &mut Tx,
        subnet: &Subnet,
        request: &AddressRequest,
        requester: &'static str,
        description: String,
    ) -> Result<Self> {
        Ok(Self { requester: Some(requester), description, ..Self::new(tx, subnet, request)? })
    }

    /// Stores it, keeps its subnet's count of used addresses, and frees the Elastic IPs of addresses that it lost.
    pub fn save(self, tx: &mut Tx) -> Result<Arc<Self>> {
        let before = tx.find::<Self>(&self.id).map_or(0, |old| old.ipv4_count());
        let after = self.ipv4_count();
        if before != after {
            let count = |tx: &mut Tx| {
                tx.update::<Subnet>(&self.subnet, |subnet| {
                    subnet.used_addresses = (subnet.used_addresses + after).saturating_sub(before);
                })
            };
            match self.lender.clone() {
                Some(lender) => tx.within(lender, count)?,
                None => count(tx)?,
            };
        }
        Address::unmap(tx, &self.id, |private| !self.held.contains(&private.into()));
        Ok(tx.put(self))
    }

    /// Deletes it, and gives back its addresses.
    pub fn remove(tx: &mut Tx, id: &Id<Self>) -> Result<()> {
        Self { held: Vec::new(), ..tx.edit(id)? }.save(tx)?;
        tx.delete::<Self>(id)?;
        Ok(())
    }

    /// Gives it these groups, or with none its VPC's default group.
    pub fn set_groups(&mut self, cx: &Snapshot, ids: &[impl Names<SecurityGroup>]) -> Result<()> {
        self.groups.clear();
        for id in ids {
            let group = cx.get::<SecurityGroup>(id)?;
            let subnet = format_args!("subnet {}", self.subnet);
            vpc::admit_same(
                cx,
                code::INVALID_PARAMETER,
                (format_args!("Security group {}", group.id), &group.vpc),
                (subnet, &self.vpc),
            )?;
            if !self.groups.contains(&group.id) {
                self.groups.push(group.id.clone());
            }
        }
        if self.groups.is_empty() {
            ensure!(
                self.lender.is_none(),
                code::INVALID_GROUP_NOT_FOUND,
                [Groups, SecurityGroupIds, SubnetId],
                "The default security group of the shared VPC {} belongs to its owner. Specify a security group.",
                self.vpc
            );
            self.groups.push(SecurityGroup::default_of(cx, &self.vpc)?.id.clone());
        }
        let message = "The maximum number of security groups per interface has been reached.";
        cx.admit_quota(
            quota::GROUPS_PER_INTERFACE,
            self.groups.len(),
            code::SECURITY_GROUPS_PER_INTERFACE_LIMIT_EXCEEDED,
            message,
        )
    }

    /// Like [`set_groups`](Self::set_groups), but only a launch has a code of its own for a group of another VPC.
    pub fn regroup(&mut self, cx: &Snapshot, ids: &[String]) -> Result<()> {
        self.set_groups(cx, ids).map_err(|error| match error.code() {
            code::INVALID_PARAMETER => rules::SAME_NETWORK.refusal(error!(
                code::INVALID_GROUP_NOT_FOUND,
                [Groups, NetworkInterfaceId, InstanceId, VpcId],
                "You have specified two resources that belong to different networks. {}",
                error.message()
            )),
            _ => error,
        })
    }

    pub fn set_tracking(
        &mut self,
        cx: &Snapshot,
        request: Option<api::ConnectionTrackingSpecificationRequest>,
    ) -> Result<()> {
        if let Some(request) = &request {
            admit_range(cx, "tcpEstablishedTimeout", request.tcp_established_timeout, 60..=432_000)?;
            admit_range(cx, "udpStreamTimeout", request.udp_stream_timeout, 60..=180)?;
            admit_range(cx, "udpTimeout", request.udp_timeout, 30..=60)?;
        }
        let tracking = request.map(|request| api::ConnectionTrackingConfiguration {
            tcp_established_timeout: request.tcp_established_timeout,
            udp_stream_timeout: request.udp_stream_timeout,
            udp_timeout: request.udp_timeout,
        });
        self.tracking = tracking.or(self.tracking.take());
        Ok(())
    }

    pub fn held(&self, unit: AddressUnit) -> impl Iterator<Item = IpNet> {
        self.held.iter().copied().filter(move |&block| unit.has(block))
    }

    pub fn primary_address(&self) -> Option<IpAddr> {
        self.held(AddressUnit::IPV4_ADDRESS).next().map(|block| block.addr())
    }

    pub fn has_addresses_of(&self, family: Family) -> bool {
        self.held.iter().any(|&block| family.has(block))
    }

    /// An interface that the caller may change.
    pub fn edit_own(tx: &Tx, id: &str) -> Result<Self> {
        let interface = tx.edit::<Self>(id)?;
        ensure!(
            interface.requester.is_none(),
            code::AUTH_FAILURE,
            [NetworkInterfaceId],
            "You do not have permission to access the specified resource {id}."
        );
        Ok(interface)
    }

    fn ipv4_count(&self) -> u64 {
        self.held.iter().copied().map(cidr::ipv4_size).sum()
    }
}

pub fn create_network_interface(
    tx: &mut Tx,
    input: api::CreateNetworkInterfaceInput,
) -> Result<api::CreateNetworkInterfaceOutput> {
    let subnet = Subnet::usable(tx, &input.subnet_id)?;
    let tags = tags::requested::<Interface>(tx, &input.tag_specifications)?;
    let request = AddressRequest::parse(&api::InstanceNetworkInterfaceSpecification {
        private_ip_address: input.private_ip_address,
        private_ip_addresses: input.private_ip_addresses,
        secondary_private_ip_address_count: input.secondary_private_ip_address_count,
        ipv4_prefixes: input.ipv4_prefixes,
        ipv4_prefix_count: input.ipv4_prefix_count,
        ipv6_addresses: input.ipv6_addresses,
        ipv6_address_count: input.ipv6_address_count,
        ipv6_prefixes: input.ipv6_prefixes,
        ipv6_prefix_count: input.ipv6_prefix_count,
        ..Default::default()
    })?;
    let mut interface = Interface::new(tx, &subnet, &request)?;
    interface.regroup(tx, &input.groups)?;
    interface.set_tracking(tx, input.connection_tracking_specification)?;
    set(&mut interface.description, input.description);
    set(&mut interface.has_primary_ipv6, input.enable_primary_ipv6);
    set(&mut interface.kind, input.interface_type.map(|kind| kind.as_str().into()));
    let interface = interface.save(tx)?;
    tx.set_tags(&interface.id, tags);
    Ok(api::CreateNetworkInterfaceOutput {
        network_interface: Some(interface.describe(tx)),
        client_token: input.client_token,
    })
}

pub fn describe_network_interfaces(
    cx: &Snapshot,
    input: api::DescribeNetworkInterfacesInput,
) -> Result<api::DescribeNetworkInterfacesOutput> {
    let ids = &input.network_interface_ids;
    let paging = paging_without_ids(cx, "networkInterfaceIdSet", ids, input.max_results, input.next_token)?;
    let (network_interfaces, next_token) = describe::<Interface>(cx, ids, &input.filters, paging)?;
    Ok(api::DescribeNetworkInterfacesOutput { network_interfaces, next_token })
}

pub fn delete_network_interface(tx: &mut Tx, input: api::DeleteNetworkInterfaceInput) -> Result<()> {
    let interface = tx.get::<Interface>(&input.network_interface_id)?;
    let is_free = interface.requester.is_none() && interface.attachment.is_none();
    ensure!(
        is_free,
        code::INVALID_PARAMETER_VALUE,
        [NetworkInterfaceId],
        "Network interface '{}' is currently in use.",
        interface.id
    );
    Interface::remove(tx, &interface.id)
}

pub fn describe_network_interface_attribute(
    cx: &Snapshot,
    input: api::DescribeNetworkInterfaceAttributeInput,
) -> Result<api::DescribeNetworkInterfaceAttributeOutput> {
    use api::NetworkInterfaceAttribute as Name;
    let interface = cx.get::<Interface>(&input.network_interface_id)?;
    let shown = interface.describe(cx);
    let mut output = api::DescribeNetworkInterfaceAttributeOutput {
        network_interface_id: shown.network_interface_id,
        ..Default::default()
    };
    match required(input.attribute, "attribute")? {
        Name::AssociatePublicIpAddress => output.associate_public_ip_address = Some(interface.wants_public_address),
        Name::Attachment => output.attachment = shown.attachment,
        Name::Description => output.description = Some(api::AttributeValue { value: shown.description }),
        Name::GroupSet => output.groups = shown.groups,
        Name::SourceDestCheck => output.source_dest_check = Some(interface.checks_source.into()),
        Name::Unlisted(name) => return Err(invalid("attribute", name, "Unknown attribute.")),
    }
    Ok(output)
}

pub fn modify_network_interface_attribute(tx: &mut Tx, input: api::ModifyNetworkInterfaceAttributeInput) -> Result<()> {
    let mut interface = Interface::edit_own(tx, &input.network_interface_id)?;
    admit_one_attribute(
        tx,
        &[
            ("attachment", input.attachment.is_some()),
            ("description", input.description.is_some()),
            ("securityGroups", !input.groups.is_empty()),
            ("sourceDestCheck", input.source_dest_check.is_some()),
        ],
    )?;
    if !input.groups.is_empty() {
        interface.regroup(tx, &input.groups)?;
    }
    if let Some(change) = input.attachment {
        let id = change.attachment_id.unwrap_or_default();
        let attachment =
            interface.attachment.as_mut().filter(|it| it.id == id).ok_or_else(|| attachment::not_found(&id))?;
        set(&mut attachment.goes_with_instance, change.delete_on_termination);
    }
    interface.set_tracking(tx, input.connection_tracking_specification)?;
    set(&mut interface.description, input.description.map(|it| it.value.unwrap_or_default()));
    set(&mut interface.checks_source, flag(&input.source_dest_check));
    set(&mut interface.has_primary_ipv6, input.enable_primary_ipv6);
    set(&mut interface.wants_public_address, input.associate_public_ip_address);
    interface.save(tx)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_interface_in_use_cannot_be_deleted() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({})));
        let id = &network.shown(&instance)["NetworkInterfaces"][0]["NetworkInterfaceId"];
        let message = aws.refused("DeleteNetworkInterface", json!({"NetworkInterfaceId": id}), "InvalidParameterValue");
        assert_eq!(message, format!("Network interface '{}' is currently in use.", id.as_str().unwrap()));
    }
}

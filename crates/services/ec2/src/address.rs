//! Elastic IP addresses, and how any public address is generated.

use std::net::{IpAddr, Ipv4Addr};

use super::instance::Instance;
use super::interface::Interface;
use super::interface::addresses::AddressUnit;
use super::internet_gateway::InternetGateway;
use super::prelude::*;
use super::vpc::Vpc;

const PUBLIC: Alias<Address> = Alias::new("public-address");
const ASSOCIATION: Alias<Address> = Alias::new("address-association");

#[derive(Debug, Clone)]
pub struct Address {
    pub id: Id<Self>,
    pub public: Ipv4Addr,
    pub association: Option<Association>,
    ptr_record: Option<String>,
    /// Absent where it is the region.
    border_group: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Association {
    pub id: String,
    interface: Id<Interface>,
    vpc: Id<Vpc>,
    pub private: IpAddr,
}

impl Resource for Address {
    const KIND: &Kind =
        &Kind::new("ec2:elastic-ip", code::INVALID_ALLOCATION_ID_NOT_FOUND, "The allocation ID '{}' does not exist")
            .arn("ec2:{region}:{account}:elastic-ip/{id}")
            .terraform(&["aws_eip", "aws_eip_association"])
            .holds_no_data()
            .assumed(&crate::assume::ADDRESS)
            .prefix("eipalloc");

    id_and_description!(api::Address);

    fn describe(&self, cx: &Snapshot) -> api::Address {
        let association = self.association.as_ref();
        let interface = self.interface(cx);
        api::Address {
            allocation_id: self.id.shown(),
            public_ip: text(self.public),
            domain: Some(api::DomainType::Vpc),
            public_ipv4_pool: text("amazon"),
            network_border_group: self.border_group.clone().or(text(cx.region())),
            association_id: association.and_then(|it| text(&it.id)),
            private_ip_address: association.and_then(|it| text(it.private)),
            network_interface_id: association.and_then(|it| it.interface.shown()),
            network_interface_owner_id: association.and(cx.owner()),
            instance_id: interface.and_then(|interface| interface.attachment.as_ref()?.instance.shown()),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("PtrRecord", &self.ptr_record);
    }

    fn links(&self, links: &mut Links) {
        links.alias(&PUBLIC, self.public);
        if let Some(association) = &self.association {
            links.alias(&ASSOCIATION, &association.id);
            links.mentions(&association.interface);
            links.mentions(&association.vpc);
        }
    }

    fn add_to_network(&self, _: &Snapshot, network: &mut view::Network) {
        if let Some(Association { interface, private, .. }) = &self.association {
            let address = view::PublicAddress { private: Some(*private), public: Some(self.public) };
            network.add_public_address(interface, address);
        }
    }
}

impl Filterable for Address {
    const FILTERS: Filters<api::Address> = filters! {
        tags: tags;
        "allocation-id" => allocation_id,
        "association-id" => association_id,
        "domain" => domain,
        "instance-id" => instance_id,
        "network-border-group" => network_border_group,
        "network-interface-id" => network_interface_id,
        "network-interface-owner-id" => network_interface_owner_id,
        "private-ip-address" => private_ip_address,
        "public-ip" => public_ip,
    };
}

impl Address {
    /// The Elastic IP that one of an interface's private addresses is mapped to.
    pub fn mapping(cx: &Snapshot, interface: &Id<Interface>, private: IpAddr) -> Option<Arc<Self>> {
        cx.linked::<Self, _>(interface)
            .find(|address| address.association.as_ref().is_some_and(|it| it.private == private))
    }

    /// Maps it to a private address, in place of whatever public address that had.
    pub fn associate(mut self, tx: &mut Tx, interface: &Interface, private: IpAddr) -> Result<Arc<Self>> {
        Self::unmap(tx, &interface.id, |mapped| mapped == private);
        if interface.public_address.is_some() && interface.primary_address() == Some(private) {
            tx.update::<Interface>(&interface.id, |interface| interface.public_address = None)?;
        }
        let id = tx.new_alias_id(&ASSOCIATION, "eipassoc")?;
        self.association =
            Some(Association { id, interface: interface.id.clone(), vpc: interface.vpc.clone(), private });
        Ok(tx.put(self))
    }

    /// Frees the Elastic IPs of some of an interface's private addresses.
    pub fn unmap(tx: &mut Tx, interface: &Id<Interface>, is_chosen: impl Fn(IpAddr) -> bool) {
        for address in tx.linked::<Self, _>(interface).collect::<Vec<_>>() {
            if address.association.as_ref().is_some_and(|it| is_chosen(it.private)) {
                tx.put(Self { association: None, ..Arc::unwrap_or_clone(address) });
            }
        }
    }

    fn interface(&self, cx: &Snapshot) -> Option<Arc<Interface>> {
        cx.find(&self.association.as_ref()?.interface)
    }

    fn at(cx: &Snapshot, public: &str) -> Result<Arc<Self>> {
        cx.find_by(&PUBLIC, public).ok_or_else(|| {
            error!(
                code::INVALID_ADDRESS_NOT_FOUND,
                [PublicIp, Self::KIND.missing(public)],
                "Address '{public}' not found."
            )
        })
    }

    /// The address that a request names, unless a service such as a NAT gateway is using it.
    fn requested(cx: &Snapshot, id: &Option<String>, public: &Option<String>) -> Result<Self> {
        match (given(id), given(public)) {
            (Some(id), None) => cx.get(id),
            (None, Some(public)) => Self::at(cx, public),
            (None, None) => refuse!(
                code::MISSING_PARAMETER,
                [PublicIp, AllocationId],
                "Either public IP or allocation id must be specified"
            ),
            _ => refuse!(
                code::INVALID_PARAMETER_COMBINATION,
                [PublicIp, AllocationId],
                "You may specify public IP or allocation id, but not both in the same call"
            ),
        }
        .map(Arc::unwrap_or_clone)
    }

    fn ensure_not_managed(&self, cx: &Snapshot) -> Result<()> {
        let is_managed = self.interface(cx).is_some_and(|interface| interface.requester.is_some());
        ensure!(
            !is_managed,
            code::AUTH_FAILURE,
            [AllocationId, PublicIp],
            "You do not have permission to access the specified resource {}.",
            self.id
        );
        Ok(())
    }

    fn attribute(&self) -> api::AddressAttribute {
        api::AddressAttribute {
            allocation_id: self.id.shown(),
            public_ip: text(self.public),
            ptr_record: self.ptr_record.clone(),
            ptr_record_update: None,
        }
    }
}

/// An address in 54.144.0.0/12, which is one of EC2's ranges.
pub fn generate_public(tx: &mut Tx) -> Result<Ipv4Addr> {
    let start = Ipv4Addr::new(54, 144, 0, 0).to_bits();
    tx.generate_unused(
        PUBLIC.name(),
        |entropy| Ipv4Addr::from_bits(start + entropy.below(1 << 20) as u32),
        |cx, public| cx.find_by(&PUBLIC, public).is_none(),
    )
}

pub fn allocate_address(tx: &mut Tx, input: api::AllocateAddressInput) -> Result<api::AllocateAddressOutput> {
    if let Some(pool) = given(&input.public_ipv4_pool).filter(|pool| *pool != "amazon") {
        refuse!(code::INVALID_PUBLIC_IPV4_POOL_ID_NOT_FOUND, [PublicIpv4Pool], "The pool ID '{pool}' does not exist.");
    }
    if let Some(pool) = given(&input.ipam_pool_id) {
        refuse!(
            code::UNSUPPORTED_OPERATION,
            [About::LackingFeature],
            "Mocklord does not allocate Elastic IPs from IPAM pools, such as {pool}."
        );
    }
    super::zone::admit_border_group(tx, &input.network_border_group)?;
    tx.admit_quota(
        quota::ADDRESSES,
        tx.count::<Address>() + 1,
        code::ADDRESS_LIMIT_EXCEEDED,
        "The maximum number of addresses has been reached.",
    )?;
    let tags = tags::requested::<Address>(tx, &input.tag_specifications)?;
    let public = match given(&input.address) {
        Some(wanted) => {
            let public = wanted.parse().ok().filter(|public| tx.find_by(&PUBLIC, public).is_none());
            public.ok_or_else(|| {
                error!(code::INVALID_ADDRESS_NOT_FOUND, [Address], "Address '{wanted}' is not available.")
            })?
        }
        None => generate_public(tx)?,
    };
    let id = tx.new_id()?;
    let api::Address { allocation_id, domain, network_border_group, public_ip, public_ipv4_pool, .. } = tx
        .create(
            Address {
                id,
                public,
                association: None,
                ptr_record: None,
                border_group: given(&input.network_border_group).and_then(text),
            },
            tags,
        )
        .describe(tx);
    Ok(api::AllocateAddressOutput {
        allocation_id,
        domain,
        network_border_group,
        public_ip,
        public_ipv4_pool,
        ..Default::default()
    })
}

pub fn describe_addresses(cx: &Snapshot, input: api::DescribeAddressesInput) -> Result<api::DescribeAddressesOutput> {
    let ids = with_named(input.allocation_ids, &input.public_ips, |public| Address::at(cx, public))?;
    Ok(api::DescribeAddressesOutput { addresses: describe::<Address>(cx, &ids, &input.filters, Paging::none())?.0 })
}

/// Addresses cannot be brought to AWS here, so an account has no pools.
pub fn describe_public_ipv4_pools(
    _: &Snapshot,
    input: api::DescribePublicIpv4PoolsInput,
) -> Result<api::DescribePublicIpv4PoolsOutput> {
    if let Some(pool) = input.pool_ids.first() {
        refuse!(code::INVALID_PUBLIC_IPV4_POOL_ID_NOT_FOUND, [PoolIds], "The pool ID '{pool}' does not exist.");
    }
    Ok(api::DescribePublicIpv4PoolsOutput::default())
}

/// An instance wins over an interface that is not its own. Terraform sends both when it moves an address.
fn requested_interface(tx: &Tx, input: &api::AssociateAddressInput) -> Result<Interface> {
    let instance = given(&input.instance_id);
    if let Some(id) = given(&input.network_interface_id) {
        let instance = instance.and_then(|id| tx.find::<Instance>(id));
        let is_of_another = instance.is_some_and(|it| it.interfaces(tx).iter().all(|own| own.id.as_str() != id));
        if !is_of_another {
            return Interface::edit_own(tx, id);
        }
    }
    let Some(instance) = instance else {
        refuse!(
            code::MISSING_PARAMETER,
            [InstanceId, NetworkInterfaceId],
            "Either instance ID or network interface id must be specified"
        )
    };
    let instance = tx.get::<Instance>(instance)?;
    tx.admit_past(&instance.id, "pending", code::INVALID_INSTANCE_ID)?;
    instance.only_interface(tx)
}

pub fn associate_address(tx: &mut Tx, input: api::AssociateAddressInput) -> Result<api::AssociateAddressOutput> {
    let address = Address::requested(tx, &input.allocation_id, &input.public_ip)?;
    let interface = requested_interface(tx, &input)?;
    admit!(
        tx,
        rules::INTERNET_GATEWAY,
        InternetGateway::of(&Vpc::home(tx, interface.vpc.as_str()), &interface.vpc).is_some(),
        code::GATEWAY_NOT_ATTACHED,
        [InstanceId, NetworkInterfaceId, interface.vpc.conflict()],
        "Network {} is not attached to any internet gateway",
        interface.vpc
    );
    let wanted = given(&input.private_ip_address);
    let private = interface
        .held(AddressUnit::IPV4_ADDRESS)
        .map(|block| block.addr())
        .find(|own| wanted.is_none_or(|wanted| own.to_string() == wanted));
    let Some(private) = private else {
        refuse!(
            code::INVALID_PARAMETER_VALUE,
            [PrivateIpAddress, NetworkInterfaceId],
            "The private address {} is not mapped to interface {}",
            wanted.unwrap_or("(none)"),
            interface.id
        )
    };
    if let Some(old) =
        address.association.as_ref().filter(|old| (&old.interface, old.private) != (&interface.id, private))
    {
        ensure!(
            input.allow_reassociation != Some(false),
            code::RESOURCE_ALREADY_ASSOCIATED,
            [AllocationId, AllowReassociation],
            "resource {} is already associated with associate-id {}",
            address.id,
            old.id
        );
        address.ensure_not_managed(tx)?;
    }
    let address = address.associate(tx, &interface, private)?;
    Ok(api::AssociateAddressOutput { association_id: address.association.as_ref().and_then(|it| text(&it.id)) })
}

pub fn disassociate_address(tx: &mut Tx, input: api::DisassociateAddressInput) -> Result<()> {
    let address = match given(&input.association_id) {
        Some(id) => tx.find_by(&ASSOCIATION, id).ok_or_else(|| {
            error!(code::INVALID_ASSOCIATION_ID_NOT_FOUND, [AssociationId], "The association ID '{id}' does not exist")
        })?,
        None => Address::at(tx, required(given(&input.public_ip), "publicIp or associationId")?)?,
    };
    address.ensure_not_managed(tx)?;
    tx.update::<Address>(&address.id, |address| address.association = None)?;
    Ok(())
}

pub fn release_address(tx: &mut Tx, input: api::ReleaseAddressInput) -> Result<()> {
    let address = Address::requested(tx, &input.allocation_id, &input.public_ip)?;
    super::zone::admit_border_group(tx, &input.network_border_group)?;
    address.ensure_not_managed(tx)?;
    let is_free =
        address.association.as_ref().is_none_or(|it| tx.find::<Vpc>(&it.vpc).is_some_and(|vpc| vpc.is_default));
    ensure!(
        is_free,
        code::INVALID_IP_ADDRESS_IN_USE,
        [AllocationId, PublicIp],
        "Address {} is in use.",
        address.public
    );
    tx.delete::<Address>(&address.id)?;
    Ok(())
}

pub fn describe_addresses_attribute(
    cx: &Snapshot,
    input: api::DescribeAddressesAttributeInput,
) -> Result<api::DescribeAddressesAttributeOutput> {
    let paging = Paging::new(input.max_results, input.next_token);

    let is_asked = input.attribute.is_none_or(|name| name == api::AddressAttributeName::DomainName);
    let (page, next_token) =
        paging.by_id(named_or_all::<Address>(cx, &input.allocation_ids, &paging)?.filter(|_| is_asked))?;
    let addresses = page.iter().map(|address| address.attribute()).collect();
    Ok(api::DescribeAddressesAttributeOutput { addresses, next_token })
}

pub fn modify_address_attribute(
    tx: &mut Tx,
    input: api::ModifyAddressAttributeInput,
) -> Result<api::ModifyAddressAttributeOutput> {
    let record = given(&input.domain_name).map(|name| format!("{}.", name.trim_end_matches('.')));
    let address = tx.update::<Address>(&input.allocation_id, |address| address.ptr_record = record)?;
    Ok(api::ModifyAddressAttributeOutput { address: Some(address.attribute()) })
}

pub fn reset_address_attribute(
    tx: &mut Tx,
    input: api::ResetAddressAttributeInput,
) -> Result<api::ResetAddressAttributeOutput> {
    let address = tx.update::<Address>(&input.allocation_id, |address| address.ptr_record = None)?;
    Ok(api::ResetAddressAttributeOutput { address: Some(address.attribute()) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_address_needs_a_gateway_and_is_freed_with_its_instance() {
        let network = Network::start();
        let (aws, instance, address) = (&network.aws, network.instance(json!({})), network.address());
        let request = json!({"AllocationId": address, "InstanceId": instance});
        aws.refused("AssociateAddress", request.clone(), "Gateway.NotAttached");
        network.gateway();
        aws.ok("AssociateAddress", request);
        let public = &aws.ok("DescribeAddresses", json!({}))["Addresses"][0]["PublicIp"];
        assert_eq!(&network.shown(&instance)["PublicIpAddress"], public);
        aws.refused("ReleaseAddress", json!({"AllocationId": address}), "InvalidIPAddress.InUse");
        aws.ok("TerminateInstances", json!({"InstanceIds": [instance]}));
        aws.ok("ReleaseAddress", json!({"AllocationId": address}));
    }
}

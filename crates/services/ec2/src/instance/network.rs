//! The subnet and the interfaces that a launch asks for.

use api::InstanceNetworkInterfaceSpecification as Specification;

use super::Instance;
use crate::address::{self, Address};
use crate::cidr::Family;
use crate::instance_type;
use crate::interface::Interface;
use crate::interface::addresses::AddressRequest;
use crate::interface::attachment::Slot;
use crate::prelude::*;
use crate::security_group::SecurityGroup;
use crate::subnet::Subnet;
use crate::vpc::Vpc;
use crate::zone::{self, Zone};

pub struct Plan {
    /// That of the primary interface.
    pub subnet: Arc<Subnet>,
    pub zone: Zone,
    /// The primary one comes first.
    interfaces: Vec<Specification>,
}

impl Plan {
    pub fn new(tx: &mut Tx, input: &api::RunInstancesInput, instance_type: &str) -> Result<Self> {
        let placement = input.placement.clone().unwrap_or_default();
        let mut zone =
            Zone::requested(tx, &placement.availability_zone, &placement.availability_zone_id, zone::invalid_zone)?;
        let mut interfaces = input.network_interfaces.clone();
        interfaces.sort_by_key(slot);
        if interfaces.is_empty() {
            interfaces.push(Specification::default());
        }
        ensure!(
            slot(&interfaces[0]) == Slot::default(),
            code::INVALID_PARAMETER_VALUE,
            [DeviceIndex],
            "When specifying network interfaces, you must include a device at index 0."
        );
        take_instance_level(&mut interfaces[0], input);
        tx.admit(rules::COMBINATION, check_interfaces(&interfaces, input))?;

        // A zone that is accepted but not listed has no default subnet, so its instances borrow another zone's.
        let is_placed = given(&interfaces[0].network_interface_id).or(given(&interfaces[0].subnet_id)).is_some();
        let unlisted =
            zone.take_if(|zone| !is_placed && Subnet::default_in(tx, zone).is_none() && !Zone::all(tx).contains(zone));
        let subnet = match (given(&interfaces[0].network_interface_id), given(&interfaces[0].subnet_id)) {
            (Some(interface), _) => Subnet::usable(tx, tx.get::<Interface>(interface)?.subnet.as_str())?,
            (None, Some(subnet)) => Subnet::usable(tx, subnet)?,
            (None, None) => default_subnet(tx, zone.as_ref(), instance_type)?,
        };
        if let Some(Zone { name, .. }) = zone {
            admit!(
                tx,
                rules::SAME_NETWORK,
                name == subnet.zone.name,
                code::INVALID_PARAMETER_VALUE,
                [AvailabilityZone, SubnetId],
                "Value ({name}) for parameter availabilityZone is invalid. Subnet '{}' is in the availability zone {}",
                subnet.id,
                subnet.zone.name
            );
        }
        for name in &input.security_groups {
            let group = if subnet.is_default {
                SecurityGroup::named_in_default_vpc(tx, name)
            } else {
                SecurityGroup::named(tx, &subnet.vpc, name)
            };
            interfaces[0].groups.push(group?.id.to_string());
        }
        Ok(Self { zone: unlisted.unwrap_or_else(|| subnet.zone.clone()), subnet, interfaces })
    }

    pub fn is_exhausted(&self, cx: &Snapshot) -> bool {
        Subnet::usable(cx, self.subnet.id.as_str())
            .is_ok_and(|subnet| subnet.cidr(Family::V4).is_some() && subnet.free_addresses() == 0)
    }

    /// Gives a new instance its interfaces.
    pub fn connect(&self, tx: &mut Tx, instance: &Instance, tags: &Tags) -> Result<()> {
        for wanted in &self.interfaces {
            if let Some(id) = given(&wanted.network_interface_id) {
                let mut interface = tx.edit::<Interface>(id)?;
                interface.wants_public_address = self.is_public_by_default();
                interface.attach(tx, instance, slot(wanted), wanted.delete_on_termination == Some(true))?;
            } else {
                let interface = self.new_interface(tx, wanted)?.attach(
                    tx,
                    instance,
                    slot(wanted),
                    wanted.delete_on_termination != Some(false),
                )?;
                tx.set_tags(&interface.id, tags.clone());
            }
        }
        give_public_address(tx, instance)
    }

    fn is_public_by_default(&self) -> bool {
        self.subnet.maps_public_address && self.interfaces.len() == 1
    }

    fn new_interface(&self, tx: &mut Tx, wanted: &Specification) -> Result<Interface> {
        let subnet = Subnet::usable(tx, given(&wanted.subnet_id).unwrap_or(self.subnet.id.as_str()))?;
        let mut interface = Interface::new(tx, &subnet, &AddressRequest::parse(wanted)?)?;
        if subnet.id == self.subnet.id {
            interface.zone = self.zone.clone();
        }
        interface.set_groups(tx, &wanted.groups)?;
        interface.set_tracking(tx, wanted.connection_tracking_specification.clone())?;
        interface.wants_public_address = wanted.associate_public_ip_address.unwrap_or(self.is_public_by_default());
        set(&mut interface.description, wanted.description.clone());
        set(&mut interface.has_primary_ipv6, wanted.primary_ipv6);
        set(&mut interface.kind, given(&wanted.interface_type).map(Into::into));
        Ok(interface)
    }
}

fn slot(interface: &Specification) -> Slot {
    Slot { card: interface.network_card_index.unwrap_or(0), device: interface.device_index.unwrap_or(0) }
}

/// What a request says of the instance holds for its primary interface.
fn take_instance_level(primary: &mut Specification, input: &api::RunInstancesInput) {
    set(&mut primary.subnet_id, given(&input.subnet_id).map(text));
    set(&mut primary.private_ip_address, given(&input.private_ip_address).map(text));
    set(&mut primary.ipv6_address_count, input.ipv6_address_count.map(Some));
    set(&mut primary.primary_ipv6, input.enable_primary_ipv6.map(Some));
    primary.ipv6_addresses.extend_from_slice(&input.ipv6_addresses);
    primary.groups.extend_from_slice(&input.security_group_ids);
}

fn check_interfaces(interfaces: &[Specification], input: &api::RunInstancesInput) -> Result<()> {
    let is_described = !input.network_interfaces.is_empty();
    // A launch template's interfaces may be given their subnet and address by the request.
    let is_from_request = is_described && input.launch_template.is_none();
    for (what, is_mixed) in [
        ("subnet ID", is_from_request && given(&input.subnet_id).is_some()),
        ("private IP address", is_from_request && given(&input.private_ip_address).is_some()),
        ("security groups", is_described && !(input.security_group_ids.is_empty() && input.security_groups.is_empty())),
    ] {
        ensure!(
            !is_mixed,
            code::INVALID_PARAMETER_COMBINATION,
            [About::Request],
            "Network interfaces and an instance-level {what} may not be specified on the same request"
        );
    }
    ensure!(
        input.security_groups.is_empty() || given(&input.subnet_id).is_none(),
        code::INVALID_PARAMETER_COMBINATION,
        [SecurityGroups, SubnetId],
        "The parameter groupName cannot be used with the parameter subnet"
    );
    for interface in interfaces {
        let (is_public, exists) =
            (interface.associate_public_ip_address == Some(true), given(&interface.network_interface_id).is_some());
        ensure!(
            !is_public || interfaces.len() == 1,
            code::INVALID_PARAMETER_COMBINATION,
            [AssociatePublicIpAddress],
            "The associatePublicIPAddress parameter cannot be specified when launching with multiple network \
             interfaces."
        );
        ensure!(
            !(is_public && exists),
            code::INVALID_PARAMETER_COMBINATION,
            [AssociatePublicIpAddress],
            "The associatePublicIPAddress parameter cannot be specified for a network interface with an ID."
        );
        for (what, is_given) in [
            ("both a network interface ID and security groups", !interface.groups.is_empty()),
            ("both a network interface ID and a subnet", given(&interface.subnet_id).is_some()),
            ("a network interface ID and delete on termination as true", interface.delete_on_termination == Some(true)),
        ] {
            ensure!(
                !(exists && is_given),
                code::INVALID_PARAMETER_COMBINATION,
                [NetworkInterfaces],
                "A network interface may not specify {what}"
            );
        }
        let is_unique =
            exists || given(&interface.private_ip_address).is_some() || !interface.private_ip_addresses.is_empty();
        ensure!(
            !is_unique || input.max_count == 1,
            code::INVALID_PARAMETER_COMBINATION,
            [MaxCount],
            "A private IP address or an existing network interface cannot be specified when launching more than one \
             instance."
        );
    }
    Ok(())
}

/// The default subnet of the zone, or of the first zone that offers the type and has room.
fn default_subnet(tx: &mut Tx, zone: Option<&Zone>, instance_type: &str) -> Result<Arc<Subnet>> {
    let vpc = Vpc::default_or_refuse(tx)?;
    if let Some(zone) = zone {
        return Subnet::default_in(tx, zone).ok_or_else(|| {
            error!(
                code::INVALID_INPUT,
                [AvailabilityZone, About::Account],
                "No default subnet for availability zone: '{}'.",
                zone.name
            )
        });
    }
    let id: Id<Subnet> = tx.recorded_choice("default-subnet", |cx| {
        let subnets = Zone::all(cx).into_iter().filter_map(|zone| Subnet::default_in(cx, &zone));
        let best = subnets.min_by_key(|subnet| {
            (!instance_type::is_offered(cx, instance_type, &subnet.zone), cx.is_full(&subnet.zone.name))
        });
        best.map(|subnet| subnet.id.clone()).ok_or_else(|| {
            error!(
                code::MISSING_INPUT,
                [SubnetId, About::Account],
                "No subnets found for the default VPC '{}'. Please specify a subnet.",
                vpc.id
            )
        })
    })?;
    tx.get(&id)
}

/// An instance gets a new public address each time it starts, unless it has an Elastic IP.
pub fn give_public_address(tx: &mut Tx, instance: &Instance) -> Result<()> {
    let Some(interface) = instance.primary_interface(tx).filter(|it| it.wants_public_address) else { return Ok(()) };
    if interface.primary_address().is_some_and(|private| Address::mapping(tx, &interface.id, private).is_none()) {
        let public = address::generate_public(tx)?;
        tx.update::<Interface>(&interface.id, |interface| interface.public_address = Some(public))?;
    }
    Ok(())
}

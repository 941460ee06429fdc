//! The zones that an instance runs in, and the network interfaces that it holds there.

use mocklord_ec2::{self as ec2, InterfaceId, ManagedInterface, SecurityGroupId, SubnetFacts, SubnetId};

use crate::prelude::*;
use crate::subnet_group::{self, DbSubnetGroup};

/// The primary host, and then the standby if there is one.
#[derive(Debug, Clone, Default)]
pub struct Placement(Vec<Host>);

#[derive(Debug, Clone)]
struct Host {
    zone: String,
    subnet: SubnetId,
    /// Absent in a subnet that EC2 does not have.
    interface: Option<InterfaceId>,
}

impl Placement {
    pub fn zone(&self) -> Option<String> {
        self.0.first().map(|host| host.zone.clone())
    }

    pub fn standby_zone(&self) -> Option<String> {
        self.0.get(1).map(|host| host.zone.clone())
    }

    pub fn subnets(&self) -> impl Iterator<Item = &SubnetId> {
        self.0.iter().map(|host| &host.subnet)
    }

    pub fn links(&self, links: &mut Links) {
        self.interfaces().for_each(|interface| links.mentions(interface));
    }

    pub fn fail_over(&mut self) {
        self.0.reverse();
    }

    /// Adds, removes and regroups hosts until they are what the database asks for. The members of a cluster take the
    /// zones in turn.
    pub fn update_hosts(&mut self, tx: &mut Tx, db: &Database, zone: Option<&str>, turn: usize) -> Result<()> {
        let group = subnet_group::named(tx, db.network.group_name())?;
        zone.iter().try_for_each(|zone| admit_zone(tx, db, &group, zone))?;
        let wanted = 1 + usize::from(db.is_multi_az);
        let has_moved = self.subnets().any(|id| group.subnets.iter().all(|subnet| subnet.id != *id));
        Self(self.0.split_off(if has_moved { 0 } else { wanted.min(self.0.len()) })).remove_hosts(tx)?;

        let is_attachable = |id: &&SecurityGroupId| {
            ec2::find_security_group(tx, id.as_str()).is_some_and(|it| Some(it.vpc) == db.network.vpc)
        };
        let groups: Vec<_> = db.network.groups.iter().filter(is_attachable).cloned().collect();
        self.interfaces().try_for_each(|interface| ec2::regroup_managed_interface(tx, interface, &groups))?;
        let preferred = zone.or(group.zones().iter().copied().cycle().nth(turn));
        for _ in self.0.len()..wanted {
            let usual = self.next_subnet(tx, &group, preferred)?;
            let is_free = |other: &&str| !tx.is_full(other) && self.0.iter().all(|host| host.zone != *other);
            let detour = group.zones().into_iter().find(is_free).filter(|_| zone.is_none() && tx.is_full(&usual.zone));
            let subnet = match tx.recorded_detour("other-zone", detour.map(String::from)) {
                Some(detour) => self.next_subnet(tx, &group, Some(&detour))?,
                None => usual,
            };
            tx.ensure_capacity(&subnet.zone, || {
                error!(
                    code::INSUFFICIENT_DB_INSTANCE_CAPACITY,
                    [AvailabilityZone, DBInstanceClass],
                    "There is not enough capacity in {} for this DB instance class.",
                    subnet.zone
                )
            })?;
            let interface = attach(tx, subnet, &groups)?;
            self.0.push(Host { zone: zone.unwrap_or(&subnet.zone).into(), subnet: subnet.id.clone(), interface });
        }
        Ok(())
    }

    pub fn remove_hosts(&self, tx: &mut Tx) -> Result<()> {
        self.interfaces().try_for_each(|id| ec2::delete_managed_interface(tx, id))
    }

    pub fn interfaces(&self) -> impl Iterator<Item = &InterfaceId> {
        self.0.iter().flat_map(|host| &host.interface)
    }

    /// A subnet that is still there, in a zone without a host, and if possible in the preferred one.
    fn next_subnet<'a>(&self, cx: &Snapshot, group: &'a DbSubnetGroup, zone: Option<&str>) -> Result<&'a SubnetFacts> {
        let is_gone = |subnet: &SubnetFacts| ec2::find_subnet(cx, subnet.id.as_str()).is_none();
        let best = group.subnets.iter().min_by_key(|subnet| {
            let is_taken = self.0.iter().any(|host| host.zone == subnet.zone);
            (is_gone(subnet), is_taken, zone != Some(&subnet.zone), &subnet.zone, &subnet.id)
        });
        let best = best.ok_or_else(|| {
            error!(code::INVALID_SUBNET, [DBSubnetGroupName], "The DB subnet group {} has no subnets.", group.name)
        })?;
        admit!(
            cx,
            EC2_REFERENCE,
            !is_gone(best),
            code::INVALID_SUBNET,
            [DBSubnetGroupName, SubnetIds],
            "The subnet {} of the DB subnet group {} no longer exists.",
            best.id,
            group.name
        );
        Ok(best)
    }
}

fn admit_zone(cx: &Snapshot, db: &Database, group: &DbSubnetGroup, zone: &str) -> Result<()> {
    admit!(
        cx,
        rules::NETWORK,
        !db.is_multi_az,
        code::INVALID_PARAMETER_COMBINATION,
        [AvailabilityZone, MultiAZ],
        "Requesting a specific availability zone is not valid for Multi-AZ instances."
    );
    ec2::admit_zone(cx, zone, || {
        error!(code::INVALID_PARAMETER_VALUE, [AvailabilityZone], "{zone} is not a valid availability zone.")
    })?;
    admit!(
        cx,
        rules::NETWORK,
        group.zones().contains(zone),
        code::INVALID_VPC_NETWORK_STATE_FAULT,
        [AvailabilityZone, DBSubnetGroupName, SubnetIds],
        "No subnets of the DB subnet group {} exist in availability zone {zone}.",
        group.name
    );
    Ok(())
}

fn attach(tx: &mut Tx, subnet: &SubnetFacts, groups: &[SecurityGroupId]) -> Result<Option<InterfaceId>> {
    let Some(live) = ec2::find_subnet(tx, subnet.id.as_str()) else { return Ok(None) };
    ensure!(
        !live.has_ipv4 || live.free_addresses > 0,
        code::INSUFFICIENT_AVAILABLE_I_PS_IN_SUBNET_FAULT,
        [DBSubnetGroupName, SubnetIds, About::parameter("CidrBlock")],
        "The subnet {} has no free IP addresses.",
        subnet.id
    );
    let wanted =
        ManagedInterface { subnet: &subnet.id, requester: "amazon-rds", description: "RDSNetworkInterface", groups };
    ec2::create_managed_interface(tx, &wanted).map(Some)
}

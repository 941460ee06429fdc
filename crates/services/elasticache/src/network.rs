//! Where a cache's nodes lie.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::rules::EC2_REFERENCE;
use mocklord_core::text::given;
use mocklord_ec2::subnet_group::DEFAULT;
use mocklord_ec2::{self as ec2, InterfaceId, ManagedInterface, SecurityGroupId, SubnetFacts};

use super::subnet_group::Group;
use super::{api, code, rules};

/// A node, or an endpoint of a serverless cache.
#[derive(Debug, Clone)]
pub struct Node {
    pub zone: String,
    /// Absent if its subnet is only a placeholder.
    pub interface: Option<InterfaceId>,
}

/// The group with this name, or else the default one, which AWS makes in the default VPC when it is first needed.
pub fn subnet_group(tx: &mut Tx, name: Option<String>) -> Result<Arc<Group>> {
    let name = given(name).unwrap_or_else(|| DEFAULT.into());
    if name != DEFAULT || tx.find::<Group>(DEFAULT).is_some() {
        return tx.get(&name);
    }
    let subnets = default_subnets(tx)?;
    Ok(tx.put(Group::new(DEFAULT, "Default CacheSubnetGroup".into(), subnets)))
}

pub fn default_subnets(cx: &Snapshot) -> Result<Vec<SubnetFacts>> {
    let subnets = ec2::default_subnets(cx);
    ensure!(
        !subnets.is_empty(),
        code::INVALID_PARAMETER_VALUE,
        [CacheSubnetGroupName, SubnetIds, About::Account],
        "The account does not have any default subnets. Please specify a subnet group."
    );
    Ok(subnets)
}

/// The groups for an interface in the subnet. `cause` says what has chosen the subnet.
fn security_groups(cx: &Snapshot, subnet: &SubnetFacts, ids: &[String], cause: &About) -> Result<Vec<SecurityGroupId>> {
    let mut usable = Vec::new();
    for id in ids {
        let group = ec2::find_security_group(cx, id);
        admit!(
            cx,
            EC2_REFERENCE,
            group.is_some(),
            code::INVALID_PARAMETER_VALUE,
            [SecurityGroupIds, known::SECURITY_GROUP.missing(id)],
            "Some security group Id not recognized by EC2: securityGroupIds[{id}]"
        );
        let is_near = group.as_ref().is_some_and(|group| group.vpc == subnet.vpc);
        admit!(
            cx,
            rules::FIT,
            is_near || group.is_none(),
            code::INVALID_PARAMETER_COMBINATION,
            [SecurityGroupIds, CacheSubnetGroupName, About::parameter("VpcId"), About::value(id), cause.clone()],
            "Subnet group belongs to a different VPC [{}] than the security group [{id}].",
            subnet.vpc
        );
        usable.extend(is_near.then(|| Id::new(id)));
    }
    Ok(usable)
}

impl Node {
    pub fn create(tx: &mut Tx, cache: &str, subnet: &SubnetFacts, groups: &[String], cause: &About) -> Result<Self> {
        let groups = security_groups(tx, subnet, groups, cause)?;
        let is_there = ec2::find_subnet(tx, subnet.id.as_str()).is_some();
        admit!(
            tx,
            EC2_REFERENCE,
            is_there,
            code::INVALID_VPC_NETWORK_STATE_FAULT,
            [cause.clone(), known::SUBNET.missing(&subnet.id)],
            "The subnet {} no longer exists.",
            subnet.id
        );
        let description = format!("ElastiCache {cache}");
        let wanted = ManagedInterface {
            subnet: &subnet.id,
            requester: "amazon-elasticache",
            description: &description,
            groups: &groups,
        };
        let interface = is_there.then(|| ec2::create_managed_interface(tx, &wanted)).transpose();
        let interface = interface.map_err(|error| error.with_code(code::INVALID_VPC_NETWORK_STATE_FAULT))?;
        Ok(Self { zone: subnet.zone.clone(), interface })
    }

    /// Creates one in the zone that is asked for, or else in the group's subnet whose turn it is.
    pub fn in_group(
        tx: &mut Tx,
        cache: &str,
        (group, groups): (&Id<Group>, &[String]),
        zone: Option<&String>,
        turn: usize,
    ) -> Result<Self> {
        let group = tx.get::<Group>(group)?;
        let cause = Group::KIND.missing(&group.name);
        let in_zone = zone.and_then(|zone| group.subnets.iter().find(|subnet| subnet.zone == *zone));
        admit!(
            tx,
            rules::FIT,
            zone.is_none() || in_zone.is_some(),
            code::INVALID_PARAMETER_VALUE,
            [PreferredAvailabilityZone, PreferredAvailabilityZones, PreferredCacheClusterAZs, cause.clone()],
            "The Availability Zone {} is not covered by the subnet group {}.",
            zone.map_or("", String::as_str),
            group.name
        );
        let subnet = in_zone.or_else(|| group.subnets.iter().cycle().nth(turn));
        let subnet = subnet.ok_or_else(|| Group::KIND.not_found(group.name.as_str()))?;
        let node = Self::create(tx, cache, subnet, groups, &cause)?;
        Ok(Self { zone: zone.cloned().unwrap_or(node.zone), ..node })
    }

    /// `subnet` is any of the cache's own.
    pub fn regroup(&self, tx: &mut Tx, subnet: &SubnetFacts, groups: &[String], cause: &About) -> Result<()> {
        let groups = security_groups(tx, subnet, groups, cause)?;
        self.interface.iter().try_for_each(|interface| ec2::regroup_managed_interface(tx, interface, &groups))
    }

    pub fn delete(&self, tx: &mut Tx) -> Result<()> {
        self.interface.iter().try_for_each(|interface| ec2::delete_managed_interface(tx, interface))
    }
}

/// A cache's part in the network.
pub fn host(component: view::Component, nodes: &[Node], ports: &[i32], kind: Option<&api::NetworkType>) -> view::Host {
    view::Host {
        accepts: ports.iter().filter_map(|&port| port.try_into().ok()).map(view::Traffic::tcp).collect(),
        is_internal: true,
        ipv6: view::Ipv6::of_service(kind.is_some_and(|kind| *kind != api::NetworkType::Ipv4)),
        ..view::Host::new(component, view::Role::Database, nodes.iter().filter_map(|node| node.interface.as_ref()))
    }
}

/// An endpoint under the name that all of an account's caches in a region share.
pub fn endpoint(cx: &Snapshot, cache: &str, role: &str, port: i32) -> Option<api::Endpoint> {
    let shared = Entropy::keyed(&[cx.scope().arn("elasticache", "").as_bytes()]).hex(6);
    Some(api::Endpoint {
        address: Some(format!("{cache}.{shared}.{role}.{}.cache.amazonaws.com", cx.region())),
        port: Some(port),
    })
}

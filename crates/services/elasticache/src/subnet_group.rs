//! Cache subnet groups.

use mocklord_core::prelude::*;
use mocklord_ec2::SubnetFacts;
use mocklord_ec2::subnet_group::{SubnetGroup, SubnetGroupKind};

use super::cluster::Cluster;
use super::tags::TAGS;
use super::{api, assume, code, page, rules};

#[derive(Debug, Clone)]
pub struct Cache;

pub type Group = SubnetGroup<Cache>;

impl SubnetGroupKind for Cache {
    const KIND: &Kind = &Kind::new(
        "elasticache:subnetgroup",
        code::CACHE_SUBNET_GROUP_NOT_FOUND_FAULT,
        "Cache subnet group {} not found.",
    )
    .arn("elasticache:{region}:{account}:subnetgroup:{id}")
    .terraform(&["aws_elasticache_subnet_group"])
    .holds_no_data()
    .ignoring_case()
    .assumed(&assume::SUBNET_GROUP)
    .in_use(code::CACHE_SUBNET_GROUP_IN_USE, "Cache subnet group {} is currently in use by a cache cluster.");
    const NAME_PARAMETER: About = crate::parameter_names::CacheSubnetGroupName;
    const EXISTS: Code = code::CACHE_SUBNET_GROUP_ALREADY_EXISTS;

    type Description = api::CacheSubnetGroup;

    fn describe(group: &Group, cx: &Snapshot) -> api::CacheSubnetGroup {
        let subnet = |subnet: &SubnetFacts| api::Subnet {
            subnet_identifier: subnet.id.shown(),
            subnet_availability_zone: Some(api::AvailabilityZone { name: Some(subnet.zone.clone()) }),
            subnet_outpost: None,
            supported_network_types: vec![network_type(subnet.has_ipv4)],
        };
        api::CacheSubnetGroup {
            cache_subnet_group_name: group.name.shown(),
            cache_subnet_group_description: Some(group.description.clone()),
            vpc_id: group.vpc().and_then(Id::shown),
            subnets: group.subnets.iter().map(subnet).collect(),
            arn: cx.arn(&group.name),
            supported_network_types: vec![network_type(group.subnets.iter().all(|subnet| subnet.has_ipv4))],
        }
    }
}

fn network_type(has_ipv4: bool) -> api::NetworkType {
    if has_ipv4 { api::NetworkType::Ipv4 } else { api::NetworkType::Ipv6 }
}

pub fn create_cache_subnet_group(
    tx: &mut Tx,
    input: api::CreateCacheSubnetGroupInput,
) -> Result<api::CreateCacheSubnetGroupOutput> {
    let tags = TAGS.requested(tx, &input.tags)?;
    let group = Group::create(
        tx,
        &input.cache_subnet_group_name,
        input.cache_subnet_group_description,
        &input.subnet_ids,
        tags,
    )?;
    Ok(api::CreateCacheSubnetGroupOutput { cache_subnet_group: Some(group.describe(tx)) })
}

pub fn modify_cache_subnet_group(
    tx: &mut Tx,
    input: api::ModifyCacheSubnetGroupInput,
) -> Result<api::ModifyCacheSubnetGroupOutput> {
    let before = tx.get::<Group>(&input.cache_subnet_group_name)?;
    let group = Group::modify(tx, before.name.as_str(), input.cache_subnet_group_description, &input.subnet_ids)?;
    // AWS picks the subnets of nodes, so a loss is certain only if none stays.
    let keeps_one = before.subnets.iter().any(|old| group.subnets.iter().any(|new| new.id == old.id));
    if let Some(cluster) = tx.linked::<Cluster, _>(&group.name).next() {
        admit!(
            tx,
            rules::FIT,
            keeps_one,
            code::SUBNET_IN_USE,
            [SubnetIds, cluster.id.conflict()],
            "The subnets of {} are in use.",
            group.name
        );
    }
    Ok(api::ModifyCacheSubnetGroupOutput { cache_subnet_group: Some(group.describe(tx)) })
}

pub fn delete_cache_subnet_group(tx: &mut Tx, input: api::DeleteCacheSubnetGroupInput) -> Result<()> {
    tx.delete::<Group>(&input.cache_subnet_group_name)?;
    Ok(())
}

pub fn describe_cache_subnet_groups(
    cx: &Snapshot,
    input: api::DescribeCacheSubnetGroupsInput,
) -> Result<api::DescribeCacheSubnetGroupsOutput> {
    let (cache_subnet_groups, marker) =
        Group::listed(cx, input.cache_subnet_group_name, page(input.max_records, input.marker))?;
    Ok(api::DescribeCacheSubnetGroupsOutput { cache_subnet_groups, marker })
}

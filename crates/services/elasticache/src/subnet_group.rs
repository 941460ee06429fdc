//! Cache subnet groups.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tag_shape;
use mocklord_core::tagging::{TagRules, listed};
use mocklord_ec2::SubnetFacts;

use super::{api, code};
use mocklord_ec2::subnet_group::{SubnetGroup, SubnetGroupKind};

const TAGS: TagRules = TagRules {
    invalid: code::INVALID_PARAMETER_VALUE,
    too_many: code::TAG_QUOTA_PER_RESOURCE_EXCEEDED,
    is_restricted: true,
};

tag_shape!(api::Tag { key, value });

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
    .ignoring_case();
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
    let group =
        Group::modify(tx, &input.cache_subnet_group_name, input.cache_subnet_group_description, &input.subnet_ids)?;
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
    let (cache_subnet_groups, marker) = Group::listed(
        cx,
        input.cache_subnet_group_name,
        Paging::new(input.max_records, input.marker).default_size(100),
    )?;
    Ok(api::DescribeCacheSubnetGroupsOutput { cache_subnet_groups, marker })
}

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let unfit = || error!(code::INVALID_ARN, [ResourceName], "{arn} is not the ARN of a subnet group");
    cx.resolve(&[Group::KIND], arn, &unfit)
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_name)?;
    tag add_tags_to_resource(AddTagsToResourceInput) => |tags| api::AddTagsToResourceOutput { tag_list: listed(&tags) };
    untag remove_tags_from_resource(RemoveTagsFromResourceInput) => |tags| {
        api::RemoveTagsFromResourceOutput { tag_list: listed(&tags) }
    };
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| {
        api::ListTagsForResourceOutput { tag_list: listed(&tags) }
    };
}

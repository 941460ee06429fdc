//! Cluster subnet groups.

use mocklord_core::prelude::*;
use mocklord_core::tag_shape;
use mocklord_core::tagging::{TagRules, listed};
use mocklord_ec2::SubnetFacts;

use super::{api, code};
use mocklord_ec2::subnet_group::{SubnetGroup, SubnetGroupKind};

const TAGS: TagRules =
    TagRules { invalid: code::INVALID_TAG_FAULT, too_many: code::TAG_LIMIT_EXCEEDED_FAULT, is_restricted: false };

tag_shape!(api::Tag { key, value });

#[derive(Debug, Clone)]
pub struct Redshift;

pub type Group = SubnetGroup<Redshift>;

impl SubnetGroupKind for Redshift {
    const KIND: &Kind = &Kind::new(
        "redshift:subnetgroup",
        code::CLUSTER_SUBNET_GROUP_NOT_FOUND_FAULT,
        "Cluster subnet group '{}' not found.",
    )
    .arn("redshift:{region}:{account}:subnetgroup:{id}")
    .terraform(&["aws_redshift_subnet_group"])
    .holds_no_data()
    .ignoring_case();
    const NAME_PARAMETER: About = crate::parameter_names::ClusterSubnetGroupName;
    const EXISTS: Code = code::CLUSTER_SUBNET_GROUP_ALREADY_EXISTS;

    type Description = api::ClusterSubnetGroup;

    fn describe(group: &Group, cx: &Snapshot) -> api::ClusterSubnetGroup {
        let subnet = |subnet: &SubnetFacts| api::Subnet {
            subnet_identifier: subnet.id.shown(),
            subnet_availability_zone: Some(api::AvailabilityZone {
                name: Some(subnet.zone.clone()),
                ..Default::default()
            }),
            subnet_status: Some("Active".into()),
        };
        let address_types = ["ipv4"].into_iter().chain(group.is_dual_stack().then_some("dualstack"));
        api::ClusterSubnetGroup {
            cluster_subnet_group_name: group.name.shown(),
            description: Some(group.description.clone()),
            vpc_id: group.vpc().and_then(Id::shown),
            subnet_group_status: Some("Complete".into()),
            subnets: group.subnets.iter().map(subnet).collect(),
            tags: listed(&cx.tags(&group.name)),
            supported_cluster_ip_address_types: address_types.map(String::from).collect(),
        }
    }
}

pub fn create_cluster_subnet_group(
    tx: &mut Tx,
    input: api::CreateClusterSubnetGroupInput,
) -> Result<api::CreateClusterSubnetGroupOutput> {
    let tags = TAGS.requested(tx, &input.tags)?;
    let group = Group::create(tx, &input.cluster_subnet_group_name, input.description, &input.subnet_ids, tags)?;
    Ok(api::CreateClusterSubnetGroupOutput { cluster_subnet_group: Some(group.describe(tx)) })
}

pub fn modify_cluster_subnet_group(
    tx: &mut Tx,
    input: api::ModifyClusterSubnetGroupInput,
) -> Result<api::ModifyClusterSubnetGroupOutput> {
    let group = Group::modify(tx, &input.cluster_subnet_group_name, input.description, &input.subnet_ids)?;
    Ok(api::ModifyClusterSubnetGroupOutput { cluster_subnet_group: Some(group.describe(tx)) })
}

pub fn delete_cluster_subnet_group(tx: &mut Tx, input: api::DeleteClusterSubnetGroupInput) -> Result<()> {
    tx.delete::<Group>(&input.cluster_subnet_group_name)?;
    Ok(())
}

pub fn describe_cluster_subnet_groups(
    cx: &Snapshot,
    input: api::DescribeClusterSubnetGroupsInput,
) -> Result<api::DescribeClusterSubnetGroupsOutput> {
    let (cluster_subnet_groups, marker) = Group::listed(
        cx,
        input.cluster_subnet_group_name,
        Paging::new(input.max_records, input.marker).default_size(100),
    )?;
    Ok(api::DescribeClusterSubnetGroupsOutput { cluster_subnet_groups, marker })
}

tag_actions! {
    TAGS, |cx, input| cx.by_arn::<Group>(&input.resource_name).map_err(|it| it.with_code(code::RESOURCE_NOT_FOUND_FAULT))?;
    tag create_tags(CreateTagsInput);
    untag delete_tags(DeleteTagsInput);
}

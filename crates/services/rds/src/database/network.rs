//! Where a database can be reached: its subnet group, security groups and port.

use mocklord_ec2::{self as ec2, SecurityGroupId, VpcId};

use super::Settings;
use crate::prelude::*;
use crate::rules::NETWORK;
use crate::subnet_group::{self, DbSubnetGroup};
use mocklord_ec2::subnet_group::DEFAULT;

/// Ports that Windows or RDS use on a SQL Server host.
const SQL_SERVER_RESERVED: &[i32] = &[1234, 1434, 3260, 3343, 3389, 47001, 49152, 49153, 49154, 49155, 49156];

#[derive(Debug, Clone, Default)]
pub struct Network {
    /// Absent, as is the VPC, until a new database has taken its settings.
    pub subnet_group: Option<Id<DbSubnetGroup>>,
    pub vpc: Option<VpcId>,
    pub groups: Vec<SecurityGroupId>,
    pub is_public: bool,
    pub is_dual_stack: bool,
}

impl Network {
    /// The name of its subnet group, or of the one that it gets unless a request names another.
    pub fn group_name(&self) -> &str {
        self.subnet_group.as_ref().map_or(DEFAULT, Id::as_str)
    }

    pub fn shown_vpc(&self) -> Option<String> {
        self.vpc.as_ref()?.shown()
    }

    pub fn shown_type(&self) -> Option<String> {
        Some(if self.is_dual_stack { "DUAL" } else { "IPV4" }.into())
    }

    pub fn shown_groups(groups: &[SecurityGroupId]) -> Vec<api::VpcSecurityGroupMembership> {
        groups
            .iter()
            .map(|id| api::VpcSecurityGroupMembership {
                vpc_security_group_id: id.shown(),
                status: Some("active".into()),
            })
            .collect()
    }

    fn admit_public(&self, cx: &Snapshot) -> Result<()> {
        const START: &str = "Cannot create a publicly accessible DBInstance. The specified VPC";
        let Some(vpc) = self.vpc.as_ref().and_then(|id| ec2::find_vpc(cx, id)) else { return Ok(()) };
        admit!(
            cx,
            NETWORK,
            vpc.has_internet_gateway,
            code::INVALID_VPC_NETWORK_STATE_FAULT,
            [PubliclyAccessible, DBSubnetGroupName, SubnetIds, About::parameter("VpcId")],
            "{START} has no internet gateway attached. Update the VPC and then try again"
        );
        let has_dns = vpc.has_dns_support && vpc.has_dns_hostnames;
        admit!(
            cx,
            NETWORK,
            has_dns,
            code::INVALID_VPC_NETWORK_STATE_FAULT,
            [
                PubliclyAccessible,
                DBSubnetGroupName,
                SubnetIds,
                About::parameter("VpcId"),
                About::parameter("EnableDnsSupport"),
                About::parameter("EnableDnsHostnames")
            ],
            "{START} does not support DNS resolution, DNS hostnames, or both. Update the VPC and then try again"
        );
        Ok(())
    }

    fn set_type(&mut self, cx: &Snapshot, group: &DbSubnetGroup, kind: &str) -> Result<()> {
        admit!(
            cx,
            NETWORK,
            ["IPV4", "DUAL"].contains(&&*kind.to_uppercase()),
            code::INVALID_PARAMETER_VALUE,
            [NetworkType],
            "Invalid network type: {kind}"
        );
        self.is_dual_stack = kind.eq_ignore_ascii_case("DUAL");
        let is_supported = !self.is_dual_stack || group.is_dual_stack();
        admit!(
            cx,
            NETWORK,
            is_supported,
            code::NETWORK_TYPE_NOT_SUPPORTED,
            [NetworkType, DBSubnetGroupName, SubnetIds],
            "The DB subnet group {} doesn't support the network type DUAL.",
            group.name
        );
        Ok(())
    }
}

/// The security groups with these IDs, or with none the VPC's default one.
pub fn security_groups(cx: &Snapshot, vpc: &VpcId, ids: &[String]) -> Result<Vec<SecurityGroupId>> {
    if ids.is_empty() {
        return Ok(ec2::default_security_group(cx, vpc).into_iter().collect());
    }
    let mut groups = std::collections::BTreeSet::new();
    for id in ids {
        let found = ec2::find_security_group(cx, id).ok_or_else(|| {
            error!(
                code::INVALID_PARAMETER_VALUE,
                [VpcSecurityGroupIds, known::SECURITY_GROUP.missing(id)],
                "Invalid security group , groupId= {id}, groupName=."
            )
        });
        if let Some(other) = cx.admit(EC2_REFERENCE, found)?.map(|group| group.vpc) {
            admit!(
                cx,
                NETWORK,
                other == *vpc,
                code::INVALID_PARAMETER_COMBINATION,
                [VpcSecurityGroupIds, DBSubnetGroupName, SubnetIds, About::parameter("VpcId")],
                "The DB instance and EC2 security group are in different VPCs. The DB instance is in {vpc} and the EC2 security group is in {other}"
            );
        }
        groups.insert(Id::new(id));
    }
    Ok(groups.into_iter().collect())
}

impl Database {
    pub(super) fn set_network<T: Db>(&mut self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        admit!(
            cx,
            NETWORK,
            settings.db_security_groups.is_none(),
            code::INVALID_PARAMETER_COMBINATION,
            [DBSecurityGroups],
            "DB Security Groups can only be associated with VPC DB Instances using API versions 2012-01-15 through 2012-09-17."
        );
        self.set_port(cx, settings.port)?;
        let is_new = self.is_new();
        let network = &mut self.network;
        let group = subnet_group::named(cx, settings.db_subnet_group_name.as_deref().unwrap_or(network.group_name()))?;
        let Some(vpc) = group.vpc() else {
            refuse!(code::INVALID_SUBNET, [DBSubnetGroupName], "The DB subnet group {} has no subnets.", group.name)
        };
        let changes_vpc = Some(vpc) != network.vpc.as_ref();
        admit!(
            cx,
            NETWORK,
            is_new || changes_vpc || Some(&group.name) == network.subnet_group.as_ref(),
            code::INVALID_VPC_NETWORK_STATE_FAULT,
            [DBSubnetGroupName, SubnetIds],
            "You cannot move DB instance to subnet group {}. The specified DB subnet group and DB instance are in the same VPC. Choose a DB subnet group in different VPC than the specified DB instance and try again.",
            group.name
        );
        if changes_vpc || settings.vpc_security_group_ids.is_some() {
            network.groups = security_groups(cx, vpc, settings.vpc_security_group_ids.as_deref().unwrap_or_default())?;
        }
        if network.subnet_group.is_none() {
            network.is_public = group.name.as_str() == DEFAULT && !self.engine.is_aurora();
        }
        network.subnet_group = Some(group.name.clone());
        network.vpc = Some(vpc.clone());
        set(&mut network.is_public, settings.publicly_accessible);
        if network.is_public && (changes_vpc || settings.publicly_accessible.is_some()) {
            network.admit_public(cx)?;
        }
        settings.network_type.iter().try_for_each(|kind| network.set_type(cx, &group, kind))?;
        if T::IS_CLUSTER && is_new && !self.engine.is_aurora() {
            subnet_group::admit_zones(&group, cx, 3)
        } else {
            Ok(())
        }
    }

    fn set_port(&mut self, cx: &Snapshot, port: Option<i32>) -> Result<()> {
        let Some(port) = port.filter(|&port| port != 0) else { return Ok(()) };
        admit!(
            cx,
            rules::SETTINGS,
            (1150..=65535).contains(&port),
            code::INVALID_PARAMETER_VALUE,
            [Port, DBPortNumber],
            "Invalid endpoint port {port}. Valid range is: 1150-65535"
        );
        let is_reserved = self.engine.kind() == Some(EngineKind::SqlServer) && SQL_SERVER_RESERVED.contains(&port);
        admit!(
            cx,
            rules::SETTINGS,
            !is_reserved,
            code::INVALID_PARAMETER_VALUE,
            [Port, DBPortNumber, Engine],
            "Invalid endpoint port {port}. It is reserved for engine {}",
            self.engine.name
        );
        self.port = port;
        Ok(())
    }
}

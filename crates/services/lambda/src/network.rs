//! A function in a VPC. Functions with the same subnet and groups share an interface, as they do on AWS.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use mocklord_core::prelude::*;
use mocklord_ec2::{self as ec2, InterfaceId, ManagedInterface, SecurityGroupId, SubnetFacts};

use super::function::Function;
use super::rules::FUNCTION_NETWORK;
use super::{api, code};

/// A subnet with a set of groups.
const PLACE: Alias<Function> = Alias::new("place");

/// By their [place](PLACE).
#[derive(Debug, Clone, Default)]
pub struct Interfaces(BTreeMap<String, InterfaceId>);

impl Interfaces {
    pub fn link(&self, links: &mut Links) {
        for (place, interface) in &self.0 {
            links.alias(&PLACE, place);
            links.holds(interface);
        }
    }

    /// Deletes those that no stored function has any more.
    pub fn release(&self, tx: &mut Tx) -> Result<()> {
        for (place, interface) in &self.0 {
            if tx.find_by(&PLACE, place).is_none() {
                ec2::delete_managed_interface(tx, interface)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, tx: &mut Tx, function: &str, subnet: &SubnetFacts, groups: &[SecurityGroupId]) -> Result<()> {
        let place = format!("{} {groups:?}", subnet.id);
        let interface = match tx.find_by(&PLACE, &place).and_then(|other| other.interfaces.0.get(&place).cloned()) {
            Some(shared) => shared,
            None => {
                let description = &format!("AWS Lambda VPC ENI-{function}");
                let wanted = ManagedInterface { subnet: &subnet.id, requester: "lambda", description, groups };
                ec2::create_managed_interface(tx, &wanted).map_err(|error| error.with_code(code::INVALID))?
            }
        };
        self.0.insert(place, interface);
        Ok(())
    }
}

/// A function makes connections, and takes none.
pub fn host(cx: &Snapshot, function: &Function) -> Option<view::Host> {
    let vpc = function.latest.settings.vpc_config.as_ref().filter(|vpc| !vpc.subnet_ids.is_empty())?;
    let component = view::Component::new(cx, &function.name);
    Some(view::Host {
        accepts: Vec::new(),
        is_internal: true,
        ipv6: view::Ipv6::of_service(vpc.ipv6_allowed_for_dual_stack == Some(true)),
        ..view::Host::new(component, view::Role::Function, function.interfaces.0.values())
    })
}

/// Gives a function the interfaces that its changed settings ask for.
pub fn place(tx: &mut Tx, function: &mut Function, input: &api::UpdateFunctionConfigurationInput) -> Result<()> {
    if input.vpc_config.is_none() && input.file_system_configs.is_none() {
        return Ok(());
    }
    let settings = &mut function.latest.settings;
    let mut vpc = settings.vpc_config.clone().unwrap_or_default();
    let subnets = subnets(tx, &vpc)?;
    settings.file_system_configs.iter().try_for_each(|system| admit_file_system(tx, system, &subnets))?;
    if input.vpc_config.is_none() {
        return Ok(());
    }
    let groups = groups(tx, &vpc, &subnets)?;
    vpc.vpc_id = Some(subnets.first().map(|subnet| subnet.vpc.to_string()).unwrap_or_default());
    vpc.ipv6_allowed_for_dual_stack.get_or_insert(false);
    settings.vpc_config = Some(vpc);
    let mut interfaces = Interfaces::default();
    subnets.iter().try_for_each(|subnet| interfaces.add(tx, function.name.as_str(), subnet, &groups))?;
    let before = mem::replace(&mut function.interfaces, interfaces);
    tx.put(function.clone());
    before.release(tx)
}

fn subnets(cx: &Snapshot, vpc: &api::VpcConfigResponse) -> Result<Vec<SubnetFacts>> {
    let find = |id: &String| {
        let Some(subnet) = ec2::find_subnet(cx, id) else {
            refuse!(
                code::INVALID,
                [SubnetIds, known::SUBNET.missing(id)],
                "Error occurred while DescribeSubnets. EC2 Error Code: InvalidSubnetID.NotFound. EC2 Error Message: The subnet ID '{id}' does not exist"
            )
        };
        admit!(
            cx,
            FUNCTION_NETWORK,
            subnet.has_ipv4 && (subnet.has_ipv6 || vpc.ipv6_allowed_for_dual_stack != Some(true)),
            code::INVALID,
            [SubnetIds, Ipv6AllowedForDualStack, About::parameter("Ipv6CidrBlock"), subnet.id.conflict()],
            "The subnet {id} needs an IPv4 block, and an IPv6 block too if Ipv6AllowedForDualStack is set."
        );
        Ok(subnet)
    };
    BTreeSet::from_iter(&vpc.subnet_ids).into_iter().map(find).collect()
}

fn groups(cx: &Snapshot, vpc: &api::VpcConfigResponse, subnets: &[SubnetFacts]) -> Result<Vec<SecurityGroupId>> {
    admit!(
        cx,
        FUNCTION_NETWORK,
        subnets.is_empty() == vpc.security_group_ids.is_empty(),
        code::INVALID,
        [SubnetIds, SecurityGroupIds],
        "SubnetIds and SecurityIds must coexist or be both empty list."
    );
    let ids = BTreeSet::from_iter(&vpc.security_group_ids);
    let mut vpcs = BTreeSet::from_iter(subnets.iter().map(|subnet| subnet.vpc.clone()));
    for id in &ids {
        let Some(group) = ec2::find_security_group(cx, id) else {
            refuse!(
                code::INVALID,
                [SecurityGroupIds, known::SECURITY_GROUP.missing(id)],
                "Error occurred while DescribeSecurityGroups. EC2 Error Code: InvalidGroup.NotFound. EC2 Error Message: The security group '{id}' does not exist"
            )
        };
        vpcs.insert(group.vpc);
    }
    admit!(
        cx,
        FUNCTION_NETWORK,
        vpcs.len() <= 1,
        code::INVALID,
        [SubnetIds, SecurityGroupIds, About::parameter("VpcId")],
        "Security Groups and Subnets are required to be in the same VPC."
    );
    Ok(ids.into_iter().map(Id::new).collect())
}

fn admit_file_system(cx: &Snapshot, system: &api::FileSystemConfig, subnets: &[SubnetFacts]) -> Result<()> {
    admit!(
        cx,
        FUNCTION_NETWORK,
        !subnets.is_empty(),
        code::INVALID,
        [FileSystemConfigs, VpcConfig],
        "Function must be configured to execute in a VPC to reference access point. Please update the function configuration to include VPC subnets and security groups."
    );
    let arn = system.arn.as_deref().unwrap_or_default();
    let Some(point) = cx.view::<views::AccessPoint>(arn) else {
        cx.note_gap(format_args!("whether the file system of {arn} can be mounted"));
        return Ok(());
    };
    admit!(
        cx,
        FUNCTION_NETWORK,
        subnets.iter().all(|subnet| point.zones.contains(&subnet.zone)),
        code::INVALID,
        [FileSystemConfigs, SubnetIds, About::parameter("AvailabilityZone")],
        "EFS file system referenced by access point {arn} does not have mount targets created in all availability zones the function will execute in. Please create EFS mount targets in availability zones where the function has a corresponding subnet provided."
    );
    Ok(())
}
